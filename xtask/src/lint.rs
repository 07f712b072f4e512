//! `cargo xtask lint`: formatting, lints and types.

use crate::openblas;
use crate::process::{Result, Run, cargo, root};
use crate::venv::Venv;

/// numpy is here for its type annotations.
const TOOLS: [&str; 3] = ["ruff==0.17.8", "mypy==2.5.0", "numpy==2.4.6"];

const PYTHON_PROJECT: &str = "crates/blr-python";

/// Runs every check, so that one run shows every fault.
pub(crate) fn run(arguments: &[String]) -> Result {
    if let Some(argument) = arguments.first() {
        return Err(format!("`lint` takes no arguments, but got `{argument}`").into());
    }
    openblas::ensure()?;
    let tools = Venv::with("lint", &TOOLS)?;
    let mut outcomes = vec![
        cargo("fmt --all --check").run(),
        cargo("clippy --workspace --all-targets --all-features --keep-going -- -D warnings").run(),
        tools.module("ruff").args(["check", "--extend-exclude", "target"]).run(),
        tools.module("ruff").args(["format", "--check", "--exclude", "target"]).run(),
    ];
    let project = root().join(PYTHON_PROJECT);
    if project.join("python").is_dir() {
        // mypy reads its settings from the folder that it runs in.
        outcomes.push(tools.module("mypy").arg("python").current_dir(project).run());
    }
    let failures: Vec<String> =
        outcomes.into_iter().filter_map(|outcome| Some(outcome.err()?.to_string())).collect();
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\nerror: ").into()) }
}
