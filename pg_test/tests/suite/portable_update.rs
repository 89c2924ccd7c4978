//! The SQL-only file updates the install that it finds.

use std::fs;
use std::process::Command;

use pg_test::{Server, Session, VERSION, assert_same, bindir, output, portable_script, project};

use crate::editions::SHOP;
use crate::upgrade::{insert_through, releases};

pub fn released(version: &str) -> String {
    fs::read_to_string(project(&format!("portable/released/{version}.sql"))).unwrap()
}

/// What an owner adds to an install. The function only looks like one of idmint's.
const OWN: &str = "
    SELECT idmint_set_node(7), idmint_advance(now() + '1 hour');
    GRANT EXECUTE ON FUNCTION idmint_advance(timestamptz) TO pg_monitor;
    REVOKE EXECUTE ON FUNCTION uuidv7_at FROM PUBLIC;
    CREATE FUNCTION idmint.idmint_mine() RETURNS integer RETURN 1";

fn update(session: &mut Session) {
    session.run(&format!("BEGIN; SET LOCAL search_path = idmint; {} COMMIT", portable_script()));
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
fn every_release_updates_to_a_fresh_install_and_keeps_all_that_is_the_owner_s() {
    let server = Server::start("");
    server.portable_database_of("owner", "fresh", "idmint").run(OWN);
    let objects = |database| server.dump(&["--schema-only", "--schema=idmint", database]);
    for version in releases("portable/released") {
        let mut owner = server.database_with("owner", "shop", "idmint", &released(&version));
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
fn a_statement_that_an_earlier_release_planned_goes_on_after_the_update() {
    let server = Server::start("");
    let mut owner = server.database_with("owner", "shop", "idmint", &released("0.2.0"));
    owner.run("SELECT idmint_set_node(7)");
    let mut session = server.connect_as("dbname=shop user=owner");
    session.run(
        "BEGIN; DECLARE ids CURSOR FOR
         SELECT snowflake_generate(), snowflake_nextval('js53'), sonyflake_nextval(), snowflake_nextval(layout::id_layout)
           FROM generate_series(1, 2000) AS n, concat(left('discord', n + 7)) AS layout;
         MOVE 1 IN ids",
    );
    update(&mut owner);
    // Taking a new lock lets the session see the update.
    session.run("CREATE TEMPORARY TABLE seen ()");
    let rows = session.text("FETCH ALL FROM ids");
    for (column, layout) in ["twitter", "js53", "sonyflake", "discord"].into_iter().enumerate() {
        let ids: Vec<_> = rows.lines().map(|row| row.split('|').nth(column).unwrap()).collect();
        assert!(owner.holds(&format!(
            "count(DISTINCT id) = 1999 AND bool_and(node = 7 AND time BETWEEN now() - interval '1 min' AND now() + interval '2 s')
               FROM unnest('{{{}}}'::bigint[]) AS id, snowflake_parts(id, '{layout}') AS parts (time, node)",
            ids.join(",")
        )));
    }
}

#[test]
fn an_older_file_another_role_and_a_planted_function_are_refused_and_change_nothing() {
    let server = Server::start("");
    let mut owner = server.database_with("owner", "shop", "public", &released("0.2.0"));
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
    server.connect().refused(portable_script(), "42723");
}

/// pg_tle runs the file as the script of an extension.
#[test]
fn as_an_extension_s_script_it_updates_that_extension() {
    let folder = output(Command::new(bindir().join("pg_config")).arg("--sharedir")) + "/extension";
    for (name, content) in [
        (".control", "default_version = new\nsuperuser = false"),
        ("--old.sql", &released("0.2.0")),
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
