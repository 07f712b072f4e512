//! `cargo xtask accuracy FOLDER`: the correct digits on NIST's problems and on real data.

use crate::openblas;
use crate::process::{Result, Run, cargo, command, target_folder};

pub(crate) fn run(arguments: &[String]) -> Result {
    let [folder] = arguments else {
        return Err(
            "name the folder that holds nist/ and real/: cargo xtask accuracy FOLDER".into()
        );
    };
    let folder = std::path::absolute(folder)?;
    openblas::ensure()?;
    // With the features of `cargo xtask test`, the two share one build.
    cargo("build --workspace --all-features --example accuracy").run()?;
    command(target_folder("debug/examples")?.join("accuracy")).arg(folder).run()
}
