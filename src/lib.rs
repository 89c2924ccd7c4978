//! Time-ordered IDs for PostgreSQL.
//!
//! Imports go one way: `api` (SQL functions) → `pg` (the server) → the crate `ids` (pure logic).

mod api;
mod pg;

// The version, and the install script for `cargo pgrx install`. See build.rs.
include!(concat!(env!("OUT_DIR"), "/extension.rs"));
