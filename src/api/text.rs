//! IDs that are kept as text, and other ways to write those that are not.

use ids::text::{ShortForm, base62, ksuid, random, sqids, tsid, xid};
use ids::{ObjectId, UnixMicros, Uuid};

use crate::pg::{self, Backend, Numbers, OrReport, Text, Unicode, export};

fn nanoid_generate(length: Option<i32>, alphabet: Option<Text>) -> Option<Unicode> {
    Some(Unicode(random::nanoid(length?, alphabet.map(pg::utf8), &mut Backend).or_report()))
}

fn cuid2_generate(length: i32) -> String {
    random::cuid2(length, &mut Backend).or_report()
}

fn ksuid_generate() -> [u8; 27] {
    ksuid::generate(pg::now(), &mut Backend).or_report()
}

fn ksuid_timestamp(ksuid: Text) -> UnixMicros {
    ksuid::time(ksuid).or_report()
}

fn ksuid_decode(ksuid: Text) -> [u8; 20] {
    ksuid::decode(ksuid).or_report()
}

fn xid_encode(id: ObjectId) -> String {
    xid::encode(id)
}

fn xid_decode(xid: Text) -> ObjectId {
    xid::decode(xid).or_report()
}

fn tsid_encode(id: i64) -> String {
    tsid::encode(id)
}

fn tsid_decode(tsid: Text) -> i64 {
    tsid::decode(tsid).or_report()
}

fn uuid_encode(id: Uuid, form: Text) -> [u8; 22] {
    ShortForm::named(form).or_report().encode(id)
}

fn uuid_decode(digits: Text, form: Text) -> Uuid {
    ShortForm::named(form).and_then(|form| form.decode(digits)).or_report()
}

fn base62_encode(id: i64) -> String {
    base62::encode(id)
}

fn base62_decode(digits: Text) -> i64 {
    base62::decode(digits).or_report()
}

fn sqids_encode(
    numbers: Option<Numbers>,
    alphabet: Option<Text>,
    min_length: Option<i32>,
) -> Option<String> {
    Some(sqids::encode(numbers?.0.as_deref(), alphabet, min_length?).or_report())
}

fn sqids_decode(id: Option<Text>, alphabet: Option<Text>) -> Option<Vec<i64>> {
    Some(sqids::decode(id?, alphabet).or_report())
}

export!(
    nanoid_generate,
    cuid2_generate,
    ksuid_generate,
    ksuid_timestamp,
    ksuid_decode,
    xid_encode,
    xid_decode,
    tsid_encode,
    tsid_decode,
    uuid_encode,
    uuid_decode,
    base62_encode,
    base62_decode,
    sqids_encode,
    sqids_decode
);
