//! Reading a whole table as blocks.

use blr_formula::literal;
use blr_text::{Remedy, listed, message};

use super::{Block, Design, Extent, Purpose, Reader, Tally};
use crate::{
    error::{Error, Result},
    read::{Batch, Table},
};

impl Design {
    /// Reads the rows of `table` that have every value and a weight above zero, in constant memory.
    /// `map` gets each block on the thread pool, and `consume` gets its results in the order of the
    /// rows. Blocks are never empty and do not depend on the number of threads.
    ///
    /// It can be called again if the table [is repeatable](Table::is_repeatable).
    ///
    /// # Errors
    ///
    /// The first error in the order of the rows: from the table, a transform that is not finite, a
    /// new level if those are [refused](crate::NewLevels), `map` or `consume`.
    pub fn walk<T: Send>(
        &self,
        table: &Table,
        map: impl Fn(Block) -> Result<T> + Sync,
        consume: impl FnMut(T) -> Result<()>,
    ) -> Result<Tally> {
        let recoded = |mut block: Block| {
            self.recode(&mut block)?;
            map(block)
        };
        self.walk_uncoded(table, recoded, consume)
    }

    /// As [`Design::walk`], with blocks whose codes are still their own.
    pub(crate) fn walk_uncoded<T: Send>(
        &self,
        table: &Table,
        map: impl Fn(Block) -> Result<T> + Sync,
        consume: impl FnMut(T) -> Result<()>,
    ) -> Result<Tally> {
        self.walk_watched(table, (|_: &Batch| (), Ok), map, consume)
    }

    /// As [`Design::walk_uncoded`]. `look` also gets each whole batch, and `note` its results in order.
    pub(crate) fn walk_watched<S: Send, T: Send>(
        &self,
        table: &Table,
        (look, mut note): (impl Fn(&Batch) -> S + Sync, impl FnMut(S) -> Result<()>),
        map: impl Fn(Block) -> Result<T> + Sync,
        mut consume: impl FnMut(T) -> Result<()>,
    ) -> Result<Tally> {
        let (reader, mut tally) = (Reader::new(self, table, Purpose::Learn, &[]), Tally::default());
        table.read(
            &reader.requests,
            |batch| {
                blr::checkpoint::pass();
                let seen = look(&batch);
                let sifted = reader.sift(batch).whole()?;
                let rows = Tally::of(&sifted);
                Ok((seen, rows, (sifted.block.rows() > 0).then(|| map(sifted.block)).transpose()?))
            },
            |(seen, rows, mapped)| {
                note(seen)?;
                tally.add(rows);
                mapped.map_or(Ok(()), &mut consume)
            },
        )?;
        Ok(tally)
    }

    /// Returns how many rows to gather before they are summarised. Each summary costs O(p³) to
    /// merge, which a few times p rows pay for; beyond that, 8 MB of them are enough.
    pub(crate) fn rows_to_gather(&self) -> usize {
        let lanes = self.layout.sources.len() + self.layout.derived.len();
        let width = self.basis.width();
        ((1 << 20) / lanes).min((width * width).max(1 << 16)).max(4 * width)
    }

    /// Reads `table` for the ranges that the formula leaves to the data.
    pub(super) fn scan_ranges(&mut self, table: &Table) -> Result<()> {
        let inputs = self.layout.ranged_inputs();
        if inputs.is_empty() {
            return Ok(());
        }
        let mut extents = vec![Extent::default(); inputs.len()];
        let mut any = false;
        let tally = self.walk_uncoded(
            table,
            |block| Ok(inputs.iter().map(|&input| Extent::of(block.input(input))).collect()),
            |more: Vec<Extent>| {
                extents.iter_mut().zip(&more).for_each(|(extent, more)| extent.merge(more));
                any = true;
                Ok(())
            },
        )?;
        if !any {
            return Err(self.no_rows(table, tally));
        }
        for (input, extent) in inputs.into_iter().zip(extents) {
            let range = extent.range().into_inner().into();
            self.ranges.insert(self.layout.inputs[input].0.clone(), range);
        }
        Ok(())
    }

    /// Explains why `table` gave no row.
    pub fn no_rows(&self, table: &Table, tally: Tally) -> Error {
        if let Err(error) = self.expect_named_levels(&tally, None) {
            return error;
        }
        let is_empty = |name: &&str| {
            table.column(name).is_ok_and(|column| column.kind == crate::read::Kind::Missing)
        };
        let names = self.variables.iter().map(|variable| variable.name.as_str());
        let empty: Vec<&str> = names.filter(is_empty).collect();
        let reason = if tally.taken == 0 {
            "has no rows".to_owned()
        } else if !empty.is_empty() {
            format!("has no usable row: no value was found in {}", listed(empty.into_iter()))
        } else if tally.skipped == tally.taken {
            format!(
                "has no usable row, since each lacks a value{}; leave out such a column",
                tally.costs()
            )
        } else {
            format!(
                "has no usable row: each has a weight of zero or lacks a value{}",
                tally.costs()
            )
        };
        Error::Unsuitable(message!("{} {reason}", table.name()))
    }

    /// Refuses the targets and the counts of rows that are only scored, as a fit would.
    pub fn check_targets(&self, block: &Block) -> Result<()> {
        let (targets, counts) = (block.targets(), block.weights().counts.unwrap_or_default());
        let bad_target =
            targets.iter().position(|target| target.abs() > blr::MAX_VALUE).map(|row| {
                blr::Error::BadValue { row, column: blr::Column::Target, value: targets[row] }
            });
        let bad_count = counts.iter().position(|count| !(0.0..=blr::MAX_WEIGHT).contains(count));
        let bad_count =
            bad_count.map(|row| blr::Error::BadWeight { row, kind: "count", value: counts[row] });
        bad_target.or(bad_count).map_or(Ok(()), |error| Err(self.located(error, block)))
    }

    /// Returns an error of the statistics with its features called by their names.
    pub fn named(&self, error: blr::Error) -> Error {
        error.with_names(&self.feature_names()).into()
    }

    /// As [`Design::named`], and with a row of `block` called by its file and line.
    pub fn located(&self, error: blr::Error, block: &Block) -> Error {
        match error.with_names(&self.feature_names()) {
            blr::Error::BadValue { row, column, value } if row < block.rows() => {
                let size = if value.is_finite() { literal(value) } else { "too large".to_owned() };
                let reason = message!(
                    "{column} is {size}, beyond the limit of ±1e100; fix the row, rescale the \
                     column, or pass {} for a number that stands for no value",
                    Remedy::AnyMissing
                );
                Error::row(block.place(row), reason)
            }
            blr::Error::BadWeight { row, kind, value } if row < block.rows() => {
                let mut place = block.place(row);
                let column = if kind == "count" { self.counts() } else { self.weights() };
                place.column = column.map(str::to_owned);
                let value = literal(value);
                Error::row(place, format!("a {kind} must be from 0 to 1e40, and this is {value}"))
            }
            error => error.into(),
        }
    }
}
