//! The watermark of the whole server, and what it withstands.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::thread;

use pg_test::{Server, Stop, eventually};

use crate::load::Ledger;

const FILE: &str = "data/idmint.watermark";
const LEAD: &str =
    "SELECT extract(epoch FROM sonyflake_timestamp(sonyflake_nextval()) - clock_timestamp())";

fn restart(server: &mut Server) {
    server.stop(Stop::Clean);
    server.resume();
}

#[test]
fn after_a_restart_one_database_repeats_no_id_of_another() {
    let mut server = Server::with_clock("");
    server.database_of("app", "shop");
    let mut ledger = Ledger::default();
    for (how, offset, [before, after]) in
        [(Stop::Clean, 0.0, ["postgres", "shop"]), (Stop::Crash, -30.0, ["shop", "postgres"])]
    {
        let mut busy = server.connect_as(&format!("dbname={before}"));
        ledger.record([busy.ints("SELECT sonyflake_batch(30000)")]);
        server.restart(how, offset);
        ledger.sample(&mut server.connect_as(&format!("dbname={after}")));
    }
}

#[test]
fn an_advance_holds_in_every_database_after_a_restart() {
    let mut server = Server::start("");
    server.database_of("app", "shop");
    server.connect().run("SELECT idmint_advance(now() + interval '1 hour')");
    restart(&mut server);
    assert!(server.connect_as("dbname=shop").holds(&format!("({LEAD}) > 3500")));
}

#[test]
fn setting_the_sequence_back_repeats_nothing() {
    let mut server = Server::with_clock("");
    let mut ledger = Ledger::default();
    ledger.sample(&mut server.connect());
    server.connect().run("ALTER SEQUENCE idmint_watermark RESTART");
    server.restart(Stop::Clean, -30.0);
    ledger.sample(&mut server.connect());
}

#[test]
#[cfg_attr(not(pglogical), ignore = "skipped: this PostgreSQL has no pglogical")]
fn an_older_watermark_that_pglogical_copies_is_reported_and_repeats_nothing() {
    let [provider, mut subscriber] = [1, 2].map(|node| {
        let server = Server::with_clock(&format!(
            "shared_preload_libraries = pglogical\nwal_level = logical\nidmint.node_id = {node}"
        ));
        // Newer minor releases let only listed plugins decode the WAL.
        if server.connect().try_text("SHOW output_plugin_libraries").is_ok() {
            server.alter("output_plugin_libraries", "pglogical_output");
        }
        let create = format!("SELECT pglogical.create_node('n{node}', '{}')", server.conninfo());
        server.connect().run(&format!("CREATE EXTENSION pglogical; {create}"));
        server
    });
    let mut source = provider.connect();
    assert_eq!(source.problems(), "");
    source.run("SELECT snowflake_nextval(), pglogical.replication_set_add_all_sequences('default', '{public}')");
    assert_eq!(source.problems(), "warning|watermark_replicated|public.idmint_watermark");

    let (mut ledger, mut copy) = (Ledger::default(), subscriber.connect());
    subscriber.set_clock(600.0);
    ledger.sample(&mut copy);
    let own = copy.int("SELECT last_value FROM idmint_watermark");
    subscriber.set_clock(0.0);
    copy.run(&format!("SELECT pglogical.create_subscription('s', '{}')", provider.conninfo()));
    eventually("the watermark is set back", || {
        source.run("SELECT pglogical.synchronize_sequence('idmint_watermark')");
        copy.int("SELECT last_value FROM idmint_watermark") < own
    });
    subscriber.restart(Stop::Clean, 0.0);
    ledger.sample(&mut subscriber.connect());
}

#[test]
fn quick_restarts_do_not_add_up_and_a_needless_reset_repeats_nothing() {
    let mut server = Server::start("");
    let mut ledger = Ledger::default();
    for _ in 0..4 {
        ledger.record([server.connect().ints("SELECT sonyflake_batch(10)")]);
        restart(&mut server);
    }
    let mut session = server.connect();
    assert!(session.holds(&format!("({LEAD}) <= 3")));
    ledger.sample(&mut session);
    session.run("SELECT idmint_reset_clock()");
    assert!(session.was_told("does not reach other databases"));
    ledger.sample(&mut session);
    restart(&mut server);
    ledger.sample(&mut server.connect());
}

#[test]
fn a_transaction_that_wrote_nothing_waits_until_the_standby_has_its_watermark() {
    let mut primary = Server::with_clock("");
    let mut standby = primary.synchronous_standby(-30.0);
    standby.stop(Stop::Clean);
    let mut ledger = Ledger::default();
    let waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    thread::scope(|scope| {
        // The first renews the watermark, and so has written. The second finds it renewed.
        let takers =
            [(1, "SELECT idmint_advance(now() + '20 s')"), (2, "SELECT sonyflake_batch(2000)")]
                .map(|(count, sql)| {
                    let mut session = primary.connect();
                    let taker = scope.spawn(move || session.text(sql));
                    eventually("it waits", || {
                        taker.is_finished() || primary.connect().int(waiting) == count
                    });
                    assert!(!taker.is_finished(), "acknowledged without the standby: {sql}");
                    taker
                });
        standby.resume();
        let [_, ids] = takers.map(|taker| taker.join().unwrap());
        ledger.record([ids.lines().map(|id| id.parse().unwrap()).collect()]);
    });
    primary.stop(Stop::Crash);
    standby.promote();
    ledger.sample(&mut standby.connect());
}

#[test]
fn a_damaged_file_is_reported_and_the_sequence_takes_over() {
    let mut server = Server::with_clock("");
    let mut ledger = Ledger::default();
    for (round, damage) in [&[][..], &[7; 16], &[0; 5]].into_iter().enumerate() {
        ledger.sample(&mut server.connect());
        server.restart(Stop::Crash, 10.0 * round as f64 - 10.0);
        fs::write(server.path(FILE), damage).unwrap();
        let mut session = server.connect();
        assert!(session.problems().contains("error|watermark_damaged|file idmint.watermark"));
        ledger.sample(&mut session);
        assert!(session.was_told("is damaged"));
        assert!(!session.problems().contains("watermark_damaged"));
    }
}

#[test]
fn a_file_that_cannot_be_written_stops_generators_until_it_is_mended() {
    let server = Server::with_clock("");
    let (mut ledger, mut session) = (Ledger::default(), server.connect());
    let allow = |mode| fs::set_permissions(server.path(FILE), fs::Permissions::from_mode(mode));
    ledger.sample(&mut session);
    allow(0o400).unwrap();
    server.set_clock(30.0);
    session.refused("SELECT sonyflake_nextval()", "58030");
    assert_eq!(session.problems(), "error|watermark_damaged|file idmint.watermark");
    allow(0o600).unwrap();
    ledger.sample(&mut session);
}

#[test]
#[cfg_attr(since17, ignore = "skipped: from PostgreSQL 17 on, idmint needs no spare memory")]
fn generators_work_after_the_lock_table_has_taken_all_spare_memory() {
    let mut server = Server::start("max_connections = 20");
    let mut ledger = Ledger::default();
    for _ in 0..2 {
        restart(&mut server);
        let mut first = server.connect();
        first.refused("SELECT pg_advisory_xact_lock(generate_series(1, 10000000))", "53200");
        for _ in 0..2 {
            ledger.sample(&mut first);
            ledger.sample(&mut server.connect());
        }
        assert_eq!(first.text("SELECT name FROM pg_shmem_allocations WHERE name = 'idmint 1'"), "");
    }
}

#[test]
fn a_generator_that_waited_for_drop_extension_gets_a_proper_error() {
    let server = Server::start("");
    let (mut dropper, mut session) = (server.connect(), server.connect());
    dropper.run("BEGIN; DROP EXTENSION idmint");
    thread::scope(|scope| {
        scope.spawn(|| session.refused("SELECT snowflake_nextval()", "42P01"));
        eventually("it waits", || dropper.holds("count(*) = 1 FROM pg_locks WHERE NOT granted"));
        dropper.run("COMMIT");
    });
}

#[test]
fn a_busy_database_writes_its_watermark_once_a_second() {
    let server = Server::with_clock("");
    let mut session = server.connect();
    let calls = "SELECT pg_sequence_last_value('idmint_watermark')
                   FROM (SELECT snowflake_nextval() FROM generate_series(1, 10000)) AS calls";
    let mut stored = Vec::new();
    for second in 0..5 {
        server.stop_clock(second);
        stored.extend(session.ints(calls));
    }
    stored.dedup();
    assert_eq!(stored.len(), 5);
}
