//! Which figure to draw, and how.

use std::{fmt, str::FromStr};

use blr::Level;
use blr_table::{Error, Method, Result};
use blr_text::{Wording, listed, message, named, plain};

/// More curves than this hide the bands that they illustrate.
const MOST_DRAWS: usize = 100;

/// A kind of figure. It parses from, and prints as, its name in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// The data, the mean, drawn curves and both bands, in a panel for each input.
    #[default]
    Fit,
    /// Estimates with their intervals.
    Coefficients,
    /// The joint density of two coefficients.
    Posterior,
    /// Each row's error, against its prediction and in the order of the rows.
    Residuals,
    /// Whether intervals hold as many rows as they claim.
    Calibration,
    /// The running error and coverage as the rows are predicted and learned in order.
    Learning,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 6] = [
        Self::Fit,
        Self::Coefficients,
        Self::Posterior,
        Self::Residuals,
        Self::Calibration,
        Self::Learning,
    ];

    /// Returns its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fit => "fit",
            Self::Coefficients => "coefficients",
            Self::Posterior => "posterior",
            Self::Residuals => "residuals",
            Self::Calibration => "calibration",
            Self::Learning => "learning",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name).ok_or_else(|| {
            Error::Setting(message!(
                "there is no figure {}; the kinds are {}",
                named(name),
                listed(Self::ALL.map(Self::name).into_iter())
            ))
        })
    }
}

/// How to draw. An entry of `inputs` or `coefficients` may hold several names between commas.
#[derive(Clone, Debug)]
pub struct Drawing {
    /// The probability that each interval holds: 0.95 by default.
    pub level: f64,
    /// How many curves are drawn from the posterior: 5 by default.
    pub draws: usize,
    /// The seed of those draws, which are the curves that [`Model::curve_draws`](blr_table::Model::curve_draws) gives for it.
    pub seed: u64,
    /// The inputs that get a panel, with `region[north]` for a single level. With none, the 12
    /// that move the prediction most get one, each with its 40 commonest levels.
    pub inputs: Vec<String>,
    /// The coefficients to show. With none, [`Kind::Coefficients`] shows all but those of
    /// curves and of terms with many levels, and
    /// [`Kind::Posterior`] the first two slopes, or the intercept and the only slope.
    pub coefficients: Vec<String>,
    /// Whether residuals and calibration are of the fitted rows, as by default, or of new ones.
    pub method: Method,
    /// How notes and findings name their remedies: in plain words by default.
    pub wording: Wording,
}

impl Default for Drawing {
    fn default() -> Self {
        Self {
            level: 0.95,
            draws: 5,
            seed: 0,
            inputs: Vec::new(),
            coefficients: Vec::new(),
            method: Method::LeaveOneOut,
            wording: plain,
        }
    }
}

impl Drawing {
    /// Refuses choices that `kind` would ignore, and those out of range.
    pub(super) fn check(&self, kind: Kind) -> Result<()> {
        let shows_coefficients = matches!(kind, Kind::Coefficients | Kind::Posterior);
        if !self.inputs.is_empty() && kind != Kind::Fit {
            Err(Error::Setting(message!("the {kind} figure has no inputs to pick; only fit has")))
        } else if !self.coefficients.is_empty() && !shows_coefficients {
            Err(Error::Setting(message!(
                "the {kind} figure has no coefficients to pick; coefficients and posterior have"
            )))
        } else {
            self.check_ranges()
        }
    }

    pub(super) fn check_ranges(&self) -> Result<()> {
        if self.draws > MOST_DRAWS {
            return Err(Error::Setting(message!("a figure holds at most {MOST_DRAWS} draws")));
        }
        Level::new(self.level).map(drop).map_err(|error| Error::Setting(message!("{error}")))
    }
}

/// Returns the place among `known` of each name in `lists`, once each. A name may itself hold
/// commas, so the longest run of a list's parts that is a name is taken first.
pub(super) fn pick(what: &str, lists: &[String], known: &[String]) -> Result<Vec<usize>> {
    let find = |name: &str| {
        let folded = || known.iter().position(|own| own.to_lowercase() == name.to_lowercase());
        known.iter().position(|own| own == name).or_else(folded)
    };
    let mut places = Vec::new();
    for list in lists {
        let parts: Vec<&str> = list.split(',').collect();
        let mut rest = parts.as_slice();
        while let Some(first) = rest.first() {
            let run = |length: usize| Some((length, find(rest[..length].join(",").trim())?));
            let Some((length, place)) = (1..=rest.len()).rev().find_map(run) else {
                return Err(Error::Setting(message!(
                    "the model has no {what} {} to draw; it has {}",
                    named(first.trim()),
                    listed(known.iter().map(String::as_str))
                )));
            };
            if !places.contains(&place) {
                places.push(place);
            }
            rest = &rest[length..];
        }
    }
    Ok(places)
}
