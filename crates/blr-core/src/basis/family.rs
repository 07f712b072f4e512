//! The families of basis functions, evaluated on a block of rows.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::linalg::elementary::{exp, sin_cos_turns};
use crate::linalg::vector::vectorized;
use crate::linalg::{MatMut, MatRef};

/// No code that stands for a missing value is a fraction.
pub(super) const NEW_LEVEL: f64 = -0.5;

type Function = dyn Fn(&[f64], &mut [f64]) + Send + Sync;

#[derive(Clone)]
pub(super) struct Closure(pub Arc<Function>);

impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Closure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("closure")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Family {
    Input {
        input: usize,
        anchor: f64,
    },
    Legendre {
        input: usize,
        degree: usize,
        range: Range<f64>,
    },
    /// `centres` holds one centre after another.
    Gaussian {
        inputs: Vec<usize>,
        centres: Vec<f64>,
        widths: Vec<f64>,
    },
    Sigmoid {
        input: usize,
        centres: Vec<f64>,
        width: f64,
    },
    Spline {
        input: usize,
        count: usize,
        range: Range<f64>,
    },
    Fourier {
        input: usize,
        harmonics: usize,
        period: f64,
    },
    Categories {
        input: usize,
        levels: usize,
        reference: usize,
    },
    Custom {
        width: usize,
        function: Closure,
    },
}

impl Family {
    pub(super) fn width(&self) -> usize {
        match self {
            Self::Input { .. } => 1,
            Self::Gaussian { inputs, centres, .. } => centres.len() / inputs.len(),
            Self::Sigmoid { centres, .. } => centres.len(),
            Self::Fourier { harmonics, .. } => harmonics.saturating_mul(2),
            Self::Legendre { degree: width, .. }
            | Self::Spline { count: width, .. }
            | Self::Categories { levels: width, .. }
            | Self::Custom { width, .. } => *width,
        }
    }

    pub(super) fn inputs_needed(&self) -> usize {
        match self {
            Self::Gaussian { inputs, .. } => {
                inputs.iter().map(|input| input.saturating_add(1)).max().unwrap_or(0)
            }
            Self::Custom { .. } => 0,
            Self::Input { input, .. }
            | Self::Legendre { input, .. }
            | Self::Sigmoid { input, .. }
            | Self::Spline { input, .. }
            | Self::Fourier { input, .. }
            | Self::Categories { input, .. } => input.saturating_add(1),
        }
    }

    /// Tells whether the two are equal but for an anchor.
    pub(super) fn same_functions(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Input { input, .. }, Self::Input { input: other, .. }) => input == other,
            _ => self == other,
        }
    }

    /// Fills `out` from the column-major `inputs`. An input that is not finite, or is no level of a
    /// category, gives features that are not finite, which whoever uses them refuses.
    pub(super) fn evaluate(&self, inputs: MatRef<'_>, out: MatMut<'_>) {
        vectorized(
            #[inline(always)]
            || self.evaluate_inline(inputs, out),
        );
    }

    #[inline(always)]
    fn evaluate_inline(&self, inputs: MatRef<'_>, mut out: MatMut<'_>) {
        match self {
            Self::Input { input, anchor } => {
                fill(out.column(0), inputs.lane(*input), |x| x - anchor)
            }
            Self::Legendre { input, range, .. } => legendre(inputs.lane(*input), range, out),
            Self::Gaussian { inputs: used, centres, widths } => {
                for (j, centre) in centres.chunks_exact(used.len()).enumerate() {
                    let out = out.column(j);
                    out.fill(0.0);
                    for ((&input, centre), width) in used.iter().zip(centre).zip(widths) {
                        let per_width = 1.0 / width;
                        for (out, &x) in out.iter_mut().zip(inputs.lane(input)) {
                            *out += nan_unless_finite(x) - 0.5 * ((x - centre) * per_width).powi(2);
                        }
                    }
                    for out in out {
                        *out = exp(*out);
                    }
                }
            }
            Self::Sigmoid { input, centres, width } => {
                for (j, centre) in centres.iter().enumerate() {
                    for (out, &x) in out.column(j).iter_mut().zip(inputs.lane(*input)) {
                        let tail = exp(nan_unless_finite(x) - (x - centre).abs() / width);
                        *out = (if x < *centre { tail } else { 1.0 }) / (1.0 + tail);
                    }
                }
            }
            Self::Spline { input, range, .. } => spline(inputs.lane(*input), range, out),
            Self::Fourier { input, harmonics, period } => {
                for harmonic in 1..=*harmonics {
                    let (mut left, mut right) = out.split_columns(2 * harmonic - 1);
                    let pairs = left.column(2 * harmonic - 2).iter_mut().zip(right.column(0));
                    for ((sine, cosine), x) in pairs.zip(inputs.lane(*input)) {
                        (*sine, *cosine) = sin_cos_turns(harmonic as f64 * x / period);
                    }
                }
            }
            Self::Categories { input, levels, .. } => {
                (0..*levels).for_each(|j| out.column(j).fill(0.0));
                for (i, &code) in inputs.lane(*input).iter().enumerate() {
                    let level = (code as usize).min(levels - 1);
                    out.column(level)[i] = if level as f64 == code { 1.0 } else { f64::NAN };
                    if code == NEW_LEVEL {
                        (0..*levels).for_each(|j| out.column(j)[i] = 1.0 / *levels as f64);
                    }
                }
            }
            Self::Custom { width, function } => {
                let (mut row, mut features) = (vec![0.0; inputs.columns()], vec![0.0; *width]);
                for i in 0..out.rows() {
                    row.iter_mut().enumerate().for_each(|(j, value)| *value = inputs.get(i, j));
                    features.fill(0.0);
                    function.0(&row, &mut features);
                    features
                        .iter()
                        .enumerate()
                        .for_each(|(j, &feature)| out.column(j)[i] = feature);
                }
            }
        }
    }
}

/// Returns zero, or NaN for an infinity, which a bounded function would otherwise take for a number.
#[inline(always)]
fn nan_unless_finite(x: f64) -> f64 {
    x * 0.0
}

#[inline(always)]
fn fill(out: &mut [f64], inputs: &[f64], function: impl Fn(f64) -> f64) {
    for (out, &x) in out.iter_mut().zip(inputs) {
        *out = function(x);
    }
}

/// Bonnet's recurrence, on Lⱼ = √(2j+1)·Pⱼ: Lⱼ = aⱼ·t·Lⱼ₋₁ − (aⱼ/aⱼ₋₁)·Lⱼ₋₂ with aⱼ = √(4j² − 1)/j.
#[inline(always)]
fn legendre(inputs: &[f64], range: &Range<f64>, mut out: MatMut<'_>) {
    let gain = |j: usize| ((4 * j * j - 1) as f64).sqrt() / j as f64;
    let (middle, per_half) = (0.5 * (range.start + range.end), 2.0 / (range.end - range.start));
    fill(out.column(0), inputs, |x| gain(1) * per_half * (x - middle));
    for j in 2..=out.columns() {
        let (done, mut rest) = out.split_columns(j - 1);
        let (done, next) = (done.view(), rest.column(0));
        let (ahead, back) = (gain(j) * per_half, gain(j) / gain(j - 1));
        if j == 2 {
            next.fill(1.0)
        } else {
            next.copy_from_slice(done.lane(j - 3))
        }
        for ((next, x), previous) in next.iter_mut().zip(inputs).zip(done.lane(j - 2)) {
            *next = ahead * (x - middle) * previous - back * *next;
        }
    }
}

#[inline(always)]
fn spline(inputs: &[f64], range: &Range<f64>, mut out: MatMut<'_>) {
    let spans = out.columns() - 3;
    let per_span = spans as f64 / (range.end - range.start);
    (0..out.columns()).for_each(|j| out.column(j).fill(0.0));
    for (i, x) in inputs.iter().enumerate() {
        let position = (x - range.start) * per_span;
        let span = (position as usize).min(spans - 1);
        let t = (position - span as f64).clamp(0.0, 1.0);
        let (s, beyond) = (1.0 - t, position - span as f64 - t);
        let outer = |t: f64| t * t * t * (1.0 / 6.0);
        let inner = |t: f64| 2.0 / 3.0 + t * t * (0.5 * t - 1.0);
        let values = [outer(s), inner(t), inner(s), outer(t)];
        let slopes = [-0.5 * s * s, t * (1.5 * t - 2.0), s * (2.0 - 1.5 * s), 0.5 * t * t];
        for k in 0..4 {
            out.column(span + k)[i] = values[k] + beyond * slopes[k];
        }
    }
}
