//! What a check can find.

/// Something along which the errors of a model may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// An input, counted from zero.
    Input(usize),
    /// The model's own fitted value.
    Prediction,
}

/// A way in which the rows contradict the model, by more than chance and by enough to matter.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    /// The size of the errors changes along an axis. Let the noise vary with it.
    VaryingNoise {
        /// Where the change is clearest.
        along: Axis,
        /// The noise in the noisiest fifth of the rows over that in the quietest.
        ratio: f64,
    },
    /// Some rows lie much farther from the curve than the noise allows. Try a robust fit.
    Outliers {
        /// The labels of the worst of them, worst first.
        labels: Vec<u64>,
        /// The worst one's error, in multiples of its prediction's scale.
        largest: f64,
    },
    /// Large errors are more common than the model expects. Try a robust fit.
    HeavyTails {
        /// The kurtosis of the errors, where the model expects 3.
        kurtosis: f64,
    },
    /// The errors follow a curve along an axis. Give that input a basis; along the prediction, try products of
    /// the inputs or a transform of the target.
    Curvature {
        /// Where the curve is clearest.
        along: Axis,
        /// The share of the errors' variance that it accounts for.
        share: f64,
    },
    /// The errors rise or fall over the order of the rows. Add a term for time, or forget old rows.
    Drift {
        /// The share of the errors' variance that this accounts for.
        share: f64,
    },
    /// Each error resembles the one before, so the rows hold less information than their number suggests.
    Autocorrelation {
        /// The correlation of neighbouring errors.
        correlation: f64,
    },
    /// Some rows are so unlike the others that each largely decides its own fitted value.
    HighLeverage {
        /// The labels of the most extreme of them, in that order.
        labels: Vec<u64>,
        /// The first one's leverage.
        largest: f64,
    },
    /// The rows put a coefficient far from where a given prior does.
    PriorConflict {
        /// Its index, intercept first.
        coefficient: usize,
        /// The gap, in standard deviations.
        distance: f64,
    },
    /// The errors are larger or smaller throughout than predicted, as when a given noise level is wrong.
    WrongSpread {
        /// Their size over the predicted size.
        ratio: f64,
    },
}
