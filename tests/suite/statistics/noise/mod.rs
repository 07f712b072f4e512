//! What happens when the noise is not as the plain model assumes. `--nocapture` shows the figures.

mod findings;
mod robust;
mod scarce;
mod ties;
mod varying;

use blr::{AnyBackend, Basis, Observations, Prior, Reweighting};

use super::sample::{Random, Sample};

type Reweighted = blr::generic::Reweighted<AnyBackend>;

/// y = 1 + 2x + `noise(x, random)`, with x uniform from 0 to 10.
fn line(rows: usize, seed: u64, noise: impl Fn(f64, &mut Random) -> f64) -> Sample {
    Sample::new(rows, seed, |_, random| {
        let x = random.uniform(0.0, 10.0);
        (vec![x], 1.0 + 2.0 * x + noise(x, random))
    })
}

fn clean(_: f64, random: &mut Random) -> f64 {
    random.normal()
}

/// Student-t with 3 degrees of freedom.
fn heavy(_: f64, random: &mut Random) -> f64 {
    random.normal() / (random.normals(3).iter().map(|z| z * z).sum::<f64>() / 3.0).sqrt()
}

/// Its sd grows tenfold along x.
fn fanning(x: f64, random: &mut Random) -> f64 {
    (1.0 + 0.9 * x) * random.normal()
}

fn spline() -> Basis {
    Basis::spline(0, 6, 0.0..10.0).unwrap()
}

/// Fits on `B` under `auto`, with the noise varying in `noise` if that is given.
fn reweighted<B: blr::Backend>(
    sample: &Sample,
    robust: bool,
    noise: Option<&Basis>,
) -> blr::generic::Reweighted<B> {
    let features = noise.map(|basis| basis.of(&sample.inputs));
    let mut rows = Observations::new(&sample.inputs, &sample.targets).unwrap();
    if let Some(features) = &features {
        rows = rows.noise_features(features).unwrap();
    }
    let settings = Reweighting::new(Prior::auto()).robust(robust).varying_noise(noise.is_some());
    settings.fit(&rows.weights(sample.weights()).unwrap()).unwrap()
}

/// Returns whether the 95% intervals hold the intercept and the slope of [`line`].
fn covers_line(fit: &Reweighted) -> [bool; 2] {
    let coefficients = fit.posterior().coefficients();
    [0, 1].map(|j| coefficients[j].distribution.interval(0.95).unwrap().contains([1.0, 2.0][j]))
}
