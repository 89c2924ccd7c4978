//! The key loses no row when tables change, or beside other extensions.

use pg_test::{Server, Session};

use crate::citus;
use crate::time_plans::SETTINGS;

const COLUMNS: &str = "id bigint NOT NULL DEFAULT snowflake_generate(), n integer,
                       at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED";

/// A row for each hour of ten days.
const ROWS: &str = "SELECT snowflake_min(timestamptz '2026-01-01' + n * interval '1 h'), n FROM generate_series(0, 239) AS n";

/// The result of some statements, which must be the same with the setting off.
#[track_caller]
pub fn either_way(session: &mut Session, sql: &str) -> String {
    let [on, off] = ["on", "off"].map(|setting| {
        session.text(&format!(
            "BEGIN; SET LOCAL idmint.rewrite_time_queries = {setting}; {sql}; ROLLBACK"
        ))
    });
    assert_eq!(on, off, "{sql}");
    on
}

#[test]
#[cfg_attr(not(since17), ignore = "skipped: SET EXPRESSION came with PostgreSQL 17")]
fn a_prepared_query_sees_a_new_expression_on_a_partition_that_it_had_pruned() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    session.run(&format!(
        "CREATE TABLE t ({COLUMNS}) PARTITION BY RANGE (id);
         CREATE TABLE early PARTITION OF t FOR VALUES FROM (MINVALUE) TO (snowflake_min('2026-01-02'));
         CREATE TABLE late PARTITION OF t FOR VALUES FROM (snowflake_min('2026-01-02')) TO (MAXVALUE); INSERT INTO t {ROWS};
         PREPARE q AS SELECT count(*) FROM t WHERE at >= '2026-01-10'"
    ));
    assert_eq!(session.int("EXECUTE q"), 24);
    server.connect().run("ALTER TABLE early ALTER at SET EXPRESSION AS ('2027-01-01')");
    assert_eq!(session.int("EXECUTE q"), 48);
}

#[test]
fn the_key_serves_again_after_a_change_is_rolled_back() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    session.run(&format!("CREATE TABLE t ({COLUMNS}, PRIMARY KEY (id)); SET enable_seqscan = off"));
    let plan = "EXPLAIN SELECT n FROM t WHERE at = '2026-01-02'";
    assert!(
        !session
            .text(&format!("BEGIN; ALTER TABLE t ALTER at DROP EXPRESSION; {plan}"))
            .contains("t_pkey")
    );
    assert!(session.text(&format!("ROLLBACK; {plan}")).contains("t_pkey"));
}

#[test]
fn an_id_whose_time_is_beyond_the_calendar_is_never_counted() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    session.run(
        "SELECT idmint_define_layout('slow', make_id_layout(tick_ms => 1000, time_bits => 50, node_bits => 1));
         CREATE TABLE t (id bigint PRIMARY KEY); INSERT INTO t VALUES (slow_min('2026-01-01')), (~(1::bigint << 63));
         SET enable_seqscan = off",
    );
    session.refused("SELECT slow_timestamp(max(id)) FROM t", "22008");
    assert_eq!(session.int("SELECT count(*) FROM t WHERE slow_timestamp(id) > '2025-01-01'"), 1);
}

#[test]
fn one_branch_s_bounds_empty_no_other_branch() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    session.run(&format!(
        "CREATE TABLE live ({COLUMNS}) PARTITION BY RANGE (id);
         SELECT idmint_create_partitions('live', '2020-01-01Z', '2021-01-01Z', '6 months');
         CREATE TABLE archive AS SELECT 1::bigint AS id, 1 AS n, at FROM unnest('{{2020-03-01 12:00:00.123456Z, 1999-01-01Z}}'::timestamptz[]) AS at;
         CREATE TABLE other (LIKE archive)"
    ));
    for from in [
        "TABLE other UNION ALL SELECT * FROM (TABLE archive UNION ALL TABLE live) AS inside",
        "TABLE archive UNION ALL TABLE live",
    ] {
        for condition in ["= '2020-03-01 12:00:00.123456Z'", "< '2000-01-01'"] {
            for exclusion in ["partition", "on"] {
                let count = format!(
                    "SET LOCAL constraint_exclusion = '{exclusion}'; SELECT count(*) FROM ({from}) AS all_ WHERE at {condition}"
                );
                assert_eq!(either_way(&mut session, &count), "1", "{count}");
            }
        }
    }
}

#[test]
fn a_test_for_null_beside_a_list_keeps_the_default_partition() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    session.run(&format!(
        "CREATE TABLE t ({}) PARTITION BY RANGE (id); CREATE INDEX ON t (id); CREATE TABLE rest PARTITION OF t DEFAULT;
         SELECT idmint_create_partitions('t', '2026-01-01Z', '2026-01-03Z', '1 day'); INSERT INTO t {ROWS}",
        COLUMNS.replace("NOT NULL", "")
    ));
    for list in ["'2026-01-01', '2026-01-09'", "'2026-01-01', now() - (now() - '2026-01-09')"] {
        for test in ["id IS NOT NULL", "at IS NOT NULL"] {
            let rows = format!("FROM t WHERE at IN ({list}) AND {test}");
            let both =
                format!("SELECT count(*) {rows}; SELECT max(at) {rows}; SELECT max(id) {rows}");
            assert!(either_way(&mut session, &both).starts_with("2\n2026-01-09"), "{rows}");
        }
    }
}

#[test]
fn a_later_check_of_the_column_s_domain_fails_no_query() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    let columns = COLUMNS.replace("timestamptz", "moment");
    session.run(&format!(
        "CREATE DOMAIN moment AS timestamptz; CREATE TABLE t ({columns}, PRIMARY KEY (id)); INSERT INTO t {ROWS};
         ALTER DOMAIN moment ADD CHECK (VALUE > '2027-01-01') NOT VALID; SET enable_seqscan = off; SET enable_bitmapscan = off"
    ));
    session.run("VACUUM ANALYZE t");
    assert_eq!(
        either_way(&mut session, "SELECT count(*) FROM t WHERE at::date = '2026-01-02'"),
        "24"
    );
}

#[test]
fn a_zone_s_abbreviation_is_looked_up_at_each_run() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    session.run(&format!("CREATE TABLE t ({COLUMNS}, PRIMARY KEY (id)); INSERT INTO t {ROWS}; SET enable_seqscan = off"));
    for (zone, change) in [
        ("CST", "timezone = 'Asia/Shanghai'"),
        ("UTC", "timezone = 'UTC+9'"),
        ("EST", "timezone_abbreviations = 'Australia'"),
    ] {
        let runs = format!(
            "PREPARE q AS SELECT count(*) FROM t WHERE (at AT TIME ZONE '{zone}')::date = '2026-01-05';
             EXECUTE q; SET LOCAL {change}; EXECUTE q; DEALLOCATE q"
        );
        assert_eq!(either_way(&mut session, &runs), "24\n24");
    }
}

#[test]
fn ulids_in_a_uuid_column_are_found_through_postgres_fdw() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    session.run(&format!(
        "CREATE EXTENSION postgres_fdw;
         CREATE SERVER there FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '{}', dbname 'postgres', extensions 'idmint');
         CREATE USER MAPPING FOR postgres SERVER there; CREATE FOREIGN TABLE far (id uuid) SERVER there OPTIONS (table_name 'near');
         CREATE TABLE near AS SELECT ulid_min(now() + n * interval '1 h')::uuid AS id FROM unnest('{{-1, 1}}'::int[]) AS n",
        server.host()
    ));
    let later = "SELECT count(*) FROM far WHERE ulid_timestamp(id::ulid) > (SELECT now())";
    assert_eq!(either_way(&mut session, later), "1");
}

#[test]
#[cfg_attr(not(citus), ignore = "skipped: this PostgreSQL has no Citus")]
fn citus_reads_the_query_as_it_was_written() {
    let servers = citus::cluster(SETTINGS);
    let mut session = servers[0].connect();
    for statement in [
        &*format!(
            "CREATE TABLE users ({COLUMNS}, PRIMARY KEY (id)); CREATE TABLE orders ({COLUMNS})"
        ),
        "CREATE ROLE app LOGIN",
        "GRANT SELECT (n, at) ON users, orders TO app",
        &format!("CREATE TABLE parted ({COLUMNS}) PARTITION BY RANGE (id)"),
        "CREATE TABLE early PARTITION OF parted FOR VALUES FROM (MINVALUE) TO (snowflake_min('2026-01-02'))",
        "CREATE TABLE late PARTITION OF parted DEFAULT",
        &format!("INSERT INTO users {ROWS}; INSERT INTO orders {ROWS}; INSERT INTO parted {ROWS}"),
        "ALTER TABLE early ALTER at SET EXPRESSION AS ('2027-01-01')",
        "SELECT create_distributed_table('orders', 'n'), create_distributed_table('parted', 'n')",
    ] {
        session.run(statement);
    }
    for (sql, count) in [
        ("SELECT count(*) FROM users u JOIN orders o USING (n) WHERE u.at >= '2026-01-10'", "24"),
        (
            "DELETE FROM orders WHERE n IN (SELECT o.n FROM orders o LEFT JOIN users u ON u.n = o.n AND u.at >= '2026-01-10' WHERE u.n IS NULL);
             SELECT count(*) FROM orders",
            "24",
        ),
        ("SET LOCAL ROLE app; SELECT count(*) FROM orders WHERE at >= '2026-01-10'", "24"),
        ("SELECT count(*) FROM orders a LEFT JOIN orders b ON a.n = b.n AND b.at < '1990-01-01'", "240"),
        (
            "SELECT count(*) FROM orders a LEFT JOIN (TABLE orders UNION ALL TABLE orders) b ON a.n = b.n AND b.at < '1990-01-01'",
            "240",
        ),
        ("SELECT count(*) FROM parted WHERE at >= '2026-01-10'", "48"),
    ] {
        assert_eq!(either_way(&mut session, sql), count);
    }
}

#[test]
#[cfg_attr(not(timescaledb), ignore = "skipped: this PostgreSQL has no TimescaleDB")]
fn timescaledb_reads_the_query_as_it_was_written() {
    let server = Server::start(&format!("{SETTINGS} shared_preload_libraries = timescaledb"));
    let mut session = server.connect();
    session.run("CREATE SCHEMA scale; CREATE EXTENSION timescaledb SCHEMA scale; SET search_path = public, scale");
    session.run(&format!(
        "CREATE TABLE t ({COLUMNS}); SELECT create_hypertable('t', by_range('id', 86400000::bigint << 22)); INSERT INTO t {ROWS};
         CREATE TABLE by_time (id uuid NOT NULL); CREATE TABLE by_uuid (id uuid NOT NULL);
         SELECT create_hypertable('by_time', by_range('id', interval '1 day', partition_func => 'uuidv7_timestamp')),
                create_hypertable('by_uuid', by_range('id', interval '1 day'));
         INSERT INTO by_time SELECT uuidv7_at(at) FROM t; INSERT INTO by_uuid TABLE by_time"
    ));
    let days = "SELECT time_bucket_gapfill('1 day', at) FROM t WHERE at >= '2026-01-09' AND at < '2026-01-13' GROUP BY 1";
    assert_eq!(either_way(&mut session, days).lines().count(), 4);
    let last_day = "now() - (now() - '2026-01-10')";
    for query in [
        format!("SELECT id FROM by_time WHERE uuidv7_timestamp(id) >= {last_day}"),
        "SELECT id FROM t WHERE at >= '2026-01-10 12:00'".into(),
    ] {
        let plan = session.text(&format!("EXPLAIN ANALYZE {query}"));
        assert_eq!(
            plan.lines()
                .filter(|line| line.contains(" on _hyper") && !line.contains("Bitmap Index"))
                .count(),
            1,
            "{plan}"
        );
    }
    let as_ulid = format!(
        "SELECT count(*) FROM by_uuid WHERE ulid_timestamp(id::ulid) >= (SELECT {last_day})"
    );
    assert_eq!(either_way(&mut session, &as_ulid), "24");

    session.run(
        "INSERT INTO t VALUES (snowflake_make(now() + '1 hour', 0, 0));
         ALTER TABLE t SET (timescaledb.compress); SELECT compress_chunk(show_chunks('t'))",
    );
    assert!(session.problems().contains("warning|not_checked|public.t.id"));
    session.run("SELECT idmint_advance()");
    assert!(session.holds("snowflake_generate() > (SELECT max(id) FROM t)"));
}
