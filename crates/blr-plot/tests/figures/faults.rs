use blr_plot::{
    Axis, Calibration, Cloud, Error, Figure, Joint, Learning, Panel, Residuals, coefficient_table,
};

use crate::kinds::{coefficient, joint};
use crate::picture::elements;

fn fault(panel: Panel) -> Error {
    Figure::new(panel).to_svg().unwrap_err()
}

#[test]
fn nothing_to_draw_is_an_error() {
    for figure in [
        Figure::grid([]),
        Figure::new(Panel::new("x", "y").data(&Cloud::new())),
        Figure::new(Panel::new("x", "y").mean(&[1.0], &[f64::NAN])),
        Figure::coefficients(0.95, &[]),
        Figure::coefficients(0.95, &[coefficient("a", f64::NAN, 1.0)]),
        Figure::residuals("y", &Residuals::new()),
        Figure::calibration(&Calibration::new()),
        Figure::learning(0.95, &Learning::new()),
    ] {
        assert_eq!(figure.to_svg(), Err(Error::Empty));
    }
}

#[test]
fn each_fault_is_named() {
    let line = || Panel::new("x", "y").mean(&[0.0, 1.0], &[0.0, 1.0]);
    assert_eq!(
        fault(line().draws(&[0.0, 1.0], [[1.0]])),
        Error::WrongLength { expected: 2, found: 1 }
    );
    assert_eq!(fault(line().curve_band(95.0, &[], &[])), Error::BadLevel(95.0));
    assert_eq!(
        fault(line().y_range(2.0, 1.0)),
        Error::BadRange { axis: "y".into(), from: 2.0, to: 1.0 }
    );
    let huge = Cloud::from_iter([(0.0, f64::MAX)]);
    assert_eq!(fault(line().y_range(0.0, 1.0).data(&huge)), Error::TooLarge { axis: "y".into() });
    assert!(matches!(fault(Panel::posterior(&joint(1.5, None))), Error::BadJoint(_)));
    assert!(matches!(fault(Panel::posterior(&joint(0.0, Some(0.0)))), Error::BadJoint(_)));
    assert_eq!(
        Figure::grid(vec![line(); 101]).to_svg(),
        Err(Error::TooManyPanels { found: 101, limit: 100 })
    );
}

#[test]
fn any_pair_of_extreme_values_gives_a_sound_picture_or_an_error() {
    let sizes = [
        0.0,
        5e-324,
        1e-305,
        1e-12,
        1.0,
        1.0 + f64::EPSILON,
        2.9e6,
        1e9,
        1e9 + 1e-6,
        1e100,
        1e300,
        f64::MAX,
        f64::INFINITY,
    ];
    let values: Vec<_> =
        sizes.into_iter().chain([-1e-12, -4e6, -1e300, f64::MIN, f64::NAN]).collect();
    for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
        let few = Cloud::from_iter([(a, b), (b, a)]);
        let many: Cloud = std::iter::repeat_n((a, a), 4_001).chain([(b, a), (a, b)]).collect();
        let coefficients = [coefficient("a", a, b), coefficient("b", b, 1.0)];
        let mut learning = Learning::new();
        learning.error.push(a, b);
        learning.coverage.push(b, a);
        let plain = Figure::new(Panel::new("x", "y").data(&many));
        if a.abs() <= 1e100 && b.abs() <= 1e100 {
            assert!(plain.to_svg().is_ok(), "{a} {b}");
        }
        assert!(coefficient_table(0.95, &coefficients).is_ok());
        for figure in [
            plain,
            Figure::new(Panel::new(Axis::date("x"), Axis::percent("y")).data(&few)),
            Figure::new(Panel::new(Axis::log("x"), "y").data(&few)),
            Figure::new(Panel::new("x", "y").x_range(a, b).observation_band(
                0.5,
                &[0.0, 1.0],
                &[(a, b), (b, a)],
            )),
            Figure::coefficients(0.95, &coefficients),
            Figure::learning(0.95, &learning),
            Figure::posterior(&Joint {
                mean: [a, b],
                scale: [[a, b], [b, a]],
                ..joint(0.0, Some(b))
            }),
        ] {
            let Ok(svg) = figure.to_svg() else { continue };
            let points = elements(&svg).into_iter().flat_map(|element| element.points).flatten();
            assert!(points.into_iter().all(|at| (0.0..20_000.0).contains(&at)), "{a} {b}");
        }
    }
}
