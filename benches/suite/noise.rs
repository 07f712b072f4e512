//! The reweighted fits, and the search for findings.

use blr::{AnyBackend, Diagnosis, Observations, Prior, Reweighting, Weights};
use criterion::Criterion;

use crate::backends::side_by_side;
use crate::data::Problem;

pub(crate) fn run(criterion: &mut Criterion) {
    for (rows, columns) in [(100, 5), (1_000_000, 10)] {
        let (problem, name) =
            (Problem::lazy(rows, columns), |job| format!("{job}/{rows}x{columns}"));
        let plain = |on: AnyBackend| problem.summary(on, &problem.features, Weights::NONE);
        for (job, robust) in [("robust", true), ("varying_noise", false)] {
            side_by_side(criterion, &name(job), rows, |bencher, on| {
                let (features, targets) = (&problem.features, &problem.targets);
                let rows = Observations::new(features, targets).unwrap();
                let rows = rows.noise_features(features).unwrap();
                let settings =
                    Reweighting::new(Prior::auto()).robust(robust).varying_noise(!robust);
                bencher
                    .iter(|| settings.fit_in_passes(&plain(on), |pass| pass.read(&rows)).unwrap());
            });
        }
        side_by_side(criterion, &name("findings"), rows, |bencher, on| {
            let (features, targets, summary) = (&problem.features, &problem.targets, plain(on));
            let posterior = Prior::auto().posterior(&summary).unwrap();
            let left_out = posterior.leave_one_out(features, targets, Weights::NONE).unwrap();
            bencher.iter(|| {
                let mut diagnosis = Diagnosis::new(&summary);
                diagnosis.add_left_out(features, targets, &left_out, None).unwrap();
                diagnosis.findings(&Prior::auto(), &posterior)
            });
        });
    }
}
