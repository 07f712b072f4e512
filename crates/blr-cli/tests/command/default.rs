//! The default prior as its users meet it: the table, the notes on predictions, and a change of prior.

use std::fs;

use serde_json::Value;

use crate::{
    fixtures,
    sandbox::{Sandbox, assert_close, assert_same_fit, figures, names, number, root, with_rows},
};

fn with_cases() -> Sandbox {
    let sandbox = Sandbox::new();
    let folder = fs::read_dir(root().join("crates/blr-cli/tests/command/cases")).unwrap();
    for entry in folder.map(Result::unwrap) {
        fs::copy(entry.path(), sandbox.path(entry.file_name().to_str().unwrap())).unwrap();
    }
    sandbox
}

fn coefficient<'a>(fit: &'a Value, name: &str) -> &'a Value {
    &fit["coefficients"][names(fit).iter().position(|own| *own == name).unwrap()]
}

/// The expected values are those of least squares.
#[test]
fn useless_columns_do_not_drag_an_effect() {
    let sandbox = with_cases();
    for (command, name, expected, tolerance) in [
        ("'y ~ .' one-signal.csv", "x1", [0.3900, 0.1512, 0.6289], 1e-4),
        ("'y ~ .' confounded.csv", "z", [-0.34, -0.86, 0.18], 0.05),
        ("'y ~ x + shop' shop.csv", "x", [0.311, 0.24, 0.38], 0.02),
        ("'y ~ arm' two-arms.csv", "arm[placebo]", [-1.913, -2.583, -1.243], 5e-4),
    ] {
        let fit = sandbox.json(&format!("blr fit {command}"));
        let found = ["mean", "lower", "upper"].map(|key| number(&coefficient(&fit, name)[key]));
        assert_close(&found, &expected, tolerance);
    }
}

#[test]
fn four_rows_have_an_sd_in_keeping_with_their_interval() {
    let fit = with_cases().json("blr fit 'y ~ x' four-rows.csv");
    let [sd, lower, upper] = ["sd", "lower", "upper"].map(|key| figures(&fit, key)[1]);
    assert_close(&[sd], &[0.17], 0.02);
    assert_close(&[sd], &[(upper - lower) / 2.0 / 1.959_964], 1e-6);
}

#[test]
fn the_table_has_r_squared_terms_and_one_line_for_a_curve() {
    let (sandbox, _) = with_rows();
    let fit = sandbox.json("blr fit 'y ~ g + spline(x, 8) + z' a.csv -o m.json");
    let terms = fit["terms"].as_array().unwrap();
    let each = |key: &str| Value::from_iter(terms.iter().map(|term| term[key].clone()));
    assert_eq!(each("name"), Value::from(["g", "spline(x, 8)", "z"]));
    assert_eq!((&terms[0]["columns"], &terms[2]["columns"]), (&2.into(), &1.into()));
    let columns: f64 = terms.iter().map(|term| number(&term["columns"])).sum();
    assert_eq!(columns as usize + 1, names(&fit).len());
    // The truth is a straight line.
    assert!((1.0..3.0).contains(&number(&terms[1]["edf"])), "{terms:?}");
    let edf: f64 = terms.iter().map(|term| number(&term["edf"])).sum();
    assert_close(&[number(&coefficient(&fit, "z")["dof"])], &[59.0 - edf], 1e-9);

    let rows = sandbox.ok("blr predict m.json a.csv --keep y");
    let (actual, fitted) = (rows.column("y"), rows.column("mean"));
    let mean = actual.iter().sum::<f64>() / 60.0;
    let total: f64 = actual.iter().map(|y| (y - mean).powi(2)).sum();
    let residual: f64 = actual.iter().zip(fitted).map(|(y, fit)| (y - fit).powi(2)).sum();
    assert_close(&[number(&fit["r_squared"])], &[1.0 - residual / total], 1e-9);

    let printed = sandbox.ok("blr show m.json").out;
    assert_eq!(printed.lines().filter(|line| line.starts_with("spline")).count(), 1, "{printed}");
}

#[test]
fn a_coefficient_that_the_prior_decides_is_marked() {
    let sandbox = with_cases();
    // With the noise known, the share is 1 − (scale / least-squares scale)².
    let fit = |flags: &str| format!("blr fit 'y ~ x' four-rows.csv --noise-sd 1 {flags}");
    let least = figures(&sandbox.json(&fit("--prior flat")), "scale");
    for (precision, is_marked) in [("0.01", false), ("100", true)] {
        let command = fit(&format!("--prior-precision {precision}"));
        let stated = sandbox.json(&command);
        let scales = figures(&stated, "scale").into_iter().zip(&least);
        let expected = Vec::from_iter(scales.map(|(own, least)| 1.0 - (own / least).powi(2)));
        assert_close(&figures(&stated, "prior_share"), &expected, 1e-9);
        let printed = sandbox.ok(&command).out;
        assert_eq!(printed.contains("  *\n") && printed.contains("\n* the prior"), is_marked);
    }
}

#[test]
fn a_column_that_was_constant_widens_the_rows_that_move_it() {
    let sandbox = with_cases();
    sandbox.ok("blr fit 'y ~ x + holiday' constant-then-moves.csv -o m.json");
    let found = sandbox.ok("blr predict m.json constant-then-moves-new.csv");
    let sds = found.column("sd");
    assert!(sds[0] < 1.0 && sds[1] > 5.0 * sds[0] && sds[2] > 500.0 * sds[1], "{sds:?}");
    assert!(found.err.contains("2 rows") && found.err.contains("line 3 breaks `holiday` = 0"));
    assert_eq!(found.err.lines().count(), 1);
    assert_eq!(sandbox.ok("blr predict m.json constant-then-moves.csv").err, "");
}

#[test]
fn an_empty_cell_aliases_one_product_and_is_widened() {
    let sandbox = with_cases();
    sandbox.write("cells.csv", "a,b\np,h\np,l\np,m\nq,l\nq,m\nq,h\n");
    let fit = sandbox.json("blr fit 'y ~ a * b' empty-cell.csv --prior flat -o m.json");
    assert_eq!(coefficient(&fit, "a[q]:b[m]")["status"], "aliased");
    assert!(fit["notes"][0].as_str().unwrap().contains("`a[q]:b[m]` = `a[q]` - `a[q]:b[l]`"));
    let found = sandbox.ok("blr predict m.json cells.csv");
    assert_close(&found.column("mean")[..5], &[19.5, 10.575, 15.125, 11.975, 23.225], 1e-12);
    assert!(found.column("sd")[5] > 5.0 * found.column("sd")[0]);
    assert!(found.err.contains("widened 1 row") && found.err.contains("line 7"), "{}", found.err);
}

#[test]
fn an_alias_is_written_in_the_names_of_its_columns() {
    let sandbox = Sandbox::new();
    let row = |at: i32| format!("{},{},{}", 5 * at, 9 * at + 32, at * at % 7);
    sandbox.write_table("t.csv", "celsius,fahrenheit,y", &Vec::from_iter((0..20).map(row)));
    let notes = sandbox.ok("blr fit 'y ~ .' t.csv").err;
    assert!(notes.contains("`fahrenheit` = 32 + 1.8 * `celsius`"), "{notes}");
}

#[test]
fn a_new_level_is_one_more_draw_from_those_seen() {
    let sandbox = with_cases();
    sandbox.ok("blr fit 'y ~ x + shop' shop.csv --prior flat -o m.json");
    let fit = sandbox.json("blr show m.json");
    let mut levels = figures(&fit, "mean").split_off(1);
    levels[0] = 0.0;
    let count = levels.len() as f64;
    let mean = levels.iter().sum::<f64>() / count;
    let variance = levels.iter().map(|level| (level - mean).powi(2)).sum::<f64>() / (count - 1.0);

    sandbox.write("new.csv", "x,shop,y\n0,new,1\n0,s1,0\n0,new,2\n0,other,1\n");
    let found = sandbox.ok("blr predict m.json new.csv");
    assert_close(&found.column("mean")[..1], &[figures(&fit, "mean")[0] + mean], 1e-9);
    let sd = found.column("mean_sd")[0];
    assert_close(&[sd / variance.sqrt()], &[1.0], 0.02);
    assert!(found.err.contains("3 rows") && found.err.contains("line 2: `new` in `shop`"));

    let drawn = sandbox.ok("blr sample m.json --at new.csv -n 20000 --seed 1");
    let row = |line: &str| Vec::from_iter(line.split(',').map(|cell| cell.parse::<f64>().unwrap()));
    let rows = Vec::from_iter(drawn.out.lines().skip(1).map(row));
    assert!(rows[0] == rows[2] && drawn.err == found.err);
    // Two new levels differ by two independent draws. The tolerance is four standard errors.
    let squares: f64 = rows[0].iter().zip(&rows[3]).map(|(one, other)| (one - other).powi(2)).sum();
    assert_close(&[(squares / 40_000.0).sqrt() / sd], &[1.0], 0.02);

    let check = sandbox.json("blr check m.json new.csv --held-out");
    assert!(check["rows"] == 4 && check["notes"].to_string().contains("has not seen"));
    let plot = |kind: &str| format!("plot m.json new.csv --held-out --kind {kind} -o f.svg");
    for command in [plot("fit"), plot("residuals"), plot("calibration")] {
        sandbox.ok(&format!("blr {command}"));
        assert!(sandbox.read("f.svg").contains("3 rows"), "{command}");
    }
    let report = "report m.json new.csv --held-out -o r.html";
    sandbox.ok(&format!("blr {report}"));
    let check = "check m.json new.csv --held-out";
    for command in
        ["predict m.json new.csv", "sample m.json --at new.csv", check, &plot("fit"), report]
    {
        sandbox.refuses(&format!("blr {command} --new-levels error"), 1, &["line 2", "`new`"]);
    }
    sandbox.refuses("blr check m.json new.csv", 1, &["`new`"]);
}

#[test]
fn rows_outside_a_basis_or_far_from_the_fitted_ones_are_counted() {
    let sandbox = with_cases();
    assert_eq!(sandbox.ok("blr fit 'y ~ spline(x, 10)' range1.csv -o m.json").err, "");
    let xs = |file: &str| sandbox.ok(&format!("cat {file}")).column("x");
    let [least, greatest] =
        [f64::min, f64::max].map(|end| xs("range1.csv").into_iter().fold(f64::NAN, end));
    let beyond = |limit: f64| xs("range2.csv").iter().filter(|x| **x > limit).count();

    assert_eq!(sandbox.ok("blr predict m.json range1.csv").err, "");
    let far = format!("{} rows far outside", beyond(greatest + (greatest - least) / 2.0));
    assert!(sandbox.ok("blr predict m.json range2.csv").err.contains(&far));
    let outside = format!("{} rows outside the range of a basis", beyond(greatest));
    assert!(sandbox.ok("blr update m.json range2.csv").err.contains(&outside));
}

#[test]
fn a_weighted_model_says_when_rows_have_no_weight() {
    let (sandbox, _) = with_rows();
    sandbox.ok("blr fit 'y ~ x' a.csv --weights w -o m.json");
    let notes = |table: &str| sandbox.ok(&format!("printf '{table}' | blr predict m.json -")).err;
    assert!(notes("x\\n2\\n3\\n").contains("mean weight to 2 rows"));
    assert!(notes("x,w\\n2,1\\n3,\\n").contains("line 3 lacks `w`"));
    assert_eq!(notes("x,w\\n2,1\\n"), "");
}

#[test]
fn the_report_leads_with_the_effects() {
    let sandbox = with_cases();
    sandbox.ok("blr fit 'y ~ shop + x' shop.csv -o m.json && blr report m.json shop.csv -o r.html");
    sandbox.ok("blr plot m.json --kind coefficients -o f.svg");
    let page = sandbox.read("r.html");
    assert_eq!(page.matches("<th scope=\"row\">").count(), 2);
    for text in [page, sandbox.read("f.svg")] {
        assert!(text.contains("Not listed: shop") && text.contains("0.311"));
    }
    sandbox.ok("blr plot m.json --kind coefficients --coefficients 'shop[s10]' -o f.svg");
    assert!(sandbox.read("f.svg").contains("shop[s10]"));
}

#[test]
fn another_prior_needs_no_table() {
    let (sandbox, _) = with_rows();
    for start in [
        "fit 'y ~ x * g + spline(z, 5)' a.csv --weights w -o",
        "fit 'y ~ 0 + x + z' a.csv --noise-sd 2 -o",
        "stream 'y ~ x + g' a.csv --state",
        "stream 'y ~ x + z' a.csv --half-life 30 --state",
    ] {
        for (from, to) in [("ridge", "auto"), ("auto", "flat"), ("flat", "ard")] {
            sandbox.ok(&format!("rm -f *.json; blr {start} m.json --prior {from}"));
            sandbox.ok(&format!("blr {start} expected.json --prior {to}"));
            sandbox.ok(&format!("blr update m.json --prior {to}"));
            let found = sandbox.json("blr show m.json");
            assert_eq!(found["prior"], to);
            assert_same_fit(&found, &sandbox.json("blr show expected.json"));
        }
    }
    sandbox.refuses("blr update m.json", 2, &["DATA"]);
    for (start, setting) in [
        ("stream 'y ~ x' a.csv --window 9 --state", "--window 9"),
        ("fit 'y ~ x' a.csv --robust -o", "--robust"),
    ] {
        sandbox.ok(&format!("rm m.json; blr {start} m.json"));
        let before = sandbox.read("m.json");
        sandbox.refuses("blr update m.json --prior flat", 1, &[setting, "--prior flat"]);
        assert_eq!(sandbox.read("m.json"), before);
    }
}

#[test]
fn a_released_auto_model_says_once_how_to_move_on() {
    let sandbox = Sandbox::new();
    for name in ["auto.json", "flat.json", "rows.csv"] {
        fs::copy(fixtures::folder().join(name), sandbox.path(name)).unwrap();
    }
    let told = |line: &str| sandbox.ok(line).err.matches("`blr update MODEL --prior auto`").count();
    assert_eq!([told("blr show auto.json"), told("blr predict auto.json rows.csv")], [1, 1]);
    assert_eq!(told("blr show flat.json"), 0);
    assert_eq!(told("blr update auto.json rows.csv -o saved.json; blr show saved.json"), 1);
    assert_eq!(told("blr update auto.json --prior auto; blr show auto.json"), 0);
    let refit = sandbox.json("blr fit 'y ~ x + g + x:g + z' rows.csv");
    let moved = sandbox.json("blr show auto.json");
    for name in names(&refit) {
        let both = [&moved, &refit].map(|fit| number(&coefficient(fit, name)["upper"]));
        assert_close(&both[..1], &both[1..], 1e-8);
    }
}
