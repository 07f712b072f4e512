//! A line learned one point at a time: the posterior narrows, and its intervals hold from the start.
//!
//! `cargo run -p blr --example line -- FOLDER`

mod figures {
    pub(crate) mod curves;
    pub(crate) mod lesson;
}

use std::{env, process::ExitCode};

use blr::{Basis, Prior};
use blr_plot::{Cloud, Figure, Panel, Stroke};
use figures::{
    curves::{Folder, Grid, LEVEL, Result, exit},
    lesson::{Lesson, Scene},
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const TRUTH: [f64; 2] = [-0.3, 0.5];
const NOISE_SD: f64 = 0.2;

/// The points over which the errors are followed. The rest of the stream is what they are tested on.
const FOLLOWED: usize = 150;

fn lesson(points: Vec<(f64, f64)>) -> Lesson {
    Lesson { prior: Prior::gaussian(2.0).noise_precision(25.0), points }
}

fn three_points() -> Lesson {
    lesson(vec![(0.9, 0.05), (-0.6, -0.8), (0.1, -0.1)])
}

fn true_line(x: f64) -> f64 {
    TRUTH[0] + TRUTH[1] * x
}

fn run(folder: &Folder) -> Result {
    for rows in [1, 3] {
        let posterior = three_points().print(rows)?;
        let at = posterior.predict_row(&[0.5])?;
        let evidence = posterior.log_evidence().ok_or("there is no evidence")?;
        println!(
            "{:11}log evidence {evidence:.9}; at 0.5, {:.9} (sd {:.9})",
            "",
            at.mean(),
            at.sd()
        );
    }
    println!();

    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let point = |_| {
        let x = rng.random_range(-1.0..1.0);
        (x, true_line(x) + NOISE_SD * rng.sample::<f64, _>(StandardNormal))
    };
    let stream = lesson((0..1000).map(point).collect());
    let scene = Scene {
        names: ["x", "y"],
        ranges: [-1.0..1.0, -1.8..1.2, -1.5..1.5, -1.5..1.5],
        reference: ("truth", TRUTH),
    };
    folder.save("line-stages", &stream.stages(&[1, 3, 15], &scene, &mut rng)?)?;

    let (seen, unseen) = stream.points.split_at(FOLLOWED);
    let tested = format!("The error is that on {} other points from the same line.", unseen.len());
    folder.save("line-errors", &stream.errors(FOLLOWED, unseen)?.note(tested))?;

    let grid = Grid::new(&Basis::input(0), -1.0..1.0);
    let interval = Panel::new("x", "y")
        .data(&seen.iter().copied().collect::<Cloud>())
        .fit(LEVEL, &grid.x, &grid.bands(&stream.after(FOLLOWED)?)?)
        .line(Stroke::Truth, "truth", &[-1.0, 1.0], &[-1.0, 1.0].map(true_line));
    folder.save("line-interval", &Figure::new(interval))?;
    folder.save("line-coverage", &stream.coverage()?)
}

fn main() -> ExitCode {
    exit(Folder::new(env::args_os().nth(1)).and_then(|folder| run(&folder)))
}

#[cfg(test)]
mod tests {
    use super::{figures::curves::*, *};

    #[test]
    fn the_numbers_are_those_worked_at_sixty_digits() {
        assert_close(three_points().after(1).unwrap().mean(), &[0.026455026455, 0.0238095238095]);
        assert_close(three_points().after(3).unwrap().mean(), &[-0.343205762202, 0.517684368953]);
    }

    #[test]
    fn four_figures_are_drawn() {
        let figures = drawn(run);
        assert_eq!(figures.len(), 4);
        assert!(figures[1].contains("least squares") && figures[3].contains("After 15 points"));
    }
}
