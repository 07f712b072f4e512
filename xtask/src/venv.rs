//! Python environments under the target folder, each with pinned packages.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::process::{Result, Run, command, target_folder};

/// The interpreter that environments are made from, unless `PYTHON` names another.
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// A virtual environment.
pub(crate) struct Venv {
    folder: PathBuf,
}

impl Venv {
    /// Returns the environment `name`, holding `packages` (pip's `name==version`). It is made anew
    /// only when the packages or the interpreter change.
    pub(crate) fn with(name: &str, packages: &[&str]) -> Result<Self> {
        let venv = Self { folder: target_folder("venv")?.join(name) };
        let base = std::env::var("PYTHON").unwrap_or_else(|_| PYTHON.into());
        let (stamp, wanted) = (venv.folder.join("packages.txt"), format!("{base} {packages:?}"));
        if venv.interpreter().exists() && fs::read_to_string(&stamp).is_ok_and(|had| had == wanted)
        {
            return Ok(venv);
        }
        command(base).args(["-m", "venv", "--clear"]).arg(&venv.folder).run().map_err(|error| {
            format!("{error}\nThis needs Python 3.11 or later, with venv (apt: python3-venv).")
        })?;
        venv.module("pip")
            .args(["install", "--quiet", "--disable-pip-version-check"])
            .args(packages)
            .run()?;
        // Written last, so that an interrupted installation starts again.
        fs::write(stamp, wanted)?;
        Ok(venv)
    }

    /// Returns the path of the environment's interpreter.
    pub(crate) fn interpreter(&self) -> PathBuf {
        self.folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" })
    }

    /// Returns `python`, run in the environment from the root of the checkout.
    pub(crate) fn python(&self) -> Command {
        let mut python = command(self.interpreter());
        python.env("VIRTUAL_ENV", &self.folder);
        python
    }

    /// Returns `python -m name`.
    pub(crate) fn module(&self, name: &str) -> Command {
        let mut python = self.python();
        python.args(["-m", name]);
        python
    }
}
