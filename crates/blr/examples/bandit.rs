//! A contextual bandit by Thompson sampling: one model for each arm, and one draw from each for every choice.

use blr::{Online, Prior, Result};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// Each arm's true intercept and slopes.
const ARMS: [[f64; 3]; 3] = [[0.0, 1.0, 0.0], [0.0, -1.0, 0.5], [0.4, 0.0, -0.5]];

/// Every arm is played this many times first, so that it has a posterior.
const OPENING: usize = 3;

fn best(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values
        .enumerate()
        .fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
}

/// Plays `rounds` rounds and returns the regret of each: how far its arm fell short of the best one.
fn play(rounds: usize) -> Result<Vec<f64>> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut models = vec![Online::new(2, Prior::auto()); ARMS.len()];
    let mut regrets = Vec::new();
    for round in 0..rounds {
        let context = [rng.random_range(-1.0..1.0), rng.random_range(-1.0..1.0)];
        let arm = if round < OPENING * ARMS.len() {
            round % ARMS.len()
        } else {
            let mut draw = |model: &Online| {
                Ok(model.posterior()?.sample(&mut rng, 1)?.curves(&[context])?[(0, 0)])
            };
            best(models.iter().map(&mut draw).collect::<Result<Vec<_>>>()?.into_iter()).0
        };
        let expected = ARMS.map(|[intercept, a, b]| intercept + a * context[0] + b * context[1]);
        let noise: f64 = rng.sample(StandardNormal);
        models[arm].learn(&context, expected[arm] + 0.5 * noise)?;
        regrets.push(best(expected.into_iter()).1 - expected[arm]);
    }
    Ok(regrets)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn main() -> Result<()> {
    println!("rounds       mean regret");
    let regrets = play(3_000)?;
    for [from, to] in [0, 30, 100, 300, 1_000, 3_000].array_windows() {
        println!("{from:>4} to {to:<4} {:.4}", mean(&regrets[*from..*to]));
    }
    Ok(())
}

#[test]
fn the_regret_dies_away() -> Result<()> {
    // Choosing at random has a mean regret of about 0.6.
    assert!(mean(&play(3_000)?[1_000..]) < 0.01);
    main()
}
