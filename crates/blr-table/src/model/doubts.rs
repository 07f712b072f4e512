//! What a fit can tell against itself with no second reading: a wild input, or a prior that the rows contradict.

use blr::{
    Backend, Finding, Level,
    generic::{Online, Posterior},
};
use blr_text::{Message, Remedy, counted, message, named, significant};

use super::Model;
use crate::design::{Outlying, Remote};

/// How many remote values are tested, and how many of them are named.
const TESTED: usize = 20;
const NAMED: usize = 3;

/// A remote row is wild if the other rows put its target outside their interval of this level.
const LEVEL: f64 = 0.998;

/// A gap of this many ranges needs no such test. Even Pareto's law of index 1 gives one in only 1% of tables.
const PLAIN_GAP: f64 = 100.0;

/// Rows with the same remote value vouch for each other, so they cannot be tested. It is taken for a code, such
/// as −999, beyond this gap and up to this share of the rows. More of them may be the top dose of a trial.
const CODE_GAP: f64 = 5.0;
const CODE_SHARE: f64 = 0.05;

impl Model {
    /// Returns the reasons to doubt the fit. Wild inputs are known only of the table that was learned last, and
    /// are not saved.
    pub fn doubts(&self) -> Vec<Message> {
        self.wild_inputs(&self.remote).into_iter().chain(self.prior_conflict()).collect()
    }

    /// Names the values, among the `remote` ones of fitted rows, that are likely to be mistakes.
    pub fn wild_inputs(&self, remote: &Remote) -> Vec<Message> {
        let wild = remote.values(TESTED).into_iter().filter(|value| self.is_wild(value));
        wild.take(NAMED).map(|value| self.wild_input(&value)).collect()
    }

    fn is_wild(&self, value: &Outlying) -> bool {
        if value.rows > 1 {
            let is_rare = value.rows as f64 <= CODE_SHARE * self.online().rows() as f64;
            return value.gap > if is_rare { CODE_GAP } else { PLAIN_GAP };
        }
        value.gap > PLAIN_GAP || self.others_contradict(value) == Some(true)
    }

    fn others_contradict(&self, value: &Outlying) -> Option<bool> {
        let mut row = value.first.clone();
        row.recode(self.design.variables()).ok()?;
        let predicted = self.predict_by(super::Method::LeaveOneOut, &row).ok()?;
        let observation = predicted.each()[0]?.observation();
        Some(!Level::new(LEVEL).ok()?.covers(&observation, row.actuals()[0]))
    }

    fn wild_input(&self, value: &Outlying) -> Message {
        let name = self.design.inputs().nth(value.input).map_or("", |input| input.0);
        let mut variables = self.design.variables().iter();
        let is_date = variables.any(|own| own.name == name && own.seen.is_dates());
        let [least, greatest] = value.bulk;
        let how_far = if is_date {
            let days = (least - value.value).max(value.value - greatest);
            format!("lies {days:.0} days from all the other dates")
        } else {
            let places = (2.0 - (greatest - least).log10().floor()).clamp(0.0, 17.0) as usize;
            let [own, least, greatest] = [value.value, least, greatest].map(|x| match x.abs() {
                1e-6..1e15 => blr_text::trimmed(x, places),
                _ => significant(x, 3),
            });
            format!("is {own}, far from its other values ({least} to {greatest})")
        };
        let (more, who) = match value.rows - 1 {
            0 => (String::new(), "that one row"),
            more => (format!(" and {} more", counted(more, "row")), "those rows"),
        };
        message!(
            "{}{more}: {} {how_far}, so {who} can decide the fit, even under {}; fix a mistyped \
             cell, pass {} for a number that stands for no value, or take log() of a skewed input",
            blr_text::printable(&value.first.place(0).to_string()),
            named(name),
            Remedy::Robust,
            Remedy::AnyMissing
        )
    }

    /// Says so if the rows contradict a prior that was stated.
    pub fn prior_conflict(&self) -> Option<Message> {
        let (online, posterior) = (self.online(), self.posterior().ok()?);
        prior_conflict(online, posterior, |feature| named(&self.design.feature_names()[feature]))
    }
}

/// Says so if the rows of `online` contradict its prior, and what to do. `name` names a feature.
pub fn prior_conflict<B: Backend>(
    online: &Online<B>,
    posterior: &Posterior<B>,
    name: impl Fn(usize) -> String,
) -> Option<Message> {
    let Finding::PriorConflict { coefficient, .. } = online.prior().conflict(posterior)? else {
        return None;
    };
    if let Some(feature) = coefficient.checked_sub(online.prior().has_intercept().into()) {
        return Some(message!(
            "the prior conflicts with the rows, which put {} far from where it does; check {}, \
             lower {}, or use {} in their place",
            name(feature),
            Remedy::PriorMean,
            Remedy::PriorPrecision,
            Remedy::Prior("auto")
        ));
    }
    let means = online.summary().ok()?.means();
    let (target, features) = means.split_last()?;
    let rise: f64 = features.iter().zip(posterior.slopes()).map(|(x, slope)| x * slope).sum();
    Some(message!(
        "the prior conflicts with the rows: it holds the intercept too, which they put near {}; to \
         free the intercept and shrink only the slopes, use {} in place of {}, or else start {} \
         with that number",
        significant(target - rise, 4),
        Remedy::Prior("ridge"),
        Remedy::PriorPrecision,
        Remedy::PriorMean
    ))
}
