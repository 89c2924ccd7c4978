//! Published known answers, from `../shared/vectors.tsv`.

use pg_test::{Server, project};

#[test]
#[cfg_attr(not(vectors), ignore = "../shared is absent")]
fn every_published_vector_holds() {
    let vectors = std::fs::read_to_string(project("../shared/vectors.tsv")).unwrap();
    let server = Server::start("");
    let mut session = server.connect();
    let mut checked = 0;
    for line in vectors.lines().skip(1) {
        let [kind, layout, id, field, expected, _] = line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("not six columns: {line}");
        };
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
        match field {
            "invalid" => drop(session.refused(&format!("SELECT {call}"), "22P02")),
            "timestamp" => {
                // Sources give times to different precisions.
                let format = r#"'YYYY-MM-DD"T"HH24:MI:SS.US'"#;
                let time = session.text(&format!("SELECT to_char({call}, {format})"));
                assert!(time.starts_with(expected.trim_end_matches('Z')), "{line}: {time}");
            }
            _ => assert_eq!(session.text(&format!("SELECT {call}")), expected, "{line}"),
        }
        checked += 1;
    }
    assert!(checked > 0);
}
