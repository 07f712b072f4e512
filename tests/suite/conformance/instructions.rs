//! Our own kernels, on each set of vector instructions that this processor has.

use blr::generic::{Online, Summary};
use blr::{AnyBackend, Basis, MatRef, Matrix, Prior, Rows};
use blr_core::linalg::use_instructions;
use pulp::Arch;

use super::reference::{assert_within, gram, product, random, transpose};
use super::{product as products, solve};

/// Runs `test` once for each set, with every thread on that set.
fn on_each_set(test: impl Fn() + Sync) {
    let wider = cfg_select! {
        target_arch = "x86_64" => [
            pulp::x86::V3::try_new().map(Arch::V3),
            pulp::x86::V4::try_new().map(Arch::V4),
        ],
        _ => [Some(Arch::new())],
    };
    for set in wider.into_iter().flatten().chain([Arch::Scalar]) {
        println!("on {set:?}");
        let threads = rayon::ThreadPoolBuilder::new().start_handler(move |_| use_instructions(set));
        threads.num_threads(2).build().unwrap().install(&test);
    }
}

#[test]
fn products_and_solves_conform() {
    on_each_set(|| {
        products::gram_adds_to_the_lower_triangle(&AnyBackend::Faer);
        solve::undoes_a_product_and_reads_only_its_half(&AnyBackend::Faer);
        solve::undoes_a_product_and_reads_only_its_half(&AnyBackend::Nalgebra);
    });
}

fn summary(rows: &impl Rows, targets: &[f64]) -> Summary<AnyBackend> {
    Summary::of(rows, targets).unwrap()
}

/// Copying in either order, and rotating in one row or a whole factor, each give the slopes w for which the
/// normal equations hold: [1 | X]ᵀ·(y − [1 | X]·w) = 0.
#[test]
fn every_way_of_adding_rows_solves_the_normal_equations() {
    on_each_set(|| {
        for columns in [1, 3, 4, 7, 8, 9, 15, 17, 33, 70] {
            let (x, y) = (random(1003, columns, 1), random(1003, 1, 2).into_vec());
            let by_rows = transpose(&x);
            let part = |rows| x.view().part(rows, 0..columns);
            let mut merged = summary(&part(0..500), &y[..500]);
            merged.merge(&summary(&part(500..1003), &y[500..])).unwrap();
            let mut one_by_one = Summary::new(columns);
            (0..1003).for_each(|i| one_by_one.add_row(by_rows.column(i), y[i]).unwrap());
            let row_major: MatRef<'_> = by_rows.view().transpose();
            let ways = [summary(&x, &y), summary(&row_major, &y), merged, one_by_one];

            let whole = Matrix::from_fn(1003, columns + 2, |i, j| match j {
                0 => 1.0,
                _ if j <= columns => x[(i, j - 1)],
                _ => y[i],
            });
            let normal = gram(&whole).view().part(0..columns + 1, 0..columns + 2).to_matrix();
            for (way, summary) in ways.iter().enumerate() {
                let weights = [Prior::flat().posterior(summary).unwrap().mean(), &[-1.0]].concat();
                let left =
                    product(&normal, &Matrix::from_columns(weights, columns + 2, 1).unwrap());
                assert_within(&left, &Matrix::zeros(columns + 1, 1), |_, _| 1e-11, (columns, way));
            }
        }
    });
}

/// A window both adds and removes rows, and predicts by elimination.
#[test]
fn a_window_predicts_as_a_fit_of_its_rows_does() {
    on_each_set(|| {
        for columns in [1, 6, 7, 8, 21] {
            let (x, y) = (random(301, columns, 1), random(301, 1, 2).into_vec());
            let mut online = Online::<AnyBackend>::new(columns, Prior::flat()).window(200).unwrap();
            (0..300).for_each(|i| online.learn(&x.row(i), y[i]).unwrap());
            let found = online.predict(&x.row(300)).unwrap().unwrap();
            let window = summary(&x.view().part(100..300, 0..columns), &y[100..300]);
            let posterior = Prior::flat().posterior(&window).unwrap();
            let expected = posterior.predict(&x).unwrap().get(300).unwrap();
            let gap = (found.mean() - expected.mean()).abs() + (found.sd() - expected.sd()).abs();
            assert!(gap < 1e-12, "{columns} columns: off by {gap:e}");
        }
    });
}

#[test]
fn bases_match_the_standard_library() {
    on_each_set(|| {
        let x = random(1003, 1, 1);
        let bump = |x: f64| (-2.0 * x * x).exp();
        let sine = |x: f64| (std::f64::consts::TAU * x).sin();
        let (bumps, waves) = (Basis::gaussian(0, &[0.0], 0.5), Basis::fourier(0, 1, 1.0));
        for (basis, function) in [(bumps, bump as fn(f64) -> f64), (waves, sine)] {
            let targets: Vec<f64> = x.column(0).iter().copied().map(function).collect();
            let summary = summary(&basis.unwrap().of(&x), &targets);
            let slope = Prior::flat().posterior(&summary).unwrap().slopes()[0];
            assert!((slope - 1.0).abs() < 1e-14, "{slope}");
        }
    });
}
