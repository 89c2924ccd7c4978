//! Conversion and the check, on many tables.

use pg_test::{Server, Session};

use crate::{row, time};

const TABLES: &str =
    "array(SELECT oid FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace)";

pub fn run(server: &Server) {
    for tables in [100, 1000] {
        let mut session = create(server, tables);
        let mut admin = server.connect_as(&format!("dbname=tables{tables}"));
        let [script, whole] = [true, false].map(|dry_run| time(&mut session, &conversion(dry_run)));
        let against = format!("{script:.2} s for the dry run");
        row(&format!("converting {tables} empty tables"), &format!("{whole:.1} s"), &against);
        let check = time(&mut admin, "SELECT idmint_check()");
        row(&format!("`idmint_check()` on {tables} tables"), &format!("{:.0} ms", check * 1e3), "");
    }
}

/// A database with so many tables, and its owner's session.
pub fn create(server: &Server, tables: u32) -> Session {
    let mut session = server.database_of("owner", &format!("tables{tables}"));
    for n in 1..=tables {
        session.run(&format!(
            "CREATE TABLE t{n} (id serial PRIMARY KEY, parent integer REFERENCES t{});
                 CREATE VIEW v{n} AS TABLE t{n}",
            (n / 2).max(1)
        ));
    }
    server.connect_as(&format!("dbname=tables{tables}")).run("ANALYZE");
    session
}

pub fn conversion(dry_run: bool) -> String {
    format!("SELECT idmint_convert_tables({TABLES}, {dry_run})")
}
