//! What `fit` and `show` report: the coefficients and the figures of a fit, as data and as text.

use std::{fmt, ops::Range};

use blr::{
    AnyBackend, Backend, Coefficient, Forgetting, Level, Scores, Status, Tuning, generic::Posterior,
};
use blr_text::{
    Message, Printed, Remedy, counted, listed, message, percent, printable, resolved, significant,
    trimmed,
};
use foldhash::HashSet;
use serde::Serialize;

use super::{Model, NoiseOverview, aliases, checked_level};
use crate::error::Result;

/// What the mark beside a coefficient means.
pub const PRIOR_MARK: &str = "* the prior, more than the rows, decides this coefficient";

/// The report of a fit. It prints as a table, and its fields are the keys of its JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// The formula as it was given.
    pub formula: String,
    /// The prior's name.
    pub prior: &'static str,
    /// The backend that worked this out.
    pub backend: &'static str,
    /// The rows that were learned, forgotten or not.
    pub rows: u64,
    /// The rows that lacked a value.
    pub skipped_rows: u64,
    /// In the formula's order, without the references that others are measured against. There are
    /// none while a stream has too few rows for a posterior.
    pub coefficients: Vec<Estimate>,
    /// The terms that the coefficients after the intercept belong to, in the same order.
    pub terms: Vec<TermOverview>,
    /// The share of the target's variance that the fitted curve explains.
    pub r_squared: Option<f64>,
    /// σ.
    pub noise_sd: Option<f64>,
    /// ν, or `None` for a Gaussian posterior.
    pub dof: Option<f64>,
    /// ln p(y), where the prior has one.
    pub log_evidence: Option<f64>,
    /// The probability that each interval holds.
    pub level: f64,
    /// All the rows of input that the model has taken, learned or not.
    pub rows_taken: u64,
    /// A stream's half-life, in rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub half_life: Option<f64>,
    /// A stream's window, in rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<usize>,
    /// How well a stream predicted each row before it learned it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scores: Option<RunningScores>,
    /// What a robust fit, or one whose noise varies, has learned of the noise.
    #[serde(flatten)]
    pub reweighting: Option<NoiseOverview>,
    /// What the reader should know, in plain words. They are not part of the printed table.
    pub notes: Vec<Message>,
}

/// One coefficient.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// Such as `(intercept)`, `x` or `region[north]:x`.
    pub name: String,
    /// The posterior mean.
    pub mean: f64,
    /// The scale of its distribution: under least squares, the classical standard error.
    pub scale: f64,
    /// The standard deviation. See [`Student::sd`](blr::Student::sd).
    pub sd: Option<f64>,
    /// The lower end of the credible interval, unless the coefficient is held at zero.
    pub lower: Option<f64>,
    /// The upper end.
    pub upper: Option<f64>,
    /// Whether it was estimated.
    pub status: Role,
    /// One less its variance over its least-squares variance: 0 where the rows alone decide it, and 1 where the
    /// prior does.
    pub prior_share: f64,
    /// The degrees of freedom of its distribution, or `None` if that is Gaussian.
    pub dof: Option<f64>,
    /// Whether the prior, more than the rows, decides it. The table marks such a one.
    #[serde(skip)]
    pub leans_on_prior: bool,
}

/// One term of the formula.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TermOverview {
    /// Such as `x`, `region:x` or `spline(x, 10)`.
    pub name: String,
    /// How many of the overview's coefficients are its own.
    pub columns: usize,
    /// Its effective degrees of freedom: how many of them the rows, and not the prior, determine.
    pub edf: f64,
    /// Whether its columns are splines or bumps, which mean nothing one by one.
    #[serde(skip)]
    pub is_curve: bool,
    /// The places of its coefficients.
    #[serde(skip)]
    pub places: Range<usize>,
}

/// Whether a coefficient was estimated, or why it is exactly zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It was estimated.
    Fitted,
    /// Its term does not vary, or not apart from the lower-order terms that it contains.
    LeftOut,
    /// The `ard` prior found that it does not earn its place.
    Pruned,
    /// It is a combination of earlier columns, whose coefficients take in its effect.
    Aliased,
}

/// The scores of a stream's predictions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RunningScores {
    /// The rows that were scored, with their counts.
    pub rows: f64,
    /// The probability that each interval was to hold.
    pub level: f64,
    /// The share of rows that fell inside theirs.
    pub coverage: f64,
    /// The mean squared error.
    pub mse: f64,
    /// The mean log density of a row. Higher is better.
    pub log_density: f64,
}

impl RunningScores {
    /// Returns the figures of `scores`, or `None` before any row is scored.
    pub fn of(scores: &Scores) -> Option<Self> {
        Some(Self {
            rows: scores.count(),
            level: scores.level(),
            coverage: scores.coverage()?,
            mse: scores.mean_squared_error()?,
            log_density: scores.log_density()?,
        })
    }
}

impl Model {
    /// Returns the report of the fit, with intervals that hold `level` of the probability.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`](crate::Error::Setting) unless `level` is between 0 and 1.
    pub fn overview(&self, level: f64) -> Result<Overview> {
        let (mut intervals, posterior) = (checked_level(level)?, self.posterior());
        let mut notes = self.tally.notes();
        notes.extend(self.design.level_notes());
        notes.extend(self.doubts());
        let (mut coefficients, mut terms) = (Vec::new(), Vec::new());
        match &posterior {
            Ok(posterior) => {
                (coefficients, terms) = self.estimates(posterior, &mut intervals);
                notes.extend(self.alias_notes(posterior, &coefficients));
                notes.extend(self.prior_notes(posterior.tuning(), &coefficients));
            }
            Err(error) => {
                notes.push(message!("the model has no posterior yet: {}", error.message()))
            }
        }
        let (posterior, forgetting) = (posterior.ok(), self.online().forgetting());
        Ok(Overview {
            formula: self.design.formula().to_string(),
            prior: self.online().prior().name(),
            backend: self.backend.name(),
            rows: self.online().rows(),
            skipped_rows: self.tally.skipped,
            coefficients,
            terms,
            r_squared: posterior.and_then(Posterior::r_squared),
            noise_sd: posterior.map(|posterior| posterior.noise_sd()),
            dof: posterior.map(|posterior| posterior.dof()).filter(|dof| dof.is_finite()),
            log_evidence: posterior.and_then(|posterior| posterior.log_evidence()),
            level,
            rows_taken: self.tally.taken,
            half_life: if let Forgetting::HalfLife(rows) = forgetting { Some(rows) } else { None },
            window: if let Forgetting::Window(rows) = forgetting { Some(rows) } else { None },
            scores: RunningScores::of(self.online().scores()),
            reweighting: self.noise_overview(),
            notes,
        })
    }

    fn estimates(
        &self,
        posterior: &Posterior<AnyBackend>,
        level: &mut Level,
    ) -> (Vec<Estimate>, Vec<TermOverview>) {
        let found = posterior.coefficients().into_iter().zip(posterior.prior_shares());
        let mut all = (self.coefficient_names().into_iter().zip(found))
            .map(|(name, (found, share))| Estimate::of(name, found, share, level));
        let intercept = all.by_ref().take(self.design.has_intercept().into());
        let (mut coefficients, mut terms) = (Vec::from_iter(intercept.flatten()), Vec::new());
        for (term, edf) in self.design.terms().into_iter().zip(posterior.edfs()) {
            let first = coefficients.len();
            coefficients.extend(all.by_ref().take(term.features.len()).flatten());
            let (name, is_curve, places) = (term.name, term.is_curve, first..coefficients.len());
            terms.push(TermOverview { name, columns: places.len(), edf, is_curve, places });
        }
        if self.design.has_intercept() && terms.iter().any(|term| term.is_curve) {
            // The intercept is then part of the curve, and as little an effect as its other coefficients.
            coefficients[0].leans_on_prior = false;
        }
        (coefficients, terms)
    }

    fn alias_notes(
        &self,
        posterior: &Posterior<AnyBackend>,
        coefficients: &[Estimate],
    ) -> Vec<Message> {
        let aliased = coefficients.iter().filter(|estimate| estimate.status == Role::Aliased);
        let aliased: HashSet<&String> = aliased.map(|estimate| &estimate.name).collect();
        if aliased.is_empty() {
            return Vec::new();
        }
        let (names, mut found) = (self.design.feature_names(), posterior.aliases());
        found.retain(|alias| aliased.contains(&names[alias.feature]));
        aliases::notes(&found, &names)
    }

    fn prior_notes(&self, tuning: Tuning, coefficients: &[Estimate]) -> Vec<Message> {
        let left_out = coefficients.iter().filter(|estimate| estimate.status == Role::LeftOut);
        let left_out: Vec<&str> = left_out.map(|estimate| estimate.name.as_str()).collect();
        let left_out = (!left_out.is_empty()).then(|| {
            message!("left out, for not varying on their own: {}", listed(left_out.into_iter()))
        });
        let tuned = match tuning {
            Tuning::Shrinkage { .. } if self.online().prior().name() == "ard" => {
                Some("the data do not single out columns, so this is the `ridge` fit")
            }
            Tuning::Precisions { prior_precision: Some(f64::INFINITY), .. } => {
                Some("the data give no reason to leave the prior mean")
            }
            _ => None,
        };
        let keeps_levels = self.design.has_categories()
            && self.design.has_intercept()
            && matches!(tuning, Tuning::Shrinkage { .. });
        let levels = keeps_levels.then(|| {
            message!(
                "this prior keeps all levels, so the data fix their differences far better than \
                 each interval suggests; {} reports those differences",
                Remedy::Prior("auto")
            )
        });
        left_out.into_iter().chain(tuned.map(Message::from)).chain(levels).collect()
    }
}

impl Estimate {
    fn of(
        name: String,
        coefficient: Coefficient,
        prior_share: f64,
        level: &mut Level,
    ) -> Option<Self> {
        let status = match coefficient.status {
            Status::Fitted => Role::Fitted,
            Status::LeftOut => Role::LeftOut,
            Status::Pruned => Role::Pruned,
            Status::Aliased => Role::Aliased,
            Status::Reference => return None,
        };
        let distribution = coefficient.distribution;
        let interval = (status == Role::Fitted).then(|| level.interval(&distribution));
        Some(Self {
            name,
            mean: distribution.mean(),
            scale: distribution.scale(),
            sd: Some(distribution.sd()).filter(|sd| sd.is_finite()),
            lower: interval.map(|interval| interval.lower),
            upper: interval.map(|interval| interval.upper),
            status,
            prior_share,
            leans_on_prior: status == Role::Fitted && prior_share > 0.5,
            dof: Some(distribution.dof()).filter(|dof| dof.is_finite()),
        })
    }

    fn cells(&self) -> Vec<String> {
        let number = |value: Option<f64>| value.map_or(String::new(), |x| resolved(x, self.scale));
        let sd = match self.status {
            Role::Fitted => self.sd.map_or("inf".to_owned(), |sd| significant(sd, 3)),
            Role::LeftOut => "left out".to_owned(),
            Role::Pruned => "pruned".to_owned(),
            Role::Aliased => "aliased".to_owned(),
        };
        let (mean, lower, upper) =
            (number(Some(self.mean)), number(self.lower), number(self.upper));
        let mark = self.leans_on_prior.then(|| "*".to_owned());
        [self.name.clone(), mean, sd, lower, upper].into_iter().chain(mark).collect()
    }
}

impl Overview {
    /// Returns the table of coefficients as rounded text, its header first. A curve takes one line.
    pub fn cells(&self) -> Vec<Vec<String>> {
        let [lower, upper] = [-0.5, 0.5].map(|side| percent(0.5 + side * self.level));
        let header = vec![String::new(), "mean".to_owned(), "sd".to_owned(), lower, upper];
        let mut rows = vec![header];
        rows.extend(self.intercept().map(Estimate::cells));
        for term in &self.terms {
            if term.is_curve {
                let edf = format!("edf {:.1}", term.edf);
                rows.push(vec![term.name.clone(), "curve".to_owned(), edf]);
            } else {
                rows.extend(self.coefficients[term.places.clone()].iter().map(Estimate::cells));
            }
        }
        rows
    }

    /// Returns the intercept, if there is one.
    pub fn intercept(&self) -> Option<&Estimate> {
        self.coefficients
            .first()
            .filter(|_| self.terms.first().is_none_or(|term| term.places.start > 0))
    }

    /// Returns what was fitted, such as `544 rows, auto prior`.
    pub fn heading(&self) -> String {
        let taken =
            (self.rows_taken != self.rows).then(|| format!(" of {} taken", self.rows_taken));
        let parts = [
            Some(counted(self.rows, "row") + &taken.unwrap_or_default()),
            Some(format!("{} prior", self.prior)),
            self.reweighting.as_ref().map(NoiseOverview::heading),
            self.half_life.map(|rows| format!("half-life {rows}")),
            self.window.map(|rows| format!("window {rows}")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// Returns the noise, R², the degrees of freedom and the evidence, as one line.
    pub fn figures(&self) -> String {
        let parts = [
            self.noise_sd.map(|sd| match &self.reweighting {
                Some(noise) => noise.figure(sd),
                None => format!("noise sd {}", significant(sd, 4)),
            }),
            self.r_squared.map(|share| format!("R² {share:.4}")),
            self.dof.map(|dof| format!("{} degrees of freedom", trimmed(dof, 1))),
            self.log_evidence.map(|evidence| format!("log evidence {}", resolved(evidence, 0.1))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl Printed for Overview {
    fn notes(&self) -> &[Message] {
        &self.notes
    }

    fn messages(&mut self) -> impl Iterator<Item = &mut Message> {
        self.notes.iter_mut()
    }
}

impl fmt::Display for Overview {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n{}", printable(&self.formula), self.heading())?;
        if !self.coefficients.is_empty() {
            out.write_str("\n\n")?;
            let cells = self.cells();
            blr_text::write_table(out, &cells)?;
            if cells.iter().any(|row| row.len() > cells[0].len()) {
                writeln!(out, "{PRIOR_MARK}")?;
            }
            write!(out, "\n{}", self.figures())?;
        }
        self.reweighting.iter().try_for_each(|noise| noise.fmt(out))?;
        self.scores.map_or(Ok(()), |scores| write!(out, "\n{scores}"))
    }
}

impl fmt::Display for RunningScores {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{} predictions: log density {} per row, mse {}, {:.1}% inside the {} interval",
            trimmed(self.rows, 1),
            resolved(self.log_density, 0.01),
            significant(self.mse, 4),
            100.0 * self.coverage,
            percent(self.level)
        )
    }
}
