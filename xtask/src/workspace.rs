//! One build of everything, which the tasks share.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use crate::openblas;
use crate::process::{Result, Run, cargo, target_folder};

/// Builds the programs, the examples and the Python module, and returns the path of `program`, such as
/// `blr` or `examples/line`.
pub(crate) fn built(program: &str) -> Result<PathBuf> {
    openblas::ensure()?;
    // Selecting what `cargo test` selects gives every dependency the same features, so that none is
    // compiled twice.
    cargo("build --quiet --workspace --all-features --lib --bins --tests --examples").run()?;
    Ok(target_folder("debug")?.join(format!("{program}{EXE_SUFFIX}")))
}
