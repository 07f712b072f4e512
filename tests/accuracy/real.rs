//! Fits of real data against values worked out at high precision.

use std::path::Path;

use blr::generic::Posterior;
use blr::{AnyBackend, Normal, Online, Prior, Summary, Tuning};

use crate::table::{self, Result};

/// After so many adults: the means of intercept and slope, and their standard deviations.
const STEPS: [(usize, [f64; 4]); 5] = [
    (1, [0.240458724193, 0.789567304189, 0.4996050401, 1.33244153491]),
    (3, [0.0592681411578, 1.25351593802, 0.127780113125, 0.576338294052]),
    (8, [0.0554702108198, 1.1606240886, 0.102667550172, 0.237283460334]),
    (20, [0.00963849723408, 1.05282745085, 0.0811778955683, 0.186811298525]),
    (352, [0.0797699013473, 0.838756579432, 0.0228908654115, 0.0495420935479]),
];

/// Prints the correct digits, and returns whether they are enough.
pub(crate) fn check(folder: &Path) -> Result<bool> {
    let people = table::read(&folder.join("Howell1.csv"), ';')?;
    let patients = table::read(&folder.join("diabetes.data"), '\t')?;
    table::print_header("Real data");
    let mut enough = table::print_row("Heights, flat", 9.0, |on| heights(on, &people))?;
    for (rows, expected) in STEPS {
        let digits = |on| Ok(table::digits(&adults(on, &people, rows)?, &expected));
        enough &= table::print_row(&format!("Adults, gaussian, after row {rows}"), 9.0, digits)?;
    }
    Ok(enough & table::print_row("Diabetes, ridge", 3.0, |on| diabetes(on, &patients))?)
}

fn means_then_scales(posterior: &Posterior<AnyBackend>, picked: &[usize]) -> Vec<f64> {
    let coefficients = posterior.coefficients();
    let each = picked.iter().map(|&index| coefficients[index].distribution);
    each.clone().map(|t| t.mean()).chain(each.map(|t| t.scale())).collect()
}

/// Height on weight.
fn heights(on: AnyBackend, people: &[Vec<f64>]) -> Result<f64> {
    let (heights, weights): (Vec<f64>, Vec<f64>) =
        people.iter().map(|row| (row[0], row[1])).unzip();
    let mut summary = Summary::new(1).with_backend(on);
    summary.add_rows(&weights, &heights)?;
    let posterior = Prior::flat().posterior(&summary)?;
    let at_fifty = posterior.predict_row(&[50.0])?;
    let (new, curve) = (at_fifty.interval(0.95)?, at_fifty.curve().interval(0.95)?);
    let mut found = means_then_scales(&posterior, &[0, 1]);
    found.extend([posterior.noise_sd(), posterior.dof(), at_fifty.mean()]);
    found.extend([new.lower, new.upper, curve.lower, curve.upper]);
    let expected = [
        [75.4359057103, 1.76429657391, 1.05173914504, 0.027298366311].as_slice(),
        &[9.36311019259, 542.0, 163.650734406],
        &[145.225243678, 182.076225134, 162.547456197, 164.754012615],
    ];
    Ok(table::digits(&found, &expected.concat()))
}

/// Weight on height, both rescaled to [0, 1], learned row by row under a prior that is off.
fn adults(on: AnyBackend, people: &[Vec<f64>], rows: usize) -> Result<Vec<f64>> {
    let rescaled = |column: usize| {
        let values = people.iter().filter(|row| row[2] >= 18.0).map(move |row| row[column]);
        let (least, most) =
            (values.clone().fold(f64::MAX, f64::min), values.clone().fold(f64::MIN, f64::max));
        values.map(move |value| (value - least) / (most - least))
    };
    let prior = Prior::gaussian(Normal::precision(0.5).mean([0.13, 0.75])).noise_precision(35.0);
    let mut online = Online::new(1, prior).with_backend(on);
    for (height, weight) in rescaled(0).zip(rescaled(1)).take(rows) {
        online.predict_then_learn(&[height], weight)?;
    }
    Ok(means_then_scales(&online.posterior()?, &[0, 1]))
}

/// The last column on the ten others. The expected values have about five digits.
fn diabetes(on: AnyBackend, patients: &[Vec<f64>]) -> Result<f64> {
    let (features, targets): (Vec<Vec<f64>>, Vec<f64>) =
        patients.iter().map(|row| (row[..10].to_vec(), row[10])).unzip();
    let mut summary = Summary::new(10).with_backend(on);
    summary.add_rows(&features, &targets)?;
    let posterior = Prior::ridge().posterior(&summary)?;
    let (Tuning::Shrinkage { shrinkage, .. }, Some(evidence)) =
        (posterior.tuning(), posterior.log_evidence())
    else {
        return Err("the fit has no shrinkage or no evidence".into());
    };
    let mut found = means_then_scales(&posterior, &[0, 3, 9]);
    found.extend([shrinkage, posterior.noise_sd(), posterior.dof(), evidence]);
    let expected = [
        -248.790, 5.54389, 46.6525, 43.8556, 0.696185, 9.18637, 13.7250, 54.1725, 432.368,
        -2407.799,
    ];
    Ok(table::digits(&found, &expected))
}
