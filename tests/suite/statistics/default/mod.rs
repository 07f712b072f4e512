//! The `auto` prior: its targets in simulation, its laws, and what it says where the rows say nothing.

mod laws;
mod open;
mod simulations;
mod splines;
