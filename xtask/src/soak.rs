//! `cargo xtask soak [filter]`: the tests that take too long for `cargo xtask test`.

use crate::openblas;
use crate::process::{Result, Run, cargo};

/// Passes its arguments on to the tests.
pub(crate) fn run(arguments: &[String]) -> Result {
    openblas::ensure()?;
    // With the features of `cargo xtask test`, the two share one build.
    cargo("test --workspace --all-features --test suite -- --ignored").args(arguments).run()
}
