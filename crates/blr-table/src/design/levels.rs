//! The levels of a column: their order, their spellings, and those that a formula names.

use blr_formula::nearest;
use blr_text::{Message, listed, message, named};
use foldhash::{HashMap, HashSet};

use super::{Design, Tally};
use crate::{
    error::{Error, Result},
    read::MAX_LEVELS,
};

/// What comes before sorted order. The first level is the one that the others are measured against.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Order {
    /// The level that `ref=` gave, or that came first in the first fit.
    pub reference: Option<String>,
    /// The levels of a categorical, as its table declared them.
    pub declared: Vec<String>,
}

impl Order {
    /// Puts the reference first, then the declared levels, then the rest, as numbers if all are numbers.
    pub(super) fn sort(&self, levels: &mut [(String, u64)]) {
        let number = |level: &(String, u64)| level.0.parse().ok().filter(|x: &f64| x.is_finite());
        levels.sort_unstable();
        if levels.iter().all(|level| number(level).is_some()) {
            levels.sort_by(|a, b| number(a).unwrap_or(0.0).total_cmp(&number(b).unwrap_or(0.0)));
        }
        let places: HashMap<&String, usize> = self.declared.iter().zip(0..).collect();
        levels.sort_by_key(|(level, _)| {
            (Some(level) != self.reference.as_ref(), *places.get(level).unwrap_or(&usize::MAX))
        });
    }
}

/// Some levels, to be found in any letter case.
#[derive(Debug, Default)]
pub(super) struct Spellings {
    exact: HashSet<String>,
    /// By their lower case. It is `None` where two levels share it.
    folded: HashMap<String, Option<String>>,
}

impl Spellings {
    pub(super) fn of<'a>(levels: impl IntoIterator<Item = &'a str>) -> Self {
        let mut spellings = Self::default();
        levels.into_iter().for_each(|level| spellings.add(level));
        spellings
    }

    pub(super) fn add(&mut self, level: &str) {
        if self.exact.insert(level.to_owned()) {
            let entry = self.folded.entry(level.to_lowercase());
            entry.and_modify(|one| *one = None).or_insert_with(|| Some(level.to_owned()));
        }
    }

    /// Tells whether `cell` is one of the levels, as it is or respelled.
    pub(super) fn knows(&self, cell: &str) -> bool {
        self.exact.contains(cell) || self.respelling(cell).is_some()
    }

    /// Returns the one level that `cell` differs from only in letter case, unless it is a level itself.
    pub(super) fn respelling(&self, cell: &str) -> Option<&str> {
        if self.exact.is_empty() || self.exact.contains(cell) {
            return None;
        }
        self.folded.get(&cell.to_lowercase())?.as_deref()
    }

    /// Tells whether no other level differs from `level` only in letter case.
    pub(super) fn is_alone(&self, level: &str) -> bool {
        self.folded.get(&level.to_lowercase()).is_some_and(Option::is_some)
    }
}

impl Design {
    /// Ends a first fit. From now on each column of categories is one whatever a later table holds,
    /// and keeps its reference.
    pub(crate) fn settle(&mut self) {
        self.inferred.clear();
        self.keep_references();
    }

    /// Keeps the first level of each column first, whatever levels come later.
    pub(crate) fn keep_references(&mut self) {
        for variable in &mut self.variables {
            let first = variable.seen.levels().first().map(|level| level.0.clone());
            variable.order.reference = variable.order.reference.take().or(first);
        }
    }

    /// Refuses a level that the formula names and the rows of a first fit lack. A shard, which is
    /// fitted `like` another model, need not hold them all.
    pub(crate) fn expect_named_levels(&self, tally: &Tally, like: Option<&Self>) -> Result<()> {
        let is_alike = |name: &str, level: &str| {
            let mut variables = like.iter().flat_map(|like| like.variables.iter().enumerate());
            variables.any(|(source, variable)| {
                variable.name.to_lowercase() == name.to_lowercase()
                    && like.is_some_and(|like| like.spellings(source).exact.contains(level))
            })
        };
        let compared = self.layout.compared.iter().filter_map(|(source, level)| {
            let held = tally.levels.get(&self.variables[*source].name)?;
            (held.len() <= MAX_LEVELS)
                .then(|| (*source, level, held.iter().map(String::as_str).collect()))
        });
        let references = self.variables.iter().enumerate().filter_map(|(source, variable)| {
            Some((source, variable.order.reference.as_ref()?, variable.level_names().collect()))
        });
        for (source, level, held) in compared.chain(references) {
            let (name, held): (_, Vec<&str>) = (&self.variables[source].name, held);
            if !(held.is_empty() || held.contains(&level.as_str()) || is_alike(name, level)) {
                return Err(Error::Unsuitable(absent(name, level, &held)));
            }
        }
        Ok(())
    }

    /// Says which levels that the formula names have not occurred, as they may not in a stream or a shard.
    pub(crate) fn level_notes(&self) -> impl Iterator<Item = Message> {
        self.variables.iter().enumerate().flat_map(|(source, variable)| {
            let held: Vec<&str> = variable.level_names().collect();
            // A level that gives a weight of zero is never learned.
            let is_weighing = self.layout.weighing.contains(&source);
            let named = self.named_levels(source).filter(|level| !held.contains(level));
            let named = named.filter(|_| !held.is_empty() && !is_weighing);
            named.map(|level| absent(&variable.name, level, &held)).collect::<Vec<_>>()
        })
    }

    fn named_levels(&self, source: usize) -> impl Iterator<Item = &str> {
        let reference = self.variables[source].order.reference.as_deref();
        self.layout.compared_in(source).chain(reference)
    }

    /// Returns the levels that a source has held, and those that the formula names.
    pub(super) fn spellings(&self, source: usize) -> Spellings {
        Spellings::of(self.variables[source].level_names().chain(self.named_levels(source)))
    }
}

fn absent(column: &str, level: &str, held: &[&str]) -> Message {
    let advice = match nearest(level, held.iter().copied()) {
        Some(near) => format!("did you mean {}?", named(near)),
        None => format!("its levels are {}", listed(held.iter().copied())),
    };
    message!("no row has the level {} in {}; {advice}", named(level), named(column))
}
