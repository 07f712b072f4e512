//! Figures of the coefficients.

use std::collections::HashSet;

use blr::Status;
use blr_plot::{Coefficient, Figure, Joint};
use blr_table::{Error, Estimate, Model, Overview, PRIOR_MARK, Result, Role, TermOverview};
use blr_text::{Printed, counted};

use super::drawing::{Drawing, pick};

/// A term with more coefficients than this would crowd out the others.
const MOST_COLUMNS: usize = 20;

/// The coefficients that people read, without the terms that would bury them.
pub(super) struct Effects<'a> {
    estimates: Vec<&'a Estimate>,
    set_aside: Vec<&'a TermOverview>,
}

impl<'a> Effects<'a> {
    /// Sets curves aside, and terms of many levels unless there is nothing else to show.
    pub(super) fn of(overview: &'a Overview) -> Self {
        let is_small = |term: &TermOverview| !term.is_curve && term.columns <= MOST_COLUMNS;
        let any_small = overview.terms.iter().any(is_small);
        let is_shown = |term: &&TermOverview| is_small(term) || !(any_small || term.is_curve);
        let (shown, set_aside): (Vec<_>, _) = overview.terms.iter().partition(is_shown);
        let slopes = shown.iter().flat_map(|term| &overview.coefficients[term.places.clone()]);
        let estimates = overview.intercept().into_iter().chain(slopes);
        Self { estimates: estimates.filter(is_drawn).collect(), set_aside }
    }

    /// Tells whether the curves that were set aside are all that the model has to show.
    pub(super) fn are_only_curves(&self) -> bool {
        !self.set_aside.is_empty() && self.estimates.iter().all(|own| own.name == "(intercept)")
    }

    pub(super) fn coefficients(&self) -> Vec<Coefficient> {
        let plain = |estimate: &&Estimate| Coefficient {
            name: estimate.name.clone() + if estimate.leans_on_prior { " *" } else { "" },
            mean: estimate.mean,
            sd: estimate.sd,
            interval: estimate.lower.zip(estimate.upper),
        };
        self.estimates.iter().map(plain).collect()
    }

    /// Says what was set aside, and what a mark means.
    pub(super) fn captions(&self) -> impl Iterator<Item = String> {
        let aside = self.set_aside.iter().map(|term| {
            let (name, columns) = (&term.name, counted(term.columns as u64, "coefficient"));
            let kind = if term.is_curve { "a curve of " } else { "" };
            format!("Not listed: {name}, {kind}{columns} ({:.1} effective).", term.edf)
        });
        let is_marked = self.estimates.iter().any(|estimate| estimate.leans_on_prior);
        aside.chain(is_marked.then(|| format!("{PRIOR_MARK}.")))
    }

    pub(super) fn figure(&self, level: f64) -> Figure {
        self.captions().fold(Figure::coefficients(level, &self.coefficients()), Figure::note)
    }
}

/// The notes tell of those that the rows say nothing about.
fn is_drawn(estimate: &&Estimate) -> bool {
    !matches!(estimate.status, Role::LeftOut | Role::Aliased)
}

pub(super) fn intervals(model: &Model, drawing: &Drawing) -> Result<Figure> {
    let overview = model.overview(drawing.level)?.worded(drawing.wording);
    let mut effects = Effects::of(&overview);
    if !drawing.coefficients.is_empty() || effects.are_only_curves() {
        let mut estimates: Vec<_> = overview.coefficients.iter().filter(is_drawn).collect();
        if !drawing.coefficients.is_empty() {
            let names: Vec<String> = estimates.iter().map(|own| own.name.clone()).collect();
            let picked = pick("coefficient", &drawing.coefficients, &names)?;
            estimates = picked.into_iter().map(|place| estimates[place]).collect();
        }
        effects = Effects { estimates, set_aside: Vec::new() };
    }
    let notes = overview.notes.iter().map(|note| format!("Note: {note}."));
    Ok(notes.fold(effects.figure(drawing.level), Figure::note))
}

/// Returns the places in the posterior of the coefficients that are not held at zero.
pub(super) fn estimated(model: &Model) -> Result<Vec<usize>> {
    let all = model.posterior()?.coefficients();
    Ok((0..all.len()).filter(|&place| all[place].status == Status::Fitted).collect())
}

pub(super) fn joint(model: &Model, drawing: &Drawing) -> Result<Figure> {
    let (posterior, places, names) =
        (model.posterior()?, estimated(model)?, model.coefficient_names());
    if places.len() < 2 {
        return Err(Error::Unsuitable(
            "a joint density needs two estimated coefficients, and the model has fewer; draw the \
             kind `coefficients`"
                .into(),
        ));
    }
    let known: Vec<String> = places.iter().map(|&place| names[place].clone()).collect();
    let pair = match pick("estimated coefficient", &drawing.coefficients, &known)?[..] {
        [] => {
            let overview = model.overview(drawing.level)?;
            let effects = Effects::of(&overview).estimates;
            let effects: HashSet<&String> = effects.iter().map(|effect| &effect.name).collect();
            // Slopes that people read come first, then the intercept, then the rest.
            let is_intercept = |at: usize| places[at] == 0 && model.design().has_intercept();
            let mut order = Vec::from_iter(0..known.len());
            order.sort_by_key(|&at| (!effects.contains(&known[at]), is_intercept(at)));
            [order[0].min(order[1]), order[0].max(order[1])]
        }
        [first, second] => [first, second],
        _ => {
            let message = "a joint density is of two coefficients; name two different ones";
            return Err(Error::Setting(message.into()));
        }
    };
    let (pair, scale) = (pair.map(|picked| places[picked]), posterior.scale_matrix());
    Ok(Figure::posterior(&Joint {
        names: pair.map(|place| names[place].clone()),
        mean: pair.map(|place| posterior.mean()[place]),
        scale: pair.map(|row| pair.map(|column| scale[(row, column)])),
        dof: Some(posterior.dof()).filter(|dof| dof.is_finite()),
        marked: None,
    }))
}
