//! Drawing marks and text at fractions of a pixel.
//!
//! `plotters` rounds to whole units, so the canvas has many units to the pixel and the SVG's
//! `viewBox` scales it back.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::{Circle, DrawingArea, PathElement, Polygon, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, IntoFont, TextStyle, WHITE};

use crate::error::Error;
use crate::mark::{BLACK, Ink, Point, Shape};

const UNITS_PER_PIXEL: f64 = 20.0;

/// Verdana has nearly the widths of DejaVu Sans, by which text is laid out.
const FONTS: &str = "DejaVu Sans, Verdana, sans-serif";

/// Each dash is an element of its own, so a jagged line longer than this, in pixels, is solid.
const LONGEST_DASHED: f64 = 4_000.0;

pub(super) type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub(super) fn units(pixels: f64) -> i32 {
    (pixels * UNITS_PER_PIXEL).round() as i32
}

fn position(point: Point) -> (i32, i32) {
    (units(point[0]), units(point[1]))
}

pub(super) fn font(size: f64) -> TextStyle<'static> {
    // The SVG backend divides a font's size by 1.24.
    (FONTS, size * UNITS_PER_PIXEL * 1.24).into_font().color(&BLACK)
}

/// Writes `text` with its middle at the height of `at`.
pub(super) fn write(
    canvas: &Canvas,
    text: &str,
    style: &TextStyle,
    anchor: HPos,
    at: Point,
) -> Result<(), Error> {
    let style = style.pos(Pos::new(anchor, VPos::Center));
    canvas.draw_text(text, &style, position(at)).map_err(Error::drawing)
}

/// Draws one unbroken piece of a mark, whose `points` are in pixels.
pub(super) fn paint(
    canvas: &Canvas,
    shape: Shape,
    ink: Ink,
    points: &[Point],
) -> Result<(), Error> {
    let color = ink.color.mix(ink.opacity);
    let size = units(ink.size);
    let mut path: Vec<_> = points.iter().copied().map(position).collect();
    let outcome = match shape {
        Shape::Shade | Shape::Area => canvas.draw(&Polygon::new(path, color.filled())),
        Shape::Rule | Shape::LooseLine | Shape::Line => {
            path.dedup();
            let style = color.stroke_width(size as u32);
            let steps = points.array_windows();
            let length: f64 =
                steps.map(|[from, to]| (to[0] - from[0]).hypot(to[1] - from[1])).sum();
            match ink.dash.filter(|_| length < LONGEST_DASHED) {
                Some(dash) => canvas.draw(&DashedPathElement::new(
                    path,
                    units(dash),
                    units(0.7 * dash),
                    style,
                )),
                None => canvas.draw(&PathElement::new(path, style)),
            }
        }
        Shape::Scatter | Shape::Dots => {
            path.into_iter().try_for_each(|at| canvas.draw(&Circle::new(at, size, color.filled())))
        }
        Shape::Rings => path.into_iter().try_for_each(|at| {
            canvas.draw(&Circle::new(at, size, WHITE.filled()))?;
            canvas.draw(&Circle::new(at, size, color.stroke_width(units(1.4) as u32)))
        }),
        Shape::Crosses => path.into_iter().try_for_each(|(x, y)| {
            // The white edge keeps a cross visible on dark shading.
            let pens = [(WHITE.mix(1.0), 4.0, size + units(0.7)), (color, 2.0, size)];
            pens.into_iter().try_for_each(|(color, width, arm)| {
                [arm, -arm].into_iter().try_for_each(|rise| {
                    let ends = [(x - arm, y - rise), (x + arm, y + rise)];
                    canvas.draw(&PathElement::new(ends, color.stroke_width(units(width) as u32)))
                })
            })
        }),
    };
    outcome.map_err(Error::drawing)
}
