//! Tables that would mislead a fit: rounded or tied targets, a wild input, and a prior that they contradict.

use std::fs;

use blr_table::{
    Model, Settings,
    read::{Options, Table},
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::sandbox::{Sandbox, assert_close, figures, number, root};

fn with_case(name: &str) -> Sandbox {
    let (sandbox, cases) = (Sandbox::new(), root().join("crates/blr-cli/tests/command/cases"));
    sandbox.write("t.csv", fs::read(cases.join(name)).unwrap());
    sandbox
}

#[test]
fn whole_numbers_on_a_line_leave_the_scale_at_their_rounding() {
    let sandbox = with_case("robust-ticks.csv");
    for prior in ["auto", "ridge", "ard", "flat", "gaussian"] {
        let fit = sandbox.json(&format!("blr fit 'y ~ x' t.csv --robust --prior {prior}"));
        assert_close(&figures(&fit, "mean"), &[-2.0, 3.0], 0.05);
        assert!(number(&fit["noise_sd"]) > 0.288 && figures(&fit, "scale")[1] > 0.02, "{fit}");
    }
}

#[test]
fn a_target_that_is_zero_but_for_a_promotion_is_refused() {
    let sandbox = with_case("promo.csv");
    for flags in ["--robust", "--noise '~ g'", "--robust --noise '~ g'"] {
        sandbox.refuses(&format!("blr fit 'y ~ g' t.csv {flags}"), 1, &["same value"]);
    }
}

#[test]
fn fit_and_check_name_the_line_of_a_mistyped_input() {
    let sandbox = with_case("wild-input.csv");
    for flags in ["", "--prior ridge", "--robust"] {
        for fit in ["blr fit 'y ~ x' t.csv", "cat t.csv | blr fit 'y ~ x' -"] {
            let note = sandbox.ok(&format!("{fit} {flags} -o m.json")).err;
            assert!(note.contains("line 2: `x` is 9999"), "{note}");
        }
        let found = sandbox.ok("blr check m.json t.csv").out;
        assert!(found.contains("line 2: `x` is 9999"), "{found}");
    }
    assert_eq!(sandbox.ok("blr fit 'y ~ x' t.csv --missing 9999").err.lines().count(), 1);
    sandbox.ok("sed 2d t.csv > clean.csv; head -n 2 t.csv > one.csv");
    assert_eq!(sandbox.ok("blr fit 'y ~ x' clean.csv -o m.json").err, "");
    for line in ["blr update m.json one.csv", "blr fit 'y ~ x' one.csv clean.csv"] {
        assert!(sandbox.ok(line).err.contains("one.csv, line 2"), "{line}");
    }
}

#[test]
fn a_prior_that_holds_the_intercept_says_how_to_free_it() {
    let sandbox = with_case("ridge-intercept.csv");
    let fit = "blr fit 'y ~ x' t.csv --prior-precision 10";
    assert_close(&figures(&sandbox.json(fit), "mean")[..1], &[0.075], 0.001);
    for line in [&format!("{fit} -o m.json"), "blr show m.json", "blr check m.json t.csv >&2"] {
        let note = sandbox.ok(line).err;
        for words in ["conflicts with the rows", "--prior ridge", "--prior-mean", "near 79."] {
            assert!(note.contains(words), "{note}");
        }
    }
    for line in ["blr fit 'y ~ x' t.csv --prior ridge", &format!("{fit} --prior-mean 79.7,3")] {
        let freed = sandbox.json(line);
        assert_close(&figures(&freed, "mean"), &[80.0, 3.0], 0.1);
        assert!(!freed["notes"].to_string().contains("conflicts"));
    }
}

/// Draws an input from a uniform number.
type Law = fn(f64) -> f64;

/// Returns the doubts of `y ~ x + g` where y = 2x + noise, and each of `slips` is a row whose x is mistyped.
fn doubts(rows: usize, seed: u64, law: Law, slips: &[(usize, f64)]) -> String {
    let (mut rng, mut text) = (ChaCha8Rng::seed_from_u64(seed), "x,g,y\n".to_owned());
    for row in 0..rows {
        let x = law(1.0 - rng.random::<f64>());
        let y = 2.0 * x + (0..12).map(|_| rng.random::<f64>() - 0.5).sum::<f64>();
        let x = slips.iter().find(|slip| slip.0 == row).map_or(x, |slip| slip.1);
        text += &format!("{x},{},{y}\n", ["b", "a"][row % 2]);
    }
    let table = Table::from_reader("t", std::io::Cursor::new(text), &Options::default()).unwrap();
    let model = Model::fit(&"y ~ x + g".parse().unwrap(), &table, &Settings::default()).unwrap();
    model.doubts().iter().map(ToString::to_string).collect()
}

#[test]
fn clean_tables_are_seldom_doubted() {
    let laws: [(&str, Law); 7] = [
        ("uniform", |u| u),
        ("exponential", |u| -u.ln()),
        ("log-logistic", |u| ((1.0 - u) / u).powf(0.7)),
        ("Pareto(1)", |u| 1.0 / u),
        ("skewed counts", |u| u.powf(-0.5).floor()),
        ("rare flag", |u| f64::from(u < 0.01)),
        ("rare amounts", |u| if u < 0.02 { -(50.0 * u).ln() } else { 0.0 }),
    ];
    for (name, law) in laws {
        let notes = [10, 50, 300]
            .map(|rows| (0..200).filter(|&seed| !doubts(rows, seed, law, &[]).is_empty()).count());
        println!("{name}: notes on 10, 50 and 300 rows in {notes:?} of 200");
        assert!(notes.iter().all(|&notes| notes <= 6), "{name}: {notes:?}");
    }
}

#[test]
fn slips_and_codes_are_named_wherever_they_lie() {
    let law: Law = |u| 10.0 * u;
    for seed in 0..100 {
        let row = seed as usize % 50;
        let note = doubts(50, seed, law, &[(row, 85.0)]);
        assert!(note.contains(&format!("line {}: `x` is 85,", row + 2)), "{note}");
    }
    let note = doubts(100_000, 1, law, &[(7, -99.0), (60_000, 9999.0), (99_999, -99.0)]);
    for words in ["line 9 and 1 row more: `x` is -99,", "line 60002: `x` is 9999,"] {
        assert!(note.contains(words), "{note}");
    }
}
