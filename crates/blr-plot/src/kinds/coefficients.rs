//! Estimates with their intervals.

use crate::axis::{Axis, Extent, Kind};
use crate::error::Error;
use crate::figure::Figure;
use crate::mark::{BLUE, GAP, GREY, Ink, Mark, Shape, Stroke};
use crate::number::{self, decimal, exponent, percent};
use crate::panel::Panel;

/// The most coefficients that all get a named row, and the number that get one otherwise.
const MOST_NAMED: usize = 40;
const CLEAREST: usize = 25;

/// The most coefficients that the overview draws one by one.
const MOST_IN_OVERVIEW: usize = 1_500;

/// The ratio of sizes past which the small estimates would vanish on a linear axis.
const WIDEST_LINEAR: f64 = 40.0;

/// The most panels that estimates are split into by size.
const MOST_SCALES: usize = 6;

/// One coefficient's estimate.
#[derive(Debug, Clone, PartialEq)]
pub struct Coefficient {
    /// Its name.
    pub name: String,
    /// The posterior mean.
    pub mean: f64,
    /// The posterior standard deviation, where it is finite.
    pub sd: Option<f64>,
    /// The lower and upper ends of its interval; `None` if the coefficient was pruned.
    pub interval: Option<(f64, f64)>,
}

impl Coefficient {
    /// Writes the mean or an end of the interval, with the digits that the interval's width earns.
    pub(crate) fn write(&self, value: f64) -> String {
        match self.interval.map(|(lower, upper)| upper - lower) {
            Some(width) if width > 0.0 && width.is_finite() => {
                let size = self.mean.abs().max(width);
                number::to_place(value, (exponent(width) - 2).max(exponent(size) - 11), size)
            }
            _ => number::significant(value, 4),
        }
    }

    fn note(&self) -> String {
        let mean = self.write(self.mean);
        match self.interval {
            Some((lower, upper)) => {
                format!("{mean} [{}, {}]", self.write(lower), self.write(upper))
            }
            None => format!("{mean} (pruned)"),
        }
    }

    /// The distance from zero in widths of the interval.
    fn clarity(&self) -> f64 {
        let ratio = self.interval.map(|(lower, upper)| self.mean.abs() / (upper - lower));
        ratio.filter(|ratio| !ratio.is_nan()).unwrap_or(-1.0)
    }

    /// How far from zero the estimate and its interval reach.
    fn reach(&self) -> f64 {
        self.interval
            .map_or(0.0, |(lower, upper)| lower.abs().max(upper.abs()))
            .max(self.mean.abs())
    }
}

impl Figure {
    /// Estimates with their intervals at `level`, a named row for each.
    ///
    /// Estimates of very different sizes go into separate panels, each with its own linear scale;
    /// if that takes more than six, one axis is logarithmic on both sides of zero. Past 40
    /// coefficients, one panel shows all in order and the rest name the 25 clearest.
    pub fn coefficients(level: f64, coefficients: &[Coefficient]) -> Self {
        let mut shown: Vec<_> = coefficients.iter().collect();
        let mut panels = Vec::new();
        let mut title = String::new();
        if shown.len() > MOST_NAMED {
            panels.push(overview(level, coefficients));
            shown.sort_by(|left, right| right.clarity().total_cmp(&left.clarity()));
            shown.truncate(CLEAREST);
            title = format!("The {CLEAREST} most clearly apart from zero");
        }
        let groups = by_size(&shown);
        for group in &groups {
            let mut panel = named(level, group).title(std::mem::take(&mut title));
            if groups.len() > 1 {
                panel.axes[0].label += " (on this panel's own scale)";
            }
            panels.push(panel);
        }
        if let Some(first) = panels.first_mut() {
            first.check(Error::check_level(level));
            if !coefficients.iter().any(|coefficient| coefficient.mean.is_finite()) {
                first.check(Err(Error::Empty));
            }
        }
        Self::grid(panels).columns(1)
    }
}

/// Splits coefficients into groups that can share a linear axis, largest first, keeping their order
/// within each. Those at exactly zero fit anywhere, and join the last.
fn by_size<'a>(coefficients: &[&'a Coefficient]) -> Vec<Vec<&'a Coefficient>> {
    let mut groups: Vec<Vec<_>> = Vec::new();
    let mut rest = coefficients.to_vec();
    while !rest.is_empty() {
        let reaches = reaches(&rest);
        let least = reaches.high / WIDEST_LINEAR;
        let (group, smaller) = rest
            .iter()
            .partition(|coefficient| reaches.low >= least || coefficient.reach() >= least);
        groups.push(group);
        rest = smaller;
    }
    if groups.len() > MOST_SCALES { vec![coefficients.to_vec()] } else { groups }
}

fn reaches(coefficients: &[&Coefficient]) -> Extent {
    Extent::of(
        coefficients.iter().map(|coefficient| coefficient.reach()).filter(|&reach| reach > 0.0),
    )
}

fn named(level: f64, coefficients: &[&Coefficient]) -> Panel {
    let names = Axis::levels("", coefficients.iter().map(|coefficient| &coefficient.name));
    let mut panel = Panel::new(value_axis(coefficients), names);
    panel.row_notes = coefficients.iter().map(|coefficient| coefficient.note()).collect();
    panel.marks = marks(level, coefficients, 3.2);
    panel
}

fn overview(level: f64, coefficients: &[Coefficient]) -> Panel {
    let all: Vec<_> = coefficients.iter().collect();
    let mut panel =
        Panel::new(Axis::of_kind("position in the model", Kind::Whole), value_axis(&all))
            .title(format!("All {} coefficients", number::count(all.len() as u64)));
    panel.marks = marks(level, &all, 1.6);
    for point in panel.marks.iter_mut().flat_map(|mark| &mut mark.points) {
        *point = [point[1] + 1.0, point[0]];
    }
    let run = (all.len() > MOST_IN_OVERVIEW).then(|| all.len().div_ceil(MOST_IN_OVERVIEW / 3));
    if let Some(run) = run {
        panel.title += &format!(": the extremes of each {run} in turn");
    }
    for mark in &mut panel.marks {
        // The named panel's larger marks make the legend.
        if mark.shape != Shape::Rings {
            mark.label.clear();
        }
        if let Some(run) = run.filter(|_| mark.shape != Shape::Rule) {
            thin(mark, run as f64);
        }
    }
    panel
}

/// Keeps the lowest and highest point in each run of `run` positions, which are about a pixel wide.
fn thin(mark: &mut Mark, run: f64) {
    mark.points.retain(crate::mark::is_finite);
    let runs =
        mark.points.chunk_by(|left, right| (left[0] / run).floor() == (right[0] / run).floor());
    let ends = runs.flat_map(|points| {
        let Extent { low, high } = Extent::of(points.iter().map(|point| point[1]));
        [[points[0][0], low], [points[0][0], high], GAP]
    });
    mark.points = ends.collect();
}

/// The marks, with values across and positions down.
fn marks(level: f64, coefficients: &[&Coefficient], radius: f64) -> Vec<Mark> {
    let (mut intervals, mut kept, mut pruned) = (Vec::new(), Vec::new(), Vec::new());
    for (index, coefficient) in coefficients.iter().enumerate() {
        let row = index as f64;
        if let Some((lower, upper)) = coefficient.interval {
            intervals.extend([[lower, row], [upper, row], GAP]);
            kept.push([coefficient.mean, row]);
        } else {
            pruned.push([coefficient.mean, row]);
        }
    }
    let mut marks = vec![
        Mark::new(Shape::Rule, Stroke::Guide.ink(), [[0.0, f64::NAN]]),
        Mark::new(Shape::Dots, Ink::new(BLUE, radius), kept).label("posterior mean"),
        Mark::new(Shape::Line, Ink::new(BLUE, 0.55 * radius).opacity(0.7), intervals)
            .label(format!("{} interval", percent(level))),
        Mark::new(Shape::Rings, Ink::new(GREY, radius), pruned).label("pruned"),
    ];
    marks.retain(|mark| !mark.points.is_empty());
    marks
}

fn value_axis(coefficients: &[&Coefficient]) -> Axis {
    let reaches = reaches(coefficients);
    if reaches.low < reaches.high / WIDEST_LINEAR {
        let unit = decimal(1, (exponent(reaches.low) - 1).max(-300));
        Axis::of_kind("estimate (signed log scale)", Kind::SignedLog { unit })
    } else {
        Axis::new("estimate")
    }
}
