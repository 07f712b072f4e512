//! `predict` and `sample`.

use crate::sandbox::{HEADER, Sandbox, assert_close, figures, number, rows, with_rows};

#[test]
fn a_mean_has_the_textbook_intervals() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "y\n1\n2\n6\n");
    let printed = sandbox.ok("blr fit 'y ~ 1' t.csv --prior flat -o m.json >/dev/null; blr predict m.json t.csv --level 0.5");
    assert!(printed.out.starts_with("mean,sd,lower,upper,mean_sd,mean_lower,mean_upper\n"));
    // s² = 7, and the upper quartile of t with two degrees of freedom is √(2/3). Its sd is
    // infinite, so the half-width of its 95% interval, √(2·0.95²/(1 − 0.95²)), over 1.96 stands in.
    let per_scale = (2.0_f64 * 0.9025 / 0.0975).sqrt() / 1.959_963_984_540_054;
    let (curve, observation) =
        ((7.0_f64 / 3.0 * 2.0 / 3.0).sqrt(), (28.0_f64 / 3.0 * 2.0 / 3.0).sqrt());
    for (column, expected) in [
        ("mean", 3.0),
        ("sd", (28.0_f64 / 3.0).sqrt() * per_scale),
        ("lower", 3.0 - observation),
        ("upper", 3.0 + observation),
        ("mean_sd", (7.0_f64 / 3.0).sqrt() * per_scale),
        ("mean_lower", 3.0 - curve),
        ("mean_upper", 3.0 + curve),
    ] {
        assert_close(&printed.column(column), &[expected; 3], 1e-12);
    }
    assert!(sandbox.json("blr show m.json")["coefficients"][0]["sd"].is_number());
}

#[test]
fn every_row_is_answered_and_kept_cells_stay_text() {
    let (sandbox, _) = with_rows();
    sandbox.ok("blr fit 'log(y) ~ x + g' a.csv -o m.json");
    sandbox.write("new.csv", "G;id;X\neast;=1+1;2,5\n;b;2\nwest;c;NA\nnorth;\"d,e\";3\n");
    for command in ["predict m.json", "sample m.json -n 7 --at"] {
        let printed = sandbox.ok(&format!("blr {command} new.csv --keep id"));
        let lines: Vec<&str> = printed.out.lines().collect();
        assert!(lines[1].starts_with("'=1+1,") && lines[4].starts_with("\"d,e\","), "{lines:?}");
        assert_eq!(lines[2..4], ["b,,,,,,,", "c,,,,,,,"]);
        assert!(printed.err.contains("2 of 4 rows"));
    }
    assert_eq!(sandbox.ok("echo x,g | blr predict m.json -").out.lines().count(), 1);
}

#[test]
fn a_new_row_has_its_own_weight_or_else_the_mean_one() {
    let (sandbox, _) = with_rows();
    sandbox.ok("blr fit 'y ~ x' a.csv --weights w --noise-sd 3 -o m.json");
    let noise = |table: &str| {
        let printed = sandbox.ok(&format!("printf '{table}' | blr predict m.json -"));
        let (sds, curves) = (printed.column("sd"), printed.column("mean_sd"));
        sds.iter().zip(curves).map(|(sd, curve)| sd * sd - curve * curve).collect::<Vec<_>>()
    };
    assert_close(&noise("x,w\\n1,9\\n1,0.5\\n1,\\n"), &[1.0, 18.0, 4.5], 1e-12);
    assert_close(&noise("x\\n1\\n"), &[4.5], 1e-12);
}

fn mean_and_sd(values: &[f64]) -> [f64; 2] {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    [mean, (squares / values.len() as f64).sqrt()]
}

#[test]
fn draws_have_the_moments_of_the_posterior() {
    let (sandbox, _) = with_rows();
    let fit = sandbox.json("blr fit 'y ~ x' a.csv -o m.json");
    let standardised = |draws: &[f64], mean: f64, sd: f64| {
        mean_and_sd(&draws.iter().map(|draw| (draw - mean) / sd).collect::<Vec<_>>())
    };
    // Four standard errors of the mean of 50,000 draws.
    let tolerance = 0.018;
    let slopes = sandbox.ok("blr sample m.json -n 50000 --seed 1").column("x");
    assert_eq!(slopes.len(), 50_000);
    assert_close(
        &standardised(&slopes, figures(&fit, "mean")[1], figures(&fit, "sd")[1]),
        &[0.0, 1.0],
        tolerance,
    );

    sandbox.write("at.csv", "x\n9\n");
    let predicted = sandbox.ok("blr predict m.json at.csv");
    for (flag, sd) in [("", "mean_sd"), ("--with-noise", "sd")] {
        let printed =
            sandbox.ok(&format!("blr sample m.json --at at.csv -n 50000 --seed 2 {flag}"));
        let draws: Vec<f64> = printed
            .out
            .lines()
            .nth(1)
            .unwrap()
            .split(',')
            .map(|cell| cell.parse().unwrap())
            .collect();
        assert_close(
            &standardised(&draws, predicted.column("mean")[0], predicted.column(sd)[0]),
            &[0.0, 1.0],
            tolerance,
        );
    }
    assert!(number(&fit["dof"]) > 50.0);
}

#[test]
fn a_drawn_curve_is_one_line_through_a_long_table() {
    let sandbox = Sandbox::new();
    sandbox.write_table("big.csv", HEADER, &rows(4, 50_000, &["a"]));
    sandbox.ok("head -n 20 big.csv | blr fit 'y ~ x' - -o m.json");
    let lines = sandbox.ok("blr sample m.json -n 9 --seed 3");
    let (intercept, slope) = (lines.column("(intercept)")[8], lines.column("x")[8]);
    let curves = sandbox.ok("blr sample m.json -n 9 --seed 3 --at big.csv --keep x");
    let expected: Vec<f64> = curves.column("x").iter().map(|x| intercept + slope * x).collect();
    assert_close(&curves.column("draw_9"), &expected, 1e-12);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    sandbox.write_table("big.csv", HEADER, &rows(5, 30_000, &["a"]));
    sandbox.ok("blr fit 'y ~ x' big.csv -o m.json");
    for command in [
        "predict m.json big.csv",
        "sample m.json -n 1000000000",
        "stream 'y ~ x' big.csv --state s.json",
    ] {
        let printed = sandbox.ok(&format!("(blr {command}; echo $? >&2) | head -n 1"));
        assert_eq!((printed.out.lines().count(), printed.err.as_str()), (1, "0\n"), "{command}");
    }
    sandbox.ok("blr show s.json");
}

#[test]
fn a_quoted_empty_cell_alone_on_its_line_is_a_row() {
    let (sandbox, _) = with_rows();
    sandbox.ok("blr fit 'y ~ x' a.csv -o m.json");
    let means = sandbox.ok(r#"printf 'x\n1\n""\n3\n\n' | blr predict m.json -"#).column("mean");
    assert_eq!(Vec::from_iter(means.iter().map(|mean| mean.is_nan())), [false, true, false]);
}
