//! Everyday queries on a generated column, against a twin table that has an index on it.

use pg_test::{Server, Session, create_twins, everyday_queries};

use crate::{best_of, row, time};

pub fn run(server: &Server) {
    let mut session = server.connect();
    session.run("LOAD 'idmint'");
    create_twins(&mut session, 1_000_000, "bigint", "timestamptz", false);
    session.run("CHECKPOINT");
    everyday(&mut session);
    one_day(&mut session);
    session.run("DROP SCHEMA keyed, twin CASCADE");
    lookup(server);
}

/// Planning is included.
fn everyday(session: &mut Session) {
    let mut ratios = Vec::new();
    for (name, query) in everyday_queries() {
        let mut on = |schema: &&str| {
            session.run(&format!("SET search_path = {schema}, public"));
            // The first run reads back what the new search path has made the session forget.
            time(session, query).min(time(session, query))
        };
        let rounds = (0.5 / on(&"twin")).clamp(3.0, 300.0) as usize;
        let seconds = best_of(rounds, &["keyed", "twin"], on);
        ratios.push((seconds[0] / seconds[1], name));
    }
    // Where the twin scans the table, the key is many times faster, and would flatter the mean.
    let close: Vec<_> = ratios.iter().filter(|(ratio, _)| *ratio > 0.5).collect();
    let mean = (close.iter().map(|(ratio, _)| ratio.ln()).sum::<f64>() / close.len() as f64).exp();
    let (worst, name) = close.iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    row(
        &format!("{} everyday queries on a million rows", close.len()),
        &format!("{mean:.2}x"),
        &format!("the twin's time, in the geometric mean; {worst:.2}x at worst ({name})"),
    );
    let least =
        ratios.iter().map(|(ratio, _)| *ratio).filter(|&ratio| ratio <= 0.5).fold(0.0, f64::max);
    let others = ratios.len() - close.len();
    row(
        &format!("{others} more, which the twin's index serves badly"),
        &format!("{least:.2}x"),
        "the twin's time, at worst",
    );
}

fn one_day(session: &mut Session) {
    let queries = [
        "created_at::date = '2026-01-15'",
        "created_at >= '2026-01-15' AND created_at < '2026-01-16'",
    ]
    .map(|day| format!("SELECT sum(total) FROM keyed.orders WHERE {day}"));
    let seconds = best_of(100, &queries, |query| time(session, query));
    let against = format!("{:.2}x the time of the same day as a range", seconds[0] / seconds[1]);
    row("one day by `::date`", &format!("{:.1} ms", seconds[0] * 1e3), &against);
}

fn lookup(server: &Server) {
    let mut session = server.connect();
    session.run(
        "CREATE TABLE daily (id bigint PRIMARY KEY DEFAULT snowflake_generate(),
                             at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED) PARTITION BY RANGE (id);
         SELECT idmint_create_partitions('daily', '2024-01-01Z', timestamptz '2024-01-01Z' + '1000 days', '1 day')",
    );
    let id =
        session.int("INSERT INTO daily VALUES (snowflake_min('2025-01-01 12:00Z')) RETURNING id");
    let queries = ["", "ORDER BY at", "AND at > '2025-01-01Z'"]
        .map(|rest| format!("SELECT * FROM daily WHERE id = {id} {rest}"));
    let seconds = best_of(3000, &queries, |query| time(&mut session, query));
    let locks = queries.map(|query| {
        session.run(&format!("BEGIN; {query}"));
        session.int("SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND relation >= 16384; COMMIT")
    });
    for (case, how) in [(1, "sorted"), (2, "filtered")] {
        let (ratio, own, plain) = (seconds[case] / seconds[0], locks[case], locks[0]);
        row(
            &format!("a lookup on 1,000 partitions, {how} by time"),
            &format!("{:.3} ms", seconds[case] * 1e3),
            &format!("{ratio:.2}x the time of a plain lookup; {own} locks against {plain}"),
        );
    }
    session.run("DROP TABLE daily");
}
