//! Reading the catalog, the expressions in it, and tables.

pub mod cache;
pub mod calls;
pub mod columns;
pub mod constraints;
pub mod defaults;
pub mod dependencies;
pub mod expr;
pub mod keys;
pub mod newest;
pub mod replication;
pub mod rights;
pub mod routine;
pub mod scan;
pub mod schemas;
pub mod signature;
pub mod tables;
pub mod tree;
