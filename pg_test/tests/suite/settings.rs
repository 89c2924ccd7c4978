//! The node must be the configured one, or generators must fail.

use pg_test::{Server, Session, eventually};

const NODE: &str = "SELECT snowflake_node(snowflake_nextval())";

fn reload(server: &Server, session: &mut Session, node: &str) {
    server.configure(&format!("idmint.node_id = '{node}'"));
    session.run("SELECT pg_reload_conf()");
    eventually("the session has reloaded", || session.text("SHOW idmint.node_id") == node);
}

#[test]
fn the_node_comes_from_the_server_the_database_the_role_or_the_session() {
    let server = Server::start("idmint.node_id = 1");
    let mut app = server.database_of("app", "shop");
    assert_eq!(app.int(NODE), 1);
    app.refused("SET idmint.node_id = 9", "42501");

    let mut admin = server.connect();
    for (node, change) in [(2, "ALTER DATABASE shop"), (3, "ALTER ROLE app")] {
        admin.run(&format!("{change} SET idmint.node_id = {node}"));
        assert_eq!(server.connect_as("dbname=shop user=app").int(NODE), node);
    }
    assert_eq!(
        admin.ints(&format!("BEGIN; SET idmint.node_id = 4; {NODE}; ROLLBACK; {NODE}")),
        [4, 1]
    );
    reload(&server, &mut admin, "5");
    assert_eq!(
        admin.text("SELECT node, node_source FROM idmint_status LIMIT 1"),
        "5|configuration file"
    );
}

#[test]
fn a_library_first_loaded_in_a_parallel_query_keeps_the_node() {
    let server =
        Server::start("idmint.node_id = 7\nparallel_setup_cost = 0\nparallel_tuple_cost = 0");
    // The function's body is first looked at while the query runs.
    server.connect().run(
        "CREATE TABLE n AS SELECT generate_series(1, 500000) AS n;
         CREATE FUNCTION late(n integer) RETURNS integer PARALLEL SAFE LANGUAGE plpgsql
             AS 'BEGIN RETURN snowflake_node(n); END'",
    );
    let mut session = server.connect();
    let query = "SELECT max(late(n)) FROM n";
    assert!(session.text(&format!("EXPLAIN {query}")).contains("Gather"));
    assert!(!session.holds("EXISTS (SELECT FROM pg_settings WHERE name = 'idmint.max_drift')"));
    session.run(query);
    assert_eq!(session.int(NODE), 7);
}

#[test]
fn an_invalid_node_in_the_configuration_stops_generators_until_it_is_mended() {
    for preload in ["", "shared_preload_libraries = idmint"] {
        let server = Server::start(&format!("{preload}\nidmint.node_id = 'seven'"));
        let mut session = server.connect();
        assert!(session.refused(NODE, "22P02").message().contains("seven"));
        assert_eq!(
            session.text("SELECT DISTINCT node, node_source FROM idmint_status"),
            "|invalid"
        );
        assert!(session.holds("uuid_version(uuidv7_nextval()) = 7"));
        reload(&server, &mut session, "7");
        assert_eq!(session.int(NODE), 7);
        reload(&server, &mut session, "7:");
        session.refused(NODE, "22P02");
    }
}

#[test]
fn an_invalid_limit_in_the_configuration_is_not_taken_for_the_default() {
    let server = Server::start("idmint.max_clock_regression = 'none'");
    let error = server.connect().refused(NODE, "55000");
    assert!(error.message().contains("idmint.max_clock_regression"));
}

#[test]
fn a_user_cannot_shake_off_a_setting_through_connection_options() {
    let server = Server::start("idmint.node_id = 7\nidmint.max_clock_regression = 0");
    server.database_of("app", "shop");
    for option in ["node_id=9", "node_id=", "NODE_ID=0", "max_clock_regression=-1"] {
        let mut app = server.connect_as(&format!("dbname=shop user=app options=-cidmint.{option}"));
        app.refused(NODE, "55000");
    }
    assert_eq!(server.connect_as("options=-cidmint.node_id=9").int(NODE), 9);
}

#[test]
fn a_placeholder_that_a_user_sets_before_the_library_loads_is_not_believed() {
    let server = Server::start("idmint.node_id = 7");
    server.database_of("app", "shop");
    let mut app = server.connect_as("dbname=shop user=app");
    app.run("SET idmint.node_id = 9");
    assert_eq!(app.int(NODE), 7);
}

#[test]
fn alter_system_checks_the_node_once_the_library_is_loaded() {
    let server = Server::start("");
    let mut admin = server.connect();
    admin.run("LOAD 'idmint'");
    admin.refused("ALTER SYSTEM SET idmint.node_id = 'seven'", "22023");
    admin.run("ALTER SYSTEM SET idmint.node_id = '3:7'");
    admin.run("SELECT pg_reload_conf()");
    eventually("the node has changed", || admin.int(NODE) == 3 * 32 + 7);
}

#[test]
fn an_ordinary_role_s_set_before_the_library_is_loaded_harms_no_later_client() {
    let server = Server::start("idmint.node_id = 7");
    server.database_of("app", "shop");
    for clean_up in ["SELECT", "DISCARD ALL"] {
        let mut backend = server.connect_as("dbname=shop user=app");
        backend.run("SET idmint.node_id = 9");
        assert_eq!(backend.int(NODE), 7);
        backend.run(clean_up);
        assert_eq!(backend.int(NODE), 7);
    }
}
