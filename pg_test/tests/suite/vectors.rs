//! Published known answers, from `../shared`.

use pg_test::{Server, project};

/// The first five columns of each row of a file, which must have some.
fn vectors(file: &str) -> Vec<[String; 5]> {
    let text = std::fs::read_to_string(project("../shared").join(file)).unwrap();
    let columns = |line: &str| std::array::from_fn(|i| line.split('\t').nth(i).unwrap().into());
    let rows: Vec<_> = text.lines().skip(1).map(columns).collect();
    assert!(!rows.is_empty());
    rows
}

#[test]
#[cfg_attr(not(vectors), ignore = "skipped: ../shared is absent")]
fn every_published_vector_holds_in_both_editions() {
    let server = Server::start("");
    let mut native = server.connect();
    let mut portable = server.portable_database_of("owner", "shop", "public");
    for line in vectors("vectors.tsv") {
        let [kind, layout, id, field, expected] = line.each_ref().map(String::as_str);
        let (namespace, name) = id.split_once('|').unwrap_or_default();
        let call = match (kind, field) {
            ("snowflake" | "sonyflake", _) => format!("{kind}_{field}({id}, '{layout}')"),
            ("objectid", "invalid") => format!("'{id}'::objectid"),
            (_, "invalid" | "uuid") => format!("{kind}_decode('{id}')"),
            ("uuid", "v6") => format!("uuidv1_to_v6('{id}')"),
            ("uuid", "v3" | "v5") => format!("uuid{field}('{namespace}', '{name}')"),
            ("uuid", "clock_sequence" | "node") => format!("(uuid_parts('{id}')).{field}"),
            _ => format!("{kind}_{field}('{id}')"),
        };
        // Of the UUIDs, the SQL-only edition has just version 7.
        let is_v7 = id.as_bytes().get(14) == Some(&b'7') && field == "timestamp";
        let both = [(&mut native, call.clone()), (&mut portable, call.replace("uuid_", "uuidv7_"))];
        for (session, call) in both.into_iter().take(if kind != "uuid" || is_v7 { 2 } else { 1 }) {
            match field {
                "invalid" => drop(session.refused(&format!("SELECT {call}"), "22P02")),
                "timestamp" => {
                    // Sources give times to different precisions.
                    let format = r#"'YYYY-MM-DD"T"HH24:MI:SS.US'"#;
                    let time = session.text(&format!("SELECT to_char({call}, {format})"));
                    assert!(time.starts_with(expected.trim_end_matches('Z')), "{line:?}: {time}");
                }
                _ => assert_eq!(session.text(&format!("SELECT {call}")), expected, "{line:?}"),
            }
        }
    }
}

#[test]
#[cfg_attr(not(vectors), ignore = "skipped: ../shared is absent")]
fn every_published_vector_of_text_holds() {
    let server = Server::start("");
    let mut session = server.connect();
    for [kind, form, value, field, expected] in vectors("vectors-text.tsv") {
        let padding = form.trim_matches(|c: char| !c.is_ascii_digit());
        let call = match (&*kind, &*field) {
            ("sqids", "encode" | "invalid") => {
                format!("sqids_encode('{{{value}}}', NULL, 0{padding})")
            }
            ("sqids", _) => format!("array_to_string(sqids_decode('{value}'), ',')"),
            ("uuid", _) => format!("uuid_encode('{value}', '{form}')"),
            ("ulid", _) => format!("ulid_min('{value}')"),
            ("ksuid", "timestamp") => format!("ksuid_timestamp('{value}')"),
            ("tsid", "timestamp") => format!("snowflake_timestamp(tsid_decode('{value}'), 'tsid')"),
            ("xid", "timestamp" | "counter") => format!("objectid_{field}(xid_decode('{value}'))"),
            (_, "bytes") => format!("encode({kind}_decode('{value}')::bytea, 'hex')"),
            _ => format!("{kind}_decode('{value}')"),
        };
        match &*field {
            "invalid" => drop(session.refused(
                &format!("SELECT {call}"),
                if kind == "sqids" { "22023" } else { "22P02" },
            )),
            _ => assert!(
                session.holds(&format!("{call} = '{expected}'")),
                "{call} is not {expected}"
            ),
        }
    }
}
