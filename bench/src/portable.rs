//! The SQL-only edition, against a sequence and against the function that people paste instead.

use pg_test::Server;

use crate::inserts::single_rows;
use crate::limits::calls;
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
    let cases = ["snowflake_nextval()", "nextval('plain')", "pasted()", "1"];
    let seconds = best_of(15, &cases, |call| time(&mut session, &calls(call, CALLS)));
    let [own, sequence, pasted] = [0, 1, 2].map(|i| (seconds[i] - seconds[3]) / f64::from(CALLS));
    row(
        "SQL-only `snowflake_nextval()`",
        &format!("{:.0} ns", own * 1e9),
        &format!(
            "{:.1}x the time of `nextval`; {:.1}x faster than Instagram's kind",
            own / sequence,
            pasted / own
        ),
    );
    single_rows(server, "portable", ("SQL-only", "id bigint DEFAULT snowflake_nextval()"));
}
