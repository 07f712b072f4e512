//! What `plot` and `report` draw, read back from the SVG through its own ticks.

use std::collections::BTreeSet;

use picture::{BLUE, CHARCOAL, Picture, Point, SKY};

use crate::sandbox::{Printed, Sandbox, figures, with_rows};

#[expect(dead_code, reason = "the tests of blr-plot use the rest")]
#[path = "../../../blr-plot/tests/figures/picture.rs"]
mod picture;

const ORANGE: &str = "#E69F00";
const VERMILION: &str = "#D55E00";

fn plot(sandbox: &Sandbox, arguments: &str) -> Vec<Picture> {
    sandbox.ok(&format!("blr plot m.json {arguments} -o out.svg"));
    Picture::read(&sandbox.read("out.svg"))
}

/// Returns all the text of the last plot, with its lines joined.
fn words(sandbox: &Sandbox) -> String {
    let elements = picture::elements(&sandbox.read("out.svg"));
    elements.into_iter().map(|element| element.text + " ").collect()
}

fn column(sandbox: &Sandbox, table: &str, name: &str) -> Vec<f64> {
    sandbox.ok(&format!("cat {table}")).column(name)
}

fn pair(x: &[f64], y: &[f64]) -> Vec<Point> {
    x.iter().zip(y).map(|(&x, &y)| [x, y]).collect()
}

/// Writes `at.csv`, with a row for each corner of `path`.
fn write_corners(sandbox: &Sandbox, header: &str, rest: &str, path: &[Point]) -> Vec<f64> {
    let rows: Vec<String> = path.iter().map(|[x, _]| format!("{x}{rest}")).collect();
    sandbox.write_table("at.csv", header, &rows);
    path.iter().map(|point| point[0]).collect()
}

/// Expects the mean and both bands of a panel to be what `predict` gives at their corners.
#[track_caller]
fn assert_predicted(sandbox: &Sandbox, panel: &Picture, header: &str, rest: &str, flags: &str) {
    let mean = panel.lines(BLUE, 2.0).remove(0);
    let x = write_corners(sandbox, header, rest, &mean);
    let predicted = sandbox.ok(&format!("blr predict m.json at.csv {flags}"));
    let expected = |name: &str| pair(&x, &predicted.column(name));
    panel.assert_path(&mean, &expected("mean"));
    let back = expected("mean_upper").into_iter().rev();
    let outline: Vec<Point> = expected("mean_lower").into_iter().chain(back).collect();
    panel.assert_path(&panel.polygons(SKY)[0], &outline);

    let dashes = panel.lines(BLUE, 1.2).concat();
    write_corners(sandbox, header, rest, &dashes);
    let predicted = sandbox.ok(&format!("blr predict m.json at.csv {flags}"));
    let [lower, upper] = ["lower", "upper"].map(|name| predicted.column(name));
    let side = |(row, &[x, y]): (usize, &Point)| {
        [lower[row], upper[row]].iter().position(|&end| panel.is_near([x, y], [x, end]))
    };
    let sides: BTreeSet<_> = dashes.iter().enumerate().map(side).collect();
    assert_eq!(sides, BTreeSet::from([Some(0), Some(1)]));
}

#[test]
fn the_bands_are_the_intervals_that_predict_gives() {
    let sandbox = Sandbox::new();
    for (fit, flags) in [("", ""), ("--prior flat", "--level 0.5")] {
        sandbox.ok(&format!("blr fit 'foodexp ~ poly(income, 2)' engel.csv -o m.json {fit}"));
        let panel = plot(&sandbox, &format!("engel.csv {flags}")).remove(0);
        assert_predicted(&sandbox, &panel, "income", "", flags);
        let [x, y] = ["income", "foodexp"].map(|name| column(&sandbox, "engel.csv", name));
        panel.assert_path(&panel.dots(CHARCOAL), &pair(&x, &y));
    }
}

#[test]
fn drawn_curves_are_those_that_sample_gives_for_the_seed() {
    let (sandbox, _) = with_rows();
    sandbox.ok("blr fit 'y ~ spline(x, 5)' a.csv -o m.json");
    let panel = plot(&sandbox, "--draws 2 --seed 7").remove(0);
    let drawn = panel.lines(ORANGE, 1.0);
    let x = write_corners(&sandbox, "x", "", &drawn[0]);
    let sampled = sandbox.ok("blr sample m.json --at at.csv -n 2 --seed 7");
    assert_eq!(drawn.len(), 2);
    panel.assert_path(&drawn[0], &pair(&x, &sampled.column("draw_1")));
    panel.assert_path(&drawn[1], &pair(&x, &sampled.column("draw_2")));
}

#[test]
fn several_inputs_are_held_at_typical_values_under_partial_residuals() {
    let (sandbox, _) = with_rows();
    let [x, z, w, y] = ["x", "z", "w", "y"].map(|name| column(&sandbox, "a.csv", name));
    let rest = format!(",{},east", z.iter().sum::<f64>() / 60.0);
    for weights in ["", "--weights w"] {
        sandbox.ok(&format!("blr fit 'y ~ log(x) * g + z' a.csv -o m.json {weights}"));
        let panels = plot(&sandbox, "a.csv");
        assert_eq!((panels.len(), panels[1].labels(0)), (3, vec!["east", "north", "west"]));
        assert!(words(&sandbox).contains("adjusted y") && words(&sandbox).contains("g = east"));
        assert_predicted(&sandbox, &panels[0], "x,z,g", &rest, "");

        write_corners(&sandbox, "x,z,g", &rest, &pair(&x, &y));
        let [held, fitted] = ["at.csv", "a.csv"]
            .map(|table| sandbox.ok(&format!("blr predict m.json {table}")).column("mean"));
        // The mean weight is 2.
        let factor = |row: usize| if weights.is_empty() { 1.0 } else { (w[row] / 2.0).sqrt() };
        let partial = |row: usize| [x[row], held[row] + factor(row) * (y[row] - fitted[row])];
        panels[0].assert_path(&panels[0].dots(CHARCOAL), &Vec::from_iter((0..60).map(partial)));
    }
}

#[test]
fn the_curve_reaches_new_rows_beyond_the_fitted_ones() {
    let (sandbox, _) = with_rows();
    let slope = figures(&sandbox.json("blr fit 'y ~ x + z' a.csv -o m.json"), "mean")[2];
    let typical = column(&sandbox, "a.csv", "z").iter().sum::<f64>() / 60.0;
    sandbox.write("new.csv", "x,z,y\n9,1,20\n");
    let panel = plot(&sandbox, "new.csv --inputs x").remove(0);
    panel.assert_path(&panel.dots(CHARCOAL), &[[9.0, 20.0 - slope * (1.0 - typical)]]);
    assert!((panel.lines(BLUE, 2.0)[0].last().unwrap()[0] - 9.0).abs() < panel.pixel(0));
}

#[test]
fn every_season_of_forty_years_is_drawn_over_dates() {
    let sandbox = Sandbox::new();
    sandbox.ok("blr fit 'co2 ~ fourier(date, 1, period=365.25)' co2.csv -o m.json");
    let panel = plot(&sandbox, "--draws 0").remove(0);
    assert!(panel.labels(0).contains(&"1980"));
    let mean = panel.lines(BLUE, 2.0).remove(0);
    let mut heights: Vec<f64> = mean.iter().map(|point| point[1]).collect();
    heights.dedup();
    let peaks = heights.windows(3).filter(|three| three[1] > three[0].max(three[2]));
    assert_eq!(peaks.count(), 44);
}

#[test]
fn a_curve_has_a_gap_where_its_transform_is_undefined() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "a,b,y\n2,1,0.1\n5,2,1\n9,4,1.7\n12,10,0.6\n20,11,2.2\n");
    sandbox.ok("blr fit 'y ~ log(a - b)' t.csv -o m.json");
    let panel = plot(&sandbox, "t.csv").remove(0);
    // The mean of b is 5.6.
    assert!((5.6..5.8).contains(&panel.lines(BLUE, 2.0)[0][0][0]));
    assert!(words(&sandbox).contains("not drawn: 2 of the points"));
}

#[test]
fn many_inputs_and_levels_are_cut_to_the_telling_ones_unless_picked() {
    let sandbox = Sandbox::new();
    let row = |row: u32| {
        let x: Vec<f64> = (1..=20).map(|column| f64::from(row * row * column).sin()).collect();
        let cells: String = x.iter().map(|x| format!("{x},")).collect();
        format!("{cells}k{},{}", row % 50, x[9..].iter().sum::<f64>() + f64::from(row % 50))
    };
    let header: String = (1..=20).map(|column| format!("x{column},")).collect();
    sandbox.write_table("t.csv", &format!("{header}k,y"), &Vec::from_iter((0..5000).map(row)));
    sandbox.ok("blr fit 'y ~ .' t.csv -o m.json");
    assert_eq!(plot(&sandbox, "t.csv").len(), 12);
    let text = words(&sandbox);
    assert!(text.contains("x10 ") && text.contains("x20 ") && !text.contains("x9 "), "{text}");
    assert!(text.contains("k (40 of 50 levels)") && sandbox.read("out.svg").len() < 1_000_000);
    let picked = plot(&sandbox, "t.csv --inputs 'k[k9],x1,k[k10]'");
    assert_eq!((picked.len(), picked[0].labels(0)), (2, vec!["k9", "k10"]));
}

#[test]
fn the_posterior_is_centred_on_the_picked_coefficients() {
    let (sandbox, _) = with_rows();
    let means = figures(&sandbox.json("blr fit 'y ~ x + z' a.csv -o m.json"), "mean");
    for (flags, [x, y]) in [("", [1, 2]), ("--coefficients 'z,(intercept)'", [2, 0])] {
        let panel = plot(&sandbox, &format!("--kind posterior {flags}")).remove(0);
        panel.assert_path(&panel.dots(VERMILION), &[[means[x], means[y]]]);
    }
}

#[test]
fn a_residual_is_that_of_a_fit_without_its_row() {
    let (sandbox, _) = with_rows();
    sandbox.ok("sed 2d a.csv | blr fit 'y ~ x + z' - --prior flat -o m.json");
    let mean = sandbox.ok("blr predict m.json a.csv").column("mean")[0];
    let expected = [mean, column(&sandbox, "a.csv", "y")[0] - mean];
    let held_out = plot(&sandbox, "a.csv --kind residuals --held-out").remove(0);
    sandbox.ok("blr fit 'y ~ x + z' a.csv --prior flat -o m.json");
    for panel in [held_out, plot(&sandbox, "a.csv --kind residuals").remove(0)] {
        panel.assert_path(&panel.dots(CHARCOAL)[..1], &[expected]);
    }
}

#[test]
fn the_calibration_curve_is_the_coverage_that_check_gives() {
    let sandbox = Sandbox::new();
    sandbox.ok("blr fit 'foodexp ~ income' engel.csv -o m.json");
    let panel = plot(&sandbox, "engel.csv --kind calibration").remove(0);
    let curve = panel.lines(BLUE, 2.0).remove(0);
    for percent in [50, 80, 95] {
        let level = percent as f64 / 100.0;
        let check = sandbox.json(&format!("blr check m.json engel.csv --level {level}"));
        panel.assert_path(&[curve[percent]], &[[level, check["coverage"].as_f64().unwrap()]]);
    }
}

#[test]
fn the_learning_curves_are_the_running_scores_of_stream() {
    let (sandbox, _) = with_rows();
    sandbox.ok("blr fit 'y ~ x' a.csv -o m.json");
    let panels = plot(&sandbox, "a.csv --kind learning");
    let last = |stream: &Printed, name: &str| [60.0, *stream.column(name).last().unwrap()];
    let stream = sandbox.ok("blr stream 'y ~ x' a.csv");
    let end = |panel: &Picture| *panel.lines(BLUE, 2.0)[0].last().unwrap();
    panels[0].assert_path(&[end(&panels[0])], &[last(&stream, "mse")]);
    panels[1].assert_path(&[end(&panels[1])], &[last(&stream, "coverage")]);
    assert!(words(&sandbox).contains("Least squares starts at row 4."));
}

#[test]
fn markup_in_a_name_or_a_level_stays_text() {
    const NAME: &str = "<script>alert(1)</script>";
    let (sandbox, rows) = with_rows();
    let rows: Vec<String> = rows.iter().map(|row| row.replace("east", "<img src=x>")).collect();
    sandbox.write_table("a.csv", &format!("{NAME},z,g,w,y"), &rows);
    sandbox.ok(&format!("blr fit 'y ~ `{NAME}` + g' a.csv -o m.json"));
    for kind in ["fit", "coefficients", "posterior", "residuals", "calibration", "learning"] {
        sandbox.ok(&format!("blr plot m.json a.csv --kind {kind} -o out.svg"));
        assert!(words(&sandbox).contains(NAME), "{kind}");
        assert!(!sandbox.read("out.svg").contains("<script"), "{kind}");
    }
    sandbox.ok("cat a.csv | blr report m.json - -o out.html");
    let page = sandbox.read("out.html");
    assert!(page.contains("<h1>y ~ `&lt;script&gt;alert(1)&lt;/script&gt;` + g</h1>"));
    assert!(!page.contains("<script") && !page.contains("<img"));
    assert_eq!(page.matches("href").count(), page.matches("href=\"data:").count());
    assert_eq!(page.matches("<figure>").count(), 6);
}

#[test]
fn a_report_leaves_out_the_figures_that_a_model_lacks() {
    let (sandbox, _) = with_rows();
    sandbox.ok("blr fit 'y ~ 1' a.csv -o m.json && blr report m.json a.csv -o out.html");
    assert_eq!(sandbox.read("out.html").matches("<figure>").count(), 4);
    sandbox.refuses("blr plot m.json -o out.svg", 1, &["no input", "coefficients"]);
}

#[test]
fn the_extension_picks_the_format() {
    let (sandbox, _) = with_rows();
    sandbox.ok("blr fit 'y ~ x' a.csv -o m.json && blr plot m.json -o out.PNG");
    assert!(std::fs::read(sandbox.path("out.PNG")).unwrap().starts_with(b"\x89PNG"));
    sandbox.refuses("blr plot m.json -o out.pdf", 2, &[".svg or .png"]);
}

#[test]
fn a_refusal_names_its_cause_and_writes_nothing() {
    let (sandbox, _) = with_rows();
    sandbox.ok("blr fit 'y ~ x + z' a.csv -o m.json && head -n 9 a.csv > few.csv");
    let refusals: [(&str, i32, &[&str]); 6] = [
        ("--kind residuals", 2, &["needs rows"]),
        ("--inputs q", 2, &["`q`", "`x`, `z`"]),
        ("--coefficients x", 2, &["no coefficients to pick"]),
        ("--kind posterior --coefficients x", 2, &["two"]),
        ("--draws 101", 2, &["100"]),
        ("few.csv --kind calibration", 1, &["few.csv", "--held-out"]),
    ];
    for (arguments, code, cause) in refusals {
        sandbox.refuses(&format!("blr plot m.json {arguments} -o out.svg"), code, cause);
    }
    assert!(!sandbox.path("out.svg").exists());
    sandbox.refuses("blr report m.json a.csv -o ./a.csv", 2, &["its own input"]);
}
