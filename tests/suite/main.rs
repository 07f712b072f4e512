//! The tests that span crates, in one binary with a module for each topic.

#[macro_use]
mod backends;

mod conformance;
mod fast_path;
mod statistics;
