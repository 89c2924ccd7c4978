//! `idmint_check()` and `idmint_advance()` on one server.

use pg_test::{Server, Session};

fn watcher(server: &Server) -> Session {
    server.connect().run("CREATE ROLE watcher LOGIN IN ROLE pg_monitor");
    server.connect_as("user=watcher")
}

#[test]
fn ids_from_a_restore_are_reported_until_one_call_passes_them() {
    let server = Server::start("idmint.node_id = 3");
    let (mut admin, mut watcher) = (server.connect(), watcher(&server));
    admin.run(
        "SELECT idmint_define_layout('acme', 'sonyflake_v2');
         CREATE TABLE orders (id snowflake PRIMARY KEY DEFAULT acme_generate());
         CREATE TABLE loose (id bigint DEFAULT snowflake_nextval());
         INSERT INTO orders SELECT FROM generate_series(1, 20000);
         INSERT INTO orders VALUES (acme_make(now() + '2 hours', 4, 0))",
    );
    assert_eq!(watcher.problems(), "");
    let ahead =
        admin.int("INSERT INTO orders VALUES (acme_make(now() + '1 hour', 3, 0)) RETURNING id");
    assert_eq!(watcher.problems(), "error|ids_ahead|public.orders.id");
    assert!(!watcher.text("SELECT * FROM idmint_check()").contains(&ahead.to_string()));

    watcher.refused("SELECT idmint_advance()", "42501");
    admin.run("GRANT EXECUTE ON FUNCTION idmint_advance(), idmint_advance(timestamptz), idmint_reset_clock() TO watcher");
    admin.run("INSERT INTO loose VALUES (snowflake_make(now() + '2 days', 3, 0))");
    assert!(watcher.refused("SELECT idmint_advance()", "55000").message().contains("public.loose"));
    admin.run("TRUNCATE loose");
    assert!(watcher.holds("idmint_advance() > now() + '119 min'"));
    assert!(admin.holds("acme_generate() > max(id) FROM orders"));
    assert_eq!(watcher.problems(), "warning|clock_lead|the counters");
    watcher.run("SELECT idmint_reset_clock(), idmint_advance(now())");
    assert_eq!(watcher.problems(), "error|ids_ahead|public.orders.id");
}

#[test]
fn what_is_running_out_is_reported_in_time() {
    let server = Server::start("");
    let (mut admin, mut watcher) = (server.connect(), watcher(&server));
    admin.run(
        "SELECT idmint_define_layout('short', make_id_layout(epoch => now() - interval '1 year', time_bits => 37));
         CREATE TABLE brief (id bigint DEFAULT short_nextval());
         CREATE TABLE half (id serial); SELECT setval('half_id_seq', 1100000000);
         CREATE TABLE most (id smallint GENERATED ALWAYS AS IDENTITY (START 25000)); INSERT INTO most DEFAULT VALUES;
         CREATE TABLE all_but (id serial); SELECT setval('all_but_id_seq', 2100000000);
         CREATE TABLE ample (id uuid) PARTITION BY RANGE (id);
         CREATE TABLE ending (id bigint DEFAULT snowflake_nextval()) PARTITION BY RANGE (id);
         CREATE TABLE ended (id objectid) PARTITION BY RANGE (id);
         SELECT idmint_create_partitions('ample', now(), now() + '2 months', '1 month');
         SELECT idmint_create_partitions('ending', now(), now() + '1 ms', '12 months');
         SELECT idmint_create_partitions('ended', '2020-01-01', '2020-01-03', '1 day')",
    );
    let expected = [
        "error|key_overflow|public.all_but.id",
        "error|partitions_ending|public.ended",
        "warning|key_overflow|public.most.id",
        "warning|layout_ending|public.brief.id",
        "warning|partitions_ending|public.ending",
    ];
    assert_eq!(watcher.problems(), expected.join("\n"));
    assert!(watcher.holds("bool_and(detail <> '' AND hint <> '') FROM idmint_check()"));

    let standby = server.standby(0.0);
    assert_eq!(standby.connect().problems(), expected.join("\n"));
}

#[test]
fn the_check_runs_no_owner_s_code_waits_for_no_lock_and_changes_nothing() {
    let server = Server::start("");
    let mut owner = server.database_of("owner", "shop");
    owner.run(
        "CREATE FUNCTION trap() RETURNS id_layout IMMUTABLE LANGUAGE plpgsql AS
             $$ BEGIN IF session_user <> 'owner' THEN RAISE 'it ran'; END IF; RETURN 'twitter'; END $$;
         CREATE TABLE a (id bigint PRIMARY KEY DEFAULT snowflake_nextval(trap())) PARTITION BY RANGE (id);
         CREATE TABLE b (id bigint PRIMARY KEY DEFAULT snowflake_nextval(), n serial);
         CREATE INDEX ON b (snowflake_node(id, trap()));
         CREATE TABLE c (id bigint PRIMARY KEY DEFAULT snowflake_nextval(), n serial) PARTITION BY RANGE (id);
         SELECT idmint_create_partitions('c', now(), now() + '3 days', '1 day')",
    );
    owner.refused("SELECT idmint_check()", "42501");
    owner.run("BEGIN; LOCK TABLE c; ALTER SEQUENCE c_n_seq RESTART");
    let mut admin = server.connect_as("dbname=shop");
    admin.run("SET lock_timeout = '1s'; BEGIN");
    assert_eq!(admin.problems(), "");
    assert!(
        admin.holds(
            "pg_current_xact_id_if_assigned() IS NULL AND NOT is_called FROM idmint_watermark"
        )
    );
}
