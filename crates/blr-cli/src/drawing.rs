//! The flags that `plot` and `report` share.

use blr_report::Drawing;
use blr_table::Method;

use crate::{flags, wording};

/// What to show in the figures.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Figures")]
pub(crate) struct Choices {
    /// The inputs that get a panel of the fit; `region[north]` picks one level [default: the 12 that
    /// move the prediction most]
    #[arg(long, value_name = "COL,...")]
    inputs: Vec<String>,
    /// The coefficients to draw, two for the posterior [default: its first two slopes]
    #[arg(long, value_name = "NAME,...")]
    coefficients: Vec<String>,
    /// The model has not seen these rows, so residuals and calibration are not leave-one-out
    #[arg(long)]
    held_out: bool,
    /// The probability that each interval holds
    #[arg(long, value_name = "L", default_value_t = 0.95, value_parser = flags::level)]
    level: f64,
    /// How many curves to draw from the posterior
    #[arg(long, value_name = "N", default_value_t = Drawing::default().draws)]
    draws: usize,
    /// The seed of those draws
    #[arg(long, value_name = "S", default_value_t = Drawing::default().seed)]
    seed: u64,
}

impl From<Choices> for Drawing {
    fn from(Choices { inputs, coefficients, held_out, level, draws, seed }: Choices) -> Self {
        let method = Method::held_out_if(held_out);
        Self { level, draws, seed, inputs, coefficients, method, wording: wording::flag }
    }
}
