//! What the targets say by themselves: the grid that they were rounded to, and whether most have one value.
//!
//! Either makes residuals of exactly zero, at which the likelihood of a learned scale has no bound.

/// How many distinct targets the grid is found from. They are those of least hash, so the order of the rows
/// does not matter.
const SAMPLE: usize = 64;

/// A gap this many times the median one lies beside a wild value, whose last digits say nothing of the grid.
const WIDEST_GAP: f64 = 1e3;

/// A remainder says nothing once its rounding error is this share of the divisor.
const MOST_ERROR: f64 = 0.05;

#[derive(Clone, Debug, Default)]
pub(super) struct Census {
    /// Each value under its hash, in ascending order of those.
    sample: Vec<(u64, f64)>,
    /// Boyer and Moore's majority vote (1991): the one value that more than half of the rows may have.
    pub leader: f64,
    lead: f64,
}

impl Census {
    #[inline]
    pub(super) fn add(&mut self, target: f64, count: f64) {
        self.vote(target, count);
        self.offer(target + 0.0);
    }

    pub(super) fn merge(&mut self, later: &Self) {
        self.vote(later.leader, later.lead);
        later.sample.iter().for_each(|&(_, value)| self.offer(value));
    }

    #[inline]
    fn vote(&mut self, value: f64, count: f64) {
        self.lead += if value == self.leader { count } else { -count };
        if self.lead < 0.0 {
            (self.leader, self.lead) = (value, -self.lead);
        }
    }

    #[inline]
    fn offer(&mut self, value: f64) {
        // Fibonacci hashing, after folding in the high half, where whole numbers differ. It is one to one.
        let bits = value.to_bits();
        let hash = (bits ^ (bits >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        if self.sample.get(SAMPLE - 1).is_none_or(|last| hash < last.0)
            && let Err(place) = self.sample.binary_search_by_key(&hash, |entry| entry.0)
        {
            self.sample.insert(place, (hash, value));
            self.sample.truncate(SAMPLE);
        }
    }

    /// Returns δ/√12, the standard deviation of rounding to the coarsest grid of step δ that holds the targets
    /// (Sheppard, 1898), or zero if none does. The grid may have any unit and origin.
    pub(super) fn rounding_sd(&self) -> f64 {
        let mut values = Vec::from_iter(self.sample.iter().map(|entry| entry.1));
        values.sort_by(f64::total_cmp);
        let were_single = values.iter().all(|&value| f64::from(value as f32) == value);
        let single = were_single.then(|| step(&values, 0.5 * f64::from(f32::EPSILON))).flatten();
        let double = step(&values, 4.0 * f64::EPSILON);
        single.into_iter().chain(double).fold(0.0, f64::max) / 12f64.sqrt()
    }
}

/// A length, and a bound on its rounding error.
#[derive(Clone, Copy)]
struct Length {
    value: f64,
    error: f64,
}

/// Returns the greatest common divisor of the gaps between sorted `values`, which have that relative `error`.
fn step(values: &[f64], error: f64) -> Option<f64> {
    let gap = |[low, high]: &[f64; 2]| Length {
        value: high - low,
        error: error * (low.abs() + high.abs()),
    };
    let mut gaps =
        Vec::from_iter(values.array_windows().map(gap).filter(|gap| gap.value > gap.error));
    gaps.sort_by(|a, b| a.value.total_cmp(&b.value));
    let widest = WIDEST_GAP * gaps.get(gaps.len().saturating_sub(1) / 2)?.value;
    let mut usual = gaps.iter().copied().filter(|gap| gap.value <= widest);
    usual.try_fold(gaps[0], common_divisor).map(|step| step.value)
}

/// Euclid's algorithm, with the errors carried along.
fn common_divisor(step: Length, gap: Length) -> Option<Length> {
    let (mut dividend, mut divisor) = (gap, step);
    loop {
        let times = (dividend.value / divisor.value).round();
        let remainder = Length {
            value: (dividend.value - times * divisor.value).abs(),
            error: dividend.error + times * divisor.error,
        };
        (remainder.error < MOST_ERROR * divisor.value).then_some(())?;
        if remainder.value <= remainder.error {
            // The whole gap measures the step more finely than the last remainder does.
            let steps = (gap.value / divisor.value).round();
            return Some(Length { value: gap.value / steps, error: gap.error / steps });
        }
        (dividend, divisor) = (divisor, remainder);
    }
}
