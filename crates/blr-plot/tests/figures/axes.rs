use blr_plot::{Axis, Figure, Panel};

use crate::picture::{BLUE, Picture, number, texts};

fn diagonal(axis: impl Into<Axis>, from: f64, to: f64) -> Figure {
    Figure::new(Panel::new(axis, "y").mean(&[from, to], &[0.0, 1.0]))
}

#[test]
fn ticks_tell_the_truth_at_every_magnitude() {
    for power in (-300..=299).step_by(7).chain(-13..17) {
        for (from, to) in [(0.0, 1.0), (-3.7, 8.1), (1.0, 1.003), (-9.99, -2.0)] {
            let [from, to] = [from, to].map(|end| end * 10f64.powi(power));
            let picture = Picture::of(&diagonal("x", from, to));
            picture.assert_path(&picture.lines(BLUE, 2.0)[0], &[[from, 0.0], [to, 1.0]]);
            assert!(
                picture.labels(0).iter().all(|label| label.chars().count() <= 16),
                "{:?}",
                picture.labels(0)
            );
        }
    }
}

#[test]
fn a_large_offset_moves_into_the_label() {
    for (offset, label) in [(1e9, "x − 1e9"), (-1_234_567.0, "x + 1234567")] {
        let figure = diagonal("x", offset + 0.001, offset + 0.004);
        assert!(texts(&figure).contains(&label.to_owned()), "{:?}", texts(&figure));
        let picture = Picture::of(&figure);
        picture.assert_path(&picture.lines(BLUE, 2.0)[0], &[[0.001, 0.0], [0.004, 1.0]]);
    }
}

#[test]
fn a_constant_lies_between_ticks() {
    for value in [0.0, 1e-12, -5.0, 1e100] {
        let picture = Picture::of(&diagonal("x", value, value));
        picture.assert_path(&picture.lines(BLUE, 2.0)[0], &[[value, 0.0], [value, 1.0]]);
    }
}

#[test]
fn a_logarithmic_axis_is_even_in_the_exponent() {
    let picture = Picture::of(&diagonal(Axis::log("x"), 0.003, 4e7))
        .reading(0, |label| number(label).log10());
    picture.assert_path(
        &picture.lines(BLUE, 2.0)[0],
        &[[0.003f64.log10(), 0.0], [4e7f64.log10(), 1.0]],
    );
}

#[test]
fn dates_lie_at_their_days_since_1970() {
    // 1 January 2020 is day 18,262, and 2020 is a leap year.
    let days = |label: &str| match label {
        "Jan 2020" => 18_262.0,
        "Feb 2020" => 18_293.0,
        "Mar 2020" => 18_322.0,
        "Apr 2020" => 18_353.0,
        "May 2020" => 18_383.0,
        _ => panic!("unexpected tick {label}"),
    };
    let picture = Picture::of(&diagonal(Axis::date("day"), 18_250.0, 18_390.0)).reading(0, days);
    picture.assert_path(&picture.lines(BLUE, 2.0)[0], &[[18_250.0, 0.0], [18_390.0, 1.0]]);
}

#[test]
fn dates_are_labelled_to_suit_their_span() {
    for (from, to, tick, label) in [
        (-25_567.0, 18_262.0, "1940", "t"),
        (18_262.0, 18_267.0, "3 Jan", "t (2019 to 2020)"),
        (18_262.3, 18_262.6, "12:00", "t (1 Jan 2020)"),
        (-0.5, -0.4995, "12:00:15", "t (31 Dec 1969)"),
        (0.0, 1e100, "4e99", "t (days since 1970)"),
    ] {
        let found = texts(&diagonal(Axis::date("t"), from, to));
        assert!(found.contains(&tick.to_owned()) && found.contains(&label.to_owned()), "{found:?}");
    }
}
