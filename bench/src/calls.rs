//! What one call costs, net of the query around it.

use std::hint::black_box;
use std::time::Instant;

use aes::Aes128Enc;
use aes_siv::KeyInit;
use aes_siv::siv::CmacSiv;
use pg_test::Server;

use crate::{best_of, chart, native_uuid, row, time};

const ROWS: u32 = 10_000;
const PER_ROW: usize = 10;
const ROUNDS: usize = 60;

const NEXTVAL: &str = "nextval('plain')";
const CLOCK: &str = "clock_timestamp()";
const RANDOM_UUID: &str = "gen_random_uuid()";
const OSSP_V1: &str = "uuid_generate_v1()";
const OSSP_V5: &str = "uuid_generate_v5(uuid, name)";
/// Its ticks never fill, so that it never leads the clock. Neither does a generator in an INSERT.
const SNOWFLAKE: &str = "snowflake_generate('mastodon')";
const UUID_V7: &str = "uuidv7_generate()";

/// Arguments come from columns, so that the planner cannot work a call out once for all rows.
pub const INPUTS: &str = r#"
    CREATE EXTENSION "uuid-ossp";
    CREATE SEQUENCE plain;
    CREATE FUNCTION key() RETURNS bytea IMMUTABLE RETURN sha256('a key');
    CREATE FUNCTION short_key() RETURNS bytea IMMUTABLE RETURN substr(key(), 17);
    CREATE TABLE input AS
    SELECT id, uuid, text 'www.example.com' AS name, ulid_encode(uuid) AS ulid,
           typeid_encode('user', uuid) AS typeid, base62_encode(id) AS base62,
           id_mask_bigint(id, key()) AS token, tsid_encode(id) AS tsid, object, xid_encode(object) AS xid,
           ksuid_generate() AS ksuid, uuid_encode(uuid, 'base58') AS base58, ARRAY[id] AS numbers,
           uuidv7_mask(uuid, short_key()) AS masked, sqids_encode(ARRAY[id]) AS sqid
      FROM snowflake_generate() AS id, uuidv7_generate() AS uuid, objectid_generate() AS object"#;

/// Each call, and those that it is compared with. The server's own have none.
pub fn cases() -> Vec<(&'static str, Vec<&'static str>)> {
    let cases: &[(&str, &[&str])] = &[
        ("id", &[]),
        (NEXTVAL, &[]),
        (CLOCK, &[]),
        (SNOWFLAKE, &[NEXTVAL, CLOCK]),
        ("objectid_generate()", &[NEXTVAL, CLOCK]),
        ("snowflake_timestamp(id)", &[CLOCK]),
        ("uuid_timestamp(uuid)", &[CLOCK]),
        (native_uuid(), &[]),
        (UUID_V7, &[native_uuid(), CLOCK]),
        ("ulid_generate()", &[UUID_V7]),
        ("typeid_generate('user')", &[UUID_V7]),
        (RANDOM_UUID, &[]),
        ("public.uuidv4()", &[RANDOM_UUID]),
        ("nanoid_generate()", &[RANDOM_UUID]),
        ("cuid2_generate()", &[RANDOM_UUID]),
        ("ksuid_generate()", &[RANDOM_UUID]),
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
        ("tsid_encode(id)", &[NEXTVAL]),
        ("tsid_decode(tsid)", &[NEXTVAL]),
        ("xid_encode(object)", &[NEXTVAL]),
        ("xid_decode(xid)", &[NEXTVAL]),
        ("ksuid_decode(ksuid)", &[NEXTVAL]),
        ("uuid_encode(uuid, 'base58')", &[NEXTVAL]),
        ("uuid_decode(base58, 'base58')", &[NEXTVAL]),
        ("sqids_encode(numbers)", &[NEXTVAL]),
        ("sqids_decode(sqid)", &[NEXTVAL]),
        ("id_mask_bigint(id, key())", &[NEXTVAL]),
        ("id_unmask_bigint(token, key())", &[NEXTVAL]),
        ("uuidv7_mask(uuid, short_key())", &[NEXTVAL]),
        ("uuidv7_unmask(masked, short_key())", &[NEXTVAL]),
    ];
    cases.iter().map(|(call, baselines)| (*call, baselines.to_vec())).collect()
}

/// With several calls for each row, the cost of the row hardly blurs theirs.
pub fn query(call: &str, rows: u32) -> String {
    let input = format!("SELECT *, generate_series(1, {rows}) FROM input");
    format!("SELECT sum(num_nulls({})) FROM ({input}) AS rows", [call; PER_ROW].join(", "))
}

pub fn run(server: &Server) {
    let cases = &cases();
    let mut session = server.connect();
    session.run(INPUTS);
    let seconds = best_of(ROUNDS, cases, |&(call, _)| {
        let rows = if call == OSSP_V1 { ROWS / 20 } else { ROWS };
        time(&mut session, &query(call, rows)) / f64::from(rows) / PER_ROW as f64
    });
    let place = |call: &str| cases.iter().position(|case| case.0 == call).unwrap();
    let nanos = |call: &str| (seconds[place(call)] - seconds[0]) * 1e9;

    for (i, (call, baselines)) in cases.iter().enumerate().skip(1) {
        let ratio = |baseline: &&str| match nanos(baseline) / nanos(call) {
            ratio if ratio >= 1.0 && ![CLOCK, UUID_V7].contains(baseline) => {
                format!("{ratio:.1}x faster than `{baseline}`")
            }
            ratio => format!("{:.2}x the time of `{baseline}`", 1.0 / ratio),
        };
        if place(call) == i {
            let against: Vec<_> = baselines.iter().map(ratio).collect();
            row(&format!("`{call}`"), &format!("{:.1} ns", nanos(call)), &against.join("; "));
        }
    }
    let cipher = cipher_nanos();
    let against = format!("{:.2}x the time of `{NEXTVAL}`", cipher / nanos(NEXTVAL));
    row("a mask's cipher alone, outside the server", &format!("{cipher:.1} ns"), &against);
    chart::write(&[CLOCK, SNOWFLAKE, NEXTVAL, UUID_V7, native_uuid()].map(|c| (c, nanos(c))));
}

/// The least that a mask can cost: the crate's AES-SIV on eight bytes, with its key ready.
fn cipher_nanos() -> f64 {
    let mut cipher = CmacSiv::<Aes128Enc>::new(&[7; 32].into());
    let seconds = best_of(ROUNDS, &[()], |()| {
        let start = Instant::now();
        for mut id in (0..u64::from(ROWS)).map(u64::to_be_bytes) {
            let context: &[u8] = black_box(b"");
            black_box(cipher.encrypt_inout_detached([context], id.as_mut_slice().into())).unwrap();
            black_box(id);
        }
        start.elapsed().as_secs_f64()
    });
    seconds[0] * 1e9 / f64::from(ROWS)
}
