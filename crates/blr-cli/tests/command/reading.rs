//! Tables as people save them, through the command.

use std::fs;

use crate::sandbox::{Sandbox, assert_close, figures, root};

fn with_cases() -> Sandbox {
    let sandbox = Sandbox::new();
    for entry in fs::read_dir(root().join("crates/blr-io/tests/tables/cases")).unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), sandbox.path(entry.file_name().to_str().unwrap())).unwrap();
    }
    sandbox
}

#[test]
fn exports_give_their_slopes() {
    let sandbox = with_cases();
    for (arguments, slope) in [
        ("'level ~ year' comment-header.txt", 0.98),
        ("'y ~ t' before-1900.xlsx", 0.002738),
        ("'y ~ t' past-midnight.xlsx", 24.0),
    ] {
        let fit = sandbox.json(&format!("blr fit {arguments} --prior flat --noise-sd 1"));
        assert_close(&figures(&fit, "mean")[1..], &[slope], 1e-6);
    }
}

#[test]
fn what_is_passed_over_is_noted_once_and_a_doubt_names_the_flags() {
    let sandbox = with_cases();
    for line in ["blr fit 'a ~ spline(b, 4)' footer.csv", "cat footer.csv | blr stream 'a ~ b' -"] {
        let notes = sandbox.ok(line).err;
        for note in ["above the table, on line 1\n", "below the table, on line 10\n"] {
            assert_eq!(notes.matches(note).count(), 1, "{line}\n{notes}");
        }
    }
    sandbox.write("unsure.csv", "0,1,2\n1,3,2\n0,2,5\n");
    sandbox.refuses("blr fit 'V1 ~ V2' unsure.csv", 1, &["line 1", "--header or --no-header"]);
}

#[test]
fn every_row_gets_an_answer_from_any_source() {
    let sandbox = Sandbox::new();
    sandbox.write("line.csv", "x,y\n1,3\n2,5\n3,7\n");
    sandbox.ok("blr fit 'y ~ x' line.csv --prior flat --noise-sd 1 -o model.json && mkdir new");
    sandbox.write("new.csv", "x,y\n4,9\n,\n5,11\n");
    sandbox.write("new/rows.jsonl", "{\"x\":4,\"y\":9}\n{}\n{\"y\":11,\"x\":5}\n");
    for data in ["new.csv", "new", "- < new/rows.jsonl"] {
        let printed = sandbox.ok(&format!("blr predict model.json {data}"));
        assert_close(&printed.column("mean"), &[9.0, f64::NAN, 11.0], 1e-12);
        assert_eq!(sandbox.ok(&format!("blr stream 'y ~ x' {data}")).column("mean").len(), 3);
    }
}

#[test]
fn a_decoder_that_panics_prints_only_the_error() {
    let sandbox = with_cases();
    let mut bytes = fs::read(sandbox.path("int96.parquet")).unwrap();
    bytes[53] = 0;
    sandbox.write("damaged.parquet", bytes);
    let printed = sandbox.refuses("blr fit 'y ~ t' damaged.parquet", 1, &["contradict each other"]);
    assert_eq!(printed.err.lines().count(), 1);
}
