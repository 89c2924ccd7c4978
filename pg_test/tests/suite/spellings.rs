//! Each kind of input is read in the same spellings by every function that takes it.

use pg_test::{Edition, Server, both_editions};

const ULID: &str = "01HADMK0000000000000000001";
const OBJECT: &str = "6592008029c8c3e4dc76256c";

fn every_function_of_a_kind_reads_each_spelling(edition: Edition) {
    let server = Server::start("");
    let mut session = server.shop(edition);
    let uuid = session.text(&format!("SELECT ulid_decode('{ULID}')"));
    // A domain can only refuse, so the types tidy their input in the extension alone.
    let kinds = [
        (
            vec![
                ULID.into(),
                ULID.to_lowercase(),
                uuid.clone(),
                uuid.replace('-', ""),
                uuid.to_uppercase(),
            ],
            &["ulid_decode(@)", "ulid_timestamp(@)"][..],
            "@::ulid",
        ),
        (
            [
                "@",
                "\"@\"",
                "ObjectId(@)",
                "ObjectId(\"@\")",
                "new ObjectId( '@' )",
                "{\"$oid\": \"@\"}",
            ]
            .map(|form| form.replace('@', OBJECT))
            .into(),
            &["objectid_timestamp(@)", "objectid_random(@)", "objectid_counter(@)"],
            "@::objectid",
        ),
        (
            [
                r#"{"epoch_ms": 1600000000000, "era": true, "tick_ms": 10}"#,
                r#"{"EPOCH_MS": "1600000000000", "era": "true", "tick_ms": "10"}"#,
            ]
            .map(String::from)
            .into(),
            &["make_id_layout(@::id_layout)", "snowflake_timestamp(1, @::id_layout)"],
            "@::id_layout",
        ),
    ];
    for (spellings, calls, cast) in kinds {
        for call in calls.iter().chain((edition == Edition::Native).then_some(&cast)) {
            let mut read = |typed: &str| {
                session
                    .text(&format!("SELECT {}", call.replace('@', &format!("$${typed}$$::text"))))
            };
            let expected = read(&spellings[0]);
            for spelling in &spellings {
                assert_eq!(
                    [read(spelling), read(&format!(" {spelling}\r\n"))],
                    [&*expected; 2],
                    "{call} {spelling}"
                );
            }
        }
    }
    assert!(session.holds("ulid_timestamp(ulid_at('2024-05-01Z')) = '2024-05-01Z' AND ulid_at('epoch') <> ulid_at('epoch')"));
}

fn an_epoch_in_seconds_is_refused_unless_it_is_spelled_out(edition: Edition) {
    let server = Server::start("");
    let mut session = server.shop(edition);
    for layout in [
        "make_id_layout(epoch_ms => 1706745600)",
        r#"'{"epoch_ms": 1706745600}'"#,
        r#"'{"epoch_ms": "1706745600", "era": true}'"#,
    ] {
        let error = session.refused(&format!("SELECT snowflake_timestamp(0, {layout})"), "22023");
        assert!(error.detail().unwrap().contains("in seconds; write 1706745600000"));
    }
    let meant = session.text("SELECT make_id_layout(epoch => '1970-01-20 18:05:45.6Z')");
    assert!(meant.contains(":1706745600,"));
    session.run(&format!("SELECT idmint_define_layout('early', '{meant}'); SELECT early_generate(), make_id_layout('{meant}', tick_ms => 10)"));
    session.run("SET check_function_bodies = off; SELECT make_id_layout(epoch_ms => 1706745600)");
}

fn names_are_read_as_sql_reads_them(edition: Edition) {
    let server = Server::start("");
    let mut session = server.shop(edition);
    session.run(r#"CREATE SCHEMA "Sales"; CREATE SCHEMA other; CREATE TABLE t (id bigint)"#);
    for (name, schema, function) in [
        ("other.Acme", "", "other.acme_layout"),
        (r#" "Beta" "#, ", 'Sales'", r#""Sales"."Beta_layout""#),
        ("Gamma", r#", '"Sales"'"#, r#""Sales"."Gamma_layout""#),
        (r#""Sales"."a.b""#, r#", '"Sales"'"#, r#""Sales"."a.b_layout""#),
        ("delta", ", 'OTHER'", "other.delta_layout"),
    ] {
        session.run(&format!("SELECT idmint_define_layout('{name}', 'discord'{schema})"));
        assert_eq!(session.text(&format!("SELECT {function}()")), "discord");
    }
    for arguments in ["'a.b.c', 'discord'", "'\"open', 'discord'", "'other.x', 'discord', 'Sales'"]
    {
        session.refused(&format!("SELECT idmint_define_layout({arguments})"), "22023");
    }
    session.refused("SELECT idmint_default_layout('t', 'idd')", "42703");
    assert!(session.holds("idmint_default_layout('t', 'ID') IS NULL"));
}

both_editions!(
    every_function_of_a_kind_reads_each_spelling,
    an_epoch_in_seconds_is_refused_unless_it_is_spelled_out,
    names_are_read_as_sql_reads_them
);

#[test]
fn padding_bytes_and_line_breaks() {
    let server = Server::start("");
    let mut session = server.connect();
    let key = "repeat('k', 32)::bytea";
    assert!(session.holds(&format!("id_unmask_uuid(id_mask_uuid(uuidv7_min('epoch'), {key}) || '=', {key}) = uuidv7_min('epoch')")));
    assert!(session.holds(&format!("'{ULID}'::ulid::bytea = uuid_send('{ULID}'::ulid::uuid) AND '{ULID}'::ulid::bytea::ulid = '{ULID}'")));
    session.refused("SELECT 'short'::bytea::ulid", "22023");
    for end in ["\\n", "\\r\\n", "\\t"] {
        session.refused(&format!("SELECT nanoid_generate(alphabet => E'abc{end}')"), "22023");
        session.refused(&format!("SELECT sqids_encode('{{1}}', alphabet => E'abc{end}')"), "22023");
    }
}
