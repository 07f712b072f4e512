//! Draws every kind of figure from made-up numbers, to look at after a change.
//!
//! `cargo run -p blr-plot --example gallery -- FOLDER`

use std::error::Error;
use std::path::PathBuf;

use blr_plot::{
    Axis, Calibration, Cloud, Coefficient, Figure, Joint, Learning, Panel, Prediction, Report,
    Residuals, Stroke,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

fn normal(rng: &mut ChaCha8Rng) -> f64 {
    rng.sample(StandardNormal)
}

fn prediction(mean: f64, curve_sd: f64, noise_sd: f64) -> Prediction {
    let around = |sd: f64| (mean - 1.96 * sd, mean + 1.96 * sd);
    Prediction { mean, curve: around(curve_sd), observation: around(curve_sd.hypot(noise_sd)) }
}

fn wave(rng: &mut ChaCha8Rng, rows: usize, axis: impl Into<Axis>, from: f64, span: f64) -> Panel {
    let curve = |along: f64| (7.0 * along * along).cos();
    let spread = |along: f64| (0.6 + 3.0 * (along - 0.5).powi(2)) / (rows as f64).sqrt();
    let mut cloud = Cloud::new();
    for row in 0..rows {
        let along = row as f64 / (rows - 1) as f64;
        let wild = if row % 400_000 == 399_999 { 2.5 } else { 0.0 };
        cloud.push(from + span * along, curve(along) + 0.3 * normal(rng) + wild);
    }
    let grid = || (0..=200).map(|step| f64::from(step) / 200.0);
    let x: Vec<_> = grid().map(|along| from + span * along).collect();
    let predictions: Vec<_> =
        grid().map(|along| prediction(curve(along), spread(along), 0.3)).collect();
    let draws = (0..5).map(|_| {
        let (sine, cosine) = (normal(rng), normal(rng));
        let wiggle = |along: f64| sine * (9.0 * along).sin() + cosine * (9.0 * along).cos();
        grid().map(|along| curve(along) + spread(along) * wiggle(along)).collect::<Vec<_>>()
    });
    Panel::new(axis, "response").data(&cloud).fit(0.95, &x, &predictions).draws(&x, draws)
}

fn groups(rng: &mut ChaCha8Rng, rows: usize, names: &[&str]) -> Panel {
    let mut cloud = Cloud::new();
    for _ in 0..rows {
        let level = rng.random_range(0..names.len());
        cloud.push_level(level, (level as f64).sin() + 0.3 * normal(rng));
    }
    let predictions: Vec<_> =
        (0..names.len()).map(|level| prediction((level as f64).sin(), 0.08, 0.3)).collect();
    Panel::new(Axis::levels("group", names.iter().copied()), "response")
        .data(&cloud)
        .fit_levels(0.95, &predictions)
}

fn mixed(rng: &mut ChaCha8Rng, rows: usize) -> Figure {
    Figure::grid([
        wave(rng, rows, Axis::date("day"), 18_000.0, 900.0),
        wave(rng, rows, Axis::date("time"), 19_000.3, 1.2),
        wave(rng, rows, "serial number", 1e9, 0.02),
        wave(rng, rows, "<script>alert(1)</script>", 0.0, 1e-12),
        groups(rng, rows, &["north", "south", "west"]),
        groups(
            rng,
            rows,
            &["Αθήνα", "Москва", "São Paulo", "Llanfairpwllgwyngyllgogerych", "Oslo"],
        ),
    ])
}

fn coefficient(name: &str, mean: f64, sd: f64) -> Coefficient {
    let interval = (sd > 0.0).then_some((mean - 1.96 * sd, mean + 1.96 * sd));
    Coefficient { name: name.to_owned(), mean, sd: interval.map(|_| sd), interval }
}

fn sparse(rng: &mut ChaCha8Rng, count: usize) -> Figure {
    let coefficients = (0..count).map(|index| match index % 23 {
        0 => coefficient(&format!("x{index}"), 2.0 * normal(rng), 0.1),
        1..8 => coefficient(&format!("x{index}"), 0.0, 0.0),
        _ => coefficient(&format!("x{index}"), 0.1 * normal(rng), 0.1),
    });
    Figure::coefficients(0.95, &coefficients.collect::<Vec<_>>())
}

fn joint(correlation: f64, variance: f64) -> Joint {
    Joint {
        names: ["(intercept)".into(), "slope".into()],
        mean: [-0.3, 0.5],
        scale: [[variance, variance * correlation], [variance * correlation, variance]],
        dof: Some(12.0),
        marked: Some(("truth".into(), [-0.2, 0.4])),
    }
}

/// A row of panels on fixed ranges for each stage of learning a line.
fn stages(rng: &mut ChaCha8Rng) -> Figure {
    let x: Vec<_> = (-20..=20).map(|step| f64::from(step) / 20.0).collect();
    let line =
        |intercept: f64, slope: f64| x.iter().map(|x| intercept + slope * x).collect::<Vec<_>>();
    Figure::grid([1, 3, 15].into_iter().flat_map(|rows: u32| {
        let sd = 0.4 / f64::from(rows).sqrt();
        let cloud: Cloud = (0..rows)
            .map(|_| rng.random_range(-1.0..1.0))
            .map(|x: f64| (x, 0.5 * x - 0.3 + 0.2 * (40.0 * x).sin()))
            .collect();
        let draws = (0..4).map(|_| line(sd * normal(rng) - 0.3, sd * normal(rng) + 0.5));
        let predictions: Vec<_> =
            x.iter().map(|x| prediction(0.5 * x - 0.3, sd * x.hypot(1.0), 0.2)).collect();
        let data = Panel::new("x", "y").y_range(-1.5, 1.0).data(&cloud);
        [
            Panel::posterior(&joint(-0.5, sd * sd))
                .x_range(-1.0, 1.0)
                .y_range(-1.0, 1.0)
                .title(format!("n = {rows}")),
            data.clone().draws(&x, draws).line(Stroke::Truth, "true line", &x, &line(-0.2, 0.4)),
            data.fit(0.95, &x, &predictions),
        ]
    }))
}

fn checks(rng: &mut ChaCha8Rng, rows: usize) -> [(&'static str, Figure); 3] {
    let (mut residuals, mut calibration, mut learning) =
        (Residuals::new(), Calibration::new(), Learning::new());
    let (mut squares, mut inside) = (0.0, 0.0);
    for row in (1..=rows).map(|row| row as f64) {
        let (predicted, noise) = (150.0 + 20.0 * normal(rng), normal(rng));
        residuals.push(predicted + noise * (predicted / 90.0).exp(), predicted);
        calibration.push(1.0 / (1.0 + (-2.0 * noise).exp()));
        squares += noise * noise + 4.0 / row;
        inside += f64::from(noise.abs() < 1.96);
        learning.error.push(row, squares / row);
        learning.least_squares_error.push(row, (squares + 60.0) / row);
        learning.coverage.push(row, inside / row);
    }
    [
        ("residuals", Figure::residuals("height", &residuals)),
        ("calibration", Figure::calibration(&calibration)),
        ("learning", Figure::learning(0.95, &learning)),
    ]
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("give the folder to write to")?);
    std::fs::create_dir_all(&folder)?;
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let coefficients = [
        coefficient("(intercept)", -248.79, 43.9),
        coefficient("BMI", 5.5439, 0.696),
        coefficient("<script>alert(1)</script>", 0.02, 0.21),
        coefficient("household income before tax and transfers, in dollars", 3.1e-5, 4e-6),
        coefficient("unused", 0.0, 0.0),
        coefficient("S5", 46.65, 9.19),
    ];
    for (size, rows, count, correlation) in
        [("small", 40, 300, -0.7), ("large", 2_000_000, 10_000, -0.99999)]
    {
        let fit = wave(rng, rows, "dose", 0.0, 1.0).line(
            Stroke::Rival,
            "least squares",
            &[0.0, 1.0],
            &[0.8, -0.5],
        );
        let figures = [
            ("fit", Figure::new(fit).title("response ~ spline(dose, 10)")),
            ("inputs", mixed(rng, rows)),
            ("estimates", Figure::coefficients(0.95, &coefficients)),
            ("many", sparse(rng, count)),
            ("posterior", Figure::posterior(&joint(correlation, 0.01))),
            ("stages", stages(rng)),
        ];
        let mut report = Report::new("response ~ spline(dose, 10) + <script>alert(1)</script>")
            .fact("Rows", &rows.to_string())
            .fact("Prior", "auto")
            .fact("Noise sd", "0.3")
            .finding("The 95% intervals hold 95% of the rows.")
            .warning("The noise grows with the prediction, so some intervals are too narrow.")
            .coefficients(0.95, &coefficients);
        for (name, figure) in figures.into_iter().chain(checks(rng, rows)) {
            for extension in ["svg", "png"] {
                figure.save(folder.join(format!("{size}-{name}.{extension}")))?;
            }
            report = report.figure(name, "Made-up numbers.", figure);
        }
        std::fs::write(folder.join(format!("{size}.html")), report.to_html()?)?;
    }
    Ok(())
}
