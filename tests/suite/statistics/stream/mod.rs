//! Learning row by row.

mod changes;
mod endurance;
mod equivalence;
mod predictor;
mod saved;

use crate::statistics::sample::Online;
use blr::Forgetting;

fn forgetting(online: Online, forgetting: Forgetting) -> Online {
    match forgetting {
        Forgetting::Never => online,
        Forgetting::HalfLife(rows) => online.half_life(rows).unwrap(),
        Forgetting::Window(rows) => online.window(rows).unwrap(),
    }
}

const EVERY_MEMORY: [Forgetting; 3] =
    [Forgetting::Never, Forgetting::HalfLife(25.0), Forgetting::Window(40)];
