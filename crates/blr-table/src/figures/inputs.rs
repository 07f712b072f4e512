//! Which inputs get a panel, and over which values.

use std::cmp::Reverse;

use blr::evenly_spaced;
use blr_plot::Axis;

use super::{drawing::pick, slices::Slices};
use crate::{Error, Model, Result, Seen, Variable};

/// The most panels, and levels in a panel, that can be read at a glance.
const MOST_PANELS: usize = 12;
const MOST_LEVELS: usize = 40;

/// The values at which an input is tried, to see how far it moves the prediction.
const TRIALS: usize = 8;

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
pub(super) fn axis(Variable { name, seen }: &Variable) -> Axis {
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

/// Returns the inputs in `names`, or with none those that move the prediction most.
pub(super) fn choose(model: &Model, names: &[String]) -> Result<Vec<Input>> {
    let all = varying(model);
    if all.is_empty() {
        return Err(Error::Unsuitable(
            "the model has no input that varies, so no curve; draw the kind `coefficients`"
                .to_owned(),
        ));
    }
    match names {
        [] if all.len() <= MOST_PANELS => Ok(all),
        [] => strongest(model, all),
        _ => named(model, &all, names),
    }
}

fn strongest(model: &Model, mut all: Vec<Input>) -> Result<Vec<Input>> {
    let slices = Slices::new(model);
    let mut reaches = vec![0.0; model.design().predictors().len()];
    // Several inputs at a time, because a block costs an allocation for each predictor.
    for group in all.chunks(16) {
        let trials = group.iter().flat_map(|input| {
            input.values(TRIALS).into_iter().map(|value| (input.predictor, value))
        });
        let trials: Vec<_> = trials.collect();
        let tried: Vec<_> = trials.iter().zip(slices.means(&trials)?).collect();
        for own in tried.chunk_by(|left, right| left.0.0 == right.0.0) {
            let means = || own.iter().map(|trial| trial.1);
            let reach = means().fold(f64::NAN, f64::max) - means().fold(f64::NAN, f64::min);
            reaches[own[0].0.0] = reach.max(0.0);
        }
    }
    all.sort_by(|left, right| reaches[right.predictor].total_cmp(&reaches[left.predictor]));
    all.truncate(MOST_PANELS);
    all.sort_by_key(|input| input.predictor);
    Ok(all)
}

fn named(model: &Model, all: &[Input], names: &[String]) -> Result<Vec<Input>> {
    let variable = |input: &Input| &model.design().predictors()[input.predictor];
    let mut known: Vec<String> = all.iter().map(|input| variable(input).name.clone()).collect();
    let mut meanings = all.to_vec();
    for input in all {
        let Variable { name, seen } = variable(input);
        for (code, (level, _)) in seen.levels().iter().enumerate() {
            known.push(format!("{name}[{level}]"));
            meanings.push(Input { predictor: input.predictor, span: Span::Levels(vec![code]) });
        }
    }
    let mut chosen: Vec<Input> = Vec::new();
    for place in pick("input", names, &known)? {
        let next = &meanings[place];
        let earlier = chosen.iter_mut().find(|input| input.predictor == next.predictor);
        match (earlier.map(|input| &mut input.span), &next.span) {
            (Some(Span::Levels(codes)), Span::Levels(more)) => {
                codes.retain(|code| !more.contains(code));
                codes.extend(more);
            }
            _ => chosen.push(next.clone()),
        }
    }
    Ok(chosen)
}
