//! `cargo xtask figures`: draws the figures of the docs anew.

use crate::process::{Result, Run, command, target_folder};
use crate::workspace;

const FOLDER: &str = "docs/figures";

/// A model's name, its table in `data/`, and the arguments that fit it.
type Model = (&'static str, &'static str, &'static [&'static str]);

const ENGEL: Model = ("engel", "data/engel.csv", &["foodexp ~ income"]);
const FANNING: Model =
    ("fanning", "data/engel.csv", &["foodexp ~ poly(income, 2)", "--noise", "~ log(income)"]);
const CO2: Model =
    ("co2", "data/co2.csv", &["co2 ~ spline(date, 12) + fourier(date, 2, period=365.25)"]);

/// Each figure's name, its model and its kind.
const FIGURES: &[(&str, Model, &str)] = &[
    ("readme", FANNING, "fit"),
    ("co2-fit", CO2, "fit"),
    ("engel-residuals", ENGEL, "residuals"),
    ("engel-calibration", ENGEL, "calibration"),
];

pub(crate) fn run(_: &[String]) -> Result {
    for example in ["curve", "line"] {
        command(workspace::built(&format!("examples/{example}"))?).arg(FOLDER).run()?;
    }
    let program = workspace::built("blr")?;
    let blr = || command(&program);
    for (figure, (name, table, arguments), kind) in FIGURES {
        let model = target_folder("figures")?.join(name).with_extension("json");
        blr().arg("fit").args(*arguments).args([table, "-o"]).arg(&model).read()?;
        let file = format!("{FOLDER}/{figure}.svg");
        blr().arg("plot").arg(&model).args([table, "--kind", kind, "-o", &file]).run()?;
    }
    Ok(())
}
