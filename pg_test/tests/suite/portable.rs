//! The SQL-only edition, as an owner installs it and others use it.

use pg_test::{Server, Session, output};

/// A server whose clock can be moved, with a table whose ticks fill easily.
pub fn shop() -> (Server, Session) {
    // A timeout's signal handler can get the real time from libfaketime, and fire at once.
    let server = Server::with_clock("wal_writer_delay = 10s\nlock_timeout = 0");
    let mut owner = server.portable_database_of("owner", "shop", "idmint");
    owner.run("CREATE TABLE ids (id bigint PRIMARY KEY DEFAULT sonyflake_nextval())");
    (server, owner)
}

#[test]
fn an_owner_installs_it_twice_and_an_application_needs_only_its_tables() {
    let server = Server::start("");
    server.connect().run("CREATE ROLE app LOGIN");
    let mut owner = server.empty_database_of("owner", "shop");
    std::fs::write(server.path("idmint-portable.sql"), pg_test::portable_script()).unwrap();
    owner.run(
        r#"CREATE SCHEMA "100% IDs"; ALTER DEFAULT PRIVILEGES GRANT ALL ON SCHEMAS TO app; ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO app;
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
        "setval('_idmint.counter_1', 1)",
        "nextval('_idmint.mark_1')",
        "idmint_advance(now())",
        "idmint_advance()",
    ] {
        app.refused(&format!("SELECT {forbidden}"), "42501");
    }
    app.refused("CREATE TABLE _idmint.mine ()", "42501");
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
fn the_generator_s_own_rights_run_nothing_from_the_caller_s_search_path() {
    let (server, mut owner) = shop();
    server.connect().run("CREATE ROLE app LOGIN");
    owner.run("GRANT CREATE ON DATABASE shop TO app; GRANT USAGE ON SCHEMA idmint TO app");
    let mut app = server.connect_as("dbname=shop user=app");
    app.run(
        "CREATE SCHEMA own; GRANT USAGE ON SCHEMA own TO PUBLIC;
         CREATE FUNCTION own.fail(bigint, bigint) RETURNS bigint RETURN 1 / ($1 - $1);
         CREATE OPERATOR own.& (LEFTARG = bigint, RIGHTARG = bigint, FUNCTION = own.fail);
         CREATE FUNCTION own.nextval(regclass) RETURNS bigint RETURN own.fail(1, 1);
         CREATE FUNCTION own.snowflake_nextval(idmint.id_layout) RETURNS bigint RETURN own.fail(1, 1);
         CREATE FUNCTION own.fail(text, text) RETURNS boolean RETURN 1 / (length($1) - length($1)) = 0;
         CREATE OPERATOR own.= (LEFTARG = text, RIGHTARG = text, FUNCTION = own.fail);
         CREATE DOMAIN own.id_layout AS text CHECK (false);
         SET search_path = own, pg_catalog",
    );
    app.refused("SELECT 1::bigint & 1::bigint", "22012");
    for (call, layout) in [
        ("snowflake_generate()", "twitter"),
        ("snowflake_nextval('js53')", "js53"),
        ("sonyflake_generate(node => 1)", "sonyflake"),
    ] {
        assert!(app.holds(&format!(
            "bool_and(idmint.snowflake_timestamp(id, '{layout}') > now() - interval '1 min')
               FROM (SELECT idmint.{call} FROM generate_series(1, 300)) AS ids (id)"
        )));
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

#[test]
fn every_generator_works_in_a_parallel_plan_that_fills_a_table() {
    let (_server, mut owner) = shop();
    owner.run(
        "CREATE TABLE source AS SELECT generate_series(1, 3000); SET min_parallel_table_scan_size = 0;
         SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0",
    );
    let query = "SELECT uuidv7_generate() AS a, uuidv7() AS b, uuidv7_nextval() AS c, ulid_generate() AS d, typeid_generate('x') AS e,
                        objectid_generate() AS f FROM source";
    assert!(owner.text(&format!("EXPLAIN CREATE TABLE made AS {query}")).contains("Gather"));
    owner.run(&format!(
        "CREATE TABLE made AS {query}; CREATE MATERIALIZED VIEW kept AS {query}; REFRESH MATERIALIZED VIEW kept;
         CREATE TABLE flakes AS SELECT snowflake_generate() FROM source; CREATE TABLE dated AS SELECT uuidv7_at(now()) FROM source"
    ));
    assert!(
        owner.holds(
            "count(DISTINCT d) = 6000 FROM (TABLE made UNION ALL TABLE kept) AS both_of_them"
        )
    );
}
