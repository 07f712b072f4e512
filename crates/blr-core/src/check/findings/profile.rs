//! The residuals in bins along one axis, and their regression on orthogonal polynomials.

const BINS: usize = 32;

/// The highest degree of polynomial that is tried.
pub(super) const DEGREES: usize = 8;

/// Sums over the rows in one bin.
#[derive(Clone, Copy, Debug, Default)]
struct Bin {
    count: f64,
    position: f64,
    /// The sum and the sum of squares of each [`Response`].
    sums: [[f64; 2]; 2],
}

/// What is tested for a trend.
#[derive(Clone, Copy)]
pub(super) enum Response {
    Residual,
    Absolute,
}

#[derive(Clone, Debug)]
pub(super) struct Profile {
    bins: [Bin; BINS],
}

/// The part of a response that follows one of the polynomials that are orthonormal over the rows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Trend {
    /// Its root mean square.
    pub rms: f64,
    /// The share of the response's variance that it accounts for.
    pub r_squared: f64,
    /// Its absolute coefficient over its standard error.
    pub t: f64,
}

impl Profile {
    pub(super) fn new() -> Self {
        Self { bins: [Bin::default(); BINS] }
    }

    /// Adds a row whose `position` is between −1 and 1.
    #[inline]
    pub(super) fn add(&mut self, position: f64, residual: f64) {
        // No bin has an edge at zero, where rounding would split rows that sit on the mean.
        let bin = &mut self.bins[((15.5 * position + 15.5) as usize).min(BINS - 1)];
        bin.count += 1.0;
        bin.position += position;
        for (sums, value) in bin.sums.iter_mut().zip([residual, residual.abs()]) {
            *sums = [sums[0] + value, sums[1] + value * value];
        }
    }

    fn filled(&self) -> impl Iterator<Item = &Bin> + Clone {
        self.bins.iter().filter(|bin| bin.count > 0.0)
    }

    /// Returns the mean and the variance of a response.
    pub(super) fn moments(&self, response: Response) -> (f64, f64) {
        let total = |part: fn(&Bin, usize) -> f64| {
            self.filled().map(|bin| part(bin, response as usize)).sum::<f64>()
        };
        let count = total(|bin, _| bin.count);
        let mean = total(|bin, at| bin.sums[at][0]) / count;
        (mean, (total(|bin, at| bin.sums[at][1]) / count - mean * mean).max(1e-300))
    }

    pub(super) fn position_variance(&self) -> f64 {
        let count: f64 = self.filled().map(|bin| bin.count).sum();
        let mean = self.filled().map(|bin| bin.position).sum::<f64>() / count;
        let squares =
            self.filled().map(|bin| bin.count * (bin.position / bin.count - mean).powi(2));
        (squares.sum::<f64>() / count).max(1e-300)
    }

    /// Returns the trends of degree 1, 2 and so on. Those that the bins cannot tell from lower ones are zero.
    /// The polynomials come from the Stieltjes procedure: each is the last times x, orthogonalised.
    ///
    /// A standard error is the larger of the classical one and the sandwich (White, 1980). The sandwich keeps
    /// uneven noise, or one far row, from passing for a trend; the classical one steadies it on few rows.
    pub(super) fn trends(&self, response: Response) -> [Trend; DEGREES] {
        let bins: Vec<&Bin> = self.filled().collect();
        let count: f64 = bins.iter().map(|bin| bin.count).sum();
        let (mean, variance) = self.moments(response);
        let inner = |left: &[f64], right: &[f64]| {
            bins.iter().zip(left).zip(right).map(|((bin, a), b)| bin.count * a * b).sum::<f64>()
        };
        let mut polynomials = vec![vec![1.0 / count.sqrt(); bins.len()]];
        let (mut trends, mut left) = ([Trend::default(); DEGREES], 1.0);
        for (degree, trend) in trends.iter_mut().enumerate().take(bins.len().saturating_sub(1)) {
            let mut next: Vec<f64> = (polynomials[degree].iter().zip(&bins))
                .map(|(value, bin)| value * bin.position / bin.count)
                .collect();
            for lower in &polynomials {
                let share = inner(&next, lower);
                next.iter_mut().zip(lower).for_each(|(next, lower)| *next -= share * lower);
            }
            let norm = inner(&next, &next).sqrt();
            if norm < 1e-6 {
                break;
            }
            next.iter_mut().for_each(|value| *value /= norm);
            let (mut score, mut sandwich) = (0.0, 0.0);
            for (bin, value) in bins.iter().zip(&next) {
                let [sum, squares] = bin.sums[response as usize];
                score += value * sum;
                sandwich += value * value * (squares - mean * (2.0 * sum - bin.count * mean));
            }
            let r_squared = (score * score / (count * variance)).min(1.0);
            left -= r_squared;
            let spare = (count / (count - degree as f64 - 2.0).max(1e-9)) * left.max(1e-3);
            let t = score.abs() / (variance.max(sandwich) * spare).sqrt();
            *trend = Trend { rms: score.abs() / count.sqrt(), r_squared, t };
            polynomials.push(next);
        }
        trends
    }

    /// Returns the mean absolute residual in each fifth of the rows, along the axis.
    pub(super) fn fifths(&self) -> [f64; 5] {
        let fifth = self.filled().map(|bin| bin.count).sum::<f64>() / 5.0;
        let (mut sizes, mut start) = ([0.0; 5], 0.0);
        for bin in self.filled() {
            for (index, size) in sizes.iter_mut().enumerate() {
                let (from, to) = (index as f64 * fifth, (index + 1) as f64 * fifth);
                let overlap = (to.min(start + bin.count) - from.max(start)).max(0.0);
                *size += overlap * bin.sums[Response::Absolute as usize][0] / (bin.count * fifth);
            }
            start += bin.count;
        }
        sizes
    }
}
