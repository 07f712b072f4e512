//! A posterior's curves along one input, and the folder that figures of them go into.

use std::{error::Error, ffi::OsString, fs, ops::Range, path::PathBuf};

use blr::{Basis, Posterior, Predictive, evenly_spaced};
use blr_plot::{Figure, Prediction};
use rand::Rng;

pub(crate) type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// The probability that each band holds.
pub(crate) const LEVEL: f64 = 0.95;

/// Evenly spaced inputs, close enough for a curve through them to look smooth.
pub(crate) struct Grid {
    pub x: Vec<f64>,
    basis: Basis,
}

impl Grid {
    pub(crate) fn new(basis: &Basis, range: Range<f64>) -> Self {
        Self { x: evenly_spaced(151, range), basis: basis.clone() }
    }

    pub(crate) fn bands(&self, posterior: &Posterior) -> Result<Vec<Prediction>> {
        let band = |at: Predictive| {
            let (curve, observation) = (at.curve().interval(LEVEL)?, at.interval(LEVEL)?);
            Ok(Prediction {
                mean: at.mean(),
                curve: (curve.lower, curve.upper),
                observation: (observation.lower, observation.upper),
            })
        };
        posterior.predict(&self.basis.of(&self.x))?.iter().map(band).collect()
    }

    pub(crate) fn draws(
        &self,
        posterior: &Posterior,
        rng: &mut impl Rng,
        count: usize,
    ) -> Result<Vec<Vec<f64>>> {
        let curves = posterior.sample(rng, count)?.curves(&self.basis.of(&self.x))?;
        Ok((0..count).map(|draw| curves.column(draw).to_vec()).collect())
    }
}

/// Where figures are written.
pub(crate) struct Folder(PathBuf);

impl Folder {
    /// Makes the folder that `argument` names, or with none `figures`.
    pub(crate) fn new(argument: Option<OsString>) -> Result<Self> {
        let path = PathBuf::from(argument.unwrap_or_else(|| "figures".into()));
        fs::create_dir_all(&path)
            .map_err(|error| format!("cannot create {}: {error}", path.display()))?;
        Ok(Self(path))
    }

    pub(crate) fn save(&self, name: &str, figure: &Figure) -> Result {
        let path = self.0.join(name).with_extension("svg");
        figure.save(&path)?;
        println!("wrote {}", path.display());
        Ok(())
    }
}

/// Prints an error as a sentence, which returning it from `main` would not.
pub(crate) fn exit(outcome: Result) -> std::process::ExitCode {
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            std::process::ExitCode::FAILURE
        },
        |()| std::process::ExitCode::SUCCESS,
    )
}

/// Returns the text of each figure that `draw` writes, in the order of their names.
#[cfg(test)]
pub(crate) fn drawn(draw: impl Fn(&Folder) -> Result) -> Vec<String> {
    let scratch = tempfile::tempdir().unwrap();
    draw(&Folder(scratch.path().into())).unwrap();
    let mut paths: Vec<_> =
        fs::read_dir(&scratch).unwrap().map(|file| file.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

#[cfg(test)]
#[track_caller]
pub(crate) fn assert_close(found: &[f64], expected: &[f64]) {
    let is_close = |(found, expected): (&f64, &f64)| (found - expected).abs() < 1e-9;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_close), "{found:?}");
}
