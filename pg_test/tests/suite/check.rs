//! `idmint_check()` and `idmint_advance()` on one server.

use pg_test::{Edition, Server, Session, both_editions};

/// A superuser's session for the extension, the installer's for the other edition, and a monitor's.
fn sessions(server: &Server, edition: Edition) -> (Session, Session) {
    let owner = server.shop(edition);
    server.connect().run("CREATE ROLE watcher LOGIN IN ROLE pg_monitor");
    let admin = if edition == Edition::Native { server.connect_as("dbname=shop") } else { owner };
    (admin, server.connect_as("dbname=shop user=watcher"))
}

fn ids_from_a_restore_are_reported_until_one_call_passes_them(edition: Edition) {
    let server = Server::start("idmint.node_id = 3");
    let (mut admin, mut watcher) = sessions(&server, edition);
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

    assert!(watcher.text("SELECT hint FROM idmint_check()").contains("in every "));

    watcher.refused("SELECT idmint_advance()", "42501");
    admin.run("GRANT EXECUTE ON FUNCTION idmint_advance(), idmint_advance(timestamptz), idmint_reset_clock() TO watcher");
    admin.run("INSERT INTO loose VALUES (snowflake_make(now() + '2 days', 3, 0))");
    assert!(watcher.refused("SELECT idmint_advance()", "55000").message().contains("public.loose"));
    admin.run("TRUNCATE loose");
    assert!(watcher.holds("idmint_advance() - now() BETWEEN '59 min' AND '61 min'"));
    assert!(admin.int("SELECT acme_generate()") > ahead);
    let granted = if edition == Edition::Native { "" } else { "\nwarning|counter_exposed|watcher" };
    assert_eq!(watcher.problems(), format!("warning|clock_lead|the counters{granted}"));
    admin.run("DELETE FROM orders WHERE acme_timestamp(id) > now()");
    watcher.run("SELECT idmint_reset_clock(), idmint_advance(now())");
    assert_eq!(watcher.problems(), granted.trim_start());
}

fn what_is_running_out_is_reported_in_time(edition: Edition) {
    let server = Server::start("");
    let (mut admin, mut watcher) = sessions(&server, edition);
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
    assert_eq!(standby.connect_as("dbname=shop").problems(), expected.join("\n"));
}

fn the_check_runs_no_owner_s_code_waits_for_no_lock_and_changes_nothing(edition: Edition) {
    let server = Server::start("");
    server.shop(edition).run("GRANT ALL ON SCHEMA public TO PUBLIC");
    server.connect().run("CREATE ROLE other LOGIN");
    let mut owner = server.connect_as("dbname=shop user=other");
    owner.run("ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO owner");
    owner.run(
        "CREATE FUNCTION trap() RETURNS id_layout IMMUTABLE LANGUAGE plpgsql AS
             $$ BEGIN IF session_user <> 'other' THEN RAISE 'it ran'; END IF; RETURN 'twitter'; END $$;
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
    let unread = ["a.id", "c.n"].map(|column| format!("warning|not_checked|public.{column}"));
    assert!(admin.problems().lines().all(|line| line.starts_with("warning|not_checked|")));
    assert!(unread.iter().all(|line| admin.problems().contains(line)));
    assert!(admin.holds("pg_current_xact_id_if_assigned() IS NULL"));
    assert!(edition == Edition::Portable || admin.holds("NOT is_called FROM idmint_watermark"));
}

fn a_reference_that_is_too_narrow_and_a_reader_of_another_layout_are_reported(edition: Edition) {
    let server = Server::start("");
    let (mut admin, _) = sessions(&server, edition);
    admin.run(
        "SET LOCAL check_function_bodies = off;
         CREATE TABLE counted (id bigserial PRIMARY KEY); SELECT setval('counted_id_seq', 2100000000);
         CREATE TABLE young (id bigserial PRIMARY KEY);
         CREATE TABLE minted (id bigint PRIMARY KEY DEFAULT snowflake_generate('js53'),
                              created_at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED,
                              fine timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id, 'js53')) STORED);
         CREATE INDEX by_node ON minted (sonyflake_node(id));
         CREATE TABLE extra (id bigint PRIMARY KEY REFERENCES minted);
         CREATE TABLE child (a integer REFERENCES counted, b integer REFERENCES extra, c integer REFERENCES young, d bigint REFERENCES minted);
         CREATE INDEX ON minted (created_at); CREATE INDEX ON minted (fine);
         SELECT idmint_define_layout('acme', 'js53'), idmint_define_layout('other', 'discord');
         CREATE INDEX agrees ON minted (acme_node(id), snowflake_sequence(id, acme_layout()));
         CREATE INDEX differs ON minted (id) WHERE other_node(id) = 1",
    );
    let expected = [
        "error|layout_mismatch|public.by_node",
        "error|layout_mismatch|public.differs",
        "error|layout_mismatch|public.minted.created_at",
        "error|narrow_reference|public.child.a",
        "error|narrow_reference|public.child.b",
    ];
    assert_eq!(admin.problems(), expected.join("\n"));
}

#[test]
fn a_time_column_that_the_key_does_not_serve_is_reported() {
    let server = Server::start("");
    let mut admin = server.connect();
    let columns = [
        ("fine timestamp(3)", "snowflake_timestamp(id) AT TIME ZONE 'UTC'"),
        ("named timestamptz", "acme_timestamp(id)"),
        ("checked timestamptz", "uuid_timestamp(v7)"),
        ("unrelated timestamptz", "to_timestamp(id)"),
        ("indexed date", "snowflake_timestamp(id) AT TIME ZONE 'Asia/Tokyo'"),
        ("local date", "snowflake_timestamp(id) AT TIME ZONE 'Asia/Tokyo'"),
        ("hidden timestamptz", "hide(id)"),
        ("unchecked timestamptz", "uuid_timestamp(other)"),
    ]
    .map(|(column, time)| format!("{column} GENERATED ALWAYS AS ({time}) STORED"));
    admin.run(&format!(
        "SELECT idmint_define_layout('acme', 'js53');
         CREATE FUNCTION hide(id bigint) RETURNS timestamptz IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN snowflake_timestamp(id); END';
         CREATE TABLE t (id bigint PRIMARY KEY, v7 uuid CHECK (uuid_version(v7) = 7), other uuid, {});
         CREATE INDEX ON t (indexed)",
        columns.join(", ")
    ));
    let unserved = "SELECT string_agg(split_part(object, '.', 3), ' ') FROM idmint_check() WHERE problem = 'time_not_served'";
    assert_eq!(admin.text(unserved), "checked fine hidden local named unchecked");
    admin.run("ALTER DATABASE postgres SET session_preload_libraries = auto_explain, idmint");
    assert_eq!(admin.text(unserved), "hidden local unchecked");
}

fn ids_that_only_a_query_can_see_are_passed_or_named(edition: Edition) {
    let server = Server::start("");
    server.shop(edition);
    let (mut admin, host) = (server.connect_as("dbname=shop"), server.host());
    admin.run("ALTER ROLE owner SUPERUSER; SET ROLE owner");
    admin.run(&format!(
        "CREATE EXTENSION postgres_fdw; CREATE SERVER there FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '{host}', dbname 'shop');
         CREATE TABLE remote AS SELECT snowflake_make(now() + '1 hour', 0, 0) AS id;
         CREATE FOREIGN TABLE far (id bigint DEFAULT snowflake_generate()) SERVER there OPTIONS (table_name 'remote')"
    ));
    assert_eq!(admin.problems(), "warning|not_checked|public.far.id");
    assert!(admin.refused("SELECT idmint_advance()", "42704").message().contains("public.far"));
    admin.run("CREATE USER MAPPING FOR owner SERVER there; SELECT idmint_advance()");
    assert!(admin.holds("snowflake_generate() > id FROM remote"));
}

both_editions!(
    ids_from_a_restore_are_reported_until_one_call_passes_them,
    what_is_running_out_is_reported_in_time,
    the_check_runs_no_owner_s_code_waits_for_no_lock_and_changes_nothing,
    a_reference_that_is_too_narrow_and_a_reader_of_another_layout_are_reported,
    ids_that_only_a_query_can_see_are_passed_or_named,
);
