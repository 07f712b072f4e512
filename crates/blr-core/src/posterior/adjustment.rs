//! What a reweighted fit changes in the posterior of its weighted rows.

use super::{Predictive, State};

/// Student-t noise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tails {
    /// s, for a row of precision weight 1.
    pub scale: f64,
    /// η.
    pub dof: f64,
}

impl Tails {
    /// Returns the weight (η+1)/(η + r²/s²) of a row, given r²/s².
    #[inline(always)]
    pub(crate) fn trust(&self, square: f64) -> f64 {
        (self.dof + 1.0) / (self.dof + square)
    }

    /// Returns the weight of a row, given its residual and its precision weight.
    #[inline]
    pub(crate) fn trust_in(&self, residual: f64, precision: f64) -> f64 {
        self.trust((residual * precision.sqrt() / self.scale).powi(2))
    }

    /// Returns (η+3)/(η+1): the weights sum to n, but carry that much less information than n Gaussian rows.
    pub(crate) fn inflation(&self) -> f64 {
        (self.dof + 3.0) / (self.dof + 1.0)
    }

    /// Returns K − 1 = (p/n)·var ψ′/(E ψ′)², where K widens the curve's spread if the coefficients are a large
    /// `share` p/n of the rows (Huber, 1973). Here ψ′ ∝ u(2u − 1), and u = η/(η + r²/s²) is Beta(η/2, ½).
    pub(crate) fn huber_correction(&self, share: f64) -> f64 {
        let factor = |j: u32| (self.dof + f64::from(2 * j)) / (self.dof + f64::from(2 * j + 1));
        let [m1, m2, m3, m4] = [1, 2, 3, 4].map(|power| (0..power).map(factor).product::<f64>());
        share * ((4.0 * m4 - 4.0 * m3 + m2) / (2.0 * m2 - m1).powi(2) - 1.0)
    }
}

/// The ways in which weights that were learned differ from weights that were given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Adjustment {
    pub tails: Option<Tails>,
    /// The share of the degrees of freedom that goes to the noise level at any one place.
    pub dof_share: f64,
    /// See [`Tails::huber_correction`].
    pub correction: f64,
}

impl Adjustment {
    pub(crate) const NONE: Self = Self { tails: None, dof_share: 1.0, correction: 0.0 };

    /// Returns the σ of the curve's spread over the noise's scale.
    fn widening(&self, tails: Tails) -> f64 {
        tails.inflation().sqrt() * (1.0 + self.correction)
    }

    fn dof(&self, dof: f64) -> f64 {
        (dof * self.dof_share).max(dof.min(1.0))
    }
}

impl State {
    /// Returns the σ of S = σ²(RᵀR)⁻¹, and its degrees of freedom.
    #[inline]
    pub(crate) fn curve_unit(&self) -> (f64, f64) {
        let (sd, dof) = self.fit.solution.unit_noise();
        let sd =
            self.adjustment.tails.map_or(sd, |tails| tails.scale * self.adjustment.widening(tails));
        (sd, self.adjustment.dof(dof))
    }

    /// Returns the scale of the noise in a row of weight 1, and its degrees of freedom.
    #[inline]
    pub(crate) fn noise_unit(&self) -> (f64, f64) {
        let (sd, dof) = self.curve_unit();
        self.adjustment.tails.map_or((sd, dof), |tails| (tails.scale, tails.dof.min(dof)))
    }

    /// Adjusts a prediction that was made as if the rows' weights had been given.
    #[inline]
    pub(crate) fn adjust(&self, mut predictive: Predictive) -> Predictive {
        predictive.curve.dof = self.adjustment.dof(predictive.curve.dof);
        predictive.noise_dof = predictive.curve.dof;
        if let Some(tails) = self.adjustment.tails {
            let multiple = tails.scale / self.fit.solution.unit_noise().0;
            predictive.curve.scale *= multiple * self.adjustment.widening(tails);
            predictive.noise_scale *= multiple;
            predictive.noise_dof = predictive.noise_dof.min(tails.dof);
        }
        predictive
    }
}
