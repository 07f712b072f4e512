//! Models whose noise varies or has heavy tails, which read their table several times.

use std::borrow::Cow;

use blr::{AnyBackend, Observations, Pass, Totals, generic::Reweighted};

use super::{Model, Settings, labels::Labels};
use crate::{
    design::{Block, Design},
    error::{Error, Result},
    read::Table,
};

/// What such a model holds beside its statistics.
#[derive(Clone, Debug)]
pub(super) struct Refit {
    /// The terms of the noise, as they were given.
    pub noise: Option<String>,
    pub files: Labels,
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
        self.core.reweighted()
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
        if self.online().rows() <= design.rows_to_gather() as u64 {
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
        self.core.reweight(&settings.spec_with(design.has_intercept()), pass_over_table).map_err(
            |error| match error {
                Error::Statistics(error) => design.named(error),
                error => error,
            },
        )?;
        let noise = settings.noise.as_ref().map(ToString::to_string);
        self.refit = Some(Refit { noise, files });
        Ok(())
    }

    /// Returns the precision weight of each row to be predicted: its own, times that of any noise model.
    pub(super) fn precisions<'a>(&self, block: &'a Block) -> Result<Option<Cow<'a, [f64]>>> {
        let given = block.weights().precisions;
        let Some(basis) = self.design.noise_basis() else { return Ok(given.map(Cow::Borrowed)) };
        let precisions = self.fitted()?.precisions(&basis.of(block), given);
        precisions.map_err(|error| self.design.located_with_noise(error, block))
    }
}
