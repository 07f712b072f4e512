//! Figures and the HTML report, from plain numbers.
//!
//! A [`Figure`] is a grid of [`Panel`]s, and is written as SVG or PNG. Rows go one at a time into
//! accumulators of bounded size ([`Cloud`], [`Trace`], [`Residuals`], [`Calibration`],
//! [`Learning`]), so the size of a figure does not grow with the data.
//!
//! ```
//! use blr_plot::{Cloud, Figure, Panel, Prediction};
//!
//! let data: Cloud = [(0.0, 0.9), (1.0, 3.2), (2.0, 4.9)].into_iter().collect();
//! let predictions = [
//!     Prediction { mean: 1.0, curve: (0.6, 1.4), observation: (0.2, 1.8) },
//!     Prediction { mean: 5.0, curve: (4.6, 5.4), observation: (4.2, 5.8) },
//! ];
//! let panel = Panel::new("dose", "response").data(&data).fit(0.95, &[0.0, 2.0], &predictions);
//! let svg = Figure::new(panel).title("response ~ dose").to_svg()?;
//! assert!(svg.contains("95% for the curve"));
//! # Ok::<(), blr_plot::Error>(())
//! ```
//!
//! Building a figure never fails: faults in the numbers are reported when it is written. A value
//! that is not finite leaves a gap in a line; such points of a cloud are counted under the panel.
//!
//! # Features and fonts
//!
//! `png` (on by default) adds PNG output. Text is measured, and in a PNG drawn, with the bundled
//! DejaVu Sans (© 2003 Bitstream, Inc. and © 2006 Tavmjong Bah; see `LICENSE-DejaVu`). It covers
//! Latin, Greek, Cyrillic, Hebrew and Arabic. Other scripts, such as Chinese, show as boxes in a
//! PNG; in SVG and HTML the viewer's fonts draw them.

mod axis;
mod draw;
mod error;
mod figure;
mod gather;
mod kinds;
mod mark;
mod number;
mod panel;
mod report;
mod text;

pub use axis::Axis;
pub use error::Error;
pub use figure::{Figure, Format};
pub use gather::{Cloud, Trace};
pub use kinds::{Calibration, Coefficient, Joint, Learning, Prediction, Residuals};
pub use mark::Stroke;
pub use panel::Panel;
pub use report::{Report, coefficient_table, paragraph};
