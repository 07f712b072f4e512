//! The rows of a table, as the points of each panel of the fit.
//!
//! With one input they are drawn as they are. With several, the curve holds the other inputs at
//! typical values, and so must the points: each is its row's residual added to the panel's curve,
//! which makes it a partial residual. Where the noise differs between rows, the residual is first
//! rescaled to the noise of the panel, so that the band for observations applies to it.

use blr::Predictive;
use blr_plot::Cloud;
use blr_table::{Block, Model, Result, read::Table};

use super::{
    inputs::{self, Input, Span},
    remote,
    slices::{self, Slices, along},
};

/// Tells whether some rows are noisier than others.
pub(super) fn has_uneven_noise(model: &Model) -> bool {
    model.design().weights().is_some() || model.design().noise_basis().is_some()
}

/// Tells whether the points are partial residuals.
pub(super) fn is_adjusted(model: &Model) -> bool {
    inputs::varying(model).len() > 1
}

/// The mean, and the factor that turns a row's residual into a distance from it.
type Height = (f64, f64);

/// A panel's curve, to look heights up on: predicting every row in every panel would cost far more.
struct Lookup {
    values: Vec<f64>,
    heights: Vec<Height>,
}

impl Lookup {
    /// Returns the height on the line that is drawn, or `None` beyond its ends.
    fn between(&self, value: f64) -> Option<Height> {
        let after = self.values.partition_point(|&node| node < value);
        let (to, high) = (*self.values.get(after)?, self.heights[after]);
        if to == value {
            return Some(high);
        }
        let (from, low) = (self.values[after.checked_sub(1)?], self.heights[after - 1]);
        let share = (value - from) / (to - from);
        Some((low.0 + share * (high.0 - low.0), low.1 + share * (high.1 - low.1)))
    }
}

struct Adjuster<'a> {
    model: &'a Model,
    slices: Slices<'a>,
    /// One for each input. That of a category has every level, by its code.
    lookups: Vec<Lookup>,
}

impl<'a> Adjuster<'a> {
    fn new(model: &'a Model, inputs: &[Input]) -> Result<Self> {
        let mut adjuster = Self { model, slices: Slices::new(model), lookups: Vec::new() };
        for (input, course) in inputs.iter().zip(adjuster.slices.courses(inputs)?) {
            let levels = model.design().predictors()[input.predictor].seen.levels().len();
            let values = match input.span {
                Span::Range(..) => course.values,
                Span::Levels(_) => (0..levels).map(|code| code as f64).collect(),
            };
            let heights = adjuster.heights(input, &values)?;
            adjuster.lookups.push(Lookup { values, heights });
        }
        Ok(adjuster)
    }

    fn heights(&self, input: &Input, values: &[f64]) -> Result<Vec<Height>> {
        let points = along(input, values);
        if !has_uneven_noise(self.model) {
            return Ok(self.slices.means(&points)?.into_iter().map(|mean| (mean, 1.0)).collect());
        }
        let height = |at: Option<Predictive>| {
            at.map_or((f64::NAN, 1.0), |at| (at.mean(), at.noise().scale()))
        };
        Ok(self.slices.predictions(&points)?.into_iter().map(height).collect())
    }

    /// Returns each row's residual, in units of its own noise if that is uneven.
    fn residuals(&self, block: &Block) -> Result<Vec<f64>> {
        let targets = block.actuals().iter();
        if !has_uneven_noise(self.model) {
            let means = slices::means(self.model, block)?;
            return Ok(targets.zip(means).map(|(actual, mean)| actual - mean).collect());
        }
        let scaled = |(actual, at): (&f64, Predictive)| match at.noise().scale() {
            0.0 => 0.0,
            scale => (actual - at.mean()) / scale,
        };
        Ok(targets.zip(self.model.predict_block(block)?.iter()).map(scaled).collect())
    }

    /// Returns the partial residuals of a block's rows in each panel.
    fn adjust(&self, inputs: &[Input], block: &Block) -> Result<Vec<Vec<f64>>> {
        let residuals = self.residuals(block)?;
        let panel = |(input, lookup): (&Input, &Lookup)| {
            let (values, mut beyond) = (block.variable(input.predictor), Vec::new());
            let place = |row: usize, (mean, factor): Height| mean + factor * residuals[row];
            let look_up = |(row, &value): (usize, &f64)| match lookup.between(value) {
                Some(height) => place(row, height),
                None => {
                    beyond.push(row);
                    f64::NAN
                }
            };
            let mut adjusted: Vec<f64> = values.iter().enumerate().map(look_up).collect();
            let far: Vec<f64> = beyond.iter().map(|&row| values[row]).collect();
            for (row, height) in beyond.into_iter().zip(self.heights(input, &far)?) {
                adjusted[row] = place(row, height);
            }
            Ok(adjusted)
        };
        inputs.iter().zip(&self.lookups).map(panel).collect()
    }
}

/// Returns the points of each input's panel, and sentences on the rows that are not among them.
pub(super) fn clouds(
    model: &Model,
    table: &Table,
    inputs: &[Input],
) -> Result<(Vec<Cloud>, Vec<String>)> {
    let design = model.design();
    let adjuster = is_adjusted(model).then(|| Adjuster::new(model, inputs)).transpose()?;
    let positions = |input: &Input| {
        let Span::Levels(shown) = &input.span else { return None };
        let codes = 0..design.predictors()[input.predictor].seen.levels().len();
        Some(codes.map(|code| shown.iter().position(|&own| own == code)).collect::<Vec<_>>())
    };
    let positions: Vec<_> = inputs.iter().map(positions).collect();
    let (mut clouds, mut is_empty, mut left_out) = (vec![Cloud::new(); inputs.len()], true, 0);
    let mut unseen = 0;
    let tally = design.walk(
        table,
        |mut block| {
            design.check_targets(&block)?;
            let (new, rows) = (block.drop_new_levels(), block.rows());
            if remote::is_robust(model) {
                let predictions = model.predict_block(&block)?;
                let rows = block.actuals().iter().zip(predictions.iter());
                block.retain(&Vec::from_iter(rows.map(|(&y, at)| !remote::is_remote(y, &at))));
            }
            let adjusted = adjuster.as_ref().map(|adjuster| adjuster.adjust(inputs, &block));
            Ok((adjusted.transpose()?, [rows - block.rows(), new], block))
        },
        |(adjusted, [remote, new], block)| {
            unseen += new as u64;
            (is_empty, left_out) = (false, left_out + remote as u64);
            for (panel, cloud) in clouds.iter_mut().enumerate() {
                let heights = adjusted.as_ref().map_or(block.actuals(), |all| &all[panel]);
                let values = block.variable(inputs[panel].predictor);
                let points = values.iter().copied().zip(heights.iter().copied());
                match &positions[panel] {
                    None => cloud.extend(points),
                    Some(positions) => points
                        .filter_map(|(code, height)| Some((positions[code as usize]?, height)))
                        .for_each(|(position, height)| cloud.push_level(position, height)),
                }
            }
            Ok(())
        },
    )?;
    let notes = remote::note(left_out).into_iter().chain(super::new_levels_note(unseen)).collect();
    if is_empty { Err(design.no_rows(table, tally)) } else { Ok((clouds, notes)) }
}
