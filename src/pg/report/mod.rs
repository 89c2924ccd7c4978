//! Errors and warnings: their words, and their way to the user.

mod deliver;
mod messages;
pub mod warnings;

pub use deliver::{OrReport, keep_backtraces_out, raise};
