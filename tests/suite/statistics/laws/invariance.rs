//! What must not change the answer: the backend, the order and grouping of rows, threads, units, origins.

use blr::{AnyBackend, Basis, MatRef, Matrix, Prior};

use crate::statistics::answer::{Answer, assert_moved, assert_near, assert_same, predictions};
use crate::statistics::sample::{
    Random, Sample, Summary, every_prior, for_all_samples, unitless_priors,
};

on_any_backend!(
    order_chunks_and_merges_change_nothing,
    counts_equal_repeated_rows,
    the_thread_count_changes_no_bit,
    variance_never_grows_under_a_fixed_prior,
    units_and_origins_change_nothing,
    a_posterior_serves_as_the_next_prior,
    every_form_of_matrix_gives_the_same_bits,
    selecting_columns_equals_fitting_them,
);

#[track_caller]
fn assert_same_under_every_prior(found: &Summary, expected: &Summary, what: &str) {
    for prior in every_prior() {
        let [found, expected] = [found, expected].map(|summary| prior.posterior(summary).unwrap());
        assert_same(&found, &expected, 1e-10, &format!("{what} under {prior:?}"));
    }
}

#[test]
fn the_backends_agree() {
    let law = |sample: &Sample, _: &mut Random| {
        let first = sample.summary(&AnyBackend::ALL[0]);
        for on in &AnyBackend::ALL[1..] {
            assert_same_under_every_prior(&sample.summary(on), &first, &format!("{on:?}"));
        }
    };
    for_all_samples(48, law);
    for (rows, columns) in [(9000, 3), (5000, 17), (1500, 70), (400, 150)] {
        law(&Sample::linear(rows, columns, 1), &mut Random::new(0));
    }
}

fn order_chunks_and_merges_change_nothing(on: &AnyBackend) {
    for_all_samples(32, |sample, random| {
        let (whole, shuffled) = (sample.summary(on), sample.pick(random.order(sample.len())));
        assert_same_under_every_prior(&shuffled.summary(on), &whole, "shuffled");
        assert_same_under_every_prior(&shuffled.summary_row_by_row(on), &whole, "row by row");

        let mut cuts: Vec<usize> = (0..4).map(|_| random.below(sample.len())).collect();
        cuts.extend([0, sample.len()]);
        cuts.sort_unstable();
        let chunks: Vec<Sample> =
            cuts.windows(2).map(|cut| shuffled.pick(cut[0]..cut[1])).collect();
        let (mut added, mut merged) = (sample.empty(on), sample.empty(on));
        for index in random.order(chunks.len()) {
            chunks[index].add_to(&mut added).unwrap();
            merged.merge(&chunks[index].summary(on)).unwrap();
        }
        assert_same_under_every_prior(&added, &whole, "in chunks");
        assert_same_under_every_prior(&merged, &whole, "merged");
        assert_eq!((merged.rows(), merged.count()), (whole.rows(), whole.count()));
    });
}

fn counts_equal_repeated_rows(on: &AnyBackend) {
    for_all_samples(16, |sample, _| {
        let counted = sample.clone().weighted();
        let times = |row| std::iter::repeat_n(row, counted.weight(row).count as usize);
        let repeated = Sample { counts: None, ..counted.pick((0..counted.len()).flat_map(times)) };
        assert_same_under_every_prior(&counted.summary(on), &repeated.summary(on), "counts");
    });
}

fn the_thread_count_changes_no_bit(on: &AnyBackend) {
    let (narrow, wide) = (Sample::linear(50_000, 6, 1), Sample::linear(8000, 90, 2));
    let hard = |sample: &Sample| {
        sample.edit(|row, _| (row[1], row[2]) = (row[0] + 1e-7 * row[1], row[3] - row[4]))
    };
    for sample in [hard(&narrow).weighted(), hard(&wide), narrow, wide] {
        let run = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                let (summary, rows) = (sample.summary(on), &sample.inputs);
                let posterior = Prior::auto().posterior(&summary).unwrap();
                let draws = posterior.sample(&mut Random::new(1).0, 2).unwrap().curves(rows);
                let left_out = posterior.leave_one_out(rows, &sample.targets, sample.weights());
                let predicted =
                    (posterior.predict(rows).unwrap(), draws.unwrap(), left_out.unwrap());
                (summary, posterior.scale_matrix(), posterior.log_evidence(), predicted)
            })
        };
        let alone = run(1);
        assert!(run(2) == alone && run(5) == alone, "{} columns", sample.width);
    }
}

fn variance_never_grows_under_a_fixed_prior(on: &AnyBackend) {
    let prior = Prior::gaussian(0.3).noise_precision(4.0);
    for_all_samples(24, |sample, random| {
        let (point, mut last) = (random.normals(sample.width), f64::INFINITY);
        for rows in (0..12).chain([sample.len()]).map(|rows| rows.min(sample.len())) {
            let posterior = sample.pick(0..rows).fit(on, &prior);
            let scale = posterior.predict_row(&point).unwrap().curve().scale();
            assert!(scale <= last * (1.0 + 1e-14), "{scale} after {last}");
            last = scale;
        }
    });
}

fn units_and_origins_change_nothing(on: &AnyBackend) {
    for_all_samples(32, |sample, random| {
        let mut change = || {
            let unit = 10f64.powf(random.uniform(-12.0, 12.0)).copysign(random.normal());
            (unit, unit * random.uniform(-1e3, 1e3))
        };
        let (columns, target) = ((0..sample.width).map(|_| change()).collect::<Vec<_>>(), change());
        let moved = sample.edit(|row, y| {
            row.iter_mut().zip(&columns).for_each(|(x, (unit, origin))| *x = *x * unit + origin);
            *y = *y * target.0 + target.1;
        });
        for prior in unitless_priors() {
            let (found, expected) = (moved.fit(on, &prior), sample.fit(on, &prior));
            for pair in predictions(&found, &moved).iter().zip(&predictions(&expected, sample)) {
                assert_moved(pair.0, pair.1, target, 1e-9, prior.name());
            }
            if let Some((found, expected)) = found.log_evidence().zip(expected.log_evidence()) {
                let jacobian = (sample.summary(on).count() - 1.0) * target.0.abs().ln();
                assert_near(found + jacobian, expected, 1.0, 1e-9, "evidence");
            }
        }
    });
}

fn a_posterior_serves_as_the_next_prior(on: &AnyBackend) {
    for_all_samples(24, |sample, random| {
        let cut = random.below(sample.len());
        let (first, second) = (sample.pick(0..cut), sample.pick(cut..sample.len()));
        for prior in [Prior::gaussian(2.0).noise_precision(3.0), Prior::conjugate(0.5, 2.0, 3.0)] {
            let prior = prior.intercept(random.below(3) > 0);
            let early = first.fit(on, &prior);
            let mut late = Answer::from(&second.fit(on, &early.to_prior().unwrap()));
            late.log_evidence = Some(late.log_evidence.unwrap() + early.log_evidence().unwrap());
            assert_same(late, &sample.fit(on, &prior), 1e-10, prior.name());
        }
    });
    let sample = Sample::linear(40, 3, 1);
    let prior = sample.pick(0..15).fit(on, &Prior::flat()).to_prior().unwrap();
    let mut late = Answer::from(&sample.pick(15..40).fit(on, &prior));
    late.log_evidence = None;
    assert_same(late, &sample.fit(on, &Prior::flat()), 1e-10, "flat");
}

fn every_form_of_matrix_gives_the_same_bits(on: &AnyBackend) {
    for (rows, columns) in (1..=6).map(|columns| (11, columns)).chain([(1003, 5), (4099, 19)]) {
        let sample = Sample::linear(rows, columns, 1);
        let (expected, y, entry) =
            (sample.summary(on), &sample.targets, |i: usize, j: usize| sample.inputs[i][j]);
        let (by_rows, by_columns) = (sample.inputs.concat(), Matrix::from_fn(rows, columns, entry));
        let array = blr::ndarray::Array2::from_shape_fn((rows, columns), |(i, j)| entry(i, j));
        let spaced = blr::ndarray::Array2::from_shape_fn((2 * rows, 2 * columns), |(i, j)| {
            entry(i / 2, j / 2)
        });
        macro_rules! assert_form {
            ($($matrix:expr),+) => {$(
                let mut summary = sample.empty(on);
                summary.add_rows($matrix, y).unwrap();
                assert!(summary == expected, stringify!($matrix));
            )+};
        }
        assert_form!(
            &by_columns,
            &MatRef::row_major(&by_rows, rows, columns).unwrap(),
            &blr::faer::Mat::from_fn(rows, columns, entry),
            &blr::nalgebra::DMatrix::from_fn(rows, columns, entry),
            &array,
            &spaced.slice(blr::ndarray::s![..;2, ..;2])
        );
        let plain = (0..columns).map(Basis::input).reduce(Basis::and).unwrap();
        assert_same_under_every_prior(
            &sample.clone().on_basis(plain).summary(on),
            &expected,
            "basis",
        );
    }
}

fn selecting_columns_equals_fitting_them(on: &AnyBackend) {
    let sample = Sample::linear(60, 4, 1).weighted();
    let mut selected = sample.summary(on).select(&[Some(3), None, Some(0)], None).unwrap();
    let mut expected = sample.edit(|row, _| *row = vec![row[3], 0.0, row[0]]).summary(on);
    for summary in [&mut selected, &mut expected] {
        Sample::linear(20, 3, 2).add_to(summary).unwrap();
    }
    assert_same_under_every_prior(&selected, &expected, "selected");
}
