//! The SQL-only edition: its installation, and its generator.

use std::thread;

use pg_test::{Pooler, Server, Session, Stop, eventually, output};

use crate::load::{Ledger, cancel_when_waiting, in_parallel};

const OWNER: &str = "dbname=shop user=owner";
const STORE: &str = "INSERT INTO ids SELECT FROM generate_series(1, 2000) RETURNING id";

/// A server whose clock can be moved, with a table whose ticks fill easily.
fn shop() -> (Server, Session) {
    let server = Server::with_clock("wal_writer_delay = 10s");
    let mut owner = server.portable_database_of("owner", "shop", "idmint");
    owner.run("CREATE TABLE ids (id bigint PRIMARY KEY DEFAULT sonyflake_nextval())");
    (server, owner)
}

#[test]
fn an_owner_installs_it_twice_and_an_application_needs_only_its_tables() {
    let server = Server::start("");
    server.connect().run("CREATE ROLE app LOGIN");
    let mut owner = server.portable_database_of("owner", "shop", "public");
    owner.run(
        r#"CREATE SCHEMA "100% IDs"; ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO app;
           ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO app"#,
    );
    let install = || {
        let options =
            ["-X", "-U", "owner", "-v", "ON_ERROR_STOP=1", "-f", "idmint-portable.sql", "shop"];
        output(
            server.command("psql").args(options).env("PGOPTIONS", r#"-csearch_path="100%\ IDs""#),
        );
    };
    install();
    owner.run(
        r#"SET search_path = "100% IDs"; SELECT idmint_set_node(9), idmint_advance(now() + '1 hour');
           CREATE TABLE public.t (a snowflake DEFAULT snowflake_generate(), b ulid DEFAULT ulid_generate(),
                                  c objectid DEFAULT objectid_generate(), d typeid DEFAULT typeid_generate('user'));
           GRANT INSERT ON public.t TO app"#,
    );
    let dump = || output(server.command("pg_dump").args(["--restrict-key=x", "shop"]));
    let before = dump();
    install();
    assert_eq!(dump(), before);

    let mut app = server.connect_as("dbname=shop user=app");
    app.run("INSERT INTO t SELECT FROM generate_series(1, 5000)");
    assert!(owner.holds("bool_and(snowflake_node(a) = 9 AND snowflake_timestamp(a) > now() + '50 min') FROM public.t"));
    owner.run(r#"GRANT USAGE ON SCHEMA "100% IDs" TO app"#);
    app.run(r#"SET search_path = "100% IDs"; SET idmint.node_id = 1"#);
    for forbidden in [
        "idmint_set_node(1)",
        "setval('idmint_counter_1', 1)",
        "nextval('idmint_gate')",
        "idmint_advance(now())",
        "idmint_advance()",
        "idmint_next_value(1, 8000000000000, 8000000000000, 1)",
    ] {
        app.refused(&format!("SELECT {forbidden}"), "42501");
    }
    assert_eq!(app.int("SELECT snowflake_node(snowflake_nextval())"), 9);
    owner.refused("SELECT idmint_set_node(-1)", "22023");
    owner.refused("SELECT idmint_set_node(1024); SELECT snowflake_nextval()", "22023");
}

#[test]
fn an_owner_s_function_never_runs_with_the_rights_of_another_role() {
    let (server, mut owner) = shop();
    owner.run("CREATE TABLE t (id bigint DEFAULT snowflake_nextval()) PARTITION BY RANGE (id)");
    let days = "SELECT idmint_create_partitions('t', now(), now() + '1 day', '1 day')";
    assert!(
        server
            .connect_as("dbname=shop")
            .refused(days, "42501")
            .hint()
            .unwrap()
            .contains("SET ROLE owner")
    );
    server.connect_as("dbname=shop").run("CREATE TABLE theirs (id bigserial)");
    owner.run(&format!("{days}; SELECT idmint_advance()"));
}

#[test]
fn eight_sessions_behind_pgbouncer_repeat_nothing_and_keep_no_lock() {
    let (server, mut owner) = shop();
    let pooler = Pooler::start(&server, "shop");
    let mut ledger = Ledger::default();
    ledger.record(in_parallel((0..8).map(|_| pooler.connect()), |session| {
        (0..10).flat_map(|_| session.ints("SELECT snowflake_batch(1500, 'js53')")).collect()
    }));
    assert_eq!(ledger.count(), 120_000);
    owner.run("BEGIN; SELECT sonyflake_batch(600)");
    assert!(owner.holds("count(*) = 0 FROM pg_locks WHERE locktype = 'advisory'"));
}

#[test]
fn a_burst_is_held_to_a_second_ahead_and_no_id_is_behind_the_clock() {
    let (_server, mut owner) = shop();
    assert!(owner.holds(
        "bool_and(at > before - interval '10 ms' AND at <= after + '1010 ms') AND max(at - after) > '0.9 s'
           FROM (SELECT clock_timestamp(), snowflake_timestamp(snowflake_nextval(layout), layout), clock_timestamp()
                   FROM generate_series(1, 600), make_id_layout(tick_ms => 10, sequence_bits => 2) AS layout)
                AS calls (before, at, after)"
    ));
}

#[test]
fn stored_ids_stay_unique_through_crashes_clock_steps_and_failover() {
    let (mut server, mut owner) = shop();
    let mut ledger = Ledger::default();
    ledger.record([owner.ints(STORE)]);
    server.set_clock(-5.0);
    ledger.record([owner.ints(STORE)]);
    for offset in [-10.0, -3600.0] {
        server.restart(Stop::Crash, offset);
        ledger.record(in_parallel([OWNER; 3].map(|owner| server.connect_as(owner)), |s| {
            s.ints(STORE)
        }));
    }
    let standby = server.synchronous_standby(-7200.0);
    ledger.record([server.connect_as(OWNER).ints(STORE)]);
    standby.connect_as(OWNER).refused("SELECT snowflake_nextval()", "25006");
    server.stop(Stop::Crash);
    standby.promote();
    ledger.record([standby.connect_as(OWNER).ints(STORE)]);
}

#[test]
fn a_session_that_stalls_before_it_sets_the_counter_causes_no_repeat() {
    let (server, mut owner) = shop();
    // The stalled session will set the counter to the start of the next tick, and others run on
    // into that tick meanwhile, as they do when a counter carries.
    let next_value = owner.text("SELECT pg_get_functiondef('idmint_next_value'::regproc)");
    let stall = "IF tick > value >> 20 THEN";
    assert!(next_value.contains(stall));
    owner.run(&next_value.replace(
        stall,
        &format!("{stall} IF current_setting('application_name') = 'slow' THEN PERFORM pg_advisory_xact_lock_shared(1); END IF;"),
    ));
    let [narrow, wide] =
        [1, 20].map(|bits| format!("make_id_layout(sequence_bits => {bits}, node_bits => 2)"));
    let mut slow = server.connect_as(&format!("{OWNER} application_name=slow"));
    let waiting =
        |count| server.connect().int("SELECT count(*) FROM pg_locks WHERE NOT granted") == count;
    for cancel in [true, false] {
        owner.run(
            "SELECT idmint_advance(now() + '1 min'), pg_advisory_lock(1);
             SELECT setval('idmint_counter_1', last_value | 1048570) FROM idmint_counter_1",
        );
        let (single, batch) = (
            format!("SELECT snowflake_nextval({narrow})"),
            format!("SELECT snowflake_batch(50, {wide})"),
        );
        let mut ledger = Ledger::default();
        if cancel {
            cancel_when_waiting(&server, &mut slow, &single, "Lock");
            ledger.record([owner.ints(&batch)]);
            assert!(owner.holds("last_value % 2 = 0 FROM idmint_gate"));
            continue;
        }
        thread::scope(|scope| {
            scope.spawn(|| slow.run(&single));
            eventually("it stalls", || waiting(1));
            let other = scope.spawn(|| server.connect_as(OWNER).ints(&batch));
            eventually("the other waits or ends", || other.is_finished() || waiting(2));
            owner.run("SELECT pg_advisory_unlock_all()");
            ledger.record([other.join().unwrap()]);
        });
        ledger.record([owner.ints(&batch)]);
    }
}

#[test]
fn extractors_inline_and_between_uses_the_key_of_one_partition() {
    let (_server, mut owner) = shop();
    owner.run("SELECT idmint_define_layout('acme', make_id_layout(era => true)); SET enable_seqscan = off");
    for (kind, family) in [
        ("snowflake", "snowflake"),
        ("bigint", "acme"),
        ("uuid", "uuidv7"),
        ("objectid", "objectid"),
        ("ulid", "ulid"),
    ] {
        owner.run(&format!(
            "DROP TABLE IF EXISTS t; CREATE TABLE t (id {kind} PRIMARY KEY DEFAULT {family}_generate()) PARTITION BY RANGE (id);
             SELECT idmint_create_partitions('t', now() - interval '2 days', now() + '2 days', '1 day');
             INSERT INTO t DEFAULT VALUES; CREATE INDEX ON t ({family}_timestamp(id))"
        ));
        let today = owner.text("SELECT format('%L, %L', current_date, current_date + 1)");
        let query =
            format!("SELECT {family}_timestamp(id) FROM t WHERE {family}_between(id, {today})");
        let plan = owner.text(&format!("EXPLAIN VERBOSE {query}"));
        assert!(plan.contains("Index Cond") && !plan.contains("Append"), "{plan}");
        assert!(!plan.contains("_timestamp(t") && !plan.contains("shape"), "{plan}");
        let recent =
            format!("EXPLAIN SELECT FROM t WHERE {family}_between(id, now() - interval '1 min')");
        assert!(owner.text(&recent).contains("Index Cond"), "{family}");
        assert_eq!(
            owner.text("SELECT idmint_drop_partitions('t', current_date, false)").lines().count(),
            2
        );
    }
}
