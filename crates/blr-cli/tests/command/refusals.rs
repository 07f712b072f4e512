//! Bad usage ends with 2 and bad data with 1, each with a message that names the cause.

use serde_json::{Value, json};

use crate::sandbox::{HEADER, Sandbox, rows, with_rows};

#[test]
fn a_bad_formula_is_pointed_at() {
    let (sandbox, _) = with_rows();
    for (formula, marks, word) in [
        ("y x", "  ^", "expected `~`"),
        ("~ x", "^", "the target"),
        ("y ~ x +", "       ^", "expected a column"),
        ("y ~ x z", "      ^", "backticks"),
        ("y ~ (x + z", "          ^", "expected `)`"),
        ("y ~ `x", "    ^", "never closed"),
        ("y ~ x^2", "    ^^^", "I(x^2)"),
        ("y ~ x / z", "        ^", "I(a / b)"),
        ("y ~ 2 * x", "    ^", "uses no column"),
        ("y ~ splne(x, 5)", "    ^^^^^^^^^^^", "did you mean `spline`"),
        ("y ~ poly(x)", "    ^^^^^^^", "needs its degree"),
        ("y ~ poly(x, 2.5)", "            ^^^", "whole number"),
        ("y ~ spline(x, 5, form=1)", "                      ^", "from=…"),
        ("y ~ fourier(x, 2)", "    ^^^^^^^^^^^^^", "period"),
        ("y ~ gauss(x, 3, width=0)", "                      ^", "positive"),
        ("y ~ log(poly(x, 2))", "        ^^^^^^^^^^", "gives a term"),
        ("y ~ 0", "    ^", "no term"),
        ("y ~ x + y", "    ^^^^^", "among the terms"),
    ] {
        let pointed = format!("\n  {formula}\n  {marks}\n");
        sandbox.refuses(&format!("blr fit '{formula}' a.csv"), 2, &[&pointed, word]);
    }
    let pointed = "did you mean `income`?\n  foodexp ~ log(incme)\n                ^^^^^\n";
    sandbox.refuses("blr fit 'foodexp ~ log(incme)' engel.csv", 1, &["engel.csv", pointed]);
}

#[test]
fn bad_settings_are_bad_usage() {
    let (sandbox, _) = with_rows();
    for (rest, word) in [
        ("fit --prior wide", "possible values"),
        ("fit --prior flat --prior-precision 1", "--prior gaussian"),
        ("fit --prior-precision -1", "positive"),
        ("fit --prior-mean 0,nan", "prior mean"),
        ("fit --noise-sd 0", "noise sd"),
        ("fit --noise-sd 1 --noise-precision 1", "cannot be used with"),
        ("fit --level 95", "between 0 and 1"),
        ("fit --threads 0", "--threads"),
        ("fit --backend abacus", "possible values"),
        ("stream --half-life 1", "at least 2"),
        ("stream --window 1", "at least 2"),
        ("stream --window 9 --half-life 9", "cannot be used with"),
    ] {
        sandbox.refuses(&format!("blr {rest} 'y ~ x' a.csv"), 2, &[word]);
    }
    sandbox.refuses("blr stream 'y ~ spline(x, 5)' a.csv", 2, &["from=", "--like"]);
    sandbox.refuses("blr sample m.json --with-noise", 2, &["--at"]);
}

#[test]
fn a_bad_row_is_named_by_its_file_and_true_line() {
    let sandbox = Sandbox::new();
    let mut rows = rows(1, 70_000, &["a", "b"]);
    rows[69_990] = ",,,,1".to_owned();
    sandbox.write_table("big.csv", HEADER, &rows);
    sandbox.ok("blr fit 'y ~ log(x) + z + g' big.csv --weights w -o m.json");
    for (row, word) in [
        ("0,1,a,1,1", "log(x) is infinite where `x` is 0"),
        ("-1,1,a,1,1", "log(x) is undefined where `x` is -1"),
        ("1,1e200,a,1,1", "`z` is 1e200"),
        ("1,inf,a,1,1", "infinite"),
        ("1,one,a,1,1", "not a number"),
        ("1,1,a,-2,1", "precision weight"),
    ] {
        sandbox.ok(&format!("(cat big.csv; echo {row}) > bad.csv"));
        for command in [
            "fit 'y ~ log(x) + z' --weights w",
            "update --again m.json big.csv",
            "predict m.json >/dev/null",
            "check m.json --held-out",
        ] {
            sandbox.refuses(&format!("blr {command} bad.csv"), 1, &["bad.csv, line 70002", word]);
        }
    }
    let unknown = "printf 'x,z,g\\n1,1,a\\n1,1,c\\n' | blr predict m.json - --new-levels error";
    assert_eq!(sandbox.refuses(unknown, 1, &["line 3", "level `c`", "`a`, `b`"]).out, "");
}

#[test]
fn rows_that_cannot_be_fitted_say_why() {
    let sandbox = Sandbox::new();
    for (table, rest, word) in [
        ("x,y\n", "'y ~ x'", "no rows"),
        ("x,y\n,1\n,2\n", "'y ~ poly(x, 2)'", "no value was found in `x`"),
        ("x,y\n1,\n,2\n", "'y ~ x'", "each lacks a value"),
        ("x,y\n1,2\n", "'y ~ x'", "gaussian"),
        ("x,y\n1,2\n1,3\n", "'y ~ spline(x, 4)'", "1 to 1"),
        ("a,b,y\n1,2,1\n2,4,3\n", "'y ~ .' --prior flat", "at least 4 rows"),
        ("x,n,y\n1,0.5,1\n2,0.5,3\n", "'y ~ x' --counts n", "precision weights"),
        ("x,y\n1,2\n", "'y ~ x' --weights w", "no column \"w\""),
    ] {
        sandbox.write("t.csv", table);
        sandbox.refuses(&format!("blr fit {rest} t.csv -o m.json"), 1, &[word]);
        assert!(!sandbox.path("m.json").exists());
    }
    sandbox.refuses("blr fit 'y ~ x' absent.csv", 1, &["absent.csv"]);
}

#[test]
fn input_past_a_limit_is_refused_before_memory_is_taken() {
    let sandbox = Sandbox::new();
    let row = |row: usize| format!("id{row},a{},b{},{row},1", row % 150, row % 149);
    sandbox.write_table("t.csv", "id,a,b,x,y", &(0..30_000).map(row).collect::<Vec<_>>());
    let product =
        |factors: usize| (1..=factors).map(|k| format!("I(x + {k})")).collect::<Vec<_>>().join("*");
    let capped = "ulimit -v 1000000 2>/dev/null; OPENBLAS_NUM_THREADS=1 blr --threads 2";
    for (terms, code, word) in [
        (product(40), 2, "10,000"),
        (format!("({0}) * ({0})", product(13)), 2, "10,000"),
        ("poly(x, 1e9)".to_owned(), 2, "limit"),
        ("spline(x, 200):gauss(x, 200)".to_owned(), 2, "10,000"),
        (format!("{}x{}", "(".repeat(65), ")".repeat(65)), 2, "64 levels"),
        (format!("I({}x)", "-".repeat(50_000)), 2, "64 levels"),
        ("a * b".to_owned(), 1, "10,000"),
        ("id".to_owned(), 1, "column \"id\""),
    ] {
        for command in ["fit", "stream"] {
            let line = format!("{capped} {command} 'y ~ {terms}' t.csv");
            assert!(sandbox.refuses(&line, code, &[word]).err.len() < 500);
        }
    }
    sandbox.ok(&format!("blr fit 'y ~ {}x{}' t.csv -o m.json", "abs(".repeat(64), ")".repeat(64)));
    sandbox.refuses("blr sample m.json --at t.csv -n 1000000000", 2, &["limit"]);
}

#[test]
fn a_damaged_model_is_refused_with_the_reason() {
    let (sandbox, _) = with_rows();
    let fit = sandbox.json("blr fit 'y ~ poly(x, 2) + z * g' a.csv -o m.json");
    let text = sandbox.read("m.json");
    let model: Value = serde_json::from_str(&text).unwrap();
    for (pointer, value, word) in [
        ("/format_version", json!(3), "newer"),
        ("/format_version", json!(null), "format_version"),
        ("/rows_taken", json!(3), "inconsistent"),
        ("/design/terms/0", json!("0"), "inconsistent"),
        ("/design/terms/1", json!("poly(x, 3)"), "inconsistent"),
        ("/design/ranges", json!({}), "inconsistent"),
        ("/design/anchor/z", json!(5.0), "inconsistent"),
        ("/design/columns/0/name", json!("other"), "inconsistent"),
        ("/design/columns/2/levels/0/0", json!("zzz"), "inconsistent"),
        ("/fit/summary/tally/rows", json!(1), "damaged"),
    ] {
        // Format 1 has no checksum to stop the damage before the checks behind it.
        let mut damaged = model.clone();
        damaged.as_object_mut().unwrap().remove("checksum");
        damaged["format_version"] = json!(1);
        *damaged.pointer_mut(pointer).unwrap() = value;
        sandbox.write("bad.json", damaged.to_string());
        sandbox.refuses("blr show bad.json", 1, &["bad.json", word]);
    }
    for (content, word) in
        [(&text[..text.len() / 2], "truncated"), ("", "empty"), ("x,y\n1,2\n", "not a JSON")]
    {
        sandbox.write("bad.json", content);
        sandbox.refuses("blr predict bad.json a.csv", 1, &[word]);
    }
    // With its keys sorted, its lines laid out anew and `1` for `1.0`, it is the same model.
    let reformatted = format!("\u{feff}{model:#}").replace(".0,\n", ",\n").replace('\n', "\r\n");
    sandbox.write("reformatted.json", reformatted);
    assert_eq!(sandbox.json("blr show reformatted.json"), fit);
}

#[test]
fn dates_and_numbers_never_stand_in_for_each_other() {
    let sandbox = Sandbox::new();
    sandbox.write("dates.csv", "day,y\n2024-01-01,1\n2024-01-02,2\n2024-01-04,3\n");
    sandbox.write("serials.csv", "day,y\n45292,1\n45293,2\n45295,3\n");
    sandbox.ok("blr fit 'y ~ day' dates.csv -o d.json && blr fit 'y ~ day' serials.csv -o s.json");
    for command in [
        "predict d.json serials.csv",
        "update d.json serials.csv",
        "stream 'y ~ day' dates.csv --state s.json",
        "fit 'y ~ day' dates.csv serials.csv",
        "merge d.json s.json -o both.json",
    ] {
        sandbox.refuses(&format!("blr {command}"), 1, &["day", "dates", "numbers"]);
    }
}

#[test]
fn percentages_and_doubtful_points_are_not_guessed_at() {
    let sandbox = Sandbox::new();
    sandbox.refuses(r"printf 'x,y\n5%%,1\n10%%,2\n5%%,3\n' | blr fit 'y ~ x' -", 1, &["5%", "C()"]);
    sandbox.refuses(
        r"printf 'x;y\n1.200;1\n950;2\n2.300;3\n' | blr fit 'y ~ x' -",
        1,
        &["1.200", "--decimal"],
    );
}
