//! The functions behind the SQL: each converts, calls `ids` or `pg`, and reports.
//!
//! Their declarations, with defaults, volatility and comments, are written by hand in `sql`.

mod flake;
mod layout;
mod objectid;
mod operations;
mod ranges;
mod text;
mod uuid;

// For `cargo pgrx install`. `make install` joins the same files, in the order of their names.
pgrx::extension_sql_file!("../../sql/10-layout.sql", name = "10");
pgrx::extension_sql_file!("../../sql/15-ranges.sql", name = "15", requires = ["10"]);
pgrx::extension_sql_file!("../../sql/20-flake.sql", name = "20", requires = ["15"]);
pgrx::extension_sql_file!("../../sql/25-flake-types.sql", name = "25", requires = ["20"]);
pgrx::extension_sql_file!("../../sql/30-uuid.sql", name = "30", requires = ["25"]);
pgrx::extension_sql_file!("../../sql/35-objectid.sql", name = "35", requires = ["30"]);
pgrx::extension_sql_file!("../../sql/40-text.sql", name = "40", requires = ["35"]);
pgrx::extension_sql_file!("../../sql/50-operations.sql", name = "50", requires = ["40"]);
