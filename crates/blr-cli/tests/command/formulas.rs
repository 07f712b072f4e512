//! What formulas mean.

use crate::sandbox::{
    HEADER, Sandbox, assert_close, assert_same_fit, figures, names, rows, with_rows,
};

#[test]
fn terms_multiply_out_in_the_order_of_r() {
    let (sandbox, _) = with_rows();
    for (terms, expected) in [
        ("x * z + w", "(intercept) x z w x:z"),
        ("0 + z:x + x:z", "z:x"),
        ("-1 + x", "x"),
        ("x - 1 + 1", "(intercept) x"),
        ("(x + z + w)^2 - x:w", "(intercept) x z w x:z z:w"),
        (". - w - G", "(intercept) x z"),
        ("1", "(intercept)"),
        ("x:g", "(intercept) x:g[east] x:g[north] x:g[west]"),
        ("C(w) + w", "(intercept) w[2] w[3] w"),
        ("poly(x, 3, raw=TRUE) + I(x**2)", "(intercept) x I(x^2) I(x^3)"),
        ("poly(log(x), 2) + exp(-z)", "(intercept) poly(log(x))[1] poly(log(x))[2] exp(-z)"),
        ("0 + fourier(x, 1, period=1/2)", "fourier(x)[sin1] fourier(x)[cos1]"),
        ("0 + gauss(x, 1) + gauss(x, 1, width=2)", "gauss(x, 1)[1] gauss(x, 1, width=2)[1]"),
        ("0 + I((x - z) / (w * (x + 1)))", "I((x - z) / (w * (x + 1)))"),
    ] {
        let fit = sandbox.json(&format!("blr fit 'y ~ {terms}' a.csv -o m.json"));
        assert_eq!(names(&fit).join(" "), expected);
        assert_eq!(sandbox.json("blr show m.json"), fit, "{terms}");
    }
}

/// Fits `terms` under `flat` to the exact curve, and expects these coefficients back.
#[track_caller]
fn recovers(terms: &str, curve: impl Fn(f64) -> f64, expected: &[f64]) {
    let sandbox = Sandbox::new();
    let row = |step: i32| {
        let x = 1.0 + f64::from(step) / 10.0;
        format!("{x},{}", curve(x))
    };
    sandbox.write_table("exact.csv", "x,y", &(0..=40).map(row).collect::<Vec<_>>());
    let fit = sandbox.json(&format!("blr fit 'y ~ {terms}' exact.csv --prior flat"));
    assert_close(&figures(&fit, "mean"), expected, 1e-9);
}

#[test]
fn each_term_is_the_function_that_its_page_gives() {
    use std::f64::consts::TAU;
    let bump =
        |x: f64, centre: f64, width: f64| (-(x - centre).powi(2) / (2.0 * width * width)).exp();
    let step = |x: f64, centre: f64, width: f64| 1.0 / (1.0 + (-(x - centre) / width).exp());
    recovers("log(x) + sqrt(x)", |x| 1.0 + 2.0 * x.ln() - x.sqrt(), &[1.0, 2.0, -1.0]);
    recovers("0 + I(-x^2 / 2^-1 - 1)", |x| 2.0 * x * x + 1.0, &[-1.0]);
    recovers("poly(x, 2, raw=true)", |x| 3.0 - x + 0.5 * x * x, &[3.0, -1.0, 0.5]);
    let legendre = |t: f64| 3_f64.sqrt() * t + 2.0 * 5_f64.sqrt() * (1.5 * t * t - 0.5);
    recovers("poly(x, 2)", |x| legendre((x - 3.0) / 2.0), &[0.0, 1.0, 2.0]);
    recovers("poly(x, 2, from=-3)", |x| legendre((x - 1.0) / 4.0), &[0.0, 1.0, 2.0]);
    recovers("0 + gauss(x, 3)", |x| bump(x, 3.0, 2.0) - bump(x, 5.0, 2.0), &[0.0, 1.0, -1.0]);
    recovers("0 + sigmoid(x, centers=[2, 2.5])", |x| step(x, 2.5, 0.5), &[0.0, 1.0]);
    let waves = |x: f64| (TAU * x / 3.0).cos() + 2.0 * (2.0 * TAU * x / 3.0).sin();
    recovers("0 + fourier(x, 2, period=3)", waves, &[0.0, 1.0, 2.0, 0.0]);
    // The coefficients of a line are its values at the splines' peaks, one knot apart.
    recovers("0 + spline(x, 5)", |x| x, &[-1.0, 1.0, 3.0, 5.0, 7.0]);
}

#[test]
fn flat_drops_the_first_level_and_numbers_sort_as_numbers() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "g,y\n10,7\n9,3\n-1,1\n10,9\n9,5\n-1,2\n");
    let fit = sandbox.json("blr fit 'y ~ C(g)' t.csv --prior flat -o m.json");
    assert_eq!(names(&fit), ["(intercept)", "g[9]", "g[10]"]);
    assert_close(&figures(&fit, "mean"), &[1.5, 2.5, 6.5], 1e-12);
    assert!(sandbox.ok("blr sample m.json -n 1").out.starts_with("(intercept),g[9],g[10]\n"));
}

#[test]
fn any_name_can_be_written_and_is_read_back() {
    let sandbox = Sandbox::new();
    let header = "a b,2nd,1e3,x`y,größe,.,C6H6(GT)";
    let row = |row: u32| {
        (1..8).map(|column| (row.pow(column) % 23).to_string()).collect::<Vec<_>>().join(",")
    };
    sandbox.write_table("t.csv", header, &(1..20).map(row).collect::<Vec<_>>());
    let dot = sandbox.json("blr fit '`C6H6(GT)` ~ .' t.csv --header -o m.json");
    let formula = "`C6H6(GT)` ~ `a b` + 2nd + `1e3` + `x``y` + größe + `.`";
    assert_same_fit(&sandbox.json(&format!("blr fit '{formula}' t.csv --header")), &dot);
    assert_eq!(sandbox.json("blr show m.json"), dot);
}

#[test]
fn dates_count_in_days_and_can_bound_a_basis() {
    let sandbox = Sandbox::new();
    let fit = |terms: &str| sandbox.json(&format!("blr fit 'co2 ~ {terms}' co2.csv"));
    let given = fit("poly(date, 2, from=\"1958-03-29\", to=\"2001-12-29\")");
    assert_same_fit(&given, &fit("poly(date, 2, from=-4296, to=11685)"));
    assert_same_fit(&given, &fit("poly(date, 2)"));
    assert_eq!((&given["rows"], &given["skipped_rows"]), (&2225.into(), &59.into()));
}

#[test]
fn a_timestamp_in_products_and_powers_predicts_as_its_offset_does() {
    let sandbox = Sandbox::new();
    for (name, origin) in [("near.csv", 0), ("far.csv", 1_700_000_000)] {
        let row = |(second, row): (usize, &String)| format!("{},{row}", origin + second);
        let rows: Vec<String> = rows(2, 50, &["a", "b"]).iter().enumerate().map(row).collect();
        sandbox.write_table(name, &format!("t,{HEADER}"), &rows);
    }
    let formula = "y ~ t * x + t * g + I(t^2) + I(t^3)";
    for line in [
        format!("blr fit '{formula}' DATA -o m.json >/dev/null && blr predict m.json DATA"),
        format!("blr stream '{formula}' DATA"),
    ] {
        let [near, far] =
            ["near.csv", "far.csv"].map(|name| sandbox.ok(&line.replace("DATA", name)));
        for column in ["mean", "upper"] {
            assert_close(&far.column(column), &near.column(column), 1e-9);
        }
    }
}

#[test]
fn counts_repeat_rows_and_a_zero_weight_removes_one() {
    let (sandbox, rows) = with_rows();
    let repeats = |(index, row): (usize, &String)| vec![row.clone(); 1 + index % 3];
    sandbox.write_table(
        "long.csv",
        HEADER,
        &rows.iter().enumerate().flat_map(repeats).collect::<Vec<_>>(),
    );
    let mut repeated = sandbox.json("blr fit 'y ~ . - w' long.csv");
    repeated["rows"] = 60.into();
    assert_same_fit(&sandbox.json("blr fit 'y ~ .' a.csv --counts w"), &repeated);

    sandbox.write_table("zero.csv", HEADER, &["-1000,0,unseen,0,5".to_owned()]);
    let fit = "blr fit 'y ~ spline(x, 5) + log(x) + g' --weights w a.csv";
    assert_same_fit(&sandbox.json(&format!("{fit} zero.csv")), &sandbox.json(fit));
}

#[test]
fn columns_held_at_zero_are_reported_and_have_no_interval() {
    let (sandbox, rows) = with_rows();
    sandbox.write_table(
        "c.csv",
        &format!("c,{HEADER}"),
        &rows.iter().map(|row| format!("0.1,{row}")).collect::<Vec<_>>(),
    );
    let printed = sandbox.ok("blr fit 'y ~ c + x + z + g + w' c.csv --prior ard -o m.json");
    assert!(printed.err.contains("left out") && printed.err.contains("`c`"), "{}", printed.err);
    let fit = sandbox.json("blr show m.json");
    for (index, status) in [(1, "left_out"), (7, "pruned")] {
        let row = &fit["coefficients"][index];
        assert!(row["status"] == status && row["mean"] == 0.0 && row["lower"].is_null(), "{row}");
    }
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let sandbox = Sandbox::new();
    sandbox.write_table("big.csv", HEADER, &rows(3, 80_000, &["a", "b", "c"]));
    for terms in ["x + z", "spline(x, 5) + z * g"] {
        let [one, three] = [1, 3].map(|threads| {
            sandbox.ok(&format!(
                "blr fit 'y ~ {terms}' big.csv --threads {threads} -o m.json && cat m.json && \
                 blr predict m.json big.csv --threads {threads} | cksum && \
                 blr check m.json big.csv --threads {threads} --json"
            ))
        });
        assert_eq!(one.out, three.out);
        assert_same_fit(
            &sandbox.json(&format!("cat big.csv | blr fit 'y ~ {terms}' -")),
            &sandbox.json("blr show m.json"),
        );
    }
}
