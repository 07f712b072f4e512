//! A scratch copy of `data/` to run the binary in, and ways to read what it printed.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_blr");

pub(crate) fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(crate) struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        for entry in fs::read_dir(root().join("data")).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), sandbox.0.path().join(entry.file_name())).unwrap();
        }
        sandbox
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn write_table(&self, name: &str, header: &str, rows: &[String]) {
        self.write(name, format!("{header}\n{}\n", rows.join("\n")));
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn hidden_files(&self) -> Vec<String> {
        let names = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().file_name());
        names.map(|name| name.into_string().unwrap()).filter(|name| name.starts_with('.')).collect()
    }

    /// Returns a line of shell that finds `blr` on its path.
    pub(crate) fn shell(&self, line: &str) -> Command {
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = Path::new(BINARY).parent().map(Path::to_owned).into_iter();
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(self.0.path()).stdin(Stdio::null());
        shell.env("PATH", env::join_paths(folders.chain(env::split_paths(&path))).unwrap());
        shell
    }

    pub(crate) fn run(&self, line: &str) -> Printed {
        let output = self.shell(line).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert!(!err.contains("panicked"), "{line}\n{err}");
        Printed { code: output.status.code(), out, err }
    }

    #[track_caller]
    pub(crate) fn ok(&self, line: &str) -> Printed {
        let printed = self.run(line);
        assert_eq!(printed.code, Some(0), "{line}\n{}", printed.err);
        printed
    }

    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json")).out).unwrap()
    }

    /// Expects `line` to end with `code` and a message that has each of `words`.
    #[track_caller]
    pub(crate) fn refuses(&self, line: &str, code: i32, words: &[&str]) -> Printed {
        let printed = self.run(line);
        assert_eq!(printed.code, Some(code), "{line}\n{}", printed.err);
        for word in words {
            assert!(printed.err.contains(word), "{line}\nlacks {word:?}:\n{}", printed.err);
        }
        printed
    }
}

pub(crate) struct Printed {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Printed {
    /// Returns a column of CSV numbers, with NaN for an empty cell.
    #[track_caller]
    pub(crate) fn column(&self, name: &str) -> Vec<f64> {
        let mut lines = self.out.lines();
        let index = lines.next().unwrap().split(',').position(|cell| cell == name).unwrap();
        let number = |cell: &str| if cell.is_empty() { f64::NAN } else { cell.parse().unwrap() };
        lines.map(|line| number(line.split(',').nth(index).unwrap())).collect()
    }
}

#[track_caller]
pub(crate) fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// Returns one figure of each coefficient of a fit.
pub(crate) fn figures(fit: &Value, key: &str) -> Vec<f64> {
    fit["coefficients"].as_array().unwrap().iter().map(|row| number(&row[key])).collect()
}

pub(crate) fn names(fit: &Value) -> Vec<&str> {
    fit["coefficients"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["name"].as_str().unwrap())
        .collect()
}

/// Compares relative to the larger of the expected value and 1. NaN is expected to be NaN.
#[track_caller]
pub(crate) fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_close = |(found, expected): (&f64, &f64)| {
        (found - expected).abs() <= tolerance * expected.abs().max(1.0)
            || (found.is_nan() && expected.is_nan())
    };
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_close),
        "found    {found:?}\nexpected {expected:?}"
    );
}

#[track_caller]
pub(crate) fn assert_same_fit(found: &Value, expected: &Value) {
    assert_eq!((names(found), &found["rows"]), (names(expected), &expected["rows"]));
    for key in ["mean", "scale"] {
        assert_close(&figures(found, key), &figures(expected, key), 1e-8);
    }
    let overall = |fit: &Value| {
        ["noise_sd", "dof", "log_evidence"].map(|key| fit[key].as_f64().unwrap_or(f64::NAN))
    };
    assert_close(&overall(found), &overall(expected), 1e-8);
}

pub(crate) const HEADER: &str = "x,z,g,w,y";

/// Returns rows under [`HEADER`], with y = 1 + 2x − z + the place of g among `levels`, and noise of
/// standard deviation 0.5.
pub(crate) fn rows(seed: u64, count: usize, levels: &[&str]) -> Vec<String> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let row = |row: usize| {
        let (x, z, level) =
            (rng.random_range(1.0..5.0), rng.random_range(-1.0..1.0), row % levels.len());
        let noise = (0..12).map(|_| rng.random::<f64>() - 0.5).sum::<f64>();
        let y: f64 = 1.0 + 2.0 * x - z + level as f64 + 0.5 * noise;
        format!("{x:.4},{z:.4},{},{},{y:.4}", levels[level], 1 + row % 3)
    };
    (0..count).map(row).collect()
}

/// Returns a sandbox whose `a.csv` holds 60 of [`rows`], with three levels.
pub(crate) fn with_rows() -> (Sandbox, Vec<String>) {
    let (sandbox, rows) = (Sandbox::new(), rows(1, 60, &["north", "east", "west", "east"]));
    sandbox.write_table("a.csv", HEADER, &rows);
    (sandbox, rows)
}
