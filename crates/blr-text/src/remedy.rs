//! What a message can ask its reader to do.

use crate::phrase::quoted;

/// A setting or an action, which each front end has its own name for.
///
/// It is exhaustive on purpose: a new one does not compile until every front end words it.
#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// Say what separates cells.
    Delimiter,
    /// Pass over lines at the top of a table.
    SkipRows,
    /// Say that the first row names the columns, or that it does not.
    Header(bool),
    /// Read text in this encoding.
    Encoding(&'static str),
    /// Read numbers with this decimal mark.
    Decimal(&'static str),
    /// Say whether the day or the month comes first.
    AnyDateOrder,
    /// Read dates in this order.
    DateOrder(&'static str),
    /// Say what stands for no value.
    AnyMissing,
    /// Take this cell for no value.
    DeclareMissing(String),
    /// Name the column of precision weights.
    Weights,
    /// Name the column of counts.
    Counts,
    /// Take basis ranges from another model.
    Like,
    /// Use this prior.
    Prior(&'static str),
    /// State the prior's mean.
    PriorMean,
    /// State the prior's precision.
    PriorPrecision,
    /// State the noise's standard deviation.
    NoiseSd,
    /// State the noise's precision.
    NoisePrecision,
    /// Let the noise vary.
    AnyNoise,
    /// Let the noise vary with these terms.
    Noise(String),
    /// Give outliers little weight.
    Robust,
    /// Say that the rows are new to the model.
    HeldOut,
    /// Let a row's weight halve over this many rows.
    HalfLife(f64),
    /// Remember this many rows.
    Window(usize),
    /// Take rows that the model already holds.
    Again,
    /// Refuse a level that the model has not seen.
    RefuseNewLevels,
    /// Put this prior on a model's summary.
    UpdatePrior(&'static str),
    /// Pass over the rows that a stream has taken.
    Replay,
    /// Go on from a saved stream.
    State,
    /// Fit a table.
    Fit,
    /// Fit a table and save the model.
    FitAndSave,
    /// Look at a model's overview.
    Show,
    /// Score a model on new rows.
    CheckHeldOut,
    /// Stream rows with a half-life.
    Fade,
}

/// A front end's name for each remedy. It stands in a sentence as a noun does.
pub type Wording = fn(&Remedy) -> String;

/// The wording of no front end, in which messages print until they are given another.
pub fn plain(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Delimiter => "a delimiter".into(),
        Remedy::SkipRows => "a number of rows to skip".into(),
        Remedy::Header(true) => "a header".into(),
        Remedy::Header(false) => "no header".into(),
        Remedy::Encoding(name) => format!("the encoding {name}"),
        Remedy::Decimal(mark) => format!("the decimal mark {mark:?}"),
        Remedy::AnyDateOrder => "a date order".into(),
        Remedy::DateOrder(order) => format!("the date order {order}"),
        Remedy::AnyMissing => "a missing marker".into(),
        Remedy::DeclareMissing(cell) => format!("the missing marker {}", quoted(cell)),
        Remedy::Weights => "weights".into(),
        Remedy::Counts => "counts".into(),
        Remedy::Like => "the `like` setting".into(),
        Remedy::Prior(name) => format!("the `{name}` prior"),
        Remedy::PriorMean => "the prior mean".into(),
        Remedy::PriorPrecision => "the prior precision".into(),
        Remedy::NoiseSd => "the noise sd".into(),
        Remedy::NoisePrecision => "the noise precision".into(),
        Remedy::AnyNoise => "a noise formula".into(),
        Remedy::Noise(terms) => format!("the noise formula \"~ {terms}\""),
        Remedy::Robust => "Student-t noise".into(),
        Remedy::HeldOut => "the held-out method".into(),
        Remedy::HalfLife(rows) => format!("a half-life of {rows}"),
        Remedy::Window(rows) => format!("a window of {rows}"),
        Remedy::Again => "`Repeats::Count`".into(),
        Remedy::RefuseNewLevels => "`NewLevels::Error`".into(),
        Remedy::UpdatePrior(name) => format!("`Model::set_prior` with `{name}`"),
        Remedy::Replay => "a replay".into(),
        Remedy::State => "the stream".into(),
        Remedy::Fit => "one fit".into(),
        Remedy::FitAndSave => "a saved fit".into(),
        Remedy::Show => "its overview".into(),
        Remedy::CheckHeldOut => "a held-out check".into(),
        Remedy::Fade => "a half-life".into(),
    }
}
