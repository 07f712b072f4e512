//! The groups of flags that several commands share.

use std::path::{Path, PathBuf};

use blr::{AnyBackend, Backend, Level, PriorKind, Spec};
use blr_table::{
    Error, Model, NewLevels, Result, Settings, prior_named,
    read::{
        Access, Conventions, DateOrder, Decimal, Delimiter, Encoding, Options, Progress, Table,
    },
};
use blr_text::message;
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};

use crate::{output, progress, writing::Writing};

#[derive(Debug, Args)]
#[command(next_help_heading = "Computing")]
pub(crate) struct Machine {
    /// The linear-algebra library, among those compiled in
    #[arg(long, global = true, value_name = "NAME", value_parser = backends())]
    #[arg(default_value = AnyBackend::default().name(), display_order = 100)]
    pub backend: AnyBackend,
    /// Threads to use; results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 101)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

fn backends() -> impl TypedValueParser<Value = AnyBackend> {
    PossibleValuesParser::new(AnyBackend::ALL.iter().map(Backend::name))
        .map(|name| AnyBackend::named(&name).unwrap_or_default())
}

impl Machine {
    pub(crate) fn start_threads(&self) -> Result<()> {
        let Some(threads) = self.threads else { return Ok(()) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        // A pool of one is this thread, so that one core is all that is used.
        let pool = if threads == 1 { pool.use_current_thread() } else { pool };
        pool.build_global()
            .map_err(|error| Error::Setting(message!("cannot start {threads} threads: {error}")))
    }
}

/// How to read a table.
#[derive(Debug, Args)]
#[command(next_help_heading = "Tables (found from the content unless given)")]
pub(crate) struct Format {
    /// What separates cells: comma, semicolon, tab, bar, space, or the character itself
    #[arg(long, value_name = "CHAR")]
    delimiter: Option<Delimiter>,
    /// The decimal mark: . or ,
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// The encoding of text that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// The first row is data; the columns are V1, V2 and so on
    #[arg(long)]
    no_header: bool,
    /// The first row names the columns, even if it looks like data
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// Lines to pass over at the top
    #[arg(long, value_name = "N")]
    skip_rows: Option<usize>,
    /// The sheet of a workbook, by name or by position from 1
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Another word or number that stands for no value; may be repeated. A model remembers these, and
    /// "" sets those aside
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// How to read 03/04/2020: dmy or mdy
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    #[arg(skip)]
    remembered: Conventions,
}

impl Format {
    /// Reads as the tables of `model` were read, where no flag says otherwise.
    pub(crate) fn after(self, model: &Model) -> Self {
        Self { remembered: model.conventions().clone(), ..self }
    }

    /// Opens `paths` as one table, with a progress bar.
    pub(crate) fn open(&self, paths: &[PathBuf], access: Access) -> Result<Table> {
        self.open_with(paths, access, progress::reporter())
    }

    /// Opens a table whose rows are answered. On a terminal a bar would garble them.
    pub(crate) fn open_to_answer(
        &self,
        paths: &[PathBuf],
        access: Access,
        writing: &Writing,
    ) -> Result<Table> {
        self.open_with(paths, access, progress::reporter().filter(|_| !writing.is_terminal()))
    }

    fn open_with(
        &self,
        paths: &[PathBuf],
        access: Access,
        progress: Option<Progress>,
    ) -> Result<Table> {
        let options = Options {
            delimiter: self.delimiter,
            decimal: self.decimal,
            encoding: self.encoding,
            header: (self.header || self.no_header).then_some(self.header),
            skip_rows: self.skip_rows.unwrap_or(0),
            sheet: self.sheet.clone(),
            missing: self.missing.clone(),
            date_order: self.date_order,
            access,
            progress,
            listener: Some(output::note),
            remembered: self.remembered.clone(),
        };
        Ok(Table::open(paths, &options)?)
    }
}

/// The prior, the noise and the weights.
#[derive(Debug, Args)]
#[command(next_help_heading = "Model")]
pub(crate) struct Assumptions {
    /// auto shrinks only where rows are scarce, flat never, ridge all slopes alike, and ard prunes
    /// columns [default: auto]
    #[arg(long, value_name = "NAME", value_parser = priors())]
    prior: Option<PriorKind>,
    /// The precision of a gaussian prior on every coefficient [default: tuned]
    #[arg(long, value_name = "A", allow_hyphen_values = true)]
    prior_precision: Option<f64>,
    /// The means of a gaussian prior, in coefficient order, intercept first [default: 0]
    #[arg(long, value_name = "M,M,...", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| text.trim().parse::<f64>())]
    prior_mean: Option<Vec<f64>>,
    /// The noise's known precision, 1/sd² [default: learned]
    #[arg(long, value_name = "B", allow_hyphen_values = true, conflicts_with = "noise_sd")]
    noise_precision: Option<f64>,
    /// The noise's known standard deviation
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    noise_sd: Option<f64>,
    /// A column of precision weights, or an expression such as "1/se^2": a row's noise variance is divided by its weight
    #[arg(long, value_name = "COL")]
    weights: Option<String>,
    /// A column that says how many times each row occurred
    #[arg(long, value_name = "COL")]
    counts: Option<String>,
}

pub(crate) fn priors() -> impl TypedValueParser<Value = PriorKind> {
    let names = PriorKind::ALL.iter().map(|kind| kind.name());
    PossibleValuesParser::new(names.filter(|name| prior_named(name).is_ok()))
        .try_map(|name| prior_named(&name))
}

impl Assumptions {
    pub(crate) fn settings<'a>(&self, backend: AnyBackend) -> Result<Settings<'a>> {
        let spec = Spec {
            prior: self.prior,
            prior_precision: self.prior_precision,
            prior_mean: self.prior_mean.clone(),
            noise_precision: self.noise_precision,
            noise_sd: self.noise_sd,
            ..Spec::default()
        };
        let settings = Settings {
            spec,
            weights: self.weights.clone(),
            counts: self.counts.clone(),
            backend,
            ..Settings::default()
        };
        settings.check().map(|()| settings)
    }
}

/// How to print a model.
#[derive(Debug, Args)]
pub(crate) struct Printing {
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    /// The probability that each interval holds
    #[arg(long, value_name = "L", default_value_t = 0.95, value_parser = level)]
    level: f64,
}

impl Printing {
    /// Prints the model's coefficients, and its notes to standard error.
    pub(crate) fn print(&self, model: &Model) -> Result<()> {
        let overview = model.overview(self.level)?;
        output::result(overview, self.json)
    }
}

/// Parses the value of `--level`.
pub(crate) fn level(text: &str) -> Result<f64, &'static str> {
    let level = text.parse().ok().filter(|&level| Level::new(level).is_ok());
    level.ok_or("expected a number between 0 and 1, such as 0.95")
}

/// How to predict rows.
#[derive(Debug, Args)]
pub(crate) struct Predicting {
    /// A level that the model has not seen is one more draw from those seen, or an error
    #[arg(long, value_name = "HOW", default_value = "widen")]
    #[arg(value_parser = PossibleValuesParser::new(["widen", "error"]).try_map(|name| name.parse::<NewLevels>()))]
    new_levels: NewLevels,
}

impl Predicting {
    /// As [`load`], for a model that is to predict in this way.
    pub(crate) fn load(&self, path: &Path, backend: AnyBackend) -> Result<Model> {
        Ok(load(path, backend)?.with_new_levels(self.new_levels))
    }
}

/// Reads a model file for `backend`, and says if its prior has a new name.
pub(crate) fn load(path: &Path, backend: AnyBackend) -> Result<Model> {
    let model = Model::load(path)?.with_backend(backend);
    model.upgrade_note().into_iter().for_each(output::note);
    Ok(model)
}
