//! The SQL-only edition, against a sequence and against the function that people paste instead.

use pg_test::Server;

use crate::limits::calls;
use crate::pgbench::Load;
use crate::{best_of, row, time};

const CALLS: u32 = 200_000;

/// The clock, a shard and the remainder of a sequence, put together in PL/pgSQL. It repeats IDs.
const PASTED: &str = "
    CREATE SEQUENCE plain;
    CREATE FUNCTION pasted() RETURNS bigint LANGUAGE plpgsql AS $$
    DECLARE
        place bigint;
        millis bigint;
    BEGIN
        SELECT nextval('plain') % 1024 INTO place;
        SELECT floor(extract(epoch FROM clock_timestamp()) * 1000) INTO millis;
        RETURN millis - 1314220021721 << 23 | (1 << 10) | place;
    END
    $$";

/// The default that the manual teaches, another preset, a named layout, and the older name.
const GENERATORS: [&str; 4] = [
    "snowflake_generate()",
    "snowflake_generate('js53')",
    "acme_generate()",
    "snowflake_nextval()",
];

pub fn run(server: &Server) {
    let mut session = server.portable_database_of("owner", "portable", "public");
    session.run(PASTED);
    session.run("SELECT idmint_define_layout('acme', make_id_layout(epoch => '2020-01-01Z'))");
    // The session that takes a database's very first ID goes on asking whether it has caught up.
    session.run("SELECT snowflake_generate()");
    let mut session = server.connect_as("dbname=portable user=owner");
    // js53 has a ceiling of 128 IDs a millisecond, so in bulk another preset stands in for it.
    let bulk = GENERATORS.map(|generator| generator.replace("js53", "discord"));
    let mut cases = vec!["1", "nextval('plain')", "pasted()"];
    cases.extend(bulk.iter().map(String::as_str));
    let seconds = best_of(15, &cases, |call| time(&mut session, &calls(call, CALLS)));
    let cost = |case: usize| (seconds[case] - seconds[0]) / f64::from(CALLS);
    for (case, generator) in (3..).zip(&bulk) {
        row(
            &format!("SQL-only `{generator}`"),
            &format!("{:.0} ns", cost(case) * 1e9),
            &format!(
                "{:.1}x the time of `nextval`; {:.1}x faster than Instagram's kind",
                cost(case) / cost(1),
                cost(2) / cost(case)
            ),
        );
    }
    for prepared in [true, false] {
        let load = Load { database: "portable", clients: 8, prepared, turns: 25 };
        load.compare(server, "SQL-only INSERT", &GENERATORS);
    }
}
