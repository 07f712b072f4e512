//! Figures of the coefficients.

use blr::Status;
use blr_plot::{Coefficient, Figure, Joint};
use blr_table::{Error, Estimate, Model, Overview, Result, Role};
use blr_text::Printed;

use super::drawing::{Drawing, pick};

/// Returns the coefficients of `overview`, less those whose terms do not vary.
pub(super) fn coefficients(overview: &Overview) -> Vec<Coefficient> {
    let shown = overview.coefficients.iter().filter(|estimate| estimate.status != Role::LeftOut);
    let plain = |estimate: &Estimate| Coefficient {
        name: estimate.name.clone(),
        mean: estimate.mean,
        sd: estimate.sd,
        interval: estimate.lower.zip(estimate.upper),
    };
    shown.map(plain).collect()
}

pub(super) fn intervals(model: &Model, drawing: &Drawing) -> Result<Figure> {
    let overview = model.overview(drawing.level)?.worded(drawing.wording);
    let mut shown = coefficients(&overview);
    if !drawing.coefficients.is_empty() {
        let names: Vec<String> = shown.iter().map(|shown| shown.name.clone()).collect();
        let picked = pick("coefficient", &drawing.coefficients, &names)?;
        shown = picked.into_iter().map(|place| shown[place].clone()).collect();
    }
    let notes = overview.notes.iter().map(|note| format!("Note: {note}."));
    Ok(notes.fold(Figure::coefficients(drawing.level, &shown), Figure::note))
}

/// Returns the places in the posterior of the coefficients that are not held at zero.
pub(super) fn estimated(model: &Model) -> Result<Vec<usize>> {
    let all = model.posterior()?.coefficients();
    Ok((0..all.len()).filter(|&place| all[place].status == Status::Fitted).collect())
}

pub(super) fn joint(model: &Model, drawing: &Drawing) -> Result<Figure> {
    let (posterior, places, names) =
        (model.posterior()?, estimated(model)?, model.coefficient_names());
    if places.len() < 2 {
        return Err(Error::Unsuitable(
            "a joint density needs two estimated coefficients, and the model has fewer; draw the \
             kind `coefficients`"
                .into(),
        ));
    }
    let known: Vec<String> = places.iter().map(|&place| names[place].clone()).collect();
    let pair = match pick("estimated coefficient", &drawing.coefficients, &known)?[..] {
        [] if places.len() > 2 && model.design().has_intercept() => [1, 2],
        [] => [0, 1],
        [first, second] => [first, second],
        _ => {
            let message = "a joint density is of two coefficients; name two different ones";
            return Err(Error::Setting(message.into()));
        }
    };
    let (pair, scale) = (pair.map(|picked| places[picked]), posterior.scale_matrix());
    Ok(Figure::posterior(&Joint {
        names: pair.map(|place| names[place].clone()),
        mean: pair.map(|place| posterior.mean()[place]),
        scale: pair.map(|row| pair.map(|column| scale[(row, column)])),
        dof: Some(posterior.dof()).filter(|dof| dof.is_finite()),
        marked: None,
    }))
}
