//! The one system library, which the ndarray backend needs.

// The build script's own check, so that the two cannot disagree.
#[path = "../../crates/blr-ndarray/build/provider.rs"]
mod provider;

use std::env;

use provider::Provider;

use crate::process::{Result, Run, command, is_installed, target_folder};

/// A package manager, and its arguments that install OpenBLAS.
struct Manager {
    program: &'static str,
    refresh: Option<&'static str>,
    install: &'static str,
    needs_root: bool,
}

const MANAGERS: [Manager; 5] = [
    Manager {
        program: "apt-get",
        refresh: Some("update"),
        install: "install --yes --no-install-recommends libopenblas-dev",
        needs_root: true,
    },
    Manager {
        program: "dnf",
        refresh: None,
        install: "install -y openblas-devel",
        needs_root: true,
    },
    // Refreshing pacman's lists without upgrading the whole system can break it.
    Manager {
        program: "pacman",
        refresh: None,
        install: "-S --needed --noconfirm openblas",
        needs_root: true,
    },
    Manager {
        program: "apk",
        refresh: None,
        install: "add --no-cache openblas-dev",
        needs_root: true,
    },
    Manager { program: "brew", refresh: None, install: "install openblas", needs_root: false },
];

/// Installs OpenBLAS if it is the provider and cannot be linked.
pub(crate) fn ensure() -> Result {
    // The build script reports on any other provider.
    if !Provider::chosen().is_openblas() || complaint()?.is_none() {
        return Ok(());
    }
    let manager = MANAGERS.iter().find(|manager| is_installed(manager.program)).ok_or(
        "OpenBLAS is missing, and so are apt, dnf, pacman, apk and brew. \
         Install it, and set BLR_BLAS_DIR to its folder",
    )?;
    eprintln!(
        "OpenBLAS, which the ndarray backend needs, is missing. Installing it with {}.",
        manager.program
    );
    // One unreachable source fails a refresh, and need not stop the installation.
    if let Some(Err(error)) = manager.refresh.map(|refresh| manager.run(refresh)) {
        eprintln!("warning: {error}");
    }
    manager.run(manager.install)?;
    match complaint()? {
        None => Ok(()),
        Some(complaint) => Err(format!("OpenBLAS still cannot be linked:\n{complaint}").into()),
    }
}

fn complaint() -> Result<Option<String>> {
    let rustc = command(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    Ok(Provider::chosen().complaint(rustc, &target_folder("blas-probe")?)?)
}

impl Manager {
    fn run(&self, arguments: &str) -> Result {
        let is_root = command("id").arg("-u").output()?.stdout.trim_ascii() == b"0";
        let elevate = self.needs_root && !is_root;
        if elevate && !is_installed("sudo") {
            let line = format!("{} {arguments}", self.program);
            return Err(format!("there is no sudo: run `{line}` as root").into());
        }
        command(if elevate { "sudo" } else { self.program })
            .args(elevate.then_some(self.program))
            .args(arguments.split_whitespace())
            .env("DEBIAN_FRONTEND", "noninteractive")
            .run()
    }
}
