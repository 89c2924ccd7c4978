//! The server's side of making IDs.

pub mod backend;
pub mod clock;
pub mod node;
pub mod operations;
mod random;
pub mod session;
pub mod shmem;
mod standby;
mod watermark;
mod watermark_file;
