use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use super::*;

/// Ticks of 10 ms, with four IDs of node 1 each, and the node below the sequence.
const TICKS: Ticks = Ticks {
    epoch: NEW_YEAR,
    tick_micros: 10_000,
    tick_shift: 4,
    first_id: 1,
    step: 4,
    span: 12,
    unsettled: 10_000,
};
const GENERATED: i64 = -1;

#[derive(Default)]
struct Table {
    keys: RefCell<BTreeSet<i64>>,
    searches: Cell<usize>,
}

impl Column for Table {
    fn highest_key(&self, low: i64, high: i64) -> Option<i64> {
        self.searches.set(self.searches.get() + 1);
        self.keys.borrow().range(low..=high).last().copied()
    }

    fn stored(&self, ids: &[i64]) -> Vec<i64> {
        ids.iter().rev().copied().filter(|id| self.keys.borrow().contains(id)).collect()
    }

    fn recent_id(&self, tick: i64) -> Option<i64> {
        (tick > TICKS.unsettled).then_some(GENERATED)
    }
}

proptest! {
    #![proptest_config(seeded())]

    /// The oracle forgets nothing, and starts each search in the wanted tick.
    #[test]
    fn forgetting_what_is_stored_changes_no_id(
        held in prop::collection::btree_set(0..400i64, 0..20),
        rows in prop::collection::vec((0..25i64, any::<bool>()), 0..100),
        room in 1..10usize,
    ) {
        let (import, table) = (Import::with_room(room), Table::default());
        table.keys.replace(held.clone());
        let mut taken = held;
        for (wanted, is_stored) in rows {
            let ids = (wanted..).flat_map(|tick| [1, 5, 9, 13].map(|low| (16 * tick + low, 16 * tick + 13)));
            let free = ids.into_iter().find(|&(id, last)| taken.range(id..=last).next().is_none());
            let id = import.next(&TICKS, wanted, &table).unwrap();
            prop_assert_eq!(id, free.unwrap().0);
            taken.insert(id);
            if is_stored {
                table.keys.borrow_mut().insert(id);
            }
        }
    }
}

#[test]
fn neither_memory_nor_the_work_for_a_row_grows_with_an_import() {
    let (import, table) = (Import::with_room(50), Table::default());
    for _ in 0..4000 {
        let id = import.next(&TICKS, 7, &table).unwrap();
        table.keys.borrow_mut().insert(id);
        assert!(import.remembered() <= 50);
    }
    assert_eq!(table.searches.get(), 4000 + 999, "one for each row, and one for each full tick");
}

#[test]
fn a_search_that_reaches_a_recent_tick_ends_with_a_generated_id() {
    let (import, table) = (Import::default(), Table::default());
    let ids = [(); 5].map(|()| import.next(&TICKS, 10_000, &table).unwrap());
    assert_eq!(ids, [160_001, 160_005, 160_009, 160_013, GENERATED]);
}

#[test]
fn a_time_is_from_the_epoch_to_a_second_ahead() {
    let now = NEW_YEAR.plus_seconds(60);
    let tick_of = |micros| TICKS.tick_of(UnixMicros(NEW_YEAR.0 + micros), now).ok();
    let ticks = [-1, 0, 9_999, 10_000, 61_000_000, 61_000_001].map(tick_of);
    assert_eq!(ticks, [None, Some(0), Some(0), Some(1), Some(6100), None]);
    for time in [UnixMicros::MINUS_INFINITY, UnixMicros::INFINITY] {
        assert_eq!(TICKS.tick_of(time, now), Err(Error::NotInThePast { time, epoch: NEW_YEAR }));
    }
}
