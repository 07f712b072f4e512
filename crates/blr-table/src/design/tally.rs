//! What reading a table has to report beside its rows.

use std::collections::{BTreeMap, BTreeSet};

use blr_text::{Message, at_most, counted, message, named};

use super::{Sifted, Unusual};
use crate::read::MAX_LEVELS;

/// How many rows of a table were read, and what was amiss in them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// All of them, whether or not they could be used.
    pub taken: u64,
    /// Those that were passed over because they lack a value.
    pub skipped: u64,
    /// How many of those lack each column.
    pub(crate) missing: BTreeMap<String, u64>,
    /// For each column, the first cell that was taken for a level in another letter case, and that level.
    pub(crate) respelled: Respelled,
    /// In a first fit, the levels of the columns that the formula compares, in used rows or not.
    /// No more are gathered once there are over [`MAX_LEVELS`].
    pub(super) levels: BTreeMap<String, BTreeSet<String>>,
    pub(crate) unusual: Unusual,
}

pub(crate) type Respelled = BTreeMap<String, [String; 2]>;

impl Tally {
    pub(crate) fn of(sifted: &Sifted) -> Self {
        let count = |(name, rows): &(String, Vec<usize>)| (name.clone(), rows.len() as u64);
        Self {
            taken: sifted.used.len() as u64,
            skipped: sifted.skipped,
            missing: sifted.gaps.iter().map(count).collect(),
            respelled: sifted.respelled.clone(),
            levels: sifted.compared.clone(),
            unusual: Unusual::default(),
        }
    }

    /// Returns the tally that a model's file keeps.
    pub(crate) fn saved(taken: u64, skipped: u64, missing: BTreeMap<String, u64>) -> Self {
        Self { taken, skipped, missing, ..Self::default() }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.taken = self.taken.saturating_add(other.taken);
        self.skipped = self.skipped.saturating_add(other.skipped);
        for (name, rows) in other.missing {
            let own = self.missing.entry(name).or_default();
            *own = own.saturating_add(rows);
        }
        self.add_respelled(&other.respelled);
        self.unusual.add(other.unusual);
        for (name, levels) in other.levels {
            let own = self.levels.entry(name).or_default();
            if own.len() <= MAX_LEVELS {
                own.extend(levels);
            }
        }
    }

    pub(crate) fn add_respelled(&mut self, more: &Respelled) {
        for (name, spellings) in more {
            self.respelled.entry(name.clone()).or_insert_with(|| spellings.clone());
        }
    }

    /// Adds one row of a batch.
    #[inline]
    pub(crate) fn add_row(&mut self, sifted: &Sifted, row: usize, is_skipped: bool) {
        self.taken = self.taken.saturating_add(1);
        if is_skipped {
            let lacking = sifted.gaps.iter().filter(|(_, rows)| rows.binary_search(&row).is_ok());
            self.add(Self::saved(0, 1, lacking.map(|(name, _)| (name.clone(), 1)).collect()));
        }
    }

    /// Returns what was added to `earlier` to make this.
    #[must_use]
    pub fn since(mut self, earlier: &Self) -> Self {
        (self.taken, self.skipped) = (self.taken - earlier.taken, self.skipped - earlier.skipped);
        self.missing.retain(|name, rows| {
            *rows -= earlier.missing.get(name).unwrap_or(&0);
            *rows > 0
        });
        self.respelled.retain(|name, _| !earlier.respelled.contains_key(name));
        self
    }

    /// Returns the columns that cost rows, the worst first, as in ``: 3 in `pool`, 1 in `alley` ``.
    pub(super) fn costs(&self) -> String {
        let mut columns = Vec::from_iter(&self.missing);
        columns.sort_by_key(|(_, rows)| std::cmp::Reverse(**rows));
        let costs = columns.iter().map(|(name, rows)| format!("{rows} in {}", named(name)));
        if columns.is_empty() { String::new() } else { format!(": {}", at_most(6, costs)) }
    }

    /// Says how many rows were skipped and for which columns, if any were.
    pub fn note(&self) -> Option<Message> {
        (self.skipped > 0).then(|| {
            message!(
                "skipped {} of {} for a missing value{}",
                self.skipped.to_string(),
                counted(self.taken, "row"),
                self.costs()
            )
        })
    }

    /// Says which levels were written in another letter case than the model's, if any were.
    pub fn spelling_note(&self) -> Option<Message> {
        let example = |(name, [cell, level]): (&String, &[String; 2])| {
            format!("{} as {} in {}", named(cell), named(level), named(name))
        };
        (!self.respelled.is_empty()).then(|| {
            let examples = at_most(6, self.respelled.iter().map(example));
            message!("read levels in the model's letter case, such as {examples}")
        })
    }

    /// Says which rows were unlike the fitted ones, as by a new level, and what was made of them.
    pub fn cautions(&self) -> Vec<Message> {
        self.unusual.notes().collect()
    }

    /// Returns all those notes, as far as there are any.
    pub fn notes(&self) -> Vec<Message> {
        self.note().into_iter().chain(self.spelling_note()).chain(self.cautions()).collect()
    }
}
