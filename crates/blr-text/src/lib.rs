//! Text for people: names, numbers and tables as every front end shows them.

mod layout;
mod phrase;

pub use layout::{json, percent, resolved, significant, trimmed, write_table};
pub use phrase::{counted, listed, printable};
