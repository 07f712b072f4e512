//! `cargo xtask fuzz [target] [seconds]`: libFuzzer on the parsers. It needs a C++ compiler.

use std::env::consts::EXE_SUFFIX;

use crate::process::{Result, Run, cargo, command, root, target_folder};

/// Each target of `fuzz/src/main.rs`, with the tests' files that seed it beside `fuzz/seeds`.
const TARGETS: [(&str, Option<&str>); 5] = [
    ("text", Some("crates/blr-io/tests/tables/cases")),
    ("json", None),
    ("dates", None),
    ("formula", None),
    ("model", Some("crates/blr-cli/tests/command/version-1")),
];

/// The coverage that libFuzzer steers by. Without a sanitizer, stable Rust has all of it.
const FLAGS: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

/// Runs one target or all, for a minute each unless told. Inputs that fail are left in `target/fuzz`.
pub(crate) fn run(arguments: &[String]) -> Result {
    let (mut targets, mut seconds) = (TARGETS.to_vec(), 60_u32);
    for argument in arguments {
        match (argument.parse(), TARGETS.iter().find(|(name, _)| name == argument)) {
            (Ok(count @ 1..), _) => seconds = count,
            (_, Some(&target)) => targets = vec![target],
            _ => {
                let names = TARGETS.map(|(name, _)| name).join(", ");
                return Err(format!("`{argument}` is neither seconds nor one of {names}").into());
            }
        }
    }
    let (folder, host) =
        (target_folder("fuzz")?, command("rustc").arg("--print=host-tuple").read()?);
    // Naming the platform keeps the flags away from build scripts, which have no libFuzzer.
    cargo("build --manifest-path fuzz/Cargo.toml --target")
        .args([host.trim(), "--target-dir"])
        .arg(&folder)
        .env("RUSTFLAGS", FLAGS)
        .run()?;
    let program = folder.join(host.trim()).join(format!("debug/blr-fuzz{EXE_SUFFIX}"));
    let mut failed = Vec::new();
    for (name, more_seeds) in targets {
        let outcome = command(&program)
            .arg(target_folder(&format!("fuzz/corpus/{name}"))?)
            .args(Some(root().join("fuzz/seeds").join(name)).filter(|seeds| seeds.is_dir()))
            .args(more_seeds)
            .args(["-timeout=10", "-max_len=8192", "-verbosity=0", "-print_final_stats=1"])
            .arg(format!("-max_total_time={seconds}"))
            .arg(format!("-artifact_prefix={}-", folder.join(name).display()))
            .env("BLR_FUZZ_TARGET", name)
            .run();
        failed.extend(outcome.is_err().then_some(name));
    }
    if failed.is_empty() { Ok(()) } else { Err(format!("faults in {}", failed.join(", ")).into()) }
}
