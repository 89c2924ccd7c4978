//! The functions behind the SQL: each converts, calls `ids` or `pg`, and reports.
//!
//! Their declarations, with defaults, volatility and comments, are written by hand in `sql`.

mod flake;
mod layout;
mod migration;
mod objectid;
mod operations;
mod ranges;
mod text;
mod uuid;

use pgrx::extension_sql_file;

// For `cargo pgrx install`. `make install` joins the same files, in the order of their names.
extension_sql_file!("../../sql/10-layout.sql", name = "10");
extension_sql_file!("../../sql/15-ranges.sql", name = "15", requires = ["10"]);
extension_sql_file!("../../sql/20-flake.sql", name = "20", requires = ["15"]);
extension_sql_file!("../../sql/25-flake-types.sql", name = "25", requires = ["20"]);
extension_sql_file!("../../sql/30-uuid.sql", name = "30", requires = ["25"]);
extension_sql_file!("../../sql/35-objectid.sql", name = "35", requires = ["30"]);
extension_sql_file!("../../sql/40-text.sql", name = "40", requires = ["35"]);
extension_sql_file!("../../sql/50-operations.sql", name = "50", requires = ["40"]);
extension_sql_file!("../../sql/55-columns.sql", name = "55", requires = ["50"]);
extension_sql_file!("../../sql/60-define-layout.sql", name = "60", requires = ["55"]);
extension_sql_file!("../../sql/65-partitions.sql", name = "65", requires = ["60"]);
extension_sql_file!("../../sql/70-sequences.sql", name = "70", requires = ["65"]);
extension_sql_file!("../../sql/75-convert-survey.sql", name = "75", requires = ["70"]);
extension_sql_file!("../../sql/80-convert.sql", name = "80", requires = ["75"]);
extension_sql_file!("../../sql/85-backfill.sql", name = "85", requires = ["80"]);
