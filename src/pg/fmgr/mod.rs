//! Being called by the server: arguments, results and rows.

pub mod call;
pub mod dates;
pub mod datum;
pub mod encoding;
pub mod hashing;
mod memory;
pub mod rows;
pub mod sorting;
