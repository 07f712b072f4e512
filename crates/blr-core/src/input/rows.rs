//! A matrix of features, one row for each observation.

use std::ops::Range;

use super::{Terms, copy};
use crate::error::{Result, expect_length};
use crate::linalg::{MatMut, MatRef, Matrix, Order};

/// Marks the implementations of [`Rows`] and [`Values`](super::Values) that belong to no library.
#[derive(Clone, Copy, Debug)]
pub struct Plain;

/// Rows of features. `Library` only lets a backend's crate implement this for its library's types.
///
/// A slice of numbers is one column; a slice of arrays or of vectors is a list of rows.
pub trait Rows<Library = Plain>: Sync {
    /// Returns the number of rows and the number of columns.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`](crate::Error::WrongLength) if the rows do not form a matrix.
    fn shape(&self) -> Result<(usize, usize)>;

    /// Writes the rows that `block` asks for, by one of its methods.
    fn write(&self, block: Block<'_>);

    /// Returns how the columns are grouped, if they are anything but plain columns.
    fn terms(&self) -> Option<Terms> {
        None
    }
}

/// A request for some consecutive rows. Its methods index the whole matrix.
#[derive(Debug)]
pub struct Block<'a> {
    pub(crate) first: usize,
    /// Subtracted from each row on the way in, which saves a pass over the block.
    pub(crate) origin: &'a [f64],
    pub(crate) out: MatMut<'a>,
}

impl Block<'_> {
    /// Returns the rows that are asked for.
    pub fn rows(&self) -> Range<usize> {
        self.first..self.first + self.out.rows()
    }

    /// Copies from a matrix in either order.
    pub fn copy_matrix(self, matrix: MatRef<'_>) {
        match matrix.order() {
            Order::ColumnMajor => self.copy_columns(&|column| matrix.lane(column)),
            Order::RowMajor => {
                let (values, stride) = (matrix.values(), matrix.stride());
                let row =
                    |index: usize| values.get((self.first + index) * stride..).unwrap_or_default();
                copy::rows(row, self.origin, self.out);
            }
        }
    }

    /// Copies from contiguous columns.
    pub fn copy_columns<'s>(self, column: &dyn Fn(usize) -> &'s [f64]) {
        copy::columns(column, self.rows(), self.origin, self.out);
    }

    /// Copies from contiguous rows.
    pub fn copy_rows<'s>(self, row: &dyn Fn(usize) -> &'s [f64]) {
        copy::rows(|index| row(self.first + index), self.origin, self.out);
    }

    /// Copies `entry(row, column)` one by one, for data that is not contiguous or not `f64`.
    pub fn copy_entries(mut self, entry: impl Fn(usize, usize) -> f64) {
        let rows = self.rows();
        for (j, origin) in self.origin.iter().enumerate() {
            for (out, i) in self.out.column(j).iter_mut().zip(rows.clone()) {
                *out = entry(i, j) - origin;
            }
        }
    }
}

impl Rows for MatRef<'_> {
    fn shape(&self) -> Result<(usize, usize)> {
        Ok((self.rows(), self.columns()))
    }

    fn write(&self, block: Block<'_>) {
        block.copy_matrix(*self);
    }
}

impl Rows for Matrix {
    fn shape(&self) -> Result<(usize, usize)> {
        self.view().shape()
    }

    fn write(&self, block: Block<'_>) {
        block.copy_matrix(self.view());
    }
}

/// One entry of a list of rows: a number, an array or a vector.
pub trait Row: Sync + Sized {
    /// See [`Rows::shape`].
    fn shape(list: &[Self]) -> Result<(usize, usize)>;

    /// See [`Rows::write`].
    fn write(list: &[Self], block: Block<'_>);
}

impl Row for f64 {
    fn shape(list: &[Self]) -> Result<(usize, usize)> {
        Ok((list.len(), 1))
    }

    fn write(list: &[Self], block: Block<'_>) {
        block.copy_columns(&|_| list);
    }
}

impl<const N: usize> Row for [f64; N] {
    fn shape(list: &[Self]) -> Result<(usize, usize)> {
        Ok((list.len(), N))
    }

    fn write(list: &[Self], block: Block<'_>) {
        block.copy_matrix(MatRef::strided(list.as_flattened(), list.len(), N, N, Order::RowMajor));
    }
}

impl Row for Vec<f64> {
    fn shape(list: &[Self]) -> Result<(usize, usize)> {
        let width = list.first().map_or(0, Vec::len);
        list.iter().try_for_each(|row| expect_length("values in every row", width, row.len()))?;
        Ok((list.len(), width))
    }

    fn write(list: &[Self], block: Block<'_>) {
        block.copy_rows(&|row| &list[row]);
    }
}

macro_rules! list_of_rows {
    ($([$($generics:tt)*] $list:ty),*) => {$(
        impl<$($generics)*> Rows for $list {
            fn shape(&self) -> Result<(usize, usize)> {
                T::shape(self)
            }

            fn write(&self, block: Block<'_>) {
                T::write(self, block);
            }
        }
    )*};
}

list_of_rows!([T: Row] [T], [T: Row] &[T], [T: Row] Vec<T>, [T: Row, const N: usize] [T; N]);
