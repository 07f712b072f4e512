//! A prior to and from its saved form. Its numbers are checked when it is first used.

use super::normal::{Normal, Spread};
use super::{Kind, Prior};
use crate::error::Result;
use crate::linalg::Matrix;
use crate::schema::{self, PriorKind, Triangle, saved_as};

saved_as!(Prior, schema::Prior);
saved_as!(Normal, schema::Normal);

impl Prior {
    pub(crate) fn save(&self) -> schema::Prior {
        let kind = match self.kind {
            Kind::Auto => PriorKind::Adaptive,
            Kind::Ridge => PriorKind::Ridge,
            Kind::Ard => PriorKind::Ard,
            Kind::Flat => PriorKind::Flat,
            Kind::Gaussian(ref normal) => PriorKind::Gaussian(normal.save()),
            Kind::Conjugate { ref normal, shape, scale } => {
                PriorKind::Conjugate { normal: normal.save(), shape, scale }
            }
        };
        schema::Prior { kind, intercept: self.intercept, noise_precision: self.noise_precision }
    }

    pub(crate) fn restore(saved: schema::Prior) -> Result<Self> {
        let kind = match saved.kind {
            PriorKind::Adaptive => Kind::Auto,
            PriorKind::Ridge => Kind::Ridge,
            PriorKind::Ard => Kind::Ard,
            PriorKind::Flat => Kind::Flat,
            PriorKind::Gaussian(normal) => Kind::Gaussian(Normal::restore(normal)?),
            PriorKind::Conjugate { normal, shape, scale } => {
                Kind::Conjugate { normal: Normal::restore(normal)?, shape, scale }
            }
        };
        Ok(Self { kind, intercept: saved.intercept, noise_precision: saved.noise_precision })
    }
}

impl Normal {
    fn save(&self) -> schema::Normal {
        let spread = match self.spread.clone() {
            Spread::Tuned => schema::Spread::Tuned,
            Spread::Precision(precision) => schema::Spread::Precision(precision),
            Spread::Variances(variances) => schema::Spread::Variances(variances),
            Spread::Covariance(matrix) => {
                schema::Spread::Covariance((matrix.rows(), matrix.columns(), matrix.into_vec()))
            }
            Spread::Root(root) => schema::Spread::Root(Triangle::of(&root)),
        };
        schema::Normal { mean: self.mean.clone(), spread }
    }

    fn restore(saved: schema::Normal) -> Result<Self> {
        let spread = match saved.spread {
            schema::Spread::Tuned => Spread::Tuned,
            schema::Spread::Precision(precision) => Spread::Precision(precision),
            schema::Spread::Variances(variances) => Spread::Variances(variances),
            schema::Spread::Covariance((rows, columns, values)) => {
                Spread::Covariance(Matrix::from_columns(values, rows, columns)?)
            }
            schema::Spread::Root(root) => Spread::Root(root.restore()?),
        };
        Ok(Self { mean: saved.mean, spread })
    }
}
