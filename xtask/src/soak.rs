//! `cargo xtask soak [filter]`: the tests that take too long for `cargo xtask test`.

use crate::openblas;
use crate::process::{Result, Run, cargo};

/// Passes its arguments on to the tests.
pub(crate) fn run(arguments: &[String]) -> Result {
    openblas::ensure()?;
    cargo("test --package blr-tests --test suite -- --ignored").args(arguments).run()
}
