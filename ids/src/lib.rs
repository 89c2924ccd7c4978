//! What IDs are and how they are made, in safe Rust that knows nothing of PostgreSQL.
//!
//! Time, randomness and storage arrive as arguments, so all of it is tested without a server.

#![forbid(unsafe_code)]

mod calendar;
mod error;
mod generator;
mod import;
mod kinds;
mod sort_keys;
pub mod text;
mod time;

pub use calendar::{Calendar, Interval, Limit, Zone};
pub use error::{Error, Result, printable};
pub use generator::*;
pub use import::{Column, Import, Ticks};
pub use kinds::*;
pub use sort_keys::{ObjectIdKeys, TypeIdKeys};
pub use time::{Comparison, UnixMicros};

/// A source of bytes that nobody can predict.
pub trait Random {
    /// The next `N` bytes.
    fn bytes<const N: usize>(&mut self) -> [u8; N];
}

#[cfg(test)]
mod tests;
