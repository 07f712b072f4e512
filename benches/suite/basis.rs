//! Fits through each family of basis functions, which is expanded block by block.

use std::cell::LazyCell;

use blr::{Basis, evenly_spaced};
use criterion::Criterion;

use crate::backends::side_by_side;
use crate::data::Problem;

/// Each has twenty features, of two numbers between −1 and 1 and a category of twenty levels.
fn families() -> blr::Result<[(&'static str, Basis); 10]> {
    let centres = evenly_spaced(20, -1.0..1.0);
    let grid: Vec<[f64; 2]> = (0..20).map(|j| [centres[j / 4 * 4], centres[j % 4 * 6]]).collect();
    let hinges = |inputs: &[f64], out: &mut [f64]| {
        (0..).zip(out).for_each(|(j, out)| *out = (inputs[0] + 1.0 - 0.1 * f64::from(j)).max(0.0));
    };
    Ok([
        ("gaussian", Basis::gaussian(0, &centres, 0.1)?),
        ("gaussian_on_two", Basis::gaussian_on(&[0, 1], &grid, &[0.5, 0.5])?),
        ("sigmoid", Basis::sigmoid(0, &centres, 0.1)?),
        ("polynomial", Basis::polynomial(0, 20, -1.0..1.0)?),
        ("raw_polynomial", Basis::raw_polynomial(0, 20)?),
        ("spline", Basis::spline(0, 20, -1.0..1.0)?),
        ("fourier", Basis::fourier(0, 10, 2.0)?),
        ("categories", Basis::categories(2, 20)?),
        ("product", Basis::input(0).times(&Basis::categories(2, 20)?)?),
        ("closure", Basis::custom(20, hinges)?),
    ])
}

pub(crate) fn run(criterion: &mut Criterion) {
    for rows in [100, 500_000] {
        let problem = LazyCell::new(|| {
            let mut problem = Problem::new(rows, 3);
            problem
                .features
                .column_mut(2)
                .iter_mut()
                .for_each(|x| *x = (10.0 * (*x + 1.0)).floor());
            problem
        });
        for (name, basis) in families().unwrap() {
            side_by_side(criterion, &format!("basis/{name}/{rows}"), rows, |bencher, on| {
                let features = basis.of(&problem.features);
                bencher.iter(|| problem.fit(on, &features));
            });
        }
    }
}
