//! `_between` is exact, and the planner sees through it.

use pg_test::{Edition, KINDS, Kind, Server, Session, both_editions, define_kinds};

/// The kinds that have a `_between`. `eras` changes era two days ago, in the middle of the rows.
fn kinds(session: &mut Session) -> Vec<Kind> {
    define_kinds(session, "now() - interval '2 days'");
    KINDS.into_iter().filter(|kind| kind.is_whole()).collect()
}

#[test]
fn between_agrees_with_the_decoded_time_for_any_bounds() {
    let server = Server::start("");
    let mut session = server.connect();
    let kinds = kinds(&mut session);
    session.run(
        "SELECT setseed(0.5);
         CREATE TABLE times AS
         SELECT at + shift AS at
           FROM (SELECT to_timestamp(random() * 8e9 - 1e8) FROM generate_series(1, 4)
                 UNION SELECT unnest(ARRAY['epoch', '2026-01-01 12:00Z', '2106-02-07 06:28:15Z',
                     snowflake_timestamp(0), sonyflake_timestamp(0), eras_timestamp(~(1::bigint << 63)),
                     snowflake_timestamp(~(1::bigint << 63)), eras_timestamp(-1),
                     uuid_timestamp(uuidv7_max('infinity'))])) AS marks (at),
                unnest('{-0.000001, 0, 0.0005, 1}'::interval[]) AS shift
          UNION SELECT unnest('{infinity, -infinity, 294276-12-31, 4713-01-01 BC}'::timestamptz[])",
    );
    for Kind { family, .. } in kinds {
        let outcome = session.text(&format!(
            "DROP TABLE IF EXISTS ids;
             CREATE TABLE ids AS SELECT unnest(ARRAY[{family}_min(at), {family}_max(at)]) AS id FROM times;
             SELECT count(*) FILTER (WHERE by_key IS DISTINCT FROM by_time), bool_or(by_key)
               FROM ids, times AS since, times AS until, {family}_timestamp(id) AS made,
                    LATERAL (SELECT {family}_between(id, since.at, until.at) AS by_key,
                                    since.at <= made AND made < until.at AS by_time) AS tests"
        ));
        assert_eq!(outcome, "0|t", "{family}");

        // Constant bounds take another way through the planner.
        let bounds =
            "SELECT format('%L, %L', a.at, b.at) FROM times a, times b ORDER BY random() LIMIT 150";
        for bounds in session.text(bounds).lines() {
            let agree = format!(
                "bool_and({family}_between(id, {bounds}) = (since <= made AND made < until))
                   FROM ids, {family}_timestamp(id) AS made,
                        (SELECT times[1], times[2] FROM CAST(ARRAY[{bounds}] AS timestamptz[]) AS times) AS b (since, until)"
            );
            assert!(session.holds(&agree), "{agree}");
        }
        for arguments in [
            "NULL, 'infinity', '-infinity'",
            "id, NULL, 'epoch'",
            "id, now(), (SELECT NULL::timestamptz)",
        ] {
            assert!(
                session.holds(&format!("bool_and({family}_between({arguments}) IS NULL) FROM ids"))
            );
        }
    }
}

#[test]
fn between_uses_the_key_and_prunes_partitions_for_every_kind_of_bound() {
    let server = Server::start("plan_cache_mode = force_generic_plan");
    let mut session = server.connect();
    let kinds = kinds(&mut session);
    session.run(
        "CREATE FUNCTION costly(at timestamptz) RETURNS timestamptz STABLE LANGUAGE plpgsql
             AS 'BEGIN RETURN at; END'",
    );
    let noon = "date_trunc('day', now()) - interval '12 hours'";
    let constant = format!("'{}'::timestamptz", session.text(&format!("SELECT {noon}")));

    for kind @ Kind { key, family } in kinds {
        session.run(&format!(
            "DROP TABLE IF EXISTS events;
             CREATE TABLE events (id {key} PRIMARY KEY DEFAULT {family}_generate(), at timestamptz) PARTITION BY RANGE (id);
             SELECT idmint_create_partitions('events', {noon} - interval '4 days', now(), '1 day');
             INSERT INTO events SELECT {family}_min(at), at
               FROM generate_series({noon} - interval '4 days', {noon} + interval '35 hours', '20 s') AS at;
             ANALYZE events"
        ));
        for bound in
            [&constant, noon, "$1", &format!("(SELECT {noon})"), &format!("costly({noon})")]
        {
            let condition = format!("{family}_between(id, {bound}, {bound} + interval '10 min')");
            session.run(&format!(
                "DEALLOCATE ALL; PREPARE q (timestamptz) AS SELECT count(at) FROM events WHERE {condition}"
            ));
            assert_eq!(session.int(&format!("EXECUTE q ({noon})")), 30, "{condition}");
            let plan = session.text(&format!("EXPLAIN ANALYZE EXECUTE q ({noon})"));
            let ran =
                |line: &&str| line.contains(" on events_") && !line.contains("never executed");
            let scanned = plan.lines().filter(ran).filter(|line| !line.contains("Bitmap Index"));
            // The partition that ends the first era has no upper bound, so it is probed too.
            let most = 1 + usize::from(kind.has_era());
            assert!(scanned.count() <= most, "{condition}\n{plan}");
            // Only where the era or the version must be checked is the function left to filter rows.
            let is_filter = plan.contains("_between");
            assert!(
                plan.contains("Index Cond") && (!is_filter || kind.has_era() || kind.has_strays()),
                "{condition}\n{plan}"
            );
        }
    }
}

#[test]
fn a_volatile_bound_is_evaluated_once_and_a_correlated_one_for_each_row() {
    let server = Server::start("");
    let mut session = server.connect();
    session.run(
        "CREATE SEQUENCE calls;
         SELECT objectid_between(objectid_nextval(), (SELECT to_timestamp(nextval('calls'))))",
    );
    assert_eq!(session.int("SELECT last_value FROM calls"), 1);
    session.run("CREATE TABLE ids AS SELECT snowflake_nextval() AS id FROM generate_series(1, 50)");
    let sampled =
        "snowflake_between((SELECT max(id) FROM ids TABLESAMPLE BERNOULLI (50)), now(), now())";
    assert_eq!(
        session.text(&format!("EXPLAIN SELECT {sampled}")).matches("Sample Scan").count(),
        1
    );
    assert!((0..50).all(|_| !session.holds(sampled)));
    let correlated = "SELECT n FROM generate_series(1, 5) AS n
                       WHERE objectid_between(objectid_min(to_timestamp(3)), (SELECT to_timestamp(n)))";
    assert_eq!(session.ints(correlated), [1, 2, 3]);
}

fn no_other_version_lies_between_two_times(edition: Edition) {
    let server = Server::start("");
    let mut session = server.shop(edition);
    session.run(
        "CREATE TABLE t (id uuid PRIMARY KEY); INSERT INTO t SELECT gen_random_uuid() FROM generate_series(1, 1000);
         INSERT INTO t SELECT uuidv7_at('2026-01-02Z') FROM generate_series(1, 1000); ANALYZE t",
    );
    for since in ["'2026-01-01Z'", "now() - (now() - '2026-01-01Z')"] {
        for scan in ["on", "off"] {
            let count = format!("SET enable_seqscan = {scan}; SELECT count(*) FROM t WHERE");
            assert_eq!(session.int(&format!("{count} uuidv7_between(id, {since})")), 1000);
            assert_eq!(session.int(&format!("{count} NOT uuidv7_between(id, {since})")), 1000);
        }
    }
    assert!(session.holds("bool_and(uuidv7_between(id, NULL) IS NULL) FROM t"));
}

both_editions!(no_other_version_lies_between_two_times);
