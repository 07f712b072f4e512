//! Tracks the calibration of a sensor whose gain drifts, and picks a half-life from the running scores.

use blr::{Online, Prior, Result};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const ROWS: usize = 20_000;

/// The true gain, which loses a fifth over the run.
fn gain(row: usize) -> f64 {
    2.0 - 0.4 * row as f64 / ROWS as f64
}

/// Runs a model over the readings, predicting each reference value before it learns it.
fn track(mut model: Online) -> Result<Online> {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    for row in 0..ROWS {
        let (reading, temperature) = (rng.random_range(0.0..10.0), rng.random_range(15.0..30.0));
        let noise: f64 = rng.sample(StandardNormal);
        model.predict_then_learn(
            &[reading, temperature],
            1.5 + gain(row) * reading - 0.05 * temperature + 0.2 * noise,
        )?;
    }
    Ok(model)
}

fn main() -> Result<()> {
    println!("The gain ends at {:.3}.\n\nhalf-life  log density  coverage  final gain", gain(ROWS));
    for half_life in [None, Some(3_000.0), Some(300.0), Some(100.0), Some(10.0)] {
        let model = Online::new(2, Prior::auto());
        let model = track(if let Some(rows) = half_life { model.half_life(rows)? } else { model })?;
        if let (Some(log_density), Some(coverage)) =
            (model.scores().log_density(), model.scores().coverage())
        {
            let name = half_life.map_or("none".to_owned(), |rows| rows.to_string());
            println!(
                "{name:>9}  {log_density:11.3}  {:7.1}%  {:10.3}",
                100.0 * coverage,
                model.posterior()?.slopes()[0]
            );
        }
    }
    Ok(())
}

#[test]
fn fading_follows_the_gain_and_covers() -> Result<()> {
    let (fading, fixed) = (
        track(Online::new(2, Prior::auto()).half_life(100.0)?)?,
        track(Online::new(2, Prior::auto()))?,
    );
    assert!((fading.posterior()?.slopes()[0] - gain(ROWS)).abs() < 0.02);
    assert!(fading.scores().coverage().is_some_and(|coverage| (0.94..0.96).contains(&coverage)));
    assert!(
        fading.scores().log_density() > fixed.scores().log_density().map(|density| density + 0.5)
    );
    main()
}
