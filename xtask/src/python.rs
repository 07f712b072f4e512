//! `cargo xtask python [pytest arguments]`: the Python package's tests, and the docs' Python examples.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::PathBuf;

use crate::process::{Result, Run, root, target_folder};
use crate::venv::Venv;
use crate::workspace;

/// What the package needs, the libraries whose frames it reads, and the peers that it is checked against.
const PACKAGES: [&str; 13] = [
    "dask==2027.1.0",
    "distributed==2027.1.0",
    "duckdb==2.0.1",
    "mypy==2.5.0",
    "numpy==2.4.6",
    "pandas==3.1.2",
    "polars==2.2.0",
    "pyarrow==27.0.0",
    "pytest==9.2.0",
    "river==0.28.0",
    "scikit-learn==1.9.1",
    "scipy==1.17.1",
    "statsmodels==0.15.0",
];

pub(crate) fn run(arguments: &[String]) -> Result {
    let (venv, command) = prepare()?;
    let mut pytest = venv.module("pytest");
    pytest.args(arguments).env("PYTHONPATH", assemble("debug")?).env("BLR_COMMAND", command).run()
}

/// Builds the workspace, and returns the environment of the peers and the path of the `blr` command.
pub(crate) fn prepare() -> Result<(Venv, PathBuf)> {
    Ok((Venv::with("test", &PACKAGES)?, workspace::built("blr")?))
}

/// Returns some of the tests' packages, at the same versions.
pub(crate) fn pinned(names: &[&str]) -> Vec<&'static str> {
    PACKAGES
        .into_iter()
        .filter(|package| package.split_once("==").is_some_and(|(name, _)| names.contains(&name)))
        .collect()
}

/// Puts the Python source beside the module that `profile` built, and returns the folder to import them from.
pub(crate) fn assemble(profile: &str) -> Result<PathBuf> {
    fs::remove_dir_all(target_folder("python")?)?;
    let package = target_folder("python/blr")?;
    for entry in fs::read_dir(root().join("crates/blr-python/python/blr"))? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), package.join(entry.file_name()))?;
        }
    }
    let built = target_folder(profile)?.join(format!("{DLL_PREFIX}blr_python{DLL_SUFFIX}"));
    fs::copy(built, package.join(if cfg!(windows) { "_native.pyd" } else { "_native.abi3.so" }))?;
    target_folder("python")
}
