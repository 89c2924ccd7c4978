//! How the generators of a server are being used.

use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::SeqCst};

use crate::{Layout, PRESETS, StoredLayout, UuidCounter};

/// The most custom layouts that are listed. Any number can be used.
const LISTED_LAYOUTS: usize = 64;

/// The second segment of shared memory. Its form is fixed, but for the room that it keeps spare.
#[repr(C)]
pub struct Usage {
    widest_drift: AtomicI64,
    /// The two halves of each [`StoredLayout`]. Zero means "not written yet" in both, so the low
    /// half, an epoch that may be zero, is stored with its bits inverted.
    layouts: [[AtomicU64; 2]; LISTED_LAYOUTS],
    /// It lives here because [`crate::Shared`] has no room.
    pub uuid_counter: UuidCounter,
    spare: [AtomicU64; 126],
}

const _: () = assert!(size_of::<Usage>() == 2048);

impl Default for Usage {
    fn default() -> Self {
        Self {
            widest_drift: AtomicI64::default(),
            layouts: std::array::from_fn(|_| Default::default()),
            uuid_counter: UuidCounter::default(),
            spare: std::array::from_fn(|_| AtomicU64::default()),
        }
    }
}

impl Usage {
    /// Notes that a session makes IDs in `layout`, and lets them lead by `max_drift` microseconds.
    pub fn note(&self, layout: Layout, max_drift: i64) {
        if max_drift > self.widest_drift() {
            self.widest_drift.fetch_max(max_drift, SeqCst);
        }
        if PRESETS.iter().any(|&(_, preset)| preset == layout) || self.listed().any(|l| l == layout)
        {
            return;
        }
        let StoredLayout(bits) = layout.into();
        let claim = |high: &AtomicU64| {
            high.load(SeqCst) == 0
                && high.compare_exchange(0, (bits >> 64) as u64, SeqCst, SeqCst).is_ok()
        };
        if let Some([low, _]) = self.layouts.iter().find(|[_, high]| claim(high)) {
            low.store(!(bits as u64), SeqCst);
        }
    }

    /// The largest `max_drift` that has been noted.
    pub fn widest_drift(&self) -> i64 {
        self.widest_drift.load(SeqCst)
    }

    /// The presets, and then each custom layout that has been noted.
    pub fn layouts(&self) -> Vec<Layout> {
        let mut layouts = PRESETS.map(|(_, layout)| layout).to_vec();
        // Two sessions may have listed the same one at the same moment.
        for layout in self.listed() {
            if !layouts.contains(&layout) {
                layouts.push(layout);
            }
        }
        layouts
    }

    fn listed(&self) -> impl Iterator<Item = Layout> {
        let halves = self.layouts.iter().map(|halves| halves.each_ref().map(|h| h.load(SeqCst)));
        halves
            .take_while(|&[_, high]| high != 0)
            .filter(|&[low, _]| low != 0)
            .map(|[low, high]| StoredLayout(u128::from(high) << 64 | u128::from(!low)).into())
    }
}
