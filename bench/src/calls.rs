//! What one call costs, net of the query around it.

use pg_test::Server;

use crate::{best_of, chart, native_uuid, row, time};

const CALLS: u32 = 1_000_000;
const ROUNDS: usize = 9;

const NEXTVAL: &str = "nextval('plain')";
const CLOCK: &str = "clock_timestamp()";
const RANDOM_UUID: &str = "gen_random_uuid()";
const OSSP_V1: &str = "uuid_generate_v1()";
const OSSP_V5: &str = "uuid_generate_v5(uuid, name)";
const SNOWFLAKE: &str = "snowflake_nextval()";
const UUID_V7: &str = "uuidv7_nextval()";

/// Arguments come from columns, so that the planner cannot work a call out once for all rows.
const INPUTS: &str = r#"
    CREATE EXTENSION "uuid-ossp";
    CREATE SEQUENCE plain;
    CREATE FUNCTION wide() RETURNS id_layout IMMUTABLE
        RETURN make_id_layout('sonyflake', node_bits => 8, sequence_bits => 16);
    CREATE FUNCTION key() RETURNS bytea IMMUTABLE RETURN sha256('a key');
    CREATE TABLE input AS
    SELECT id, uuid, text 'www.example.com' AS name, ulid_encode(uuid) AS ulid,
           typeid_encode('user', uuid) AS typeid, base62_encode(id) AS base62,
           id_mask_bigint(id, key()) AS token
      FROM snowflake_nextval() AS id, uuidv7_nextval() AS uuid"#;

pub fn run(server: &Server) {
    let cases: [(&str, &[&str]); 26] = [
        ("id", &[]),
        (NEXTVAL, &[]),
        (CLOCK, &[]),
        (SNOWFLAKE, &[NEXTVAL, CLOCK]),
        // Its ticks never fill, so it never leads the clock and reads the precise one every time.
        ("snowflake_nextval('mastodon')", &[NEXTVAL, CLOCK]),
        ("sonyflake_nextval(wide())", &[NEXTVAL]),
        ("objectid_nextval()", &[NEXTVAL]),
        ("snowflake_timestamp(id)", &[CLOCK]),
        (native_uuid(), &[]),
        (UUID_V7, &[native_uuid()]),
        (RANDOM_UUID, &[]),
        ("public.uuidv4()", &[RANDOM_UUID]),
        (OSSP_V1, &[]),
        ("uuidv1()", &[OSSP_V1]),
        (OSSP_V5, &[]),
        ("uuidv5(uuid, name)", &[OSSP_V5]),
        ("ulid_encode(uuid)", &[NEXTVAL]),
        ("ulid_decode(ulid)", &[NEXTVAL]),
        ("typeid_encode('user', uuid)", &[NEXTVAL]),
        ("typeid_decode(typeid)", &[NEXTVAL]),
        ("base62_encode(id)", &[NEXTVAL]),
        ("base62_decode(base62)", &[NEXTVAL]),
        ("id_mask_bigint(id, key())", &[NEXTVAL]),
        ("id_mask_uuid(uuid, key())", &[NEXTVAL]),
        ("id_unmask_bigint(token, key())", &[NEXTVAL]),
        ("uuid_timestamp(uuid)", &[CLOCK]),
    ];
    let mut session = server.connect();
    session.run(INPUTS);
    let seconds = best_of(ROUNDS, &cases, |&(call, _)| {
        let calls = if call == OSSP_V1 { CALLS / 10 } else { CALLS };
        let rows = format!("SELECT *, generate_series(1, {calls}) FROM input");
        let total = time(&mut session, &format!("SELECT count({call}) FROM ({rows}) AS rows"));
        total / f64::from(calls)
    });
    let place = |call: &str| cases.iter().position(|case| case.0 == call).unwrap();
    let nanos = |call: &str| (seconds[place(call)] - seconds[0]) * 1e9;

    for (i, (call, baselines)) in cases.iter().enumerate().skip(1) {
        let ratio = |baseline: &&str| match nanos(baseline) / nanos(call) {
            ratio @ 1.0.. => format!("{ratio:.1}x faster than `{baseline}`"),
            ratio => format!("{:.2}x the time of `{baseline}`", 1.0 / ratio),
        };
        if place(call) == i {
            let against: Vec<_> = baselines.iter().map(ratio).collect();
            row(&format!("`{call}`"), &format!("{:.1} ns", nanos(call)), &against.join("; "));
        }
    }
    chart::write(&[CLOCK, SNOWFLAKE, NEXTVAL, UUID_V7, native_uuid()].map(|c| (c, nanos(c))));
}
