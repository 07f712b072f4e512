//! What `blr.BayesianRegressor` is made of: its settings, the rows it has learned, and their posterior.

mod model;
mod outcomes;
mod pickle;
mod posterior;
mod settings;

pub(crate) use model::Model;
pub(crate) use posterior::Posterior;
pub(crate) use settings::Settings;
