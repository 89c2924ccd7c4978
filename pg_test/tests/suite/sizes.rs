//! An argument of 100 million bytes or elements is refused before it is copied.

use pg_test::{Server, output};

/// For each text, JSON or array argument of each function for users, a call with a huge one.
/// The name of a version 3 or 5 UUID may have any length.
const CALLS: &str = "
    SELECT format('SELECT %s(%s) FROM huge', proname, (
               SELECT string_agg(CASE WHEN place = big THEN quote_ident(type::text) ELSE format('%L::%s', coalesce(sample, '1'), type) END, ', ' ORDER BY place)
                 FROM unnest(proargtypes::regtype[]) WITH ORDINALITY AS arguments (type, place)
                 LEFT JOIN (VALUES ('id_layout'::regtype, 'twitter'), ('uuid', repeat('7', 32)), ('timestamptz', 'now'), ('text', 'a'),
                                   ('bytea', '0123456789abcdef'), ('bigint[]', '{1}'), ('text[]', '{}'), ('regclass[]', '{}'),
                                   ('ulid', repeat('0', 26))) AS samples (type, sample) USING (type)))
      FROM pg_proc, unnest(proargtypes::regtype[]) WITH ORDINALITY AS candidates (big_type, big)
     WHERE pronamespace = 'public'::regnamespace AND prokind = 'f' AND proname !~ '^_|^uuidv[35]'
       AND big_type::text IN (SELECT attname FROM pg_attribute WHERE attrelid = 'huge'::regclass)";

#[test]
fn no_huge_argument_is_unpacked() {
    let server = Server::start("");
    server.connect().run(
        r#"CREATE TABLE huge AS
           SELECT text, convert_to(text, 'UTF8') AS bytea, jsonb_build_object('$oid', text) AS jsonb, array_fill(NULL::bigint, size) AS "bigint[]",
                  array_fill(NULL::regclass, size) AS "regclass[]", array_fill(NULL::text, size) AS "text[]"
             FROM repeat('1', 100000000) AS text, CAST('{100000000}' AS integer[]) AS size;
           GRANT SELECT ON huge TO PUBLIC"#,
    );
    for edition in ["", pg_test::portable_script()] {
        let mut session = server.connect();
        if !edition.is_empty() {
            session.run(&format!("DROP EXTENSION idmint; {edition}"));
        }
        let (calls, pid) = (session.text(CALLS), session.text("SELECT pg_backend_pid()"));
        output(server.owner_command("/usr/bin/prlimit").args(["--data=80000000", "--pid", &pid]));
        session.refused("SELECT md5(text) FROM huge", "53200");
        assert!(calls.lines().count() > 8, "{calls}");
        let is_unclean = |call: &&str| match session.try_text(call) {
            Ok(result) => !result.is_empty(),
            Err(error) => !error
                .code()
                .is_some_and(|code| code.code().starts_with("22") || code.code() == "54000"),
        };
        assert_eq!(calls.lines().filter(is_unclean).collect::<Vec<_>>(), [""; 0]);
    }
}
