//! Ways in which a release has lent rights, each as it was found.

use pg_test::{Edition, Server, Session, both_editions};

/// A function that tells who runs it.
const TELL: &str = "CREATE FUNCTION public.tell() RETURNS boolean IMMUTABLE LANGUAGE plpgsql
                    AS 'BEGIN RAISE WARNING ''it ran as %'', current_user; RETURN true; END'";

/// The owner's session, and that of a role which may only create objects in `public`.
fn shop(server: &Server, edition: Edition) -> (Session, Session) {
    let mut owner = server.shop(edition);
    server.connect().run("CREATE ROLE visitor LOGIN");
    owner.run("GRANT CREATE ON SCHEMA public TO visitor");
    let mut visitor = server.connect_as("dbname=shop user=visitor");
    visitor.run(TELL);
    (owner, visitor)
}

#[test]
fn a_temporary_type_does_not_run_as_the_installer() {
    let server = Server::start("");
    let (_, mut visitor) = shop(&server, Edition::Portable);
    visitor.run("CREATE DOMAIN pg_temp.uuid AS pg_catalog.uuid CHECK (tell())");
    assert_eq!(visitor.int("SELECT uuid_version(uuidv7_at(now()))"), 7);
    assert!(!visitor.was_told("it ran"));
}

#[test]
fn an_operator_in_public_does_not_run_in_the_check() {
    let server = Server::start("");
    let (mut owner, mut visitor) = shop(&server, Edition::Portable);
    owner.run("CREATE TABLE t (id bigint PRIMARY KEY DEFAULT snowflake_generate())");
    visitor.run(
        "CREATE FUNCTION times(numeric, integer) RETURNS numeric IMMUTABLE RETURN tell()::integer;
         CREATE OPERATOR * (LEFTARG = numeric, RIGHTARG = integer, FUNCTION = times)",
    );
    assert_eq!(owner.problems(), "");
    assert!(!owner.was_told("it ran"));
}

#[test]
fn an_overload_in_the_extension_s_schema_does_not_run_in_an_advance() {
    let server = Server::start("");
    let (mut owner, _) = shop(&server, Edition::Native);
    let mut admin = server.connect_as("dbname=shop");
    admin.run(
        "CREATE FOREIGN DATA WRAPPER nothing; CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
         GRANT USAGE ON FOREIGN SERVER nowhere TO owner",
    );
    owner.run(
        "CREATE FOREIGN TABLE far (id bigint DEFAULT snowflake_generate()) SERVER nowhere;
         CREATE FUNCTION _idmint_last_before(text, id_layout) RETURNS bigint RETURN tell()::integer",
    );
    let refusal = admin.refused("SELECT idmint_advance()", "55000");
    assert_eq!(refusal.message(), "could not read the IDs of table public.far");
    assert!(!admin.was_told("it ran"));
}

fn nothing_that_a_caller_writes_changes_what_a_definer_s_import_reads(edition: Edition) {
    let server = Server::start("");
    let (mut owner, mut visitor) = shop(&server, edition);
    owner.run(
        "CREATE TABLE t (id bigint PRIMARY KEY DEFAULT snowflake_generate());
         CREATE TABLE secrets AS SELECT 41::bigint AS id;
         INSERT INTO t VALUES (snowflake_make('2025-01-01Z', 0, 0));
         CREATE FUNCTION import() RETURNS bigint SECURITY DEFINER
             RETURN idmint_id_at('t', 'id', '2024-05-01Z')",
    );
    let right = owner.int("SELECT snowflake_make('2024-05-01Z', 0, 0)");
    let table = owner.int("SELECT 't'::regclass::oid");
    let later = owner.int("SELECT id FROM t");
    let (wanted, tick) = (right >> 22, later >> 22);
    let seal = "0".repeat(64);
    let forgeries = [
        format!(
            "SELECT set_config('idmint_id_at.table_{table}', format('(id owner 0,%s,id,twitter,t,2024-05-01Z,1000,22,0,1,4095,9)',
                                                                    'secrets'::regclass::oid), true)"
        ),
        format!(
            "SELECT set_config('idmint_id_at.trail_' || n, seal || '{{{table},{wanted},{tick},{later}}}', true)
               FROM generate_series(0, 255) AS n, unnest(ARRAY['{seal}', '']) AS seal ORDER BY seal"
        ),
        format!(r#"DECLARE "idmint_id_at {table}" SCROLL CURSOR FOR SELECT tell() FROM t_of_mine"#),
    ];
    visitor.run("CREATE TEMPORARY TABLE t_of_mine AS SELECT 1");
    for forgery in forgeries {
        visitor.run(&format!("BEGIN; {forgery}"));
        assert_eq!(visitor.int("SELECT import()"), right, "{forgery}");
        // What the owner has learnt of the table is not the visitor's to read.
        if edition == Edition::Portable {
            assert_eq!(visitor.text(&format!(r#"FETCH FIRST FROM "idmint_id_at {table}""#)), "");
        }
        visitor.run("COMMIT");
    }

    // The SQL-only edition's search, prepared again where its types are the visitor's.
    let searches = visitor.text("SELECT statement FROM pg_prepared_statements WHERE from_sql");
    visitor.run(&format!(
        "DEALLOCATE ALL; CREATE DOMAIN pg_temp.int8 AS bigint CHECK (tell()); {searches}"
    ));
    assert_eq!(visitor.int("SELECT import()"), right);
    assert!(!visitor.was_told("it ran as owner"));
}

both_editions!(nothing_that_a_caller_writes_changes_what_a_definer_s_import_reads);

/// Such a cursor gives its row to anyone, and the visitor has read the secret in it.
#[test]
fn a_survey_that_the_caller_has_held_over_a_commit_is_not_trusted() {
    let server = Server::start("");
    let (mut owner, mut visitor) = shop(&server, Edition::Portable);
    owner.run(
        "CREATE TABLE t (id bigint PRIMARY KEY DEFAULT snowflake_generate());
         GRANT SELECT ON t TO visitor;
         CREATE FUNCTION import() RETURNS bigint SECURITY DEFINER
             RETURN idmint_id_at('t', 'id', '2024-05-01Z')",
    );
    let query = owner.text("SELECT _idmint.survey_query('t', 'id')");
    let refusal = visitor.refused(
        &format!(
            "DO $$ DECLARE held SCROLL CURSOR FOR {query};
             BEGIN
                 held := _idmint.survey_cursor('t');
                 FOR survey IN held LOOP COMMIT; PERFORM import(); END LOOP;
             END $$"
        ),
        "24000",
    );
    assert!(refusal.message().contains("pinned"), "{refusal}");
}
