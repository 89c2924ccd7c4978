//! What IDs are and how they are made, in safe Rust that knows nothing of PostgreSQL.
//!
//! Time, randomness and storage arrive as arguments, so all of it is tested without a server.

mod counter;
mod error;
mod flake;
mod layout;
mod layout_text;
mod lease;
mod mask;
mod mint;
mod node;
mod objectid;
mod open_tick;
mod shared;
mod syntax;
pub mod text;
mod time;
mod uuid;
mod uuid_make;

pub use counter::Clock;
pub use error::{Error, Result};
pub use flake::Flake;
pub use layout::{Layout, LayoutOptions, PRESETS, StoredLayout};
pub use lease::{Database, Lease, Watermark};
pub use mask::Mask;
pub use mint::{Generator, batch_size};
pub use node::Node;
pub use objectid::{ObjectId, ObjectIds, SortKeys};
pub use open_tick::OpenTick;
pub use shared::Shared;
pub use text::TypeId;
pub use time::UnixMicros;
pub use uuid::Uuid;

/// A source of bytes that nobody can predict.
pub trait Random {
    /// The next `N` bytes.
    fn bytes<const N: usize>(&mut self) -> [u8; N];
}

#[cfg(test)]
mod tests;
