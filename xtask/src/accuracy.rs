//! `cargo xtask accuracy FOLDER`: the correct digits on NIST's problems and on real data.

use crate::openblas;
use crate::process::{Result, Run, cargo};

pub(crate) fn run(arguments: &[String]) -> Result {
    let [folder] = arguments else {
        return Err(
            "name the folder that holds nist/ and real/: cargo xtask accuracy FOLDER".into()
        );
    };
    let folder = std::path::absolute(folder)?;
    openblas::ensure()?;
    cargo("run --quiet --package blr-tests --example accuracy --").arg(folder).run()
}
