//! The findings of a check, in plain words and with what to try.

use std::ops::RangeInclusive;

use blr::{AnyBackend, Axis, Diagnosis, Finding, generic::Summary};
use blr_table::{Block, Extent, Labels, Model, Predicted, Remote, Result, read::Table};
use blr_text::{Message, Remedy, message, printable, significant};

/// Looks through the errors on one table, block by block and in order.
pub(super) struct Examination<'a> {
    model: &'a Model,
    labels: Labels,
    /// `None` if the table can be read only once.
    diagnosis: Option<Diagnosis>,
    remote: Remote,
}

impl<'a> Examination<'a> {
    /// Reads `table` for the spread of its inputs.
    pub(super) fn new(model: &'a Model, table: &Table) -> Result<Self> {
        let (design, mut diagnosis) = (model.design(), None);
        if table.is_repeatable() {
            let empty =
                Summary::<AnyBackend>::new(design.inputs().count()).with_backend(model.backend());
            let summarize = |block: &Block| {
                let mut summary = empty.clone();
                let located = |error: blr::Error| {
                    let names: Vec<&str> = design.inputs().map(|input| input.0).collect();
                    design.located(error.with_names(&names), block)
                };
                summary.add_rows(block, block.targets()).map(|()| summary).map_err(located)
            };
            let mut all = empty.clone();
            design.walk_gathered(table, summarize, |more| Ok(all.merge(&more)?))?;
            diagnosis = Some(Diagnosis::new(&all));
        }
        Ok(Self { model, labels: Labels::of(table), diagnosis, remote: Remote::default() })
    }

    pub(super) fn add(&mut self, block: &Block, predicted: &Predicted) -> Result<()> {
        if let Predicted::LeftOut(_) = predicted {
            self.remote.add(block);
        }
        let Some(diagnosis) = &mut self.diagnosis else { return Ok(()) };
        let (targets, labels) = (block.actuals(), self.labels.of_rows(block));
        Ok(match predicted {
            Predicted::LeftOut(rows) => diagnosis.add_left_out(block, targets, rows, Some(&labels)),
            Predicted::HeldOut(rows) => diagnosis.add_held_out(block, targets, rows, Some(&labels)),
        }?)
    }

    /// Says why there can be no findings, if there cannot.
    pub(super) fn note(&self) -> Option<Message> {
        self.diagnosis.is_none().then(|| "findings need a table that can be read twice".into())
    }

    pub(super) fn findings(&self) -> Result<Vec<Message>> {
        // A wild input distorts every row's error.
        let wild = self.model.wild_inputs(&self.remote);
        if !wild.is_empty() {
            return Ok(wild
                .into_iter()
                .map(|note| message!("A wild input in {}.", note))
                .collect());
        }
        let (prior, posterior) = (self.model.online().prior(), self.model.posterior()?);
        let findings =
            self.diagnosis.iter().flat_map(|diagnosis| diagnosis.findings(prior, posterior));
        Ok(findings.map(|finding| self.words(&finding)).collect())
    }

    fn words(&self, finding: &Finding) -> Message {
        let whole_percent = |share: f64| format!("{:.0}%", 100.0 * share);
        match finding {
            Finding::VaryingNoise { along, ratio } => message!(
                "The noise varies with {}: it is {} times as large in the noisiest fifth of the \
                 rows as in the quietest, so some intervals are too narrow and others too wide. {}",
                self.name(*along),
                significant(*ratio, 2),
                self.noise_advice(*along)
            ),
            Finding::Outliers { labels, largest } => message!(
                "{} ({}) {} much farther from the curve than the noise allows, by up to {} standard \
                 deviations. Look for a mistake there, or try {}.",
                if labels.len() == 1 { "An outlier" } else { "Outliers" },
                self.places(labels),
                if labels.len() == 1 { "lies" } else { "lie" },
                significant(*largest, 2),
                Remedy::Robust
            ),
            Finding::HeavyTails { kurtosis } => message!(
                "The noise has heavy tails: large errors are more common than the model expects \
                 (kurtosis {}, against 3). Try {}.",
                significant(*kurtosis, 2),
                Remedy::Robust
            ),
            Finding::Curvature { along, share } => message!(
                "The formula misses curvature along {}, which accounts for {} of the squared \
                 error. {}",
                self.name(*along),
                whole_percent(*share),
                printable(&self.curve_advice(*along))
            ),
            Finding::Drift { share } => message!(
                "The errors drift over the order of the rows, which accounts for {} of the \
                 squared error. Add a term for time or for what the rows are sorted by, or let \
                 old rows fade with {}.",
                whole_percent(*share),
                Remedy::Fade
            ),
            Finding::Autocorrelation { correlation } => message!(
                "The errors of neighbouring rows are alike (autocorrelation {correlation:.2}), so \
                 the intervals of the coefficients are too narrow. Add what such rows share: a \
                 seasonal fourier() term, a spline() of time, or a column with the previous target."
            ),
            Finding::HighLeverage { labels, largest } => message!(
                "Very high leverage (up to {largest:.2}) at {}: such a row is so unlike the others \
                 that the curve follows it, right or wrong, even under {}. Check its inputs, \
                 or try log() of a skewed one.",
                self.places(labels),
                Remedy::Robust
            ),
            Finding::PriorConflict { .. } => {
                message!("As stated, {}.", self.model.prior_conflict().unwrap_or_default())
            }
            Finding::WrongSpread { ratio } => message!(
                "The errors are {} times the predicted size, so the intervals are too {}. {}",
                significant(*ratio, 2),
                if *ratio > 1.0 { "narrow" } else { "wide" },
                if self.model.online().prior().known_noise_precision().is_some() {
                    message!(
                        "Leave out {} and {}, so that the noise is learned.",
                        Remedy::NoiseSd,
                        Remedy::NoisePrecision
                    )
                } else {
                    "Try a fit with the `auto` prior on rows that are like these.".into()
                }
            ),
        }
    }

    fn places(&self, labels: &[u64]) -> String {
        labels.iter().map(|&label| self.labels.describe(label)).collect::<Vec<_>>().join(", ")
    }

    /// Returns the input's text in a formula, and whether it holds categories.
    fn input(&self, axis: Axis) -> Option<(&str, bool)> {
        match axis {
            Axis::Input(input) => self.model.design().inputs().nth(input),
            Axis::Prediction => None,
        }
    }

    fn name(&self, axis: Axis) -> String {
        printable(self.input(axis).map_or("the predicted value", |input| input.0))
    }

    fn range(&self, column: &str) -> Option<RangeInclusive<f64>> {
        let mut named =
            self.model.design().variables().iter().filter(|variable| variable.name == column);
        named.find_map(|variable| variable.seen.extent()).map(Extent::range)
    }

    /// Tells whether a column runs from 0 to 1, as one of flags does, for which a spline is no use.
    fn is_binary(&self, column: &str) -> bool {
        self.range(column) == Some(0.0..=1.0)
    }

    /// Suggests the logarithm of a target that is a plain column of positive values.
    fn log_advice(&self) -> &'static str {
        let range = self.range(&self.model.design().target_name());
        if range.is_some_and(|range| *range.start() > 0.0) {
            ", or log() of the target"
        } else {
            ""
        }
    }

    fn noise_advice(&self, axis: Axis) -> Message {
        let Some((name, is_levels)) = self.input(axis) else {
            return message!(
                "Try {} with the formula's own terms{}.",
                Remedy::AnyNoise,
                self.log_advice()
            );
        };
        let term = if is_levels || self.is_binary(name) {
            name.to_owned()
        } else {
            format!("spline({name}, 6)")
        };
        match self.model.design().noise_basis() {
            Some(_) => message!(
                "Try adding {}, or a finer term, to {}.",
                printable(&term),
                Remedy::AnyNoise
            ),
            None => message!("Try {}.", Remedy::Noise(term)),
        }
    }

    fn curve_advice(&self, axis: Axis) -> String {
        match self.input(axis) {
            Some((name, true)) => format!("Try {name} as a term of its own."),
            Some((name, false)) if self.model.design().is_curved_in(name) => {
                format!("Try more functions of {name}, as in a spline() with a larger count.")
            }
            Some((name, false)) => format!("Try spline({name}, 8) in place of {name}."),
            None => format!("Try an interaction such as a*b{}.", self.log_advice()),
        }
    }
}
