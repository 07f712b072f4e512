//! A wiggly curve on Gaussian basis functions: from one best fit to a distribution over curves.
//!
//! `cargo run -p blr --example curve -- FOLDER`

mod figures {
    pub(crate) mod curves;
}

use std::{env, process::ExitCode};

use blr::{Basis, Posterior, Prior, Summary, evenly_spaced};
use blr_plot::{Cloud, Figure, Panel, Stroke};
use figures::curves::{Folder, Grid, LEVEL, Result, exit};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

fn points(count: usize) -> (Vec<f64>, Vec<f64>) {
    let x = evenly_spaced(count, 0.0..0.9);
    let y = x.iter().map(|x| (10.0 * x * x).cos() + 0.1 * (100.0 * x).sin()).collect();
    (x, y)
}

fn fit(count: usize, basis: Basis, prior: &Prior) -> Result<(Basis, Posterior)> {
    let (x, y) = points(count);
    let posterior = prior.posterior(&Summary::of(&basis.of(&x), &y)?)?;
    Ok((basis, posterior))
}

/// Under a flat prior the posterior mean is the maximum of the likelihood.
fn maximum_likelihood() -> Result<(Basis, Posterior)> {
    fit(200, Basis::gaussian(0, &[0.1, 0.3, 0.9], 0.2)?, &Prior::flat())
}

fn bayesian() -> Result<(Basis, Posterior)> {
    let basis = Basis::gaussian(0, &evenly_spaced(10, -0.5..1.0), 0.1)?;
    fit(25, basis, &Prior::gaussian(1.0).noise_precision(5.0))
}

fn data(count: usize) -> Panel {
    let (x, y) = points(count);
    Panel::new("x", "y").data(&x.into_iter().zip(y).collect::<Cloud>())
}

fn means(grid: &Grid, posterior: &Posterior) -> Result<Vec<f64>> {
    Ok(grid.bands(posterior)?.iter().map(|at| at.mean).collect())
}

fn run(folder: &Folder) -> Result {
    let (few, best) = maximum_likelihood()?;
    println!("maximum likelihood on 200 points: {:.9?}\n", best.mean());
    let (basis, posterior) = bayesian()?;
    println!("{:>11} {:>13} {:>12}", "coefficient", "mean", "sd");
    for (index, coefficient) in posterior.coefficients().iter().enumerate() {
        let name = if index == 0 { "intercept".to_owned() } else { index.to_string() };
        let belief = coefficient.distribution;
        println!("{name:>11} {:>13.9} {:>12.9}", belief.mean(), belief.sd());
    }
    println!("log evidence {:.9}\n", posterior.log_evidence().ok_or("there is no evidence")?);
    println!("{:>11} {:>13} {:>12} {:>15}", "x", "mean", "sd of curve", "sd of new point");
    for x in [0.0, 0.45, 0.9, 1.2] {
        let at = posterior.predict_row(&basis.row(&[x])?)?;
        println!("{x:>11} {:>13.9} {:>12.9} {:>15.9}", at.mean(), at.curve().sd(), at.sd());
    }
    println!();

    let (near, grid) = (Grid::new(&few, 0.0..0.9), Grid::new(&basis, -0.3..1.2));
    let draws = grid.draws(&posterior, &mut ChaCha8Rng::seed_from_u64(1), 7)?;
    let drawn = data(25).y_range(-2.6, 2.6).draws(&grid.x, draws);
    let panels = [
        ("curve-data", data(25)),
        (
            "curve-likelihood",
            data(200).line(Stroke::Rival, "maximum likelihood", &near.x, &means(&near, &best)?),
        ),
        ("curve-draws", drawn.clone()),
        ("curve-mean", drawn.clone().mean(&grid.x, &means(&grid, &posterior)?)),
        ("curve-bands", drawn.fit(LEVEL, &grid.x, &grid.bands(&posterior)?)),
    ];
    panels.into_iter().try_for_each(|(name, panel)| folder.save(name, &Figure::new(panel)))
}

fn main() -> ExitCode {
    exit(Folder::new(env::args_os().nth(1)).and_then(|folder| run(&folder)))
}

#[cfg(test)]
mod tests {
    use super::{figures::curves::*, *};

    #[test]
    fn the_numbers_are_those_worked_at_sixty_digits() {
        let best = [-1.84006314428, 2.46917959822, 0.809021104187, 2.69097955131];
        assert_close(maximum_likelihood().unwrap().1.mean(), &best);
        let (basis, posterior) = bayesian().unwrap();
        let at = posterior.predict_row(&basis.row(&[1.2]).unwrap()).unwrap();
        assert_close(
            &[posterior.log_evidence().unwrap(), at.mean(), at.curve().sd(), at.sd()],
            &[-16.1796348875, -0.0100919508061, 0.476284372924, 0.65333513903],
        );
    }

    #[test]
    fn five_figures_are_drawn() {
        let figures = drawn(run);
        assert_eq!(figures.len(), 5);
        assert!(figures[0].contains("95% for observations") && figures[3].contains("likelihood"));
    }
}
