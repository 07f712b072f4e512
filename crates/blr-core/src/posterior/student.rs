//! The Student-t distribution, which is Gaussian at infinite degrees of freedom.
//!
//! statrs's `StudentsT` loses digits at the degrees of freedom of a large fit, and its quantile is too slow for
//! an interval on every row of a stream. Its incomplete beta function serves wherever that is accurate.

use std::cell::RefCell;
use std::f64::consts::{FRAC_1_SQRT_2, PI, SQRT_2};

use statrs::function::{beta::checked_beta_reg, erf::erfc_inv};

use crate::error::{Result, expect_setting};

/// The two ends of an interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
}

impl Interval {
    /// Tells whether `value` is inside.
    pub fn contains(&self, value: f64) -> bool {
        (self.lower..=self.upper).contains(&value)
    }
}

/// The distribution of one number: `mean + scale · t`, where t is Student's with `dof` degrees of freedom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Student {
    pub(crate) mean: f64,
    pub(crate) scale: f64,
    pub(crate) dof: f64,
}

impl Student {
    /// Returns the centre.
    #[inline]
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// Returns the scale, which for a Gaussian is the standard deviation.
    #[inline]
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// Returns the degrees of freedom ν, which are infinite for a Gaussian.
    #[inline]
    pub fn dof(&self) -> f64 {
        self.dof
    }

    /// Returns the standard deviation, scale · √(ν/(ν − 2)). That is infinite at ν ≤ 2, so under about ν = 4
    /// it is the half-width of the 95% interval over 1.96, which is then the smaller.
    #[inline]
    pub fn sd(&self) -> f64 {
        if self.scale == 0.0 { 0.0 } else { self.scale * sd_per_scale(self.dof) }
    }

    /// Returns the central interval that holds `level` of the probability. For many, keep a [`Level`].
    ///
    /// # Errors
    ///
    /// [`Error::BadSetting`](crate::Error::BadSetting) unless `level` is between 0 and 1.
    pub fn interval(&self, level: f64) -> Result<Interval> {
        Ok(Level::new(level)?.interval(self))
    }

    /// Returns the value below which `probability` lies.
    ///
    /// # Errors
    ///
    /// [`Error::BadSetting`](crate::Error::BadSetting) unless `probability` is between 0 and 1.
    pub fn quantile(&self, probability: f64) -> Result<f64> {
        let tail = expect_probability("the probability", probability)?.min(1.0 - probability);
        let interval = Level::with_tail(tail).interval(self);
        Ok(if probability < 0.5 { interval.lower } else { interval.upper })
    }

    /// Returns the probability of at most `value`.
    pub fn cdf(&self, value: f64) -> f64 {
        let tail = if self.scale == 0.0 {
            0.0
        } else {
            upper_tail((value - self.mean).abs() / self.scale, self.dof)
        };
        if value < self.mean { tail } else { 1.0 - tail }
    }

    /// Returns the logarithm of the density at `value`.
    #[inline]
    pub fn log_density(&self, value: f64) -> f64 {
        if self.scale == 0.0 {
            return if value == self.mean { f64::INFINITY } else { f64::NEG_INFINITY };
        }
        standard_log_density((value - self.mean) / self.scale, self.dof) - self.scale.ln()
    }
}

#[inline]
pub(super) fn sd_per_scale(dof: f64) -> f64 {
    /// From here on the true one is the smaller.
    const ENOUGH_DOF: f64 = 5.0;
    let exact = if dof > 2.0 { (1.0 + 2.0 / (dof - 2.0)).sqrt() } else { f64::INFINITY };
    if dof < ENOUGH_DOF { exact.min(width_over_gaussian(dof)) } else { exact }
}

/// Returns how many times as wide as a Gaussian's the 95% interval is.
#[cold]
fn width_over_gaussian(dof: f64) -> f64 {
    thread_local! {
        /// It remembers its last quantiles, which a robust fit asks for at every row.
        static LEVEL: RefCell<Level> = RefCell::new(Level::with_tail(0.025));
    }
    LEVEL.with_borrow_mut(|level| level.multiple(dof).min(1e100) / level.series[0])
}

fn expect_probability(name: &'static str, value: f64) -> Result<f64> {
    expect_setting(name, value, value > 0.0 && value < 1.0, "between 0 and 1")
}

#[inline]
fn standard_log_density(t: f64, dof: f64) -> f64 {
    const LOG_ROOT_TAU: f64 = 0.918_938_533_204_672_8;
    // Stirling's series, where the difference of two large log gammas would cancel.
    let (x, square) = (1.0 / dof, t * t);
    let at_zero = if dof >= 40.0 {
        -LOG_ROOT_TAU
            - x * (1.0 / 4.0 - x * x * (1.0 / 24.0 - x * x * (1.0 / 20.0 - x * x * (17.0 / 112.0))))
    } else {
        libm::lgamma(0.5 * (dof + 1.0)) - libm::lgamma(0.5 * dof) - 0.5 * (dof * PI).ln()
    };
    let fall = match square * x {
        _ if dof.is_infinite() => square,
        ratio if ratio.is_finite() => (dof + 1.0) * ratio.ln_1p(),
        _ => (dof + 1.0) * (2.0 * t.abs().ln() - dof.ln()),
    };
    at_zero - 0.5 * fall
}

/// Returns P(T > t) for t ≥ 0.
fn upper_tail(t: f64, dof: f64) -> f64 {
    let normal = |z: f64| 0.5 * libm::erfc(z * FRAC_1_SQRT_2);
    if dof.is_infinite() {
        return normal(t);
    }
    let square = t * t;
    if dof >= 300.0 && square < 0.05 * dof {
        // Wallace's (1959) normalising transform, as in Hill's Algorithm 395,
        // whose next term is under 1e-13 of the tail wherever that is
        // above 1e-4. The incomplete beta function is slow here, and loses digits to its log gammas.
        let (y, b) = ((dof - 0.5) * (square / dof).ln_1p(), 48.0 * (dof - 0.5).powi(2));
        return normal(
            y.sqrt()
                * (1.0 + (y + 3.0) / b
                    - (((4.0 * y + 33.0) * y + 240.0) * y + 855.0) / (10.0 * b * b)),
        );
    }
    let beta = |a, b, x| checked_beta_reg(a, b, x).unwrap_or(f64::NAN);
    if square < 1.0 {
        0.5 - 0.5 * beta(0.5, 0.5 * dof, square / (dof + square))
    } else if square < 1e14 * dof {
        0.5 * beta(0.5 * dof, 0.5, dof / (dof + square))
    } else if t.is_finite() {
        (standard_log_density(t, dof) + t.ln()).exp() / dof
    } else {
        1.0 / t
    }
}

/// The terms gₖ of the Cornish-Fisher series t = z + Σ gₖ(z)/νᵏ (Abramowitz and Stegun, 26.7.5, carried
/// further): each is z times a polynomial in z², from its highest power down, over a denominator.
const SERIES: [(f64, &[f64]); 8] = [
    (4., &[1., 1.]),
    (96., &[5., 16., 3.]),
    (384., &[3., 19., 17., -15.]),
    (92160., &[79., 776., 1482., -1920., -945.]),
    (122880., &[9., 113., 310., -594., -255., 5985.]),
    (185794560., &[1065., 15448., 48821., -82440., 616707., 6667920., 2463615.]),
    (743178240., &[339., 6891., 41107., 113891., 1086849., 5639193., -18226215., -111486375.]),
    (
        356725555200.,
        &[
            9159.,
            296624.,
            3393364.,
            16657824.,
            27817290.,
            -591760080.,
            -9178970220.,
            -42618441600.,
            -14223634425.,
        ],
    ),
];

/// The level of an interval, made ready for use on many distributions.
#[derive(Clone, Debug)]
pub struct Level {
    level: f64,
    tail: f64,
    /// z, then each gₖ(z).
    series: [f64; 9],
    /// From here on the series is good to thirteen digits.
    least_dof: f64,
    /// The last two quantiles that had to be searched for, by their degrees of freedom.
    recent: [(f64, f64); 2],
}

impl Level {
    /// Prepares intervals that hold `level` of the probability.
    ///
    /// # Errors
    ///
    /// [`Error::BadSetting`](crate::Error::BadSetting) unless `level` is between 0 and 1.
    pub fn new(level: f64) -> Result<Self> {
        Ok(Self { level, ..Self::with_tail(0.5 * (1.0 - expect_probability("the level", level)?)) })
    }

    fn with_tail(tail: f64) -> Self {
        let z = SQRT_2 * erfc_inv(2.0 * tail);
        let mut series = [z; 9];
        for (term, (denominator, powers)) in series[1..].iter_mut().zip(SERIES) {
            *term *= powers.iter().fold(0.0, |sum, power| sum * z * z + power) / denominator;
        }
        Self {
            level: 1.0 - 2.0 * tail,
            tail,
            series,
            least_dof: 20.0 + 5.0 * z * z,
            recent: [(f64::NAN, 0.0); 2],
        }
    }

    /// Returns the level.
    pub fn value(&self) -> f64 {
        self.level
    }

    /// Returns the central interval of `distribution`. It is always finite.
    #[inline]
    pub fn interval(&mut self, distribution: &Student) -> Interval {
        let half = (self.multiple(distribution.dof) * distribution.scale).min(0.5 * f64::MAX);
        Interval { lower: distribution.mean - half, upper: distribution.mean + half }
    }

    /// Tells whether that interval holds `value`. No t interval is narrower than the Gaussian one, which
    /// settles most cases at once.
    #[inline]
    pub fn covers(&mut self, distribution: &Student, value: f64) -> bool {
        (value - distribution.mean).abs() < self.series[0] * distribution.scale
            || self.interval(distribution).contains(value)
    }

    #[inline]
    fn multiple(&mut self, dof: f64) -> f64 {
        if let Some(&(_, multiple)) = self.recent.iter().find(|recent| recent.0 == dof) {
            return multiple;
        }
        let multiple = if dof >= self.least_dof { self.sum(dof, 9) } else { self.search(dof) };
        self.recent = [(dof, multiple), self.recent[0]];
        multiple
    }

    #[inline]
    fn sum(&self, dof: f64, terms: usize) -> f64 {
        let per_dof = 1.0 / dof;
        self.series[..terms].iter().rev().fold(0.0, |sum, term| sum * per_dof + term)
    }

    /// Newton's method on the log tail against ln t, which is concave, so that it cannot cycle.
    fn search(&self, dof: f64) -> f64 {
        let mut t = self.sum(dof.max(1.0), if dof >= 0.15 * self.least_dof { 6 } else { 2 });
        for _ in 0..200 {
            let tail = upper_tail(t, dof);
            let step = ((tail / self.tail).ln() * (tail.ln() - standard_log_density(t, dof)).exp()
                / t)
                .clamp(-20.0, 20.0);
            t = (t * if step.is_nan() { 0.5 } else { step.exp() }).min(f64::MAX);
            if step.abs() < 1e-7 || t == 0.0 {
                break;
            }
        }
        t
    }
}

impl Default for Level {
    /// 95%.
    fn default() -> Self {
        Self::new(0.95).expect("it is between 0 and 1")
    }
}

impl PartialEq for Level {
    fn eq(&self, other: &Self) -> bool {
        self.level == other.level
    }
}

impl From<Level> for f64 {
    fn from(level: Level) -> Self {
        level.level
    }
}
