//! A model file of each kind in format version 1, which every later release must open whole.
//!
//! The files are never written again. Each came from its command here, on `rows.csv`.
//! `answers.json` has that release's last four predictions from each, and those after it took the rows again.

use std::{fs, path::PathBuf};

use blr_table::Model;
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_close, root};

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

/// Asserts that `new` says all that `old` does. A stream's penalty is the one part that is spelled anew.
fn assert_holds(old: &Value, new: &Value, at: &str) {
    match (old, new) {
        _ if at.ends_with("/format_version") || at.ends_with("/penalty") => {}
        (Value::String(old), _) if old == "auto" && at.ends_with("/kind") => {
            assert_eq!(new, "ridge")
        }
        (Value::Object(old), _) => {
            old.iter().for_each(|(key, old)| assert_holds(old, &new[key], &format!("{at}/{key}")))
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_holds(old, new, at))
        }
        _ => assert_eq!(old, new, "{at}"),
    }
}

/// Returns the fixture as format 1 has it, and as it is saved today.
fn both_formats(name: &str) -> [Vec<u8>; 2] {
    let (old, mut new) = (fs::read(folder().join(format!("{name}.json"))).unwrap(), Vec::new());
    Model::from_json(name, &old).unwrap().write_json(&mut new).unwrap();
    [old, new]
}

#[test]
fn each_opens_and_loses_nothing_when_it_is_saved_again() {
    for (name, _) in FIXTURES {
        let [old, new] = both_formats(name).map(|json| serde_json::from_slice(&json).unwrap());
        assert_holds(&old, &new, name);
    }
}

#[test]
fn each_predicts_and_goes_on_as_it_did() {
    let answers = fs::read(folder().join("answers.json")).unwrap();
    let answers: Value = serde_json::from_slice(&answers).unwrap();
    for (name, command) in FIXTURES {
        for json in both_formats(name) {
            let sandbox = Sandbox::new();
            fs::copy(folder().join("rows.csv"), sandbox.path("rows.csv")).unwrap();
            sandbox.write("m.json", json);
            let predict = "blr predict m.json rows.csv".to_owned();
            let go_on = match command.starts_with("stream") {
                true => format!("blr {command} m.json"),
                false => format!("blr update m.json rows.csv > /dev/null && {predict}"),
            };
            for (step, expected) in [predict, go_on].iter().zip(answers[name].as_array().unwrap()) {
                let found = sandbox.ok(step);
                for column in ["mean", "upper"] {
                    let expected: Vec<f64> =
                        serde_json::from_value(expected[column].clone()).unwrap();
                    assert_close(found.column(column).last_chunk::<4>().unwrap(), &expected, 1e-9);
                }
            }
        }
    }
}

#[test]
fn any_changed_digit_stray_key_or_cut_is_refused() {
    let refusal = |json: &[u8]| Model::from_json("m", json).unwrap_err().to_string();
    for name in ["noise", "window"] {
        let [_, json] = both_formats(name);
        let (mut by_checksum, mut digits) = (0, 0);
        for (at, &byte) in json.iter().enumerate() {
            // The 17th digit of a number can change without changing the number.
            let run =
                json[..at].iter().rev().take_while(|byte| b"0123456789.".contains(byte)).count();
            if byte.is_ascii_digit() && run < 15 {
                let mut changed = json.clone();
                changed[at] = if byte == b'1' { b'2' } else { b'1' };
                by_checksum += usize::from(refusal(&changed).contains("checksum"));
                digits += 1;
            } else if byte == b'{' {
                let stray = [&json[..=at], b"\"stray\":1,", &json[at + 1..]].concat();
                assert!(refusal(&stray).contains("damaged"), "{name} at {at}");
            }
            if (1..json.len() - 2).contains(&at) {
                assert!(refusal(&json[..at]).contains("truncated"), "{name} at {at}");
            }
        }
        assert!(by_checksum > digits / 2);
    }
}
