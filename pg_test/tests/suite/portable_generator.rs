//! The SQL-only edition's 64-bit generator never repeats a stored ID.

use std::thread;

use pg_test::{Edition, Pooler, Server, Stop, eventually};

use crate::arrivals::in_stopped_time;
use crate::load::{Ledger, cancel_when_waiting, in_parallel};
use crate::portable::shop;

const OWNER: &str = "dbname=shop user=owner";
const STORE: &str = "INSERT INTO ids SELECT FROM generate_series(1, 2000) RETURNING id";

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
    let (server, mut owner) = shop();
    // Four IDs fill a tick of 10 ms.
    let leads = |count| {
        format!(
            "SELECT min(lead), max(lead) FROM (
                 SELECT snowflake_timestamp(snowflake_nextval(layout), layout) - clock_timestamp()
                   FROM generate_series(1, {count}), make_id_layout(tick_ms => 10, sequence_bits => 2) AS layout) AS ids (lead)"
        )
    };
    server.stop_clock(0);
    assert_eq!(owner.text(&leads(404)), "00:00:00|00:00:01");
    cancel_when_waiting(&server, &mut owner, &leads(1), "Timeout");
    server.stop_clock(5);
    assert_eq!(owner.text(&leads(1)), "00:00:00|00:00:00");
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
    // The slow session has read the counter and chosen a tick when it meets this lock.
    owner.run(
        "CREATE FUNCTION idmint.stall(counter regclass, value bigint) RETURNS bigint BEGIN ATOMIC
             SELECT pg_advisory_xact_lock_shared(1) WHERE current_setting('application_name') = 'slow';
             SELECT setval(counter, value);
         END",
    );
    for name in ["search_and_open", "open_next"] {
        let definition =
            owner.text(&format!("SELECT pg_get_functiondef('_idmint.{name}'::regproc)"));
        let set = "setval(recipe.counter";
        assert_eq!(definition.matches(set).count(), 1);
        owner.run(&definition.replace(set, &set.replace("setval", "idmint.stall")));
    }
    let mut slow = server.connect_as(&format!("{OWNER} application_name=slow"));
    let take = "SELECT snowflake_batch(5, make_id_layout(tick_ms => 1000, sequence_bits => 2))";
    let waiting =
        |count| server.connect().int("SELECT count(*) FROM pg_locks WHERE NOT granted") == count;
    let mut ledger = Ledger::default();
    ledger.record([owner.ints(take)]);

    // A tick is opened because the clock has moved on, or because the last one is full.
    for clock_moves in [true, false] {
        let step = |seconds| server.set_clock(if clock_moves { seconds } else { 20.0 });
        owner.run("SELECT pg_advisory_lock(1)");
        step(10.0);
        cancel_when_waiting(&server, &mut slow, take, "Lock");
        ledger.record([owner.ints(take)]);

        step(20.0);
        thread::scope(|scope| {
            let stalled = scope.spawn(|| slow.ints(take));
            eventually("it stalls", || waiting(1));
            let other = scope.spawn(|| server.connect_as(OWNER).ints(take));
            eventually("the other waits or ends", || other.is_finished() || waiting(2));
            // Any role may draw from the counter meanwhile, until it runs over.
            owner.run(
                "SELECT count(nextval('_idmint.counter_1000')) FROM generate_series(1, 1 << 20)",
            );
            owner.run("SELECT pg_advisory_unlock_all()");
            ledger.record([stalled, other].map(|session| session.join().unwrap()));
        });
    }
}

#[test]
fn a_counter_that_runs_over_while_the_clock_is_behind_goes_on_from_its_mark() {
    let (server, mut owner) = shop();
    let take = "SELECT snowflake_batch(100, make_id_layout(node_bits => 2, sequence_bits => 20))";
    let mut ledger = Ledger::default();
    ledger.record([owner.ints(take)]);
    server.set_clock(-60.0);
    // Fifty values before the end of the tick's sequence.
    owner.run("SELECT setval('_idmint.counter_1', last_value | (1048525::bigint << 43)) FROM _idmint.mark_1");
    ledger.record([owner.ints(take)]);
    assert!(owner.holds("last_value >> 43 < 100 FROM _idmint.counter_1"));
}

#[test]
fn a_counter_that_is_in_step_with_the_clock_goes_on_from_its_mark_too() {
    let server = Server::with_clock("");
    server.stop_clock(0);
    let mut owner = server.shop(Edition::Portable);
    owner.run("SELECT idmint_advance(now())");
    let mut millis_at = |second: f64, first: &str| {
        server.stop_clock(second);
        owner.text(&format!(
            "{first}; SELECT to_char(snowflake_timestamp(snowflake_generate()), 'SS.MS')"
        ))
    };
    assert_eq!(millis_at(10.0015, ""), "10.001");
    assert_eq!(millis_at(10.0025, ""), "10.002");
    // This is what a caller leaves who is cancelled while it opens a later tick.
    let raise_mark =
        "DO $$BEGIN PERFORM setval('_idmint.mark_1', last_value + 5) FROM _idmint.mark_1; END$$";
    assert_eq!(millis_at(10.0035, raise_mark), "10.008");
}

#[test]
fn every_kind_of_default_gives_its_layout_s_time_and_node_and_is_recognized() {
    let (server, mut owner) = shop();
    server.stop_clock(0);
    owner.run(
        "SELECT idmint_set_node(3); SET my.node = 6;
         CREATE FUNCTION my_node() RETURNS integer LANGUAGE plpgsql AS 'BEGIN RETURN 4; END'",
    );
    let small =
        "make_id_layout(tick_ms => 100, time_bits => 36, node_bits => 4, sequence_bits => 5)";
    let slow = "make_id_layout('sonyflake', tick_ms => 1000, epoch => '2020-01-01Z')";
    for (default, layout, node) in [
        ("snowflake_nextval()".into(), "'twitter'", 3),
        ("snowflake_generate()".into(), "'twitter'", 3),
        ("sonyflake_generate()".into(), "'sonyflake'", 3),
        ("snowflake_generate(node => 5)".into(), "'twitter'", 5),
        ("snowflake_generate('js53')".into(), "'js53'", 3),
        ("snowflake_generate('mastodon', 0)".into(), "'mastodon'", 0),
        ("snowflake_generate(node => current_setting('my.node')::integer)".into(), "'twitter'", 6),
        ("snowflake_generate('js53', current_setting('my.node')::integer)".into(), "'js53'", 6),
        (
            "sonyflake_generate(node => current_setting('my.node')::integer)".into(),
            "'sonyflake'",
            6,
        ),
        ("snowflake_generate(node => my_node())".into(), "'twitter'", 4),
        (format!("sonyflake_generate({slow}, my_node())"), slow, 4),
        (format!("snowflake_nextval({small})"), small, 3),
        (format!("sonyflake_generate({slow}, 9)"), slow, 9),
    ] {
        owner.run(&format!(
            "DROP TABLE ids; CREATE TABLE ids (id bigint PRIMARY KEY DEFAULT {default});
             INSERT INTO ids SELECT FROM generate_series(1, 40)"
        ));
        assert!(
            owner.holds(&format!(
                "idmint_default_layout('ids', 'id') = {layout} AND bool_and(
                     node = {node} AND time BETWEEN now() AND now() + interval '1 s')
                   FROM ids, snowflake_parts(id, {layout}) AS parts (time, node)"
            )),
            "{default}"
        );
    }
}

#[test]
fn an_advance_reaches_every_length_of_tick_and_a_second_era() {
    let (_server, mut owner) = shop();
    owner.run("SELECT idmint_advance('2100-01-01 00:00:00.001Z')");
    for (tick_ms, negative, time) in
        [(1, "t", "00.001"), (10, "f", "00.01"), (100, "f", "00.1"), (1000, "f", "01")]
    {
        let next = format!(
            "SELECT id < 0, snowflake_timestamp(id, layout)
               FROM make_id_layout(tick_ms => {tick_ms}, era => true) AS layout, snowflake_nextval(layout) AS id"
        );
        assert_eq!(owner.text(&next), format!("{negative}|2100-01-01 00:00:{time}+00"));
    }
}

#[test]
fn a_layout_refuses_a_clock_or_a_counter_that_is_outside_its_times() {
    let (_server, mut owner) = shop();
    let next = |options: &str| format!("SELECT snowflake_nextval(make_id_layout({options}))");
    let future = ["time_bits => 41", "time_bits => 50, node_bits => 1"]
        .map(|widths| next(&format!("epoch => current_date + 3, {widths}")));
    owner.run("SELECT snowflake_nextval(), pg_sleep(0.002)");
    let mark = owner.int("SELECT last_value FROM _idmint.mark_1");
    future.iter().for_each(|early| _ = owner.refused(early, "22008"));
    owner.refused(&next("time_bits => 30"), "22008");
    assert_eq!(owner.int("SELECT last_value FROM _idmint.mark_1"), mark);

    // Now the counter's tick is open and ahead of the clock. 2^27 ms are a day and a half.
    owner.run("SELECT idmint_advance(now() + '1 day')");
    future.iter().for_each(|early| _ = owner.refused(early, "22008"));
    owner.refused(&next("epoch => current_date - 1, time_bits => 27"), "22008");
    owner.run(&next("epoch => current_date - 1, time_bits => 28"));
}

#[test]
fn a_reset_undoes_an_advance_and_a_needless_one_repeats_nothing() {
    let (server, mut owner) = shop();
    server.stop_clock(0);
    let mut ledger = Ledger::default();
    // This burst leads the clock by almost a second.
    ledger.record([owner.ints("SELECT sonyflake_batch(25000)")]);
    owner.run("SELECT idmint_reset_clock()");
    ledger.record([owner.ints("SELECT sonyflake_batch(10)")]);
    owner.run("SELECT idmint_advance('2100-01-01Z'); SELECT idmint_reset_clock()");
    ledger.record([owner.ints("SELECT sonyflake_batch(10)")]);
    assert_eq!(owner.text("SELECT sonyflake_timestamp(sonyflake_generate()) - now()"), "00:00:02");
}

#[test]
fn an_advance_that_was_rolled_back_and_repeated_reaches_a_synchronous_standby() {
    let (mut server, _) = shop();
    let standby = server.synchronous_standby(0.0);
    let mut owner = server.connect_as(OWNER);
    let advance = "SELECT idmint_advance('2040-01-01Z')";
    owner.run(&format!("BEGIN; {advance}; ROLLBACK"));
    owner.run(advance);
    server.stop(Stop::Crash);
    standby.promote();
    assert!(
        standby
            .connect_as(OWNER)
            .holds("snowflake_timestamp(snowflake_generate()) >= '2040-01-01Z'")
    );
}

#[test]
fn a_burst_that_a_crash_made_the_counters_forget_does_not_come_again() {
    let mut server =
        Server::with_clock("wal_writer_delay = 10s\nautovacuum = off\nbgwriter_lru_maxpages = 0");
    server.shop(Edition::Portable);
    for (second, layout) in [(0, "sonyflake"), (10, "{\"tick_ms\": 1000}"), (20, "twitter")] {
        // The clock stands still, as if the server were back at once.
        server.stop_clock(second);
        let mut owner = server.connect_as(OWNER);
        owner.run(&format!("SELECT snowflake_generate('{layout}')"));
        let burst = format!("BEGIN; SELECT max(id) FROM snowflake_batch(600, '{layout}') AS id");
        let last = owner.int(&burst);
        server.stop(Stop::Crash);
        server.resume();
        let next = format!("SELECT snowflake_generate('{layout}')");
        assert!(in_stopped_time(&server, &next, second + 1) > last, "{layout}");
    }
}

#[test]
fn a_role_with_no_grants_can_take_no_lock_that_stalls_the_generators() {
    let server = Server::start("lock_timeout = 2s");
    let mut owner = server.shop(Edition::Portable);
    server.connect().run("CREATE ROLE visitor LOGIN");
    let mut visitor = server.connect_as("dbname=shop user=visitor");
    let names = "SELECT oid::regclass FROM pg_class WHERE relnamespace = '_idmint'::regnamespace";
    visitor.run("BEGIN");
    for name in visitor.text(names).lines() {
        visitor.run(&format!("SELECT pg_advisory_lock(1259, '{name}'::regclass::integer)"));
        for mode in ["ACCESS SHARE", "SHARE UPDATE EXCLUSIVE", "ACCESS EXCLUSIVE"] {
            if visitor.try_text(&format!("SAVEPOINT s; LOCK {name} IN {mode} MODE")).is_err() {
                visitor.run("ROLLBACK TO s");
            }
        }
    }
    visitor.refused("SAVEPOINT s; SELECT _idmint.lock_counter(1)", "42501");
    assert!(owner.holds("snowflake_generate() > 0 AND sonyflake_generate() > 0"));
}

#[test]
fn an_open_transaction_takes_a_new_node_at_once() {
    let server = Server::start("");
    let mut owner = server.shop(Edition::Portable);
    let mut open = server.connect_as("dbname=shop user=owner");
    for (node, layout) in [(1, "twitter"), (2, "discord"), (3, "{\"tick_ms\": 1000}")] {
        let next = format!("SELECT snowflake_node(snowflake_generate('{layout}'), '{layout}')");
        assert_eq!(open.ints(&format!("BEGIN; {next}; {next}")), [node - 1; 2]);
        owner.run(&format!("SELECT idmint_set_node({node})"));
        assert_eq!(open.int(&format!("{next}; COMMIT")), node);
    }
}
