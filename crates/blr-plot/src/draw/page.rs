//! Placing the title, the legend and the panels.

use plotters::prelude::{IntoDrawingArea, SVGBackend};
use plotters::style::WHITE;
use plotters::style::text_anchor::HPos;

use super::canvas::{self, units};
use super::chart::Chart;
use super::legend::Legend;
use crate::error::Error;
use crate::panel::Panel;
use crate::text;

const MARGIN: f64 = 8.0;
const TITLE_SIZE: f64 = 15.0;
const TITLE_LINE: f64 = 22.0;
const NOTE_SIZE: f64 = 11.0;
const NOTE_LINE: f64 = 16.0;
const MOST_NOTE_LINES: usize = 20;

/// Shrinks a figure to fit a narrow window or notebook cell, and keeps sharp bends from spiking.
const ROOT_STYLE: &str = r#"style="max-width:100%;height:auto" stroke-linejoin="round""#;

/// The least share of dots for a cloud, however many panels there are.
const LEAST_DOTS: usize = 250;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Page {
    /// In pixels.
    pub(crate) width: f64,
    pub(crate) columns: usize,
    /// The dots that the clouds may use between them.
    pub(crate) dots: usize,
}

impl Page {
    pub(crate) fn svg(self, title: &str, note: &str, panels: &[Panel]) -> Result<String, Error> {
        let room = self.width - 2.0 * MARGIN;
        let cell = room / self.columns as f64;
        let clouds = panels.iter().filter(|panel| panel.cloud.is_some()).count();
        let dots = (self.dots / clouds.max(1)).max(LEAST_DOTS);
        let charts = panels.iter().map(|panel| Chart::new(panel, cell, dots));
        let charts = charts.collect::<Result<Vec<_>, _>>()?;
        let rows = || charts.chunks(self.columns);

        let lines = text::wrap(title, TITLE_SIZE, room - MARGIN);
        let legend = Legend::new(charts.iter().flat_map(|chart| &chart.marks), room - MARGIN);
        let legend_top = MARGIN + TITLE_LINE * lines.len() as f64;
        let mut top = legend_top + legend.height();
        let note = text::wrap_into(MOST_NOTE_LINES, note, NOTE_SIZE, room - MARGIN);
        let below = NOTE_LINE * note.len() as f64 + MARGIN / 2.0;
        let height = (top + rows().map(row_height).sum::<f64>() + below).ceil();

        let mut svg = String::new();
        let size = (units(self.width) as u32, units(height) as u32);
        {
            let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
            canvas.fill(&WHITE).map_err(Error::drawing)?;
            for (index, line) in lines.iter().enumerate() {
                let at = [1.5 * MARGIN, MARGIN + TITLE_LINE * (index as f64 + 0.4)];
                canvas::write(&canvas, line, &canvas::font(TITLE_SIZE), HPos::Left, at)?;
            }
            legend.draw(&canvas, [1.5 * MARGIN, legend_top])?;
            for row in rows() {
                for (column, chart) in row.iter().enumerate() {
                    let above_and_below = charts.iter().skip(column).step_by(self.columns);
                    let margins = chart.aligned(headroom(row), above_and_below);
                    chart.draw(&canvas, [MARGIN + cell * column as f64, top], margins)?;
                }
                top += row_height(row);
            }
            for (index, line) in note.iter().enumerate() {
                let at = [1.5 * MARGIN, top + NOTE_LINE * (index as f64 + 0.4)];
                canvas::write(&canvas, line, &canvas::font(NOTE_SIZE), HPos::Left, at)?;
            }
            canvas.present().map_err(Error::drawing)?;
        }
        let in_units = format!(r#"<svg width="{}" height="{}""#, size.0, size.1);
        let in_pixels = format!(r#"<svg width="{}" height="{height}" {ROOT_STYLE}"#, self.width);
        Ok(svg.replacen(&in_units, &in_pixels, 1))
    }
}

/// The room above the frames of a row, which they share so that their tops line up.
fn headroom(row: &[Chart]) -> f64 {
    row.iter().map(|chart| chart.margins().top).fold(0.0, f64::max)
}

fn row_height(row: &[Chart]) -> f64 {
    let below = |chart: &Chart| chart.frame_height + chart.margins().bottom;
    headroom(row) + row.iter().map(below).fold(0.0, f64::max)
}
