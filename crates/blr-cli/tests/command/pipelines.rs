//! `-o`, `--keep` and `--raw`, and what an output may replace.

use std::fs;

use blr_table::read::{Options, ReadError, Request, Table};
use serde_json::{Value, json};

use crate::sandbox::{HEADER, Sandbox, rows, with_rows};

/// Each command that answers rows, with one of the columns that it computes.
const ANSWERING: [(&str, &str); 3] = [
    ("blr predict m.json", "mean_lower"),
    ("blr sample m.json -n 20 --seed 1 --with-noise --at", "draw_17"),
    ("blr stream 'y ~ x + g'", "upper"),
];

fn bits(values: impl IntoIterator<Item = f64>) -> Vec<Option<u64>> {
    values.into_iter().map(|value| (!value.is_nan()).then(|| value.to_bits())).collect()
}

fn column(sandbox: &Sandbox, file: &str, name: &str) -> Vec<f64> {
    let (table, mut values) = (Table::open(&[sandbox.path(file)], &Options::default()), Vec::new());
    let gather = |more: Vec<f64>| {
        values.extend(more);
        Ok::<(), ReadError>(())
    };
    let numbers = |batch: blr_table::read::Batch| Ok(batch.numbers(0).to_vec());
    table.unwrap().read(&[Request::number(name)], numbers, gather).unwrap();
    values
}

fn objects(sandbox: &Sandbox, file: &str) -> Vec<Value> {
    sandbox.read(file).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_format_holds_the_same_bits_beside_the_same_rows() {
    let (sandbox, mut rows) = (Sandbox::new(), rows(1, 30_000, &["a", "b"]));
    rows.iter_mut().skip(5).step_by(997).for_each(|row| *row = ",0.25,a,1,2".to_owned());
    sandbox.write_table("a.csv", HEADER, &rows);
    sandbox.ok("blr fit 'y ~ x + g' a.csv -o m.json");
    let z = column(&sandbox, "a.csv", "z");
    for (command, name) in ANSWERING {
        let command = format!("{command} a.csv --keep all");
        let printed = sandbox.ok(&command);
        assert!(printed.out.starts_with("x,z,g,w,y,"));
        assert_eq!(printed.column("z"), z);
        let expected = bits(printed.column(name));
        assert!(expected[5].is_none() && expected[29_999].is_some());
        for file in ["out.csv", "out.parquet", "out.jsonl"] {
            assert_eq!(sandbox.ok(&format!("{command} -o {file}")).out, "");
        }
        assert!(sandbox.read("out.csv") == printed.out);
        assert!(bits(column(&sandbox, "out.parquet", name)) == expected);
        assert!(column(&sandbox, "out.parquet", "z") == z);
        let objects = objects(&sandbox, "out.jsonl");
        assert!(bits(objects.iter().map(|row| row[name].as_f64().unwrap_or(f64::NAN))) == expected);
        assert_eq!((&objects[5]["x"], &objects[5]["g"]), (&Value::Null, &json!("a")));
    }
    let draws = sandbox.ok("blr sample m.json --seed 1 -o out.parquet; blr sample m.json --seed 1");
    assert_eq!(column(&sandbox, "out.parquet", "x"), draws.column("x"));
}

#[test]
fn kept_columns_keep_their_types_and_never_take_the_name_of_a_result() {
    let (sandbox, _) = with_rows();
    sandbox.ok("blr fit 'y ~ x' a.csv -o m.json");
    sandbox.write("new.csv", "x,id,all\n1,007,p\n2,\"=\"\"a\"\"\",q\n");
    let first = sandbox.ok("blr predict m.json new.csv --keep x,id");
    sandbox.ok("blr predict m.json new.csv --keep x,id -o 1.parquet");
    sandbox.ok("blr predict m.json 1.parquet --keep all -o 2.parquet");
    sandbox.ok("blr predict m.json 2.parquet --keep all -o 3.jsonl");
    let (objects, means) = (objects(&sandbox, "3.jsonl"), first.column("mean"));
    assert_eq!((&objects[0]["id"], &objects[1]["id"]), (&json!("007"), &json!("=\"a\"")));
    for name in ["mean", "mean_input", "mean_input_input"] {
        assert_eq!(objects[1][name], json!(means[1]), "{name}");
    }
    assert!(sandbox.ok("blr predict m.json new.csv --keep all").out.starts_with("all,mean,"));
    let raw = sandbox.ok("blr predict m.json new.csv --keep id --raw").out;
    assert!(raw.contains("\n\"=\"\"a\"\"\",") && first.out.contains(",\"'=\"\"a"), "{raw}");
    sandbox.ok("echo x | blr predict m.json - --keep all -o none.parquet");
    assert_eq!(column(&sandbox, "none.parquet", "mean"), [0.0; 0]);
    sandbox.refuses("blr sample m.json --keep x", 2, &["--at"]);
}

#[test]
fn an_output_replaces_one_of_its_own_kind_and_nothing_else() {
    let (sandbox, _) = with_rows();
    sandbox.ok("blr fit 'y ~ x + g' a.csv -o m.json && cp a.csv b.csv && ln -s b.csv link.csv");
    sandbox.ok("cp a.csv table.svg && blr predict m.json a.csv --keep all -o p.csv");
    sandbox.write("rows.json", "{\"x\": 1}\n{\"x\": 2}\n");
    let files = ["a.csv", "b.csv", "m.json", "p.csv", "table.svg", "rows.json"];
    let before = files.map(|name| sandbox.read(name));
    for (line, words) in [
        ("report m.json a.csv -o b.csv", "b.csv is not a report"),
        ("report m.json a.csv -o m.json", "its own input"),
        ("plot m.json table.svg -o table.svg", "its own input"),
        ("predict m.json a.csv -o link.csv", "link.csv is not a table of results"),
        ("predict m.json a.csv -o m.json", "its own input"),
        ("predict m.json p.csv -o ./p.csv", "its own input"),
        ("predict m.json a.csv -o out.xlsx", ".parquet"),
        ("sample m.json -o b.csv", "not a table of results"),
        ("sample m.json -o rows.json", "not a table of results"),
        ("stream 'y ~ x' a.csv -o m.json", "not a table of results"),
        ("stream 'y ~ x' a.csv --state s.json -o ./s.json", "its own input"),
        ("fit 'y ~ x' a.csv -o rows.json", "not a model"),
    ] {
        sandbox.refuses(&format!("blr {line}"), 2, &[words]);
    }
    assert_eq!(files.map(|name| sandbox.read(name)), before);
    sandbox.ok("for run in 1 2; do blr report m.json a.csv -o page || exit; done");
    let appended = "echo first > log; blr sample m.json -n 1 -o /dev/stdout >> log; cat log";
    assert_eq!(sandbox.ok(appended).out.lines().count(), 3);
}

#[test]
fn an_output_that_fails_leaves_the_old_one_whole() {
    let (sandbox, _) = with_rows();
    sandbox
        .ok("blr fit 'y ~ x + g' a.csv -o m.json && (cat a.csv; echo oops,0,east,1,2) > bad.csv");
    let mut lines = vec![
        ("blr report m.json".to_owned(), "out.html"),
        ("blr plot m.json".to_owned(), "out.svg"),
    ];
    for (command, _) in ANSWERING {
        lines.extend(["out.csv", "out.parquet"].map(|file| (command.to_owned(), file)));
    }
    for (command, file) in lines {
        sandbox.ok(&format!("{command} a.csv -o {file}"));
        let before = fs::read(sandbox.path(file)).unwrap();
        sandbox.refuses(&format!("{command} bad.csv -o {file}"), 1, &["line 62"]);
        let full = format!("ulimit -f 1; {command} a.csv -o {file}");
        sandbox.refuses(&full, 1, &[&format!("cannot write {file}")]);
        assert!(fs::read(sandbox.path(file)).unwrap() == before, "{command}");
        assert_eq!(sandbox.hidden_files(), [""; 0], "{command}");
    }
}

#[test]
fn a_stream_s_state_takes_no_row_of_a_file_whose_answer_was_lost() {
    let (sandbox, _) = with_rows();
    sandbox.ok("(cat a.csv; echo oops,0,east,1,2) > bad.csv");
    let stream = "blr stream 'y ~ x' --state s.json -o out.csv";
    sandbox.refuses(&format!("{stream} bad.csv"), 1, &["line 62"]);
    assert!(!sandbox.path("s.json").exists() && !sandbox.path("out.csv").exists());
    sandbox.refuses(&format!("cat bad.csv | {stream}"), 1, &["line 62"]);
    assert_eq!(sandbox.json("blr show s.json")["rows_taken"], 60);
    assert_eq!(sandbox.read("out.csv").lines().count(), 61);
}
