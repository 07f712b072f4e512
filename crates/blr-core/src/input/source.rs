//! Any [`Rows`], with its type forgotten, so that the statistics are compiled once.

use std::ops::Range;

use super::{Block, Rows, Terms};
use crate::error::{Column, Error, Result, expect_length, in_range};
use crate::linalg::{MatMut, Scratch};

/// Returns how many rows of this width are worked on at a time: few enough to stay in cache, and
/// enough to pay for each pass over a p × p matrix. It is a multiple of two of the widest vectors.
pub(crate) fn block_rows(columns: usize) -> usize {
    if columns <= 16 { 240 } else { 384 }
}

/// Cuts `rows` into blocks of `size`.
pub(crate) fn blocks(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(size).map(move |first| first..(first + size).min(rows.end))
}

/// Refuses a single row of the wrong length or with a value out of range.
#[inline]
pub(crate) fn check_row(features: &[f64], expected: usize, target: f64) -> Result<()> {
    if features.len() == expected
        && features.iter().fold(in_range(target), |all, &value| all & in_range(value))
    {
        return Ok(());
    }
    expect_length("features", expected, features.len())?;
    Err(match features.iter().position(|&value| !in_range(value)) {
        Some(index) => {
            Error::BadValue { row: 0, column: Column::Feature(index), value: features[index] }
        }
        None => Error::BadValue { row: 0, column: Column::Target, value: target },
    })
}

pub(crate) struct Source<'a> {
    pub rows: usize,
    pub columns: usize,
    pub terms: Option<Terms>,
    write: Box<dyn Fn(Block<'_>) + Sync + 'a>,
}

impl<'a> Source<'a> {
    /// Wraps `matrix`, which must have `columns` columns unless it has no rows.
    pub(crate) fn new<L>(matrix: &'a (impl Rows<L> + ?Sized), columns: usize) -> Result<Self> {
        let (rows, found) = matrix.shape()?;
        if (rows, found) != (0, 0) {
            expect_length("features", columns, found)?;
        }
        Ok(Self {
            rows,
            columns,
            terms: matrix.terms(),
            write: Box::new(|block| matrix.write(block)),
        })
    }

    /// Fills `out` with the rows from `first` on, less `origin`.
    pub(crate) fn write(&self, first: usize, origin: &[f64], mut out: MatMut<'_>) {
        crate::linalg::checkpoint::pass();
        (self.write)(Block { first, origin: &origin[..self.columns], out: out.reborrow() });
    }

    /// Calls `visit(index, features)` for each of `rows`, in order.
    pub(crate) fn for_each_row(
        &self,
        rows: Range<usize>,
        mut visit: impl FnMut(usize, &[f64]) -> Result<()>,
    ) -> Result<()> {
        let size = block_rows(self.columns).min(rows.len()).max(1);
        let (mut scratch, zeros) = (Scratch::new(size, self.columns), vec![0.0; self.columns]);
        let mut features = zeros.clone();
        for rows in blocks(rows, size) {
            let mut block = scratch.block(rows.len());
            self.write(rows.start, &zeros, block.reborrow());
            let block = block.view();
            for (i, index) in rows.enumerate() {
                features.iter_mut().enumerate().for_each(|(j, value)| *value = block.get(i, j));
                visit(index, &features)?;
            }
        }
        Ok(())
    }

    /// Finds the first value out of range. Fast paths call this only once a result looks wrong.
    pub(crate) fn check(&self, targets: Option<&[f64]>) -> Result<()> {
        self.for_each_row(0..self.rows, |row, features| {
            check_row(features, self.columns, targets.map_or(0.0, |targets| targets[row])).map_err(
                |error| match error {
                    Error::BadValue { column, value, .. } => Error::BadValue { row, column, value },
                    other => other,
                },
            )
        })
    }
}
