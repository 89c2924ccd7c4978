//! Snowflake, Sonyflake, UUID and ObjectId generators for PostgreSQL.
//!
//! Imports go one way: `api` (SQL functions) → `pg` (the server) → `ids` (pure logic).

#[cfg(feature = "pgrx")]
mod api;
pub mod ids;
#[cfg(feature = "pgrx")]
mod pg;

#[cfg(feature = "pgrx")]
pgrx::pg_module_magic!(name, version);
