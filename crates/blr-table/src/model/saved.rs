//! A model to and from the text of its file.

use std::io::{self, Write};

use blr::{AnyBackend, generic};
use blr_text::message;

use super::{
    Model,
    labels::{File, Labels},
    reweight::Refit,
};
use crate::{
    design::{Design, Tally},
    error::{Error, Result},
    inputs::Inputs,
    read::{Conventions, DateOrder, Decimal},
    schema, sealed,
};

impl Model {
    /// Writes the text of the model's file.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        let file = |File { name, has_lines }| schema::File { name, has_lines };
        let refit = self.refit.clone().zip(self.reweighted().cloned());
        let saved = schema::Model {
            version: sealed::FORMAT_VERSION,
            _checksum: Default::default(),
            formula: self.design.formula().to_string(),
            rows_taken: self.tally.taken,
            skipped_rows: self.tally.skipped,
            missing_values: self.tally.missing.clone(),
            design: self.design.save(),
            fit: self.online().clone(),
            reweighted: refit.map(|(Refit { noise, files }, fit)| schema::Refit {
                noise,
                files: files.0.into_iter().map(file).collect(),
                fit,
            }),
            reading: saved_reading(&self.conventions),
            inputs: self.inputs.save(),
        };
        sealed::write(&saved, out)
    }

    /// Reads the text of a model file, which errors call `name`. The model is on the default backend.
    ///
    /// # Errors
    ///
    /// [`Error::BadModel`] if it is truncated, changed, inconsistent, or of a newer version.
    pub fn from_json(name: &str, json: &[u8]) -> Result<Self> {
        let refuse = |reason| Error::BadModel { name: name.to_owned(), reason };
        Self::restore(sealed::read(json).map_err(refuse)?)
            .map_err(|error| refuse(message!("it is inconsistent: {}", error.message())))
    }

    fn restore(saved: schema::Model) -> Result<Self> {
        let expect =
            |holds: bool, fault: &str| holds.ok_or_else(|| Error::Unsuitable(fault.into()));
        let online = saved.fit;
        let was_auto = saved.version == 1 && online.prior().name() == blr::PriorKind::Ridge.name();
        let design = Design::restore(saved.design, &saved.formula, online.rows())?;
        // Format 1 does not say which terms are splines.
        let has_terms = online.summary()?.terms().is_some()
            && online.prior().has_intercept() == design.has_intercept();
        let online = online.with_terms(&design.basis().terms()).ok().filter(|_| has_terms);
        let online =
            online.ok_or_else(|| Error::Unsuitable("its summary is not of its terms".into()))?;
        let accounted = online.rows().checked_add(saved.skipped_rows);
        expect(
            accounted.is_some_and(|rows| rows <= saved.rows_taken),
            "it holds more rows than it has taken",
        )?;

        let file = |schema::File { name, has_lines }| File { name, has_lines };
        let parts = |schema::Refit { noise, files, fit }| {
            (Refit { noise, files: Labels(files.into_iter().map(file).collect()) }, fit)
        };
        let (reweighted, noise_terms) =
            (saved.reweighted.map(parts), design.noise_basis().map(blr::Basis::terms));
        let belongs = reweighted.as_ref().map_or(noise_terms.is_none(), |(refit, fit)| {
            fit.noise_terms()
                .zip(noise_terms.as_ref())
                .is_none_or(|(own, other)| own.has_columns_of(other))
                && fit.noise_slopes().is_some() == noise_terms.is_some()
                && refit.noise.is_some() == noise_terms.is_some()
                && fit.distrusted().iter().all(|row| refit.files.knows(row.label))
        });
        expect(belongs, "its noise model is not of its terms")?;
        let (refit, fit) = reweighted.unzip();
        Ok(Self {
            design,
            core: generic::Model::from_parts(online, fit)?,
            backend: AnyBackend::default(),
            tally: Tally::saved(saved.rows_taken, saved.skipped_rows, saved.missing_values),
            refit,
            was_auto,
            remote: Default::default(),
            conventions: restored_reading(saved.reading)
                .map_err(|expected| Error::Unsuitable(message!("in `reading`, {expected}")))?,
            inputs: Inputs::restore(saved.inputs, saved.rows_taken)
                .ok_or_else(|| Error::Unsuitable("its inputs are not of its rows".into()))?,
        })
    }
}

fn saved_reading(conventions: &Conventions) -> schema::Reading {
    let mark = |decimal| if decimal == Decimal::Point { "." } else { "," };
    let order = |order| if order == DateOrder::DayFirst { "dmy" } else { "mdy" };
    schema::Reading {
        missing: conventions.missing.clone(),
        decimal: conventions.decimal.map(mark).map(str::to_owned),
        date_order: conventions.date_order.map(order).map(str::to_owned),
    }
}

fn restored_reading(saved: schema::Reading) -> Result<Conventions, &'static str> {
    Ok(Conventions {
        missing: saved.missing,
        decimal: saved.decimal.as_deref().map(str::parse).transpose()?,
        date_order: saved.date_order.as_deref().map(str::parse).transpose()?,
    })
}
