//! Models whose noise varies or has heavy tails, which read their table several times.

use std::{borrow::Cow, sync::Arc};

use blr::{AnyBackend, Forgetting, Observations, Pass, Reweighting, Totals, generic::Reweighted};
use blr_text::{Remedy, message};
use serde::{Deserialize, Serialize};

use super::{Model, Settings, labels::Labels};
use crate::{
    design::{Block, Design},
    error::{Error, Result},
    read::Table,
};

/// What such a model holds beside the plain summary of its rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Refit {
    /// The terms of the noise, as they were given.
    pub noise: Option<String>,
    pub files: Labels,
    pub fit: Reweighted<AnyBackend>,
}

impl Refit {
    /// Returns it on another backend. Rows that one backend can fit, all can.
    pub(super) fn with_backend(self: Arc<Self>, backend: AnyBackend) -> Arc<Self> {
        match self.fit.clone().with_backend(backend) {
            Ok(fit) => Arc::new(Self { fit, noise: self.noise.clone(), files: self.files.clone() }),
            Err(_) => self,
        }
    }
}

impl Settings<'_> {
    /// Tells whether a fit reweights the rows, and so needs a table that
    /// [is repeatable](Table::is_repeatable).
    pub fn reweights(&self) -> bool {
        self.robust || self.noise.is_some()
    }

    pub(super) fn check_noise(&self) -> Result<()> {
        let refuse = |message| Err(Error::Setting(message));
        match &self.noise {
            Some(noise) if noise.has_target() => {
                refuse("the terms of the noise have nothing before the `~`, as in \"~ x\"".into())
            }
            Some(_) if self.noise_precision.or(self.noise_sd).is_some() => refuse(message!(
                "{} learns the noise from the rows, so it cannot also be given; if each row's noise \
                 is known, use {}",
                Remedy::AnyNoise,
                Remedy::Weights
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn expect_streamable(&self) -> Result<()> {
        if self.reweights() {
            return Err(Error::Setting(message!(
                "{} and {} weigh each row by a fit of all the rows, which a stream never has; use {}",
                Remedy::Robust,
                Remedy::AnyNoise,
                Remedy::Fit
            )));
        }
        Ok(())
    }
}

impl Design {
    /// Calls `work` on the rows of `block`, with their features, weights and noise features.
    pub(super) fn observing<T>(
        &self,
        block: &Block,
        labels: Option<&[u64]>,
        work: impl FnOnce(&Observations<'_>) -> blr::Result<T>,
    ) -> Result<T> {
        let (features, noise) =
            (self.basis().of(block), self.noise_basis().map(|basis| basis.of(block)));
        let observe = || {
            let mut rows =
                Observations::new(&features, block.targets())?.weights(block.weights())?;
            if let Some(noise) = &noise {
                rows = rows.noise_features(noise)?;
            }
            if let Some(labels) = labels {
                rows = rows.labels(labels)?;
            }
            work(&rows)
        };
        observe().map_err(|error| self.located_with_noise(error, block))
    }

    /// As [`Design::located`], for an error that may be about a feature of the noise.
    fn located_with_noise(&self, error: blr::Error, block: &Block) -> Error {
        let fault = |basis: &blr::Basis| basis.of(block).to_matrix().err();
        let in_noise = matches!(error, blr::Error::BadValue { .. })
            && self.noise_basis().and_then(fault).is_some()
            && fault(self.basis()).is_none();
        self.located(
            if in_noise { error.with_names(&self.noise_feature_names()) } else { error },
            block,
        )
    }
}

impl Model {
    /// Returns the fit of a model that is robust or whose noise varies.
    pub fn reweighted(&self) -> Option<&Reweighted<AnyBackend>> {
        self.refit.as_deref().map(|refit| &refit.fit)
    }

    /// Goes on from the plain fit of `table`, if the settings ask for more.
    pub(super) fn reweight(&mut self, table: &Table, settings: &Settings<'_>) -> Result<()> {
        if !settings.reweights() {
            return Ok(());
        }
        let (design, files) = (&self.design, Labels::of(table));
        let read = |pass: &Pass<'_>, block: &Block| {
            design.observing(block, Some(&files.of_rows(block)), |rows| pass.read(rows))
        };
        // Few rows are parsed only once, however many passes they take.
        let mut blocks = Vec::new();
        if self.online.rows() <= design.rows_to_gather() as u64 {
            design.walk(table, Ok, |block| {
                blocks.push(block);
                Ok(())
            })?;
        }
        let kept = Block::joined(blocks);
        let pass_over_table = |pass: &Pass<'_>| match &kept {
            Some(block) => read(pass, block),
            None => {
                let mut totals = Totals::default();
                design.walk_gathered(
                    table,
                    |block| read(pass, block),
                    |more| Ok(totals.merge(more)?),
                )?;
                Ok(totals)
            }
        };
        let fit = Reweighting::new(self.online.prior().clone())
            .robust(settings.robust)
            .varying_noise(settings.noise.is_some())
            .fit_in_passes(&*self.online.summary()?, pass_over_table)
            .map_err(|error| match error {
                Error::Statistics(error) => design.named(error),
                error => error,
            })?;
        let noise = settings.noise.as_ref().map(ToString::to_string);
        self.refit = Some(Arc::new(Refit { noise, files, fit }));
        Ok(())
    }

    /// Returns the precision weight of each row to be predicted: its own, times that of any noise model.
    pub(super) fn precisions<'a>(&self, block: &'a Block) -> Result<Option<Cow<'a, [f64]>>> {
        let given = block.weights().precisions;
        let Some((fit, basis)) = self.reweighted().zip(self.design.noise_basis()) else {
            return Ok(given.map(Cow::Borrowed));
        };
        let precisions = fit.precisions(&basis.of(block), given);
        Ok(Some(precisions.map_err(|error| self.design.located_with_noise(error, block))?.into()))
    }

    /// Refuses to do `what` to a model whose weights were learned.
    pub(super) fn expect_plain(&self, what: &str) -> Result<()> {
        let setting = match self.reweighted() {
            None => return Ok(()),
            Some(fit) if fit.tail_dof().is_some() => Remedy::Robust,
            Some(_) => Remedy::AnyNoise,
        };
        Err(Error::Unsuitable(message!(
            "a model fitted with {} cannot be {what}: each row's weight depends on all the \
             other rows, and the model keeps none of them; give all the files to {}",
            setting,
            Remedy::Fit
        )))
    }

    /// Takes on what a model file holds, if it belongs to this design and prior.
    pub(super) fn with_refit(self, refit: Option<Refit>) -> Result<Self> {
        let design = &self.design;
        let belongs = refit.as_ref().map_or(design.noise_basis().is_none(), |refit| {
            let fit = &refit.fit;
            let noise_terms = design.noise_basis().map(blr::Basis::terms);
            fit.prior() == self.online.prior()
                && self.online.forgetting() == Forgetting::Never
                && fit.terms() == Some(&design.basis().terms())
                && fit.noise_terms() == noise_terms.as_ref()
                && fit.noise_slopes().is_some() == noise_terms.is_some()
                && refit.noise.is_some() == noise_terms.is_some()
                && (fit.tail_dof().is_some() || noise_terms.is_some())
                && fit.distrusted().iter().all(|row| refit.files.knows(row.label))
        });
        if !belongs {
            return Err(Error::Unsuitable("its noise model is not of its terms and prior".into()));
        }
        Ok(Self { refit: refit.map(Arc::new), ..self })
    }
}
