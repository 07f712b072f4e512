//! A fitted model of a table, with a file for each thing that can be done with it.

mod aliases;
mod compare;
mod doubts;
mod file;
mod labels;
mod learn;
mod lookout;
mod noise;
mod overview;
mod predict;
mod prior;
mod reweight;
mod sample;
mod saved;
mod score;
mod settings;
mod stream;

use blr::{
    AnyBackend, Level,
    generic::{self, Fitted, Online, Posterior},
};
use blr_text::message;

use crate::{
    design::{Design, NewLevels, Remote, Tally},
    error::{Error, Result},
    inputs::Inputs,
    read::Conventions,
};

pub use compare::{Comparison, Ranked};
pub use doubts::prior_conflict;
pub use file::{ModelFile, StagedModel};
pub use labels::Labels;
pub use noise::{DistrustedRow, NoiseOverview, NoiseSlope};
pub use overview::{Estimate, Overview, PRIOR_MARK, Role, RunningScores, TermOverview};
pub use predict::{Forecasts, PREDICTION_COLUMNS};
pub use sample::Sampling;
pub use score::{Coverage, Method, Predicted, RowSet, Scored};
pub use settings::{Settings, prior_named};
pub use stream::{Answer, Answers, Feed, STREAM_COLUMNS, Start};

/// A [`Design`], a prior and the summary of the rows learned so far. A call that fails leaves it
/// as it was, except that a stream keeps the rows before a bad one.
#[derive(Clone, Debug)]
pub struct Model {
    design: Design,
    core: generic::Model<AnyBackend>,
    backend: AnyBackend,
    tally: Tally,
    /// Present if the fit is robust or its noise varies.
    refit: Option<reweight::Refit>,
    conventions: Conventions,
    inputs: Inputs,
    /// Whether it was read from a file of format 1 whose prior was `auto`.
    was_auto: bool,
    /// Among the rows of the table that was learned last.
    remote: Remote,
}

impl Model {
    /// Returns the same model, to be worked on by another backend.
    #[must_use]
    pub fn with_backend(self, backend: AnyBackend) -> Self {
        Self { backend, core: self.core.with_backend(backend), ..self }
    }

    /// Returns the same model, to predict rows with a level that it has not seen in this way.
    #[must_use]
    pub fn with_new_levels(mut self, new_levels: NewLevels) -> Self {
        self.design.new_levels = new_levels;
        self
    }

    /// Returns what does the linear algebra.
    pub fn backend(&self) -> AnyBackend {
        self.backend
    }

    /// Returns how rows become features.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// Returns the prior, the summary, the way of forgetting and a stream's running scores.
    pub fn online(&self) -> &Online<AnyBackend> {
        self.core.online()
    }

    /// Returns how many rows of input the model has taken, over all its fits, updates and streams.
    pub fn tally(&self) -> Tally {
        self.tally.clone()
    }

    /// Returns how its tables were read. Open later ones with it as
    /// [`Options::remembered`](crate::read::Options::remembered).
    pub fn conventions(&self) -> &Conventions {
        &self.conventions
    }

    /// Adds the markers of a later table. The first to show a decimal mark or a date order sets it.
    fn remember(&mut self, later: Conventions) {
        let own = &mut self.conventions;
        (own.decimal, own.date_order) =
            (own.decimal.or(later.decimal), own.date_order.or(later.date_order));
        for marker in later.missing {
            if !own.missing.contains(&marker) {
                own.missing.push(marker);
            }
        }
    }

    /// Returns the posterior, over the features of the design's basis.
    ///
    /// # Errors
    ///
    /// [`Error::Statistics`] if the rows give none, as when a stream has only just begun.
    pub fn posterior(&self) -> Result<&Posterior<AnyBackend>> {
        Ok(self.fitted()?.posterior())
    }

    fn fitted(&self) -> Result<&Fitted<AnyBackend>> {
        Ok(self.core.fitted().map_err(|error| self.design.named(error))?)
    }

    /// Returns the name of each coefficient of the posterior.
    pub fn coefficient_names(&self) -> Vec<String> {
        let intercept = self.design.has_intercept().then(|| "(intercept)".to_owned());
        intercept.into_iter().chain(self.design.feature_names()).collect()
    }
}

/// Returns the level of an interval, or [`Error::Setting`] unless it is between 0 and 1.
pub fn checked_level(level: f64) -> Result<Level> {
    Level::new(level).map_err(|error| Error::Setting(message!("{error}")))
}
