//! The inputs of a model, and the values over which each is drawn.

use std::cmp::Reverse;

use blr::evenly_spaced;
use blr_plot::Axis;
use blr_table::{Model, Seen, Variable};

/// The most levels in a panel that can be read at a glance.
const MOST_LEVELS: usize = 40;

/// An input with a panel of its own.
#[derive(Clone, Debug)]
pub(super) struct Input {
    /// Its place among the design's predictors.
    pub predictor: usize,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(super) enum Span {
    /// The least and the greatest value.
    Range(f64, f64),
    /// The codes of the levels that are shown, from left to right.
    Levels(Vec<usize>),
}

impl Input {
    fn whole(predictor: usize, seen: &Seen) -> Self {
        let span = match seen.extent().map(|extent| extent.range().into_inner()) {
            Some((least, greatest)) => Span::Range(least, greatest),
            None => {
                let mut codes: Vec<usize> = (0..seen.levels().len()).collect();
                codes.sort_by_key(|&code| Reverse(seen.levels()[code].1));
                codes.truncate(MOST_LEVELS);
                codes.sort_unstable();
                Span::Levels(codes)
            }
        };
        Self { predictor, span }
    }

    /// Returns `count` even values across a range, or the code of each level.
    pub(super) fn values(&self, count: usize) -> Vec<f64> {
        match &self.span {
            Span::Range(least, greatest) => {
                let mut values = evenly_spaced(count, *least..*greatest);
                // Rounding must not leave the greatest row outside.
                values[count - 1] = *greatest;
                values
            }
            Span::Levels(codes) => codes.iter().map(|&code| code as f64).collect(),
        }
    }

    pub(super) fn axis(&self, model: &Model) -> Axis {
        let variable = &model.design().predictors()[self.predictor];
        let Span::Levels(codes) = &self.span else { return axis(variable) };
        let (name, levels) = (&variable.name, variable.seen.levels());
        let label = match codes.len() {
            shown if shown < levels.len() => format!("{name} ({shown} of {} levels)", levels.len()),
            _ => name.clone(),
        };
        Axis::levels(label, codes.iter().map(|&code| &levels[code].0))
    }
}

/// Returns the axis on which all of a variable's values lie.
pub(super) fn axis(Variable { name, seen, .. }: &Variable) -> Axis {
    match seen {
        Seen::Numbers(_) => Axis::new(name),
        Seen::Dates(_) => Axis::date(name),
        Seen::Levels(levels) => Axis::levels(name, levels.iter().map(|level| &level.0)),
    }
}

/// Returns every input that took more than one value.
pub(super) fn varying(model: &Model) -> Vec<Input> {
    let varies = |input: &Input| match &input.span {
        Span::Range(least, greatest) => least < greatest,
        Span::Levels(codes) => codes.len() > 1,
    };
    let all = model.design().predictors().iter().enumerate();
    all.map(|(predictor, variable)| Input::whole(predictor, &variable.seen))
        .filter(varies)
        .collect()
}
