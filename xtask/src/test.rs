//! `cargo xtask test [filter]`: every test, on all three backends and in Python.

use crate::process::{Result, Run, cargo};
use crate::{features, openblas, python};

/// Passes its arguments on to the Rust tests; with any, only those run.
pub(crate) fn run(arguments: &[String]) -> Result {
    openblas::ensure()?;
    // Features only add, so one build holds every backend.
    cargo("test --workspace --all-features --no-fail-fast --").args(arguments).run()?;
    if arguments.is_empty() {
        python::run(&[])?;
        features::check()?;
    }
    Ok(())
}
