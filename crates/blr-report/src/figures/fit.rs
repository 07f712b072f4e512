//! The fit: a panel for each input, with the data, the mean, drawn curves and both bands.

use blr::{Level, Predictive, Student};
use blr_plot::{Cloud, Figure, Panel, Prediction};
use blr_table::{Model, Result, read::Table};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{
    drawing::Drawing,
    inputs::{self, Input, Span},
    panels, scatter,
    slices::{Slices, along},
};

/// The most typical values that are written under the figure.
const MOST_HELD: usize = 12;

pub(super) fn figure(model: &Model, table: Option<&Table>, drawing: &Drawing) -> Result<Figure> {
    let mut inputs = panels::choose(model, &drawing.inputs)?;
    let (clouds, left_out) =
        table.map(|table| scatter::clouds(model, table, &inputs)).transpose()?.unzip();
    inputs.iter_mut().zip(clouds.iter().flatten()).for_each(|(input, cloud)| widen(input, cloud));

    let is_adjusted = table.is_some() && scatter::is_adjusted(model);
    let target = model.design().target_name();
    let y_label = if is_adjusted { format!("adjusted {target}") } else { target };
    let (slices, mut level) = (Slices::new(model), Level::new(drawing.level)?);
    let mut rng = ChaCha8Rng::seed_from_u64(drawing.seed);
    let draws = model.posterior()?.sample(&mut rng, drawing.draws.max(1))?;
    let (courses, mut panels) = (slices.courses(&inputs)?, Vec::new());
    for (index, (input, course)) in inputs.iter().zip(&courses).enumerate() {
        let points = along(input, &course.values);
        let predictions = slices.predictions(&points)?.into_iter();
        let predictions: Vec<_> = predictions.map(|at| prediction(at, &mut level)).collect();
        let mut panel = Panel::new(input.axis(model), y_label.as_str());
        if let Some(clouds) = &clouds {
            panel = panel.data(&clouds[index]);
        }
        panels.push(match input.span {
            Span::Levels(_) => panel.fit_levels(drawing.level, &predictions),
            Span::Range(..) => {
                let drawn = slices.draws(&draws, &points)?;
                let curve = |draw: usize| -> Vec<f64> {
                    drawn.iter().map(|at| at.as_ref().map_or(f64::NAN, |at| at[draw])).collect()
                };
                panel
                    .fit(drawing.level, &course.values, &predictions)
                    .draws(&course.values, (0..drawing.draws).map(curve))
            }
        });
    }

    let (shown, all) = (inputs.len(), inputs::varying(model).len());
    let is_uneven = scatter::has_uneven_noise(model);
    let sentences = [
        (shown < all && drawing.inputs.is_empty())
            .then(|| format!("These {shown} of the {all} inputs move the prediction most.")),
        (all > 1).then(|| held(model, &inputs)),
        is_adjusted.then(|| {
            let rescaled = if is_uneven { ", rescaled to the panel's noise," } else { "" };
            format!("Points are partial residuals: each row's residual{rescaled} plus the curve.")
        }),
        model.design().weights().map(|weights| {
            format!("The band for observations is that of a row with the mean of {weights}.")
        }),
        model
            .design()
            .counts()
            .filter(|_| table.is_some())
            .map(|counts| format!("A row is one point, whatever its value of {counts}.")),
        courses
            .iter()
            .any(|course| course.is_coarse)
            .then(|| "The curve has finer detail than is drawn.".to_owned()),
    ];
    let sentences = sentences.into_iter().flatten().chain(left_out.into_iter().flatten());
    Ok(sentences.fold(Figure::grid(panels), Figure::note))
}

/// Stretches an input's range over new rows that lie beyond the fitted ones.
fn widen(input: &mut Input, cloud: &Cloud) {
    if let (Span::Range(least, greatest), Some((low, high))) = (&mut input.span, cloud.x_range()) {
        (*least, *greatest) = (least.min(low), greatest.max(high));
    }
}

fn prediction(at: Option<Predictive>, level: &mut Level) -> Prediction {
    let mut ends = |distribution: Option<Student>| {
        let interval = distribution.map(|distribution| level.interval(&distribution));
        interval.map_or((f64::NAN, f64::NAN), |interval| (interval.lower, interval.upper))
    };
    Prediction {
        mean: at.map_or(f64::NAN, |at| at.mean()),
        curve: ends(at.map(|at| at.curve())),
        observation: ends(at.map(|at| at.observation())),
    }
}

/// Says where the other inputs are held.
fn held(model: &Model, shown: &[Input]) -> String {
    let is_held = |other: &Input| shown.iter().any(|input| input.predictor != other.predictor);
    let others: Vec<Input> = inputs::varying(model).into_iter().filter(is_held).collect();
    let lead = "The other inputs are held at their mean or commonest level";
    if others.len() > MOST_HELD {
        return format!("{lead}.");
    }
    let value = |input: &Input| {
        let variable = &model.design().predictors()[input.predictor];
        format!("{} = {}", variable.name, inputs::axis(variable).write(variable.seen.typical()))
    };
    format!("{lead}: {}.", others.iter().map(value).collect::<Vec<_>>().join(", "))
}
