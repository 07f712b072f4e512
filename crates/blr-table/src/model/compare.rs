//! Ranking formulas on the same rows.

use std::fmt;

use blr::Level;
use blr_formula::Formula;
use blr_text::{Message, Printed, counted, message, printable, resolved, significant};
use serde::Serialize;

use super::{
    Model, Settings,
    score::{Method, RowSet, Scored},
};
use crate::{
    design::{Design, Plan, Source},
    error::{Error, Result},
    read::Table,
};

/// Formulas, best first. It prints as a table, and its JSON is a list.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct Comparison {
    /// In order of evidence where that is comparable, and otherwise of leave-one-out log density.
    pub ranking: Vec<Ranked>,
    /// What the reader should know. They are not part of the printed table or the JSON.
    #[serde(skip)]
    pub notes: Vec<Message>,
}

/// One formula of a [`Comparison`]. Its fields are the keys of its JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ranked {
    /// The formula as it was given.
    pub formula: String,
    /// The rows that it was fitted on: those that every formula can use.
    pub rows: u64,
    /// ln p(y), where the prior has one.
    pub log_evidence: Option<f64>,
    /// The posterior probability of this formula among those given, where evidence is comparable.
    pub probability: Option<f64>,
    /// The mean log density of a row that is predicted from the others.
    pub loo_log_density: f64,
    /// The root mean squared error of those predictions.
    pub loo_rmse: f64,
}

impl Comparison {
    /// Fits each formula to the rows of `table` that all of them can use, and ranks them. The table
    /// must be [repeatable](Table::is_repeatable).
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] if the targets differ, and as [`Model::fit`].
    pub fn of(formulas: &[Formula], table: &Table, settings: &Settings<'_>) -> Result<Self> {
        let also = shared_sources(formulas, table, settings)?;
        let fit = |formula| {
            let model =
                Model::fit_plan(Plan { also: &also, ..settings.plan(formula) }, table, settings);
            model.map_err(|error| match error {
                Error::Statistics(_) | Error::Unsuitable(_) => Error::Unsuitable(message!(
                    "in {}: {}",
                    printable(&formula.to_string()),
                    error.message()
                )),
                error => error,
            })
        };
        let models = formulas.iter().map(fit).collect::<Result<Vec<_>>>()?;
        let (mut ranking, mut omit) = Ranked::all(&models, table, &RowSet::default())?;
        if !omit.is_empty() {
            (ranking, omit) = Ranked::all(&models, table, &omit)?;
        }

        let mut notes = Vec::from_iter(models[0].tally.note());
        notes.extend(Scored::note(&omit));
        let evidence: Option<Vec<f64>> = ranking.iter().map(|ranked| ranked.log_evidence).collect();
        let (prior, intercept) =
            (models[0].online().prior().name(), models[0].design.has_intercept());
        let intercepts_differ =
            models.iter().any(|model| model.design.has_intercept() != intercept);
        // Only a stated prior has a proper one on the intercept.
        let is_comparable = prior == "gaussian" || !intercepts_differ;
        if let Some(evidence) = evidence.as_ref().filter(|_| is_comparable) {
            let best = evidence.iter().copied().fold(f64::MIN, f64::max);
            let total: f64 = evidence.iter().map(|evidence| (evidence - best).exp()).sum();
            for (ranked, evidence) in ranking.iter_mut().zip(evidence) {
                ranked.probability = Some((evidence - best).exp() / total);
            }
        } else {
            let reason = match prior {
                "flat" | "ard" => format!("the `{prior}` prior has no evidence"),
                _ if evidence.is_none() => "an exact fit has no evidence".to_owned(),
                _ => "evidence is not comparable with and without an intercept".to_owned(),
            };
            notes.push(message!("ranked by leave-one-out, since {reason}"));
        }
        let merit = |ranked: &Ranked| {
            ranked.probability.and(ranked.log_evidence).unwrap_or(ranked.loo_log_density)
        };
        ranking.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        Ok(Self { ranking, notes })
    }
}

impl Printed for Comparison {
    fn notes(&self) -> &[Message] {
        &self.notes
    }

    fn messages(&mut self) -> impl Iterator<Item = &mut Message> {
        self.notes.iter_mut()
    }
}

/// Returns every column that any of the formulas reads, if they have one target.
fn shared_sources(
    formulas: &[Formula],
    table: &Table,
    settings: &Settings<'_>,
) -> Result<Vec<Source>> {
    let designs = formulas.iter().map(|formula| Design::bind(settings.plan(formula), table));
    let designs = designs.collect::<Result<Vec<_>>>()?;
    let first = designs.first().ok_or_else(|| Error::Setting("there is no formula".into()))?;
    let target = |design: &Design| {
        let columns = design.target_columns().into_iter().map(|name| table.column(name).ok());
        (design.target_name().to_lowercase(), columns.collect::<Vec<_>>())
    };
    if let Some(other) = designs.iter().find(|design| target(design) != target(first)) {
        return Err(Error::Setting(message!(
            "the targets differ, {} and {}, so their densities cannot be compared; give every \
             formula the same left side",
            first.target_name(),
            other.target_name()
        )));
    }
    Ok(designs.iter().flat_map(Design::sources).cloned().collect())
}

impl Ranked {
    /// Scores each model without the rows in `omit`, and returns the rows that any could not score.
    fn all(models: &[Model], table: &Table, omit: &RowSet) -> Result<(Vec<Self>, RowSet)> {
        let (mut ranking, mut unscored) = (Vec::new(), RowSet::default());
        for model in models {
            let mut scored = Scored::default();
            let score = |block, predicted| Scored::of(&block, &predicted, &Level::default(), omit);
            model.walk_predicted(table, Method::LeaveOneOut, score, |more| {
                scored.merge(more);
                Ok(())
            })?;
            ranking.push(Self {
                formula: model.design.formula().to_string(),
                rows: model.online().rows(),
                log_evidence: model.posterior()?.log_evidence(),
                probability: None,
                loo_log_density: scored.scores.log_density().ok_or_else(Scored::nothing)?,
                loo_rmse: scored.scores.mean_squared_error().ok_or_else(Scored::nothing)?.sqrt(),
            });
            unscored.extend(scored.unscored);
        }
        Ok((ranking, unscored))
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = ["", "probability", "log evidence", "loo log density", "loo rmse"];
        let cells = |ranked: &Ranked| {
            vec![
                ranked.formula.clone(),
                ranked
                    .probability
                    .map_or("-".to_owned(), |probability| format!("{probability:.3}")),
                ranked.log_evidence.map_or("-".to_owned(), |evidence| format!("{evidence:.2}")),
                resolved(ranked.loo_log_density, 0.01),
                significant(ranked.loo_rmse, 4),
            ]
        };
        let rows = std::iter::once(header.map(str::to_owned).to_vec());
        blr_text::write_table(
            out,
            &rows.chain(self.ranking.iter().map(cells)).collect::<Vec<_>>(),
        )?;
        let rows = self.ranking.first().map_or(0, |ranked| ranked.rows);
        write!(out, "\n{}, best first", counted(rows, "row"))
    }
}
