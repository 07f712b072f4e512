//! Bad input gets an error that names the cause, and changes nothing.

use std::fmt::Debug;

use blr::{AnyBackend, Basis, Column, Error, MatRef, Matrix, Normal, Prior, Weights};

use crate::statistics::sample::{Online, Random, Sample, Summary, every_prior, unitless_priors};

on_any_backend!(
    a_bad_value_is_named_by_row_and_column,
    bad_shapes_and_weights_are_refused,
    priors_that_make_no_sense_are_refused,
    too_few_rows_point_to_another_prior,
    sizes_past_the_limits_are_refused,
);

macro_rules! assert_refused {
    ($kind:ident: $($call:expr),+ $(,)?) => {$(
        let error = $call.map(drop);
        assert!(matches!(error, Err(Error::$kind { .. })), "{}: {error:?}", stringify!($call));
    )+};
}

fn a_bad_value_is_named_by_row_and_column(on: &AnyBackend) {
    for (rows, place) in [(9, 0), (9, 8), (700, 333), (30_000, 29_999)] {
        // The second column is constant, so that the default prior leaves it out.
        let sound = Sample::with_slopes(rows, &[1.0, 0.0, 0.0], 1).edit(|row, _| row[1] = 1.0);
        let (before, posterior) = (sound.summary(on), sound.fit(on, &Prior::ard()));
        let draws = posterior.sample(&mut Random::new(1).0, 1).unwrap();
        for (index, bad) in
            [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e101].into_iter().enumerate()
        {
            let (mut sample, mut summary) = (sound.clone(), before.clone());
            let column = if index == 2 {
                Column::Target
            } else {
                Column::Feature(index % 3 + index / 3 * 2)
            };
            match column {
                Column::Feature(j) => sample.inputs[place][j] = bad,
                _ => sample.targets[place] = bad,
            }
            let (x, y) = (&sample.inputs, &sample.targets);
            let mut errors = vec![
                sample.add_to(&mut summary),
                posterior.leave_one_out(x, y, Weights::NONE).map(drop),
            ];
            if column != Column::Target && !bad.is_finite() {
                errors.extend([
                    posterior.predict(x).map(drop),
                    posterior.predict_means(x).map(drop),
                    draws.curves(x).map(drop),
                ]);
            } else if column != Column::Target {
                // A value that is merely huge may be predicted from, where it does no harm.
                errors.truncate(1);
            }
            for error in errors {
                let named = matches!(&error, Err(Error::BadValue { row, column: found, .. }) if *row == place && *found == column);
                assert!(named, "{bad} in row {place}, {column}: {error:?}");
            }
            assert_refused!(BadValue: summary.add_row(&x[place], y[place]));
            assert!(summary == before);
        }
    }
}

fn bad_shapes_and_weights_are_refused(on: &AnyBackend) {
    let sample = Sample::linear(9, 2, 1);
    let (mut summary, posterior) = (sample.summary(on), sample.fit(on, &Prior::auto()));
    let (x, y) = ([[1.0, 2.0], [3.0, 4.0]], [1.0, 2.0]);
    assert_refused!(WrongLength:
        summary.add_rows(&x, &[1.0]),
        summary.add_rows(&[1.0, 2.0], &y),
        summary.add_rows(&vec![vec![1.0, 2.0], vec![3.0]], &y),
        summary.add_row(&[1.0], 1.0),
        summary.add_weighted_rows(&x, &y, Weights::counts(&[1.0])),
        summary.merge(&Summary::new(3)),
        summary.select(&[Some(2)], None),
        summary.add_rows(&Basis::input(0).and(Basis::input(2)).of(&x), &y),
        posterior.predict_row(&[1.0]),
        posterior.predict(&[[1.0; 3]]),
        posterior.predict_weighted(&x, Some(&[1.0])),
        posterior.leave_one_out(&x, &[1.0], Weights::NONE),
        MatRef::row_major(&y, 2, 2),
        MatRef::column_major(&y, usize::MAX, 2),
    );
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        assert_refused!(BadWeight:
            summary.add_weighted_rows(&x, &y, Weights::precisions(&[1.0, bad])),
            summary.add_weighted_rows(&x, &y, Weights::counts(&[bad, 1.0])),
            posterior.predict_weighted(&x, Some(&[1.0, bad])),
        );
        assert_refused!(BadSetting: summary.fade(bad));
    }
    assert!(summary == sample.summary(on));
}

fn priors_that_make_no_sense_are_refused(on: &AnyBackend) {
    let summary = Sample::linear(9, 1, 1).summary(on);
    let fit = |prior: Prior| {
        let (batch, mut online) =
            (prior.posterior(&summary), Online::from_summary(summary.clone(), prior));
        assert!(online.learn(&[1.0], 1.0).is_err());
        batch
    };
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_refused!(BadSetting:
            fit(Prior::gaussian(bad)),
            fit(Prior::gaussian(Normal::variances([1.0, bad]))),
            fit(Prior::conjugate(1.0, bad, 1.0)),
            fit(Prior::conjugate(1.0, 1.0, bad)),
            Online::new(1, Prior::auto()).half_life(bad),
            Online::new(1, Prior::auto()).level(bad),
            Basis::gaussian(0, &[0.0], bad),
            Basis::sigmoid(0, &[0.0], bad),
            Basis::fourier(0, 1, bad),
            Basis::polynomial(0, 2, 0.0..bad),
            Basis::spline(0, 5, 0.0..bad),
        );
        for prior in every_prior() {
            assert_refused!(BadSetting: fit(prior.noise_precision(bad)));
        }
    }
    let full = |entries: [f64; 4]| {
        Normal::covariance(Matrix::from_columns(entries.to_vec(), 2, 2).unwrap())
    };
    for entries in [
        [1.0, 2.0, 2.0, 1.0],
        [1.0; 4],
        [1.0, 0.5, 0.0, 1.0],
        [-1.0, 0.0, 0.0, 1.0],
        [1.0, 0.0, 0.0, f64::NAN],
    ] {
        assert_refused!(NotPositiveDefinite: fit(Prior::gaussian(full(entries))));
    }
    assert_refused!(WrongLength:
        fit(Prior::gaussian(Normal::precision(1.0).mean([0.0]))),
        fit(Prior::gaussian(Normal::variances([1.0; 3]))),
        fit(Prior::gaussian(Normal::covariance(Matrix::zeros(2, 3)))),
    );
    assert_refused!(BadSetting:
        fit(Prior::gaussian(Normal::precision(1.0).mean([0.0, f64::NAN]))),
        Online::new(1, Prior::auto()).half_life(1.9),
        Online::new(1, Prior::auto()).window(0),
        Basis::spline(0, 3, 0.0..1.0),
        Basis::gaussian(0, &[], 1.0),
        Basis::categories(0, 0),
    );
}

fn too_few_rows_point_to_another_prior(on: &AnyBackend) {
    let sample = Sample::linear(1, 2, 1);
    for prior in unitless_priors() {
        assert_refused!(NoRows: prior.posterior(&sample.empty(on)));
        let way_out = if prior == Prior::flat() { "`auto`" } else { "`gaussian`" };
        assert!(prior.posterior(&sample.summary(on)).unwrap_err().to_string().contains(way_out));
    }
    assert_refused!(NoRows: blr::fit(&[[0.0; 2]; 0], &[0.0; 0]));
}

fn sizes_past_the_limits_are_refused(on: &AnyBackend) {
    let posterior = Sample::linear(9, 1, 1).fit(on, &Prior::auto());
    assert_refused!(TooManyCoefficients:
        Prior::auto().posterior(&Summary::new(usize::MAX)),
        Online::new(1 << 40, Prior::auto()).learn(&[], 0.0),
        Basis::fourier(0, usize::MAX, 1.0),
        Basis::categories(0, 200).unwrap().times(&Basis::categories(1, 200).unwrap()),
    );
    assert_refused!(TooLarge:
        posterior.sample(&mut Random::new(1).0, usize::MAX),
        posterior.joint_curve_scale(&vec![0.0; 100_000]),
        Online::new(1, Prior::auto()).window(usize::MAX),
    );
}

#[test]
fn a_basis_refuses_inputs_that_are_no_numbers_or_no_levels() {
    let families = [
        Basis::gaussian(0, &[0.0], 1.0),
        Basis::sigmoid(0, &[0.0], 1.0),
        Basis::fourier(0, 1, 1.0),
        Basis::polynomial(0, 3, 0.0..1.0),
        Basis::spline(0, 6, 0.0..1.0),
        Basis::categories(0, 3),
    ];
    for basis in families.iter().flatten() {
        for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            assert_refused!(BadValue: basis.row(&[bad]), Summary::of(&basis.of(&[0.0, bad]), &[0.0; 2]));
        }
    }
    for code in [-1.0, 0.5, 3.0] {
        assert_refused!(BadValue: Basis::categories(0, 3).unwrap().row(&[code]));
    }
}

#[test]
fn values_can_be_shared_copied_and_shown() {
    fn holds<T: Send + Sync + Clone + Debug + 'static>() {}
    holds::<(blr::Summary, blr::Posterior, blr::Online, Prior, Normal, Basis, Error, Matrix)>();
    holds::<(blr::Predictive, blr::Predictions, blr::LeaveOneOut, blr::Scores, blr::Calibration)>();
    holds::<(blr::Draws<'static>, blr::Student, blr::Level, blr::Coefficient, Summary, Online)>();
}
