//! `cargo xtask real FOLDER`: the `blr` command on real files, against pandas and statsmodels.

use crate::process::{Result, Run};
use crate::python;

pub(crate) fn run(arguments: &[String]) -> Result {
    let [folder] = arguments else {
        return Err("name the folder that holds real/ and r/: cargo xtask real FOLDER".into());
    };
    let folder = std::path::absolute(folder)?.join("real");
    let (venv, command) = python::prepare()?;
    let backends = ["faer", "nalgebra", "ndarray"];
    venv.python().arg("tests/real/check.py").arg(command).arg(folder).args(backends).run()
}
