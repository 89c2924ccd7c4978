use super::*;

/// The counters of a server.
#[derive(Default)]
struct Server(Shared, UuidCounter);

fn v1(server: &Server, host: &mut Fake) -> Result<Uuid> {
    Uuid::v1(&server.0, host)
}

fn v6(server: &Server, host: &mut Fake) -> Result<Uuid> {
    Uuid::v6(&server.0, host)
}

fn v7(server: &Server, host: &mut Fake) -> Result<Uuid> {
    Uuid::v7(&server.1, host, &mut None)
}

#[test]
fn a_uuid_from_an_open_tick_is_always_of_the_clock_s_millisecond() {
    let (counter, mut host, mut open) = (UuidCounter::default(), Fake::at(NEW_YEAR), None);
    for _ in 0..5000 {
        let id = Uuid::v7(&counter, &mut host, &mut open).unwrap();
        assert_eq!(id.time().unwrap().millis(), host.now.millis());
        host.now.0 += 1;
    }
}

#[test]
fn time_based_uuids_keep_rising_after_a_step_back() {
    for make in [v6, v7] {
        let (server, mut host) = (Server::default(), Fake::at(NEW_YEAR));
        let mut ids: Vec<_> = (0..5000).map(|_| make(&server, &mut host).unwrap()).collect();
        host.now.0 -= 86_400_000_000;
        ids.extend((0..5000).map(|_| make(&server, &mut host).unwrap()));
        assert_eq!(ids[0].time(), Some(NEW_YEAR));
        assert!(ids.is_sorted_by(|a, b| a.0 < b.0));
    }
}

#[test]
fn a_millisecond_holds_262144_uuids_of_which_3072_have_all_their_random_bits() {
    let (counter, mut host, mut open) = (UuidCounter::default(), Fake::at(NEW_YEAR), None);
    let ids: Vec<_> =
        (0..=262_144).map(|_| Uuid::v7(&counter, &mut host, &mut open).unwrap()).collect();
    assert!(ids.is_sorted_by(|a, b| a.0 < b.0));
    assert_eq!(ids.iter().filter(|id| id.time() == Some(NEW_YEAR)).count(), 262_144);
    assert_eq!(host.slept, Duration::ZERO);

    for (place, random_bits) in [(0, 62), (3071, 62), (3072, 54), (3327, 54), (262_143, 54)] {
        let [low, high] = [0, 0xff].map(|byte| Uuid::v7_in_place(1, place, [byte; 8]).0);
        assert_eq!((low.as_u128() ^ high.as_u128()).count_ones(), random_bits);
        assert_eq!((high.get_version_num(), high.get_variant()), (7, ::uuid::Variant::RFC4122));
    }
}

#[test]
fn generators_refuse_a_clock_that_they_cannot_hold() {
    for make in [v1, v6, v7] {
        for now in [UnixMicros(-1), UnixMicros::from_seconds(1 << 40)] {
            let made = make(&Server::default(), &mut Fake::at(now));
            assert!(matches!(made, Err(Error::TimeOutOfRange { .. })));
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn v1_and_v6_convert_without_loss(now in 0..UnixMicros::COUNTABLE.end.0) {
        let v1 = Uuid::v1(&Shared::default(), &mut Fake::at(UnixMicros(now))).unwrap();
        let v6 = v1.v1_to_v6().unwrap();
        prop_assert_eq!((v6.version(), v6.time()), (Some(6), Some(UnixMicros(now))));
        prop_assert_eq!(v6.v6_to_v1(), Ok(v1));
        prop_assert_eq!(v1.node().unwrap() >> 40 & 1, 1, "the multicast bit");
    }

    #[test]
    fn only_versions_1_6_and_7_have_a_time(bytes in any::<[u8; 16]>()) {
        let timed = bytes[8] >> 6 == 0b10 && [1, 6, 7].contains(&(bytes[6] >> 4));
        prop_assert_eq!(Uuid::from_bytes(bytes).time().is_some(), timed);
    }

    #[test]
    fn v7_bounds_agree_with_the_decoded_time(
        (time, since, until) in prop_oneof![0..1i64 << 48, Just(0), Just((1 << 48) - 1)]
            .prop_map(UnixMicros::from_millis)
            .prop_flat_map(|time| (Just(time), bound_near(time), bound_near(time)))
    ) {
        let random = Uuid::v7_at(time, &mut Fake::at(time)).unwrap();
        for id in [Uuid::v7_min(time), random, Uuid::v7_max(time)] {
            prop_assert_eq!(id.v7_time(), Some(time));
            let by_key = crate::Comparison::within(id, [since, until], Uuid::v7_bound);
            prop_assert_eq!(by_key, (since..until).contains(&time));
        }
    }
}
