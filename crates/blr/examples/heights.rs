//! Heights and weights: least squares with its intervals, then a prior that is off and is outweighed.
//!
//! `cargo run -p blr --example heights -- FILE FOLDER`
//!
//! The file is a table with the columns `height`, `weight` and `age`, such as Nancy Howell's census
//! of the !Kung San, `Howell1.csv` in Richard McElreath's R package `rethinking`.

mod figures {
    pub(crate) mod curves;
    pub(crate) mod lesson;
}

use std::{env, path::Path, process::ExitCode};

use blr::{Basis, Normal, Prior};
use blr_plot::{Cloud, Figure, Panel};
use blr_table::read::{Batch, Options, ReadError, Request, Table};
use figures::{
    curves::{Folder, Grid, LEVEL, Result, exit},
    lesson::{Lesson, Scene, summary},
};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

const STAGES: [usize; 4] = [1, 3, 8, 20];
const RESCALED: [&str; 2] = ["height, rescaled", "weight, rescaled"];

/// Returns the height, weight and age of everyone for whom all three are known.
fn read(file: &Path) -> Result<Vec<[f64; 3]>> {
    let mut people = Vec::new();
    let take = |batch: Batch| {
        let rows = (0..batch.rows()).map(|row| [0, 1, 2].map(|column| batch.numbers(column)[row]));
        people.extend(rows.filter(|person| person.iter().all(|value| value.is_finite())));
        Ok::<_, ReadError>(())
    };
    let requests = ["height", "weight", "age"].map(Request::number);
    Table::open(&[file], &Options::default())?.read(&requests, Ok, take)?;
    Ok(people)
}

/// Returns the least and the greatest of some values.
fn ends(values: impl Iterator<Item = f64> + Clone) -> [f64; 2] {
    [f64::min, f64::max].map(|end| values.clone().fold(f64::NAN, end))
}

/// Maps both coordinates onto [0, 1].
fn rescaled(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let across = ends(points.iter().map(|point| point.0));
    let up = ends(points.iter().map(|point| point.1));
    let share = |value: f64, [least, greatest]: [f64; 2]| (value - least) / (greatest - least);
    points.iter().map(|&(x, y)| (share(x, across), share(y, up))).collect()
}

fn scatter([x, y]: [&str; 2], points: &[(f64, f64)]) -> Panel {
    Panel::new(x, y).data(&points.iter().copied().collect::<Cloud>())
}

fn everyone(people: &[[f64; 3]], folder: &Folder) -> Result {
    let points: Vec<_> = people.iter().map(|&[height, weight, _]| (weight, height)).collect();
    let posterior = Prior::flat().posterior(&summary(&points)?)?;
    println!("height ~ weight on {} people, under the flat prior", people.len());
    for (name, coefficient) in ["intercept", "weight"].iter().zip(posterior.coefficients()) {
        let belief = coefficient.distribution;
        println!("{name:>9} {:.9} (scale {:.9})", belief.mean(), belief.scale());
    }
    println!("noise sd {:.9}, {} degrees of freedom", posterior.noise_sd(), posterior.dof());
    let at = posterior.predict_row(&[50.0])?;
    let (person, curve) = (at.interval(LEVEL)?, at.curve().interval(LEVEL)?);
    println!("at weight 50 the mean is {:.9}", at.mean());
    println!("  95% for a person:  {:.9} to {:.9}", person.lower, person.upper);
    println!("  95% for the curve: {:.9} to {:.9}", curve.lower, curve.upper);

    let [lightest, heaviest] = ends(points.iter().map(|point| point.0));
    let grid = Grid::new(&Basis::input(0), lightest..heaviest);
    let panel =
        scatter(["weight", "height"], &points).fit(LEVEL, &grid.x, &grid.bands(&posterior)?);
    folder.save("heights-everyone", &Figure::new(panel))
}

fn adults(people: &[[f64; 3]], folder: &Folder) -> Result {
    let grown = people.iter().filter(|&&[_, _, age]| age >= 18.0);
    let points: Vec<_> = grown.map(|&[height, weight, _]| (height, weight)).collect();
    if points.len() < STAGES[3] {
        return Err(format!("the file has {} adults, and 20 are needed", points.len()).into());
    }
    let prior = Prior::gaussian(Normal::precision(0.5).mean([0.13, 0.75])).noise_precision(35.0);
    let lesson = Lesson { prior, points: rescaled(&points) };
    println!("\nweight ~ height on {} adults, both rescaled to [0, 1]", points.len());
    for rows in STAGES.into_iter().chain([points.len()]) {
        lesson.print(rows)?;
    }

    let data = [scatter(["height", "weight"], &points), scatter(RESCALED, &lesson.points)];
    folder.save("heights-data", &Figure::grid(data))?;
    let line = Prior::flat().posterior(&summary(&lesson.points)?)?;
    let scene = Scene {
        names: RESCALED,
        ranges: [0.0..1.0, -0.6..1.8, -1.0..1.2, -1.5..3.0],
        reference: ("least squares", [line.intercept(), line.slopes()[0]]),
    };
    let stages = lesson.stages(&STAGES, &scene, &mut ChaCha8Rng::seed_from_u64(1))?;
    folder.save("heights-stages", &stages)?;
    let errors = lesson.errors(points.len(), &lesson.points)?;
    folder.save("heights-errors", &errors.note("The error is that on all the adults."))?;
    folder.save("heights-coverage", &lesson.coverage()?)
}

fn run(file: &Path, folder: &Folder) -> Result {
    let people = read(file)?;
    everyone(&people, folder)?;
    adults(&people, folder)
}

fn main() -> ExitCode {
    let mut arguments = env::args_os().skip(1);
    exit(match arguments.next() {
        Some(file) => Folder::new(arguments.next()).and_then(|folder| run(file.as_ref(), &folder)),
        None => Err("give the path of a table with the columns height, weight and age".into()),
    })
}

#[cfg(test)]
mod tests {
    use super::{figures::curves::*, *};

    #[test]
    fn rescaling_maps_the_ends_to_zero_and_one() {
        let points = rescaled(&[(150.0, 60.0), (190.0, 40.0), (160.0, 50.0)]);
        let flat: Vec<f64> = points.into_iter().flat_map(<[f64; 2]>::from).collect();
        assert_close(&flat, &[0.0, 1.0, 1.0, 0.0, 0.25, 0.5]);
    }

    #[test]
    fn five_figures_are_drawn_from_a_file() {
        let row = |age: u32| {
            format!("{};{};{age}\n", 140 + age * 7 % 40, 35 + age * 7 % 40 / 2 + age % 5)
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        let rows: String = (10..60).map(row).collect();
        std::fs::write(&file, format!("height;weight;age\n{rows}")).unwrap();
        let figures = drawn(|folder| run(file.path(), folder));
        assert_eq!(figures.len(), 5);
        assert!(figures[1].contains("height, rescaled") && figures[4].contains("After 20 points"));
    }
}
