//! Seeded rows, and the ways of handing them to the library.

use blr::{AnyBackend, Basis, Prior, Weight, Weights};
use proptest::prelude::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

pub(super) type Summary = blr::generic::Summary<AnyBackend>;
pub(super) type Posterior = blr::generic::Posterior<AnyBackend>;
pub(super) type Online = blr::generic::Online<AnyBackend>;

pub(super) struct Random(pub ChaCha8Rng);

impl Random {
    pub(super) fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub(super) fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    pub(super) fn normals(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.normal()).collect()
    }

    pub(super) fn uniform(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..high)
    }

    pub(super) fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    pub(super) fn order(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        (1..count).for_each(|last| order.swap(last, self.below(last + 1)));
        order
    }
}

pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

#[derive(Clone, Debug)]
pub(super) struct Sample {
    pub inputs: Vec<Vec<f64>>,
    pub targets: Vec<f64>,
    pub precisions: Option<Vec<f64>>,
    pub counts: Option<Vec<f64>>,
    pub basis: Option<Basis>,
    /// The number of features.
    pub width: usize,
}

impl Sample {
    /// Takes each row's inputs and target from `row(index, random)`.
    pub(super) fn new(
        rows: usize,
        seed: u64,
        mut row: impl FnMut(usize, &mut Random) -> (Vec<f64>, f64),
    ) -> Self {
        let mut random = Random::new(seed);
        let (inputs, targets): (Vec<_>, _) = (0..rows).map(|i| row(i, &mut random)).unzip();
        Self {
            width: inputs[0].len(),
            inputs,
            targets,
            precisions: None,
            counts: None,
            basis: None,
        }
    }

    /// y = 1 + slopes · x + noise of sd 1, with standard normal x.
    pub(super) fn with_slopes(rows: usize, slopes: &[f64], seed: u64) -> Self {
        Self::new(rows, seed, |_, random| {
            let row = random.normals(slopes.len());
            let target = 1.0 + dot(&row, slopes) + random.normal();
            (row, target)
        })
    }

    /// The same with standard normal slopes.
    pub(super) fn linear(rows: usize, columns: usize, seed: u64) -> Self {
        Self::with_slopes(rows, &Random::new(!seed).normals(columns), seed)
    }

    /// Gives the rows precision weights and whole counts.
    pub(super) fn weighted(self) -> Self {
        let mut random = Random::new(self.targets[0].to_bits());
        let precisions = self.targets.iter().map(|_| random.uniform(0.2, 5.0)).collect();
        let counts = self.targets.iter().map(|_| 1.0 + random.below(3) as f64).collect();
        Self { precisions: Some(precisions), counts: Some(counts), ..self }
    }

    pub(super) fn on_basis(self, basis: Basis) -> Self {
        Self { width: basis.width(), basis: Some(basis), ..self }
    }

    pub(super) fn len(&self) -> usize {
        self.targets.len()
    }

    pub(super) fn pick(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let rows: Vec<usize> = rows.into_iter().collect();
        let pick = |values: &Vec<f64>| rows.iter().map(|&row| values[row]).collect();
        Self {
            inputs: rows.iter().map(|&row| self.inputs[row].clone()).collect(),
            targets: pick(&self.targets),
            precisions: self.precisions.as_ref().map(pick),
            counts: self.counts.as_ref().map(pick),
            basis: self.basis.clone(),
            width: self.width,
        }
    }

    /// Returns a copy in which `edit` has changed each row's inputs and target.
    pub(super) fn edit(&self, mut edit: impl FnMut(&mut Vec<f64>, &mut f64)) -> Self {
        let mut copy = self.clone();
        copy.inputs.iter_mut().zip(&mut copy.targets).for_each(|(row, target)| edit(row, target));
        copy.width = copy.basis.as_ref().map_or(copy.inputs[0].len(), Basis::width);
        copy
    }

    pub(super) fn features(&self, row: usize) -> Vec<f64> {
        let inputs = &self.inputs[row];
        self.basis.as_ref().map_or_else(|| inputs.clone(), |basis| basis.row(inputs).unwrap())
    }

    pub(super) fn weights(&self) -> Weights<'_> {
        Weights { precisions: self.precisions.as_deref(), counts: self.counts.as_deref() }
    }

    pub(super) fn weight(&self, row: usize) -> Weight {
        let of = |values: &Option<Vec<f64>>| values.as_ref().map_or(1.0, |values| values[row]);
        Weight { precision: of(&self.precisions), count: of(&self.counts) }
    }

    /// Returns a summary of none of the rows.
    pub(super) fn empty(&self, on: &AnyBackend) -> Summary {
        self.basis.as_ref().map_or(Summary::new(self.width), Summary::for_basis).with_backend(*on)
    }

    pub(super) fn add_to(&self, summary: &mut Summary) -> blr::Result<()> {
        let (inputs, targets, weights) = (&self.inputs, &self.targets, self.weights());
        match &self.basis {
            Some(basis) => summary.add_weighted_rows(&basis.of(inputs), targets, weights),
            None => summary.add_weighted_rows(inputs, targets, weights),
        }
    }

    pub(super) fn summary(&self, on: &AnyBackend) -> Summary {
        let mut summary = self.empty(on);
        self.add_to(&mut summary).unwrap();
        summary
    }

    pub(super) fn summary_row_by_row(&self, on: &AnyBackend) -> Summary {
        let mut summary = self.empty(on);
        for (row, &target) in self.targets.iter().enumerate() {
            summary.add_weighted_row(&self.features(row), target, self.weight(row)).unwrap();
        }
        summary
    }

    #[track_caller]
    pub(super) fn fit(&self, on: &AnyBackend, prior: &Prior) -> Posterior {
        prior.posterior(&self.summary(on)).unwrap()
    }

    /// Returns an online model that has learned none of the rows.
    pub(super) fn online(&self, on: &AnyBackend, prior: &Prior) -> Online {
        Online::from_summary(self.empty(on), prior.clone())
    }

    /// Predicts one row and then learns it.
    #[track_caller]
    pub(super) fn step(&self, online: &mut Online, row: usize) -> Option<blr::Predictive> {
        let (features, weight) = (self.features(row), self.weight(row));
        online.predict_then_learn_weighted(&features, self.targets[row], weight).unwrap()
    }
}

/// Checks `law` on `cases` values of `strategy`, the same ones in every run.
pub(super) fn for_all<S: Strategy>(cases: u32, strategy: S, law: impl Fn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        law(value);
        Ok(())
    });
    outcome.unwrap();
}

/// Checks `law` on well-conditioned samples, plain and weighted, of sizes on both paths of the summary.
pub(super) fn for_all_samples(cases: u32, law: impl Fn(&Sample, &mut Random)) {
    let rows = proptest::prop_oneof![3 => 6..60usize, 1 => 240..900usize];
    let shapes = (rows, 0..9usize, proptest::bool::ANY, 0..u64::MAX);
    for_all(cases, shapes, |(spare_rows, columns, weighted, seed)| {
        let sample = Sample::linear(spare_rows + columns, columns, seed);
        law(&if weighted { sample.weighted() } else { sample }, &mut Random::new(seed / 2));
    });
}

/// Returns the priors whose answers depend on no unit or origin.
pub(super) fn unitless_priors() -> [Prior; 4] {
    [Prior::auto(), Prior::ridge(), Prior::ard(), Prior::flat()]
}

/// Returns every kind of prior, and some with known noise or no intercept.
pub(super) fn every_prior() -> Vec<Prior> {
    let others = [
        Prior::gaussian(2.0).noise_precision(1.5),
        Prior::gaussian(blr::Normal::tuned()),
        Prior::conjugate(0.5, 2.0, 3.0),
        Prior::auto().noise_precision(1.5),
        Prior::auto().intercept(false),
        Prior::ridge().noise_precision(1.5).intercept(false),
    ];
    unitless_priors().into_iter().chain(others).collect()
}
