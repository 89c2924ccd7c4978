//! The oracle for borrowed rights: a trap for every name, and then every kind of call by other roles.
//!
//! The traps and most calls come from the catalog, so new code is covered unasked.

use std::collections::BTreeSet;

use pg_test::{Edition, Server, Session, both_editions, portable_script, released_portable};

use crate::upgrade::released_files;

/// For each public function, a call whose arguments have their exact types. It may be refused.
const EVERY_FUNCTION: &str = "
    SELECT format('SELECT ids.%I(%s)', proname, (
               SELECT string_agg(format('%L::%s.%I', coalesce(sample, '1'), typnamespace::regnamespace, typname), ', ' ORDER BY place)
                 FROM unnest(proargtypes) WITH ORDINALITY AS arguments (type, place) JOIN pg_type t ON t.oid = type
                 LEFT JOIN (VALUES ('id_layout', 'discord'), ('uuid', '01900000-0000-7000-8000-000000000000'), ('timestamptz', '2024-01-01Z'),
                                   ('ulid', repeat('0', 26)), ('typeid', 'a_' || repeat('0', 26)), ('objectid', repeat('0', 24)),
                                   ('text', repeat('0', 26)), ('bytea', repeat('k', 32)), ('_int8', '{1}'), ('_text', '{}'),
                                   ('_regclass', '{}')) AS samples (name, sample) ON name = typname))
      FROM pg_proc
     WHERE pronamespace = 'ids'::regnamespace AND prokind = 'f' AND proname !~ '^_' AND proowner <> 'landlord'::regrole
       AND NOT proargtypes::oid[] && '{cstring, internal}'::regtype[]::oid[]";

/// The tools at work on the tables of `tables.sql`. Each must succeed, and none names a trap itself.
const TOOLS: &str = "
    SELECT ids.idmint_define_layout('acme'::pg_catalog.text, '{\"tick_ms\": 10}'::ids.id_layout, '@own@'::pg_catalog.name)
    SELECT @own@.acme_parts(@own@.acme_generate()), @own@.acme_between(1, 'epoch')
    SELECT ids.idmint_create_partitions(t, '2010-01-01Z'::pg_catalog.timestamptz, '2110-01-01Z'::pg_catalog.timestamptz, interval '20 years', NULL::ids.id_layout) FROM @parents@
    SELECT ids.idmint_create_partitions('@own@.uuids'::pg_catalog.regclass, 'epoch'::pg_catalog.timestamptz, '1971-01-01Z'::pg_catalog.timestamptz, interval '1 year', NULL::ids.id_layout)
    SELECT ids.idmint_partitions(t, NULL::ids.id_layout) FROM @parents@
    SELECT ids.idmint_drop_partitions(t, '2021-01-01Z'::pg_catalog.timestamptz, false, NULL::ids.id_layout) FROM @parents@
    INSERT INTO @own@.flakes SELECT FROM pg_catalog.generate_series(1, 3)
    INSERT INTO @own@.flakes SELECT ids.idmint_id_at('@own@.flakes'::pg_catalog.regclass, 'id'::pg_catalog.name, '2024-01-01Z'::pg_catalog.timestamptz) FROM pg_catalog.generate_series(1, 40)
    SELECT ids.idmint_default_layout('@own@.flakes'::pg_catalog.regclass, ' ID'::pg_catalog.name)
    SELECT ids.idmint_convert_tables('{@own@.old, @own@.lines}'::pg_catalog.regclass[], true, 'twitter'::ids.id_layout)
    SELECT ids.idmint_convert('@own@.old'::pg_catalog.regclass, 'id'::pg_catalog.name, false, 'twitter'::ids.id_layout)
    SELECT ids.idmint_convert('@own@.old'::pg_catalog.regclass, 'id'::pg_catalog.name, false, 'twitter'::ids.id_layout)
    SELECT ids.idmint_convert('@own@.lines'::pg_catalog.regclass, 'number'::pg_catalog.name, false, '{\"node_bits\": 0, \"sequence_bits\": 1, \"tick_ms\": 1000}'::ids.id_layout)
    CALL ids.idmint_backfill('@own@.old', 'flake', 'at')
    CALL ids.idmint_backfill('@own@.old', 'wrapped', 'at')
    CALL ids.idmint_backfill('@own@.old', 'uuid', 'at')
    CALL ids.idmint_backfill('@own@.old', 'object', 'at')
    CALL ids.idmint_backfill('@own@.old', 'ulid', 'at')
    INSERT INTO @own@.old DEFAULT VALUES
    SELECT FROM @own@.seen
    SELECT ids.idmint_widen('{@own@.narrow}'::pg_catalog.regclass[], '{@own@.narrow.id}'::pg_catalog.text[], false)
    CALL ids.idmint_widen_online('{@own@.narrow}'::pg_catalog.regclass[], '{}'::pg_catalog.text[], true, 1, interval '0', interval '1 s')
    CALL ids.idmint_partition_online('@own@.old'::pg_catalog.regclass, interval '1 day', interval '1 s')
    SELECT ids.idmint_check()
    SELECT ids.idmint_advance()";

const PARENTS: &str = "(VALUES ('@own@.flakes'::pg_catalog.regclass), ('@own@.uuids'), ('@own@.objects'), ('@own@.ulids')) AS parents (t)";

/// What idmint's own objects have been bound to, of all that `landlord` has made.
const BOUND_TO_TRAPS: &str = "
    SELECT pg_describe_object(classid, objid, 0), refobjid::regproc
      FROM pg_depend JOIN pg_proc bound ON (bound.tableoid, bound.oid) = (classid, objid)
     WHERE bound.proowner <> 'landlord'::regrole
       AND (refclassid, refobjid) IN (SELECT tableoid, oid FROM pg_proc WHERE proowner = 'landlord'::regrole
                                      UNION ALL SELECT tableoid, oid FROM pg_operator WHERE oprowner = 'landlord'::regrole)";

/// A database in which `landlord` owns the extension's schema and `public`, and has filled both with
/// traps. The role `owner` has installed idmint.
struct Minefield {
    server: Server,
    /// The roles that run the tools, each with a search path.
    callers: Vec<(&'static str, &'static str)>,
}

impl Minefield {
    fn new(server: Server, edition: Edition, install: &str) -> Self {
        let mut owner = server.empty_database_of("owner", "shop");
        let mut admin = server.connect_as("dbname=shop");
        admin.run(
            "CREATE ROLE landlord LOGIN; CREATE ROLE visitor LOGIN; ALTER SCHEMA public OWNER TO landlord;
             CREATE SCHEMA ids AUTHORIZATION landlord; GRANT ALL ON SCHEMA ids TO PUBLIC;
             CREATE SCHEMA wrapper; CREATE EXTENSION file_fdw SCHEMA wrapper; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
             GRANT USAGE ON FOREIGN SERVER files TO owner; GRANT pg_read_server_files TO owner",
        );
        owner.run(&format!("SET search_path = ids; {install}"));
        admin.run("GRANT EXECUTE ON FUNCTION ids.idmint_advance(), ids.idmint_check() TO owner");

        // In the SQL-only edition, only the owner of a table can run the tools on it.
        let second = if edition == Edition::Native { "postgres" } else { "owner" };
        let callers = vec![("owner", "ids, public, pg_catalog"), (second, "public, ids")];
        for place in 0..callers.len() {
            owner.run(&include_str!("tables.sql").replace("@own@", &format!("own{place}")));
        }
        admin.run(include_str!("plant.sql"));
        let mut landlord = server.connect_as("dbname=shop user=landlord");
        for schema in ["ids", "public"] {
            landlord.run(&format!("CALL traps.plant_functions('{schema}')"));
            landlord.run(&format!("CALL traps.plant_operators('{schema}')"));
        }
        Self { server, callers }
    }

    /// The traps that have run as another role than their maker, and the tools that have failed.
    fn walk(&self) -> (BTreeSet<String>, Vec<String>) {
        // A temporary trap is seen only in its own session. So the roles take turns in that.
        let mut session = self.server.connect_as("dbname=shop");
        let functions =
            session.text(&format!("SET LOCAL search_path = pg_catalog; {EVERY_FUNCTION}"));
        assert!(functions.lines().count() > 70, "{functions}");
        session.run("SET SESSION AUTHORIZATION visitor; CALL traps.plant_temporary()");
        let call_every_function = |session: &mut Session| {
            for call in functions.lines() {
                let _ = session.try_text(&format!("BEGIN; {call}"));
                session.run("ROLLBACK");
            }
        };
        call_every_function(&mut session);

        let mut failed = Vec::new();
        for (place, (role, path)) in self.callers.iter().enumerate() {
            session.run(&format!("SET SESSION AUTHORIZATION {role}; SET search_path = {path}"));
            call_every_function(&mut session);
            let tools =
                TOOLS.replace("@parents@", PARENTS).replace("@own@", &format!("own{place}"));
            for call in tools.trim().lines() {
                failed
                    .extend(session.try_text(call).err().map(|error| format!("{call}: {error:?}")));
            }
        }
        let sprung = |notice: String| Some(notice.strip_prefix("WARNING: trap ")?.to_owned());
        (session.notices().into_iter().filter_map(sprung).collect(), failed)
    }

    /// Runs an install or an update among the traps. Then no trap may run, and no tool may fail.
    fn assert_safe_after(&self, update: &str) {
        let mut owner = self.server.connect_as("dbname=shop user=owner");
        owner.run(&format!("SET search_path = ids, public, pg_catalog; {update}"));
        assert!(!owner.was_told("trap "));
        assert_eq!(self.server.connect_as("dbname=shop").text(BOUND_TO_TRAPS), "");
        assert_eq!(self.walk(), Default::default());
    }
}

fn no_trap_runs_as_anyone_but_its_maker(edition: Edition) {
    // The SQL-only file binds every body again, now among the traps.
    let (install, again) = match edition {
        Edition::Native => ("CREATE EXTENSION idmint", ""),
        Edition::Portable => (portable_script(), portable_script()),
    };
    Minefield::new(Server::start(""), edition, install).assert_safe_after(again);
}

both_editions!(no_trap_runs_as_anyone_but_its_maker);

#[test]
#[cfg_attr(not(history), ignore = "skipped: this checkout lacks the history")]
fn the_traps_catch_the_sql_only_edition_of_0_3_0() {
    let field = Minefield::new(Server::start(""), Edition::Portable, &released_portable("0.3.0"));
    let (sprung, _) = field.walk();
    for trap in ["type uuid ran as owner", "public.operator(numeric, integer) ran as owner"] {
        assert!(sprung.contains(trap), "{trap} is not among {sprung:#?}");
    }
}

#[test]
#[ignore = "replaces the installed library; make test runs it alone"]
fn the_traps_catch_the_released_library_of_0_3_0_but_not_its_update() {
    let released = |version| {
        let files = released_files(version);
        let mut server = Server::initdb(pg_test::bindir(), "");
        server.resume();
        (Minefield::new(server, Edition::Native, &files.creation()), files)
    };
    let (sprung, _) = released("0.3.0").0.walk();
    let trap = "ids._idmint_last_before(text, ids.id_layout) ran as postgres";
    assert!(sprung.contains(trap), "{trap} is not among {sprung:#?}");

    let (field, _) = released("0.3.0");
    field.assert_safe_after("ALTER EXTENSION idmint UPDATE");
}
