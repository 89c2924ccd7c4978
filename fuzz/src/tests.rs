//! A short, seeded stand-in for the fuzzer, which runs with the other tests.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::check;

const VALID: [&str; 14] = [
    r#"{"base": "sonyflake", "epoch_ms": 1622505600000, "tick_ms": 100, "era": true}"#,
    "3:7",
    "ObjectId('65920080aabbccddee112233')",
    r#"{"$oid": "65920080aabbccddee112233"}"#,
    "7ZZZZZZZZZZZZZZZZZZZZZZZZZ",
    "line_item_01h455vb4pex5vsknk084sn02q",
    "LygHa16AHYF",
    "-9223372036854775808",
    "twitter",
    "aWgEPTl1tmebfsQzFP4bxwgy80V",
    "9m4e2mr0ui3e8a215n4g",
    "FZZZZZZZZZZZZ",
    "YcVfxkQb6JRzqk5kF2tNLv",
    "86Rf07xd4z",
];

#[test]
fn oversized_input_is_refused_briefly() {
    VALID.iter().for_each(|valid| check(format!("{valid:60000}").as_bytes()));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn parsers_survive_arbitrary_bytes(bytes in any::<Vec<u8>>(), text in ".{0,40}") {
        check(&bytes);
        check(text.as_bytes());
    }

    #[test]
    fn parsers_survive_damaged_input(
        valid in proptest::sample::select(&VALID[..]),
        place in any::<proptest::sample::Index>(),
        removed in 0..3usize,
        inserted in "[ -~é\\u{a0}]{0,2}",
    ) {
        let mut bytes = valid.as_bytes().to_vec();
        let start = place.index(bytes.len());
        bytes.splice(start..(start + removed).min(bytes.len()), inserted.bytes());
        check(&bytes);
    }
}
