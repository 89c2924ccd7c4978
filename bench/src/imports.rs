//! An import with `idmint_id_at`, against the same INSERT with given keys.

use pg_test::{Edition, Server};

use crate::{best_of, row, time};

pub const DATES: [(&str, &str); 2] = [
    ("dates of their own", "'2024-01-01Z'::timestamptz + n * interval '1 s'"),
    ("one date", "'2024-01-01Z'::timestamptz"),
];
pub const KEY: &str = "idmint_id_at('new', 'id', at)";
pub const NEW_TABLE: &str = "
    DROP TABLE IF EXISTS new;
    CREATE TABLE new (id bigint PRIMARY KEY DEFAULT snowflake_generate(), at timestamptz)";

pub fn old_rows(at: &str, rows: u32) -> String {
    format!(
        "DROP TABLE IF EXISTS old; CREATE TABLE old AS SELECT n, {at} AS at FROM generate_series(1, {rows}) AS n"
    )
}

pub fn insert(key: &str) -> String {
    format!("INSERT INTO new SELECT {key}, at FROM old")
}

pub fn run(server: &Server) {
    for (edition, name) in [(Edition::Native, ""), (Edition::Portable, "SQL-only ")] {
        let mut session = server.shop(edition);
        for (dates, at) in DATES {
            let mut import = |rows: u32, rounds| {
                session.run(&old_rows(at, rows));
                best_of(rounds, &[KEY, "n"], |key| {
                    session.run(NEW_TABLE);
                    server.connect().run("CHECKPOINT");
                    time(&mut session, &insert(key))
                })
            };
            let (tenth, all) = (import(100_000, 2), import(1_000_000, 2));
            row(
                &format!("{name}importing a million rows with {dates}"),
                &format!("{:.1} s", all[0]),
                &format!(
                    "{:.0}x the time with given keys; {:.1}x that of a tenth",
                    all[0] / all[1],
                    all[0] / tenth[0]
                ),
            );
        }
        server.connect().run("DROP DATABASE shop (FORCE)");
    }
}
