//! Text for people: messages whose remedies each front end words, and names, numbers and tables.

mod layout;
mod message;
mod phrase;
mod remedy;

pub use layout::{percent, resolved, significant, trimmed, write_table};
pub use message::{Draft, Message, Printed};
pub use phrase::{at_most, counted, listed, named, printable, quoted};
pub use remedy::{Remedy, Wording, plain};
