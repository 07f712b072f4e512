//! Levels that a model has not seen, in rows that it is to predict.

use std::str::FromStr;

use blr::Basis;
use blr_text::{message, named};
use twox_hash::XxHash64;

use super::{Block, Design, Oddity, Unusual};
use crate::error::{Error, Result};

/// What to do with a row to predict whose level the model has not seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NewLevels {
    /// Take the level for one more draw from those seen: their mean, with their spread added.
    #[default]
    Widen,
    /// Refuse the row.
    Error,
}

impl FromStr for NewLevels {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "widen" => Ok(Self::Widen),
            "error" => Ok(Self::Error),
            _ => Err(Error::Setting(message!(
                "new levels are met with `widen` or `error`, not {}",
                named(name)
            ))),
        }
    }
}

/// The new levels of a block.
#[derive(Debug, Default)]
pub(crate) struct Unseen {
    /// For each row, a hash of its new levels if it has any. It is empty if no row has.
    pub keys: Vec<Option<u64>>,
    pub unusual: Unusual,
}

impl Design {
    /// Makes the codes of `block` the design's, with [`Basis::NEW_LEVEL`] for a new level unless those are refused.
    pub(crate) fn recode(&self, block: &mut Block) -> Result<Unseen> {
        let (mut unseen, mut cells) = (Unseen::default(), Vec::new());
        if self.new_levels == NewLevels::Widen {
            for (source, codes) in block.translations(&self.variables) {
                if codes.contains(&None) && block.has_coefficients(source) {
                    let lane = block.lanes[source].iter().map(|&code| code as usize).enumerate();
                    let new = lane.filter(|&(_, code)| codes[code].is_none());
                    cells.extend(new.map(|(row, code)| (row, source, code)));
                }
            }
        }
        if !cells.is_empty() {
            cells.sort_unstable();
            unseen.keys = vec![None; block.rows()];
            for &(row, source, code) in &cells {
                let seed = unseen.keys[row].unwrap_or(0) ^ source as u64;
                unseen.keys[row] =
                    Some(XxHash64::oneshot(seed, block.levels[source][code].as_bytes()));
            }
            let rows = cells.chunk_by(|one, next| one.0 == next.0).map(|row| row[0]);
            unseen.unusual.count(Oddity::NewLevel, rows, |(row, source, code)| {
                let (level, column) = (&block.levels[source][code], &self.variables[source].name);
                format!("{}: {} in {}", block.place(row), named(level), named(column))
            });
        }
        block.recode_or(&self.variables, (!cells.is_empty()).then_some(Basis::NEW_LEVEL))?;
        Ok(unseen)
    }
}

impl Block {
    fn level_lanes(&self) -> impl Iterator<Item = &Vec<f64>> {
        let lanes = self.lanes.iter().zip(&self.layout.sources);
        lanes.filter(|(_, source)| source.is_levels).map(|(lane, _)| lane)
    }

    /// Tells whether a row has a level that the model has not seen.
    pub(crate) fn has_new_levels(&self) -> bool {
        self.level_lanes().any(|lane| lane.contains(&Basis::NEW_LEVEL))
    }

    /// Removes the rows with a level that the model has not seen, and returns how many they were.
    pub fn drop_new_levels(&mut self) -> usize {
        let rows = self.rows();
        if self.has_new_levels() {
            let is_new = |lane: &Vec<f64>, row| lane.get(row) == Some(&Basis::NEW_LEVEL);
            let is_known = |row| !self.level_lanes().any(|lane| is_new(lane, row));
            self.retain(&Vec::from_iter((0..rows).map(is_known)));
        }
        rows - self.rows()
    }
}
