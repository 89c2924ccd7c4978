//! Everyday queries on a time, and the two tables on which to compare them.
//!
//! The twin has a plain, indexed `created_at`. The other table generates that column from its key.

use crate::Session;

/// The queries, with the comment that names each. `twins.sql` says where they come from.
pub fn everyday_queries() -> Vec<(&'static str, &'static str)> {
    let queries = include_str!("twins.sql").split("\n\n").skip(1);
    queries.map(|query| query["-- ".len()..].split_once('\n').unwrap()).collect()
}

/// Makes `keyed.orders` and `twin.orders`, with so many `rows` in January 2026, two to a time.
///
/// `created_at` is of `time_type`, and `key` is `bigint` or `uuid`.
pub fn create_twins(session: &mut Session, rows: u32, key: &str, time_type: &str, weekly: bool) {
    let family = if key == "uuid" { "uuidv7" } else { "snowflake" };
    let zone = if time_type.starts_with("timestamptz") { "" } else { "AT TIME ZONE 'UTC'" };
    let time = format!("{family}_timestamp(id) {zone}");
    let generated = format!("GENERATED ALWAYS AS ({time}) STORED");
    session.run(
        "DROP SCHEMA IF EXISTS keyed, twin CASCADE; CREATE SCHEMA keyed; CREATE SCHEMA twin; SET timezone = UTC",
    );
    for (schema, column, generated) in [("keyed", "id", &*generated), ("twin", "created_at", "")] {
        let is_twin = generated.is_empty();
        // Partitions by time allow no key on the ID alone.
        let (parts, unique) = if weekly {
            (format!("PARTITION BY RANGE ({column})"), "")
        } else {
            (String::new(), "UNIQUE")
        };
        session.run(&format!(
            "SET search_path = {schema}, public;
             CREATE TABLE orders (id {key} NOT NULL, user_id integer, status text, total integer,
                                  created_at {time_type} NOT NULL {generated}) {parts};
             CREATE FUNCTION id_of(at timestamptz) RETURNS {key} IMMUTABLE RETURN {family}_min(at);
             CREATE TABLE visits AS SELECT at::{time_type} FROM generate_series(timestamptz '2026-01-05Z', '2026-01-09Z', '1 day') AS at"
        ));
        for week in (0..5).filter(|_| weekly) {
            let [from, to] = [week, week + 1].map(|weeks| {
                let at = format!("timestamptz '2026-01-01Z' + interval '{weeks} weeks'");
                if is_twin { at } else { format!("id_of({at})") }
            });
            session.run(&format!(
                "CREATE TABLE week{week} PARTITION OF orders FOR VALUES FROM ({from}) TO ({to})"
            ));
        }
        session.run(&format!(
            "INSERT INTO orders SELECT id, n % 100, CASE WHEN n % 50 = 0 THEN 'open' ELSE 'paid' END, n % 1000 {}
               FROM generate_series(0, {rows} - 1) AS n,
                    LATERAL (SELECT timestamptz '2026-01-01Z' + n / 2 * (interval '60 days' / {rows})) AS times (at),
                    LATERAL (SELECT CASE n % 2 WHEN 0 THEN {family}_min(at) ELSE {family}_max(at) END) AS ids (id);
             CREATE {unique} INDEX ON orders (id); CREATE INDEX ON orders (user_id, {column});
             CREATE INDEX ON orders (total, created_at) WHERE status = 'open'",
            if is_twin { format!(", {time}") } else { String::new() }
        ));
    }
    session.run("CREATE INDEX ON orders (created_at); CREATE INDEX ON orders (created_at, id); RESET search_path");
    session.run("VACUUM ANALYZE keyed.orders, twin.orders, keyed.visits, twin.visits");
}
