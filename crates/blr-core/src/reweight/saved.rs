//! A reweighted fit to and from its saved form.

use super::fitted::Reweighted;
use super::histogram::TAIL_DOFS;
use super::outcome::{NoiseRows, Outcome};
use super::suspects::{Distrusted, Suspects};
use crate::error::{Error, Result, in_range};
use crate::linalg::Backend;
use crate::posterior::Tails;
use crate::prior::Prior;
use crate::schema::{self, saved_as};
use crate::summary::Moments;

const UNSOUND: Error = Error::Inconsistent("the noise model is out of range");

saved_as!(Reweighted<B>, schema::Reweighted);

impl<B: Backend> Reweighted<B> {
    fn save(&self) -> schema::Reweighted {
        let Outcome { prior, summary, mean_weight, tails, correction, noise, distrusted, passes } =
            &self.outcome;
        let row =
            |&Distrusted { label, trust, residual }| schema::Distrusted { label, trust, residual };
        let noise_rows = |rows: &NoiseRows| schema::NoiseRows {
            summary: rows.summary.save(),
            origin: rows.origin.clone(),
        };
        schema::Reweighted {
            prior: prior.save(),
            summary: summary.save(),
            mean_weight: *mean_weight,
            tails: tails.map(|Tails { scale, dof }| schema::Tails { scale, dof }),
            noise: noise.as_ref().map(noise_rows),
            distrusted: schema::Suspects {
                count: distrusted.count,
                listed: distrusted.listed.iter().map(row).collect(),
            },
            passes: *passes,
            correction: *correction,
        }
    }

    fn restore(saved: schema::Reweighted) -> Result<Self> {
        let schema::Reweighted { mean_weight, tails, distrusted, passes, .. } = saved;
        let positive = |value: f64| value > 0.0 && value.is_finite();
        let sound = positive(mean_weight)
            && (0.0..=1.0).contains(&saved.correction)
            && tails
                .as_ref()
                .is_none_or(|tails| positive(tails.scale) && TAIL_DOFS.contains(&tails.dof))
            && distrusted.listed.len() as u64 <= distrusted.count.min(Distrusted::LISTED as u64)
            && distrusted.listed.iter().all(|row| {
                (0.0..Distrusted::BELOW).contains(&row.trust) && row.residual.is_finite()
            });
        sound.ok_or(UNSOUND)?;
        let row =
            |schema::Distrusted { label, trust, residual }| Distrusted { label, trust, residual };
        let noise_rows = |schema::NoiseRows { summary, origin }| {
            let summary = Moments::restore(summary)?;
            let sound =
                origin.len() == summary.features() && origin.iter().all(|&value| in_range(value));
            sound.then_some(NoiseRows { summary, origin }).ok_or(UNSOUND)
        };
        let outcome = Outcome {
            prior: Prior::restore(saved.prior)?,
            summary: Moments::restore(saved.summary)?,
            mean_weight,
            tails: tails.map(|schema::Tails { scale, dof }| Tails { scale, dof }),
            noise: saved.noise.map(noise_rows).transpose()?,
            distrusted: Suspects {
                count: distrusted.count,
                listed: distrusted.listed.into_iter().map(row).collect(),
            },
            passes,
            correction: saved.correction,
        };
        Self::new(outcome, B::default())
    }
}
