//! Nodes that nobody has to hand out: from Citus, from the host's name, and from an argument.

use pg_test::{Server, Stop};

use crate::citus;
use crate::load::{Ledger, in_parallel};

const STATUS: &str = "SELECT node, node_source FROM idmint_status WHERE layout = 'twitter'";
const NODE: &str = "SELECT snowflake_node(snowflake_nextval())";

#[test]
fn an_unset_node_is_the_citus_group_and_follows_it() {
    let server = Server::start("allow_system_table_mods = on");
    let mut session = server.connect();
    assert_eq!(session.int(NODE), 0);
    // A stand-in for Citus's table, whose trigger tells other sessions as the ALTER does here.
    session.run("CREATE TABLE pg_catalog.pg_dist_local_group AS SELECT 0 AS groupid");
    for group in [0, 3] {
        server.connect().run(&format!(
            "UPDATE pg_dist_local_group SET groupid = {group}; ALTER TABLE pg_dist_local_group SET (fillfactor = 90)"
        ));
        assert_eq!(session.int(NODE), group);
        assert_eq!(session.text(STATUS), format!("{group}|citus"));
    }
    assert_eq!(session.int(&format!("SET idmint.node_id = 9; {NODE}")), 9);
    assert!(session.notices().is_empty());

    session.run("ALTER DATABASE postgres SET idmint.node_id = 5");
    let mut later = server.connect();
    assert_eq!(later.int(NODE), 5);
    assert!(later.was_told("set for a database or role in a Citus cluster"));
}

#[test]
#[cfg_attr(not(citus), ignore = "skipped: this PostgreSQL has no citus")]
fn a_citus_cluster_repeats_nothing_with_no_node_set() {
    let (servers, late) = (citus::cluster(""), citus::server(""));
    let mut coordinator = servers[0].connect();
    coordinator.run(
        "CREATE TABLE source AS SELECT generate_series(1, 400000) AS tenant;
         CREATE TABLE orders (id bigint DEFAULT snowflake_nextval(), tenant integer, at date)",
    );
    coordinator.run("SELECT create_distributed_table(t, 'tenant') FROM unnest('{source, orders}'::regclass[]) AS t");
    coordinator.run("INSERT INTO orders (tenant) TABLE source");
    coordinator.run("COPY orders (tenant) FROM PROGRAM 'seq 100000'");

    // This session knew its server before that had joined.
    let mut newcomer = late.connect();
    assert_eq!(newcomer.int(&format!("CREATE EXTENSION idmint; {NODE}")), 0);
    citus::add_worker(&mut coordinator, &late);
    let sessions = servers.iter().map(Server::connect).chain([newcomer]);
    in_parallel(sessions, |s| {
        s.run("INSERT INTO orders (tenant) SELECT generate_series(1, 50000)")
    });
    let counts =
        "SELECT count(*), count(DISTINCT id), count(DISTINCT snowflake_node(id)) FROM orders";
    assert_eq!(coordinator.text(counts), "700000|700000|4");
    let recent =
        "SELECT count(*) FROM orders WHERE snowflake_timestamp(id) > now() - interval '1 hour'";
    assert_eq!(coordinator.int(recent), 700_000);
    let newest = "SELECT snowflake_timestamp(id) FROM orders ORDER BY 1 DESC LIMIT 1";
    assert_eq!(
        coordinator.text(newest),
        coordinator.text("SELECT snowflake_timestamp(max(id)) FROM orders")
    );
    let unread = "warning|not_checked|public.orders.id";
    assert_eq!(coordinator.problems(), unread);
    coordinator.refused("CALL idmint_backfill('orders', 'id', 'at')", "0A000");

    servers[2].alter("idmint.node_id", "0");
    assert_eq!(
        coordinator.problems(),
        format!("error|shared_node|Citus server {}:5432\n{unread}", servers[2].host())
    );

    coordinator.run("INSERT INTO orders VALUES (snowflake_make(now() + '1 hour', 0, 0), 1)");
    coordinator.run("SELECT idmint_advance()");
    assert!(coordinator.holds("snowflake_generate() > (SELECT max(id) FROM orders)"));
}

#[test]
fn hostname_gives_the_number_that_ends_the_host_s_name() {
    let mut server = Server::start("");
    let mut on_host = |name: &str, node: &str| {
        server.stop(Stop::Clean);
        server.configure(&format!("idmint.node_id = '{node}'"));
        server.environment =
            vec![("LD_PRELOAD", "libnss_wrapper.so".into()), ("NSS_WRAPPER_HOSTNAME", name.into())];
        server.resume();
        server.connect()
    };
    assert_eq!(on_host("db-12.db.shop2", "hostname").int(NODE), 12);
    assert_eq!(on_host("db-12", " 3:HostName ").int(NODE), 3 * 32 + 12);
    let mut session = on_host("primary.dc1", "hostname");
    assert!(session.refused(NODE, "22P02").detail().unwrap().contains("\"primary\""));
    assert_eq!(session.problems(), "error|invalid_node|idmint.node_id");
}

#[test]
fn a_node_given_as_an_argument_has_the_same_promises() {
    let mut server = Server::with_clock("idmint.node_id = 1");
    let mut session = server.connect();
    session.run("SELECT idmint_define_layout('shard', 'instagram')");
    assert_eq!(
        session.text(
            "SELECT snowflake_node(snowflake_generate(node => 7)), sonyflake_node(sonyflake_generate()),
                    shard_node(shard_generate(8191)), shard_node(shard_generate()), snowflake_generate(NULL)"
        ),
        "7|1|8191|1|"
    );
    for node in [-1, 1024] {
        session.refused(&format!("SELECT snowflake_generate(node => {node})"), "22023");
    }
    let mut ledger = Ledger::default();
    for offset in [-30.0, -60.0] {
        ledger.record(in_parallel([server.connect(), server.connect()], |session| {
            session.ints(
                "SELECT id FROM generate_series(1, 6000) AS n, sonyflake_generate(node => 5 + n % 2 * 16) AS id
                  WHERE sonyflake_node(id) = 5",
            )
        }));
        server.restart(Stop::Crash, offset);
    }
    assert_eq!(ledger.count(), 12_000);
}

#[test]
fn the_status_shows_custom_layouts_that_are_in_use() {
    let server = Server::start("");
    let custom = "SELECT ids_per_second FROM idmint_status WHERE layout LIKE '{%'";
    assert_eq!(server.connect().text(custom), "");
    server.connect().run("SELECT snowflake_nextval(make_id_layout(sequence_bits => 3))");
    assert_eq!(server.connect().text(custom), "8000");
}
