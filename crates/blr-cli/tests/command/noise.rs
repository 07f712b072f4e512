//! `--robust`, `--noise`, and the findings of `check` that point to them.

use crate::sandbox::{HEADER, Sandbox, assert_close, figures, number, rows, with_rows};

/// Returns a sandbox whose `wild.csv` has a target of −999 on line 9, below a comment.
fn with_wild_row() -> Sandbox {
    let (sandbox, mut rows) = with_rows();
    rows[6] = "3,0,east,1,-999".to_owned();
    sandbox.write_table("wild.csv", &format!("# exported\n{HEADER}"), &rows);
    sandbox
}

fn findings(sandbox: &Sandbox, fit: &str, table: &str) -> String {
    sandbox.ok(&format!("blr fit {fit} {table} -o m.json"));
    sandbox.json(&format!("blr check m.json {table}"))["findings"].to_string()
}

#[test]
fn a_wild_target_is_named_by_its_line_and_leaves_the_slope_alone() {
    let sandbox = with_wild_row();
    let found = findings(&sandbox, "'y ~ x + z + g'", "wild.csv");
    assert!(found.contains("line 9") && found.contains("--robust"), "{found}");

    let fit = "blr fit 'y ~ x + z + g' wild.csv --robust -o m.json";
    assert!(sandbox.ok(fit).out.contains("line 9"));
    let robust = sandbox.json(fit);
    assert_close(&figures(&robust, "mean")[1..3], &[2.0, -1.0], 0.2);
    assert_eq!(robust["distrusted"][0]["line"], 9);
    assert_eq!(sandbox.json("blr show m.json"), robust);
    assert!(!sandbox.ok("blr check m.json wild.csv").out.contains("--robust."));
}

#[test]
fn a_pipe_and_several_files_give_the_fit_of_one_file() {
    let sandbox = with_wild_row();
    sandbox.ok("head -n 6 wild.csv > 1.csv; sed 3,6d wild.csv > 2.csv");
    let fit = "blr fit 'y ~ x + z + g' --robust --noise '~ x'";
    let whole = sandbox.json(&format!("{fit} wild.csv"));
    let piped = sandbox.json(&format!("cat wild.csv | {fit} -"));
    let parts = sandbox.json(&format!("{fit} 1.csv 2.csv"));
    for other in [&piped, &parts] {
        assert_close(&figures(other, "mean"), &figures(&whole, "mean"), 1e-5);
    }
    let worst = &parts["distrusted"][0];
    assert!(worst["file"] == "2.csv" && worst["line"] == 5, "{worst}");
}

#[test]
fn a_table_too_long_to_keep_gives_the_fit_of_its_counted_rows() {
    let (sandbox, mut rows) = (Sandbox::new(), rows(2, 200, &["a"]));
    rows[3] = "3,0,a,1,40".to_owned();
    let counted: Vec<String> = rows.iter().map(|row| format!("{row},1500")).collect();
    sandbox.write_table("counted.csv", &format!("{HEADER},n"), &counted);
    sandbox.write_table("long.csv", HEADER, &vec![rows.join("\n"); 1500]);
    let [long, counted] = ["long.csv", "counted.csv --counts n"]
        .map(|table| sandbox.json(&format!("blr fit 'y ~ x + z' --robust {table}")));
    assert_close(&figures(&long, "mean"), &figures(&counted, "mean"), 1e-5);
    assert!(number(&long["passes"]) <= 15.0);
}

#[test]
fn intervals_follow_the_noise_and_check_suggests_the_term() {
    let sandbox = Sandbox::new();
    let fanning = |row: &String| {
        let cells: Vec<f64> = row.split(',').filter_map(|cell| cell.parse().ok()).collect();
        let [x, z, _, y] = cells[..] else { panic!("{row}") };
        format!("{x},{}", 2.0 * x + (y - 1.0 - 2.0 * x + z) * 10f64.powf((x - 1.0) / 4.0))
    };
    let table: Vec<String> = rows(3, 2000, &["a"]).iter().map(fanning).collect();
    sandbox.write_table("fan.csv", "x,y", &table);
    let found = findings(&sandbox, "'y ~ x'", "fan.csv");
    assert!(found.contains(r#"--noise \"~ spline(x, 6)\""#), "{found}");

    assert_eq!(findings(&sandbox, "'y ~ x' --noise '~ spline(x, 6)'", "fan.csv"), "[]");
    let sds = sandbox.ok(r"printf 'x\n1.4\n3\n4.6\n' | blr predict m.json -").column("sd");
    let truth = [0.1, 0.5, 0.9].map(|place| 0.5 * 10f64.powf(place));
    let ratios: Vec<f64> = sds.iter().zip(truth).map(|(sd, truth)| sd / truth).collect();
    assert_close(&ratios, &[1.0; 3], 0.1);
}

#[test]
fn a_missed_curve_is_found_along_its_input() {
    let (sandbox, _) = with_rows();
    let found = findings(&sandbox, "'I(y^3) ~ x + z + g'", "a.csv");
    assert!(found.contains("curvature along"), "{found}");
}

#[test]
fn a_reweighted_model_takes_no_more_rows() {
    let (sandbox, _) = with_rows();
    for (flags, flag) in [("--robust", "--robust"), ("--noise '~ x'", "--noise")] {
        sandbox.ok(&format!("blr fit 'y ~ x' a.csv {flags} -o m.json && cp m.json copy.json"));
        let before = sandbox.read("m.json");
        for command in [
            "update m.json a.csv",
            "merge m.json copy.json -o m.json",
            "stream 'y ~ x' a.csv --state m.json",
        ] {
            sandbox.refuses(&format!("blr {command}"), 1, &[flag, "one fit"]);
        }
        assert_eq!(sandbox.read("m.json"), before);
    }
    sandbox.refuses("blr fit 'y ~ x' a.csv --noise 'y ~ x'", 2, &["before the `~`"]);
    sandbox.refuses("blr fit 'y ~ x' a.csv --noise '~ x' --noise-sd 1", 2, &["--weights"]);
    sandbox.refuses("blr fit 'y ~ x' a.csv --noise '~ q'", 1, &["`q`"]);
}

#[test]
fn a_target_of_mostly_one_value_is_refused() {
    let sandbox = Sandbox::new();
    for (usual, other) in [(0, 1), (4, 5)] {
        let row = |row: u32| format!("{row},{}", if row % 7 == 3 { other } else { usual });
        sandbox.write_table("tied.csv", "x,y", &Vec::from_iter((0..140).map(row)));
        for flags in ["--robust", "--robust --noise '~ x'"] {
            sandbox.refuses(&format!("blr fit 'y ~ x' tied.csv {flags}"), 1, &["same value"]);
        }
    }
}

#[test]
fn a_wild_row_is_left_out_of_a_robust_fit_s_figures() {
    let sandbox = with_wild_row();
    sandbox.ok("blr fit 'y ~ x' wild.csv --robust -o m.json");
    for kind in ["fit", "residuals"] {
        sandbox.ok(&format!("blr plot m.json wild.csv --kind {kind} -o out.svg"));
        let figure = sandbox.read("out.svg");
        assert!(figure.contains("Not drawn: 1 row") && !figure.contains("−1000"), "{kind}");
    }
}

#[test]
fn a_robust_fit_has_no_learning_figure_even_with_light_tails() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "x,y\n1,2.1\n2,3.9\n3,6\n4,8.1\n5,10.2\n6,11.9\n7,14\n8,16.1\n");
    let fit = sandbox.json("blr fit 'y ~ x' t.csv --robust -o m.json");
    assert!(number(&fit["tail_dof"]) > number(&fit["dof"]));
    sandbox.refuses("blr plot m.json t.csv --kind learning -o out.svg", 1, &["row by row"]);
}
