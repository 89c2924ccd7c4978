use super::*;

/// A layout and one of its IDs that has a time; often the first or last of an era.
fn any_id() -> impl Strategy<Value = (Layout, i64)> {
    let bits = prop_oneof![4 => any::<i64>(), 1 => Just(0), 1 => Just(-1), 1 => Just(i64::MAX), 1 => Just(i64::MIN)];
    (any_layout(), bits).prop_filter_map("too late for a timestamp", |(layout, bits)| {
        let id = if layout.has_era() { bits } else { bits & layout.max(UnixMicros::INFINITY) };
        Flake::new(id, layout).unwrap().time().ok().map(|_| (layout, id))
    })
}

#[test]
fn an_id_wider_than_its_layout_is_refused() {
    for (id, layout) in [(-1, layout("twitter")), (1 << 53, layout("js53"))] {
        assert_eq!(Flake::new(id, layout).unwrap_err(), Error::IdDoesNotFit { id, layout });
    }
}

#[test]
fn the_second_era_starts_where_the_time_field_ends() {
    let (plain, era) = (layout("twitter"), layout(r#"{"era": true}"#));
    assert_eq!(era.make(plain.end(), 0, 0), Ok(i64::MIN));
    assert_eq!(Flake::new(i64::MIN, era).unwrap().era(), 1);
    assert!(plain.make(plain.end(), 0, 0).is_err());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn make_is_the_inverse_of_reading((layout, id) in any_id()) {
        let flake = Flake::new(id, layout).unwrap();
        let time = flake.time().unwrap();
        prop_assert_eq!(layout.make(time, flake.node(), flake.sequence()), Ok(id));
        prop_assert!((layout.min(time)..=layout.max(time)).contains(&id));
        let (_, worker_bits) = layout.node_and_worker_bits();
        prop_assert_eq!(flake.datacenter() << worker_bits | flake.worker(), flake.node());
    }

    #[test]
    fn key_bounds_agree_with_the_decoded_time(
        ((layout, id), since, until) in any_id().prop_flat_map(|(layout, id)| {
            let time = time_of(id, layout);
            (Just((layout, id)), bound_near(time), bound_near(time))
        })
    ) {
        let first_era = id > layout.last_before(since) && id <= layout.last_before(until);
        let second_era = id >= layout.second_era_from(since) && id < layout.second_era_from(until);
        prop_assert_eq!(first_era || second_era, (since..until).contains(&time_of(id, layout)));
    }

    #[test]
    fn next_after_skips_no_id_of_the_node((layout, id) in any_id()) {
        let (flake, time) = (Flake::new(id, layout).unwrap(), time_of(id, layout));
        let next_tick = UnixMicros(time.0.saturating_add(layout.time_field().tick_micros));
        let expected = layout
            .make(time, flake.node(), flake.sequence() + 1)
            .or_else(|_| layout.make(next_tick, flake.node(), 0));
        prop_assert_eq!(layout.next_after(Some(id), time, flake.node()).ok(), expected.ok());
    }
}
