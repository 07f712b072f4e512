//! Python's name for each remedy.

use blr::Setting;
use blr_text::{Remedy, quoted};

pub(crate) fn keyword(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Delimiter => "delimiter=".into(),
        Remedy::SkipRows => "skip_rows=".into(),
        Remedy::Header(true) => "header=True".into(),
        Remedy::Header(false) => "header=False".into(),
        Remedy::Encoding(name) => format!("encoding={name:?}"),
        Remedy::Decimal(mark) => format!("decimal={mark:?}"),
        Remedy::AnyDateOrder => "date_order=".into(),
        Remedy::DateOrder(order) => format!("date_order={order:?}"),
        Remedy::AnyMissing => "missing=".into(),
        Remedy::DeclareMissing(cell) => format!("missing={}", quoted(cell)),
        Remedy::Weights => "weights=".into(),
        Remedy::Counts => "counts=".into(),
        Remedy::Like => "like=".into(),
        Remedy::Prior(name) => format!("prior={name:?}"),
        Remedy::PriorMean => "prior_mean=".into(),
        Remedy::PriorPrecision => "prior_precision=".into(),
        Remedy::NoiseSd => "noise_sd=".into(),
        Remedy::NoisePrecision => "noise_precision=".into(),
        Remedy::AnyNoise => "noise=".into(),
        Remedy::Noise(terms) => format!("noise=\"~ {terms}\""),
        Remedy::Robust => "robust=True".into(),
        Remedy::HeldOut => "held_out=True".into(),
        Remedy::HalfLife(rows) => format!("half_life={rows}"),
        Remedy::Window(rows) => format!("window={rows}"),
        Remedy::Again => "again=True".into(),
        Remedy::RefuseNewLevels => "new_levels=\"error\"".into(),
        Remedy::UpdatePrior(name) => format!("update(prior={name:?})"),
        Remedy::Replay => blr_text::plain(remedy),
        Remedy::State => "blr.load".into(),
        Remedy::Fit => "blr.fit".into(),
        Remedy::FitAndSave => "blr.fit(...).save".into(),
        Remedy::Show => "summary()".into(),
        Remedy::CheckHeldOut => "check(held_out=True)".into(),
        Remedy::Fade => "blr.BayesianRegressor(half_life=...)".into(),
    }
}

/// Returns the estimator's name for a setting.
pub(crate) fn parameter(setting: Setting) -> String {
    String::from(match setting {
        Setting::Prior(name) => return format!("prior={name:?}"),
        Setting::PriorPrecision => "prior_precision",
        Setting::PriorMean => "prior_mean",
        Setting::PriorCovariance => "prior_cov",
        Setting::NoisePrecision | Setting::NoiseSd => "noise_precision",
        Setting::NoisePrior => "noise_prior=(shape, scale)",
        Setting::HalfLife => "half_life",
        Setting::Window => "window",
        Setting::Robust => "robust=True",
        Setting::VaryingNoise => "varying_noise",
        Setting::Weights => "precision=",
    })
}
