//! From panels to SVG, with `plotters`, and from SVG to PNG, with `resvg`.

mod canvas;
mod chart;
mod clip;
mod contour;
mod density;
mod legend;
mod page;
#[cfg(feature = "png")]
pub(crate) mod png;

pub(crate) use page::Page;
