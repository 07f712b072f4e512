//! Which inputs a model holds, so that none is counted twice.

mod fingerprint;
mod intake;
mod record;
mod saved;

pub(crate) use fingerprint::{Fingerprint, RowHasher};
pub use intake::Repeats;
pub(crate) use intake::{Hashed, Intake};
pub(crate) use record::Inputs;
pub use record::MAX_INPUTS;
