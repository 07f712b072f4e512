//! What a user gets from each feature of `blr` alone, which a build of the whole workspace hides.

use std::collections::BTreeSet;
use std::process::Command;

use crate::process::{Result, Run, cargo};

/// Each backend's feature, which is also its library's name, and whether it is free of C.
const BACKENDS: [(&str, bool); 3] = [("faer", true), ("nalgebra", true), ("ndarray", false)];

/// Crates whose presence means that a build downloads something.
const DOWNLOADERS: [&str; 4] = ["ureq", "rustls", "native-tls", "openssl-sys"];

pub(crate) fn check() -> Result {
    for (backend, is_pure_rust) in BACKENDS {
        alone("check", backend).run()?;
        check_dependencies(backend, is_pure_rust)?;
    }
    check_no_backend()
}

/// Returns a Cargo command on `blr` with only these features.
fn alone(verb: &str, features: &str) -> Command {
    cargo(&format!("{verb} --package blr --no-default-features --features={features}"))
}

fn check_dependencies(backend: &str, is_pure_rust: bool) -> Result {
    let tree = alone("tree --edges normal,build --prefix none", backend).read()?;
    let crates: BTreeSet<&str> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    if !crates.contains(backend) {
        return Err(format!("the feature `{backend}` does not pull in its library").into());
    }
    let is_unwanted = |name: &&str| {
        let is_other_backend = BACKENDS.iter().any(|(other, _)| other == name && *other != backend);
        let is_c = name.ends_with("-sys") || ["cc", "cmake", "pkg-config"].contains(name);
        is_other_backend || DOWNLOADERS.contains(name) || (is_pure_rust && is_c)
    };
    match crates.into_iter().find(is_unwanted) {
        Some(name) => Err(format!("the feature `{backend}` alone pulls in `{name}`").into()),
        None => Ok(()),
    }
}

/// With no backend the build must fail with one error, which names the features to choose from.
fn check_no_backend() -> Result {
    let output = alone("check --color never", "").capture()?;
    let report = String::from_utf8_lossy(&output.stderr);
    let errors: Vec<&str> = report
        .lines()
        .filter(|line| line.starts_with("error") && !line.contains("could not compile"))
        .collect();
    match errors[..] {
        [error] if BACKENDS.iter().all(|(backend, _)| error.contains(backend)) => Ok(()),
        _ => Err(format!("expected one error that names the backends, but got:\n{report}").into()),
    }
}
