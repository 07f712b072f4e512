//! Figures of how well rows are predicted: the fitted ones from each other, or new ones.

use blr::Predictive;
use blr_plot::{Calibration, Figure, Residuals};
use blr_table::{Block, Error, Method, Model, Predicted, Result, Tally, read::Table};

use super::{Drawing, remote, scatter::has_uneven_noise};

/// A row that could be predicted.
struct Row {
    prediction: Predictive,
    actual: f64,
    count: f64,
}

/// Gives `map` the rows of each block on the thread pool, and `consume` its results in order.
fn walk<T: Send>(
    model: &Model,
    table: &Table,
    method: Method,
    map: impl Fn(&mut dyn Iterator<Item = Row>) -> T + Sync,
    mut consume: impl FnMut(T),
) -> Result<Tally> {
    let predict = |block: Block, predicted: Predicted| {
        let predictions = predicted.each();
        let (targets, weights) = (block.actuals(), block.weights());
        let mut rows = predictions.iter().enumerate().filter_map(|(row, prediction)| {
            let count = weights.of(row).count;
            Some(Row { prediction: (*prediction)?, actual: targets[row], count })
        });
        Ok((predictions.iter().any(Option::is_some), map(&mut rows)))
    };
    let mut any = false;
    let take = |(some, mapped): (bool, T)| {
        any |= some;
        consume(mapped);
        Ok(())
    };
    let (tally, _) = model.walk_predicted(table, method, predict, take)?;
    let why = "no row can be predicted from the others, so there is nothing to draw; fit more rows";
    any.then_some(tally).ok_or_else(|| Error::Unsuitable(why.into()))
}

/// Says under a figure how its rows were predicted.
fn sourced(figure: Figure, drawing: &Drawing, tally: &Tally) -> Figure {
    let source = match drawing.method {
        Method::LeaveOneOut => "Each row is predicted from all the others.",
        Method::HeldOut => "The rows are held out: the model has not learned them.",
    };
    let cautions = tally.cautions().into_iter();
    let notes = cautions.map(|note| format!("Note: {}.", note.worded(drawing.wording)));
    notes.fold(figure.note(source), Figure::note)
}

pub(super) fn residuals(model: &Model, table: &Table, drawing: &Drawing) -> Result<Figure> {
    let (mut residuals, is_uneven) = (Residuals::new(), has_uneven_noise(model));
    let (is_robust, mut left_out) = (remote::is_robust(model), 0);
    let figures = |Row { actual, prediction, .. }| {
        let is_drawn = !(is_robust && remote::is_remote(actual, &prediction));
        is_drawn.then(|| [actual, prediction.mean(), prediction.observation().scale()])
    };
    let gather = |rows: Vec<Option<[f64; 3]>>| {
        left_out += rows.iter().filter(|row| row.is_none()).count() as u64;
        for [actual, mean, scale] in rows.into_iter().flatten() {
            // Raw residuals would show a spread that the model already allows for as a fault.
            if is_uneven {
                residuals.push_standardized(actual, mean, scale);
            } else {
                residuals.push(actual, mean);
            }
        }
    };
    let tally = walk(model, table, drawing.method, |rows| rows.map(figures).collect(), gather)?;
    let figure =
        sourced(Figure::residuals(&model.design().target_name(), &residuals), drawing, &tally);
    let standardized = "Each residual is divided by the scale of its own prediction.";
    let notes = [is_uneven.then(|| standardized.to_owned()), remote::note(left_out)];
    Ok(notes.into_iter().flatten().fold(figure, Figure::note))
}

pub(super) fn calibration(model: &Model, table: &Table, drawing: &Drawing) -> Result<Figure> {
    let count = |rows: &mut dyn Iterator<Item = Row>| {
        let mut counts = blr::Calibration::default();
        rows.for_each(|row| counts.add(&row.prediction, row.actual, row.count));
        counts
    };
    let mut calibration = Calibration::new();
    let tally = walk(model, table, drawing.method, count, |counts| {
        for (bin, &count) in counts.bins().iter().enumerate() {
            calibration.push_repeated((bin as f64 + 0.5) / blr::Calibration::BINS as f64, count);
        }
    })?;
    Ok(sourced(Figure::calibration(&calibration), drawing, &tally))
}
