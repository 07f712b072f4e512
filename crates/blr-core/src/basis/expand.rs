//! A basis applied to rows of inputs.

use std::marker::PhantomData;

use super::Basis;
use super::family::Family;
use crate::error::{Result, expect_length, expect_within_limit, in_range};
use crate::input::{Block, Plain, Rows, Source, Terms, check_row};
use crate::linalg::vector::{self, vectorized};
use crate::linalg::{MatMut, MatRef, Matrix, Scratch};

/// The features of some rows of inputs, from [`Basis::of`].
#[derive(Debug)]
pub struct Expanded<'a, X: ?Sized, Library = Plain> {
    basis: &'a Basis,
    inputs: &'a X,
    /// Found once, since a list of vectors has to be walked for it.
    shape: Result<(usize, usize)>,
    library: PhantomData<fn() -> Library>,
}

impl<'a, L, X: Rows<L> + ?Sized> Expanded<'a, X, L> {
    pub(super) fn new(basis: &'a Basis, inputs: &'a X) -> Self {
        Self { basis, inputs, shape: inputs.shape(), library: PhantomData }
    }

    /// Returns the whole design matrix.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`](crate::Error::WrongLength) if the basis uses an input that is not there, and
    /// [`Error::BadValue`](crate::Error::BadValue) if a feature is not finite.
    pub fn to_matrix(&self) -> Result<Matrix> {
        let source = Source::new(self, self.basis.width())?;
        Matrix::expect_size(source.rows, source.columns)?;
        let mut matrix = Matrix::zeros(source.rows, source.columns);
        source.write(0, &vec![0.0; source.columns], matrix.view_mut());
        let values = matrix.view().values();
        if !vectorized(|| values.iter().fold(true, |all, &value| all & in_range(value))) {
            Source::new(&matrix, source.columns)?.check(None)?;
        }
        Ok(matrix)
    }
}

impl<L, X: Rows<L> + ?Sized> Rows for Expanded<'_, X, L> {
    fn shape(&self) -> Result<(usize, usize)> {
        let (rows, inputs) = self.shape.clone()?;
        if rows > 0 {
            self.basis.expect_inputs(inputs)?;
        }
        expect_within_limit(self.basis.width())?;
        Ok((rows, self.basis.width()))
    }

    fn write(&self, block: Block<'_>) {
        let inputs = self.shape.as_ref().map_or(0, |shape| shape.1);
        self.basis.write(inputs, &|block| self.inputs.write(block), block);
    }

    fn terms(&self) -> Option<Terms> {
        Some(self.basis.terms())
    }
}

impl Basis {
    /// Returns the features of one row of inputs.
    ///
    /// # Errors
    ///
    /// As [`Basis::write_row`].
    pub fn row(&self, inputs: &[f64]) -> Result<Vec<f64>> {
        expect_within_limit(self.width())?;
        let mut features = vec![0.0; self.width()];
        self.write_row(inputs, &mut features)?;
        Ok(features)
    }

    /// Writes the features of one row of inputs to `features`.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`](crate::Error::WrongLength) if `inputs` is too short or `features` is not as
    /// wide as the basis, and [`Error::BadValue`](crate::Error::BadValue) if a feature is not finite.
    pub fn write_row(&self, inputs: &[f64], features: &mut [f64]) -> Result<()> {
        self.expect_inputs(inputs.len())?;
        let width = features.len();
        expect_length("features", self.width(), width)?;
        self.evaluate(
            MatRef::column_major(inputs, 1, inputs.len())?,
            MatMut::strided(features, 1, width, 1),
        );
        check_row(features, width, 0.0)
    }

    fn write(&self, inputs: usize, write_inputs: &dyn Fn(Block<'_>), mut block: Block<'_>) {
        let rows = block.out.rows();
        if rows == 0 {
            return;
        }
        let is_itself = |(input, term): (usize, &Vec<usize>)| {
            term.len() == 1 && self.families[term[0]] == Family::Input { input, anchor: 0.0 }
        };
        if self.terms.len() == inputs && self.terms.iter().enumerate().all(is_itself) {
            return write_inputs(block);
        }
        let mut scratch = Scratch::new(rows, inputs);
        let mut values = scratch.block(rows);
        write_inputs(Block {
            first: block.first,
            origin: &vec![0.0; inputs],
            out: values.reborrow(),
        });
        self.evaluate(values.view(), block.out.reborrow());
        vectorized(|| {
            for (j, origin) in block.origin.iter().enumerate().filter(|(_, origin)| **origin != 0.0)
            {
                block.out.column(j).iter_mut().for_each(|value| *value -= origin);
            }
        });
    }

    fn evaluate(&self, inputs: MatRef<'_>, mut out: MatMut<'_>) {
        let (rows, mut start) = (out.rows(), 0);
        for term in &self.terms {
            let end = start + self.term_width(term);
            let mut product = out.part(0..rows, start..end);
            let mut width = self.families[term[0]].width();
            self.families[term[0]].evaluate(inputs, product.part(0..rows, 0..width));
            for family in term[1..].iter().map(|&id| &self.families[id]) {
                let mut factor = Matrix::zeros(rows, family.width());
                family.evaluate(inputs, factor.view_mut());
                multiply_out(product.reborrow(), width, &factor);
                width *= family.width();
            }
            start = end;
        }
    }
}

/// Replaces the first `width` columns of `product` by their products with each column of `factor`.
fn multiply_out(mut product: MatMut<'_>, width: usize, factor: &Matrix) {
    let (mut first, mut rest) = product.split_columns(width);
    vectorized(|| {
        for j in 0..width {
            for k in 1..factor.columns() {
                let out = rest.column((k - 1) * width + j);
                out.copy_from_slice(first.column(j));
                vector::multiply(out, factor.column(k));
            }
            vector::multiply(first.column(j), factor.column(0));
        }
    });
}
