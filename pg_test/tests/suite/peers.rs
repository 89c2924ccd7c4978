//! A publisher that has this server's node is found before the first write.

use std::os::unix::net::UnixListener;

use pg_test::{Server, Session, Stop, bindir, eventually};

use crate::load::meanwhile;

const SHARED: &str = "has this server's idmint node";
const PUBLISHER: &str = "the publisher of subscription s";

fn writer(node: &str) -> Server {
    let server = Server::start(&format!("wal_level = logical\nidmint.node_id = '{node}'"));
    server.connect().run("CREATE PUBLICATION p");
    server
}

fn subscribe(subscriber: &Server, conninfo: &str, options: &str) -> Session {
    let mut session = subscriber.connect();
    session.run(&format!("CREATE SUBSCRIPTION s CONNECTION '{conninfo}' PUBLICATION p {options}"));
    session
}

#[test]
fn a_shared_node_is_told_at_once_and_until_it_is_mended() {
    let (publisher, subscriber) = (writer("7"), writer("0:7"));
    publisher.connect().run(
        "DROP EXTENSION idmint; CREATE SCHEMA \"I D\"; CREATE EXTENSION idmint SCHEMA \"I D\"",
    );
    let mut session = subscribe(&subscriber, &publisher.conninfo(), "");
    assert!(session.was_told(SHARED));
    assert_eq!(session.problems(), format!("error|shared_node|{PUBLISHER}"));

    session.run("ALTER SUBSCRIPTION s DISABLE");
    assert!(!session.was_told(SHARED));
    assert_eq!(session.problems(), "");
    session.run("ALTER SUBSCRIPTION s ENABLE");
    assert!(session.was_told(SHARED));

    publisher.alter("idmint.node_id", "8");
    assert_eq!(session.problems(), "");
}

#[test]
fn a_publisher_without_idmint_is_no_problem_and_one_that_is_down_is() {
    let mut publisher = Server::initdb(bindir(), "wal_level = logical");
    publisher.resume();
    publisher.connect().run("CREATE PUBLICATION p");
    let subscriber = writer("");
    let mut session =
        subscribe(&subscriber, &format!("{} password=hush", publisher.conninfo()), "");
    assert!(!session.was_told("WARNING"));
    assert_eq!(session.problems(), "warning|unset_node|postgres");

    publisher.stop(Stop::Clean);
    session.run("CREATE ROLE watcher LOGIN IN ROLE pg_monitor");
    let mut watcher = subscriber.connect_as("user=watcher");
    assert!(watcher.problems().starts_with(&format!("warning|unreachable_peer|{PUBLISHER}\n")));
    let all = watcher.text("SELECT * FROM idmint_check()");
    assert!(!all.contains("hush") && !all.contains(publisher.host()), "{all}");
}

#[test]
fn a_publisher_that_never_answers_hangs_nothing() {
    let subscriber = writer("7");
    let socket = subscriber.path(".s.PGSQL.5999");
    let _silent = UnixListener::bind(&socket).unwrap();
    std::fs::set_permissions(socket, std::os::unix::fs::PermissionsExt::from_mode(0o777)).unwrap();
    let conninfo = format!("host={} port=5999", subscriber.host());
    // This is how a dump restores a subscription.
    let mut session = subscribe(&subscriber, &conninfo, "WITH (connect = false)");
    assert!(!session.was_told("idmint"));
    session.run("ALTER SUBSCRIPTION s ENABLE");
    assert!(session.was_told("did not tell its idmint node"));

    // A cancel that comes too late meets no statement, and then the statement is run again.
    let (mut admin, pid) = (subscriber.connect(), session.int("SELECT pg_backend_pid()"));
    let cancel = format!(
        "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE pid = {pid} AND wait_event = 'Extension'"
    );
    meanwhile(
        || admin.run(&cancel),
        || {
            eventually("it is cancelled", || {
                session.try_text("ALTER SUBSCRIPTION s SET (binary = true)").is_ok()
                    && session.was_told("could not compare")
            })
        },
    );
    assert!(session.holds("subbinary FROM pg_subscription"));
}

#[test]
#[cfg_attr(not(since16), ignore = "skipped: password_required needs PostgreSQL 16")]
fn a_subscription_that_needs_a_password_is_not_asked_without_one() {
    let (publisher, subscriber) = (writer("7"), writer("7"));
    let mut session =
        subscribe(&subscriber, &format!("{} password=unused", publisher.conninfo()), "");
    session.run("CREATE ROLE app; ALTER SUBSCRIPTION s OWNER TO app");
    assert_eq!(session.problems(), format!("warning|unreachable_peer|{PUBLISHER}"));
}

#[test]
fn a_publisher_that_answers_with_copy_is_given_up() {
    let (publisher, subscriber) = (writer("8"), writer("7"));
    let mut session = subscribe(&subscriber, &publisher.conninfo(), "");
    for copy in ["COPY (SELECT 1) TO stdout", "CREATE TEMP TABLE t (n integer); COPY t FROM stdin"]
    {
        let ask =
            format!("_idmint.ask_peer('{}', false, $$SELECT '{copy}'$$)", publisher.conninfo());
        assert!(session.holds(&format!("{ask} IS NULL")));
    }
}
