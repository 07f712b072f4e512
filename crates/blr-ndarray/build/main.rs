//! Links BLAS and LAPACK from the system: nothing is downloaded or compiled.

mod provider;

use std::env;
use std::error::Error;
use std::path::Path;
use std::process::Command;

use provider::{FOLDER, LIBRARIES, Provider};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed={LIBRARIES}");
    println!("cargo::rerun-if-env-changed={FOLDER}");
    println!("cargo::rustc-check-cfg=cfg(openblas)");
    let provider = Provider::chosen();
    if let Some(complaint) = provider.complaint(rustc()?, Path::new(&env::var("OUT_DIR")?))? {
        eprintln!("{complaint}");
        println!(
            "cargo::error=the ndarray backend needs BLAS and LAPACK, and cannot link them from \
             `{}`. Install OpenBLAS (apt: libopenblas-dev, dnf: openblas-devel, apk: openblas-dev, \
             pacman or brew: openblas), set {FOLDER} to its folder, or name another provider's \
             libraries in {LIBRARIES}. The faer and nalgebra backends need no system library.",
            provider.libraries.join(",")
        );
        return Ok(());
    }
    if let Some(folder) = &provider.folder {
        println!("cargo::rustc-link-search=native={}", folder.display());
    }
    for library in &provider.libraries {
        println!("cargo::rustc-link-lib={library}");
    }
    if provider.is_openblas() {
        println!("cargo::rustc-cfg=openblas");
    }
    Ok(())
}

/// Returns the compiler, set up as Cargo sets it up for the final program.
fn rustc() -> Result<Command, env::VarError> {
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args(["--target", &env::var("TARGET")?]);
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS")?.split('\x1f').filter(|flag| !flag.is_empty()));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    Ok(rustc)
}
