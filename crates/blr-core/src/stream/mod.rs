//! Learning row by row, for ever.

mod memory;
mod predictor;
mod retuning;
#[cfg(feature = "serde")]
mod saved;
mod window;

use std::borrow::Cow;

pub use memory::Forgetting;
use memory::Memory;
use predictor::Predictor;
use window::Window;

use crate::check::Scores;
use crate::error::{Error, Result, expect_setting};
use crate::input::{Rows, Source, Terms, Values, Weight, Weights, check_row};
use crate::linalg::{Backend, Matrix};
use crate::posterior::{Level, Posterior, Predictive};
use crate::prior::Prior;
use crate::summary::{Moments, Summary};

/// A model that predicts each row and then learns it, in O(p²) a row and constant memory.
///
/// [`Online::posterior`] is always the exact posterior of the remembered rows. The per-row predictions are
/// exact too under a fixed prior without a half-life. Otherwise they use a tuning that is renewed whenever
/// at most an eighth of the rows is new, a fair share has been forgotten, or one row doubles a variance; between
/// those times nothing is allocated. A call that fails leaves the model bit for bit as it was.
#[derive(Clone, Debug)]
pub struct Online<B> {
    /// Under a window it stays empty, and only describes the columns.
    summary: Summary<B>,
    state: State,
    /// What is wrong with the prior or the width, which every call then reports.
    fault: Option<Error>,
}

#[derive(Clone, Debug, PartialEq)]
struct State {
    prior: Prior,
    memory: Memory,
    /// The number of rows ever learned.
    learned: u64,
    /// `None` if the rows do not yet give a posterior, or it is out of date.
    predictor: Option<Predictor>,
    /// The number of rows that may still be learned before the predictor is made anew.
    fresh_for: u64,
    scores: Scores,
    /// Whether the last row came alone, as a stream's rows do.
    by_row: bool,
}

impl<B: Backend> Online<B> {
    /// Starts a model of `features` columns, not counting the intercept, that never forgets.
    pub fn new(features: usize, prior: Prior) -> Self {
        Self::from_summary(Summary::new(features), prior)
    }

    /// Goes on from the rows of `summary`, which may be an empty one from [`Summary::for_basis`].
    pub fn from_summary(summary: Summary<B>, prior: Prior) -> Self {
        let state = State {
            prior,
            memory: Memory::All,
            learned: summary.rows(),
            predictor: None,
            fresh_for: 0,
            scores: Scores::default(),
            by_row: false,
        };
        Self::assemble(summary, state)
    }

    fn assemble(summary: Summary<B>, state: State) -> Self {
        let fault =
            summary.usable().and_then(|moments| state.prior.check(&summary.backend, moments)).err();
        Self { summary, state, fault }
    }

    /// Lets rows fade, so that one that is t rows old has the count 2^(−t/`rows`). The prior never fades.
    ///
    /// # Errors
    ///
    /// [`Error::BadSetting`] unless `rows` is at least 2, and [`Error::Incompatible`] if there is a window.
    pub fn half_life(mut self, rows: f64) -> Result<Self> {
        if matches!(self.state.memory, Memory::Window(_)) {
            return Err(Error::Incompatible("a model can have a half-life or a window, not both"));
        }
        self.state.memory = Memory::HalfLife(rows.try_into()?);
        self.state.expire();
        Ok(self)
    }

    /// Remembers exactly the last `rows` rows, which it keeps.
    ///
    /// # Errors
    ///
    /// [`Error::BadSetting`] unless `rows` is at least 2, [`Error::TooLarge`] past [`Matrix::MAX_ENTRIES`], and
    /// [`Error::Incompatible`] if the model has learned rows or forgets in another way.
    pub fn window(mut self, rows: usize) -> Result<Self> {
        expect_setting("the window", rows as f64, rows >= 2, "at least 2")?;
        Matrix::expect_size(rows, self.features() + 3)?;
        if self.state.memory != Memory::All || self.state.learned > 0 {
            return Err(Error::Incompatible(
                "a window must be set before the first row, and not with a half-life",
            ));
        }
        self.state.memory = Memory::Window(Window::new(rows));
        Ok(self)
    }

    /// Starts the running scores anew, with the coverage of intervals at `level` in place of 0.95.
    ///
    /// # Errors
    ///
    /// [`Error::BadSetting`] unless `level` is between 0 and 1.
    pub fn level(mut self, level: f64) -> Result<Self> {
        self.state.scores = Scores::new(Level::new(level)?);
        Ok(self)
    }

    /// Returns the model with another description of the same columns, such as another reference level.
    ///
    /// # Errors
    ///
    /// [`Error::Incompatible`] if `terms` are of other columns.
    pub fn with_terms(mut self, terms: &Terms) -> Result<Self> {
        self.summary.adopt_terms(Some(terms)).map(|()| self)
    }

    /// Returns the same model, to be worked on by another backend.
    pub fn with_backend<C: Backend>(self, backend: C) -> Online<C> {
        Online { summary: self.summary.with_backend(backend), state: self.state, fault: self.fault }
    }

    /// Returns the number of features.
    pub fn features(&self) -> usize {
        self.summary.features()
    }

    /// Returns the prior.
    pub fn prior(&self) -> &Prior {
        &self.state.prior
    }

    /// Returns how the model forgets.
    pub fn forgetting(&self) -> Forgetting {
        match &self.state.memory {
            Memory::All => Forgetting::Never,
            Memory::HalfLife(half_life) => Forgetting::HalfLife(half_life.rows),
            Memory::Window(window) => Forgetting::Window(window.capacity),
        }
    }

    /// Returns the number of rows ever learned with a positive weight, forgotten or not.
    pub fn rows(&self) -> u64 {
        self.state.learned
    }

    /// Returns the scores of the predictions that [`Online::predict_then_learn`] made.
    pub fn scores(&self) -> &Scores {
        &self.state.scores
    }

    /// Returns the summary of the remembered rows. Under a window it is made afresh.
    ///
    /// # Errors
    ///
    /// Whatever is wrong with the prior or the number of features.
    pub fn summary(&self) -> Result<Cow<'_, Summary<B>>> {
        self.usable()?;
        Ok(match self.state.memory.moments(&self.summary.backend, &self.summary.moments)? {
            Cow::Borrowed(_) => Cow::Borrowed(&self.summary),
            Cow::Owned(moments) => Cow::Owned(Summary::holding(self.summary.backend, moments)),
        })
    }

    /// Returns the exact posterior of the remembered rows, in O(p³).
    ///
    /// # Errors
    ///
    /// As [`Prior::posterior`], and [`Error::ConstantTarget`] if rows that came one by one all had the same
    /// target. This is how to learn why predictions are `None`.
    pub fn posterior(&self) -> Result<Posterior<B>> {
        let summary = self.summary()?;
        let posterior = self.state.prior.posterior(&summary)?;
        (!self.state.by_row || self.state.knows_noise(&summary.moments))
            .ok_or(Error::ConstantTarget)?;
        Ok(posterior)
    }

    #[inline]
    pub(crate) fn usable(&self) -> Result<()> {
        let Some(fault) = &self.fault else { return Ok(()) };
        std::hint::cold_path();
        Err(fault.clone())
    }

    #[inline]
    fn check(&self, features: &[f64], target: f64, weight: Weight) -> Result<()> {
        self.usable()?;
        check_row(features, self.features(), target)?;
        weight.check()
    }

    /// Predicts a row, or returns `None` while the rows so far give no posterior.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`] or [`Error::BadValue`] for a bad row, and whatever is wrong with the prior.
    pub fn predict(&mut self, features: &[f64]) -> Result<Option<Predictive>> {
        self.predict_weighted(features, 0.0)
    }

    /// Predicts a row that has a precision weight. Zero stands for the mean weight.
    ///
    /// # Errors
    ///
    /// As [`Online::predict`], and [`Error::BadWeight`].
    pub fn predict_weighted(
        &mut self,
        features: &[f64],
        precision: f64,
    ) -> Result<Option<Predictive>> {
        self.check(features, 0.0, Weight { precision, count: 1.0 })?;
        self.refresh()?;
        Ok(self
            .state
            .predictor
            .as_mut()
            .and_then(|predictor| predictor.predict(features, precision)))
    }

    /// Learns a row without predicting or scoring it.
    ///
    /// # Errors
    ///
    /// As [`Online::predict`].
    pub fn learn(&mut self, features: &[f64], target: f64) -> Result<()> {
        self.learn_weighted(features, target, Weight::ONE)
    }

    /// Learns a row that has a precision weight and a count. With either at zero, nothing happens.
    ///
    /// # Errors
    ///
    /// As [`Online::predict_weighted`].
    pub fn learn_weighted(&mut self, features: &[f64], target: f64, weight: Weight) -> Result<()> {
        self.check(features, target, weight)?;
        if weight.total() > 0.0 {
            self.take_in(features, target, weight);
        }
        Ok(())
    }

    /// Predicts a row, scores that prediction, and learns the row.
    ///
    /// # Errors
    ///
    /// As [`Online::predict`].
    pub fn predict_then_learn(
        &mut self,
        features: &[f64],
        target: f64,
    ) -> Result<Option<Predictive>> {
        self.predict_then_learn_weighted(features, target, Weight::ONE)
    }

    /// As [`Online::predict_then_learn`], for a row that has a precision weight and a count.
    ///
    /// # Errors
    ///
    /// As [`Online::predict_weighted`].
    pub fn predict_then_learn_weighted(
        &mut self,
        features: &[f64],
        target: f64,
        weight: Weight,
    ) -> Result<Option<Predictive>> {
        self.check(features, target, weight)?;
        if weight.total() == 0.0 {
            return self.predict_weighted(features, weight.precision);
        }
        if self.state.fresh_for == 0 {
            self.refresh()?;
        }
        let prediction = self.take_in(features, target, weight);
        if let Some(prediction) = &prediction {
            self.state.scores.add(prediction, target, weight.count);
        }
        Ok(prediction)
    }

    /// Makes the per-row predictor anew, if it is out of date. Every prediction does so by itself.
    ///
    /// # Errors
    ///
    /// As [`Online::summary`].
    pub fn refresh(&mut self) -> Result<()> {
        self.usable()?;
        let (backend, state) = (&self.summary.backend, &mut self.state);
        if state.fresh_for == 0 {
            let moments = state.memory.moments(backend, &self.summary.moments)?;
            let knows_noise = state.knows_noise(&moments);
            let fit = knows_noise.then(|| state.prior.fit(backend, &moments).ok()).flatten();
            state.predictor = fit.map(|fit| Predictor::new(fit, &moments));
            // Where there is nothing to tune, a failure is cheap, so the very first row that can be predicted is.
            let at_once = !knows_noise || (state.predictor.is_none() && !state.prior.is_tuned());
            let leverage =
                state.predictor.as_ref().map_or(1.0, |predictor| predictor.prior_leverage);
            let interval = retuning::interval(
                &state.memory,
                state.learned,
                moments.features().max(1),
                leverage,
            );
            state.fresh_for =
                if at_once { 1 } else { interval.div_ceil(state.prior.restlessness(&moments)) };
        }
        Ok(())
    }

    /// Learns a checked row of positive weight, and returns what the predictor, if any, made of it beforehand.
    #[inline]
    fn take_in(&mut self, features: &[f64], target: f64, weight: Weight) -> Option<Predictive> {
        let (state, moments) = (&mut self.state, &mut self.summary.moments);
        if let Memory::Window(window) = &state.memory {
            window.room(1, features.len());
        }
        let root_keep = match state.memory {
            Memory::HalfLife(half_life) if state.learned > 0 => half_life.root_keep,
            _ => 1.0,
        };
        (state.learned, state.by_row) = (state.learned.saturating_add(1), true);
        let added = state
            .predictor
            .as_mut()
            .map(|predictor| predictor.add(features, target, weight, root_keep));
        let (mut holds, prediction) = added.unwrap_or((true, None));
        holds &= state.fresh_for > 1;
        if let Memory::Window(window) = &mut state.memory {
            if let (true, Some(predictor), Some((features, target, weight))) =
                (holds, &mut state.predictor, window.leaving(features.len()))
            {
                holds = predictor.remove(features, target, weight);
            }
            window.push(features, target, weight);
        } else {
            moments.add_row(features, target, weight, root_keep);
            if state.learned.is_multiple_of(256) {
                moments.flush();
            }
        }
        if holds {
            state.fresh_for -= 1;
        } else {
            state.expire();
        }
        prediction
    }

    /// Learns many rows, in order, at the speed of a batch fit and without scoring them.
    ///
    /// # Errors
    ///
    /// As [`Summary::add_weighted_rows`]. One bad row refuses the whole block.
    pub fn learn_rows<X, Y>(
        &mut self,
        features: &(impl Rows<X> + ?Sized),
        targets: &(impl Values<Y> + ?Sized),
        weights: Weights<'_>,
    ) -> Result<()> {
        self.learn_source(&Source::new(features, self.features())?, &targets.values(), weights)
    }

    pub(crate) fn learn_source(
        &mut self,
        source: &Source<'_>,
        targets: &[f64],
        weights: Weights<'_>,
    ) -> Result<()> {
        self.usable()?;
        let block = self.summary.summarize(source, targets, weights)?;
        match &mut self.state.memory {
            Memory::All => self.summary.absorb(&block)?,
            Memory::HalfLife(half_life) if block.tally.rows > 0 => {
                let faded = half_life.faded(&self.summary.backend, source, targets, weights)?;
                self.summary.adopt_terms(block.terms.as_ref())?;
                self.summary.moments.keep_unfaded();
                self.summary.moments.fade(half_life.count(block.tally.rows));
                self.summary.moments.merge_faded(&faded, &block);
            }
            Memory::HalfLife(_) => {}
            Memory::Window(window) => {
                window.room(source.rows, source.columns);
                self.summary.adopt_terms(block.terms.as_ref())?;
                let present = |&row: &usize| weights.of(row).total() > 0.0;
                let first = (0..source.rows)
                    .rev()
                    .filter(present)
                    .take(window.capacity)
                    .last()
                    .unwrap_or(source.rows);
                source.for_each_row(first..source.rows, |row, features| {
                    if present(&row) {
                        window.push(features, targets[row], weights.of(row));
                    }
                    Ok(())
                })?;
            }
        }
        self.state.learned = self.state.learned.saturating_add(block.tally.rows);
        self.state.by_row &= block.tally.rows == 0;
        self.state.expire();
        Ok(())
    }

    /// Adds the rows of a model with the same prior, which counts once. The running scores stay this model's.
    ///
    /// # Errors
    ///
    /// As [`Summary::merge`], and [`Error::Incompatible`] if the priors differ or either model forgets.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.usable()?;
        if self.state.memory != Memory::All || other.state.memory != Memory::All {
            return Err(Error::Incompatible(
                "models with a half-life or a window cannot be merged, because the ages of their rows are not comparable; add the rows to one model, in order",
            ));
        }
        if self.state.prior != other.state.prior {
            return Err(Error::Incompatible(
                "models with different priors cannot be merged; fit them with the same one",
            ));
        }
        self.summary.merge(&other.summary)?;
        self.state.learned = self.summary.rows();
        self.state.expire();
        Ok(())
    }

    /// Returns the model on other features, as [`Summary::select`] does, with its scores kept. Under `auto`
    /// and `flat`, a model that is [up to date](Online::refresh) takes a new level for one more draw from those that it has seen.
    ///
    /// # Errors
    ///
    /// As [`Summary::select`], and [`Error::WrongLength`] if the prior is stated for each coefficient.
    pub fn select(&self, features: &[Option<usize>], terms: Option<Terms>) -> Result<Self> {
        let summary = self.summary.select(features, terms)?;
        let mut memory = self.state.memory.clone();
        if let Memory::Window(window) = &mut memory {
            Matrix::expect_size(window.capacity, features.len() + 3)?;
            *window = window.select(self.features(), features);
        }
        let State { prior, scores, .. } = &self.state;
        let grow = |(predictor, terms): (&Predictor, _)| predictor.with_new_levels(features, terms);
        let predictor = self
            .state
            .predictor
            .as_ref()
            .zip(summary.terms())
            .filter(|_| prior.draws_new_levels())
            .and_then(grow);
        // Least squares takes the new level's first row at its word, and so is solved again at once.
        let rows = if prior.is_tuned() { retuning::after_new_level(features.len()) } else { 1 };
        let fresh_for = predictor.as_ref().map_or(0, |_| self.state.fresh_for.min(rows));
        let state = State {
            prior: prior.clone(),
            memory,
            predictor,
            fresh_for,
            scores: scores.clone(),
            ..self.state
        };
        let selected = Self::assemble(summary, state);
        selected.usable().map(|()| selected)
    }
}

impl State {
    /// A target that has not varied would give a noise of zero, which the next row may well refute.
    fn knows_noise(&self, moments: &Moments) -> bool {
        !self.prior.normalizes_weights() || moments.target_has_varied(self.prior.has_intercept())
    }

    fn expire(&mut self) {
        (self.predictor, self.fresh_for) = (None, 0);
    }
}

/// Two models are equal if they hold the same numbers, and so will go on alike.
impl<B, C> PartialEq<Online<C>> for Online<B> {
    fn eq(&self, other: &Online<C>) -> bool {
        self.summary == other.summary && self.state == other.state
    }
}
