//! No function runs SQL that it is handed, or one role's code with another's rights.

use pg_test::{Server, Session, project};

use crate::docs::blocks;
use crate::portable_update::released;

/// The functions that anyone may call, and that put a statement together. Each was read, and builds
/// it only from quoted names, typed values and its own text. The exception is `_idmint_as_owner`,
/// which first demands the rights of the table's owner.
const REVIEWED: &str = "
    _idmint_add_partition _idmint_as_owner _idmint_backfill_batches _idmint_backfill_kind _idmint_backfill_survey
    _idmint_check_citus _idmint_check_copies _idmint_check_replication _idmint_convert_keys _idmint_fill_pages
    _idmint_highest_key _idmint_ids_ahead _idmint_kept_ticks _idmint_lock_all _idmint_mend_counters _idmint_mend_rights _idmint_missing_ranges
    _idmint_name_indexes _idmint_newest_id _idmint_note_position _idmint_old_values _idmint_opaque_tables
    _idmint_read_default _idmint_reason_to_keep _idmint_record_objects _idmint_row_obstacles _idmint_span
    _idmint_survey_ticks _idmint_time_to_pass _idmint_type_obstacles _idmint_value_obstacles _idmint_wanted_ranges
    _idmint_widen_lock _idmint_widen_reserve idmint_backfill idmint_create_partitions idmint_define_layout
    idmint_drop_partitions idmint_set_node sequence_interleave";

const DYNAMIC: &str = r"
    SELECT DISTINCT proname FROM pg_proc
     WHERE pronamespace = 'public'::regnamespace AND has_function_privilege('public', oid, 'EXECUTE')
       AND coalesce(pg_get_function_sqlbody(oid), prosrc) ~ '\mEXECUTE\M(?! (FUNCTION|ON)|'')|_as_owner[(_]|_to_xml'
       AND proname <> 'idmint_dump_filter'";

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
        let takes_sql =
            "count(*) > 0 FROM pg_proc WHERE 'idmint_kind'::regtype = ANY (proargtypes)";
        assert!(!owner.holds(takes_sql));
        let mut visitor = visitor(&server, &mut owner);
        for table in ["'secrets'", "'1'", "'0'"] {
            let attempt = visitor
                .try_text(&format!("SELECT _idmint_as_owner({table}, 'SELECT public.ran()')"));
            assert!(attempt.is_err() && !visitor.was_told("it ran"), "{table}");
        }
    }
}

#[test]
fn the_changelog_s_revoke_closes_the_hole_in_0_2_0() {
    let changelog = std::fs::read_to_string(project("CHANGELOG.md")).unwrap();
    let revoke = blocks(&changelog, "sql").find(|block| block.contains("REVOKE")).unwrap();
    let server = Server::start("");
    for (name, script) in [("native", server.release("0.2.0")), ("plain", released("0.2.0"))] {
        let mut owner = server.database_with("owner", name, "public", &script);
        let mut visitor = visitor(&server, &mut owner);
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
        assert_eq!(ran(), if name == "native" { 2 } else { 3 });
        let mut admin = server.connect_as(&format!("dbname={name}"));
        admin.run(revoke);
        assert_eq!(ran(), 0);
        visitor.run("SELECT snowflake_generate(), uuidv7_generate()");
        admin.run(
            "CREATE TABLE days (id uuid) PARTITION BY RANGE (id); SELECT idmint_create_partitions('days', now(), now() + '1 day', '1 day')",
        );
    }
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
