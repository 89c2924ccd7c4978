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

pub fn run(server: &Server) {
    let mut session = server.portable_database_of("owner", "portable", "public");
    session.run(PASTED);
    let generators = ["snowflake_nextval()", "snowflake_generate()"];
    let cases = [generators[0], generators[1], "nextval('plain')", "pasted()", "1"];
    let seconds = best_of(15, &cases, |call| time(&mut session, &calls(call, CALLS)));
    let cost = |case: usize| (seconds[case] - seconds[4]) / f64::from(CALLS);
    for (case, generator) in generators.iter().enumerate() {
        row(
            &format!("SQL-only `{generator}`"),
            &format!("{:.0} ns", cost(case) * 1e9),
            &format!(
                "{:.1}x the time of `nextval`; {:.1}x faster than Instagram's kind",
                cost(case) / cost(2),
                cost(3) / cost(case)
            ),
        );
    }
    for (clients, prepared, turns) in [(1, true, 9), (8, true, 27), (8, false, 9)] {
        let load = Load { database: "portable", clients, prepared, turns };
        load.compare(server, "SQL-only INSERT", &generators);
    }
}
