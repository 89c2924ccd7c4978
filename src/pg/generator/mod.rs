//! The server's side of making IDs.

mod arrival;
pub mod backend;
pub mod clock;
pub mod lastval;
pub mod node;
pub mod operations;
mod random;
mod sequence;
pub mod session;
pub mod shmem;
mod standby;
mod watermark;
mod watermark_file;
