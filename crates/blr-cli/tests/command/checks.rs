//! `check` and `compare`.

use std::f64::consts::TAU;

use crate::sandbox::{HEADER, Sandbox, assert_close, number, with_rows};

#[test]
fn leave_one_out_equals_refitting_without_each_row() {
    let (sandbox, rows) = with_rows();
    let (rows, fit) =
        (&rows[..12], "blr fit 'y ~ x + z' --prior-precision 0.1 --noise-sd 0.6 --weights w");
    let (mut squares, mut density, mut covered) = (0.0, 0.0, 0.0);
    for left in 0..rows.len() {
        sandbox.write_table("rest.csv", HEADER, &[&rows[..left], &rows[left + 1..]].concat());
        sandbox.write_table("one.csv", HEADER, &rows[left..=left]);
        sandbox.ok(&format!("{fit} rest.csv -o m.json"));
        let printed = sandbox.ok("blr predict m.json one.csv --keep y --level 0.8");
        let [y, mean, sd, lower, upper] =
            ["y", "mean", "sd", "lower", "upper"].map(|name| printed.column(name)[0]);
        let own = -0.5 * ((y - mean) / sd).powi(2) - (sd * TAU.sqrt()).ln();
        let held_out = sandbox.json("blr check m.json one.csv --held-out");
        assert_close(
            &[number(&held_out["log_density"]), number(&held_out["rmse"])],
            &[own, (y - mean).abs()],
            1e-12,
        );
        squares += (y - mean).powi(2) / 12.0;
        density += own / 12.0;
        covered += f64::from(lower <= y && y <= upper) / 12.0;
    }
    sandbox.write_table("all.csv", HEADER, rows);
    sandbox.ok(&format!("{fit} all.csv -o m.json"));
    let check = sandbox.json("blr check m.json all.csv --level 0.8");
    let found = ["rows", "rmse", "log_density", "coverage"].map(|key| number(&check[key]));
    assert_close(&found, &[12.0, f64::sqrt(squares), density, covered], 1e-10);
    assert_eq!(check["calibration"][1]["coverage"], check["coverage"]);
    assert!(check["findings"].is_array());
}

#[test]
fn leave_one_out_needs_the_fitted_rows_in_any_order() {
    let (sandbox, mut rows) = with_rows();
    sandbox.ok("blr fit 'y ~ x + g' a.csv -o m.json");
    rows.reverse();
    sandbox.write_table("reversed.csv", HEADER, &rows);
    sandbox.ok("blr check m.json reversed.csv");
    sandbox.refuses("head -n 30 a.csv | blr check m.json -", 1, &["60 rows", "--held-out"]);
    rows[0] = "3,0,east,1,8".to_owned();
    sandbox.write_table("changed.csv", HEADER, &rows);
    sandbox.refuses("blr check m.json changed.csv", 1, &["--held-out"]);
    assert!(
        sandbox.ok("blr check m.json a.csv --held-out").err.contains("these are the fitted rows")
    );
    sandbox.ok("blr stream 'y ~ x' a.csv --half-life 20 --state s.json");
    sandbox.refuses("blr check s.json a.csv", 1, &["half-life", "--held-out"]);
}

#[test]
fn formulas_are_ranked_on_the_rows_that_all_can_use() {
    let (sandbox, _) = with_rows();
    sandbox.ok("(cat a.csv; echo 100,,east,1,3) > gaps.csv");
    let ranking = sandbox.json("cat gaps.csv | blr compare - 'y ~ poly(x, 2)' 'Y ~ x + z' 'y ~ w'");
    let order = [0, 1, 2].map(|place| ranking[place]["formula"].as_str().unwrap());
    assert_eq!(order, ["Y ~ x + z", "y ~ poly(x, 2)", "y ~ w"]);
    let mut odds = Vec::new();
    for (place, formula) in order.iter().enumerate() {
        let fit = sandbox.json(&format!("blr fit '{formula}' a.csv -o m.json"));
        let alone = [
            &fit["rows"],
            &fit["log_evidence"],
            &sandbox.json("blr check m.json a.csv")["log_density"],
        ]
        .map(number);
        let ranked =
            ["rows", "log_evidence", "loo_log_density"].map(|key| number(&ranking[place][key]));
        assert_close(&ranked, &alone, 1e-10);
        odds.push(alone[1].exp());
    }
    let expected: Vec<f64> = odds.iter().map(|own| own / odds.iter().sum::<f64>()).collect();
    assert_close(&[0, 1, 2].map(|place| number(&ranking[place]["probability"])), &expected, 1e-10);
}

#[test]
fn evidence_that_is_not_comparable_gives_no_probability() {
    let (sandbox, _) = with_rows();
    for rest in ["'y ~ z' --prior flat", "'y ~ z' --prior ard", "'y ~ 0 + z'"] {
        let ranking = sandbox.json(&format!("blr compare a.csv {rest} 'y ~ x'"));
        assert!(
            ranking[0]["formula"] == "y ~ x" && ranking[0]["probability"].is_null(),
            "{ranking}"
        );
    }
    sandbox.refuses("blr compare a.csv 'y ~ x' 'log(y) ~ x'", 2, &["targets differ", "log(y)"]);
}

#[test]
fn a_row_that_one_formula_cannot_leave_out_is_scored_by_none() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "g,y\na,1\na,2\na,6\na,3\nb,8\n");
    let compare = "blr compare t.csv 'y ~ 1' 'y ~ g' --prior flat";
    assert!(sandbox.ok(compare).err.contains("line 6 of t.csv"));
    let ranking = sandbox.json(compare);
    let mean = ranking.as_array().unwrap().iter().find(|row| row["formula"] == "y ~ 1").unwrap();
    // Each of the first four rows is off the mean of all five, 4, by 5/4 as much once it is left out.
    assert_close(&[number(&mean["loo_rmse"])], &[1.25 * (18.0_f64 / 4.0).sqrt()], 1e-12);
}
