//! The extension is trusted: an ordinary owner installs it, and gains nothing by that.

use pg_test::{Server, Session};

/// Uses every part of the extension that is written in SQL, and leans on no search path.
fn exercise(session: &mut Session, schema: &str) {
    for statement in [
        "SELECT @.idmint_define_layout('acme', 'discord', 'public')",
        "CREATE TABLE public.events (id @.snowflake DEFAULT public.acme_nextval()) PARTITION BY RANGE (id)",
        "SELECT @.idmint_create_partitions('public.events', '2026-01-01Z', '2126-01-01Z', '10 years')",
        "INSERT INTO public.events DEFAULT VALUES",
        "SELECT public.acme_parts(id) FROM public.events WHERE public.acme_between(id, 'epoch')",
        "CREATE TABLE public.old (id serial PRIMARY KEY, f bigint, u pg_catalog.uuid, o @.objectid, at pg_catalog.date)",
        "INSERT INTO public.old (at) VALUES ('2020-01-01')",
        "SELECT @.sequence_interleave('public.old_id_seq', 1, 2), @.ticket_batch('public.old_id_seq', 2)",
        "CREATE VIEW public.seen AS SELECT id FROM public.old; GRANT SELECT ON public.seen TO PUBLIC",
        "SELECT @.idmint_convert_tables('{public.old}'), @.idmint_partitions('public.events')",
        "SELECT @.idmint_drop_partitions('public.events', 'epoch', false)",
        "SELECT @.idmint_widen('{public.old}'), @.idmint_widen('{public.old}', undo => true)",
        "SELECT @.idmint_convert('public.old', 'id', dry_run => false)",
        "SELECT @.idmint_id_at('public.old', 'id', '2020-01-01Z')",
        "SELECT @.idmint_convert('public.old', 'id')",
        "CALL @.idmint_backfill('public.old', 'f', 'at')",
        "CALL @.idmint_backfill('public.old', 'u', 'at')",
        "CALL @.idmint_backfill('public.old', 'o', 'at')",
        "SELECT @.uuid_parts(u), @.objectid_parts(o), pg_catalog.to_jsonb(o)::@.objectid FROM public.old
          WHERE @.uuidv7_between(u, 'epoch') AND @.objectid_between(o, 'epoch')",
        "TABLE @.idmint_status",
    ] {
        session.run(&statement.replace('@', schema));
    }
}

#[test]
fn an_owner_installs_it_in_any_schema_and_restores_a_dump() {
    let server = Server::start("");
    let mut owner = server.database_of("owner", "shop");
    owner.run(
        r#"DROP EXTENSION idmint; CREATE SCHEMA "100% IDs"; SET search_path = '';
           CREATE EXTENSION idmint SCHEMA "100% IDs""#,
    );
    exercise(&mut owner, r#""100% IDs""#);
    owner.run(r#"GRANT ALL ON ALL SEQUENCES IN SCHEMA "100% IDs" TO PUBLIC"#);

    let mut restored = server.dump_and_restore("owner", "shop", "restored");
    assert_eq!(restored.text("TABLE old"), owner.text("TABLE public.old"));
    let insert = "INSERT INTO public.old DEFAULT VALUES RETURNING id";
    assert!(owner.int(insert) < restored.int(insert));
}

/// A package that `extension_control_path` finds may be made so.
#[test]
fn it_works_where_the_control_file_names_the_library_without_a_folder() {
    let server = Server::start("");
    server.database_of("owner", "shop");
    let mut admin = server.connect_as("dbname=shop");
    admin.run("UPDATE pg_proc SET probin = 'idmint' WHERE probin = '$libdir/idmint'");
    let mut owner = server.connect_as("dbname=shop user=owner");
    exercise(&mut owner, "public");
    let plan = owner.text(
        "SET enable_seqscan = off; EXPLAIN SELECT FROM old WHERE snowflake_timestamp(id) > now()",
    );
    assert!(plan.contains("Index Cond"), "{plan}");
}

#[test]
fn the_tools_work_under_odd_settings_and_their_schema_keeps_its_name() {
    let server = Server::start(&format!("quote_all_identifiers = on\n{}", pg_test::odd_strings()));
    let mut owner = server.database_of("owner", "shop");
    owner.run(r#"DROP EXTENSION idmint; CREATE SCHEMA "ids (new)"; CREATE EXTENSION idmint SCHEMA "ids (new)""#);
    exercise(&mut owner, r#""ids (new)""#);
    owner.refused(r#"ALTER SCHEMA "ids (new)" RENAME TO other"#, "0A000");
    server.connect_as("dbname=shop").refused("ALTER SCHEMA _idmint RENAME TO other", "0A000");
    owner.run("CREATE SCHEMA own; ALTER SCHEMA own RENAME TO other");
    assert_eq!(server.connect_as("dbname=shop").text(r#"SELECT "ids (new)".idmint_check()"#), "");
}

#[test]
fn objects_planted_beforehand_capture_no_call() {
    let server = Server::start("");
    let mut owner = server.database_of("owner", "shop");
    // For every function and operator of the server's that could be meant: a twin that fails, and
    // others whose arguments fit more closely than a variadic or polymorphic one does.
    owner.run(
        r#"DROP EXTENSION idmint; CREATE SCHEMA trap;
        DO $$
        DECLARE
            body constant text := ' LANGUAGE plpgsql AS ''BEGIN RAISE ''''captured''''; END''';
            types constant text[] := '{text, name, integer, bigint, smallint, numeric, oid, regclass, timestamptz, uuid, jsonb, boolean}';
            r record;
        BEGIN
            FOR r IN SELECT n, array_to_string(array_fill(t, ARRAY[arity]), ', ') AS arguments
                       FROM unnest('{format, concat, replace, unnest, aclexplode, make_interval, starts_with,
                                     translate, pg_sleep, num_nulls, numeric, snowflake_node, uuid_version}'::text[]) AS n,
                            unnest(types || '{aclitem[], oid[], text[]}') AS t, generate_series(1, 3) AS arity
                      WHERE (n, t) NOT IN (('uuid_version', 'uuid'), ('snowflake_node', 'bigint'))
            LOOP
                EXECUTE format('CREATE FUNCTION trap.%I(%s) RETURNS text', r.n, r.arguments) || body;
            END LOOP;
            FOR r IN SELECT a, b FROM unnest(types) AS a, unnest(types) AS b LOOP
                EXECUTE format('CREATE FUNCTION trap.fail(%s, %s) RETURNS boolean', r.a, r.b) || body;
                EXECUTE (SELECT string_agg(format('CREATE OPERATOR trap.%s (LEFTARG = %s, RIGHTARG = %s, FUNCTION = trap.fail)',
                                                  operator, r.a, r.b), ';')
                           FROM unnest('{=, <>, <, <=, >, >=, +, ||}'::text[]) AS operator);
            END LOOP;
        END $$;
        CREATE TABLE trap.pg_class (); CREATE TABLE trap.pg_locks (); CREATE DOMAIN trap.text AS boolean"#,
    );
    owner.run("CREATE EXTENSION idmint SCHEMA trap");
    let outside = "SELECT pg_describe_object(d.classid, d.objid, 0), pg_describe_object(d.refclassid, d.refobjid, 0)
                     FROM pg_depend d JOIN pg_shdepend s ON (s.classid, s.objid) = (d.refclassid, d.refobjid)
                    WHERE s.refobjid = 'owner'::regrole AND d.objid > (SELECT oid FROM pg_extension WHERE extname = 'idmint')
                      AND d.refclassid NOT IN ('pg_namespace'::regclass, 'pg_extension'::regclass)";
    assert_eq!(owner.text(outside), "");
    owner.run("SET search_path = trap, pg_catalog");
    exercise(&mut owner, "trap");
}

#[test]
fn others_may_generate_but_not_administer() {
    let server = Server::start("");
    server.connect().run(
        "CREATE ROLE app LOGIN; DROP EXTENSION idmint;
         ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO app;
         ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO app;
         ALTER DEFAULT PRIVILEGES GRANT ALL ON SCHEMAS TO app;
         CREATE EXTENSION idmint;
         CREATE TABLE theirs (id serial, new bigint, at date); INSERT INTO theirs (at) VALUES ('2020-01-01');
         CREATE TABLE parted (id uuid) PARTITION BY RANGE (id)",
    );
    let mut app = server.connect_as("user=app");
    assert!(app.holds("snowflake_nextval() > 0 AND count(*) = 9 FROM idmint_status"));
    for forbidden in [
        "CREATE FUNCTION _idmint.tables(text) RETURNS text RETURN ''",
        "SELECT idmint_advance(now())",
        "SELECT idmint_advance()",
        "SELECT idmint_check()",
        "SELECT idmint_reset_clock()",
        "SELECT setval('idmint_watermark', 0)",
        "SELECT sequence_interleave('theirs_id_seq', 1, 2)",
        "SELECT idmint_create_partitions('parted', now(), now() + '1 day', '1 day')",
        "CALL idmint_backfill('theirs', 'new', 'at')",
    ] {
        app.refused(forbidden, "42501");
    }
    app.refused("SELECT idmint_convert('theirs', 'id', dry_run => false)", "55000");
}

#[test]
fn generators_are_volatile_and_all_that_reads_an_id_is_immutable_and_parallel_safe() {
    let server = Server::start("");
    let exceptions = server.connect().text(
        "SELECT string_agg(proname || ':' || provolatile::text || proparallel::text, ' ' ORDER BY proname)
           FROM pg_proc WHERE pronamespace = 'public'::regnamespace AND proname !~ '^(idmint|sequence|ticket)_'
            AND (provolatile, proparallel) <> ('i', 's')",
    );
    let expected = "cuid2_generate:vs ksuid_generate:vs nanoid_generate:vs \
        objectid_generate:vs objectid_nextval:vs snowflake_batch:vu \
        snowflake_generate:vu snowflake_nextval:vu sonyflake_batch:vu sonyflake_generate:vu \
        sonyflake_nextval:vu typeid_generate:vs ulid_at:vs ulid_generate:vs \
        uuidv1:vs uuidv2:vs uuidv4:vs uuidv6:vs uuidv7:vs uuidv7_at:vs \
        uuidv7_generate:vs uuidv7_nextval:vs";
    assert_eq!(exceptions, expected);
}

#[test]
#[cfg_attr(not(plpgsql_check), ignore = "skipped: this PostgreSQL has no plpgsql_check")]
fn plpgsql_check_finds_no_fault_in_the_procedures() {
    let server = Server::start("");
    server.portable_database_of("owner", "shop", "public");
    for database in ["dbname=postgres", "dbname=shop"] {
        let mut session = server.connect_as(database);
        session.run("CREATE EXTENSION plpgsql_check");
        let faults = session.text(
            "SELECT proname, lineno, message
               FROM pg_proc, plpgsql_check_function_tb(oid, fatal_errors => false)
              WHERE prolang = (SELECT oid FROM pg_language WHERE lanname = 'plpgsql')
                AND prorettype <> 'trigger'::regtype AND NOT 'anyelement'::regtype = ANY (proargtypes)
                AND prosrc !~ 'pg_dist_|dumped_node|hypertables'  -- those need other extensions
                AND message !~ 'maybe unmodified'  -- it cannot see what RETURN QUERY EXECUTE fills",
        );
        assert_eq!(faults, "");
    }
}

#[test]
#[cfg_attr(not(since18), ignore = "skipped: pg_get_loaded_modules() needs PostgreSQL 18")]
fn the_library_tells_the_server_its_name_and_version() {
    let server = Server::start("session_preload_libraries = idmint");
    let listed = "count(*) = 1 FROM pg_get_loaded_modules(), pg_extension
                   WHERE (module_name, version) = (extname, extversion) AND extname = 'idmint'";
    assert!(server.connect().holds(listed));
}

#[test]
fn no_error_carries_a_backtrace() {
    // Every test's server has RUST_BACKTRACE set.
    let server = Server::start("");
    for (sql, sqlstate) in [
        ("SELECT 'x'::objectid", "22P02"),
        ("SELECT snowflake_batch(-1)", "22023"),
        ("BEGIN READ ONLY; SELECT snowflake_nextval()", "25006"),
    ] {
        let error = server.connect().refused(sql, sqlstate);
        assert!(error.detail().unwrap_or_default().lines().count() <= 1, "{error}");
    }
}
