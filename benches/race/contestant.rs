//! The Rust side of the race. It takes one order on each line of its input and answers with a line of
//! numbers, the first of which is the time in seconds, so that the driver can alternate it with a peer.

use std::error::Error;
use std::hint::black_box;
use std::io::BufRead;
use std::time::Instant;

use blr::generic::{Online, Summary};
use blr::{AnyBackend, MatRef, Matrix, Prior};
use blr_core::linalg::{Bidiagonal, Product};
use blr_plot::{Axis, Figure, Panel, Stroke};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Default)]
struct Data {
    features: Vec<f64>,
    targets: Vec<f64>,
    row_major: bool,
}

fn main() -> Result<()> {
    let mut data = Data::default();
    for line in std::io::stdin().lock().lines() {
        let line = line?;
        let numbers = match line.split('\t').collect::<Vec<_>>()[..] {
            ["load", features, targets, order] => {
                data = Data {
                    features: read(features)?,
                    targets: read(targets)?,
                    row_major: order == "C",
                };
                Vec::new()
            }
            ["chart", path, columns, faer, nalgebra, ndarray] => {
                chart(path, columns, [faer, nalgebra, ndarray])?
            }
            [job, backend] => {
                data.run(job, AnyBackend::named(backend).ok_or("no such backend")?)?
            }
            _ => return Err(format!("cannot follow `{line}`").into()),
        };
        println!("{numbers:?}");
    }
    Ok(())
}

fn read(path: &str) -> Result<Vec<f64>> {
    Ok(std::fs::read(path)?.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect())
}

/// Returns the time that `work` takes, followed by the numbers that it gives.
fn timed(work: impl FnOnce() -> Result<Vec<f64>>) -> Result<Vec<f64>> {
    let start = Instant::now();
    let answer = work()?;
    Ok([vec![start.elapsed().as_secs_f64()], answer].concat())
}

impl Data {
    fn run(&self, job: &str, backend: AnyBackend) -> Result<Vec<f64>> {
        let (rows, columns) = (self.targets.len(), self.features.len() / self.targets.len());
        let matrix = if self.row_major { MatRef::row_major } else { MatRef::column_major };
        let features = matrix(&self.features, rows, columns)?;
        let fit = |prior: Prior| -> Result<_> {
            let mut summary = Summary::<AnyBackend>::new(columns).with_backend(backend);
            summary.add_rows(&features, &self.targets)?;
            Ok(prior.posterior(&summary)?)
        };
        let stream = |mut online: Online<AnyBackend>| {
            let mut last = None;
            for (row, &target) in self.features.chunks_exact(columns).zip(&self.targets) {
                last = black_box(online.predict_then_learn(row, target)?);
            }
            Ok(last.iter().map(|last| last.mean()).collect())
        };
        let online = || Online::<AnyBackend>::new(columns, Prior::auto()).with_backend(backend);
        match job {
            "fit" => timed(|| Ok(fit(Prior::auto())?.slopes().to_vec())),
            "fixed" => {
                timed(|| Ok(fit(Prior::gaussian(1.0).noise_precision(1.0))?.slopes().to_vec()))
            }
            "ard" => timed(|| Ok(fit(Prior::ard())?.slopes().to_vec())),
            "predict" => {
                let posterior = fit(Prior::auto())?;
                timed(|| {
                    let (means, sds) = posterior.predict(&features)?.into_means_and_sds();
                    Ok(vec![means[rows - 1], sds[rows - 1]])
                })
            }
            "stream" => timed(|| stream(online())),
            "fading" => timed(|| stream(online().half_life(50.0 * columns as f64)?)),
            "library" => timed(|| {
                let mut product = Matrix::zeros(columns, columns);
                backend.matmul(product.view_mut(), 1.0, features.transpose(), features);
                backend.bidiagonalize(product.view_mut());
                Ok(vec![product[(0, 0)]])
            }),
            _ => Err(format!("there is no job `{job}`").into()),
        }
    }
}

/// Draws each backend's time against the number of columns, from lists of numbers.
fn chart(path: &str, columns: &str, times: [&str; 3]) -> Result<Vec<f64>> {
    let numbers =
        |list: &str| list.split(' ').map(str::parse).collect::<std::result::Result<Vec<f64>, _>>();
    let mut panel = Panel::new(Axis::log("columns"), Axis::log("fit, nanoseconds per value"));
    let lines = [("faer", Stroke::Model), ("nalgebra", Stroke::Rival), ("ndarray", Stroke::Truth)];
    for ((name, stroke), times) in lines.into_iter().zip(times) {
        panel = panel.line(stroke, name, &numbers(columns)?, &numbers(times)?);
    }
    Figure::new(panel).save(path)?;
    Ok(Vec::new())
}
