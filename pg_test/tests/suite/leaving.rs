//! Removing the SQL-only edition.

use pg_test::{Server, assert_same, project};

fn uninstall() -> String {
    let files = xtask::Project::open(project("")).unwrap().portable_files().unwrap();
    files.into_iter().find(|(name, _)| name == "idmint-uninstall.sql").unwrap().1
}

#[test]
fn the_file_refuses_while_anything_uses_idmint_and_then_leaves_only_the_user_s_objects() {
    const OWN: &str =
        "CREATE TABLE kept (id bigint); CREATE FUNCTION ulid_of(integer) RETURNS text RETURN ''";
    for schema in ["public", "idmint"] {
        let server = Server::start("");
        let mut plain = server.empty_database_of("owner", "plain");
        plain.run(&format!("CREATE SCHEMA IF NOT EXISTS {schema}; {OWN}"));
        plain.refused(&uninstall(), "55000");

        let mut owner = server.portable_database_of("owner", "shop", schema);
        owner.run(OWN);
        for (user, name) in [
            (
                "ALTER TABLE kept ALTER id SET DEFAULT snowflake_generate()",
                "default value for column id",
            ),
            ("ALTER TABLE kept ADD posts ulid[]", "column posts of table public.kept"),
            ("CREATE VIEW times AS SELECT snowflake_timestamp(id) FROM kept", "view public.times"),
            ("CREATE DOMAIN user_id AS typeid", "type public.user_id"),
            ("SELECT idmint_define_layout('acme', 'discord')", "function public.acme_generate"),
        ] {
            owner.run(&format!("BEGIN; {user}"));
            let refusal = owner.refused(&uninstall(), "2BP01");
            assert!(refusal.detail().unwrap().contains(name), "{refusal}");
            owner.run("ROLLBACK");
        }
        owner.run("SELECT snowflake_generate('js53'), idmint_set_node(3)");
        owner.run(&uninstall());
        assert_same(&server.dump(&["shop"]), &server.dump(&["plain"]));
    }
}

#[test]
fn the_file_leaves_the_extension_alone() {
    Server::start("").connect().refused(&uninstall(), "55000");
}
