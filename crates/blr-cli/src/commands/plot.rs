//! `blr plot`.

use std::path::PathBuf;

use blr::AnyBackend;
use blr_report::{Kind, refusal};
use blr_table::{Content, Result, read::Access};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::{
    drawing::Choices,
    flags::{Format, Predicting},
};

/// Draw a model, as SVG or PNG
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  blr plot model.json engel.csv -o fit.svg
  blr plot model.json engel.csv --kind residuals -o residuals.png")]
pub(crate) struct Plot {
    /// A model file
    model: PathBuf,
    /// Rows to show, which residuals, calibration and learning need; - is standard input
    data: Vec<PathBuf>,
    /// What to draw
    #[arg(long, value_name = "KIND", default_value_t, value_parser = kinds())]
    kind: Kind,
    /// The file to write, ending in .svg or .png
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    predicting: Predicting,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    format: Format,
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.map(Kind::name)).try_map(|name| name.parse())
}

impl Plot {
    pub(super) fn run(self, backend: AnyBackend) -> Result<()> {
        // Before any row is read.
        let format = blr_report::Format::of(&self.output).map_err(refusal)?;
        Content::Figure.check(&self.output, self.data.iter().chain([&self.model]))?;
        let model = self.predicting.load(&self.model, backend)?;
        let table = (!self.data.is_empty())
            .then(|| self.format.after(&model).open(&self.data, Access::Once));
        let figure = blr_report::figure(
            &model,
            self.kind,
            table.transpose()?.as_ref(),
            &self.choices.into(),
        )?;
        Content::Figure.save(&self.output, &figure.to_bytes(format).map_err(refusal)?)
    }
}
