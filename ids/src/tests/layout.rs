use std::net::Ipv4Addr;

use super::*;

#[test]
fn presets_are_valid_layouts() {
    for (name, preset) in PRESETS {
        assert_eq!(preset.with(&LayoutOptions::default()), Ok(preset), "{name}");
    }
}

#[test]
fn the_stored_form_never_changes() {
    let mut bytes = 1_409_529_600_000i64.to_le_bytes().to_vec();
    bytes.extend([10, 0, 39, 16, 16, 8, 1, 0]);
    assert_eq!(StoredLayout::from(layout("sonyflake")).0.to_le_bytes()[..], bytes);
}

#[test]
fn an_epoch_is_cut_to_a_whole_tick() {
    assert_eq!(layout(r#"{"base": "sonyflake", "epoch_ms": 1409529600009}"#), layout("sonyflake"));
}

#[test]
fn a_node_never_spills_into_another_field() {
    let twitter = layout("twitter");
    let split = |datacenter, worker| Node::Split { datacenter, worker };
    assert_eq!(Node::Number(1023).number_in(twitter), Ok(1023));
    assert_eq!(split(3, 7).number_in(twitter), Ok(3 * 32 + 7));
    let small_address = Node::Address(Ipv4Addr::new(10, 0, 0, 1));
    for node in [Node::Number(1024), Node::Number(-1), split(32, 0), split(0, 32), small_address] {
        assert_eq!(node.number_in(twitter), Err(Error::NodeDoesNotFit { node, layout: twitter }));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_layout_reads_back_equal(layout in any_layout()) {
        prop_assert_eq!(Layout::from(StoredLayout::from(layout)), layout);
        for text in [layout.to_string(), format!(" {layout}\n").to_uppercase()] {
            prop_assert_eq!(Layout::parse(text.as_bytes()), Ok(layout));
        }
    }

    #[test]
    fn any_options_give_a_usable_layout_or_an_error(
        epoch_ms in prop_oneof![any::<i64>(), 0..20_000_000_000_000i64],
        tick_ms in prop_oneof![any::<i32>(), Just(1), Just(1000)],
        widths in proptest::array::uniform4(proptest::option::of(prop_oneof![any::<i32>(), -1..66])),
    ) {
        let [time_bits, node_bits, worker_bits, sequence_bits] = widths;
        let (epoch_ms, tick_ms) = (Some(epoch_ms), Some(tick_ms));
        let options = LayoutOptions {
            epoch_ms, tick_ms, time_bits, node_bits, worker_bits, sequence_bits, ..Default::default()
        };
        match layout("js53").with(&options) {
            Ok(layout) => prop_assert!(Flake::new(layout.max(UnixMicros::INFINITY), layout).is_ok()),
            Err(error) => prop_assert!(matches!(error, Error::InvalidLayout { .. }), "{error:?}"),
        }
    }
}
