use super::*;

#[test]
fn a_counter_that_comes_full_circle_in_one_second_repeats_nothing() {
    let (mut supply, mut host) = (ObjectIds::NEW, Fake::at(NEW_YEAR));
    let mut next = || supply.next(&mut host).unwrap();
    let (first, second) = (next(), next());
    assert_eq!((second.random(), second.counter()), (first.random(), first.counter() + 1));
    let a_circle_later = (2..=1 << 24).map(|_| next()).last().unwrap();
    assert_ne!(a_circle_later.random(), first.random());
}

#[test]
fn an_objectid_is_always_of_the_clock_s_second() {
    let (mut supply, mut host) = (ObjectIds::NEW, Fake::at(UnixMicros(NEW_YEAR.0 - 500)));
    for _ in 0..1000 {
        assert_eq!(supply.next(&mut host).unwrap().time().seconds(), host.now.seconds());
        host.now.0 += 1;
    }
}

#[test]
fn seconds_do_not_wrap_in_2106() {
    let end = UnixMicros::from_seconds(1 << 32);
    assert!({ ObjectIds::NEW }.next(&mut Fake::at(end)).is_err());
}

/// Bytes from a small alphabet, so that long common beginnings are frequent.
fn similar_id() -> impl Strategy<Value = ObjectId> {
    (0..2u8, proptest::array::uniform8(prop_oneof![8 => Just(0), 1 => Just(1), 1 => any::<u8>()]))
        .prop_map(|(second, [a, b, c, d, e, f, g, h])| {
            ObjectId::from_bytes([0, 0, 0, second, a, b, c, d, e, f, g, h])
        })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn objectids_compare_as_their_bytes(a in similar_id(), b in any::<[u8; 12]>()) {
        prop_assert_eq!(a.cmp(&ObjectId::from_bytes(b)), a.to_bytes().cmp(&b));
    }

    #[test]
    fn sort_keys_never_contradict_the_order(ids in proptest::collection::vec(similar_id(), 20)) {
        let mut keys = ObjectIdKeys::NEW;
        let mut keyed: Vec<_> = ids.into_iter().map(|id| (id, keys.key(id))).collect();
        keyed.sort();
        prop_assert!(keyed.is_sorted_by_key(|&(_, key)| key));
        prop_assert!(keyed.iter().all(|&(id, key)| keys.key(id) == key));
    }

    #[test]
    fn every_spelling_reads_back(bytes in any::<[u8; 12]>()) {
        let id = ObjectId::from_bytes(bytes);
        for form in ["@", "ObjectId('@')", r#"new ObjectId( "@" )"#, r#"{ "$oid": "@" }"#] {
            let text = form.replace('@', &id.to_string());
            for text in [format!(" {text}\t"), text.to_uppercase()] {
                prop_assert_eq!(ObjectId::parse(text.as_bytes()), Ok(id));
            }
        }
    }

    #[test]
    fn bounds_agree_with_the_decoded_time(
        (time, since, until) in prop_oneof![any::<u32>(), Just(0), Just(u32::MAX)]
            .prop_map(|seconds| UnixMicros::from_seconds(seconds.into()))
            .prop_flat_map(|time| (Just(time), bound_near(time), bound_near(time)))
    ) {
        for id in [ObjectId::min_at(time), ObjectId::max_at(time)] {
            let by_key = crate::Comparison::within(id, [since, until], ObjectId::bound);
            prop_assert_eq!(by_key, (since..until).contains(&id.time()));
        }
    }
}
