//! A layout as the server stores it.

use crate::Layout;

/// A layout as tables, defaults and views hold it. This form never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredLayout(pub u128);

impl From<Layout> for StoredLayout {
    fn from(layout: Layout) -> Self {
        let [tick_low, tick_high] = layout.tick_ms.to_le_bytes();
        let rest = u64::from_le_bytes([
            tick_low,
            tick_high,
            layout.time_bits,
            layout.node_bits,
            layout.worker_bits,
            layout.sequence_bits,
            layout.sequence_first.into(),
            layout.era.into(),
        ]);
        Self(u128::from(rest) << 64 | layout.epoch_ms as u128)
    }
}

impl From<StoredLayout> for Layout {
    fn from(StoredLayout(bits): StoredLayout) -> Self {
        let [.., time_bits, node_bits, worker_bits, sequence_bits, sequence_first, era] =
            bits.to_le_bytes();
        Self {
            epoch_ms: bits as i64,
            tick_ms: (bits >> 64) as u16,
            time_bits,
            node_bits,
            worker_bits,
            sequence_bits,
            sequence_first: sequence_first != 0,
            era: era != 0,
        }
    }
}
