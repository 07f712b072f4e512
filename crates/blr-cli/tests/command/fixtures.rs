//! A model file of each kind in format version 1, which every later release must open whole.
//!
//! The files are never written again. Each came from its command here, on `rows.csv`.

use std::{fs, path::PathBuf};

use blr_table::Model;
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_close, names, root};

/// Each file's name, and the command that wrote it, up to the flag that names the file.
pub(crate) const FIXTURES: &[(&str, &str)] = &[
    ("auto", "fit 'y ~ x * g + z' rows.csv -o"),
    ("bases", "fit 'log(y) ~ spline(x, 4) + poly(z, 2) + fourier(x, 1, period=3)' rows.csv -o"),
    ("bumps", "fit 'y ~ 0 + gauss(x, 3) + sigmoid(z, 2) + C(w)' rows.csv --noise-sd 0.5 -o"),
    ("dates", "fit 'y ~ day + x' rows.csv -o"),
    ("flat", "fit 'y ~ poly(x, 2, raw=true) + g' rows.csv --prior flat --weights w -o"),
    ("ard", "fit 'y ~ x + z + w' rows.csv --prior ard --counts w -o"),
    ("gaussian", "fit 'y ~ x' rows.csv --prior-mean 1,2 --prior-precision 3 --noise-sd 1 -o"),
    ("tuned", "fit 'y ~ x + z' rows.csv --prior gaussian -o"),
    ("robust", "fit 'y ~ x + z' rows.csv --robust -o"),
    ("noise", "fit 'y ~ x + g' rows.csv --noise '~ z' --robust -o"),
    ("stream", "stream 'y ~ x + g' rows.csv --state"),
    ("half-life", "stream 'y ~ x + z' rows.csv --half-life 10 --state"),
    ("window", "stream 'y ~ x + z' rows.csv --window 8 --state"),
];

pub(crate) fn folder() -> PathBuf {
    root().join("crates/blr-cli/tests/command/version-1")
}

#[test]
fn each_opens_and_loses_nothing_when_it_is_saved_again() {
    for (name, _) in FIXTURES {
        let (old, mut new) = (fs::read(folder().join(format!("{name}.json"))).unwrap(), Vec::new());
        Model::from_json(name, &old).unwrap().write_json(&mut new).unwrap();
        let [old, new] = [old, new].map(|json| serde_json::from_slice::<Value>(&json).unwrap());
        assert_eq!(old, new, "{name}");
    }
}

#[test]
fn each_predicts_and_goes_on_as_a_new_fit_does() {
    for (name, command) in FIXTURES {
        let sandbox = Sandbox::new();
        fs::copy(folder().join("rows.csv"), sandbox.path("rows.csv")).unwrap();
        fs::copy(folder().join(format!("{name}.json")), sandbox.path("old.json")).unwrap();
        sandbox.ok(&format!("blr {command} new.json"));
        let reweights = command.contains("--robust");
        let mut steps = vec!["blr predict MODEL rows.csv".to_owned()];
        if command.starts_with("stream") {
            steps.push(format!("blr {command} MODEL"));
        } else if !reweights {
            steps.push(format!("blr update MODEL rows.csv > /dev/null && {}", steps[0]));
        }
        for step in steps {
            let [old, new] =
                ["old.json", "new.json"].map(|model| sandbox.ok(&step.replace("MODEL", model)));
            for column in ["mean", "lower", "upper"] {
                // A reweighted fit stops within 1e-4 of a standard error.
                let tolerance = if reweights { 1e-4 } else { 1e-9 };
                assert_close(&old.column(column), &new.column(column), tolerance);
            }
        }
        let [old, new] =
            ["old", "new"].map(|model| sandbox.json(&format!("blr show {model}.json")));
        assert_eq!(names(&old), names(&new), "{name}");
    }
}
