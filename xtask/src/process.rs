//! Running other programs from the root of the checkout.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub(crate) type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Returns the root of the checkout.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the checkout")
}

/// Returns the folder `name` under Cargo's target folder, creating it if need be.
pub(crate) fn target_folder(name: &str) -> Result<PathBuf> {
    let target = env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into());
    let folder = root().join(target).join(name);
    std::fs::create_dir_all(&folder)
        .map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    Ok(folder)
}

/// Returns a command that runs in the root of the checkout.
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    command
}

/// Returns the Cargo that runs this program, with `arguments` split at spaces.
pub(crate) fn cargo(arguments: &str) -> Command {
    let mut cargo = command(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.args(arguments.split_whitespace());
    cargo
}

/// Returns whether `program` is on the search path.
pub(crate) fn is_installed(program: &str) -> bool {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join(&file).is_file())
}

/// Ways to run a command that say what ran, and what went wrong.
pub(crate) trait Run {
    /// Runs to the end, and fails unless the command succeeds.
    fn run(&mut self) -> Result;

    /// Runs to the end and returns what the command printed, whether or not it succeeds.
    fn capture(&mut self) -> Result<Output>;

    /// Runs to the end and returns the standard output, and fails unless the command succeeds.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result {
        let line = announce(self);
        let status = self.status().map_err(|error| format!("cannot start `{line}`: {error}"))?;
        if status.success() { Ok(()) } else { Err(format!("`{line}` failed ({status})").into()) }
    }

    fn capture(&mut self) -> Result<Output> {
        let line = announce(self);
        Ok(self.output().map_err(|error| format!("cannot start `{line}`: {error}"))?)
    }

    fn read(&mut self) -> Result<String> {
        let output = self.capture()?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            return Err(format!("the command failed ({})\n{complaint}", output.status).into());
        }
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// Prints a command line, and returns it.
fn announce(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name();
    let words: Vec<_> =
        program.into_iter().chain(command.get_args()).map(OsStr::to_string_lossy).collect();
    let line = words.join(" ");
    eprintln!("$ {line}");
    line
}
