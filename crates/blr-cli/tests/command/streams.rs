//! `stream`.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use crate::sandbox::{HEADER, Sandbox, assert_close, assert_same_fit, rows, with_rows};

#[test]
fn each_row_is_predicted_from_a_fit_of_those_before_it() {
    let (sandbox, rows) = with_rows();
    let settings = "--prior flat --weights w";
    let streamed = sandbox.ok(&format!("blr stream 'y ~ x * z + g' a.csv {settings} --level 0.5"));
    assert!(streamed.out.starts_with("actual,mean,sd,lower,upper,coverage,mse\n"));
    for row in [9, 30, 59] {
        sandbox.write_table("before.csv", HEADER, &rows[..row]);
        sandbox.ok(&format!("blr fit 'y ~ x * z + g' before.csv {settings} -o m.json"));
        let predicted = sandbox.ok("blr predict m.json a.csv --level 0.5");
        for column in ["mean", "sd", "lower", "upper"] {
            assert_close(&[streamed.column(column)[row]], &[predicted.column(column)[row]], 1e-9);
        }
    }
    let [actual, mean, lower, upper, coverage, mse] =
        ["actual", "mean", "lower", "upper", "coverage", "mse"].map(|name| streamed.column(name));
    let scored: Vec<usize> = (0..60).filter(|&row| !mean[row].is_nan()).collect();
    let average = |of: &dyn Fn(usize) -> f64| {
        scored.iter().map(|&row| of(row)).sum::<f64>() / scored.len() as f64
    };
    let inside = average(&|row| f64::from(lower[row] <= actual[row] && actual[row] <= upper[row]));
    assert_eq!(scored[0], 7);
    assert_close(
        &[coverage[59], mse[59]],
        &[inside, average(&|row| (actual[row] - mean[row]).powi(2))],
        1e-12,
    );
}

#[test]
fn rows_with_gaps_are_answered_and_counted_but_not_learned() {
    let (sandbox, _) = with_rows();
    sandbox.write("gaps.csv", "x,g,y\n2,east,\n,east,7\n2,unseen,\n2,east,NA\n");
    let streamed = sandbox.ok("blr stream 'sqrt(y) ~ x + g' a.csv gaps.csv --state s.json");
    let (means, state) = (&streamed.column("mean")[60..], sandbox.json("blr show s.json"));
    assert_close(
        &streamed.column("actual")[60..],
        &[f64::NAN, 7_f64.sqrt(), f64::NAN, f64::NAN],
        0.0,
    );
    assert!(means[0] == means[3] && means[1].is_nan() && means[2].is_nan(), "{means:?}");
    assert_eq!((&state["rows_taken"], &state["skipped_rows"]), (&64.into(), &4.into()));
    assert_same_fit(&state, &sandbox.json("blr fit 'sqrt(y) ~ x + g' a.csv"));
}

#[test]
fn resuming_or_replaying_equals_never_stopping_to_the_byte() {
    let sandbox = Sandbox::new();
    let mut rows = [rows(1, 700, &["m", "z"]), rows(2, 900, &["a", "m", "q"])].concat();
    rows[3] = ",0,m,1,2".to_owned();
    sandbox.write_table("all.csv", HEADER, &rows);
    for (name, part) in [("1", &rows[..1]), ("2", &rows[1..701]), ("3", &rows[701..])] {
        sandbox.write_table(&format!("{name}.csv"), HEADER, part);
    }
    for settings in ["", "--half-life 100", "--window 50", "--prior ard --counts w --level 0.8"] {
        let stream = "blr stream 'y ~ x * g + poly(z, 2, from=-1, to=1)'";
        let whole =
            sandbox.ok(&format!("rm -f *.json; {stream} all.csv {settings} --state whole.json"));
        let first = format!("{stream} 1.csv {settings} --state");
        let resumed = sandbox.ok(&format!(
            "{first} resumed.json && for part in 2 3; do {stream} --state resumed.json < $part.csv | tail -n +2; done"
        ));
        let replayed = sandbox.ok(&format!(
            "{first} replayed.json && for input in '1.csv 2.csv' all.csv all.csv; do \
             {stream} $input --state replayed.json --replay | tail -n +2; done"
        ));
        assert!(resumed.out == whole.out && replayed.out == whole.out, "{settings}");
        assert_eq!(sandbox.read("resumed.json"), sandbox.read("whole.json"));
        assert_eq!(sandbox.read("replayed.json"), sandbox.read("whole.json"));
        sandbox.refuses(
            &format!("{stream} 2.csv --state whole.json --replay"),
            1,
            &["900 rows short"],
        );
    }
}

#[test]
fn a_window_is_a_fit_of_the_last_rows_and_a_half_life_is_one_with_faded_counts() {
    let (sandbox, rows) = with_rows();
    sandbox.write_table("wild.csv", HEADER, &["1e8,0,east,1,0".to_owned()]);
    sandbox.write_table("last.csv", HEADER, &rows[40..]);
    sandbox.ok("blr stream 'y ~ x * z' wild.csv a.csv --window 20 --state window.json");
    let mut last = sandbox.json("blr fit 'y ~ x * z' last.csv");
    last["rows"] = 61.into();
    assert_same_fit(&sandbox.json("blr show window.json"), &last);

    let faded =
        |(row, cells): (usize, &String)| format!("{},{cells}", ((row as f64 - 59.0) / 15.0).exp2());
    sandbox.write_table(
        "faded.csv",
        &format!("n,{HEADER}"),
        &rows.iter().enumerate().map(faded).collect::<Vec<_>>(),
    );
    sandbox
        .ok("head -n 41 a.csv | blr stream 'y ~ x + g' --prior flat --half-life 15 --state s.json");
    let expected = sandbox.json("blr fit 'y ~ x + g' faded.csv --prior flat --counts n");
    assert_same_fit(&sandbox.json("blr update s.json last.csv --again"), &expected);
    sandbox.ok(
        "blr predict s.json a.csv && blr sample s.json && blr update window.json a.csv --again",
    );
}

#[test]
fn a_state_that_does_not_match_is_refused_and_left_alone() {
    let (sandbox, _) = with_rows();
    sandbox.ok("blr stream 'y ~ x' a.csv --half-life 10 --state s.json");
    let before = sandbox.read("s.json");
    for (rest, word) in [
        ("'y ~ z'", "the formula y ~ x"),
        ("'y ~ x' --half-life 20", "--half-life 10"),
        ("'y ~ x' --window 20", "--half-life 10"),
        ("'y ~ x' --prior flat", "`auto`"),
        ("'y ~ x' --weights w", "--weights"),
    ] {
        sandbox.refuses(&format!("blr stream {rest} a.csv --state s.json"), 1, &[word]);
    }
    assert_eq!(sandbox.read("s.json"), before);
    sandbox.ok("blr stream 'y~x' a.csv --again --state s.json");
}

#[test]
fn a_bad_row_stops_the_stream_with_the_rows_before_it_saved() {
    let (sandbox, rows) = with_rows();
    let stream = "blr stream 'y ~ log(x) * z + g' --weights w";
    sandbox.write_table("before.csv", HEADER, &rows[..25]);
    let good = sandbox.ok(&format!("{stream} before.csv --state good.json"));
    for bad in [
        "oops,0,east,1,2",
        "0,0,east,1,2",
        "1,0,east",
        "2,1e200,east,1,2",
        "1,0,new,1,1e200",
        "1,0,new,-1,2",
    ] {
        sandbox.write_table(
            "bad.csv",
            HEADER,
            &[&rows[..25], &[bad.to_owned()], &rows[25..]].concat(),
        );
        let line = format!("rm -f s.json; {stream} bad.csv --state s.json");
        assert_eq!(sandbox.refuses(&line, 1, &["bad.csv, line 27"]).out, good.out, "{bad}");
        assert_eq!(sandbox.read("s.json"), sandbox.read("good.json"), "{bad}");
    }
}

#[test]
fn each_row_of_a_pipe_is_answered_at_once_and_a_signal_saves() {
    let (sandbox, rows) = with_rows();
    let expected = sandbox.ok("blr stream 'y ~ x + g' a.csv --state expected.json");
    for signal in ["INT", "TERM", "HUP"] {
        let mut stream =
            sandbox.shell(&format!("exec blr stream 'y ~ x + g' --state {signal}.json"));
        let mut child = stream
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap()).lines().skip(1);
        writeln!(input, "{HEADER}").unwrap();
        for (row, answer) in rows.iter().zip(expected.out.lines().skip(1)) {
            writeln!(input, "{row}").unwrap();
            assert_eq!(output.next().unwrap().unwrap(), answer);
        }
        sandbox.ok(&format!("kill -{signal} {}", child.id()));
        assert!(child.wait().unwrap().success());
        assert_eq!(sandbox.read(&format!("{signal}.json")), sandbox.read("expected.json"));
    }
}

#[test]
fn a_stream_under_nohup_outlives_a_hangup() {
    let (sandbox, _) = with_rows();
    let stream = "trap '' HUP; exec blr stream 'y ~ x' --state s.json";
    let mut child =
        sandbox.shell(stream).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines().skip(1);
    writeln!(input, "x,y").unwrap();
    for row in 0..3 {
        writeln!(input, "{row},{}", row * row).unwrap();
        output.next().unwrap().unwrap();
        sandbox.ok(&format!("kill -HUP {}", child.id()));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
    assert_eq!(sandbox.json("blr show s.json")["rows"], 3);
}

#[test]
fn a_signal_stops_a_stream_whose_reader_has_stalled() {
    let sandbox = Sandbox::new();
    sandbox.write_table("big.csv", HEADER, &rows(1, 50_000, &["a"]));
    let mut stream = sandbox.shell("exec blr stream 'y ~ x' big.csv --state s.json");
    let mut child = stream.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    output.nth(5).unwrap().unwrap();
    sandbox.ok(&format!("kill -TERM {}", child.id()));
    assert!(child.wait().unwrap().success());
    assert!((5..50_000).contains(&sandbox.json("blr show s.json")["rows"].as_u64().unwrap()));
}

#[test]
fn a_state_of_one_row_opens_and_says_why_it_has_no_coefficients() {
    let (sandbox, _) = with_rows();
    sandbox.ok("head -n 2 a.csv | blr stream 'y ~ x * g' --state s.json");
    assert!(sandbox.ok("blr show s.json").err.contains("at least 2 rows"));
    assert_eq!(sandbox.json("blr show s.json")["rows_taken"], 1);
    sandbox.refuses("blr predict s.json a.csv", 1, &["at least 2 rows"]);

    sandbox.ok("head -n 1 a.csv | blr stream 'y ~ x * C(g)' --state empty.json");
    let whole = sandbox.json("blr fit 'y ~ x * g' a.csv -o m.json");
    assert_same_fit(&sandbox.json("blr merge empty.json m.json -o both.json"), &whole);
    assert_same_fit(&sandbox.json("blr merge m.json empty.json -o both.json"), &whole);
    assert_same_fit(&sandbox.json("blr update empty.json a.csv"), &whole);
}
