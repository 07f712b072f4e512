//! Which inputs get a panel.

use blr_table::{Error, Model, Result, Variable};

use super::{
    drawing::pick,
    inputs::{Input, Span, varying},
    slices::Slices,
};

/// The most panels that can be read at a glance.
const MOST_PANELS: usize = 12;

/// The values at which an input is tried, to see how far it moves the prediction.
const TRIALS: usize = 8;

/// Returns the inputs in `names`, or with none those that move the prediction most.
pub(super) fn choose(model: &Model, names: &[String]) -> Result<Vec<Input>> {
    let all = varying(model);
    if all.is_empty() {
        return Err(Error::Unsuitable(
            "the model has no input that varies, so no curve; draw the kind `coefficients`".into(),
        ));
    }
    match names {
        [] if all.len() <= MOST_PANELS => Ok(all),
        [] => strongest(model, all),
        _ => by_name(model, &all, names),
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

fn by_name(model: &Model, all: &[Input], names: &[String]) -> Result<Vec<Input>> {
    let variable = |input: &Input| &model.design().predictors()[input.predictor];
    let mut known: Vec<String> = all.iter().map(|input| variable(input).name.clone()).collect();
    let mut meanings = all.to_vec();
    for input in all {
        let Variable { name, seen, .. } = variable(input);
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
