//! The kinds of ID: which fields each has, and how they are read and put together.

mod flake;
mod layout;
mod node;
mod objectid;
mod uuid;
mod uuid_make;

pub use flake::Flake;
pub use layout::{Layout, LayoutOptions, PRESETS, StoredLayout};
pub use node::{Host, Node};
pub use objectid::{ObjectId, ObjectIds, SortKeys};
pub use uuid::Uuid;
pub(crate) use uuid::V7_TIME;
