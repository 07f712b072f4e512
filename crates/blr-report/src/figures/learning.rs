//! The running scores of a model that starts afresh and learns a table's rows in order.

use blr::{
    AnyBackend, Forgetting, Matrix, Prior, Scores,
    generic::{Online, Summary},
};
use blr_plot::{Figure, Learning, Trace};
use blr_table::{Block, Error, Model, Result, read::Table};
use blr_text::{Remedy, message};

/// Rows are learned one after another at O(p²) each, so only as many are taken as about a second
/// allows: this over (p + 16)².
const WORK: u64 = 400_000_000;

struct Learner {
    online: Online<AnyBackend>,
    /// The row at which to ask next for a prediction. Each refusal costs O(p³), and least squares
    /// may refuse for long, as it does until it has met every level.
    next_try: u64,
    first_scored: Option<u64>,
}

impl Learner {
    fn new(model: &Model, prior: Prior, level: f64) -> Result<Self> {
        let summary = Summary::<AnyBackend>::for_basis(model.design().basis())
            .with_backend(model.online().summary()?.backend());
        let online = Online::from_summary(summary, prior).level(level)?;
        let online = match model.online().forgetting() {
            Forgetting::Never => online,
            Forgetting::HalfLife(rows) => online.half_life(rows)?,
            Forgetting::Window(rows) => online.window(rows)?,
        };
        Ok(Self { online, next_try: 0, first_scored: None })
    }

    /// Predicts and learns each row, and gives `record` the rows so far and their scores.
    fn take(&mut self, rows: &Lesson, mut record: impl FnMut(f64, &Scores)) -> blr::Result<()> {
        let weights = rows.block.weights();
        for (row, &target) in rows.block.targets().iter().enumerate() {
            let (features, weight) = (rows.features.column(row), weights.of(row));
            let number = self.online.rows() + 1;
            if number < self.next_try {
                self.online.learn_weighted(features, target, weight)?;
            } else if self.online.predict_then_learn_weighted(features, target, weight)?.is_some() {
                self.first_scored.get_or_insert(number);
                record(number as f64, self.online.scores());
            } else {
                self.next_try = number + number / 64;
            }
        }
        Ok(())
    }
}

/// Some rows, with a column of features for each.
struct Lesson {
    block: Block,
    features: Matrix,
}

impl Lesson {
    fn of(model: &Model, block: Block) -> Result<Self> {
        let design = model.design();
        let matrix = design.basis().of(&block).to_matrix();
        let matrix = matrix.map_err(|error| design.located(error, &block))?;
        Ok(Self { features: matrix.view().transpose().to_matrix(), block })
    }
}

fn push(trace: &mut Trace, rows: f64, score: Option<f64>) {
    trace.push(rows, score.unwrap_or(f64::NAN));
}

pub(super) fn figure(model: &Model, table: &Table, level: f64) -> Result<Figure> {
    if model.reweighted().is_some() {
        return Err(Error::Unsuitable(message!(
            "a robust or varying-noise fit is not learned row by row, so it has no learning \
             figure; fit without {} and {}",
            Remedy::Robust,
            Remedy::AnyNoise
        )));
    }
    let (design, prior) = (model.design(), model.online().prior());
    let flat = Prior::flat().intercept(design.has_intercept());
    let mut own = Learner::new(model, prior.clone(), level)?;
    let mut rival =
        (prior.name() != "flat").then(|| Learner::new(model, flat, level)).transpose()?;
    let most = (WORK / (design.basis().width() as u64 + 16).pow(2)).max(100);
    let (mut learning, mut rows) = (Learning::new(), 0);
    let Learning { error, least_squares_error, coverage } = &mut learning;
    let mut unseen = 0;
    let learn = |mut block: Block| {
        unseen += block.drop_new_levels() as u64;
        let wanted = (block.rows() as u64).min(most.saturating_sub(rows));
        rows += block.rows() as u64;
        if wanted == 0 {
            return Ok(());
        }
        design.check_targets(&block)?;
        let lesson = Lesson::of(model, block.slice(0..wanted as usize))?;
        let record = |rows, scores: &Scores| {
            push(error, rows, scores.mean_squared_error());
            push(coverage, rows, scores.coverage());
        };
        let record_rival =
            |rows, scores: &Scores| push(least_squares_error, rows, scores.mean_squared_error());
        let (taken, taken_by_rival) = rayon::join(
            || own.take(&lesson, record),
            || rival.as_mut().map_or(Ok(()), |rival| rival.take(&lesson, record_rival)),
        );
        taken.and(taken_by_rival).map_err(|error| design.located(error, &lesson.block))
    };
    let tally = design.walk(table, Ok, learn)?;
    if rows + unseen == 0 {
        return Err(design.no_rows(table, tally));
    }
    let Some(first) = own.first_scored else {
        return Err(Error::Unsuitable(message!(
            "no row of {} can be predicted from those before it; give more rows, shuffle them, \
             or use the `auto` prior",
            table.name()
        )));
    };
    let sentences = [
        Some(format!("Each row is predicted from those before it, from row {first} on.")),
        rival.map(|rival| match rival.first_scored {
            Some(row) => format!("Least squares starts at row {row}."),
            None => "Least squares has no answer on these rows.".to_owned(),
        }),
        (rows > most).then(|| format!("Only the first {most} of the {rows} rows are drawn.")),
        super::new_levels_note(unseen),
    ];
    Ok(sentences.into_iter().flatten().fold(Figure::learning(level, &learning), Figure::note))
}
