//! `cargo xtask race [parts]`: every timed job beside its peer.

use std::env::consts::EXE_SUFFIX;

use crate::process::{Result, Run, cargo, target_folder};
use crate::venv::Venv;
use crate::{openblas, python};

pub(crate) fn run(arguments: &[String]) -> Result {
    openblas::ensure()?;
    let peers = ["numpy", "polars", "river", "scikit-learn", "scipy"];
    let venv = Venv::with("race", &python::pinned(&peers))?;
    // Built apart, so that the command has only its default backend, as users get it.
    cargo("build --release --package blr-cli --package blr-python").run()?;
    cargo("build --release --package blr-benches --bin contestant").run()?;
    let built = |name: &str| {
        Ok::<_, Box<dyn std::error::Error>>(
            target_folder("release")?.join(format!("{name}{EXE_SUFFIX}")),
        )
    };
    venv.python()
        .arg("benches/race/main.py")
        .args(arguments)
        .env("PYTHONPATH", python::assemble("release")?)
        .env("BLR_COMMAND", built("blr")?)
        .env("BLR_CONTESTANT", built("contestant")?)
        .env("BLR_RACE_FOLDER", target_folder("race")?)
        .run()
}
