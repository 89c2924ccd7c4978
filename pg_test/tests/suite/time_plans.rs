//! The key's plans are as good as those of an index on the time.

use pg_test::{Server, Session, create_twins, everyday_queries};

pub const SETTINGS: &str =
    "session_preload_libraries = idmint\n max_parallel_workers_per_gather = 0\n timezone = UTC\n";

/// The rows that the planner expects of a query.
fn estimate(session: &mut Session, query: &str) -> f64 {
    let plan = session.text(&format!("EXPLAIN {query}"));
    plan.split("rows=").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn everyday_queries_read_at_most_twice_the_twin_s_buffers() {
    let server = Server::start(SETTINGS);
    let (mut session, mut worse) = (server.connect(), Vec::new());
    for scene @ (key, time_type, weekly) in [
        ("bigint", "timestamptz", false),
        ("bigint", "timestamp(6)", true),
        ("uuid", "timestamp(3)", false),
        ("uuid", "timestamptz(3)", true),
    ] {
        create_twins(&mut session, 60_000, key, time_type, weekly);
        for (name, query) in everyday_queries() {
            let [keyed, twin] = ["keyed", "twin"].map(|schema| {
                session.run(&format!("SET search_path = {schema}, public"));
                let rows =
                    session.text(&format!("SELECT * FROM ({query}) AS found ORDER BY found"));
                (rows, session.buffers(query))
            });
            assert!(keyed.0 == twin.0 && !twin.0.is_empty(), "{scene:?}: {name}");
            if keyed.1 > 2 * twin.1 + 40 {
                worse.push(format!("{scene:?}: {name}: {} against {}", keyed.1, twin.1));
            }
        }
    }
    assert!(worse.is_empty(), "{worse:#?}");
}

#[test]
fn a_day_or_a_shifted_time_reads_what_the_plain_range_reads() {
    let server = Server::start(&format!("{SETTINGS} timezone = 'Asia/Tokyo'"));
    let mut session = server.connect();
    create_twins(&mut session, 60_000, "bigint", "timestamptz", false);
    session.run("RESET ALL; SET search_path = keyed, public");
    let query = |condition| format!("SELECT sum(total) FROM orders WHERE {condition}");
    let plain = query("created_at >= '2026-01-15' AND created_at < '2026-01-16'");
    let (sum, buffers) = (session.int(&plain), session.buffers(&plain));
    for day in [
        "created_at::date = '2026-01-15'",
        "date_trunc('day', created_at) = '2026-01-15'",
        "(created_at AT TIME ZONE 'Asia/Seoul')::date = '2026-01-15'",
        "snowflake_timestamp(id)::date = current_date - (current_date - '2026-01-15')",
        "created_at + interval '1 day' >= '2026-01-16' AND created_at - interval '24 h' < '2026-01-15'",
    ] {
        assert_eq!(session.int(&query(day)), sum, "{day}");
        assert!(session.buffers(&query(day)) <= buffers + 2, "{day}");
    }
}

#[test]
fn other_indexes_that_name_the_time_take_nothing_away() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    create_twins(&mut session, 60_000, "bigint", "timestamptz", true);
    session.run("SET search_path = keyed, public");
    for index in
        ["(user_id, created_at)", "USING brin (created_at)", "(total) INCLUDE (created_at)"]
    {
        session.run(&format!("CREATE INDEX ON orders {index}"));
        let range =
            "SELECT * FROM orders WHERE created_at BETWEEN '2026-01-16' AND '2026-01-16 00:05'";
        assert!(session.buffers(range) < 10, "{index}");
        assert!(session.buffers("SELECT * FROM orders ORDER BY created_at DESC LIMIT 5") < 10);
    }
}

#[test]
fn a_range_counts_once_in_an_estimate() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    let day = "created_at >= '2026-01-16' AND created_at < '2026-01-17'";
    let joined =
        "SELECT FROM orders JOIN orders b USING (created_at) JOIN orders c USING (created_at)";
    create_twins(&mut session, 60_000, "bigint", "timestamptz", true);
    session.run("DROP INDEX keyed.orders_id_idx, keyed.orders_user_id_id_idx");
    for query in
        [joined, &format!("{joined} WHERE {day}"), &format!("SELECT FROM orders WHERE {day}")]
    {
        let [keyed, twin] = ["keyed", "twin"].map(|schema| {
            session.run(&format!("SET search_path = {schema}"));
            estimate(&mut session, query)
        });
        assert!((0.5..2.0).contains(&(keyed / twin)), "{query}: {keyed} against {twin}");
    }
}

#[test]
fn a_range_from_now_is_estimated_like_a_constant_one() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    session.run(
        "CREATE TABLE t (id bigint PRIMARY KEY);
         INSERT INTO t SELECT snowflake_min(now() + n * interval '10 min') FROM generate_series(-9000, 999) AS n;
         ANALYZE t",
    );
    for (limit, rows) in [
        ("now()", 1000.0),
        ("now() - interval '1 day 12 hours'", 1216.0),
        ("now() + interval '5 days'", 280.0),
        ("now() - interval '1 month'", 5383.0),
        ("now() - interval '3 days' + interval '1 day'", 1288.0),
        ("now() - interval '3000 years'", 10_000.0),
    ] {
        let query = format!("SELECT FROM t WHERE snowflake_timestamp(id) >= {limit}");
        let estimate = estimate(&mut session, &query);
        assert!((0.9..1.1).contains(&(estimate / rows)), "{limit}: {estimate}");
    }
}

#[test]
fn a_plan_that_the_setting_off_has_is_not_lost() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    session.run(
        "CREATE TABLE t (id bigint, n integer, at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED) PARTITION BY LIST (n);
         CREATE TABLE indexed PARTITION OF t FOR VALUES IN (0); CREATE INDEX ON indexed (at);
         CREATE TABLE parted PARTITION OF t FOR VALUES IN (1) PARTITION BY RANGE (snowflake_timestamp(id));
         CREATE TABLE early PARTITION OF parted FOR VALUES FROM (MINVALUE) TO ('2026-01-02');
         CREATE TABLE late PARTITION OF parted DEFAULT;
         INSERT INTO t SELECT snowflake_min(at), n FROM generate_series(timestamptz '2026-01-01', '2026-01-09', '1 min') AS at, generate_series(0, 1) AS n;
         ANALYZE t",
    );
    for query in [
        "SELECT * FROM t WHERE n = 0 AND at = '2026-01-03'",
        "SELECT * FROM t WHERE n = 0 ORDER BY at DESC LIMIT 3",
        "SELECT * FROM t WHERE n = 1 AND snowflake_timestamp(id) < '2026-01-01 12:00'",
        "SELECT * FROM indexed JOIN (SELECT at, count(*) FROM indexed GROUP BY at) AS counts USING (at) WHERE indexed.at = '2026-01-03'",
    ] {
        let [on, off] = ["on", "off"].map(|setting| {
            session.run(&format!("SET idmint.rewrite_time_queries = {setting}"));
            session.buffers(query)
        });
        assert!(on <= off && off < 30, "{query}: {on} against {off}");
    }
}

#[test]
fn a_check_of_the_version_lets_a_uuid_key_serve_its_time() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    session.run(
        "CREATE TABLE t (id uuid PRIMARY KEY CHECK ((uuid_version(id) = 7) IS TRUE), n integer);
         INSERT INTO t SELECT uuidv7_at(at), 1 FROM generate_series(timestamptz '2026-01-01', '2026-01-09', '1 min') AS at;
         ANALYZE t",
    );
    let readers = ["uuidv7_timestamp", "uuid_timestamp", "uuid_extract_timestamp"];
    for time in &readers[..if cfg!(since18) { 3 } else { 2 }] {
        for rest in [
            format!("ORDER BY {time}(id) DESC LIMIT 5"),
            format!("WHERE {time}(id) > '2026-01-08 23:50'"),
        ] {
            assert!(session.buffers(&format!("SELECT n FROM t {rest}")) < 10, "{rest}");
        }
    }
}

#[test]
fn a_pruned_partition_is_not_locked() {
    let server = Server::start(SETTINGS);
    server.connect().run(
        "CREATE TABLE t (id bigint PRIMARY KEY DEFAULT snowflake_generate(),
                         at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED) PARTITION BY RANGE (id);
         SELECT idmint_create_partitions('t', '2026-01-01', '2026-03-01', '1 day')",
    );
    let locks = |setting, rest: &str| {
        server.connect().int(&format!(
            "SET idmint.rewrite_time_queries = {setting}; SELECT FROM t WHERE {rest};
             SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND relation >= 16384"
        ))
    };
    let lookup = "id = snowflake_min('2026-01-05')";
    let few = locks("on", lookup);
    assert!(few < 5);
    for setting in ["on", "off"] {
        assert_eq!(locks(setting, &format!("{lookup} ORDER BY at")), few);
    }
    let arms: Vec<_> = (0..300).map(|n| format!("at = '2026-01-05 01:00:00.{n:03}'")).collect();
    assert_eq!(locks("on", &arms.join(" OR ")), few);
}
