//! Student-t noise, and what holds of it alone and together with varying noise.

use blr::{AnyBackend, Backend, Basis, Prior};

use super::{Reweighted, clean, covers_line, fanning, heavy, line, reweighted, spline};
use crate::statistics::answer::{assert_near, assert_same};
use crate::statistics::sample::{Posterior, Random, Sample};

#[test]
fn a_wild_target_is_named_and_leaves_the_slope_alone() {
    for seed in 0..40 {
        let (mut sample, wild) = (line(50, seed, clean), seed as usize);
        let others = sample.pick((0..50).filter(|&row| row != wild));
        let expected = others.fit(&AnyBackend::default(), &Prior::flat());
        sample.targets[wild] = -999.0;
        for noise in [None, Some(&spline())] {
            let fit: Reweighted = reweighted(&sample, true, noise);
            let error = expected.scale_matrix()[(1, 1)].sqrt();
            assert!((fit.posterior().slopes()[0] - expected.slopes()[0]).abs() < 1.5 * error);
            assert_eq!(fit.distrusted()[0].label, seed);
        }
    }
}

#[test]
fn an_exact_line_is_found_past_a_wild_target() {
    let mut sample = line(50, 1, |_, _| 0.0);
    sample.targets[7] = -999.0;
    for noise in [None, Some(&spline())] {
        let fit: Reweighted = reweighted(&sample, true, noise);
        let interval = fit.posterior().predict_row(&[20.0]).unwrap().interval(0.95).unwrap();
        for end in [interval.lower, interval.upper] {
            assert_near(end, 41.0, 0.0, 1e-9, "an end of the interval");
        }
        assert_eq!(fit.distrusted()[0].label, 7);
    }
}

#[test]
fn an_exact_fit_distrusts_no_row_and_has_even_noise() {
    let fit: Reweighted = reweighted(&line(50, 1, |_, _| 0.0), true, Some(&spline()));
    assert_near(fit.posterior().slopes()[0], 2.0, 0.0, 1e-14, "the slope");
    assert_eq!((fit.distrusted_count(), fit.noise_slopes()), (0, Some(&[0.0; 6][..])));
}

#[test]
fn coefficients_and_new_rows_are_covered() {
    const FITS: u64 = 1000;
    type Noise = fn(f64, &mut Random) -> f64;
    let spoiled: Noise =
        |_, random| random.normal() * if random.below(20) == 0 { 10.0 } else { 1.0 };
    let settings: [(&str, usize, Noise); 3] =
        [("clean", 50, clean), ("t(3)", 20, heavy), ("5% tenfold", 200, spoiled)];
    for (name, rows, noise) in settings {
        let mut shares = [0.0; 3];
        for seed in 0..FITS {
            let sample = line(rows + 10, seed, noise);
            let fit: Reweighted = reweighted(&sample.pick(0..rows), true, None);
            let new = fit.posterior().predict(&sample.inputs[rows..]).unwrap();
            let inside = new.iter().zip(&sample.targets[rows..]);
            let inside =
                inside.filter(|(row, y)| row.interval(0.95).unwrap().contains(**y)).count();
            let [intercept, slope] = covers_line(&fit).map(f64::from);
            for (share, found) in shares.iter_mut().zip([intercept, slope, inside as f64 / 10.0]) {
                *share += found / FITS as f64;
            }
        }
        println!("robust, {rows} rows, {name}: intercept, slope and new rows {shares:.3?}");
        assert!(shares[..2].iter().all(|share| (0.91..=0.98).contains(share)) && shares[2] >= 0.92);
    }
}

#[test]
fn the_tails_are_learned() {
    let fit = |noise: fn(f64, &mut Random) -> f64| -> Reweighted {
        reweighted(&line(40_000, 1, noise), true, None)
    };
    let six = |_: f64, random: &mut Random| {
        2.0 * random.normal() / (random.normals(6).iter().map(|z| z * z).sum::<f64>() / 6.0).sqrt()
    };
    let student = fit(six);
    assert_near(student.tail_dof().unwrap(), 6.0, 0.0, 0.1, "η");
    assert_near(student.posterior().noise_sd(), 2.0, 0.0, 0.02, "s");
    assert!(fit(clean).tail_dof().unwrap() > 50.0 && student.passes() <= 15);
}

/// The ways to reweight: whether it is robust, and the basis of its noise.
fn options() -> [(bool, Option<Basis>); 3] {
    [(true, None), (false, Some(Basis::input(0))), (true, Some(Basis::input(0)))]
}

#[test]
fn clean_rows_give_nearly_the_plain_fit() {
    for (robust, noise) in options() {
        let (mut moved, mut widths) = (0.0, 0.0);
        for seed in 0..100 {
            let sample = line(200, seed, clean);
            let fit: Reweighted = reweighted(&sample, robust, noise.as_ref());
            let plain = sample.fit(&AnyBackend::default(), &Prior::auto());
            let [own, plain] =
                [fit.posterior(), &plain].map(|fit| fit.coefficients()[1].distribution);
            moved += (own.mean() - plain.mean()).abs() / plain.sd() / 100.0;
            widths += own.sd() / plain.sd() / 100.0;
        }
        assert!(moved < 0.15 && (widths - 1.0).abs() < 0.03, "{moved} {widths}");
    }
}

fn spoiled_fan() -> Sample {
    let mut sample = line(400, 5, fanning);
    sample.targets[3] = 200.0;
    sample
}

#[test]
fn units_and_origins_change_nothing() {
    let sample = spoiled_fan();
    let moved = sample.edit(|row, y| (row[0], *y) = (1.7e9 + 1e5 * row[0], 1e-6 * (*y - 500.0)));
    for (robust, noise) in options() {
        let [own, other] = [&sample, &moved].map(|sample| {
            let fit: Reweighted = reweighted(sample, robust, noise.as_ref());
            fit.predict(&sample.inputs, &sample.inputs).unwrap().into_means_and_sds()
        });
        for row in 0..sample.len() {
            assert_near(1e6 * other.0[row] + 500.0, own.0[row], own.1[row], 1e-6, "mean");
            assert_near(1e6 * other.1[row], own.1[row], 0.0, 1e-6, "sd");
        }
    }
}

#[test]
fn counts_equal_repeated_rows() {
    let sample = spoiled_fan();
    let counted = Sample { counts: Some(vec![2.0; sample.len()]), ..sample.clone() };
    let repeated = sample.pick((0..2 * sample.len()).map(|row| row / 2));
    for (robust, noise) in options() {
        let [own, other]: [Reweighted; 2] =
            [&counted, &repeated].map(|sample| reweighted(sample, robust, noise.as_ref()));
        assert_same(own.posterior(), other.posterior(), 1e-4, "counts");
    }
}

fn the_backends_agree<B: Backend>(_: &B) {
    let sample = spoiled_fan();
    for (robust, noise) in options() {
        let expected: Reweighted = reweighted(&sample, robust, noise.as_ref());
        let own = reweighted::<B>(&sample, robust, noise.as_ref());
        let own = own.with_backend(AnyBackend::default()).unwrap();
        let posteriors: [&Posterior; 2] = [own.posterior(), expected.posterior()];
        assert_same(posteriors[0], posteriors[1], 1e-8, "backends");
    }
}

on_every_backend!(the_backends_agree);
