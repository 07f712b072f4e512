//! The sizes of the residuals in constant memory, and the Student-t that is likeliest to have made them.

use std::ops::RangeInclusive;

use statrs::function::gamma::digamma;

use crate::posterior::Tails;

/// The degrees of freedom that the noise may have.
pub(super) const TAIL_DOFS: RangeInclusive<f64> = 3.0..=200.0;

/// Returns the allowed η that is nearest to 1/`reciprocal`.
pub(super) fn tail_dof(reciprocal: f64) -> f64 {
    (1.0 / reciprocal.max(1e-9)).clamp(*TAIL_DOFS.start(), *TAIL_DOFS.end())
}

/// The exponent and the first four bits of a float's fraction name its bin, so no row needs a logarithm.
const SHIFT: u32 = 48;
const SMALLEST: f64 = 1.0 / LARGEST;
const LARGEST: f64 = (1u128 << 64) as f64;
const FIRST: u64 = SMALLEST.to_bits() >> SHIFT;
const BINS: usize = ((LARGEST.to_bits() >> SHIFT) - FIRST) as usize + 1;

/// Squared residuals, in units of a trial scale. Each is shared between the two edges of its bin so that its
/// mean is kept, which makes the fit a continuous function of the data.
#[derive(Clone, Debug)]
pub(super) struct Histogram {
    /// Each bin's count, and its sum of distances from the lower edge.
    bins: Vec<[f64; 2]>,
}

fn edge(bin: usize) -> f64 {
    f64::from_bits((FIRST + bin as u64) << SHIFT)
}

impl Histogram {
    pub(super) fn of(squares: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut bins = vec![[0.0; 2]; BINS];
        for (square, count) in squares {
            let square = if square < LARGEST { square.max(SMALLEST) } else { LARGEST };
            let index = ((square.to_bits() >> SHIFT) - FIRST) as usize;
            let bin = &mut bins[index];
            *bin = [bin[0] + count, bin[1] + count * (square - edge(index))];
        }
        Self { bins }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (own, other) in self.bins.as_flattened_mut().iter_mut().zip(other.bins.as_flattened()) {
            *own += other;
        }
    }

    /// Returns the likelihood of the residuals, with their squares multiplied by `inflation`.
    pub(super) fn likelihood(&self, inflation: f64) -> Likelihood {
        let (mut points, mut carried) = (Vec::new(), 0.0);
        for (index, &[count, distance]) in self.bins.iter().enumerate() {
            if count > 0.0 || carried > 0.0 {
                let upper = distance / (edge(index + 1) - edge(index));
                points.push((inflation * edge(index), carried + count - upper));
                carried = upper;
            }
        }
        Likelihood { count: points.iter().map(|point| point.1).sum(), points }
    }
}

/// What is known of s beforehand, in units of the trial scale.
#[derive(Clone, Copy)]
pub(super) struct ScalePrior {
    pub least: f64,
    pub most: f64,
    /// An inverse-gamma prior on s², as so many more rows with this sum of squares.
    pub count: f64,
    pub squares: f64,
}

/// Squared residuals q, each with its count.
pub(super) struct Likelihood {
    points: Vec<(f64, f64)>,
    count: f64,
}

impl Likelihood {
    fn sum(&self, term: impl Fn(f64) -> f64) -> f64 {
        self.points.iter().map(|&(square, count)| count * term(square)).sum()
    }

    /// Returns the likeliest s at η = `dof`, where Σ weight·q/s² = n. The search starts at `start`.
    pub(super) fn at_dof(&self, dof: f64, prior: ScalePrior, start: f64) -> Tails {
        let (mut low, mut high) = (2.0 * prior.least.ln(), 2.0 * prior.most.ln());
        let mut log_variance = (2.0 * start.ln()).clamp(low, high);
        for _ in 0..200 {
            let variance = log_variance.exp();
            let (mut sum, mut slope) = (prior.squares / variance, prior.squares / variance);
            for &(square, count) in &self.points {
                let share = square / (dof * variance + square);
                sum += count * (dof + 1.0) * share;
                slope += count * (dof + 1.0) * share * (1.0 - share);
            }
            // Newton's method on the logarithm of the sum, which is a straight line for Gaussian noise.
            let step = (sum / (self.count + prior.count)).ln() * sum / slope;
            if step.abs() < 1e-7 || high - low < 1e-12 {
                log_variance = (log_variance + step).max(low).min(high);
                break;
            }
            *(if step > 0.0 { &mut low } else { &mut high }) = log_variance;
            let next = log_variance + step.clamp(-8.0, 8.0);
            log_variance = if low < next && next < high { next } else { 0.5 * (low + high) };
        }
        Tails { scale: (0.5 * log_variance).exp(), dof }
    }

    /// Returns the likeliest s and η, by false position (the Illinois rule) on the slope in 1/η.
    pub(super) fn maximize(&self, prior: ScalePrior) -> Tails {
        let mut tails = self.at_dof(*TAIL_DOFS.start(), prior, 1.0);
        let mut heavy = (1.0 / tails.dof, self.slope(tails));
        if heavy.1 >= 0.0 {
            return tails;
        }
        tails = self.at_dof(*TAIL_DOFS.end(), prior, tails.scale);
        let mut light = (1.0 / tails.dof, self.slope(tails));
        if light.1 <= 0.0 {
            return tails;
        }
        let mut last_rose = None;
        for _ in 0..60 {
            let next = light.0 + (heavy.0 - light.0) * light.1 / (light.1 - heavy.1);
            let moved = (next - 1.0 / tails.dof).abs();
            tails = self.at_dof(tail_dof(next), prior, tails.scale);
            if moved < 1e-10 {
                break;
            }
            let slope = self.slope(tails);
            let (replaced, kept) =
                if slope > 0.0 { (&mut light, &mut heavy) } else { (&mut heavy, &mut light) };
            *replaced = (next, slope);
            kept.1 *= if last_rose.replace(slope > 0.0) == Some(slope > 0.0) { 0.5 } else { 1.0 };
        }
        tails
    }

    /// Returns the result of one scoring step from η = `dof`. Unlike the maximum, it never jumps between two peaks.
    pub(super) fn climb(&self, dof: f64, prior: ScalePrior) -> Tails {
        // A row's information on 1/η is at most 3/2.
        let here = self.at_dof(dof, prior, 1.0);
        let next = 1.0 / dof + (self.slope(here) / 3.0).clamp(-0.1, 0.1);
        self.at_dof(tail_dof(next), prior, here.scale)
    }

    /// Returns twice the derivative of the mean log likelihood in 1/η.
    fn slope(&self, Tails { scale, dof }: Tails) -> f64 {
        let unit = 1.0 / (dof * scale * scale);
        let rows = self.sum(|square| {
            let ratio = square * unit;
            (1.0 + 1.0 / dof) * ratio / (1.0 + ratio) - ratio.ln_1p()
        });
        let constant = digamma(0.5 * (dof + 1.0)) - digamma(0.5 * dof) - 1.0 / dof;
        -dof * dof * (constant + rows / self.count)
    }

    /// Returns how many times too short a plain reweighting step is: the sum of the weights over the curvature
    /// of the likelihood. For Student-t rows it is (η+3)/(η+1).
    pub(super) fn relaxation(&self, tails: Tails) -> f64 {
        let unit = 1.0 / (tails.scale * tails.scale);
        let weights = self.sum(|square| tails.trust(square * unit));
        let curvature = self.sum(|square| {
            tails.trust(square * unit) * (tails.dof - square * unit) / (tails.dof + square * unit)
        });
        (weights / curvature.max(0.5 * weights)).max(1.0)
    }
}
