//! The command's name for each remedy.

use blr_text::{Remedy, quoted};

pub(crate) fn flag(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Delimiter => "--delimiter".into(),
        Remedy::SkipRows => "--skip-rows".into(),
        Remedy::Header(true) => "--header".into(),
        Remedy::Header(false) => "--no-header".into(),
        Remedy::Encoding(name) => format!("--encoding {name}"),
        Remedy::Decimal(mark) => format!("--decimal {mark}"),
        Remedy::AnyDateOrder => "--date-order".into(),
        Remedy::DateOrder(order) => format!("--date-order {order}"),
        Remedy::AnyMissing => "--missing".into(),
        Remedy::DeclareMissing(cell) => format!("--missing {}", quoted(cell)),
        Remedy::Weights => "--weights".into(),
        Remedy::Counts => "--counts".into(),
        Remedy::Like => "--like".into(),
        Remedy::Prior(name) => format!("--prior {name}"),
        Remedy::PriorMean => "--prior-mean".into(),
        Remedy::PriorPrecision => "--prior-precision".into(),
        Remedy::NoiseSd => "--noise-sd".into(),
        Remedy::NoisePrecision => "--noise-precision".into(),
        Remedy::AnyNoise => "--noise".into(),
        Remedy::Noise(terms) => format!("--noise \"~ {terms}\""),
        Remedy::Robust => "--robust".into(),
        Remedy::HeldOut => "--held-out".into(),
        Remedy::HalfLife(rows) => format!("--half-life {rows}"),
        Remedy::Window(rows) => format!("--window {rows}"),
        Remedy::Again => "--again".into(),
        Remedy::RefuseNewLevels => "--new-levels error".into(),
        Remedy::UpdatePrior(name) => format!("`blr update MODEL --prior {name}`"),
        Remedy::Replay => "--replay".into(),
        Remedy::State => "--state".into(),
        Remedy::Fit => "`blr fit`".into(),
        Remedy::FitAndSave => "`blr fit -o`".into(),
        Remedy::Show => "`blr show`".into(),
        Remedy::CheckHeldOut => "`blr check --held-out`".into(),
        Remedy::Fade => "`blr stream --half-life`".into(),
    }
}
