//! `cargo xtask bench [filter]`: the criterion benchmarks.

use crate::openblas;
use crate::process::{Result, Run, cargo};

/// Passes its arguments on to criterion: a filter is a regular expression on the benchmarks' names.
pub(crate) fn run(arguments: &[String]) -> Result {
    openblas::ensure()?;
    cargo("bench --package blr-benches --bench suite --").args(arguments).run()
}
