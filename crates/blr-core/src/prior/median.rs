//! The median and the normalising constant of the posterior of u, the log odds of the explained variance.

/// ln B(¼, ¼).
const LOG_BETA: f64 = 2.003_680_106_471_455;

/// The prior's tails, e^(−|u|/4), are under 1e-13 here; the upper end also passes an exact fit's peak.
const ENDS: [f64; 2] = [-128.0, 192.0];

/// Panels whose density is this many nats under the highest are dropped.
const NEGLIGIBLE: f64 = 25.0;

/// The eight-point Gauss-Legendre rule on [−1, 1]: the positive nodes and their weights.
const NODES: [f64; 4] = [
    0.183_434_642_495_649_8,
    0.525_532_409_916_329,
    0.796_666_477_413_626_7,
    0.960_289_856_497_536_3,
];
const WEIGHTS: [f64; 4] = [
    0.362_683_783_378_362,
    0.313_706_645_877_887_3,
    0.222_381_034_453_374_5,
    0.101_228_536_290_376_26,
];

/// The log likelihood of u in two parts, one that only falls with u and one that only rises.
pub(super) trait Likelihood {
    fn parts<const N: usize>(&self, u: [f64; N]) -> [[f64; 2]; N];
}

/// The share of variance explained, eᵘ/(1 + eᵘ), is Beta(¼, ¼).
fn log_prior(u: f64) -> f64 {
    -0.25 * u.abs() - 0.5 * (-u.abs()).exp().ln_1p() - LOG_BETA
}

#[derive(Clone, Copy)]
struct Knot {
    u: f64,
    falling: f64,
    rising: f64,
}

fn knots<const N: usize>(likelihood: &impl Likelihood, u: [f64; N]) -> [Knot; N] {
    let parts = likelihood.parts(u);
    std::array::from_fn(|at| Knot { u: u[at], falling: parts[at][0], rising: parts[at][1] })
}

impl Knot {
    fn log_density(self) -> f64 {
        self.falling + self.rising + log_prior(self.u)
    }

    /// Returns the density over e^`peak`.
    fn density(self, peak: f64) -> f64 {
        let size = self.u.abs();
        (self.falling + self.rising - peak - 0.25 * size - LOG_BETA).exp()
            / (1.0 + (-size).exp()).sqrt()
    }
}

/// Returns the median of p(u | y), and ln ∫ p(y | u) p(u) du, both to about 1e-7.
///
/// The density may have two modes, tails a hundred units long and a peak a hundredth of a unit wide. Since
/// its parts are monotone, the ends of a panel bound it inside, so no mode can be missed. The panels lie on
/// a fixed grid, which makes the result a smooth function of the data: backends and units then agree far
/// more closely than the rule's own error.
pub(super) fn median_and_log_evidence(likelihood: &impl Likelihood) -> (f64, f64) {
    let (panels, peak) = panels(likelihood);
    let mass = |from: f64, to: f64| {
        let (middle, half) = (0.5 * (from + to), 0.5 * (to - from));
        let nodes = std::array::from_fn::<_, 8, _>(|at| {
            middle + half * if at < 4 { NODES[at] } else { -NODES[at - 4] }
        });
        half * knots(likelihood, nodes)
            .iter()
            .zip(WEIGHTS.iter().cycle())
            .map(|(knot, weight)| weight * knot.density(peak))
            .sum::<f64>()
    };
    let masses: Vec<f64> = panels.iter().map(|[from, to]| mass(from.u, to.u)).collect();
    let total: f64 = masses.iter().sum();
    let mut wanted = 0.5 * total;
    for ([from, to], inside) in panels.iter().zip(masses) {
        if inside >= wanted {
            let mut u = from.u + (to.u - from.u) * wanted / inside;
            for _ in 0..30 {
                let step = (wanted - mass(from.u, u)) / knots(likelihood, [u])[0].density(peak);
                u = (u + step).clamp(0.5 * (from.u + u), 0.5 * (u + to.u));
                // Newton's method squares the error, so the step just taken left about 1e-12.
                if step.abs() < 1e-6 * (to.u - from.u) {
                    break;
                }
            }
            return (u, peak + total.ln());
        }
        wanted -= inside;
    }
    (f64::NAN, f64::NAN)
}

/// Returns, in order, the panels that matter, each narrow enough for the rule, and the highest log density.
fn panels(likelihood: &impl Likelihood) -> (Vec<[Knot; 2]>, f64) {
    let coarse = knots::<11>(
        likelihood,
        std::array::from_fn(|at| ENDS[0] + (ENDS[1] - ENDS[0]) * at as f64 / 10.0),
    );
    let mut peak = coarse.iter().map(|knot| knot.log_density()).fold(f64::NEG_INFINITY, f64::max);
    let mut panels: Vec<[Knot; 2]> = coarse.array_windows().copied().collect();
    loop {
        let (mut next, mut settled) = (Vec::with_capacity(2 * panels.len()), true);
        for [from, to] in panels {
            let (width, distance) = (to.u - from.u, from.u.abs().min(to.u.abs()));
            if from.falling + to.rising - 0.25 * distance < peak - NEGLIGIBLE {
                continue;
            }
            // Neither part curves more than it slopes, and the prior bends only near zero.
            let change = (from.falling - to.falling) + (to.rising - from.rising);
            if width > 1.0 / 512.0
                && (width > distance.max(4.0) || width * change > 24.0_f64.min(64.0 / width))
            {
                let [middle] = knots(likelihood, [0.5 * (from.u + to.u)]);
                peak = peak.max(middle.log_density());
                next.extend([[from, middle], [middle, to]]);
                settled = false;
            } else {
                next.push([from, to]);
            }
        }
        panels = next;
        if settled {
            return (panels, peak);
        }
    }
}
