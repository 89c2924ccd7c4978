//! Time ranges on the key, against bounds that are written on it.

use pg_test::{Server, Session};

use crate::{best_of, row, time};

const SINCE: &str = "'2026-01-15 12:00Z'";
const UNTIL: &str = "'2026-01-15 13:00Z'";

pub fn run(server: &Server) {
    let mut session = server.connect();
    for millions in [1, 10] {
        create(&mut session, millions);
        ranges(&mut session, millions);
        if millions == 1 {
            planning(server, &mut session);
        }
    }
    session.run("DROP TABLE events");
}

/// Rows spread over 30 days.
fn create(session: &mut Session, millions: u32) {
    let rows = millions * 1_000_000;
    session.run(&format!(
        "DROP TABLE IF EXISTS events;
         CREATE TABLE events AS
         SELECT snowflake_make('2026-01-01Z'::timestamptz + n * interval '30 days' / {rows}, 0, 0)::snowflake AS id,
                n AS amount
           FROM generate_series(1, {rows}) AS n;
         ALTER TABLE events ADD PRIMARY KEY (id)"
    ));
    session.run("VACUUM ANALYZE events");
    session.run("CHECKPOINT");
}

fn sum_where(condition: &str) -> String {
    format!("SELECT sum(amount) FROM events WHERE {condition}")
}

/// The same hour, with bounds on the key.
fn by_key(session: &mut Session) -> String {
    let [low, high] = [SINCE, UNTIL].map(|at| session.int(&format!("SELECT snowflake_min({at})")));
    sum_where(&format!("id >= {low} AND id < {high}"))
}

/// Every query is parsed and planned anew.
fn ranges(session: &mut Session, millions: u32) {
    let (made, by_key) = ("snowflake_timestamp(id)", by_key(session));
    let newest = |key| format!("SELECT amount FROM events ORDER BY {key} DESC LIMIT 10");
    for (what, queries, baseline) in [
        (
            "one hour",
            [sum_where(&format!("{made} >= {SINCE} AND {made} < {UNTIL}")), by_key],
            "bounds on the key",
        ),
        ("the newest ten", [newest(made), newest("id")], "`ORDER BY id`"),
    ] {
        assert_eq!(session.text(&queries[0]), session.text(&queries[1]));
        let seconds = best_of(2000, &queries, |sql| time(session, sql));
        let scan = time(
            session,
            &format!("SET idmint.rewrite_time_queries = off; {}; RESET ALL", queries[0]),
        );
        let (ratio, gain) = (seconds[0] / seconds[1], scan / seconds[0]);
        row(
            &format!("{what} of {millions} million rows, by time"),
            &format!("{:.3} ms", seconds[0] * 1e3),
            &format!("{ratio:.2}x the time of {baseline}; {gain:.0}x faster than a scan"),
        );
    }
}

/// The seconds that the server itself counts for planning a query, over 200 tries.
fn plan(session: &mut Session, query: &str) -> f64 {
    let plans = session.text(&format!("EXPLAIN (SUMMARY, COSTS off) {query};").repeat(200));
    let times =
        plans.lines().filter_map(|line| line.strip_prefix("Planning Time: ")?.strip_suffix(" ms"));
    let mut times: Vec<f64> = times.map(|millis| millis.parse().unwrap()).collect();
    // They are rounded to a microsecond, so a mean, without the slowest tenth, is finer than the best.
    times.sort_by(f64::total_cmp);
    times[..180].iter().sum::<f64>() / 180.0 / 1e3
}

fn planning(server: &Server, session: &mut Session) {
    let ago = |at| {
        format!("now() - interval '{}'", server.connect().text(&format!("SELECT now() - {at}")))
    };
    let [since, until] = [SINCE, UNTIL].map(ago);
    let queries = [
        by_key(session),
        sum_where(&format!("snowflake_between(id, {SINCE}, {UNTIL})")),
        sum_where(&format!("snowflake_between(id, {since}, {until})")),
    ];
    let seconds = best_of(30, &queries, |query| plan(session, query));
    for (bounds, own) in [("constants", seconds[1]), ("`now()`", seconds[2])] {
        let against = format!("{:.2}x the time of bounds on the key", own / seconds[0]);
        row(
            &format!("planning `snowflake_between`, {bounds}"),
            &format!("{:.1} µs", own * 1e6),
            &against,
        );
    }
}
