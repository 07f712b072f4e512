//! One panel, measured and drawn.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::prelude::ChartBuilder;
use plotters::style::text_anchor::HPos;
use plotters::style::{Color, FontTransform, RGBColor};

use super::canvas::{self, Canvas, font, units};
use super::{clip, density};
use crate::axis::{Scale, TICK_SIZE, Ticks};
use crate::error::Error;
use crate::mark::{CHARCOAL, Ink, Mark, Point, Shape, is_finite};
use crate::panel::Panel;
use crate::{number, text};

const LABEL_SIZE: f64 = 12.0;
const LINE: f64 = 17.0;
const TICK_LENGTH: f64 = 3.5;
const GRID: Ink = Ink::new(RGBColor(0xEC, 0xEC, 0xEC), 0.8);

/// The height of a level's row, and the most rows that a frame grows to hold.
const LEVEL_ROW: f64 = 20.0;
const MOST_ROWS: usize = 40;

/// The room around a frame, in pixels.
#[derive(Clone, Copy)]
pub(super) struct Margins {
    pub(super) top: f64,
    pub(super) bottom: f64,
    left: f64,
    right: f64,
}

pub(super) struct Chart<'a> {
    pub(super) marks: Vec<Mark>,
    pub(super) frame_height: f64,
    width: f64,
    scales: [Scale<'a>; 2],
    y_ticks: Ticks,
    title: Vec<String>,
    footnote: Vec<String>,
    row_notes: &'a [String],
    /// Whether this is a list of estimates, which has notes where they fit.
    is_list: bool,
}

impl<'a> Chart<'a> {
    pub(super) fn new(panel: &'a Panel, width: f64, dots: usize) -> Result<Self, Error> {
        if let Some(fault) = &panel.fault {
            return Err(fault.clone());
        }
        let mut marks: Vec<_> =
            panel.cloud.iter().flat_map(|cloud| density::marks(cloud, dots)).collect();
        marks.extend(panel.marks.iter().cloned());
        let [mut x, mut y] = [scale(panel, &marks, 0)?, scale(panel, &marks, 1)?];
        if x.axis.level_names().is_some_and(|names| !fit_side_by_side(names, width - 110.0)) {
            std::mem::swap(&mut x, &mut y);
            marks.iter_mut().flat_map(|mark| &mut mark.points).for_each(|point| point.reverse());
        }
        let y = y.upright();

        let usual_height = (0.6 * width).clamp(200.0, 370.0);
        let is_list = !panel.row_notes.is_empty();
        let frame_height = match y.axis.level_names() {
            Some(names) => {
                let rows = LEVEL_ROW * (names.len().min(MOST_ROWS) as f64 + 0.2);
                if is_list { rows } else { rows.max(usual_height) }
            }
            None => usual_height,
        };
        let mut y_ticks = y.ticks(frame_height, false);
        for tick in &mut y_ticks.marks {
            tick.label = text::shorten(&tick.label, TICK_SIZE, (0.36 * width).min(200.0));
        }
        let footnote = match panel.cloud.as_ref().map_or(0, |cloud| cloud.not_finite) {
            0 => String::new(),
            count => format!("Not finite, so not drawn: {} of the points", number::count(count)),
        };
        // Where the notes would squeeze the frame, the picture matters more.
        let notes_fit = width > 500.0 && widest(&panel.row_notes) < 0.45 * width;
        Ok(Self {
            marks,
            is_list,
            frame_height,
            width,
            scales: [x, y],
            title: text::wrap(
                &panel.title,
                LABEL_SIZE,
                width - y_ticks.widest().max(if is_list { 0.36 * width } else { 0.0 }) - 70.0,
            ),
            footnote: text::wrap(&footnote, TICK_SIZE, width - 20.0),
            y_ticks,
            row_notes: if notes_fit { &panel.row_notes } else { &[] },
        })
    }

    /// The margins that line this frame up with those of its column. Lists of estimates line up with
    /// each other; other frames do unless their labels differ widely.
    pub(super) fn aligned<'b>(
        &self,
        top: f64,
        column: impl Iterator<Item = &'b Chart<'b>>,
    ) -> Margins {
        let own = self.margins();
        let peers = column.filter(|other| {
            if self.is_list {
                other.is_list
            } else {
                other.margins().left <= own.left + 25.0 && !other.is_list
            }
        });
        peers.map(Chart::margins).fold(Margins { top, ..own }, |margins, other| Margins {
            left: margins.left.max(other.left),
            right: margins.right.max(other.right),
            ..margins
        })
    }

    pub(super) fn margins(&self) -> Margins {
        let y_label = if self.scales[1].axis.label.is_empty() { 0.0 } else { LINE + 3.0 };
        Margins {
            top: 10.0 + LINE * self.title.len() as f64,
            bottom: 48.0 + LINE * self.footnote.len() as f64,
            left: 5.0 + y_label + self.y_ticks.widest() + 2.0 * TICK_LENGTH,
            right: 18.0 + widest(self.row_notes),
        }
    }

    pub(super) fn draw(
        &self,
        canvas: &Canvas,
        corner: Point,
        margins: Margins,
    ) -> Result<(), Error> {
        let (left, top) = (corner[0] + margins.left, corner[1] + margins.top);
        let (width, height) = (self.width - margins.left - margins.right, self.frame_height);
        let mut x_ticks = self.scales[0].ticks(width, true);
        // A label that would be cut by the edge of the figure is better left out.
        x_ticks.marks.retain(|tick| {
            text::width(&tick.label, TICK_SIZE) / 2.0
                < (1.0 - tick.position) * width + margins.right + 6.0
        });
        let paint = |shape, ink, shares: &[Point]| {
            let pixels = shares.iter().map(|[x, y]| [left + x * width, top + (1.0 - y) * height]);
            canvas::paint(canvas, shape, ink, &pixels.collect::<Vec<_>>())
        };

        for tick in &self.y_ticks.marks {
            paint(Shape::Line, GRID, &[[0.0, tick.position], [1.0, tick.position]])?;
        }
        let mut marks: Vec<_> = self.marks.iter().collect();
        marks.sort_by_key(|mark| mark.shape);
        for mark in marks {
            for piece in self.pieces(mark).iter().filter(|piece| !piece.is_empty()) {
                paint(mark.shape, mark.ink, piece)?;
            }
        }

        let area = canvas.clone().shrink(
            (units(corner[0]), units(top)),
            (units(margins.left + width), units(height + margins.bottom)),
        );
        ChartBuilder::on(&area)
            .y_label_area_size(units(margins.left))
            .x_label_area_size(units(margins.bottom))
            .build_cartesian_2d(Ruler(&x_ticks), Ruler(&self.y_ticks))
            .map_err(Error::drawing)?
            .configure_mesh()
            .disable_mesh()
            .axis_style(CHARCOAL.stroke_width(units(0.8) as u32))
            .set_all_tick_mark_size(units(TICK_LENGTH))
            .label_style(font(TICK_SIZE))
            .draw()
            .map_err(Error::drawing)?;

        let style = font(LABEL_SIZE);
        let middle = [left + width / 2.0, top + height / 2.0];
        let label = self.label(0, &x_ticks, width + 2.0 * margins.right.min(margins.left));
        canvas::write(canvas, &label, &style, HPos::Center, [middle[0], top + height + 31.0])?;
        let (label, turned) = (
            self.label(1, &self.y_ticks, height + 20.0),
            style.transform(FontTransform::Rotate270),
        );
        canvas::write(canvas, &label, &turned, HPos::Center, [corner[0] + 12.0, middle[1]])?;
        for (index, line) in self.title.iter().rev().enumerate() {
            canvas::write(
                canvas,
                line,
                &style,
                HPos::Left,
                [left, top - LINE * (index as f64 + 0.75)],
            )?;
        }
        let style = font(TICK_SIZE).color(&CHARCOAL);
        for (index, line) in self.footnote.iter().enumerate() {
            let at = [corner[0] + self.width - 10.0, top + height + 48.0 + LINE * index as f64];
            canvas::write(canvas, line, &style, HPos::Right, at)?;
        }
        for (index, note) in self.row_notes.iter().enumerate() {
            let y = top + (1.0 - self.scales[1].share(index as f64)) * height;
            canvas::write(canvas, note, &style, HPos::Left, [left + width + 12.0, y])?;
        }
        Ok(())
    }

    /// An axis's label, shortened if need be; the suffix is needed to read the ticks, so it stays.
    fn label(&self, side: usize, ticks: &Ticks, room: f64) -> String {
        let room = (room - text::width(&ticks.suffix, LABEL_SIZE)).max(40.0);
        text::shorten(&self.scales[side].axis.label, LABEL_SIZE, room) + &ticks.suffix
    }

    /// The visible parts of a mark, as shares of the frame.
    fn pieces(&self, mark: &Mark) -> Vec<Vec<Point>> {
        let shares =
            mark.points.iter().map(|point| [0, 1].map(|side| self.scales[side].share(point[side])));
        let shares: Vec<_> = shares.collect();
        match mark.shape {
            Shape::Shade | Shape::Area => {
                shares.split(|point| !is_finite(point)).map(clip::polygon).collect()
            }
            Shape::LooseLine | Shape::Line => clip::line(&shares),
            Shape::Rule => {
                let across = |point: &Point| {
                    [0.0, 1.0].map(|end| point.map(|at| if at.is_nan() { end } else { at }))
                };
                let placed = shares.iter().filter(|point| point.iter().any(|at| at.is_finite()));
                placed.flat_map(|point| clip::line(&across(point))).collect()
            }
            Shape::Scatter | Shape::Dots | Shape::Rings | Shape::Crosses => {
                vec![shares.into_iter().filter(clip::is_inside).collect()]
            }
        }
    }
}

/// The scale that holds a panel's data and marks along one side.
fn scale<'a>(panel: &'a Panel, marks: &[Mark], side: usize) -> Result<Scale<'a>, Error> {
    let is_loose = |mark: &Mark| mark.shape == Shape::LooseLine;
    let has_band = marks.iter().any(|mark| mark.shape == Shape::Area);
    let binding =
        marks.iter().filter(|mark| mark.shape != Shape::Shade && !(has_band && is_loose(mark)));
    let points = binding.flat_map(|mark| {
        mark.points.iter().filter(|point| mark.shape == Shape::Rule || is_finite(point))
    });
    let ends =
        panel.cloud.iter().flat_map(|cloud| [cloud.extents[side].low, cloud.extents[side].high]);
    Scale::new(&panel.axes[side], points.map(|point| point[side]).chain(ends))
}

fn widest(texts: &[String]) -> f64 {
    texts.iter().map(|text| text::width(text, TICK_SIZE)).fold(0.0, f64::max)
}

fn fit_side_by_side(names: &[String], room: f64) -> bool {
    (widest(names) + 8.0).max(16.0) * (names.len() as f64 + 0.2) <= room
}

/// An axis for `plotters` that runs from 0 to 1 and has the given ticks.
struct Ruler<'a>(&'a Ticks);

impl Ranged for Ruler<'_> {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, share: &f64, (from, to): (i32, i32)) -> i32 {
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.0.marks.iter().map(|tick| tick.position).collect()
    }

    fn range(&self) -> Range<f64> {
        0.0..1.0
    }
}

impl ValueFormatter<f64> for Ruler<'_> {
    fn format_ext(&self, share: &f64) -> String {
        let tick = self.0.marks.iter().find(|tick| tick.position == *share);
        tick.map(|tick| tick.label.clone()).unwrap_or_default()
    }
}
