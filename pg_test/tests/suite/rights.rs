//! No function runs SQL that it is handed, or one role's code with another's rights.

use pg_test::{Edition, Server, Session, both_editions, project, released_portable};

use crate::docs::{blocks, page};
use crate::upgrade::released_files;

/// The functions that anyone may call, and that put a statement together. Each was read, and builds
/// it only from quoted names, typed values and its own text. The exception is `_idmint.as_owner`,
/// which first demands the rights of the table's owner, and the three that catch its errors.
const REVIEWED: &str = "
    add_partition add_unvalidated analyze_copies apply_log as_owner attach_copies attach_first
    attach_twins backfill_batches backfill_survey build_twin check_citus check_copies choose_node
    claim_layout_name convert_keys copy_pages copy_replica_identity copy_settings create_copy
    create_parent create_twin current_copy drop_orphans drop_partition drop_stale_twins
    drop_unused_stand_ins fill_view finish_foreign_keys forget_stored idmint_backfill
    idmint_create_partitions idmint_drop_partitions idmint_id_at ids_ahead is_accepted
    is_hypertable is_replicated keep_answers keep_record keep_survey lock_all lock_briefly
    make_stand_in mark_filled mend_counters mend_rights name_indexes newest_id newest_in next_page
    note_position old_values opaque_tables passes_trial planned_default prepare_parent
    prepare_search put_copies_aside reason_in_keys reason_in_references record_copy record_layout
    refuse_partitioning relabel renew_sequence renew_statistics safe_from_psql sequence_interleave
    shield start_mirroring step_aside stored_oid_obstacles survey_ticks swap_copies
    swap_for_parent trigger_fault try_add_bound try_hand_up try_swap_view try_widen_sequences
    type_fault unwatch validate_bound was_emptied watch watcher_creation";

const DYNAMIC: &str = r"
    SELECT DISTINCT proname FROM pg_proc
     WHERE pronamespace::regnamespace::text IN ('public', '_idmint') AND has_function_privilege('public', oid, 'EXECUTE')
       AND coalesce(pg_get_function_sqlbody(oid), prosrc) ~ '\mEXECUTE\M(?! (FUNCTION|ON)|'')|[.]as_owner[(](?!%)|_to_xml'";

/// A role that may call functions and nothing else, beside a table that hides its rows from it.
fn visitor(server: &Server, owner: &mut Session) -> Session {
    owner.run(
        "CREATE TABLE secrets AS SELECT 42 AS secret; GRANT SELECT ON secrets TO PUBLIC;
         CREATE FUNCTION ran() RETURNS integer LANGUAGE plpgsql AS 'BEGIN RAISE NOTICE ''it ran''; RETURN 1; END'",
    );
    let database = owner.text("SELECT current_database()");
    server.connect().run(&format!("CREATE ROLE visitor_of_{database} LOGIN"));
    server.connect_as(&format!("dbname={database} user=visitor_of_{database}"))
}

#[test]
fn every_open_function_that_builds_sql_has_been_reviewed() {
    let server = Server::start("");
    let mut editions = [
        server.database_of("owner", "native"),
        server.portable_database_of("owner", "plain", "public"),
    ];
    let found = editions.each_mut().map(|session| session.text(DYNAMIC)).join("\n");
    let mut found: Vec<_> = found.lines().collect();
    found.sort_unstable();
    found.dedup();
    assert_eq!(found.join(" "), REVIEWED.split_whitespace().collect::<Vec<_>>().join(" "));

    for mut owner in editions {
        let mut visitor = visitor(&server, &mut owner);
        for table in ["'secrets'", "'1'", "'0'"] {
            let attempt = visitor
                .try_text(&format!("SELECT _idmint.as_owner({table}, 'SELECT public.ran()')"));
            assert!(attempt.is_err() && !visitor.was_told("it ran"), "{table}");
        }
    }
}

/// These keep the caller's search path, and qualify every name. The traps test that they do.
const WITH_THE_CALLER_S_PATH: &str = "convert_keys idmint_backfill next_transaction";
const GENERATORS: &str = "catch_up is_settled lock_counter snowflake_generate snowflake_nextval sonyflake_generate sonyflake_nextval";

fn a_quoted_body_never_names_the_extension_s_schema_and_fixes_its_path(edition: Edition) {
    let server = Server::start("");
    let install = match edition {
        Edition::Native => "CREATE EXTENSION idmint",
        Edition::Portable => pg_test::portable_script(),
    };
    let mut owner = server.database_with("owner", "shop", "its_home", install);
    let mut quoted = |condition: &str| {
        owner.text(&format!(
            "SELECT string_agg(proname, ' ' ORDER BY proname) FROM pg_proc JOIN pg_language l ON l.oid = prolang
              WHERE pronamespace::regnamespace::text IN ('its_home', '_idmint') AND lanname NOT IN ('c', 'internal')
                AND prosqlbody IS NULL AND {condition}"
        ))
    };
    assert_eq!(quoted("prosrc ~ 'its_home'"), "");
    // A procedure that commits can have no SET clause, and fixes its path in its first step.
    let open = quoted(
        r"NOT 'search_path=pg_catalog, pg_temp' = ANY (coalesce(proconfig, '{}'))
          AND prosrc !~ '\nBEGIN\n(    LOOP\n)? +CALL _idmint.next_transaction'",
    );
    let mut expected: Vec<_> = WITH_THE_CALLER_S_PATH.split(' ').collect();
    expected.extend(GENERATORS.split_whitespace().filter(|_| edition == Edition::Portable));
    expected.sort_unstable();
    assert_eq!(open, expected.join(" "));
}

/// A bound body names the columns of a function by their places, and a catalog's move between versions.
fn no_function_returns_a_row_of_the_catalog(edition: Edition) {
    let server = Server::start("");
    let found = server.shop(edition).text(
        "SELECT pro.oid::regprocedure FROM pg_proc pro JOIN pg_class rel ON rel.reltype = pro.prorettype
          WHERE pronamespace::regnamespace::text IN ('public', '_idmint') AND relnamespace = 'pg_catalog'::regnamespace",
    );
    assert_eq!(found, "");
}

fn every_internal_function_refuses_a_million_elements_before_it_starts(edition: Edition) {
    let server = Server::start("");
    let mut owner = server.shop(edition);
    let calls = owner.text(
        "SELECT format('%s _idmint.%I(%s)', CASE prokind WHEN 'p' THEN 'CALL' ELSE 'SELECT' END, proname, (
                    SELECT string_agg(CASE place WHEN big THEN format('array_fill(NULL::%s, ''{1000000}'')', list.typelem::regtype)
                                                 ELSE format('NULL::%s', type::regtype) END, ', ' ORDER BY place)
                      FROM unnest(proargtypes) WITH ORDINALITY AS arguments (type, place)))
           FROM pg_proc, unnest(proargtypes) WITH ORDINALITY AS candidates (big_type, big)
           JOIN pg_type own ON own.oid = big_type JOIN pg_type list ON list.oid IN (own.oid, own.typbasetype)
          WHERE pronamespace = '_idmint'::regnamespace AND list.typelem <> 0 AND list.typlen < 0",
    );
    assert!(calls.lines().count() > 100, "{calls}");
    calls.lines().for_each(|call| _ = owner.refused(call, "54000"));
}

both_editions!(
    a_quoted_body_never_names_the_extension_s_schema_and_fixes_its_path,
    every_internal_function_refuses_a_million_elements_before_it_starts,
    no_function_returns_a_row_of_the_catalog,
);

#[test]
fn only_its_two_functions_read_the_manual_s_key() {
    let server = Server::start("");
    let mut owner = server.database_of("owner", "shop");
    server.connect().run(
        "CREATE ROLE granted LOGIN BYPASSRLS; CREATE ROLE reader LOGIN IN ROLE pg_read_all_data",
    );
    owner.run("ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO granted, PUBLIC; ALTER DEFAULT PRIVILEGES GRANT ALL ON SCHEMAS TO granted");
    let manual = page("docs/text-forms.md");
    let recipe = blocks(&manual, "sql").find(|block| block.contains("order_token")).unwrap();
    std::fs::write(server.path("recipe.sql"), recipe).unwrap();
    let options = ["-X", "-v", "ON_ERROR_STOP=1", "-U", "owner", "-f", "recipe.sql", "shop"];
    pg_test::output(server.command("psql").args(options));
    owner.run("ANALYZE private.keys; GRANT EXECUTE ON FUNCTION order_token, order_id TO reader");

    server.connect_as("dbname=shop user=granted").refused("TABLE private.keys", "42501");
    let mut reader = server.connect_as("dbname=shop user=reader");
    assert_eq!(
        reader.text("TABLE private.keys; SELECT * FROM pg_stats WHERE schemaname = 'private'"),
        ""
    );
    assert_eq!(reader.int("SELECT order_id(order_token(42))"), 42);
}

/// The changelog's advice for those who still run 0.2.0.
fn assert_revoke_closes(server: &Server, install: &str, holes: usize) {
    let changelog = std::fs::read_to_string(project("CHANGELOG.md")).unwrap();
    let revoke =
        blocks(&changelog, "sql").find(|block| block.contains("idmint_wanted_ranges")).unwrap();
    let mut owner = server.database_with("owner", "shop", "public", install);
    let mut visitor = visitor(server, &mut owner);
    let kind = "ROW('bigint', NULL, 'numeric', 'ARRAY[public.ran()::numeric]', 'ARRAY[to_timestamp(public.ran())]', '')::idmint_kind";
    let attempts = [
        format!("SELECT idmint_wanted_ranges({kind}, '2026-01-01Z', '2026-01-02Z', '1 day')"),
        format!("SELECT idmint_span({kind}, '1', '2')"),
        "SELECT idmint_as_owner('1', 'SELECT public.ran()')".into(),
    ];
    let mut ran = || {
        let runs = |sql: &&String| {
            let _ = visitor.try_text(sql);
            visitor.was_told("it ran")
        };
        attempts.iter().filter(runs).count()
    };
    assert_eq!(ran(), holes);
    let mut admin = server.connect_as("dbname=shop");
    admin.run(revoke);
    assert_eq!(ran(), 0);
    visitor.run("SELECT snowflake_generate(), uuidv7_generate()");
    admin.run(
        "CREATE TABLE days (id uuid) PARTITION BY RANGE (id); SELECT idmint_create_partitions('days', now(), now() + '1 day', '1 day')",
    );
}

#[test]
#[ignore = "replaces the installed library; make test runs it alone"]
fn the_changelog_s_revoke_closes_the_hole_in_the_released_library_of_0_2_0() {
    assert_revoke_closes(&Server::start(""), &released_portable("0.2.0"), 3);
    assert_revoke_closes(&Server::start(""), &released_files("0.2.0").creation(), 2);
}

#[test]
fn a_superuser_s_tools_run_an_owner_s_code_as_the_owner_or_refuse() {
    let server = Server::start("");
    let mut owner = server.database_of("owner", "shop");
    owner.run(
        "CREATE FUNCTION honest(anyelement) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS
             $$ BEGIN IF current_user <> 'owner' THEN RAISE WARNING 'it ran as %', current_user; END IF; RETURN true; END $$;
         CREATE DOMAIN d AS text CHECK (honest(VALUE));
         CREATE TABLE t (id serial PRIMARY KEY CHECK (id <> cardinality('{x}'::d[]) - 9), new_id bigint, at timestamptz DEFAULT now());
         CREATE INDEX ON t (id) WHERE honest(1);
         CREATE STATISTICS odd ON (honest(id)), at FROM t;
         CREATE VIEW v AS SELECT id, '{x}'::d[] AS tags FROM t;
         CREATE MATERIALIZED VIEW m AS SELECT id, '{x}'::d[] AS tags FROM t;
         CREATE INDEX ON m (id) WHERE tags <> '{y}'::d[];
         CREATE POLICY p ON t USING (id > cardinality('{x}'::d[]));
         CREATE RULE r AS ON DELETE TO t WHERE old.id = cardinality('{x}'::d[]) DO INSTEAD NOTHING;
         CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW WHEN (new.id > cardinality('{x}'::d[]))
             EXECUTE FUNCTION suppress_redundant_updates_trigger();
         INSERT INTO t DEFAULT VALUES;
         CREATE TABLE days (id bigint DEFAULT snowflake_generate() CHECK (honest(id))) PARTITION BY RANGE (id);
         CREATE INDEX ON days (id) WHERE honest(2)",
    );
    let mut admin = server.connect_as("dbname=shop");
    let script = admin.text("SELECT idmint_convert('t', 'id')");
    admin.run(&script.replace("\nCOMMIT;", "\nROLLBACK;"));
    admin.run(
        "SELECT idmint_convert('t', 'id', false), idmint_advance(); SELECT idmint_check();
         SELECT idmint_create_partitions('days', '2010-11-04Z', '2010-11-06Z', '1 day');
         SELECT idmint_drop_partitions('days', now(), false)",
    );
    admin.refused("CALL idmint_backfill('t', 'new_id', 'at')", "42501");
    assert!(!admin.was_told("it ran"));
    assert!(owner.holds(
        "to_regclass('days_20101104') IS NULL AND idmint_default_layout('t', 'id') = 'twitter'"
    ));
}
