//! numpy's arrays as the core's rows, read where they lie, and the core's results as arrays.

use std::borrow::Cow;
use std::ops::Range;

use blr::{Block, MatRef, Matrix, Rows, checkpoint};
use numpy::ndarray::{Array2, ArrayView2, Dimension, ShapeBuilder};
use numpy::prelude::*;
use numpy::{PyArray1, PyArray2, PyArrayDescr, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyList, PyTuple};
use pyo3::{ffi, intern};

use crate::error::value_error;
use crate::threads::Size;

pub(crate) type Vector<'py> = PyReadonlyArray1<'py, f64>;
pub(crate) type NewVector<'py> = Bound<'py, PyArray1<f64>>;
pub(crate) type NewMatrix<'py> = Bound<'py, PyArray2<f64>>;

/// A matrix of features, as `blr._arrays` hands it over.
#[derive(FromPyObject)]
pub(crate) enum Features<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
    /// Compressed sparse rows: the values, their columns, where each row starts, and the width.
    Sparse(Vector<'py>, PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, usize>, usize),
}

/// [`Features`] that other threads can read.
pub(crate) enum View<'a> {
    Packed(MatRef<'a>),
    Strided(ArrayView2<'a, f64>),
    Single(ArrayView2<'a, f32>),
    Sparse(Sparse<'a>),
}

pub(crate) struct Sparse<'a> {
    values: &'a [f64],
    columns: &'a [usize],
    starts: &'a [usize],
    width: usize,
}

impl Features<'_> {
    pub(crate) fn view(&self) -> PyResult<View<'_>> {
        Ok(match self {
            Self::Double(array) => match (array.as_slice(), array.dims().into_pattern()) {
                (Ok(values), (rows, columns)) if array.is_c_contiguous() => {
                    View::Packed(MatRef::row_major(values, rows, columns).map_err(value_error)?)
                }
                (Ok(values), (rows, columns)) => {
                    View::Packed(MatRef::column_major(values, rows, columns).map_err(value_error)?)
                }
                (Err(_), _) => View::Strided(array.as_array()),
            },
            Self::Single(array) => View::Single(array.as_array()),
            Self::Sparse(values, columns, starts, width) => {
                let (values, columns) = (values.as_slice()?, columns.as_slice()?);
                View::Sparse(Sparse::new(values, columns, starts.as_slice()?, *width)?)
            }
        })
    }
}

impl View<'_> {
    pub(crate) fn dimensions(&self) -> (usize, usize) {
        match self {
            Self::Packed(matrix) => (matrix.rows(), matrix.columns()),
            Self::Strided(array) => array.dim(),
            Self::Single(array) => array.dim(),
            Self::Sparse(sparse) => (sparse.starts.len() - 1, sparse.width),
        }
    }

    pub(crate) fn size(&self) -> Size {
        let (rows, columns) = self.dimensions();
        Size::of(rows, columns)
    }
}

impl Rows for View<'_> {
    fn shape(&self) -> blr::Result<(usize, usize)> {
        Ok(self.dimensions())
    }

    fn write(&self, block: Block<'_>) {
        match self {
            Self::Packed(matrix) => block.copy_matrix(*matrix),
            Self::Strided(array) => match array.strides() {
                [_, 1] => block.copy_rows(&|row| array.row(row).to_slice().unwrap_or_default()),
                [1, _] => block
                    .copy_columns(&|column| array.column(column).to_slice().unwrap_or_default()),
                _ => block.copy_entries(|row, column| array[(row, column)]),
            },
            Self::Single(array) => block.copy_entries(|row, column| array[(row, column)].into()),
            Self::Sparse(sparse) => {
                let (first, dense) = (block.rows().start, sparse.dense(block.rows()));
                block.copy_rows(&|row| &dense[(row - first) * sparse.width..][..sparse.width]);
            }
        }
    }
}

impl<'a> Sparse<'a> {
    /// SciPy does not check a matrix that was put together by hand.
    fn new(
        values: &'a [f64],
        columns: &'a [usize],
        starts: &'a [usize],
        width: usize,
    ) -> PyResult<Self> {
        let sound = starts.is_sorted()
            && starts.last().is_some_and(|&end| end <= values.len().min(columns.len()))
            && columns.iter().all(|&column| column < width);
        if sound {
            Ok(Self { values, columns, starts, width })
        } else {
            Err(value_error("the sparse matrix has indices outside its shape"))
        }
    }

    /// Only one block is ever dense. Entries at the same place add up, as they do in SciPy.
    fn dense(&self, rows: Range<usize>) -> Vec<f64> {
        let width = self.width;
        let _room = checkpoint::room(rows.len() * width);
        let mut dense = vec![0.0; rows.len() * width];
        for row in rows.clone() {
            for entry in self.starts[row]..self.starts[row + 1] {
                dense[(row - rows.start) * width + self.columns[entry]] += self.values[entry];
            }
        }
        dense
    }
}

/// Some of the columns of a matrix.
pub(crate) struct Selected<'a, 'v> {
    matrix: &'a View<'v>,
    columns: &'a [usize],
}

impl<'a, 'v> Selected<'a, 'v> {
    pub(crate) fn new(matrix: &'a View<'v>, columns: &'a [usize]) -> blr::Result<Self> {
        let found = matrix.dimensions().1;
        match columns.iter().max() {
            Some(&last) if last >= found => {
                Err(blr::Error::WrongLength { what: "or more features", expected: last + 1, found })
            }
            _ => Ok(Self { matrix, columns }),
        }
    }
}

impl Rows for Selected<'_, '_> {
    fn shape(&self) -> blr::Result<(usize, usize)> {
        Ok((self.matrix.dimensions().0, self.columns.len()))
    }

    fn write(&self, block: Block<'_>) {
        let columns = self.columns;
        match self.matrix {
            whole if columns.iter().copied().eq(0..whole.dimensions().1) => whole.write(block),
            View::Packed(matrix) => block.copy_entries(|row, at| matrix.get(row, columns[at])),
            View::Strided(array) => block.copy_entries(|row, at| array[(row, columns[at])]),
            View::Single(array) => block.copy_entries(|row, at| array[(row, columns[at])].into()),
            View::Sparse(sparse) => {
                let (first, dense) = (block.rows().start, sparse.dense(block.rows()));
                block.copy_entries(|row, at| dense[(row - first) * sparse.width + columns[at]]);
            }
        }
    }
}

/// Returns a vector's numbers, copied only if they are not contiguous.
pub(crate) fn numbers<'a>(vector: &'a Vector<'_>) -> Cow<'a, [f64]> {
    vector.as_slice().map_or_else(|_| vector.as_array().to_vec().into(), Cow::Borrowed)
}

/// Whatever `float` takes, but for numpy's dates and durations, which it would count in ticks.
pub(crate) struct Number(pub f64);

impl FromPyObject<'_, '_> for Number {
    type Error = PyErr;

    #[inline]
    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if !value.is_instance_of::<PyFloat>() && !value.is_instance_of::<PyInt>() {
            refuse_times(&value)?;
        }
        value.extract().map(Self)
    }
}

fn refuse_times(values: &Bound<'_, PyAny>) -> PyResult<()> {
    if let Some(dtype) = values.getattr_opt(intern!(values.py(), "dtype"))?
        && dtype.cast::<PyArrayDescr>().is_ok_and(|dtype| matches!(dtype.kind(), b'm' | b'M'))
    {
        return Err(PyTypeError::new_err(format!("found {dtype} values; turn them into numbers")));
    }
    Ok(())
}

/// Reads one row of features from a list, a tuple or an array.
pub(crate) fn row(row: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
    if let Ok(list) = row.cast::<PyList>() {
        plain_floats(list).map_or_else(|| floats(list.iter()), Ok)
    } else if let Ok(tuple) = row.cast::<PyTuple>() {
        floats(tuple.iter())
    } else if let Ok(array) = row.cast::<PyArray1<f64>>()
        && let Ok(values) = array.to_vec()
    {
        Ok(values)
    } else {
        refuse_times(row)?;
        let list = row.call_method0("tolist")?.cast_into::<PyList>();
        floats(list.map_err(|_| PyTypeError::new_err("x must be one row of numbers"))?.iter())
    }
}

/// Reads a list of nothing but floats. Under the stable ABI, each reference that is counted costs two calls.
#[expect(unsafe_code, reason = "it calls Python's C interface")]
fn plain_floats(list: &Bound<'_, PyList>) -> Option<Vec<f64>> {
    let mut values = vec![0.0; list.len()];
    for (index, value) in (0..).zip(&mut values) {
        // SAFETY: the GIL is held and no Python code runs here, so the list keeps its length and its items.
        *value = unsafe {
            let item = ffi::PyList_GetItem(list.as_ptr(), index);
            (ffi::PyFloat_CheckExact(item) != 0).then(|| ffi::PyFloat_AsDouble(item))?
        };
    }
    Some(values)
}

fn floats<'py>(items: impl ExactSizeIterator<Item = Bound<'py, PyAny>>) -> PyResult<Vec<f64>> {
    let mut values = Vec::with_capacity(items.len());
    for item in items {
        values.push(item.extract().map(|Number(value)| value).map_err(|error: PyErr| {
            let (column, cause) = (values.len(), error.value(item.py()).to_string());
            PyTypeError::new_err(format!("x must be one row of numbers; column {column}: {cause}"))
        })?);
    }
    Ok(values)
}

/// Hands a matrix to numpy without a copy.
pub(crate) fn to_numpy(py: Python<'_>, matrix: Matrix) -> PyResult<NewMatrix<'_>> {
    let shape = (matrix.rows(), matrix.columns()).f();
    Ok(Array2::from_shape_vec(shape, matrix.into_vec()).map_err(value_error)?.into_pyarray(py))
}
