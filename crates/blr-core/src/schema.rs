//! The saved form of every public type: model files, pickles and the `serde` feature all hold these.
//!
//! The names here are the format, and never change. A later format only adds variants, and keys that have a
//! default, so these types read every earlier one. Each stage converts its own types in its `saved.rs`, and
//! refuses there what does not hold together.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::linalg::Factor;

/// A key that is not known could change what a model means, so it is refused.
macro_rules! plain {
    ($($item:item)*) => {$(
        #[derive(Serialize, Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "snake_case")]
        $item
    )*};
}

/// Lets a working type be serialised as its plain one, through its `save` and `restore`.
macro_rules! saved_as {
    ($working:ident $(<$backend:ident>)?, $plain:ty) => {
        impl$(<$backend: crate::linalg::Backend>)? serde::Serialize for $working$(<$backend>)? {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.save().serialize(serializer)
            }
        }

        impl<'de $(, $backend: crate::linalg::Backend)?> serde::Deserialize<'de> for $working$(<$backend>)? {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::restore(<$plain>::deserialize(deserializer)?).map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use saved_as;

/// The rows, the columns, and the entries by columns.
pub(crate) type Matrix = (usize, usize, Vec<f64>);

/// A hash of the features, the columns of the levels, and a hash of the target.
pub(crate) type Row = (u64, Vec<usize>, u64);

plain! {
    /// Each row of an upper triangular matrix, from its diagonal on.
    pub(crate) struct Triangle(Vec<Vec<f64>>);

    pub(crate) struct Summary {
        pub tally: Tally,
        pub centre: Centre,
        pub factor: Triangle,
        pub unfaded: Option<Unfaded>,
        /// Each term lists the parts that it multiplies.
        pub terms: Option<Vec<Vec<Part>>>,
        /// While rows are few: each distinct one, and its count.
        pub distinct: Option<Vec<(Row, f64)>>,
    }

    pub(crate) struct Tally {
        pub rows: u64,
        pub count: f64,
        pub log_weight: f64,
    }

    pub(crate) struct Centre {
        pub weight: f64,
        pub origin: Vec<f64>,
        pub offset: Vec<f64>,
    }

    pub(crate) struct Unfaded {
        pub centre: Centre,
        pub squares: Vec<f64>,
        pub factor: Option<Triangle>,
    }

    pub(crate) struct Part {
        pub id: usize,
        pub width: usize,
        pub sums_to_one: bool,
        pub anchor: f64,
        /// Format 1 has none.
        pub kind: Option<PartKind>,
    }

    pub(crate) enum PartKind {
        Plain,
        Category { reference: usize },
        Spline,
        Pooled,
    }

    pub(crate) struct Prior {
        pub kind: PriorKind,
        pub intercept: bool,
        pub noise_precision: Option<f64>,
    }

    pub(crate) enum PriorKind {
        /// The `auto` prior.
        Adaptive,
        /// Format 1 called it `auto`.
        #[serde(alias = "auto")]
        Ridge,
        Ard,
        Flat,
        Gaussian(Normal),
        Conjugate { normal: Normal, shape: f64, scale: f64 },
    }

    pub(crate) struct Normal {
        pub mean: Option<Vec<f64>>,
        pub spread: Spread,
    }

    pub(crate) enum Spread {
        Tuned,
        Precision(f64),
        Variances(Vec<f64>),
        Covariance(Matrix),
        Root(Triangle),
    }

    pub(crate) struct Online {
        pub summary: Summary,
        pub state: Stream,
    }

    pub(crate) struct Stream {
        pub prior: Prior,
        pub memory: Memory,
        pub learned: u64,
        /// A cache, without which the stream would not go on bit for bit.
        pub predictor: Option<Predictor>,
        pub fresh_for: u64,
        pub scores: Scores,
        #[serde(default)]
        pub by_row: bool,
    }

    pub(crate) enum Memory {
        All,
        HalfLife(f64),
        Window(Window),
    }

    pub(crate) struct Window {
        pub capacity: usize,
        pub oldest: usize,
        pub features: Vec<f64>,
        pub targets: Vec<f64>,
        pub precisions: Vec<f64>,
        pub counts: Vec<f64>,
    }

    pub(crate) struct Scores {
        pub level: f64,
        pub count: f64,
        pub covered: f64,
        pub squared_error: f64,
        pub mean_log_density: f64,
        pub log_density_squares: f64,
    }

    pub(crate) struct Predictor {
        pub solution: Solution,
        pub count: f64,
        pub weight: f64,
        pub shrunk: bool,
        pub prior_share: f64,
        pub prior_pull: f64,
        pub cancellation: f64,
        pub tuned_to: Option<Reach>,
    }

    pub(crate) struct Reach {
        pub means: Vec<f64>,
        pub distances: Vec<f64>,
        pub residual: f64,
    }

    pub(crate) struct Solution {
        pub frame: Frame,
        pub factor: Triangle,
        pub penalty: Penalty,
        pub noise: Noise,
        #[serde(default)]
        pub open: usize,
        pub mean_weight: f64,
    }

    /// Each coordinate is its multiple of its column, less the `lower` parts `(coordinate, column, multiple)`.
    pub(crate) struct Frame {
        pub intercept: bool,
        pub origin: Vec<f64>,
        pub columns: Vec<usize>,
        /// In format 1 they are all 1.
        #[serde(default)]
        pub multiples: Vec<f64>,
        pub lower: Vec<(usize, usize, f64)>,
    }

    pub(crate) struct Penalty {
        pub root: Root,
        /// What format 1's rows hold the coefficients near.
        pub mean: Vec<f64>,
        pub noise: f64,
    }

    pub(crate) enum Root {
        /// Each row's first coordinate, its values from there on, and its target.
        Rows(Vec<(usize, Vec<f64>, f64)>),
        /// Format 1.
        Diagonal(Vec<f64>),
        /// Format 1: each column is a row.
        Transposed(Matrix),
    }

    pub(crate) enum Noise {
        Known { sd: f64 },
        Learned { divisor: f64, dof: f64 },
    }

    pub(crate) struct Reweighted {
        pub prior: Prior,
        pub summary: Summary,
        pub mean_weight: f64,
        pub tails: Option<Tails>,
        pub noise: Option<NoiseRows>,
        pub distrusted: Suspects,
        pub passes: u32,
    /// Huber's K − 1, by which a robust fit's curve is widened.
    #[serde(default)]
    pub correction: f64,
    }

    pub(crate) struct Tails {
        pub scale: f64,
        pub dof: f64,
    }

    pub(crate) struct NoiseRows {
        pub summary: Summary,
        pub origin: Vec<f64>,
    }

    pub(crate) struct Suspects {
        pub count: u64,
        pub listed: Vec<Distrusted>,
    }

    pub(crate) struct Distrusted {
        pub label: u64,
        pub trust: f64,
        pub residual: f64,
    }
}

impl Triangle {
    pub(crate) fn of(factor: &Factor) -> Self {
        Self((0..factor.size()).map(|j| factor.row(j)[j..].to_vec()).collect())
    }

    pub(crate) fn restore(self) -> Result<Factor> {
        let Self(rows) = self;
        let sound = |(j, row): (usize, &Vec<f64>)| {
            row.len() == rows.len() - j
                && row[0] >= 0.0
                && row.iter().all(|value| value.is_finite())
        };
        rows.iter().enumerate().all(sound).ok_or(Error::Inconsistent(
            "a factor is not a finite triangle with a diagonal of at least zero",
        ))?;
        let mut factor = Factor::zeros(rows.len());
        rows.iter().enumerate().for_each(|(j, row)| factor.row_mut(j)[j..].copy_from_slice(row));
        Ok(factor)
    }
}
