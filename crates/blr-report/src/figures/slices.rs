//! The model along one input at a time, with the others held at typical values.

use blr::{Predictive, generic::Draws};
use blr_table::{Block, Model, Result};

use super::inputs::{Input, Span};

/// The points that a figure's curves may gain between them where they bend. With five draws each
/// costs about 110 bytes of SVG.
const EXTRA_POINTS: usize = 2_000;

/// How far a chord may stray from the curve, as a share of the curve's height: under half a pixel.
const TOLERANCE: f64 = 1e-3;

/// Where a chord is tested. At the middle, a wave whose period divides the step would go unseen.
const SPLIT: f64 = 0.447_213_595_5;

/// Splits stop here, near a five-hundredth of the first step, so that a pole is not chased for ever.
const MOST_ROUNDS: usize = 10;

/// A predictor's place, and the value that it takes.
pub(super) type Point = (usize, f64);

#[derive(Debug)]
pub(super) struct Slices<'a> {
    model: &'a Model,
    typical: Vec<f64>,
}

/// The values of an input at which straight lines follow the curve.
#[derive(Clone, Debug)]
pub(super) struct Course {
    pub values: Vec<f64>,
    /// Whether the curve has bends that the allowance of points did not stretch to.
    pub is_coarse: bool,
}

/// A stretch of one panel's curve, between two (value, mean) pairs.
#[derive(Clone, Copy)]
struct Chord {
    panel: usize,
    ends: [(f64, f64); 2],
}

impl Chord {
    fn between(&self) -> (f64, f64) {
        let [from, to] = self.ends;
        (from.0 + SPLIT * (to.0 - from.0), from.1 + SPLIT * (to.1 - from.1))
    }
}

impl<'a> Slices<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        let predictors = model.design().predictors();
        Self { model, typical: predictors.iter().map(|input| input.seen.typical()).collect() }
    }

    fn block(&self, points: &[Point]) -> Result<Block> {
        let mut columns: Vec<_> =
            self.typical.iter().map(|&typical| vec![typical; points.len()]).collect();
        for (row, &(predictor, value)) in points.iter().enumerate() {
            columns[predictor][row] = value;
        }
        self.model.design().block(points.len(), columns)
    }

    /// Returns what `answer` gives for each point, or `None` where a transform is undefined, as
    /// `log(a - b)` can be at values that no row had together.
    fn each<T>(
        &self,
        points: &[Point],
        answer: &impl Fn(&Block) -> Result<Vec<T>>,
    ) -> Result<Vec<Option<T>>> {
        match (self.block(points), points.len()) {
            (_, 0) => Ok(Vec::new()),
            (Ok(block), _) => Ok(answer(&block)?.into_iter().map(Some).collect()),
            (Err(_), 1) => Ok(vec![None]),
            (Err(_), count) => {
                let mut answers = self.each(&points[..count / 2], answer)?;
                answers.extend(self.each(&points[count / 2..], answer)?);
                Ok(answers)
            }
        }
    }

    /// Returns the mean at each point, which is NaN where it is undefined.
    pub(super) fn means(&self, points: &[Point]) -> Result<Vec<f64>> {
        let means = self.each(points, &|block| means(self.model, block))?;
        Ok(means.into_iter().map(|mean| mean.unwrap_or(f64::NAN)).collect())
    }

    pub(super) fn predictions(&self, points: &[Point]) -> Result<Vec<Option<Predictive>>> {
        self.each(points, &|block| Ok(self.model.predict_block(block)?.iter().collect()))
    }

    /// Returns the value of every drawn curve at each point.
    pub(super) fn draws(
        &self,
        draws: &Draws<'_, blr::AnyBackend>,
        points: &[Point],
    ) -> Result<Vec<Option<Vec<f64>>>> {
        let design = self.model.design();
        self.each(points, &|block| {
            let curves = draws.curves(&design.basis().of(block));
            let mut curves = curves.map_err(|error| design.located(error, block))?;
            block.add_offsets(&mut curves);
            Ok((0..curves.rows()).map(|row| curves.row(row)).collect())
        })
    }

    /// Returns each input's course: even steps, then more wherever a chord strays, worst first.
    pub(super) fn courses(&self, inputs: &[Input]) -> Result<Vec<Course>> {
        let count = if inputs.len() <= 2 { 201 } else { 81 };
        let even = |input: &Input| Course { values: input.values(count), is_coarse: false };
        let mut courses: Vec<Course> = inputs.iter().map(even).collect();
        let (mut chords, mut heights) = (Vec::new(), vec![0.0; inputs.len()]);
        let is_range = |&panel: &usize| matches!(inputs[panel].span, Span::Range(..));
        for panel in (0..inputs.len()).filter(is_range) {
            let values = &courses[panel].values;
            let means = self.means(&along(&inputs[panel], values))?;
            let [low, high] =
                [f64::min, f64::max].map(|end| means.iter().copied().fold(f64::NAN, end));
            // The second term keeps the rounding in a level curve from counting as bends.
            heights[panel] = high - low + 1e-9 * high.abs();
            let nodes: Vec<_> = values.iter().copied().zip(means).collect();
            chords.extend(nodes.array_windows().map(|&ends| Chord { panel, ends }));
        }

        let mut allowance = EXTRA_POINTS;
        for _ in 0..MOST_ROUNDS {
            let tested = |chord: &Chord| (inputs[chord.panel].predictor, chord.between().0);
            let means = self.means(&chords.iter().map(tested).collect::<Vec<_>>())?;
            let strays = chords.iter().zip(means).map(|(chord, mean)| {
                ((mean - chord.between().1).abs() / heights[chord.panel], *chord, mean)
            });
            let mut strays: Vec<_> = strays.filter(|stray| stray.0 > TOLERANCE).collect();
            strays.sort_by(|left, right| right.0.total_cmp(&left.0));
            chords.clear();
            for (error, chord @ Chord { panel, ends: [from, to] }, mean) in strays {
                if allowance == 0 {
                    courses[panel].is_coarse |= error > 20.0 * TOLERANCE;
                    continue;
                }
                allowance -= 1;
                let node = (chord.between().0, mean);
                courses[panel].values.push(node.0);
                chords.extend([[from, node], [node, to]].map(|ends| Chord { panel, ends }));
            }
        }
        for panel in (0..inputs.len()).filter(is_range) {
            courses[panel].values.sort_by(f64::total_cmp);
            courses[panel].values.dedup();
        }
        Ok(courses)
    }
}

pub(super) fn along(input: &Input, values: &[f64]) -> Vec<Point> {
    values.iter().map(|&value| (input.predictor, value)).collect()
}

/// Returns the mean at each row, in O(p) a row.
pub(super) fn means(model: &Model, block: &Block) -> Result<Vec<f64>> {
    let means = model.posterior()?.predict_means(&model.design().basis().of(block));
    let mut means = means.map_err(|error| model.design().located(error, block))?;
    means.iter_mut().zip(block.offsets()).for_each(|(mean, offset)| *mean += offset);
    Ok(means)
}
