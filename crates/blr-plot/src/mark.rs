//! The shapes that a panel is made of, and their inks.
//!
//! The colours are Okabe and Ito's, which stay apart under each common kind of colour blindness.
//! Lines that share a panel differ in width or dashes too, so that they survive a grey print.

use plotters::style::RGBColor;

pub(crate) type Point = [f64; 2];

/// Ends one piece of a line and starts the next.
pub(crate) const GAP: Point = [f64::NAN; 2];

pub(crate) const BLUE: RGBColor = RGBColor(0x00, 0x72, 0xB2);
pub(crate) const SKY: RGBColor = RGBColor(0x56, 0xB4, 0xE9);
pub(crate) const ORANGE: RGBColor = RGBColor(0xE6, 0x9F, 0x00);
pub(crate) const VERMILION: RGBColor = RGBColor(0xD5, 0x5E, 0x00);
pub(crate) const BLACK: RGBColor = RGBColor(0x1A, 0x1A, 0x1A);
pub(crate) const CHARCOAL: RGBColor = RGBColor(0x44, 0x44, 0x44);
pub(crate) const GREY: RGBColor = RGBColor(0x77, 0x77, 0x77);

pub(crate) fn is_finite(point: &Point) -> bool {
    point[0].is_finite() && point[1].is_finite()
}

/// Mixes `color` with white; a `strength` of 1 leaves it as it is.
pub(crate) fn tint(color: RGBColor, strength: f64) -> RGBColor {
    let mix = |channel: u8| (255.0 - (255.0 - f64::from(channel)) * strength).round() as u8;
    RGBColor(mix(color.0), mix(color.1), mix(color.2))
}

/// What a line stands for, which decides how it looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stroke {
    /// The model's own curve: solid blue.
    Model,
    /// A rival estimate, such as least squares or maximum likelihood: dashed vermilion.
    Rival,
    /// The truth, or the reference that stands in for it: solid black.
    Truth,
    /// A value to compare with, such as zero or a nominal level: thin dashed grey.
    Guide,
}

impl Stroke {
    pub(crate) fn ink(self) -> Ink {
        match self {
            Self::Model => Ink::new(BLUE, 2.0),
            Self::Rival => Ink::new(VERMILION, 1.8).dashed(7.0),
            Self::Truth => Ink::new(BLACK, 1.4),
            Self::Guide => Ink::new(GREY, 1.0).dashed(4.0),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Ink {
    pub(crate) color: RGBColor,
    pub(crate) opacity: f64,
    /// A line's width or a dot's radius, in pixels.
    pub(crate) size: f64,
    /// The length of a dash, in pixels.
    pub(crate) dash: Option<f64>,
}

impl Ink {
    pub(crate) const fn new(color: RGBColor, size: f64) -> Self {
        Self { color, opacity: 1.0, size, dash: None }
    }

    pub(crate) const fn opacity(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }

    pub(crate) const fn dashed(self, length: f64) -> Self {
        Self { dash: Some(length), ..self }
    }
}

/// The kinds of mark, from the back of a panel to its front.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shape {
    /// A filled contour of a cloud.
    Shade,
    Area,
    /// The dots of a cloud.
    Scatter,
    /// A line across the panel, through a point whose other coordinate is NaN.
    Rule,
    /// A line that may leave a panel with a band, so that one wild draw does not flatten it.
    LooseLine,
    Line,
    Dots,
    Rings,
    Crosses,
}

#[derive(Debug, Clone)]
pub(crate) struct Mark {
    pub(crate) shape: Shape,
    pub(crate) ink: Ink,
    /// The legend's entry; empty for none.
    pub(crate) label: String,
    pub(crate) points: Vec<Point>,
}

impl Mark {
    pub(crate) fn new(shape: Shape, ink: Ink, points: impl IntoIterator<Item = Point>) -> Self {
        Self { shape, ink, label: String::new(), points: points.into_iter().collect() }
    }

    pub(crate) fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }
}
