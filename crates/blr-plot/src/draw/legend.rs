//! The legend, which has a strip of its own above the panels and so covers nothing.

use plotters::style::text_anchor::HPos;

use super::canvas::{self, Canvas};
use crate::error::Error;
use crate::mark::{Ink, Mark, Point, Shape};
use crate::text;

const SIZE: f64 = 11.5;
const ROW: f64 = 19.0;
const SAMPLE: f64 = 22.0;
const SAMPLE_GAP: f64 = 6.0;
const ENTRY_GAP: f64 = 16.0;

struct Entry {
    shape: Shape,
    ink: Ink,
    label: String,
    at: Point,
}

pub(super) struct Legend {
    entries: Vec<Entry>,
}

impl Legend {
    /// Lays out one entry for each label, in rows no wider than `room`.
    pub(super) fn new<'a>(marks: impl Iterator<Item = &'a Mark>, room: f64) -> Self {
        let mut entries: Vec<Entry> = Vec::new();
        let mut at = [0.0, ROW / 2.0];
        for mark in marks.filter(|mark| !mark.label.is_empty()) {
            let label = text::shorten(&mark.label, SIZE, room - SAMPLE - SAMPLE_GAP);
            if entries.iter().any(|entry| entry.label == label) {
                continue;
            }
            let width = SAMPLE + SAMPLE_GAP + text::width(&label, SIZE);
            if at[0] + width > room {
                at = [0.0, at[1] + ROW];
            }
            entries.push(Entry { shape: mark.shape, ink: mark.ink, label, at });
            at[0] += width + ENTRY_GAP;
        }
        // Dots alone need no explaining.
        if matches!(entries[..], [Entry { shape: Shape::Scatter, .. }]) {
            entries.clear();
        }
        Self { entries }
    }

    pub(super) fn height(&self) -> f64 {
        self.entries.last().map_or(0.0, |entry| entry.at[1] + ROW / 2.0 + 4.0)
    }

    pub(super) fn draw(&self, canvas: &Canvas, corner: Point) -> Result<(), Error> {
        for entry in &self.entries {
            let (left, y) = (corner[0] + entry.at[0], corner[1] + entry.at[1]);
            let right = left + SAMPLE;
            let sample = match entry.shape {
                Shape::Shade | Shape::Area => {
                    vec![[left, y - 5.0], [right, y - 5.0], [right, y + 5.0], [left, y + 5.0]]
                }
                Shape::Rule | Shape::LooseLine | Shape::Line => vec![[left, y], [right, y]],
                Shape::Scatter | Shape::Dots | Shape::Rings | Shape::Crosses => {
                    vec![[right - 7.0, y]]
                }
            };
            canvas::paint(canvas, entry.shape, entry.ink, &sample)?;
            canvas::write(
                canvas,
                &entry.label,
                &canvas::font(SIZE),
                HPos::Left,
                [right + SAMPLE_GAP, y],
            )?;
        }
        Ok(())
    }
}
