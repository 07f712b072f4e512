//! `cargo xtask dist`: an archive of the command, and the Python wheel, in `target/dist`.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;

use crate::process::{Result, Run, cargo, command, root, target_folder};
use crate::venv::Venv;

/// Each shell, and the name that it looks for.
const COMPLETIONS: [(&str, &str); 4] =
    [("bash", "blr.bash"), ("zsh", "_blr"), ("fish", "blr.fish"), ("powershell", "_blr.ps1")];

/// The README's links and examples work inside the archive. The binary embeds a font.
const SHIPPED: [&str; 7] = [
    "README.md",
    "CHANGELOG.md",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "crates/blr-plot/LICENSE-DejaVu",
    "data",
    "docs",
];

pub(crate) fn run(arguments: &[String]) -> Result {
    if let Some(argument) = arguments.first() {
        return Err(format!("`dist` takes no arguments, but got `{argument}`").into());
    }
    fs::remove_dir_all(target_folder("dist")?)?;
    let (dist, name) =
        (target_folder("dist")?, format!("blr-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION")));
    let (folder, completions) =
        (dist.join(&name), target_folder(&format!("dist/{name}/completions"))?);

    cargo("build --release --locked --package blr-cli").run()?;
    let binary = folder.join(format!("blr{EXE_SUFFIX}"));
    fs::copy(target_folder("release")?.join(format!("blr{EXE_SUFFIX}")), &binary)?;
    for (shell, file) in COMPLETIONS {
        fs::write(completions.join(file), command(&binary).args(["completions", shell]).read()?)?;
    }
    SHIPPED.iter().try_for_each(|path| copy_into(&root().join(path), &folder))?;
    command("tar").current_dir(&dist).args(["-czf", &format!("{name}.tar.gz"), &name]).run()?;
    fs::remove_dir_all(folder)?;

    Venv::with("dist", &["maturin==1.17.3"])?
        .module("maturin")
        .args(["build", "--release", "--out"])
        .arg(&dist)
        .run()?;
    fs::read_dir(dist)?
        .try_for_each(|entry| entry.map(|entry| println!("{}", entry.path().display())))?;
    Ok(())
}

fn copy_into(source: &std::path::Path, folder: &std::path::Path) -> Result {
    let copy = folder.join(source.file_name().ok_or("a shipped path has no name")?);
    if source.is_file() {
        fs::copy(source, copy)?;
        return Ok(());
    }
    fs::create_dir_all(&copy)?;
    fs::read_dir(source)?.try_for_each(|entry| copy_into(&entry?.path(), &copy))
}
