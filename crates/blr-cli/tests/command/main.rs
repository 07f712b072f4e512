//! End-to-end tests of the `blr` binary. They run it through `sh`.
#![cfg(unix)]

mod checks;
mod default;
mod docs;
mod doubts;
mod durability;
mod examples;
mod expressions;
mod figures;
mod fixtures;
mod formulas;
mod mutations;
mod noise;
mod pipelines;
mod predictions;
mod reading;
mod refusals;
mod repeats;
mod sandbox;
mod shards;
mod streams;
#[cfg(target_os = "linux")]
mod transactions;
mod wording;
