//! `cargo xtask accuracy FOLDER`: the correct digits on NIST's problems and on real data.

use crate::process::{Result, Run, command};
use crate::workspace;

pub(crate) fn run(arguments: &[String]) -> Result {
    let [folder] = arguments else {
        return Err(
            "name the folder that holds nist/ and real/: cargo xtask accuracy FOLDER".into()
        );
    };
    let folder = std::path::absolute(folder)?;
    command(workspace::built("examples/accuracy")?).arg(folder).run()
}
