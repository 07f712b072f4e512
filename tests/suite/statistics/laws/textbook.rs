//! Every prior gives what its formulas give.

use blr::{AnyBackend, Basis, Matrix, Normal, Prior, Status, Tuning};

use crate::statistics::answer::{Answer, assert_near, assert_same};
use crate::statistics::exact::{self, Exact, Standardized, Symmetric, Term};
use crate::statistics::sample::{Posterior, Random, Sample, dot, for_all, for_all_samples};

on_any_backend!(flat_is_least_squares, gaussian_and_conjugate_follow_their_formulas);

/// Compares the posterior, and every way of predicting from it.
#[track_caller]
fn assert_exact(posterior: &Posterior, exact: &Exact, sample: &Sample, tolerance: f64, what: &str) {
    assert_same(posterior, exact, tolerance, what);
    let answer = Answer::from(exact);
    for (j, coefficient) in posterior.coefficients().iter().enumerate() {
        let scale = answer.scale[(j, j)].sqrt();
        assert_near(coefficient.distribution.scale(), scale, 0.0, tolerance, what);
    }
    let rows: Vec<Vec<f64>> = (0..sample.len().min(7)).map(|row| sample.features(row)).collect();
    let (many, means) =
        (posterior.predict(&rows).unwrap(), posterior.predict_means(&rows).unwrap());
    let curves = posterior.joint_curve_scale(&rows).unwrap();
    let observations = posterior.joint_observation_scale(&rows).unwrap();
    let sds = many.clone().into_means_and_sds().1;
    for (i, row) in rows.iter().enumerate() {
        let (mean, variance) = (exact.curve(row), exact.joint(row, row));
        for found in [posterior.predict_row(row).unwrap(), many.get(i).unwrap()] {
            let scale = (variance + found.noise().scale().powi(2)).sqrt();
            let per_scale =
                if exact.dof > 2.0 { 1.0 / (1.0 - 2.0 / exact.dof) } else { f64::INFINITY };
            assert_near(found.mean(), mean, scale, tolerance, what);
            assert_near(means[i], mean, scale, tolerance, what);
            assert_near(found.curve().scale(), variance.sqrt(), 0.0, tolerance, what);
            assert_near(found.observation().scale(), scale, 0.0, tolerance, what);
            let by_width =
                (found.interval(0.95).unwrap().upper - found.mean()) / 1.959_963_984_540_054;
            assert_near(found.sd(), by_width.min(scale * per_scale.sqrt()), 0.0, tolerance, what);
            assert_near(sds[i], found.sd(), 0.0, 1e-12, what);
        }
        for (j, other) in rows.iter().enumerate() {
            let (joint, size) = (exact.joint(row, other), (variance * curves[(j, j)]).sqrt());
            let noise = if i == j { many.get(i).unwrap().noise().scale().powi(2) } else { 0.0 };
            assert_near(curves[(i, j)], joint, size, tolerance, what);
            assert_near(observations[(i, j)], joint + noise, size, tolerance, what);
        }
    }
}

/// Asserts the noise at new rows: σ² over the row's weight, or over the mean weight if it has none.
fn assert_noise(posterior: &Posterior, sample: &Sample, relative_weights: bool) {
    let weights: Vec<_> = (0..sample.len()).map(|row| sample.weight(row)).collect();
    let mean = weights.iter().map(|weight| weight.count * weight.precision).sum::<f64>()
        / weights.iter().map(|weight| weight.count).sum::<f64>();
    let (rows, unit) = (vec![sample.features(0)], if relative_weights { mean } else { 1.0 });
    for (given, weight) in [(None, mean), (Some([7.0].as_slice()), 7.0)] {
        let found = posterior.predict_weighted(&rows, given).unwrap().get(0).unwrap();
        let expected = posterior.noise_sd() * (unit / weight).sqrt();
        assert_near(found.noise().scale(), expected, 0.0, 1e-12, "the noise at a new row");
    }
}

fn flat_is_least_squares(on: &AnyBackend) {
    for_all_samples(24, |sample, _| {
        for intercept in [true, false] {
            let posterior = sample.fit(on, &Prior::flat().intercept(intercept));
            assert_exact(&posterior, &exact::flat(sample, intercept), sample, 1e-11, "flat");
            assert_noise(&posterior, sample, true);
        }
    });
}

/// Returns a scalar, a diagonal and a full covariance, each as a prior and as a matrix.
pub(super) fn spreads(size: usize, random: &mut Random) -> [(Normal, Symmetric); 3] {
    let variances: Vec<f64> = (0..size).map(|_| random.uniform(0.1, 4.0)).collect();
    let roots: Vec<Vec<f64>> = (0..size).map(|_| random.normals(size + 3)).collect();
    let full = Matrix::from_fn(size, size, |i, j| dot(&roots[i], &roots[j]));
    let diagonal = |variances: &[f64]| {
        Symmetric::from_fn(size, |i, j| exact::wide(if i == j { variances[i] } else { 0.0 }))
    };
    [
        (Normal::precision(4.0), diagonal(&vec![0.25; size])),
        (Normal::variances(variances.clone()), diagonal(&variances)),
        (Normal::covariance(full.clone()), Symmetric::of(&full)),
    ]
}

fn gaussian_and_conjugate_follow_their_formulas(on: &AnyBackend) {
    for_all_samples(24, |sample, random| {
        let intercept = random.below(3) > 0;
        let mean = random.normals(sample.width + usize::from(intercept));
        for (normal, spread) in spreads(mean.len(), random) {
            // Proper priors need no rows at all, and take more columns than rows.
            for rows in [0, 2, sample.len()] {
                let (part, normal) = (sample.pick(0..rows), normal.clone().mean(mean.clone()));
                let gaussian = Prior::gaussian(normal.clone()).noise_precision(2.5);
                let conjugate = Prior::conjugate(normal, 1.5, 0.7);
                for (prior, exact) in [
                    (gaussian, exact::gaussian(&part, &mean, &spread, 2.5)),
                    (conjugate, exact::conjugate(&part, &mean, &spread, (1.5, 0.7))),
                ] {
                    let posterior = part.fit(on, &prior.clone().intercept(intercept));
                    assert_exact(&posterior, &exact, sample, 1e-10, prior.name());
                    if rows > 0 {
                        assert_noise(&posterior, &part, false);
                    }
                }
            }
        }
    });
}

/// Compares λ and the evidence with a grid's, and then the posterior with the exact one at that λ.
#[track_caller]
fn assert_ridge(sample: &Sample, terms: &[Term], prior: &Prior) {
    let standardized = Standardized::new(sample, terms, prior);
    let (median, log_evidence) = standardized.median();
    for on in AnyBackend::ALL {
        let (posterior, what) = (sample.fit(on, prior), format!("{prior:?} on {on:?}"));
        let Tuning::Shrinkage { shrinkage, .. } = posterior.tuning() else { panic!("{what}") };
        assert_near(shrinkage, median, 0.0, 1e-3, &format!("{what}, λ"));
        assert_near(posterior.log_evidence().unwrap() - log_evidence, 0.0, 1.0, 1e-4, &what);
        let mut exact = standardized.ridge(shrinkage);
        exact.log_evidence = posterior.log_evidence();
        assert_exact(&posterior, &exact, sample, 1e-9, &what);
        assert_noise(&posterior, sample, prior.known_noise_precision().is_none());
    }
}

fn variants(prior: &Prior) -> [Prior; 4] {
    let known = prior.clone().noise_precision(0.8);
    [prior.clone(), prior.clone().intercept(false), known.clone(), known.intercept(false)]
}

#[test]
fn ridge_follows_its_definition() {
    let rows = proptest::prop_oneof![3 => 2..30usize, 1 => 300..600usize];
    let shapes = (rows, 1..7usize, -2.0..2.0f64, 0..4usize, proptest::bool::ANY, 0..u64::MAX);
    for_all(40, shapes, |(rows, columns, signal, variant, weighted, seed)| {
        let mut slopes = Random::new(!seed).normals(columns);
        slopes.iter_mut().for_each(|slope| *slope *= 10f64.powf(signal));
        let sample =
            Sample::with_slopes(rows, &slopes, seed).edit(|row, _| row[0] = 5.0 * row[0] + 3.0);
        let mut sample = if weighted { sample.weighted() } else { sample };
        // Repeats of so few rows would be an exact fit, which lies beyond the grid.
        sample.counts = sample.counts.filter(|_| rows > columns + 1);
        assert_ridge(&sample, &[], &variants(&Prior::ridge())[variant]);
    });
}

/// Past 320 columns the tuning goes through a band, on all threads.
#[test]
fn ridge_tunes_doubled_columns_as_it_does_single_ones() {
    // Repeating every column leaves the model as it is, since λ is in proportion to their number.
    for rows in [250, 300, 900] {
        let sample =
            Sample::with_slopes(rows, &[0.1; 203], 1).edit(|row, _| row[1] += 3.0 * row[0]);
        let doubled = sample.edit(|row, _| row.extend_from_within(..));
        for on in AnyBackend::ALL {
            let [narrow, wide] = [&sample, &doubled].map(|sample| sample.fit(on, &Prior::ridge()));
            let figures =
                |fit: &Posterior| [fit.noise_sd(), fit.dof(), fit.log_evidence().unwrap()];
            for (found, expected) in figures(&wide).into_iter().zip(figures(&narrow)) {
                assert_near(found, expected, 0.0, 1e-9, "doubled columns");
            }
        }
    }
}

#[test]
fn ridge_scales_whole_terms_and_takes_residuals_of_products() {
    let sample = Sample::new(40, 3, |i, random| {
        let (a, b, level) =
            (2.0 + random.normal(), random.uniform(0.0, 9.0), (i % 4).min(2) as f64);
        (vec![a, b, level], a * (1.0 + level) + b.sin() + 0.2 * a * b + random.normal())
    });
    let (a, b, level) = (Basis::input(0), Basis::input(1), Basis::categories(2, 3).unwrap());
    let crossed = |left: &Basis, right: &Basis| {
        left.clone().and(right.clone()).and(left.clone().times(right).unwrap())
    };
    let bumps = Basis::gaussian(1, &[1.0, 4.0, 7.0, 12.0], 1.5).unwrap();
    let cases: [(Basis, Vec<Term>); 5] = [
        (bumps.and(level.clone()), vec![(0..4, vec![]), (4..7, vec![])]),
        (crossed(&a, &b), vec![(0..1, vec![]), (1..2, vec![]), (2..3, vec![0, 1])]),
        (
            Basis::raw_polynomial(1, 3).unwrap(),
            vec![(0..1, vec![]), (1..2, vec![0]), (2..3, vec![0, 1])],
        ),
        (a.clone().times(&b).unwrap().and(a.clone()), vec![(0..1, vec![1]), (1..2, vec![])]),
        (a.clone().and(a.clone().times(&level).unwrap()), vec![(0..1, vec![]), (1..4, vec![0])]),
    ];
    for (basis, terms) in cases {
        let sample = sample.clone().on_basis(basis);
        for prior in variants(&Prior::ridge()) {
            assert_ridge(&sample, &terms, &prior);
        }
        assert_ridge(&sample.weighted(), &terms, &Prior::ridge());
    }
    // The levels add up to the intercept, so only the predictions of their products are unique.
    let (sample, prior) = (sample.on_basis(crossed(&a, &level)), Prior::ridge());
    let terms = [(0..1, vec![]), (1..4, vec![]), (4..7, vec![0, 2, 3])];
    let standardized = Standardized::new(&sample, &terms, &prior);
    let exact = standardized.ridge(standardized.median().0);
    for on in AnyBackend::ALL {
        let posterior = sample.fit(on, &prior);
        for row in (0..8).map(|row| sample.features(row)) {
            let (found, scale) =
                (posterior.predict_row(&row).unwrap(), exact.joint(&row, &row).sqrt());
            assert_near(found.mean() - exact.curve(&row), 0.0, scale, 1e-3, "a * level");
            assert_near(found.curve().scale(), scale, 0.0, 1e-3, "a * level");
        }
    }
}

#[test]
fn ard_follows_its_definition() {
    let outcomes = std::cell::RefCell::new([0, 0]);
    let sizes =
        proptest::prop_oneof![3 => (12..80usize, 2..8usize), 1 => (8..11usize, 10..14usize)];
    let shapes = (sizes, 0..8usize, 0..4usize, proptest::bool::ANY, 0..u64::MAX);
    for_all(32, shapes, |((rows, columns), useful, variant, weighted, seed)| {
        let (slope, weighted) = if rows > columns { (1.0, weighted) } else { (5.0, false) };
        let slopes: Vec<f64> = (0..columns).map(|j| slope * f64::from(j < useful)).collect();
        let sample = Sample::with_slopes(rows, &slopes, seed).edit(|row, _| row[1] += 0.5 * row[0]);
        let sample = if weighted { sample.weighted() } else { sample };
        let prior = &variants(&Prior::ard())[variant];
        let exact = Standardized::new(&sample, &[], prior).ard();
        outcomes.borrow_mut()[usize::from(exact.is_some())] += 1;
        for on in AnyBackend::ALL {
            let posterior = sample.fit(on, prior);
            assert_eq!(matches!(posterior.tuning(), Tuning::Relevance { .. }), exact.is_some());
            let Some(exact) = &exact else {
                let ridge = sample.fit(on, &variants(&Prior::ridge())[variant]);
                assert_same(
                    &posterior,
                    Answer { log_evidence: None, ..(&ridge).into() },
                    1e-12,
                    "ard",
                );
                continue;
            };
            assert_same(&posterior, exact, 1e-4, "ard");
            for (coefficient, mean) in posterior.coefficients().iter().zip(Answer::from(exact).mean)
            {
                assert_eq!(coefficient.status == Status::Pruned, mean == 0.0);
            }
        }
    });
    assert!(outcomes.borrow().iter().all(|&count| count >= 4), "{outcomes:?}");
}
