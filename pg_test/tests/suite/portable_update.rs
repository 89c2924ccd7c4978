//! The SQL-only file updates the install that it finds.

use std::fs;
use std::process::Command;

use pg_test::{
    Edition, Server, Session, VERSION, assert_same, bindir, output, portable_script,
    released_portable, releases,
};

use crate::editions::SHOP;
use crate::load::meanwhile;

/// What an owner adds to an install. The function only looks like one of idmint's.
const OWN: &str = "
    SELECT idmint_set_node(7), idmint_advance(now() + '1 hour');
    GRANT EXECUTE ON FUNCTION idmint_advance(timestamptz) TO pg_monitor;
    REVOKE EXECUTE ON FUNCTION uuidv7_at FROM PUBLIC;
    CREATE FUNCTION idmint.idmint_mine() RETURNS integer RETURN 1";

fn update(session: &mut Session) {
    session.run(&format!("BEGIN; SET LOCAL search_path = idmint; {} COMMIT", portable_script()));
}

/// Runs an `update` while a session inserts. That may wait or fail meanwhile, but gets no wrong ID.
fn insert_through(server: &Server, update: impl FnOnce()) {
    let mut session = server.connect_as("dbname=shop user=owner");
    session.run(
        "CREATE TABLE busy (id bigint DEFAULT sonyflake_generate());
         PREPARE put AS INSERT INTO busy SELECT FROM generate_series(1, 50)",
    );
    let inserts = [
        "EXECUTE put",
        "INSERT INTO busy SELECT snowflake_nextval('sonyflake') FROM generate_series(1, 50)",
    ];
    meanwhile(|| inserts.iter().for_each(|insert| _ = session.try_text(insert)), update);
    inserts.iter().for_each(|insert| session.run(insert));
    assert!(session.holds(
        "count(*) >= 200 AND count(DISTINCT id) = count(*) AND bool_and(sonyflake_node(id) = 7)
         AND min(sonyflake_timestamp(id)) > now() + '30 min' FROM busy"
    ));
    session.run("DROP TABLE busy");
}

fn assert_whole(owner: &mut Session, report: &str) {
    assert_eq!(owner.text("SELECT idmint_version()"), *VERSION);
    assert_eq!(owner.text("TABLE report ORDER BY id"), report);
    assert!(owner.holds(
        "sonyflake_node(acme_nextval()) = 7 AND acme_timestamp(acme_generate()) > now() + '30 min'
         AND idmint_default_layout('orders', 'own') = acme_layout() AND idmint_mine() = 1"
    ));
}

#[test]
#[cfg_attr(not(history), ignore = "skipped: this checkout lacks the history")]
fn every_release_updates_to_a_fresh_install_and_keeps_all_that_is_the_owner_s() {
    let server = Server::start("");
    server.portable_database_of("owner", "fresh", "idmint").run(OWN);
    let objects =
        |database| server.dump(&["--schema-only", "--schema=idmint", "--schema=_idmint", database]);
    for version in releases(Edition::Portable) {
        let mut owner =
            server.database_with("owner", "shop", "idmint", &released_portable(&version));
        owner.run(&format!("{OWN}; {SHOP}"));
        let report = owner.text("TABLE report ORDER BY id");
        server.dump_and_restore("owner", "shop", "restored");
        insert_through(&server, || update(&mut owner));
        assert_whole(&mut owner, &report);
        assert_same(&objects("shop"), &objects("fresh"));

        let mut restored = server.connect_as("dbname=restored user=owner");
        restored.run("SET search_path = public, idmint");
        update(&mut restored);
        assert_whole(&mut restored, &report);
        assert_same(&objects("restored"), &objects("fresh"));
        for database in ["shop", "restored"] {
            server.connect().run(&format!("DROP DATABASE {database} (FORCE)"));
        }
    }
}

#[test]
#[cfg_attr(not(history), ignore = "skipped: this checkout lacks the history")]
fn the_update_waits_for_the_end_of_a_widening() {
    let server = Server::start("");
    server.database_with("owner", "shop", "public", &released_portable("0.3.0"));
    crate::widen::assert_holds_up_an_update(&server, portable_script());
}

#[test]
#[cfg_attr(not(history), ignore = "skipped: this checkout lacks the history")]
fn a_node_of_0_stays_chosen_or_unchosen() {
    let server = Server::start("");
    for (name, choice, problems) in
        [("chosen", "SELECT idmint_set_node(0)", ""), ("open", "", "warning|unset_node|open")]
    {
        let mut owner = server.database_with("owner", name, "idmint", &released_portable("0.3.0"));
        owner.run(&format!("CREATE PUBLICATION p; {choice}"));
        update(&mut owner);
        assert_eq!(owner.problems(), problems);
    }
}

#[test]
fn a_database_has_one_install_and_trusts_only_its_own_internal_schema() {
    let server = Server::start("");
    let mut owner = server.empty_database_of("owner", "shop");
    let mut admin = server.connect_as("dbname=shop");
    for planted in [
        "CREATE SCHEMA _idmint; GRANT ALL ON SCHEMA _idmint TO owner",
        "CREATE SCHEMA _idmint AUTHORIZATION owner; CREATE FUNCTION _idmint.hex(text, text) RETURNS text RETURN ''",
    ] {
        admin.run(planted);
        owner.refused(portable_script(), "42P06");
        owner.refused("CREATE EXTENSION idmint", "42P06");
        admin.run("DROP SCHEMA _idmint CASCADE");
    }

    // Rails creates the schema before the extension, which takes it away from the role.
    owner.run("BEGIN; CREATE SCHEMA _idmint; CREATE EXTENSION idmint");
    assert_eq!(owner.text("SELECT has_schema_privilege('_idmint', 'CREATE')"), "f");
    owner.run("ROLLBACK");

    // A role that may create no schema is given this one.
    admin.run(
        "CREATE SCHEMA _idmint AUTHORIZATION owner; REVOKE CREATE ON DATABASE shop FROM owner",
    );
    owner.run(portable_script());
    admin.run("GRANT CREATE ON DATABASE shop TO owner");
    let second =
        format!("CREATE SCHEMA second; SET LOCAL search_path = second; {}", portable_script());
    assert!(owner.refused(&second, "42P06").message().ends_with("in schema public"));

    // A framework resets a database in this way.
    let reset = format!("DROP SCHEMA public CASCADE; CREATE SCHEMA public; {}", portable_script());
    owner.refused(&format!("CREATE TABLE _idmint.mine (); {reset}"), "42P06");
    owner.run(&format!("{reset} SELECT snowflake_generate()"));
}

#[test]
fn what_the_installer_made_earlier_in_the_transaction_is_not_taken_for_idmint_s() {
    let server = Server::start("");
    let script = format!("CREATE TABLE mine (); {}", portable_script());
    let mut owner = server.database_with("owner", "shop", "public", &script);
    let filter = owner.text("SELECT idmint_dump_filter()");
    assert!(filter.contains(" public FUNCTION snowflake_generate(") && !filter.contains("mine"));
}

#[test]
#[cfg_attr(not(history), ignore = "skipped: this checkout lacks the history")]
fn an_older_file_another_role_and_a_planted_function_are_refused_and_change_nothing() {
    let server = Server::start("");
    let mut owner = server.database_with("owner", "shop", "public", &released_portable("0.2.0"));
    let mut admin = server.connect_as("dbname=shop");
    let before = server.dump(&["shop"]);
    assert_eq!(admin.refused(portable_script(), "42501").hint(), Some("Run SET ROLE owner first."));
    let planted = "CREATE ROLE other; GRANT other TO owner; CREATE FUNCTION idmint_version() RETURNS text RETURN 'x';
                   ALTER FUNCTION idmint_version OWNER TO other; SET ROLE owner";
    admin.refused(&format!("{planted}; {}", portable_script()), "42710");
    assert_same(&server.dump(&["shop"]), &before);

    owner.run(&portable_script().replace(&*VERSION, "10.0.0"));
    assert!(owner.refused(portable_script(), "55000").message().contains("10.0.0"));
    // The extension has no update of this kind.
    server.connect().refused(portable_script(), "42P06");
}

/// pg_tle runs the file as the script of an extension.
#[test]
#[cfg_attr(not(history), ignore = "skipped: this checkout lacks the history")]
fn as_an_extension_s_script_it_updates_that_extension() {
    let folder = output(Command::new(bindir().join("pg_config")).arg("--sharedir")) + "/extension";
    for (name, content) in [
        (".control", "default_version = new\nsuperuser = false"),
        ("--old.sql", &released_portable("0.3.0")),
        ("--new.sql", portable_script()),
        ("--old--new.sql", portable_script()),
    ] {
        fs::write(format!("{folder}/in_sql{name}"), content).unwrap();
    }
    let server = Server::start("");
    let mut fresh = server.database_with("owner", "fresh", "idmint", "CREATE EXTENSION in_sql");
    let mut owner =
        server.database_with("owner", "shop", "idmint", "CREATE EXTENSION in_sql VERSION old");
    owner.run(&format!("{OWN}; {SHOP}"));
    let report = owner.text("TABLE report ORDER BY id");
    insert_through(&server, || owner.run("ALTER EXTENSION in_sql UPDATE"));
    assert_whole(&mut owner, &report);
    let members = "SELECT pg_describe_object(classid, objid, 0) FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
                    WHERE extname = 'in_sql' AND deptype = 'e' ORDER BY 1";
    assert_eq!(owner.text(members), fresh.text(members));

    // A dump has none of an extension's objects, and yet the node and the counters come back.
    let mut restored = server.dump_and_restore("owner", "shop", "restored");
    restored.run("SET search_path = public, idmint");
    assert_whole(&mut restored, &report);
}
