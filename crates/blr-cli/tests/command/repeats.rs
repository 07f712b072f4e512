//! No input is counted twice, and later tables are read as the first was.

use std::{fs, io};

use blr_table::{
    MAX_INPUTS, Model, Settings,
    read::{Options, Table},
};

use crate::{
    fixtures,
    sandbox::{HEADER, Sandbox, assert_close, assert_same_fit, figures, rows, with_rows},
};

const HELD: [&str; 2] = ["the model already holds", "--again"];

fn with_shards() -> Sandbox {
    let (sandbox, _) = with_rows();
    sandbox.write_table("b.csv", HEADER, &rows(2, 30, &["east"]));
    sandbox.write_table("c.csv", HEADER, &rows(3, 40, &["west"]));
    sandbox
}

#[test]
fn an_input_is_known_in_any_form() {
    let sandbox = with_shards();
    sandbox.ok("blr fit 'y ~ x + g' b.csv a.csv -o m.json");
    sandbox.ok("blr predict m.json a.csv --keep all -o a.parquet");
    let before = sandbox.read("m.json");
    for (input, part) in [
        ("cat a.csv", "its 60 rows"),
        ("gzip < a.csv", "its 60 rows"),
        ("cat a.parquet", "its 60 rows"),
        ("awk -F, -v OFS=';' '{ print $5, $3, $1 }' a.csv | tr .e ,E", "its 60 rows"),
        ("(head -n 1 a.csv; tail -n +2 a.csv | sort)", "its 60 rows"),
        ("(head -n 1 a.csv; tail -q -n +2 a.csv b.csv | sort)", "its 90 rows"),
        ("(cat a.csv; tail -n +2 c.csv)", "its first 60 rows"),
        ("sed 2,30d a.csv", "its last rows"),
    ] {
        sandbox.refuses(
            &format!("{input} | blr update m.json c.csv -"),
            1,
            &[HELD[0], HELD[1], part],
        );
    }
    sandbox.ok("head -n 11 a.csv > 1.csv; sed 2,11d a.csv > 2.csv");
    sandbox.refuses("blr update m.json 1.csv 2.csv", 1, &HELD);
    assert_eq!(sandbox.read("m.json"), before);
    let twice = sandbox.json("blr fit 'y ~ x + g' b.csv a.csv a.csv --again");
    assert_same_fit(&sandbox.json("blr update m.json a.csv --again"), &twice);
    assert_eq!(twice["rows"], 150);
}

#[test]
fn one_call_takes_no_file_twice() {
    let sandbox = with_shards();
    sandbox.ok("cp a.csv copy.csv; blr fit 'y ~ x' b.csv -o m.json");
    for command in ["fit 'y ~ x'", "update m.json", "stream 'y ~ x'"] {
        for second in ["a.csv", "c.csv copy.csv"] {
            let words = ["a.csv has already given its 60 rows", "--again"];
            sandbox.refuses(&format!("blr {command} a.csv {second}"), 1, &words);
        }
    }
}

#[test]
fn shards_that_share_an_input_do_not_merge() {
    let sandbox = with_shards();
    sandbox.ok(
        "blr fit 'y ~ x + g' a.csv b.csv -o ab.json; blr fit 'y ~ g + x' c.csv b.csv -o cb.json",
    );
    sandbox.refuses("blr merge ab.json cb.json -o m.json", 1, &["the same input", "--again"]);
    assert_eq!(sandbox.json("blr merge ab.json cb.json -o m.json --again")["rows"], 160);
    sandbox.refuses("blr update m.json c.csv", 1, &HELD);
    assert_eq!(sandbox.json("blr merge ab.json ab.json -o m.json --again")["rows"], 180);
}

#[test]
fn rows_that_repeat_by_chance_are_no_repeat() {
    let sandbox = Sandbox::new();
    sandbox.write("monday.csv", "arm,won\na,1\nb,0\na,0\nb,1\nb,1\n");
    sandbox.ok("cp monday.csv tuesday.csv; blr fit 'won ~ arm' monday.csv tuesday.csv -o m.json");
    sandbox.ok("blr update m.json - < monday.csv && blr update m.json - < monday.csv");
    sandbox.refuses("blr update m.json ./tuesday.csv", 1, &HELD);
    // The same counts in another order, and days that start and end with the same quiet hours.
    for (name, first) in [("1.csv", 0), ("2.csv", 1)] {
        let trials = Vec::from_iter((0..200).map(|row| format!("a,{}", (row + first) % 2)));
        sandbox.write_table(name, "arm,won", &trials);
        sandbox.ok(&format!("blr update m.json - < {name}"));
        let night = vec!["0,0,a,1,0".to_owned(); 300];
        sandbox.write_table(
            &format!("day{name}"),
            HEADER,
            &[&night[..], &rows(first, 50, &["a"]), &night].concat(),
        );
    }
    sandbox.refuses("blr update m.json - < 2.csv", 1, &HELD);
    sandbox.ok("blr fit 'y ~ x' day1.csv day2.csv -o m.json");
    sandbox.refuses("blr update m.json - < day2.csv", 1, &HELD);
}

#[test]
fn a_stream_takes_no_file_twice_and_replays_only_its_own_rows() {
    let sandbox = with_shards();
    let stream = "blr stream 'y ~ x + g' --state s.json";
    sandbox.ok(&format!("blr fit 'y ~ x + g' a.csv -o s.json && {stream} b.csv && {stream} c.csv"));
    let before = sandbox.read("s.json");
    for input in ["a.csv", "c.csv", "b.csv c.csv"] {
        sandbox.refuses(&format!("{stream} {input}"), 1, &[HELD[0], HELD[1], "--replay"]);
    }
    sandbox.ok("sed '5s/,[^,]*$/,0/' a.csv > changed.csv");
    for input in ["b.csv a.csv c.csv", "changed.csv b.csv c.csv", "a.csv b.csv a.csv"] {
        let line = format!("{stream} {input} --replay");
        sandbox.refuses(&line, 1, &["does not start with the 130 rows"]);
    }
    sandbox.ok(&format!("{stream} a.csv b.csv c.csv --replay"));
    assert_eq!(sandbox.read("s.json"), before);
    assert_eq!(sandbox.ok(&format!("{stream} a.csv --again")).column("actual").len(), 60);
}

#[test]
fn a_model_of_format_1_knows_the_inputs_that_come_after() {
    let sandbox = with_shards();
    fs::copy(fixtures::folder().join("stream.json"), sandbox.path("s.json")).unwrap();
    fs::copy(fixtures::folder().join("rows.csv"), sandbox.path("old.csv")).unwrap();
    sandbox.ok("blr update s.json a.csv");
    sandbox.refuses("blr update s.json a.csv", 1, &HELD);
    let replay = "blr stream 'y ~ x + g' --state s.json --replay old.csv";
    sandbox.refuses(&format!("{replay} b.csv c.csv"), 1, &["does not start"]);
    assert_eq!(sandbox.ok(&format!("{replay} a.csv b.csv")).column("actual").len(), 30);
}

#[test]
fn the_record_keeps_the_last_inputs_up_to_its_bound() {
    let table = |seed: usize| {
        let text = format!("{HEADER}\n{}\n", rows(seed as u64, 5, &["a"]).join("\n"));
        Table::from_reader("rows", io::Cursor::new(text), &Options::default()).unwrap()
    };
    let mut model = Model::fit(&"y ~ x".parse().unwrap(), &table(0), &Settings::default()).unwrap();
    (1..=MAX_INPUTS).for_each(|seed| assert!(model.update(&table(seed)).is_ok(), "{seed}"));
    let mut json = Vec::new();
    model.write_json(&mut json).unwrap();
    assert!(json.len() < 400_000);
    let mut model = Model::from_json("m", &json).unwrap();
    assert!(model.update(&table(1)).is_err() && model.update(&table(0)).is_ok());
}

#[test]
fn a_missing_marker_holds_for_every_later_table() {
    let sandbox = Sandbox::new();
    sandbox.write("1.csv", "x,y\n1,2.1\n2,3.9\n-999,5\n3,6\n4,8.2\n");
    sandbox.write("2.csv", "x,y\n6,12.1\n-999,7\n7,13.9\n");
    sandbox.ok("sed /999/d 1.csv > clean1.csv; sed /999/d 2.csv > clean2.csv");
    sandbox.ok("blr fit 'y ~ x' 1.csv --missing -999 --prior flat -o m.json && cp m.json s.json");
    // Least squares on the six whole rows: Sxy = 53.5 and Sxx = 161/6.
    let updated = sandbox.json("blr update m.json 2.csv -o both.json");
    assert_close(&figures(&updated, "mean")[1..], &[53.5 * 6.0 / 161.0], 1e-12);
    sandbox.ok("blr stream 'y ~ x' 2.csv --state s.json");
    assert_same_fit(&sandbox.json("blr show s.json"), &updated);
    sandbox.ok("blr fit 'y ~ x' clean2.csv --prior flat --noise-sd 1 -o 2.json");
    sandbox.ok("blr fit 'y ~ x' 1.csv --missing -999 --prior flat --noise-sd 1 -o 1.json");
    sandbox.ok("blr merge 2.json 1.json -o merged.json");
    for (line, name) in [("predict merged.json", "mean"), ("sample m.json -n 2 --at", "draw_1")] {
        assert!(sandbox.ok(&format!("blr {line} 2.csv")).column(name)[1].is_nan(), "{line}");
    }
    assert!(sandbox.ok("blr predict m.json 2.csv --missing ''").column("mean")[1] < -1900.0);
    assert_eq!(sandbox.json("blr check m.json 1.csv")["rows"], 4);
    sandbox.ok("blr report m.json 1.csv -o r.html");
    sandbox.ok("blr plot m.json 1.csv -o 1.svg; blr plot m.json clean1.csv -o 2.svg");
    assert!(sandbox.read("1.svg") == sandbox.read("2.svg"));
}

#[test]
fn a_decimal_mark_and_a_date_order_hold_until_a_table_differs() {
    let sandbox = Sandbox::new();
    sandbox.write("german.csv", "x;y\n1.200;2,5\n2.400;4,9\n950;2,0\n3.100;6,1\n");
    sandbox.write("days.csv", "t,y\n13/01/2020,1\n14/02/2020,2.5\n20/03/2020,2.9\n");
    sandbox.ok("blr fit 'y ~ x' german.csv -o x.json && blr fit 'y ~ t' days.csv -o t.json");
    let means = |line: &str, table: &str| {
        sandbox.ok(&format!("printf '{table}' | blr predict {line} -")).column("mean")
    };
    let thousands = means("x.json", "x;y\\n1.500;3\\n2.000;4\\n");
    assert_eq!(thousands, means("x.json", "x\\n1500\\n2000\\n"));
    assert_close(&thousands, &[3.0818, 4.0433], 1e-3);
    let small = means("x.json", "x\\n1.5\\n");
    assert_eq!(means("x.json", "x;y\\n1.500;3.5\\n"), small);
    assert_eq!(means("x.json --decimal .", "x;y\\n1.500;3\\n"), small);
    assert_eq!(means("t.json", "t\\n03/04/2020\\n"), means("t.json", "t\\n2020-04-03\\n"));
    assert_eq!(
        means("t.json", "t\\n03/04/2020\\n01/13/2020\\n")[..1],
        means("t.json", "t\\n2020-03-04\\n")
    );
}
