//! `auto` is least squares where rows are ample, and no level is special.

use blr::{AnyBackend, Basis, Prior, Status, Tuning};

use crate::statistics::answer::{
    Answer, assert_near, assert_same, assert_same_predictions, predictions,
};
use crate::statistics::sample::{Sample, for_all};

on_any_backend!(
    ample_rows_give_least_squares,
    the_reference_changes_no_prediction_and_is_the_level_that_others_differ_from,
    copies_are_no_evidence_while_rows_are_scarce,
    the_table_gives_r_squared_edfs_and_prior_shares,
);

fn crossed(references: [usize; 2]) -> Basis {
    let [a, b] = [(1, 3), (2, 4)].map(|(input, levels)| {
        Basis::categories_against(input, levels, references[input - 1]).unwrap()
    });
    let slopes = Basis::input(0).times(&a).unwrap();
    Basis::input(0).and(a.clone()).and(b.clone()).and(slopes).and(a.times(&b).unwrap())
}

fn cells(rows: usize, seed: u64) -> Sample {
    Sample::new(rows, seed, |row, random| {
        let (x, a, b) = (random.normal(), (row % 3) as f64, (row / 3 % 4) as f64);
        (vec![x, a, b], x * a + 0.5 * a * b + random.normal())
    })
}

fn ample_rows_give_least_squares(on: &AnyBackend) {
    for_all(30, (0..9usize, 0..30usize, 0..u64::MAX), |(columns, more, seed)| {
        for sample in [
            Sample::linear(5 * (columns + 1) + more, columns, seed),
            cells(75 + more, seed).on_basis(crossed([1, 2])),
        ] {
            let auto = sample.fit(on, &Prior::auto());
            assert_eq!(auto.tuning(), Tuning::Fixed);
            assert_same(
                Answer { log_evidence: None, ..(&auto).into() },
                &sample.fit(on, &Prior::flat()),
                1e-12,
                "auto",
            );
        }
    });
}

fn the_reference_changes_no_prediction_and_is_the_level_that_others_differ_from(on: &AnyBackend) {
    for (rows, [a, b]) in [(14, [2, 1]), (24, [1, 3]), (48, [2, 0]), (90, [0, 2])] {
        let (first, other) =
            (cells(rows, 1).on_basis(crossed([0, 0])), cells(rows, 1).on_basis(crossed([a, b])));
        let (expected, found) = (first.fit(on, &Prior::auto()), other.fit(on, &Prior::auto()));
        assert_same_predictions(
            &predictions(&found, &other),
            &predictions(&expected, &first),
            1e-9,
            "references",
        );

        let at = |a: usize, b: usize| crossed([0, 0]).row(&[0.0, a as f64, b as f64]).unwrap();
        let (base, moved) = (at(a, b), at((a + 1) % 3, b));
        let joint = expected.joint_curve_scale(&[base.clone(), moved.clone()].to_vec()).unwrap();
        let means = expected.predict_means(&[base, moved].to_vec()).unwrap();
        let coefficients = found.coefficients();
        let [intercept, difference] =
            [0, 2 + (a + 1) % 3].map(|index| coefficients[index].distribution);
        assert_near(intercept.mean(), means[0], 1.0, 1e-9, "the intercept");
        assert_near(difference.mean(), means[1] - means[0], 1.0, 1e-9, "a difference");
        let variance = joint[(0, 0)] + joint[(1, 1)] - 2.0 * joint[(0, 1)];
        assert_near(difference.scale(), variance.sqrt(), 0.0, 1e-8, "its scale");
        let references = coefficients.iter().filter(|each| each.status == Status::Reference);
        assert_eq!(
            references.map(|each| each.distribution.scale()).collect::<Vec<_>>(),
            [0.0; 1 + 1 + 1 + 6]
        );
    }
}

fn copies_are_no_evidence_while_rows_are_scarce(on: &AnyBackend) {
    for once in
        [Sample::linear(12, 11, 1), Sample::linear(9, 4, 2), cells(20, 3).on_basis(crossed([0, 0]))]
    {
        let (rows, expected) = (once.len(), once.fit(on, &Prior::auto()));
        let twice = once.pick((0..rows).chain(0..rows));
        let counted = Sample { counts: Some(vec![2.0; rows]), ..once.clone() };
        let mut merged = once.summary(on);
        merged.merge(&once.summary_row_by_row(on)).unwrap();
        for summary in
            [twice.summary(on), twice.summary_row_by_row(on), counted.summary(on), merged]
        {
            let found = Prior::auto().posterior(&summary).unwrap();
            assert_same_predictions(
                &predictions(&found, &once),
                &predictions(&expected, &once),
                1e-7,
                "copies",
            );
        }
    }
}

fn the_table_gives_r_squared_edfs_and_prior_shares(on: &AnyBackend) {
    for rows in [24, 40, 90] {
        let sample = cells(rows, 1).on_basis(crossed([0, 0]));
        let (auto, flat) = (sample.fit(on, &Prior::auto()), sample.fit(on, &Prior::flat()));
        let mean = sample.targets.iter().sum::<f64>() / rows as f64;
        let fitted = auto.predict_means(&crossed([0, 0]).of(&sample.inputs)).unwrap();
        let squares = |fitted: &[f64]| {
            sample.targets.iter().zip(fitted).map(|(y, f)| (y - f).powi(2)).sum::<f64>()
        };
        assert_near(
            auto.r_squared().unwrap(),
            1.0 - squares(&fitted) / squares(&vec![mean; rows]),
            1.0,
            1e-10,
            "R²",
        );

        let left_out = auto
            .leave_one_out(&crossed([0, 0]).of(&sample.inputs), &sample.targets, sample.weights())
            .unwrap();
        assert_near(
            auto.edfs().iter().sum::<f64>() + 1.0,
            left_out.leverages().iter().sum(),
            0.0,
            1e-9,
            "edf",
        );
        assert_eq!(flat.edfs(), [1.0, 2.0, 3.0, 2.0, 6.0]);

        for ((own, least), share) in
            auto.coefficients().iter().zip(flat.coefficients()).zip(auto.prior_shares())
        {
            let ratio = (own.distribution.scale() / auto.noise_sd())
                / (least.distribution.scale() / flat.noise_sd());
            assert_near(
                share,
                if ratio.is_nan() { 0.0 } else { 1.0 - ratio * ratio },
                1.0,
                1e-8,
                "prior share",
            );
        }
    }
    let shares = Sample::linear(6, 12, 1).fit(on, &Prior::auto()).prior_shares();
    assert!(shares.iter().all(|share| *share > 0.999), "{shares:?}");
}

#[test]
fn shards_about_other_anchors_know_each_other_s_rows() {
    let (on, product) = (&AnyBackend::default(), Basis::input(0).times(&Basis::input(1)).unwrap());
    let (basis, all) = (Basis::input(0).and(Basis::input(1)).and(product), Sample::linear(9, 2, 1));
    let shard = |rows: std::ops::Range<usize>| {
        all.pick(rows.clone())
            .on_basis(basis.clone().anchored(&all.inputs[rows.start]).unwrap())
            .summary(on)
    };
    let mut merged = shard(0..6);
    merged.merge(&shard(3..9)).unwrap();
    let whole = all.pick((0..6).chain(3..9)).on_basis(basis).fit(on, &Prior::auto());
    assert_same(&Prior::auto().posterior(&merged).unwrap(), &whole, 1e-8, "shards");
}

#[test]
fn the_evidence_for_a_term_ignores_the_size_of_other_effects_and_refuses_junk() {
    let evidence = |sample: &Sample, columns: usize| {
        sample
            .edit(|row, _| row.truncate(columns))
            .fit(&AnyBackend::default(), &Prior::auto())
            .log_evidence()
            .unwrap()
    };
    let with = |slope: f64, seed| {
        Sample::with_slopes(25, &[slope, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], seed)
    };
    let [small, large] =
        [1.0, 1000.0].map(|slope| evidence(&with(slope, 1), 2) - evidence(&with(slope, 1), 1));
    assert_near(large, small, 1.0, 1e-8, "a log Bayes factor");
    let wins = (0..40)
        .filter(|&seed| evidence(&with(100.0, seed), 2) > evidence(&with(100.0, seed), 9))
        .count();
    assert!(wins >= 36, "{wins} of 40");
}

#[test]
fn the_degrees_of_freedom_are_the_rows_less_their_leverages() {
    for_all(
        60,
        (4..60usize, 1..30usize, 0..3usize, 0..u64::MAX),
        |(rows, columns, strong, seed)| {
            let slopes = Vec::from_iter((0..columns).map(|j| if j < strong { 5.0 } else { 0.2 }));
            let sample = Sample::with_slopes(rows, &slopes, seed);
            let posterior = sample.fit(&AnyBackend::default(), &Prior::auto());
            let left_out =
                posterior.leave_one_out(&sample.inputs, &sample.targets, sample.weights()).unwrap();
            let expected = (rows as f64 - left_out.leverages().iter().sum::<f64>()).max(1.0);
            assert_near(posterior.dof(), expected, 0.0, 1e-8, "ν");
        },
    );
}
