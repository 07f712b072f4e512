//! `cargo xtask bench [filter]`: the criterion benchmarks.

use crate::openblas;
use crate::process::{Result, Run, cargo};

/// Passes its arguments on to criterion: a filter is a regular expression on the benchmarks' names.
pub(crate) fn run(arguments: &[String]) -> Result {
    openblas::ensure()?;
    // The benchmarks also call ndarray-linalg directly, where OpenBLAS's threads would compete with the core's.
    cargo("bench --package blr-benches --bench suite --")
        .args(arguments)
        .env("OPENBLAS_NUM_THREADS", "1")
        .run()
}
