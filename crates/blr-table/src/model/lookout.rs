//! Noticing rows to predict that are unlike the fitted ones.

use blr::Alias;
use blr_text::{named, significant};

use super::{Model, aliases::relation};
use crate::{
    design::{Block, Extent, Oddity, Unusual},
    error::Result,
};

/// A value is far if it is beyond a column's range by this share of that range. With less, new rows of the
/// same population would often be far from a short table; with more, a forecast twice as long as its history
/// would go unremarked.
const FAR: f64 = 0.5;

pub(super) struct Lookout<'a> {
    model: &'a Model,
    aliases: Vec<Alias>,
}

impl<'a> Lookout<'a> {
    pub(super) fn new(model: &'a Model) -> Result<Self> {
        Ok(Self { model, aliases: model.posterior()?.aliases() })
    }

    /// Adds to `unusual` what is so in a block whose codes are the design's.
    pub(super) fn look(&self, block: &Block, mut unusual: Unusual) -> Result<Unusual> {
        let (design, mut broken) = (&self.model.design, Vec::new());
        if !self.aliases.is_empty() {
            let found = self.model.posterior()?.broken_aliases(&design.basis().of(block));
            broken = found.map_err(|error| design.located(error, block))?;
        }
        let rows = broken.iter().enumerate().filter_map(|(row, feature)| Some((row, (*feature)?)));
        unusual.count(Oddity::BrokenAlias, rows, |(row, feature)| {
            let alias = self.aliases.iter().filter(|alias| alias.feature == feature);
            let relation: String =
                alias.map(|alias| relation(alias, &design.feature_names())).collect();
            format!("{} breaks {relation}", block.place(row))
        });
        self.far_rows(block, |row| broken.get(row).is_some_and(Option::is_some), &mut unusual);

        if let Some(weights) = design.weights() {
            let given = block.weights().precisions;
            let rows = (0..block.rows()).filter(|&row| given.is_none_or(|all| all[row] == 0.0));
            unusual.count(Oddity::NoWeight, rows, |row| {
                format!("{} lacks {}", block.place(row), named(weights))
            });
        }
        Ok(unusual)
    }

    fn far_rows(&self, block: &Block, is_noted: impl Fn(usize) -> bool, unusual: &mut Unusual) {
        let predictors = self.model.design.predictors().iter().enumerate();
        let exceeded = Vec::from_iter(predictors.filter_map(|(index, variable)| {
            let (least, greatest) = variable.seen.extent()?.range().into_inner();
            let (margin, values) = (FAR * (greatest - least), block.variable(index));
            let (near, found) = (least - margin..=greatest + margin, Extent::of(values).range());
            (!(near.contains(found.start()) && near.contains(found.end()))).then_some((
                variable,
                values,
                near,
                [least, greatest],
            ))
        }));
        let rows = (0..if exceeded.is_empty() { 0 } else { block.rows() }).filter_map(|row| {
            let beyond = exceeded.iter().find(|(_, values, near, _)| !near.contains(&values[row]));
            Some((row, beyond.filter(|_| !is_noted(row))?))
        });
        unusual.count(Oddity::Far, rows, |(row, (variable, values, _, ends))| {
            let (place, name) = (block.place(row), named(&variable.name));
            let [value, from, to] = [values[row], ends[0], ends[1]].map(|x| significant(x, 4));
            match variable.seen.is_dates() {
                true => format!("{place}: {name}"),
                false => format!("{place}: {name} is {value}, and ran from {from} to {to}"),
            }
        });
    }
}
