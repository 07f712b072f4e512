//! The statistics, through the public interface of `blr`, against results worked out independently.

mod answer;
mod default;
mod exact;
mod expected;
mod hard;
mod laws;
mod noise;
mod sample;
mod stream;
