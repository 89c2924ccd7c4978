//! More than one server.

use pg_test::{Pooler, Server, Session, Stop, eventually};

use crate::load::{Ledger, Load, in_parallel};

const ORDERS: &str = "CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_nextval())";
const INSERT: &str = "INSERT INTO orders SELECT FROM generate_series(1, 5000)";
const BY_NODE: &str = "SELECT snowflake_node(id), count(*) FROM orders GROUP BY 1 ORDER BY 1";

#[test]
fn a_promoted_standby_whose_clock_is_behind_repeats_nothing() {
    let mut primary = Server::with_clock("");
    let standby = primary.standby(-60.0);
    let mut early = standby.connect();
    early.refused("SELECT sonyflake_nextval()", "25006");
    early.refused("SELECT idmint_advance(now())", "25006");
    assert!(
        early.holds("uuid_timestamp(uuidv7_nextval()) >= objectid_timestamp(objectid_nextval())")
    );
    assert_eq!(early.int("SELECT snowflake_node(4096)"), 1);

    // A clean stop sends all WAL. What an abrupt one loses is the documented limit.
    let load = Load::start(&primary);
    primary.stop(Stop::Clean);
    let mut ledger = Ledger::default();
    ledger.record(load.finish());

    standby.connect().run("SELECT pg_promote(wait => false)");
    eventually("it is promoted", || early.text("SHOW transaction_read_only") == "off");
    ledger.sample(&mut early);
    ledger.sample(&mut standby.connect());
}

#[test]
fn ids_in_commits_that_reached_the_standby_outlive_a_crashed_primary() {
    let mut primary = Server::with_clock("");
    let standby = primary.standby(-60.0);
    let mut survivor = standby.connect();
    primary.connect().run("CREATE TABLE kept AS SELECT sonyflake_batch(5000) AS id");
    eventually("the commit has arrived", || survivor.try_text("TABLE kept").is_ok());
    primary.stop(Stop::Crash);

    survivor.run("SELECT pg_promote(wait => false)");
    eventually("it is promoted", || survivor.text("SHOW transaction_read_only") == "off");
    let mut ledger = Ledger::default();
    ledger.record([survivor.ints("SELECT id FROM kept ORDER BY id")]);
    ledger.sample(&mut survivor);
}

fn writer(node: u32) -> Server {
    let server = Server::start(&format!("wal_level = logical\nidmint.node_id = {node}"));
    server.connect().run(&format!("{ORDERS}; CREATE PUBLICATION orders FOR TABLE orders"));
    server
}

fn subscribe(subscriber: &Server, publisher: &Server, options: &str) {
    subscriber.connect().run(&format!(
        "CREATE SUBSCRIPTION orders CONNECTION '{}' PUBLICATION orders
           WITH (copy_data = false{options})",
        publisher.conninfo()
    ));
}

#[test]
#[cfg_attr(not(since16), ignore = "skipped: replication in both directions needs PostgreSQL 16")]
fn two_writers_that_replicate_to_each_other_never_conflict() {
    let servers = [writer(1), writer(2)];
    subscribe(&servers[0], &servers[1], ", origin = none");
    subscribe(&servers[1], &servers[0], ", origin = none");
    in_parallel(servers.iter().map(Server::connect), |session| session.run(&[INSERT; 4].join(";")));
    for mut session in servers.iter().map(Server::connect) {
        eventually("all rows have arrived", || session.text(BY_NODE) == "1|20000\n2|20000");
    }
}

#[test]
fn ulid_and_typeid_keys_replicate_as_text_and_as_binary() {
    let (publisher, subscriber) = (writer(1), writer(2));
    let [mut source, mut copy] = [&publisher, &subscriber].map(|server| {
        let mut session = server.connect();
        session.run(
            "CREATE TABLE t (u ulid DEFAULT ulid_generate(), t typeid DEFAULT typeid_generate('user'), PRIMARY KEY (u, t));
             ALTER PUBLICATION orders ADD TABLE t",
        );
        session
    });
    subscribe(&subscriber, &publisher, "");
    for binary in [false, true] {
        copy.run(&format!("ALTER SUBSCRIPTION orders SET (binary = {binary})"));
        source.run("INSERT INTO t SELECT FROM generate_series(1, 100); DELETE FROM t WHERE t = (SELECT min(t) FROM t)");
        eventually("both agree", || {
            source.text("TABLE t ORDER BY u") == copy.text("TABLE t ORDER BY u")
        });
    }
}

#[test]
fn a_default_fires_in_an_apply_worker_with_the_subscriber_s_node() {
    let (publisher, subscriber) = (writer(1), writer(2));
    let mut session = subscriber.connect();
    session.run("ALTER TABLE orders ADD received bigint UNIQUE DEFAULT snowflake_nextval()");
    subscribe(&subscriber, &publisher, "");
    publisher.connect().run(INSERT);
    let received = BY_NODE.replace("(id)", "(received)");
    eventually("all rows have arrived", || session.text(&received) == "2|5000");
}

#[test]
fn an_unset_node_in_a_replicated_database_is_reported_once_a_session() {
    let server = Server::start("wal_level = logical");
    let warnings = |session: &mut Session| {
        session.notices();
        session.run("SELECT snowflake_nextval(); SELECT sonyflake_nextval()");
        session.notices().iter().filter(|notice| notice.contains("node_id is not set")).count()
    };
    let subscription = format!(
        "SUBSCRIPTION s CONNECTION '{}' PUBLICATION p WITH (connect = false)",
        server.conninfo()
    );
    for (name, object) in [("publishes", "PUBLICATION p"), ("subscribes", &subscription)] {
        let mut app = server.database_of("app", name);
        assert_eq!(warnings(&mut app), 0);
        server.connect_as(&format!("dbname={name}")).run(&format!("CREATE {object}"));
        assert_eq!([warnings(&mut app), warnings(&mut app)], [1, 0]);
        let mut set = server.connect_as(&format!("dbname={name} options=-cidmint.node_id=0"));
        assert_eq!(warnings(&mut set), 0);
    }
    assert_eq!(warnings(&mut server.connect()), 0);
}

#[test]
fn a_table_sharded_with_postgres_fdw_takes_ids_from_every_server() {
    let servers = [1, 2, 3].map(|node| Server::start(&format!("idmint.node_id = {node}")));
    let mut coordinator = servers[0].connect();
    coordinator.run(
        "CREATE EXTENSION postgres_fdw;
         CREATE TABLE orders (id bigint DEFAULT snowflake_nextval()) PARTITION BY HASH (id)",
    );
    for (i, shard) in servers[1..].iter().enumerate() {
        shard.connect().run(ORDERS);
        coordinator.run(&format!(
            "CREATE SERVER s{i} FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '{}', dbname 'postgres');
             CREATE USER MAPPING FOR postgres SERVER s{i};
             CREATE FOREIGN TABLE shard{i} PARTITION OF orders FOR VALUES WITH (MODULUS 2, REMAINDER {i})
                 SERVER s{i} OPTIONS (table_name 'orders')",
            shard.host()
        ));
    }
    in_parallel(servers.iter().map(Server::connect), |session| session.run(INSERT));
    assert_eq!(coordinator.text(BY_NODE), "1|5000\n2|5000\n3|5000");
    let recent = "SELECT count(DISTINCT id) FROM orders WHERE snowflake_between(id, '2020-01-01Z')";
    assert_eq!(coordinator.int(recent), 15_000);
    let plan = coordinator.text(&format!("EXPLAIN VERBOSE {recent}"));
    assert!(plan.contains("FROM public.orders WHERE ((id >= "), "{plan}");
}

#[test]
fn clients_behind_pgbouncer_in_transaction_mode_get_distinct_rising_ids() {
    let server = Server::start("idmint.node_id = 7");
    let pooler = Pooler::start(&server, "postgres");
    let mut ledger = Ledger::default();
    ledger.record(in_parallel((0..8).map(|_| pooler.connect()), |session| {
        (0..500).map(|_| session.int("SELECT snowflake_nextval()")).collect()
    }));
    assert_eq!(ledger.count(), 4000);
    assert_eq!(pooler.connect().int("SELECT snowflake_node(snowflake_nextval())"), 7);
}

#[test]
fn one_cancel_ends_the_wait_for_an_absent_standby() {
    let server = Server::start("");
    let (mut writer, mut admin) = (server.connect(), server.connect());
    writer.run(ORDERS);
    server.synchronous_standby(0.0).stop(Stop::Clean);
    let waiting = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    for statement in ["INSERT INTO orders DEFAULT VALUES", "SELECT snowflake_nextval()"] {
        std::thread::scope(|scope| {
            let commit = scope.spawn(|| writer.run(statement));
            eventually("it waits", || admin.holds(&format!("count(*) = 1 {waiting}")));
            admin.run(&format!("SELECT pg_cancel_backend(pid) {waiting}"));
            eventually("it has ended", || commit.is_finished());
        });
    }
}

#[test]
fn an_advance_that_is_retried_waits_for_the_standby_and_survives_a_failover() {
    let mut primary = Server::start("");
    let mut standby = primary.synchronous_standby(0.0);
    standby.stop(Stop::Clean);
    let mut session = primary.connect();
    let at = session.text("SELECT quote_literal(now() + '1 hour')");
    session.run(&format!("BEGIN; SELECT idmint_advance({at}); ROLLBACK"));
    std::thread::scope(|scope| {
        scope.spawn(|| session.run(&format!("SELECT idmint_advance({at})")));
        let waits = "count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
        eventually("it waits", || primary.connect().holds(waits));
        standby.resume();
    });
    primary.stop(Stop::Crash);
    standby.promote();
    assert!(standby.connect().holds(&format!("snowflake_timestamp(snowflake_nextval()) >= {at}")));
}

/// What docs/orms.md advises.
#[test]
fn a_subscriber_computes_a_generated_time_or_from_18_on_is_sent_it() {
    const GENERATED: &str = "GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED";
    let table =
        |kind| format!("CREATE TABLE t (id bigint PRIMARY KEY, created_at timestamptz {kind})");
    let cases = [(GENERATED, ""), ("", "WITH (publish_generated_columns = stored)")];
    for (kind, option) in cases.into_iter().take(if pg_test::major() >= 18 { 2 } else { 1 }) {
        let (publisher, subscriber) = (Server::start("wal_level = logical"), Server::start(""));
        let (mut source, mut copy) = (publisher.connect(), subscriber.connect());
        source.run(&format!("{}; CREATE PUBLICATION p FOR TABLE t {option}", table(GENERATED)));
        copy.run(&table(kind));
        copy.run(&format!(
            "CREATE SUBSCRIPTION s CONNECTION '{}' PUBLICATION p",
            publisher.conninfo()
        ));
        for count in 1..=2 {
            source.run("INSERT INTO t VALUES (snowflake_generate())");
            let arrived =
                format!("count(*) = {count} FROM t WHERE created_at = snowflake_timestamp(id)");
            eventually("the row has arrived with its time", || copy.holds(&arrived));
        }
    }
}
