//! The kinds of ID: which fields each has, and how they are read and put together.

mod flake;
mod flake_range;
mod layout;
mod layout_options;
mod layout_stored;
mod node;
pub(crate) mod objectid;
mod uuid;
mod uuid_make;
mod uuid_mask;

pub use flake::Flake;
pub use layout::{FlakeField, Layout, PRESETS};
pub use layout_options::LayoutOptions;
pub use layout_stored::StoredLayout;
pub use node::{Host, Node};
pub use objectid::ObjectId;
pub use uuid::Uuid;
pub(crate) use uuid::V7_TIME;
pub use uuid_mask::UuidMask;
