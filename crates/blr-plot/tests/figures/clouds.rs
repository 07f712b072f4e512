use blr_plot::{Cloud, Figure, Panel, Stroke, Trace};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::picture::{BLUE, CHARCOAL, Picture, Point, texts};

fn scatter(points: &[Point]) -> Figure {
    Figure::new(Panel::new("x", "y").data(&points.iter().map(|&[x, y]| (x, y)).collect()))
}

fn gaussian(count: usize) -> Vec<Point> {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    (0..count).map(|_| [rng.sample(StandardNormal), rng.sample(StandardNormal)]).collect()
}

fn encloses(ring: &[Point], [x, y]: Point) -> bool {
    let sides = ring.iter().zip(ring.iter().cycle().skip(1));
    let crossed = sides.filter(|(from, to)| {
        (from[1] > y) != (to[1] > y)
            && x < from[0] + (y - from[1]) / (to[1] - from[1]) * (to[0] - from[0])
    });
    crossed.count() % 2 == 1
}

#[test]
fn few_points_are_all_drawn() {
    let points = gaussian(4_000);
    let picture = Picture::of(&scatter(&points));
    picture.assert_path(&picture.dots(CHARCOAL), &points);
}

#[test]
fn many_points_in_any_order_keep_their_outliers_and_their_shape() {
    let outliers = [[7.0, 0.5], [-1.0, -9.0], [-6.5, 6.5]];
    let mut points = gaussian(300_000);
    points.extend(outliers);
    for is_sorted in [false, true] {
        if is_sorted {
            points.sort_by(|left, right| right[0].total_cmp(&left[0]));
        }
        let picture = Picture::of(&scatter(&points));
        let dots = picture.dots(CHARCOAL);
        assert!(
            outliers.iter().all(|&outlier| dots.iter().any(|&dot| picture.is_near(dot, outlier)))
        );

        let rings = picture.shapes(|element| element.tag == "polygon");
        let is_shown = |point: Point| {
            let is_close = |dot: &Point| (dot[0] - point[0]).hypot(dot[1] - point[1]) < 0.2;
            encloses(&rings[0], point) || dots.iter().any(is_close)
        };
        assert!(points.iter().filter(|[x, y]| x.hypot(*y) > 2.5).all(|&point| is_shown(point)));
        // The contours of a round Gaussian are circles about its mean.
        let radii: Vec<_> = rings.last().unwrap().iter().map(|[x, y]| x.hypot(*y)).collect();
        let mean = radii.iter().sum::<f64>() / radii.len() as f64;
        assert!(mean > 0.5 && radii.iter().all(|radius| (radius - mean).abs() < 0.1), "{radii:?}");
    }
}

#[test]
fn a_hollow_in_the_data_is_left_white() {
    let on_circle = |[x, y]: Point| [x, y].map(|at| at + 5.0 * at / x.hypot(y));
    let picture =
        Picture::of(&scatter(&gaussian(100_000).into_iter().map(on_circle).collect::<Vec<_>>()));
    let all = picture.shapes(|element| element.tag == "polygon");
    let on_top = all.iter().rfind(|ring| encloses(ring, [0.0, 0.0])).unwrap();
    assert!(picture.polygons("#FFFFFF").contains(on_top));
}

#[test]
fn many_points_on_a_few_spots_are_dots() {
    let spots = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
    let picture = Picture::of(&scatter(&spots.repeat(5_000)));
    picture.assert_path(&picture.dots(CHARCOAL), &spots);
}

#[test]
fn two_million_rows_of_any_pattern_take_under_a_megabyte() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let mut clouds = [Cloud::new(), Cloud::new(), Cloud::new(), Cloud::new()];
    for row in 0..2_000_000 {
        let (u, v): (f64, f64) = rng.random();
        clouds[0].push(u, v);
        clouds[1].push((40.0 * u).floor(), (40.0 * v).floor());
        clouds[2].push(f64::from(row), (3.0 * (v - 0.5)).tan());
        clouds[3].push_level(row as usize % 30, v);
    }
    let panels = clouds.map(|cloud| Panel::new("x", "y").data(&cloud));
    let twelve = Figure::grid(panels.iter().cycle().take(12).cloned());
    for figure in panels.into_iter().map(Figure::new).chain([twelve]) {
        assert!(figure.to_svg().unwrap().len() < 1_000_000);
    }
}

#[test]
fn points_that_are_not_finite_are_counted_under_the_panel() {
    let found = texts(&scatter(&[[0.0, 1.0], [f64::NAN, 1.0], [2.0, f64::INFINITY]]));
    assert!(found.contains(&"Not finite, so not drawn: 2 of the points".to_owned()));
}

#[test]
fn a_long_trace_keeps_its_ends_and_its_spikes() {
    let height = |row| match row {
        777_777 => 3.0,
        1_500_001 => -2.0,
        _ => (f64::from(row) / 3e5).sin(),
    };
    let mut trace = Trace::new();
    (0..2_000_000).for_each(|row| trace.push(f64::from(row), height(row)));
    let picture = Picture::of(&Figure::new(Panel::new("x", "y").trace(Stroke::Model, "", &trace)));
    let line = picture.lines(BLUE, 2.0).concat();
    assert!(line.len() < 4_500 && line.is_sorted_by_key(|point| point[0]));
    for row in [0, 777_777, 1_500_001, 1_999_999] {
        assert!(
            line.iter().any(|&point| picture.is_near(point, [f64::from(row), height(row)])),
            "{row}"
        );
    }
}
