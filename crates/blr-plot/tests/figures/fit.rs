use blr_plot::{Axis, Figure, Panel, Prediction, Stroke};

use crate::picture::{BLUE, Picture, SKY, texts};

fn at(x: f64) -> Prediction {
    let mean = x.sin();
    Prediction {
        mean,
        curve: (mean - 0.1 - 0.05 * x, mean + 0.2),
        observation: (mean - 0.7, mean + 0.9),
    }
}

#[test]
fn the_bands_and_the_mean_are_the_given_numbers() {
    let x: Vec<_> = (0..=100).map(|step| 0.05 * f64::from(step)).collect();
    let predictions: Vec<_> = x.iter().map(|&x| at(x)).collect();
    let picture = Picture::of(&Figure::new(Panel::new("x", "y").fit(0.9, &x, &predictions)));

    let lower = x.iter().map(|&x| [x, at(x).curve.0]);
    let outline: Vec<_> = lower.chain(x.iter().rev().map(|&x| [x, at(x).curve.1])).collect();
    picture.assert_path(&picture.polygons(SKY)[0], &outline);
    let mean: Vec<_> = x.iter().map(|&x| [x, x.sin()]).collect();
    picture.assert_path(&picture.lines(BLUE, 2.0)[0], &mean);

    let dashes = picture.lines(BLUE, 1.2).concat();
    let on_edge = |shift: f64| {
        dashes.iter().filter(|[x, y]| (y - x.sin() - shift).abs() < 0.3 * picture.pixel(1)).count()
    };
    assert!(on_edge(-0.7) > 100 && on_edge(0.9) > 100);
    assert_eq!(on_edge(-0.7) + on_edge(0.9), dashes.len());
}

#[test]
fn what_leaves_a_fixed_range_is_cut_and_keeps_its_slope() {
    let x = [-1.0, 1.0];
    let panel = Panel::new("x", "y").y_range(-1.0, 1.0).draws(&x, [[-4.0, 4.0]]).curve_band(
        0.95,
        &x,
        &[(0.0, 9.0); 2],
    );
    let picture = Picture::of(&Figure::new(panel));
    picture.assert_path(&picture.lines("#E69F00", 1.0)[0], &[[-0.25, -1.0], [0.25, 1.0]]);
    picture.assert_path(
        &picture.polygons(SKY)[0],
        &[[-1.0, 0.0], [1.0, 0.0], [1.0, 1.0], [-1.0, 1.0]],
    );
}

#[test]
fn a_value_that_is_not_finite_leaves_a_gap() {
    let (x, y) = ([0.0, 1.0, 2.0, 3.0, 4.0], [0.0, 1.0, f64::INFINITY, 3.0, 2.0]);
    let panel =
        Panel::new("x", "y").mean(&x, &y).curve_band(0.95, &x, &y.map(|y| (y - 1.0, y + 1.0)));
    let picture = Picture::of(&Figure::new(panel));
    picture.assert_path(&picture.lines(BLUE, 2.0)[1], &[[3.0, 3.0], [4.0, 2.0]]);
    picture
        .assert_path(&picture.polygons(SKY)[0], &[[0.0, -1.0], [1.0, 0.0], [1.0, 2.0], [0.0, 1.0]]);
}

#[test]
fn each_level_has_its_interval_at_its_name_whichever_way_the_panel_is_turned() {
    for (padding, side) in [(0, 0), (40, 1)] {
        let names = (0..3).map(|level| format!("{level}{}", "m".repeat(padding)));
        let panel = Panel::new(Axis::levels("group", names), "y")
            .fit_levels(0.95, &[at(0.0), at(1.0), at(2.0)]);
        let picture =
            Picture::of(&Figure::new(panel)).reading(side, |name| name[..1].parse().unwrap());
        let boxes = picture.polygons(SKY);
        assert_eq!(boxes.len(), 3);
        for (level, corners) in [0.0, 1.0, 2.0].into_iter().zip(boxes) {
            let (lower, upper) = at(level).curve;
            let found = [0, 2].map(|corner| [corners[corner][side], corners[corner][1 - side]]);
            assert!(((found[0][0] + found[1][0]) / 2.0 - level).abs() < 0.01);
            assert!((found[0][1] - lower).abs() < 0.002 && (found[1][1] - upper).abs() < 0.002);
        }
    }
}

#[test]
fn a_grid_has_one_legend_and_nothing_of_it_lies_in_a_panel() {
    let panel = Panel::new("x", "y").line(Stroke::Truth, "true line", &[0.0, 1.0], &[0.0, 1.0]);
    let figure = Figure::grid(vec![panel; 5]);
    assert_eq!(texts(&figure).iter().filter(|text| *text == "true line").count(), 1);
    let pictures = Picture::panels(&figure);
    assert_eq!(pictures.len(), 5);
    for picture in pictures {
        assert!(picture.shapes(|element| element.tag == "text").is_empty());
        picture.assert_path(&picture.lines("#1A1A1A", 1.4).concat(), &[[0.0, 0.0], [1.0, 1.0]]);
    }
}
