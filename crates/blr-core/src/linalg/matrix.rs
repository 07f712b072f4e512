//! An owned matrix, and borrowed views that backends wrap without copying.

use std::ops::{Index, IndexMut, Range};

use aligned_vec::{AVec, ConstAlign};

use super::{Algebra, Stepwise, checkpoint};
use crate::error::{Error, Result, expect_length};

/// Values that start on a cache line, so that no vector load straddles two.
pub(super) type Aligned = AVec<f64, ConstAlign<64>>;

pub(super) fn aligned_zeros(length: usize) -> Aligned {
    let _room = checkpoint::room(length);
    let mut values = Aligned::with_capacity(64, length);
    while values.len() < length {
        checkpoint::pass();
        values.resize(length.min(values.len() + checkpoint::FRESH), 0.0);
    }
    values
}

/// How a matrix lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Each column is contiguous.
    ColumnMajor,
    /// Each row is contiguous.
    RowMajor,
}

/// An owned matrix, stored by columns. Index it with `(row, column)`.
#[derive(Debug, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    values: Vec<f64>,
}

impl Matrix {
    /// The most entries (8 GiB of them) in a matrix whose size a user picks: draws, joint scales, a window.
    pub const MAX_ENTRIES: usize = 1 << 30;

    /// Returns a matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let _room = checkpoint::room(rows * columns);
        Self { rows, columns, values: vec![0.0; rows * columns] }
    }

    /// Returns the matrix whose entries are `entry(row, column)`.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Self {
        let _room = checkpoint::room(rows * columns);
        let mut values = Vec::with_capacity(rows * columns);
        for column in 0..columns {
            checkpoint::pass();
            values.extend((0..rows).map(|row| entry(row, column)));
        }
        Self { rows, columns, values }
    }

    /// Takes `values`, one column after another.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`] if there are not `rows · columns` values.
    pub fn from_columns(values: Vec<f64>, rows: usize, columns: usize) -> Result<Self> {
        expect_length("values", rows.saturating_mul(columns), values.len())?;
        Ok(Self { rows, columns, values })
    }

    pub(crate) fn expect_size(rows: usize, columns: usize) -> Result<()> {
        if rows.max(1).saturating_mul(columns.max(1)) > Self::MAX_ENTRIES {
            return Err(Error::TooLarge { rows, columns, limit: Self::MAX_ENTRIES });
        }
        Ok(())
    }

    /// Returns the number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Returns the number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Returns one column.
    pub fn column(&self, column: usize) -> &[f64] {
        &self.values[column * self.rows..][..self.rows]
    }

    /// Returns one column, for writing.
    pub fn column_mut(&mut self, column: usize) -> &mut [f64] {
        &mut self.values[column * self.rows..][..self.rows]
    }

    pub(crate) fn identity(size: usize) -> Self {
        Self::from_fn(size, size, |row, column| f64::from(row == column))
    }

    /// Returns the squared length of each row.
    pub(crate) fn row_squares(&self) -> Vec<f64> {
        let mut squares = vec![0.0; self.rows];
        (0..self.columns).for_each(|j| super::vector::add_squares(&mut squares, self.column(j)));
        squares
    }

    pub(crate) fn columns_mut(&mut self) -> Vec<&mut [f64]> {
        self.values.chunks_exact_mut(self.rows.max(1)).collect()
    }

    /// Returns the whole of the symmetric `rowsᵀ · rows`.
    pub(crate) fn gram(algebra: &dyn Algebra, rows: MatRef<'_>) -> Self {
        let mut gram = Self::zeros(rows.columns(), rows.columns());
        Stepwise(algebra).gram(gram.view_mut(), rows);
        (0..gram.rows).for_each(|column| {
            (0..column).for_each(|row| gram[(row, column)] = gram[(column, row)])
        });
        gram
    }

    /// Returns a copy of one row.
    pub fn row(&self, row: usize) -> Vec<f64> {
        (0..self.columns).map(|column| self[(row, column)]).collect()
    }

    /// Returns the entries, one column after another.
    pub fn into_vec(self) -> Vec<f64> {
        self.values
    }

    /// Borrows the matrix.
    pub fn view(&self) -> MatRef<'_> {
        MatRef::strided(&self.values, self.rows, self.columns, self.rows, Order::ColumnMajor)
    }

    /// Borrows the matrix, for writing.
    pub fn view_mut(&mut self) -> MatMut<'_> {
        MatMut::strided(&mut self.values, self.rows, self.columns, self.rows)
    }
}

impl Clone for Matrix {
    fn clone(&self) -> Self {
        let _room = checkpoint::room(self.values.len());
        Self { values: self.values.clone(), ..*self }
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.column(column)[row]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.column_mut(column)[row]
    }
}

/// Returns where the part `inner × outer` lies, when the lanes counted by `outer` are `stride` apart.
fn span(inner: &Range<usize>, outer: &Range<usize>, stride: usize) -> Range<usize> {
    if inner.is_empty() || outer.is_empty() {
        return 0..0;
    }
    outer.start * stride + inner.start..(outer.end - 1) * stride + inner.end
}

/// A borrowed matrix in either storage order.
#[derive(Clone, Copy, Debug)]
pub struct MatRef<'a> {
    values: &'a [f64],
    rows: usize,
    columns: usize,
    stride: usize,
    order: Order,
}

impl<'a> MatRef<'a> {
    /// Borrows `values`, which hold one row after another.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`] if there are not `rows · columns` values.
    pub fn row_major(values: &'a [f64], rows: usize, columns: usize) -> Result<Self> {
        MatRef::column_major(values, columns, rows).map(MatRef::transpose)
    }

    /// Borrows `values`, which hold one column after another.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`] if there are not `rows · columns` values.
    pub fn column_major(values: &'a [f64], rows: usize, columns: usize) -> Result<Self> {
        expect_length("values", rows.saturating_mul(columns), values.len())?;
        Ok(Self::strided(values, rows, columns, rows, Order::ColumnMajor))
    }

    pub(crate) fn strided(
        values: &'a [f64],
        rows: usize,
        columns: usize,
        stride: usize,
        order: Order,
    ) -> Self {
        Self { values, rows, columns, stride: stride.max(1), order }
    }

    /// Returns the number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Returns the number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Returns the storage order.
    pub fn order(&self) -> Order {
        self.order
    }

    /// Returns the distance between the starts of two contiguous columns or rows: at least their
    /// length, and at least 1.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Returns memory that starts at the first entry and reaches at least to the last.
    pub fn values(&self) -> &'a [f64] {
        self.values
    }

    /// Returns one entry.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> f64 {
        match self.order {
            Order::ColumnMajor => self.values[column * self.stride + row],
            Order::RowMajor => self.values[row * self.stride + column],
        }
    }

    /// Returns a column of a column-major matrix, or a row of a row-major one.
    #[inline]
    pub fn lane(&self, index: usize) -> &'a [f64] {
        let length = if self.order == Order::ColumnMajor { self.rows } else { self.columns };
        &self.values[span(&(0..length), &(index..index + 1), self.stride)]
    }

    /// Returns the transpose.
    #[must_use]
    pub fn transpose(self) -> Self {
        let order =
            if self.order == Order::ColumnMajor { Order::RowMajor } else { Order::ColumnMajor };
        Self { rows: self.columns, columns: self.rows, order, ..self }
    }

    /// Returns a rectangle of the matrix.
    ///
    /// # Panics
    ///
    /// If the rectangle reaches outside the matrix.
    #[must_use]
    pub fn part(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        assert!(rows.end <= self.rows && columns.end <= self.columns);
        let span = match self.order {
            Order::ColumnMajor => span(&rows, &columns, self.stride),
            Order::RowMajor => span(&columns, &rows, self.stride),
        };
        Self { values: &self.values[span], rows: rows.len(), columns: columns.len(), ..self }
    }

    /// Returns an owned copy.
    pub fn to_matrix(&self) -> Matrix {
        Matrix::from_fn(self.rows, self.columns, |row, column| self.get(row, column))
    }
}

/// A column-major matrix, borrowed for writing.
#[derive(Debug)]
pub struct MatMut<'a> {
    values: &'a mut [f64],
    rows: usize,
    columns: usize,
    stride: usize,
}

impl<'a> MatMut<'a> {
    pub(crate) fn strided(
        values: &'a mut [f64],
        rows: usize,
        columns: usize,
        stride: usize,
    ) -> Self {
        Self { values, rows, columns, stride: stride.max(1) }
    }

    /// Returns the number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Returns the number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Returns the distance between the starts of two columns: at least their length, and at least 1.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Returns memory that starts at the first entry and reaches at least to the last.
    pub fn into_values(self) -> &'a mut [f64] {
        self.values
    }

    /// Returns one column.
    #[inline]
    pub fn column(&mut self, column: usize) -> &mut [f64] {
        &mut self.values[span(&(0..self.rows), &(column..column + 1), self.stride)]
    }

    /// Borrows the matrix for reading.
    pub fn view(&self) -> MatRef<'_> {
        MatRef::strided(self.values, self.rows, self.columns, self.stride, Order::ColumnMajor)
    }

    /// Borrows the whole matrix for a shorter time.
    pub fn reborrow(&mut self) -> MatMut<'_> {
        MatMut { values: self.values, ..*self }
    }

    /// Borrows a rectangle of the matrix.
    ///
    /// # Panics
    ///
    /// If the rectangle reaches outside the matrix.
    pub fn part(&mut self, rows: Range<usize>, columns: Range<usize>) -> MatMut<'_> {
        assert!(rows.end <= self.rows && columns.end <= self.columns);
        let values = &mut self.values[span(&rows, &columns, self.stride)];
        MatMut { values, rows: rows.len(), columns: columns.len(), stride: self.stride }
    }

    /// Splits the matrix into the columns before `at` and the rest.
    ///
    /// # Panics
    ///
    /// If `at` is past the last column.
    pub fn split_columns(&mut self, at: usize) -> (MatMut<'_>, MatMut<'_>) {
        assert!(at <= self.columns);
        let (left, right) = self.values.split_at_mut((at * self.stride).min(self.values.len()));
        (
            MatMut { values: left, columns: at, ..*self },
            MatMut { values: right, columns: self.columns - at, ..*self },
        )
    }
}

/// Working space for one block of rows at a time.
pub(crate) struct Scratch {
    values: Aligned,
    columns: usize,
    stride: usize,
}

impl Scratch {
    pub(crate) fn new(rows: usize, columns: usize) -> Self {
        // An odd number of cache lines in each column spreads a row over all the cache's sets.
        let stride = (rows.div_ceil(8) | 1) * 8;
        Self { values: aligned_zeros(stride * columns), columns, stride }
    }

    pub(crate) fn block(&mut self, rows: usize) -> MatMut<'_> {
        assert!(rows <= self.stride);
        MatMut::strided(&mut self.values, rows, self.columns, self.stride)
    }
}
