//! One pair of axes and what is drawn between them.

use crate::axis::Axis;
use crate::error::Error;
use crate::gather::{Cloud, Trace};
use crate::mark::{BLACK, Ink, Mark, Point, Shape, Stroke};

/// One pair of axes and what is drawn between them.
///
/// The order of the calls does not matter: shading lies under the data, and lines over it. Labels
/// go into the figure's legend, once each; an empty label has no entry.
#[derive(Debug, Clone)]
#[must_use]
pub struct Panel {
    pub(crate) axes: [Axis; 2],
    pub(crate) title: String,
    pub(crate) cloud: Option<Cloud>,
    pub(crate) marks: Vec<Mark>,
    /// Text to the right of each level of the vertical axis.
    pub(crate) row_notes: Vec<String>,
    /// The first fault in what was added, reported when the figure is written.
    pub(crate) fault: Option<Error>,
}

impl Panel {
    /// An empty panel. Each axis is a label or an [`Axis`].
    pub fn new(x: impl Into<Axis>, y: impl Into<Axis>) -> Self {
        Self {
            axes: [x.into(), y.into()],
            title: String::new(),
            cloud: None,
            marks: Vec::new(),
            row_notes: Vec::new(),
            fault: None,
        }
    }

    /// Sets the title above the panel.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Fixes the horizontal range, as [`Axis::range`] does.
    pub fn x_range(mut self, from: f64, to: f64) -> Self {
        self.axes[0].range = Some((from, to));
        self
    }

    /// Fixes the vertical range, as [`Axis::range`] does.
    pub fn y_range(mut self, from: f64, to: f64) -> Self {
        self.axes[1].range = Some((from, to));
        self
    }

    /// Sets the data to show.
    pub fn data(mut self, cloud: &Cloud) -> Self {
        if let Some(side) = cloud.oversized_side() {
            self.check(Err(Error::TooLarge { axis: self.axes[side].label.clone() }));
        }
        Self { cloud: Some(cloud.clone()), ..self }
    }

    /// Adds a line through `y` at `x`.
    pub fn line(mut self, stroke: Stroke, label: &str, x: &[f64], y: &[f64]) -> Self {
        let points = self.pair(x, y);
        self.with(Mark::new(Shape::Line, stroke.ink(), points).label(label))
    }

    /// Adds a running curve.
    pub fn trace(self, stroke: Stroke, label: &str, trace: &Trace) -> Self {
        self.with(Mark::new(Shape::Line, stroke.ink(), trace.points()).label(label))
    }

    /// Adds a level line across the panel.
    pub fn horizontal(self, stroke: Stroke, label: &str, y: f64) -> Self {
        self.with(Mark::new(Shape::Rule, stroke.ink(), [[f64::NAN, y]]).label(label))
    }

    /// Marks one point, such as the truth, with a cross.
    pub fn cross(self, label: &str, x: f64, y: f64) -> Self {
        self.with(Mark::new(Shape::Crosses, Ink::new(BLACK, 5.0), [[x, y]]).label(label))
    }

    pub(crate) fn with(mut self, mark: Mark) -> Self {
        self.marks.push(mark);
        self
    }

    pub(crate) fn check(&mut self, outcome: Result<(), Error>) {
        self.fault = self.fault.take().or(outcome.err());
    }

    pub(crate) fn pair(&mut self, x: &[f64], y: &[f64]) -> Vec<Point> {
        if x.len() != y.len() {
            self.check(Err(Error::WrongLength { expected: x.len(), found: y.len() }));
        }
        x.iter().zip(y).map(|(&x, &y)| [x, y]).collect()
    }
}
