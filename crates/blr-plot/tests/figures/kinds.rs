use blr_plot::{Calibration, Coefficient, Figure, Joint, Learning, Residuals};

use crate::picture::{BLUE, CHARCOAL, Picture, SKY, number, texts};

pub(crate) fn coefficient(name: &str, mean: f64, half_width: f64) -> Coefficient {
    let interval = (half_width != 0.0).then_some((mean - half_width, mean + half_width));
    Coefficient { name: name.to_owned(), mean, sd: Some(half_width / 2.0), interval }
}

pub(crate) fn joint(correlation: f64, dof: Option<f64>) -> Joint {
    let scale = [[4.0, correlation], [correlation, 0.25]];
    Joint {
        names: ["a".into(), "b".into()],
        mean: [3.0, -1.0],
        scale,
        dof,
        marked: Some(("truth".into(), [3.0, -1.0])),
    }
}

#[test]
fn estimates_lie_in_their_rows_on_a_scale_that_suits_them() {
    let coefficients = [
        coefficient("0", -250.0, 80.0),
        coefficient("1", 3e-5, 1e-5),
        coefficient("2", 40.0, 20.0),
        coefficient("3", 0.0, 0.0),
    ];
    let figure = Figure::coefficients(0.95, &coefficients);
    let [large, small] = &Picture::panels(&figure)[..] else { panic!("expected two panels") };
    large.assert_path(&large.dots(BLUE), &[[-250.0, 0.0], [40.0, 2.0]]);
    large.assert_path(
        &large.lines(BLUE, 1.75).concat(),
        &[[-330.0, 0.0], [-170.0, 0.0], [20.0, 2.0], [60.0, 2.0]],
    );
    small.assert_path(&small.lines(BLUE, 1.75).concat(), &[[2e-5, 1.0], [4e-5, 1.0]]);
    small.assert_path(&small.dots("#777777"), &[[0.0, 3.0]]);
    assert!(texts(&figure).contains(&"−250 [−330, −170]".to_owned()));
}

#[test]
fn estimates_of_every_size_share_a_signed_logarithmic_axis() {
    let powers = [-12, -6, 0, 6, 20, 50, 100];
    let coefficients =
        powers.map(|power| coefficient(&(power + 12).to_string(), 10f64.powi(power), 1e-14));
    let picture = Picture::of(&Figure::coefficients(0.95, &coefficients));
    let picture = picture.reading(0, |label| number(label).log10().max(-13.0));
    assert_eq!(picture.dots(BLUE).len(), powers.len());
    for (dot, power) in picture.dots(BLUE).iter().zip(powers) {
        assert!((dot[0] - f64::from(power)).abs() < 0.1);
    }
}

#[test]
fn of_many_coefficients_all_are_shown_and_the_clearest_named() {
    for count in [300, 10_000] {
        let mean = |index| if index == 123 { -9.0 } else { f64::from(index).sin() };
        let coefficients: Vec<_> =
            (1..=count).map(|index| coefficient(&format!("x{index}"), mean(index), 0.5)).collect();
        let figure = Figure::coefficients(0.95, &coefficients);
        let panels = Picture::panels(&figure);
        let is_wild = |[x, y]: &[f64; 2]| {
            (x - 123.0).abs() < 2.0 * panels[0].pixel(0) && (y + 9.0).abs() < 0.01
        };
        assert!(panels[0].dots(BLUE).iter().any(is_wild));
        assert_eq!((panels[1].labels(1)[0], panels[1].labels(1).len()), ("x123", 25));
        assert!(figure.to_svg().unwrap().len() < 1_000_000);
    }
}

#[test]
fn the_contours_hold_their_probabilities() {
    // The 0.99, 0.95, 0.8 and 0.5 quantiles of χ²(2), and of 2·F(2, 5), from SciPy.
    let cases =
        [(None, [9.2103, 5.9915, 3.2189, 1.3863]), (Some(5.0), [26.5479, 11.5723, 4.5183, 1.5975])];
    for (dof, quantiles) in cases {
        let picture = Picture::of(&Figure::posterior(&joint(-0.8, dof)));
        let regions = picture.shapes(|element| element.tag == "polygon");
        assert_eq!(regions.len(), 4);
        for (region, quantile) in regions.iter().zip(quantiles) {
            for [a, b] in region {
                let (u, v) = ((a - 3.0) / 2.0, (b + 1.0) / 0.5);
                let distance = (u * u + 1.6 * u * v + v * v) / (1.0 - 0.64);
                assert!((distance / quantile - 1.0).abs() < 0.01, "{distance} is not {quantile}");
            }
        }
        let arm = &picture.lines("#1A1A1A", 2.0)[0];
        assert!(
            picture.is_near([0, 1].map(|side| (arm[0][side] + arm[1][side]) / 2.0), [3.0, -1.0])
        );
    }
}

#[test]
fn a_thin_ridge_is_also_shown_laid_flat() {
    let correlation = 1.0 - 1e-10;
    let flat = &Picture::panels(&Figure::posterior(&joint(correlation, None)))[1];
    let top = flat.shapes(|element| element.tag == "polygon")[1]
        .iter()
        .map(|point| point[1])
        .fold(0.0, f64::max);
    let conditional_sd = 0.5 * (1.0 - correlation * correlation).sqrt();
    assert!((top / conditional_sd - 5.9915f64.sqrt()).abs() < 0.01);
}

#[test]
fn residuals_are_actual_less_predicted() {
    let mut residuals = Residuals::new();
    residuals.push(5.0, 4.0);
    residuals.push(7.0, 9.5);
    let panels = Picture::panels(&Figure::residuals("y", &residuals));
    panels[0].assert_path(&panels[0].dots(CHARCOAL), &[[4.0, 1.0], [9.5, -2.5]]);
    panels[1].assert_path(&panels[1].dots(CHARCOAL), &[[1.0, 1.0], [2.0, -2.5]]);
}

#[test]
fn calibration_counts_the_rows_inside_each_central_interval() {
    let mut calibration = Calibration::new();
    calibration.push_repeated(0.452, 2.0);
    [0.852, 1.0, f64::NAN].into_iter().for_each(|probability| calibration.push(probability));
    let panels = Picture::panels(&Figure::calibration(&calibration));
    let curve = &panels[0].lines(BLUE, 2.0)[0];
    let expected = [[0.09, 0.0], [0.1, 0.5], [0.7, 0.5], [0.71, 0.75], [1.0, 1.0]];
    panels[0].assert_path(&[9, 10, 70, 71, 100].map(|level| curve[level]), &expected);
    let heights: Vec<_> =
        panels[1].polygons(SKY).iter().map(|bar| (bar[1][1] * 100.0).round()).collect();
    assert_eq!(heights, [0.0, 0.0, 0.0, 0.0, 50.0, 0.0, 0.0, 0.0, 25.0, 25.0]);
}

#[test]
fn learning_draws_each_running_score() {
    let mut learning = Learning::new();
    for (row, error, coverage) in [(1.0, 4.0, 1.0), (2.0, 2.0, 0.5), (3.0, 1.5, 0.667)] {
        learning.error.push(row, error);
        learning.least_squares_error.push(row, 6.0);
        learning.coverage.push(row, coverage);
    }
    let panels = Picture::panels(&Figure::learning(0.9, &learning));
    panels[0].assert_path(&panels[0].lines(BLUE, 2.0)[0], &[[1.0, 4.0], [2.0, 2.0], [3.0, 1.5]]);
    panels[1].assert_path(&panels[1].lines(BLUE, 2.0)[0], &[[1.0, 1.0], [2.0, 0.5], [3.0, 0.667]]);
    for (panel, color, width, height) in [(0, "#D55E00", 1.8, 6.0), (1, "#777777", 1.0, 0.9)] {
        let dashes = panels[panel].lines(color, width).concat();
        assert!(
            !dashes.is_empty()
                && dashes.iter().all(|&[x, y]| panels[panel].is_near([x, y], [x, height]))
        );
    }
}
