//! A contextual bandit by Thompson sampling. One model holds all the arms, so they share what is learned of the
//! noise, and an arm whose first rewards happen to be alike is not taken for certain.

use blr::{Basis, Online, Prior, Result, Summary};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// Each arm's true intercept and slopes.
const ARMS: [[f64; 3]; 3] = [[0.0, 1.0, 0.0], [0.0, -1.0, 0.5], [0.4, 0.0, -0.5]];

fn best(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values
        .enumerate()
        .fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
}

/// Plays `rounds` rounds and returns the regret of each: how far its arm fell short of the best one. The first
/// `silent` rounds pay nothing, as rare clicks would.
fn play(rounds: usize, silent: usize) -> Result<Vec<f64>> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    // A row is the arm and the context. Each arm departs from a line that they all share.
    let (arms, line) = (Basis::categories(0, ARMS.len())?, Basis::input(1).and(Basis::input(2)));
    let basis = arms.clone().and(line.clone()).and(arms.times(&line)?);
    let mut model = Online::from_summary(Summary::for_basis(&basis), Prior::auto());
    let mut regrets = Vec::new();
    for round in 0..rounds {
        let [u, v] = [rng.random_range(-1.0..1.0), rng.random_range(-1.0..1.0)];
        let rows = Vec::from_iter((0..ARMS.len()).map(|arm| [arm as f64, u, v]));
        let arm = match model.posterior() {
            Ok(posterior) => {
                let drawn = posterior.sample(&mut rng, 1)?.curves(&basis.of(&rows))?;
                best(drawn.column(0).iter().copied()).0
            }
            // There is no posterior until the rewards have varied, so the arms take turns.
            Err(_) => round % ARMS.len(),
        };
        let expected = ARMS.map(|[intercept, a, b]| intercept + a * u + b * v);
        let noise: f64 = rng.sample(StandardNormal);
        let reward = if round < silent { 0.0 } else { expected[arm] + 0.5 * noise };
        model.learn(&basis.row(&rows[arm])?, reward)?;
        regrets.push(best(expected.into_iter()).1 - expected[arm]);
    }
    Ok(regrets)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn main() -> Result<()> {
    println!("rounds       mean regret");
    let regrets = play(3_000, 0)?;
    for [from, to] in [0, 30, 100, 300, 1_000, 3_000].array_windows() {
        println!("{from:>4} to {to:<4} {:.4}", mean(&regrets[*from..*to]));
    }
    Ok(())
}

#[test]
fn the_regret_dies_away_even_if_the_first_rewards_are_all_zero() -> Result<()> {
    for silent in [0, 12] {
        // Choosing at random has a mean regret of about 0.6.
        assert!(mean(&play(3_000, silent)?[1_000..]) < 0.01);
    }
    main()
}
