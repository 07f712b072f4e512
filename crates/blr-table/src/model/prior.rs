//! Another prior on the same summary.

use blr::{Forgetting, PriorKind, Spec};
use blr_text::{Message, Remedy, message};

use super::Model;
use crate::error::{Error, Result};

impl Model {
    /// Puts another prior on the rows that the model holds, with no table. A known noise and a half-life stay,
    /// and a stream's running scores start anew.
    ///
    /// # Errors
    ///
    /// If the model has a window, reweights its rows, or had a posterior and would then have none.
    pub fn set_prior(&mut self, kind: PriorKind) -> Result<()> {
        let (online, own) = (self.online(), self.online().prior());
        if own.name() == kind.name() {
            return Ok(());
        }
        if let Some(setting) = self.fixes_prior() {
            return Err(Error::Unsuitable(message!(
                "the prior of a model with {} cannot change without its rows; fit them again with {}",
                setting,
                Remedy::Prior(kind.name())
            )));
        }
        let spec = Spec {
            prior: Some(kind),
            through_origin: !own.has_intercept(),
            noise_precision: own.known_noise_precision(),
            half_life: if let Forgetting::HalfLife(rows) = online.forgetting() {
                Some(rows)
            } else {
                None
            },
            ..Spec::default()
        };
        if !self.design.anchor().is_empty() && !spec.prior().ignores_origins() {
            return Err(Error::Unsuitable(message!(
                "this model holds its products about a typical row, which would change the meaning \
                 of {}; fit the rows again with it",
                Remedy::Prior(kind.name())
            )));
        }
        let mut core = self.core.with_spec(&spec)?;
        let changed = core.online_mut()?;
        *changed = changed.clone().level(online.scores().level())?;
        self.replace_with(Self { core, was_auto: false, ..self.clone() })
    }

    /// Returns the setting, if any, under which the summary alone does not give the fit of another prior.
    fn fixes_prior(&self) -> Option<Remedy> {
        match (self.reweighted(), self.online().forgetting()) {
            (Some(fit), _) => Some(fit.tail_dof().map_or(Remedy::AnyNoise, |_| Remedy::Robust)),
            (None, Forgetting::Window(rows)) => Some(Remedy::Window(rows)),
            (None, _) => None,
        }
    }

    /// Says how to move on, if the model was read from a file of format 1 whose prior was `auto`.
    pub fn upgrade_note(&self) -> Option<Message> {
        self.was_auto.then(|| {
            let step = match self.fixes_prior() {
                Some(_) => "fit its rows again".into(),
                None => message!("use {}, which needs no table", Remedy::UpdatePrior("auto")),
            };
            message!(
                "the `auto` prior of this model is now called `ridge`, and predicts as it did; for \
                 today's `auto`, whose coefficients can be trusted, {}",
                step
            )
        })
    }
}
