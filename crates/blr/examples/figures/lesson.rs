//! A straight line learned one point at a time, and the figures of how that goes.

use std::ops::Range;

use blr::{Basis, Online, Posterior, Prior, Summary};
use blr_plot::{Cloud, Figure, Joint, Learning, Panel, Stroke};
use rand::Rng;

use super::curves::{Grid, LEVEL, Result};

/// Points in the order that they arrive, and what is believed before the first.
pub(crate) struct Lesson {
    pub prior: Prior,
    pub points: Vec<(f64, f64)>,
}

/// What the panels of every stage share, so that they can be compared.
pub(crate) struct Scene {
    /// The names of x and y.
    pub names: [&'static str; 2],
    /// The ranges of x, y, the intercept and the slope.
    pub ranges: [Range<f64>; 4],
    /// The line to compare with: its name, then its intercept and slope.
    pub reference: (&'static str, [f64; 2]),
}

impl Lesson {
    /// Returns the posterior after the first `rows` points.
    pub(crate) fn after(&self, rows: usize) -> Result<Posterior> {
        Ok(self.prior.posterior(&summary(&self.points[..rows])?)?)
    }

    /// Prints the coefficients after the first `rows` points, and returns that posterior.
    pub(crate) fn print(&self, rows: usize) -> Result<Posterior> {
        let posterior = self.after(rows)?;
        let [intercept, slope] = [0, 1].map(|index| posterior.coefficients()[index].distribution);
        println!(
            "{rows:>4} rows: intercept {:.9} (sd {:.9}), slope {:.9} (sd {:.9})",
            intercept.mean(),
            intercept.sd(),
            slope.mean(),
            slope.sd()
        );
        Ok(posterior)
    }

    /// Returns three panels for each stage: the posterior, lines drawn from it, and its predictions.
    pub(crate) fn stages(
        &self,
        stages: &[usize],
        scene: &Scene,
        rng: &mut impl Rng,
    ) -> Result<Figure> {
        let [x, y, intercepts, slopes] = &scene.ranges;
        let (grid, (name, [intercept, slope])) =
            (Grid::new(&Basis::input(0), x.clone()), scene.reference);
        let reference: Vec<f64> = grid.x.iter().map(|x| intercept + slope * x).collect();
        let mut panels = Vec::new();
        for &rows in stages {
            let posterior = self.after(rows)?;
            let scale = posterior.scale_matrix();
            let joint = Joint {
                names: ["intercept".to_owned(), "slope".to_owned()],
                mean: [posterior.intercept(), posterior.slopes()[0]],
                scale: [0, 1].map(|row| [0, 1].map(|column| scale[(row, column)])),
                dof: Some(posterior.dof()),
                marked: Some((name.to_owned(), [intercept, slope])),
            };
            let seen: Cloud = self.points[..rows].iter().copied().collect();
            let data =
                Panel::new(scene.names[0], scene.names[1]).y_range(y.start, y.end).data(&seen);
            panels.extend([
                Panel::posterior(&joint)
                    .x_range(intercepts.start, intercepts.end)
                    .y_range(slopes.start, slopes.end)
                    .title(format!("After {rows} point{}", if rows == 1 { "" } else { "s" })),
                data.clone().draws(&grid.x, grid.draws(&posterior, rng, 4)?).line(
                    Stroke::Truth,
                    &format!("{name}, as a line"),
                    &grid.x,
                    &reference,
                ),
                data.fit(LEVEL, &grid.x, &grid.bands(&posterior)?),
            ]);
        }
        Ok(Figure::grid(panels))
    }

    /// Returns the mean squared error at the points of `test` after each of the first `rows`
    /// points, beside that of least squares on the same points.
    pub(crate) fn errors(&self, rows: usize, test: &[(f64, f64)]) -> Result<Figure> {
        let error = |posterior: Posterior| {
            let miss = |&(x, y): &(f64, f64)| y - posterior.intercept() - posterior.slopes()[0] * x;
            test.iter().map(|point| miss(point).powi(2)).sum::<f64>() / test.len() as f64
        };
        let (mut learning, mut seen) = (Learning::new(), Summary::new(1));
        for &(x, y) in &self.points[..rows] {
            seen.add_row(&[x], y)?;
            learning.error.push(seen.count(), error(self.prior.posterior(&seen)?));
            // Least squares has no answer at first. With the noise given, two points are enough.
            if let Ok(line) = Prior::flat().noise_precision(1.0).posterior(&seen) {
                learning.least_squares_error.push(seen.count(), error(line));
            }
        }
        Ok(Figure::new(Panel::running_error(&learning)))
    }

    /// Predicts each point before learning it, and returns the running share inside their interval.
    pub(crate) fn coverage(&self) -> Result<Figure> {
        let (mut online, mut learning) = (Online::new(1, self.prior.clone()), Learning::new());
        for &(x, y) in &self.points {
            online.predict_then_learn(&[x], y)?;
            if let Some(share) = online.scores().coverage() {
                learning.coverage.push(online.rows() as f64, share);
            }
        }
        let share = online.scores().coverage().ok_or("no point could be predicted")?;
        println!(
            "{:.1}% of {} points fell inside their 95% interval",
            100.0 * share,
            online.rows()
        );
        Ok(Figure::new(Panel::running_coverage(LEVEL, &learning)))
    }
}

pub(crate) fn summary(points: &[(f64, f64)]) -> Result<Summary> {
    let (x, y): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
    Ok(Summary::of(&x, &y)?)
}
