//! Rows that lie where the fitted ones say little, counted for a note.

use std::collections::BTreeMap;

use blr_text::{Message, Remedy, counted, message};

/// What sets a row apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Oddity {
    NewLevel,
    BrokenAlias,
    Far,
    OutsideBasis,
    NoWeight,
}

/// For each oddity, how many rows have it, and the first of them in words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Unusual(BTreeMap<Oddity, (u64, String)>);

impl Unusual {
    /// Counts `rows`, and describes the first if it is the first of all.
    pub(crate) fn count<T>(
        &mut self,
        oddity: Oddity,
        mut rows: impl Iterator<Item = T>,
        describe: impl FnOnce(T) -> String,
    ) {
        if let Some(first) = rows.next() {
            self.0.entry(oddity).or_insert_with(|| (0, describe(first))).0 +=
                1 + rows.count() as u64;
        }
    }

    /// Adds the counts of later rows.
    pub(crate) fn add(&mut self, later: Self) {
        for (oddity, (rows, first)) in later.0 {
            self.0.entry(oddity).or_insert((0, first)).0 += rows;
        }
    }

    pub(crate) fn has_new_levels(&self) -> bool {
        self.0.contains_key(&Oddity::NewLevel)
    }

    pub(crate) fn notes(&self) -> impl Iterator<Item = Message> {
        self.0.iter().map(|(oddity, (rows, first))| {
            let rows = counted(*rows, "row");
            match oddity {
                Oddity::NewLevel => message!(
                    "widened {rows} with a level that the model has not seen ({first}): such a \
                     level is one more draw from those seen; {} refuses it",
                    Remedy::RefuseNewLevels
                ),
                Oddity::BrokenAlias => message!(
                    "widened {rows} unlike any fitted one ({first}): the data say nothing of what \
                     happens there"
                ),
                Oddity::Far => message!(
                    "predicted {rows} far outside the fitted ones ({first}): the intervals there \
                     take the formula on trust"
                ),
                Oddity::OutsideBasis => message!(
                    "learned {rows} outside the range of a basis ({first}), where the curve cannot \
                     follow them; fit all the rows again, or give the term a wider from= and to="
                ),
                Oddity::NoWeight => message!(
                    "gave the mean weight to {rows} without one ({first}); add it for intervals \
                     that follow each row's own noise"
                ),
            }
        })
    }
}
