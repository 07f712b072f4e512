//! Predicting each row of a table as it arrives, and then learning it.

mod feed;
mod rows;

use blr::Forgetting;
use blr_formula::Formula;
use blr_text::{Remedy, message, printable};

use super::{Model, Settings, checked_level};
use crate::{
    design::Design,
    error::{Error, Result},
    read::Table,
};

pub use feed::{Answers, Feed, STREAM_COLUMNS, Start};
pub use rows::Answer;

impl Model {
    /// Returns the model of no rows, for a [`Feed`]. Only the columns of `table` are looked at.
    /// Its intervals hold `level`, or 0.95.
    ///
    /// # Errors
    ///
    /// If the settings or the formula are at fault, as one that leaves a range to the data is.
    pub fn start_stream(
        formula: &Formula,
        table: &Table,
        settings: &Settings<'_>,
        level: Option<f64>,
    ) -> Result<Self> {
        settings.check()?;
        settings.spec_with(true).check_incremental().map_err(Error::setting)?;
        let mut model = Self::empty(Design::new(settings.plan(formula), table, false)?, settings)?;
        if settings.spec.prior_mean.is_some() && model.design.has_categories() {
            return Err(Error::Setting(message!(
                "a prior mean needs a number for each level, which a new stream does not know; fit \
                 the first rows with {}, and pass that model to {}",
                Remedy::FitAndSave,
                Remedy::State
            )));
        }
        model.take_prior_mean(settings)?;
        model.at_level(level)
    }

    /// Returns a saved model, ready to go on. Settings that are not given are the model's own, and
    /// another level starts the running scores anew.
    ///
    /// # Errors
    ///
    /// [`Error::Unsuitable`] if the formula, or a setting that is given, is not the model's.
    pub fn resume_stream(
        self,
        formula: &Formula,
        settings: &Settings<'_>,
        level: Option<f64>,
    ) -> Result<Self> {
        settings.check()?;
        settings.spec_with(true).check_incremental().map_err(Error::setting)?;
        self.core.expect_incremental()?;
        let (design, online) = (&self.design, self.online());
        let spec = settings.spec_with(design.has_intercept());
        let differs = |given: &Option<String>, own: Option<&str>| {
            given
                .as_ref()
                .is_some_and(|given| Some(given.to_lowercase()) != own.map(str::to_lowercase))
        };
        let own = if formula != design.formula() {
            message!("the formula {}", printable(&design.formula().to_string()))
        } else if spec.states_prior() && spec.prior() != *online.prior() {
            message!("another prior or noise setting (its prior is `{}`)", online.prior().name())
        } else if differs(&settings.weights, design.weights())
            || differs(&settings.counts, design.counts())
        {
            message!("other {} or {}", Remedy::Weights, Remedy::Counts)
        } else if ![Forgetting::Never, online.forgetting()].contains(&spec.forgetting()) {
            match online.forgetting() {
                Forgetting::Never => "no half-life and no window".into(),
                Forgetting::HalfLife(rows) => Remedy::HalfLife(rows).into(),
                Forgetting::Window(rows) => Remedy::Window(rows).into(),
            }
        } else {
            return self.with_backend(settings.backend).at_level(level);
        };
        Err(Error::Unsuitable(message!(
            "the state does not match: it was started with {}; go on with the same, or pass \
             another file to {}",
            own,
            Remedy::State
        )))
    }

    fn at_level(mut self, level: Option<f64>) -> Result<Self> {
        if let Some(level) = level.filter(|&level| level != self.online().scores().level()) {
            let online = self.core.online_mut()?;
            *online = online.clone().level(checked_level(level)?.value())?;
        }
        Ok(self)
    }
}
