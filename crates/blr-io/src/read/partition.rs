//! Columns that have one value in each source, which the folders around it give.

use std::collections::BTreeMap;

use super::{
    builder::{self, Builder},
    cell::{self, Missing},
    error::Problem,
    options::{Decimal, Options},
    profile::{self, Tally},
    source::{Converted, Source, Wanted},
};

/// The name and the value of each such column of one source.
pub(super) type Keys = Vec<(String, String)>;

/// Gives each source its keys as columns, unless it stores them. A key is judged by all its values.
pub(super) fn add_columns(sources: &mut [Box<dyn Source>], keys: Vec<Keys>, options: &Options) {
    let (missing, mut tallies) = (Missing::new(options), BTreeMap::<String, Tally>::new());
    for (key, value) in keys.iter().flatten() {
        tallies.entry(key.clone()).or_default().add(cell::trim(value), &missing);
    }
    let (names, tallies): (Vec<_>, Vec<_>) = tallies.into_iter().unzip();
    let profiles = profile::profiles(tallies, options, Some(Decimal::Point));
    let profiles: BTreeMap<_, _> = names.into_iter().zip(profiles).collect();
    for (source, keys) in sources.iter_mut().zip(keys) {
        let schema = source.schema_mut();
        for (key, value) in keys {
            if let Err(Problem::UnknownColumn { .. }) = schema.header.find(&key) {
                // The source has no such cells to search.
                let profile = profiles[&key].clone();
                profile.decimal.get_or_init(|| None);
                profile.date_order.get_or_init(|| None);
                schema.header.push(&key, profile.kind);
                schema.profiles.push(profile);
                schema.constants.push(cell::trim(&value).to_owned());
            }
        }
    }
}

/// The wanted columns of one source: those that it stores, and the others with their places among all.
pub(super) struct Plan {
    pub(super) stored: Vec<Wanted>,
    constant: Vec<(usize, Wanted)>,
}

impl Plan {
    pub(super) fn new(source: &dyn Source, wanted: Vec<Wanted>) -> Self {
        let is_stored = |wanted: &Wanted| wanted.column < source.schema().stored_columns();
        Self {
            stored: wanted.iter().copied().filter(is_stored).collect(),
            constant: wanted
                .into_iter()
                .enumerate()
                .filter(|(_, wanted)| !is_stored(wanted))
                .collect(),
        }
    }

    /// Adds the constant columns to a batch of the stored ones.
    pub(super) fn complete(
        &self,
        source: &dyn Source,
        (mut batch, mut error): Converted,
    ) -> Converted {
        let schema = source.schema();
        for &(place, wanted) in &self.constant {
            let Some(&line) = batch.lines.first() else { break };
            let mut builder = Builder::new(source, wanted, batch.rows());
            let cell = &schema.constants[wanted.column - schema.stored_columns()];
            let fault = builder
                .repeat(cell, batch.rows())
                .err()
                .map(|problem| builder.error(line, problem));
            let (mut column, fault) = builder::finish(source, vec![builder], vec![line], fault);
            batch.columns.insert(place, column.columns.remove(0));
            if fault.is_some() {
                batch.truncate(0);
                error = fault;
            }
        }
        (batch, error)
    }
}
