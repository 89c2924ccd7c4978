//! What a B-tree on a real `created_at` column would serve, the key serves.

use pg_test::{KINDS, Server, Session, define_kinds};

const HOUR: &str = "TIME >= '2026-01-03 12:00Z' AND TIME < '2026-01-03 13:00Z'";

/// For each kind of key, a table `events` with a row each 20 s of five days, in daily partitions.
fn for_each_key(test: impl Fn(&Server, &str)) {
    let server = Server::start("");
    let mut session = server.connect();
    define_kinds(&mut session, "now()");
    session.run("CREATE ROLE app LOGIN");
    for kind in KINDS.into_iter().filter(|kind| kind.is_whole() && !kind.has_era()) {
        let (key, family, time) = (kind.key, kind.family, kind.time());
        session.run(&format!(
            "DROP TABLE IF EXISTS events CASCADE;
             CREATE TABLE events (id {key} PRIMARY KEY DEFAULT {family}_generate(), n integer,
                                  made timestamptz GENERATED ALWAYS AS ({time}) STORED) PARTITION BY RANGE (id);
             SELECT idmint_create_partitions('events', '2026-01-01Z', '2026-01-06Z', '1 day');
             INSERT INTO events SELECT {family}_max(at), 1
               FROM generate_series(timestamptz '2026-01-01Z', '2026-01-05 23:59:59Z', '20 s') AS at;
             ANALYZE events"
        ));
        test(&server, &time);
    }
}

/// The plan of `sql`, which has read no table whole, and at most this many partitions.
#[track_caller]
fn assert_served(session: &mut Session, sql: &str, partitions: usize) -> String {
    let plan = session.text(&format!("BEGIN; EXPLAIN (ANALYZE, TIMING off) {sql}; ROLLBACK"));
    let scans = plan.lines().filter(|line| {
        line.contains("Scan") && line.contains(" on events_") && !line.contains("never executed")
    });
    let scans: Vec<_> = scans.filter(|line| !line.contains("Bitmap Index")).collect();
    assert!((1..=partitions).contains(&scans.len()), "{sql}\n{plan}");
    assert!(scans.iter().all(|line| !line.contains("Seq Scan")), "{sql}\n{plan}");
    plan
}

#[test]
fn every_form_of_a_range_uses_the_key_from_a_session_s_first_query() {
    for_each_key(|server, time| {
        for (condition, partitions) in [
            (HOUR, 1),
            ("TIME = '2026-01-03 12:00Z'", 1),
            ("'2026-01-01 00:10Z' > TIME", 1),
            ("TIME <= timestamp '2026-01-01 00:10'", 1),
            ("TIME > '2026-01-03 23:50Z' AND TIME < date '2026-01-04'", 1),
            ("TIME > now() - (now() - '2026-01-05 23:50Z')", 1),
            ("TIME BETWEEN (SELECT timestamptz '2026-01-02 01:00Z') AND '2026-01-02 01:10Z'", 1),
            ("TIME < '2026-01-01 00:10Z' OR TIME > '2026-01-05 23:50Z'", 2),
            (&format!("({HOUR} AND n = 1) IS TRUE"), 1),
        ] {
            let query =
                format!("SELECT sum(n) FROM events WHERE {}", condition.replace("TIME", time));
            assert_served(&mut server.connect(), &query, partitions);
        }
        let (mut session, hour) = (server.connect(), HOUR.replace("TIME", time));
        session.run(&format!(
            "CREATE VIEW timed AS SELECT n, {time} AS at FROM events;
             CREATE VIEW twice AS SELECT id, n FROM events UNION ALL SELECT id, n + 1 FROM events;
             SET plan_cache_mode = force_generic_plan;
             PREPARE q (timestamptz) AS SELECT n FROM events WHERE {time} BETWEEN $1 AND $1 + '5 min'"
        ));
        for (sql, partitions) in [
            (format!("UPDATE events SET n = 2 WHERE {hour}"), 1),
            (format!("DELETE FROM events WHERE {hour}"), 1),
            (format!("SELECT n FROM timed WHERE {}", HOUR.replace("TIME", "at")), 1),
            (format!("SELECT n FROM twice WHERE {hour}"), 2),
            (format!("SELECT n FROM events WHERE {}", HOUR.replace("TIME", "made")), 1),
            ("EXECUTE q ('2026-01-02 12:00Z')".into(), 1),
            (
                format!(
                    "SELECT n FROM unnest('{{2026-01-02 12:00Z}}'::timestamptz[]) AS at
                       LEFT JOIN events ON {time} BETWEEN at AND at + '5 min'"
                ),
                1,
            ),
        ] {
            assert_served(&mut session, &sql, partitions);
        }
    });
}

#[test]
fn whole_days_read_just_their_partitions_and_estimates_are_the_key_s() {
    for_each_key(|server, time| {
        let mut session = server.connect();
        let between = time.replace("_timestamp(id)", "_between(id, '2026-01-02Z', '2026-01-03Z')");
        for day in [format!("{time} >= '2026-01-02Z' AND {time} < '2026-01-03Z'"), between] {
            let plan = session.text(&format!("EXPLAIN SELECT n FROM events WHERE {day}"));
            assert_eq!(plan.matches(" on events_").count(), 1, "{plan}");
        }
        let plan = session
            .text(&format!("EXPLAIN SELECT n FROM events WHERE {}", HOUR.replace("TIME", time)));
        let rows: i32 =
            plan.split("rows=").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
        assert!((130..230).contains(&rows), "there are 180:\n{plan}");
    });
}

#[test]
fn order_by_min_and_max_walk_the_key() {
    for_each_key(|server, time| {
        // Other versions of UUID have no time, and would sort elsewhere.
        let timed = if time.starts_with("uuid") { "WHERE TIME IS NOT NULL" } else { "" };
        for query in [
            format!("SELECT n FROM events {timed} ORDER BY TIME DESC LIMIT 10"),
            format!("SELECT n FROM events {timed} ORDER BY TIME, id LIMIT 10"),
            "SELECT max(TIME) FROM events".into(),
            "SELECT min(TIME) FROM events WHERE TIME > '2026-01-02Z'".into(),
        ] {
            let mut session = server.connect();
            for written in [time, "made"] {
                let plan = assert_served(&mut session, &query.replace("TIME", written), 1);
                assert!(!plan.contains("Sort"), "{plan}");
            }
        }
    });
}

#[test]
fn row_security_and_security_barriers_keep_the_key() {
    for_each_key(|server, time| {
        server.connect().run(&format!(
            "ALTER TABLE events ENABLE ROW LEVEL SECURITY;
             CREATE POLICY recent ON events USING (n = 1 AND {time} >= '2026-01-05 23:00Z');
             CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM events WHERE n = 1;
             GRANT SELECT ON events, barrier TO app"
        ));
        let mut app = server.connect_as("user=app");
        assert_served(&mut app, "SELECT n FROM events", 1);
        let early = format!("SELECT count(n) FROM events WHERE {time} < '2026-01-05 23:01Z'");
        assert!(!assert_served(&mut app, &early, 1).contains("Rows Removed"));
        assert_eq!(app.int(&early), 3);
        let between =
            time.replace("_timestamp(id)", "_between(id, now() - (now() - '2026-01-05 23:50Z'))");
        assert_served(&mut app, &format!("SELECT n FROM barrier WHERE {between}"), 1);
    });
}

const PLAIN: &str = "
    CREATE TABLE t AS SELECT snowflake_min(at) AS id, 1 AS n
      FROM generate_series(timestamptz '2026-01-01Z', '2026-01-06Z', '20 s') AS at;
    ANALYZE t";

fn plan_of_an_hour(session: &mut Session, table: &str) -> String {
    let hour = HOUR.replace("TIME", "snowflake_timestamp(id)");
    session.text(&format!("EXPLAIN SELECT n FROM {table} WHERE {hour}"))
}

#[test]
fn a_user_s_own_index_or_partitions_on_the_time_still_serve() {
    let server = Server::start("");
    let mut session = server.connect();
    session.run(&format!(
        "{PLAIN}; CREATE INDEX own ON t (snowflake_timestamp(id)); ANALYZE t;
         CREATE TABLE p (LIKE t) PARTITION BY RANGE (snowflake_timestamp(id));
         CREATE TABLE early PARTITION OF p FOR VALUES FROM (MINVALUE) TO ('2026-01-02Z');
         CREATE TABLE late PARTITION OF p FOR VALUES FROM ('2026-01-02Z') TO (MAXVALUE)"
    ));
    assert!(plan_of_an_hour(&mut session, "t").contains(" own "));
    assert!(session.text("EXPLAIN SELECT max(snowflake_timestamp(id)) FROM t").contains(" own "));
    assert!(!plan_of_an_hour(&mut session, "p").contains("early"));

    session.run(
        "DROP INDEX own; CREATE INDEX part ON t (n) WHERE snowflake_between(id, '2026-01-05Z')",
    );
    let implied =
        "EXPLAIN SELECT * FROM t WHERE n = 2 AND snowflake_between(id, '2026-01-05 12:00Z')";
    assert!(session.text(implied).contains(" part "));
}

#[test]
fn the_setting_or_a_revoked_helper_leaves_the_query_alone() {
    let server = Server::start("");
    let mut admin = server.connect();
    admin.run(&format!("{PLAIN}; ALTER TABLE t ADD PRIMARY KEY (id); CREATE ROLE app LOGIN; GRANT SELECT ON t TO app"));
    let mut app = server.connect_as("user=app");
    assert!(plan_of_an_hour(&mut app, "t").contains("t_pkey"));
    app.run("SET idmint.rewrite_time_queries = off");
    assert!(!plan_of_an_hour(&mut app, "t").contains("t_pkey"));
    let between = "EXPLAIN SELECT n FROM t WHERE snowflake_between(id, now()) IS TRUE";
    assert!(app.text(between).contains("t_pkey"));

    admin.run("REVOKE ALL ON FUNCTION _idmint.flake_bound FROM PUBLIC");
    app.run("RESET ALL");
    assert_eq!(
        app.int("SELECT count(*) FROM t WHERE snowflake_timestamp(id) > date '2026-01-05'"),
        4320
    );
}

#[test]
#[cfg_attr(
    not(since16),
    ignore = "skipped: before PostgreSQL 16, a child has its parent's expression"
)]
fn a_child_that_generates_its_column_in_another_way_is_read_as_it_is() {
    let server = Server::start("session_preload_libraries = idmint");
    let mut session = server.connect();
    session.run(
        "CREATE TABLE parent (id bigint PRIMARY KEY, made timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED);
         CREATE TABLE child (made timestamptz GENERATED ALWAYS AS (sonyflake_timestamp(id)) STORED) INHERITS (parent);
         INSERT INTO child VALUES (0)",
    );
    assert_eq!(session.int("SELECT count(*) FROM parent WHERE made > '2014-01-01Z'"), 1);
}

#[test]
#[cfg_attr(not(hypopg), ignore = "skipped: this PostgreSQL has no hypopg")]
fn it_works_beside_hypopg_whichever_is_loaded_first() {
    let server = Server::start("");
    server.connect().run(&format!("CREATE EXTENSION hypopg; {PLAIN}"));
    for first in ["idmint", "hypopg"] {
        let mut session = server.connect();
        session
            .run(&format!("LOAD '{first}'; SELECT hypopg_create_index('CREATE INDEX ON t (id)')"));
        assert!(plan_of_an_hour(&mut session, "t").contains("btree_t_id"));
    }
}
