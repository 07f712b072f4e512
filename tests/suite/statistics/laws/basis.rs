//! Each family of basis functions against its definition, anchors, and the references of `flat`.

use std::f64::consts::TAU;

use blr::{AnyBackend, Basis, Prior, Status, evenly_spaced};

use crate::statistics::answer::{assert_near, assert_same, assert_same_predictions, predictions};
use crate::statistics::sample::{Sample, unitless_priors};

on_any_backend!(
    anchors_change_no_coefficient,
    shards_with_different_anchors_merge,
    flat_measures_levels_against_the_first,
    a_term_without_a_residual_is_left_out,
);

/// Compares `basis` with `definition(inputs, feature)`, in blocks and row by row, inside and outside 2..6.
#[track_caller]
fn assert_defined(
    basis: blr::Result<Basis>,
    width: usize,
    definition: impl Fn(&[f64], usize) -> f64,
) {
    let (basis, xs) = (basis.unwrap(), evenly_spaced(1001, -1.0..9.0));
    let rows: Vec<[f64; 3]> =
        (0..1001).map(|i| [(i % 3) as f64, xs[i], xs[i * 7 % 1001]]).collect();
    let matrix = basis.of(&rows).to_matrix().unwrap();
    assert_eq!((basis.width(), matrix.columns()), (width, width));
    for (i, row) in rows.iter().enumerate() {
        assert_eq!(basis.row(row).unwrap(), matrix.row(i));
        (0..width)
            .for_each(|j| assert_near(matrix[(i, j)], definition(row, j), 1.0, 1e-13, "a feature"));
    }
}

#[test]
fn bumps_steps_and_waves_match_their_definitions() {
    let centres = [1.0, 2.5, 40.0];
    assert_defined(Basis::gaussian(1, &centres, 0.3), 3, |x, j| {
        (-(x[1] - centres[j]).powi(2) / 0.18).exp()
    });
    assert_defined(Basis::sigmoid(1, &centres, 0.02), 3, |x, j| {
        1.0 / (1.0 + (-(x[1] - centres[j]) / 0.02).exp())
    });
    let pairs = [[1.0, 2.0], [5.0, 3.0]];
    assert_defined(Basis::gaussian_on(&[2, 1], &pairs, &[1.0, 2.0]), 2, |x, j| {
        (-0.5 * ((x[2] - pairs[j][0]).powi(2) + ((x[1] - pairs[j][1]) / 2.0).powi(2))).exp()
    });
    assert_defined(Basis::fourier(1, 3, 3.7), 6, |x, j| {
        let angle = TAU * (j / 2 + 1) as f64 * x[1] / 3.7;
        if j % 2 == 0 { angle.sin() } else { angle.cos() }
    });
}

#[test]
fn polynomials_match_their_definitions() {
    assert_defined(Basis::raw_polynomial(1, 5), 5, |x, j| x[1].powi(j as i32 + 1));
    assert_defined(Basis::power(2, 3), 1, |x, _| x[2].powi(3));
    assert_defined(Basis::polynomial(1, 5, 2.0..6.0), 5, |x, j| {
        let (t, s) = ((x[1] - 4.0) / 2.0, ((x[1] - 4.0) / 2.0).powi(2));
        let legendre = [
            t,
            (3.0 * s - 1.0) / 2.0,
            t * (5.0 * s - 3.0) / 2.0,
            (35.0 * s * s - 30.0 * s + 3.0) / 8.0,
            t * (63.0 * s * s - 70.0 * s + 15.0) / 8.0,
        ];
        (2.0 * j as f64 + 3.0).sqrt() * legendre[j]
    });
}

/// The B-spline of some degree on the knots 0, 1, 2, …, by the recursion of Cox and de Boor.
fn cardinal(degree: u32, t: f64) -> f64 {
    if degree == 0 {
        return f64::from((0.0..1.0).contains(&t));
    }
    let order = f64::from(degree);
    (t * cardinal(degree - 1, t) + (order + 1.0 - t) * cardinal(degree - 1, t - 1.0)) / order
}

#[test]
fn splines_match_their_recursion_and_go_on_as_lines() {
    for count in [4, 5, 11] {
        assert_defined(Basis::spline(1, count, 2.0..6.0), count, |x, j| {
            let knots = |x: f64| (x - 2.0) / 4.0 * (count - 3) as f64 + 3.0 - j as f64;
            let inside = knots(x[1].clamp(2.0, 6.0));
            cardinal(3, inside)
                + (knots(x[1]) - inside) * (cardinal(2, inside) - cardinal(2, inside - 1.0))
        });
    }
}

#[test]
fn categories_closures_sums_and_products_match_their_definitions() {
    let levels = Basis::categories(0, 3).unwrap();
    assert_defined(Ok(levels.clone()), 3, |x, j| f64::from(x[0] == j as f64));
    let custom =
        Basis::custom(2, |x, out| out.copy_from_slice(&[x[1].abs(), x[2].tanh()])).unwrap();
    let of_custom = |x: &[f64], j: usize| [x[1].abs(), x[2].tanh()][j];
    assert_defined(Ok(Basis::input(2).and(custom.clone())), 3, |x, j| {
        if j == 0 { x[2] } else { of_custom(x, j - 1) }
    });
    assert_defined(custom.times(&levels).unwrap().times(&Basis::input(1)), 6, |x, j| {
        of_custom(x, j % 2) * f64::from(x[0] == (j / 2) as f64) * x[1]
    });
}

fn crossed(left: &Basis, right: &Basis) -> Basis {
    left.clone().and(right.clone()).and(left.clone().times(right).unwrap())
}

/// Two numbers, a category of three levels and one of two.
fn mixed(rows: usize) -> Sample {
    Sample::new(rows, 1, |i, random| {
        let (a, b) = (3.0 + random.normal(), random.uniform(-1.0, 4.0));
        (
            vec![a, b, (i % 3) as f64, (i / 3 % 2) as f64],
            a * b + a * a + (i % 3) as f64 * b + random.normal(),
        )
    })
}

fn products() -> Vec<Basis> {
    let (a, b, level) = (Basis::input(0), Basis::input(1), Basis::categories(2, 3).unwrap());
    let square = Basis::raw_polynomial(0, 2).unwrap();
    vec![
        Basis::raw_polynomial(0, 3).unwrap(),
        crossed(&a, &b),
        crossed(&square, &b),
        crossed(&b, &level),
        crossed(&crossed(&level, &a), &b),
        crossed(&a, &Basis::spline(1, 5, -1.0..4.0).unwrap()),
        // Without their lower-order terms these must stay where they are.
        a.clone().and(a.clone().times(&b).unwrap()),
        b.clone().and(b.times(&level).unwrap()),
        a.and(Basis::power(0, 3).unwrap()),
    ]
}

fn anchors_change_no_coefficient(on: &AnyBackend) {
    for (index, basis) in products().into_iter().enumerate() {
        let plain = mixed(90).on_basis(basis.clone());
        let anchored = mixed(90).on_basis(basis.anchored(&[2.5, 1.0, 1.0, 0.0]).unwrap());
        for prior in unitless_priors() {
            let (found, expected) = (anchored.fit(on, &prior), plain.fit(on, &prior));
            let what = format!("basis {index} under {}", prior.name());
            assert_same_predictions(
                &predictions(&found, &anchored),
                &predictions(&expected, &plain),
                1e-8,
                &what,
            );
            assert_same(&found, &expected, 1e-8, &what);
            let statuses = [found, expected]
                .map(|fit| fit.coefficients().iter().map(|each| each.status).collect::<Vec<_>>());
            assert_eq!(statuses[0], statuses[1], "{what}");
        }
    }
}

fn shards_with_different_anchors_merge(on: &AnyBackend) {
    for (index, basis) in products().into_iter().enumerate() {
        let sample = mixed(90).on_basis(basis.clone());
        let shard = |first: usize| {
            let anchored = basis.clone().anchored(&sample.inputs[first]).unwrap();
            sample.pick(first..first + 45).on_basis(anchored).summary(on)
        };
        let mut merged = shard(0);
        merged.merge(&shard(45)).unwrap();
        for prior in [Prior::auto(), Prior::flat()] {
            let what = format!("basis {index} under {}", prior.name());
            assert_same(&prior.posterior(&merged).unwrap(), &sample.fit(on, &prior), 1e-8, &what);
        }
    }
}

fn flat_measures_levels_against_the_first(on: &AnyBackend) {
    let (x, three, two) =
        (Basis::input(0), Basis::categories(2, 3).unwrap(), Basis::categories(3, 2).unwrap());
    let (spline, cells) =
        (Basis::spline(1, 5, -1.0..4.0).unwrap(), three.clone().times(&two).unwrap());
    let slopes = x.clone().times(&three).unwrap();
    let cases: [(Basis, bool, &[usize]); 12] = [
        (three.clone(), true, &[0]),
        (three.clone(), false, &[]),
        (three.clone().and(two.clone()), true, &[0, 3]),
        (three.clone().and(two.clone()), false, &[3]),
        (spline.clone().and(two.clone()), true, &[0, 5]),
        (crossed(&x, &three), true, &[1, 4]),
        (slopes.clone(), true, &[]),
        (slopes.clone().and(x.times(&two).unwrap()), true, &[3]),
        (crossed(&three, &two), true, &[0, 3, 5, 6, 7, 8]),
        (three.clone().and(cells.clone()), true, &[0, 3, 4, 5]),
        (cells, true, &[0]),
        (crossed(&two, &spline), true, &[0, 2, 7, 8, 9, 11, 13, 15]),
    ];
    for (basis, intercept, references) in cases {
        let (sample, prior) = (mixed(90).on_basis(basis), Prior::flat().intercept(intercept));
        let posterior = sample.fit(on, &prior);
        let coefficients = &posterior.coefficients()[usize::from(intercept)..];
        let (found, kept): (Vec<usize>, Vec<usize>) =
            (0..sample.width).partition(|&j| coefficients[j].status == Status::Reference);
        assert_eq!(found, references);
        assert!(found.iter().all(|&j| posterior.slopes()[j] == 0.0));
        let reduced = Sample::new(90, 0, |i, _| {
            (kept.iter().map(|&j| sample.features(i)[j]).collect(), sample.targets[i])
        });
        let expected = predictions(&reduced.fit(on, &prior), &reduced);
        assert_same_predictions(
            &predictions(&posterior, &sample),
            &expected,
            1e-10,
            "without the references",
        );
    }
}

fn a_term_without_a_residual_is_left_out(on: &AnyBackend) {
    // The square of a column with two values is a line in that column.
    for rows in [30, 3000] {
        let sample = mixed(rows).edit(|row, _| row[3] = 0.1 + 0.7 * row[3]);
        let line = sample.clone().on_basis(Basis::input(0).and(Basis::input(3)));
        let square = sample.on_basis(Basis::input(0).and(Basis::raw_polynomial(3, 2).unwrap()));
        let (found, expected) = (square.fit(on, &Prior::auto()), line.fit(on, &Prior::auto()));
        assert_eq!((found.slopes()[2], found.coefficients()[3].status), (0.0, Status::LeftOut));
        assert_same_predictions(
            &predictions(&found, &square),
            &predictions(&expected, &line),
            1e-10,
            "a line",
        );
    }
}
