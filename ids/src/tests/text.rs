use super::*;
use crate::text::{Context, Mask, ShortForm, TypeId, base62, ksuid, sqids, ulid};

#[test]
fn overflow_is_refused() {
    // 2^64 - 1 is LygHa16AHYF in base 62.
    assert_eq!(base62::decode(b"LygHa16AHYF"), Ok(-1));
    assert!(base62::decode(b"LygHa16AHYG").is_err());
    // 2^160 - 1 and 2^128 - 1 end in V and v.
    assert_eq!(ksuid::decode(b"aWgEPTl1tmebfsQzFP4bxwgy80V"), Ok([0xff; 20]));
    assert!(ksuid::decode(b"aWgEPTl1tmebfsQzFP4bxwgy80W").is_err());
    assert_eq!(
        ShortForm::Base58.decode(b"YcVfxkQb6JRzqk5kF2tNLv"),
        Ok(Uuid::from_bytes([0xff; 16]))
    );
    assert!(ShortForm::Base58.decode(b"YcVfxkQb6JRzqk5kF2tNLw").is_err());
    for numbers in [&[u64::MAX][..], &[1, i64::MAX as u64]] {
        let id = ::sqids::Sqids::default().encode(numbers).unwrap();
        let last = id.chars().last().unwrap();
        assert!(sqids::decode(format!("{id}{last}{last}").as_bytes(), None).is_err());
    }
    assert!(ulid::decode(b"80000000000000000000000000").is_err());
    assert!(TypeId::parse(b"a_80000000000000000000000000").is_err());
}

#[test]
fn oversized_input_is_refused_even_if_it_is_valid_once_trimmed() {
    let padded = |length: usize| format!("{:length$}", "twitter").into_bytes();
    assert!(Layout::parse(&padded(1024)).is_ok() && Layout::parse(&padded(1025)).is_err());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn ulid_and_typeid_read_back(bytes in any::<[u8; 16]>(), prefix in "([a-z]([a-z_]{0,61}[a-z])?)?") {
        let id = Uuid::from_bytes(bytes);
        prop_assert_eq!(ulid::decode(format!(" {} ", ulid::encode(id)).to_lowercase().as_bytes()), Ok(id));
        let text = TypeId::new(prefix.as_bytes(), id).unwrap().encode();
        prop_assert_eq!(TypeId::parse(text.as_bytes()), Ok(TypeId { prefix: &prefix, id }));
    }

    #[test]
    fn typeids_keep_the_order_of_their_text_when_stored_and_when_shortened(
        parts in proptest::collection::vec(("([ab]([ab_]{0,9}[ab])?)?", any::<[u8; 16]>()), 3),
    ) {
        let ids: Vec<_> = parts.iter().map(|(prefix, id)| TypeId { prefix, id: Uuid::from_bytes(*id) }).collect();
        let mut keys = TypeIdKeys::default();
        let keys: Vec<_> = ids.iter().map(|&id| keys.key(id)).collect();
        for (a, b) in [(0, 1), (1, 2)] {
            let order = ids[a].encode().cmp(&ids[b].encode());
            prop_assert_eq!((ids[a].cmp(&ids[b]), ids[a].to_stored().cmp(&ids[b].to_stored())), (order, order));
            prop_assert!(keys[a] == keys[b] || keys[a].cmp(&keys[b]) == order);
        }
    }

    #[test]
    fn base62_reads_back_and_keeps_the_order(a in any::<i64>(), b in any::<i64>(), shift in 0..64) {
        let b = b >> shift;
        prop_assert_eq!(base62::decode(base62::encode(b).as_bytes()), Ok(b));
        prop_assert_eq!(base62::encode(a).cmp(&base62::encode(b)), (a as u64).cmp(&(b as u64)));
    }

    #[test]
    fn a_token_opens_only_with_its_key_context_and_width(
        id in any::<[u8; 12]>(), key in any::<[u8; 32]>(), place in 0..38usize,
    ) {
        let mask = |key: &[u8; 32]| Mask::new(key).unwrap();
        let [orders, users] = ["orders", "users"].map(|c| Context::new(c.as_bytes()).unwrap());
        let mut token = mask(&key).hide(id, orders).into_bytes();
        prop_assert_eq!(mask(&key).reveal(&token, orders), Some(id));
        prop_assert_eq!(mask(&key).reveal::<8>(&token, orders), None);
        prop_assert_eq!(mask(&key).reveal::<12>(&token, users), None);
        prop_assert_eq!(mask(&key.map(|byte| !byte)).reveal::<12>(&token, orders), None);
        token[place] = if token[place] == b'A' { b'B' } else { b'A' };
        prop_assert_eq!(mask(&key).reveal::<12>(&token, orders), None);
    }
}

/// Small numbers and a small alphabet make rude words common.
#[test]
fn sqids_are_the_crate_s_own_also_where_it_avoids_a_word() {
    for (alphabet, min_length) in [(::sqids::DEFAULT_ALPHABET, 0), ("aSsHiTx01", 0), ("cULo1", 9)] {
        let coder = |words| {
            let builder = ::sqids::Sqids::builder().alphabet(alphabet.chars().collect());
            builder.min_length(min_length).blocklist(words).build().unwrap()
        };
        let (polite, plain) = (coder(::sqids::default_blocklist()), coder(Default::default()));
        let mut avoided = 0;
        for number in (0..5000).chain(4_572_000..4_573_000) {
            let ours =
                sqids::encode(Some(&[Some(number)]), Some(alphabet.as_bytes()), min_length.into());
            let expected = polite.encode(&[number as u64]).ok();
            avoided += usize::from(expected != plain.encode(&[number as u64]).ok());
            assert_eq!(ours.ok(), expected);
        }
        assert!(avoided > 0, "{alphabet} met no rude word");
    }
}
