//! Learning the rows of a table: a first fit, an update, or a merge.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use blr::{
    Forgetting, Spec,
    generic::{self, Online, Summary},
};
use blr_formula::Formula;
use blr_text::{Remedy, listed, message};

use super::{Model, Settings};
use crate::{
    design::{Block, Design, Plan, Remote, Seen, Tally, Unusual, Variable},
    error::{Error, Result},
    inputs::{Hashed, Inputs, Intake, Repeats, RowHasher},
    read::{Batch, Conventions, Table},
};

const NO_PRIOR_MEAN: &str = "the rows bring a new level, for which the prior mean has no number; fit \
                             all the rows together, with a mean for each coefficient";

/// What a thread makes of a block.
enum Prepared {
    Summarised(Box<Summary<blr::AnyBackend>>),
    Whole(Block),
}

impl Model {
    /// Fits `formula` to the rows of `table`, in constant memory. Rows that lack a value are
    /// skipped and counted. If the formula [needs ranges](Formula::needs_ranges), the table is
    /// read twice, and if the settings [reweight](Settings::reweights) the rows, several times.
    ///
    /// # Errors
    ///
    /// If the settings, the formula or a row are at fault, or the rows give no posterior.
    pub fn fit(formula: &Formula, table: &Table, settings: &Settings<'_>) -> Result<Self> {
        Self::fit_plan(settings.plan(formula), table, settings)
    }

    pub(super) fn fit_plan(plan: Plan<'_>, table: &Table, settings: &Settings<'_>) -> Result<Self> {
        settings.check()?;
        let mut model = Self::empty(Design::new(plan, table, true)?, settings)?;
        let tally = model.learn(table, settings.repeats)?;
        if model.online().rows() == 0 {
            return Err(model.design.no_rows(table, tally));
        }
        model.design.expect_named_levels(&tally, plan.like)?;
        model.design.settle();
        if plan.like.is_some() {
            // Any other range is that of these rows, or the formula's own choice.
            model.tally.unusual = tally.unusual;
        }
        model.take_prior_mean(settings)?;
        model.posterior()?;
        model.reweight(table, settings)?;
        Ok(model)
    }

    /// Returns the model of no rows, without its prior mean.
    pub(super) fn empty(design: Design, settings: &Settings<'_>) -> Result<Self> {
        let (spec, backend) = (settings.spec_with(design.has_intercept()), settings.backend);
        // The mean may be all that implies the prior.
        let spec =
            Spec { prior: blr::PriorKind::named(spec.prior().name()), prior_mean: None, ..spec };
        let summary = Summary::<blr::AnyBackend>::for_basis(design.basis()).with_backend(backend);
        let core = generic::Model::new(&spec, summary).map_err(Error::setting)?;
        Ok(Self {
            design,
            core,
            backend,
            tally: Tally::default(),
            refit: None,
            remote: Remote::default(),
            conventions: Conventions::default(),
            inputs: Inputs::default(),
            was_auto: false,
        })
    }

    pub(super) fn take_prior_mean(&mut self, settings: &Settings<'_>) -> Result<()> {
        let Some(mean) = &settings.spec.prior_mean else { return Ok(()) };
        let names = self.coefficient_names();
        if mean.len() != names.len() {
            return Err(Error::Setting(message!(
                "the prior mean needs {} numbers and has {}; give one for each of {}",
                names.len().to_string(),
                mean.len().to_string(),
                listed(names.iter().map(String::as_str))
            )));
        }
        let spec = settings.spec_with(self.design.has_intercept());
        self.core = generic::Model::new(&spec, self.online().summary()?.into_owned())?;
        Ok(())
    }

    /// Adds the rows of `table`, which may bring new levels, and returns how many there were.
    ///
    /// # Errors
    ///
    /// If a row is at fault, the model already holds one of the table's inputs, or it had a
    /// posterior and would then have none.
    pub fn update(&mut self, table: &Table) -> Result<Tally> {
        self.update_with(table, Repeats::Refuse)
    }

    /// As [`Model::update`], with a choice of what to do with an input that the model holds.
    ///
    /// # Errors
    ///
    /// As [`Model::update`].
    pub fn update_with(&mut self, table: &Table, repeats: Repeats) -> Result<Tally> {
        self.core.expect_incremental()?;
        let mut updated = self.clone();
        updated.design.keep_references();
        let tally = updated.learn(table, repeats)?;
        updated.tally.unusual = tally.unusual.clone();
        self.replace_with(updated).map(|()| tally)
    }

    /// Becomes `larger`, unless that loses the posterior.
    pub(super) fn replace_with(&mut self, larger: Self) -> Result<()> {
        if let Err(error) = larger.posterior()
            && self.posterior().is_ok()
        {
            return Err(error);
        }
        *self = larger;
        Ok(())
    }

    /// Adds the rows of a model that was fitted alike on other rows. The prior counts once.
    ///
    /// # Errors
    ///
    /// If the two differ in their terms, ranges, weights or priors, either forgets, both hold
    /// the same input, or this one had a posterior and would then have none.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.merge_with(other, Repeats::Refuse)
    }

    /// As [`Model::merge`], with a choice of what to do with an input that both hold.
    ///
    /// # Errors
    ///
    /// As [`Model::merge`].
    pub fn merge_with(&mut self, other: &Self, repeats: Repeats) -> Result<()> {
        let merged = self.merged(other, repeats)?;
        self.replace_with(merged)
    }

    /// Returns the model of the rows of both, and does not solve it.
    pub(super) fn merged(&self, other: &Self, repeats: Repeats) -> Result<Self> {
        self.core.expect_incremental()?;
        other.core.expect_incremental()?;
        let (mut merged, mut added) = (self.clone(), other.clone());
        merged.design.keep_references();
        let ([own, theirs], respelled) = merged.design.aligned(&other.design)?;
        merged.redesign(own)?;
        added.redesign(theirs)?;
        if merged.online().rows() == 0 {
            merged.redesign(added.design)?;
        }
        merged.core.merge(&added.core)?;
        merged.remote = Remote::default();
        merged.tally.add(added.tally);
        merged.tally.add_respelled(&respelled);
        if repeats == Repeats::Refuse && self.inputs.overlap(&other.inputs) {
            return Err(Error::Unsuitable(message!(
                "both models hold the same input; fit each on rows of its own, or pass {} to count \
                 those rows twice",
                Remedy::Again
            )));
        }
        merged.inputs.append(&other.inputs, other.tally.taken);
        merged.remember(other.conventions.clone());
        Ok(merged)
    }

    fn learn(&mut self, table: &Table, repeats: Repeats) -> Result<Tally> {
        let (start, backend) = (self.design.clone(), self.backend);
        // Where no row can change the features, the thread that parsed a block also summarises it.
        let is_fixed = !start.variables().iter().any(|variable| variable.seen.is_levels())
            && !self.needs_anchor()
            && self.online().forgetting() == Forgetting::Never;
        let shared = Mutex::new(Remote::after(&start));
        let remote = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let prepare = |block: Block| {
            let (seen, ranges) = ((block.seen(), start.outside_bases(&block)), remote().ranges());
            let far = Remote::of(&block, &seen.0, &ranges);
            if !is_fixed || block.rows() < 4 * start.basis().width() {
                return Ok((seen, far, Prepared::Whole(block)));
            }
            let mut summary =
                Summary::<blr::AnyBackend>::for_basis(start.basis()).with_backend(backend);
            summary
                .add_weighted_rows(&start.basis().of(&block), block.targets(), block.weights())
                .map_err(|error| start.located(error, &block))?;
            Ok((seen, far, Prepared::Summarised(Box::new(summary))))
        };

        let (mut variables, mut waiting, mut rows) = (start.variables().to_vec(), Vec::new(), 0);
        let (hasher, mut intake) =
            (RowHasher::new(&start), Intake::new(self.inputs.clone(), repeats));
        let watch = (|batch: &Batch| Hashed::of(batch, &hasher), |hashed| intake.take(hashed));
        let mut unusual = Unusual::default();
        let mut tally = start.walk_watched(
            table,
            watch,
            prepare,
            |((seen, outside), far, prepared): ((Vec<Seen>, _), _, _)| {
                remote().merge(far);
                unusual.add(outside);
                Design::observe(&mut variables, &seen, table.name())?;
                match prepared {
                    Prepared::Summarised(summary) => {
                        let online = self.core.online_mut()?;
                        online.merge(&Online::from_summary(*summary, online.prior().clone()))?;
                    }
                    Prepared::Whole(block) => {
                        rows += block.rows();
                        waiting.push(block);
                    }
                }
                if rows >= self.design.rows_to_gather() {
                    rows = 0;
                    self.learn_blocks(&variables, std::mem::take(&mut waiting))?;
                }
                Ok(())
            },
        )?;
        self.inputs = intake.finish()?;
        self.remote = std::mem::take(&mut remote());
        self.learn_blocks(&variables, waiting)?;
        self.remember(table.conventions());
        self.tally.add(tally.clone());
        tally.unusual = unusual;
        Ok(tally)
    }

    /// Learns `blocks` as one. `variables` have already seen them.
    fn learn_blocks(&mut self, variables: &[Variable], mut blocks: Vec<Block>) -> Result<()> {
        self.make_room(variables, &blocks)?;
        blocks.iter_mut().try_for_each(|block| block.recode(variables))?;
        let Some(block) = Block::joined(blocks) else { return Ok(()) };
        let in_any_order = self.online().forgetting() == Forgetting::Never;
        let grouped = in_any_order.then(|| block.grouped(variables)).flatten();
        let mut learn = |block: &Block| {
            self.core.online_mut()?.learn_rows(
                &self.design.basis().of(block),
                block.targets(),
                block.weights(),
            )
        };
        // Refused rows change nothing, and in their own order they say which is the first bad one.
        if grouped.is_some_and(|grouped| learn(&grouped).is_ok()) {
            return Ok(());
        }
        learn(&block).map_err(|error| self.design.located(error, &block))
    }

    /// Tells whether the next rows are the first, and products are to be taken about them. A window
    /// has no anchor, since that row would leave a trace after it has left.
    pub(super) fn needs_anchor(&self) -> bool {
        self.online().rows() == 0
            && self.design.has_products()
            && self.online().prior().ignores_origins()
            && !matches!(self.online().forgetting(), Forgetting::Window(_))
    }

    /// Takes on `variables` with any new levels, and an anchor from `coming` if one is needed.
    pub(super) fn make_room(&mut self, variables: &[Variable], coming: &[Block]) -> Result<()> {
        let levels = |variables: &[Variable]| -> usize {
            variables.iter().map(|variable| variable.seen.levels().len()).sum()
        };
        let anchor: BTreeMap<String, f64> = if self.needs_anchor() {
            self.design.typical_row(coming)
        } else if levels(variables) > levels(self.design.variables()) {
            self.design.anchor().clone()
        } else {
            self.design.variables_mut().clone_from_slice(variables);
            return Ok(());
        };
        self.redesign(self.design.with(variables.to_vec(), anchor)?)
    }

    /// Moves to a design with the same terms and more levels.
    fn redesign(&mut self, design: Design) -> Result<()> {
        let (features, terms) = (design.features_in(&self.design), design.basis().terms());
        let is_same = features.iter().copied().eq((0..self.online().features()).map(Some))
            && terms == self.design.basis().terms();
        if !is_same {
            let online = self.core.online_mut()?;
            *online = online.select(&features, Some(terms)).map_err(|error| match error {
                blr::Error::WrongLength { .. } => Error::Unsuitable(NO_PRIOR_MEAN.into()),
                error => error.into(),
            })?;
        }
        self.design = design;
        Ok(())
    }
}
