//! Where results go, and what they may replace.

mod content;
mod table;

pub use content::Content;
pub(crate) use content::{failure, first_byte, start_of};
pub use table::{Output, Results};
