//! Being called by the server: arguments, results and rows.

pub mod calendar;
pub mod call;
pub mod dates;
pub mod datum;
pub mod encoding;
pub mod hashing;
pub mod memory;
pub mod rows;
pub mod scarcity;
pub mod sorting;
pub mod statement;
