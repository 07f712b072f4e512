//! Checks of what is drawn, read back from the SVG through its own ticks.

mod axes;
mod clouds;
mod faults;
mod fit;
mod kinds;
mod output;
mod picture;
