//! Choosing free IDs of past times, for the rows of an import.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::Hash;

use crate::{Error, Result, UnixMicros};

/// Where one node's IDs lie, tick by tick.
#[derive(Clone, Copy, Debug)]
pub struct Ticks {
    pub epoch: UnixMicros,
    pub tick_micros: i64,
    /// How many bits of an ID lie below its tick.
    pub tick_shift: i32,
    /// The first ID of the first tick. The others follow `step` apart, up to `span` above it.
    pub first_id: i64,
    pub step: i64,
    pub span: i64,
    /// No transaction can still bring a generated ID of a tick below this one.
    pub unsettled: i64,
}

impl Ticks {
    /// The tick that holds `at`, which may be a second ahead of `now`.
    pub fn tick_of(&self, at: UnixMicros, now: UnixMicros) -> Result<i64> {
        if (self.epoch..=now.plus_seconds(1)).contains(&at) {
            Ok((at.0 - self.epoch.0) / self.tick_micros)
        } else {
            Err(Error::NotInThePast { time: at, epoch: self.epoch })
        }
    }

    fn first_of(&self, tick: i64) -> i64 {
        self.first_id | (tick << self.tick_shift)
    }
}

/// The column that the IDs are for.
pub trait Column {
    /// Its highest key from `low` to `high`.
    fn highest_key(&self, low: i64, high: i64) -> Option<i64>;

    /// Those of some `ids` that it holds.
    fn stored(&self, ids: &[i64]) -> Vec<i64>;

    /// A generated ID if an unsettled `tick` is still too recent to choose from.
    fn recent_id(&self, tick: i64) -> Option<i64>;
}

/// What one transaction has given out for one column. A statement may work out all its IDs before
/// it stores any, so the column alone cannot tell.
///
/// Asking the column runs SQL, which may come back here. So nothing stays borrowed meanwhile.
pub struct Import {
    /// The last ID that was given in each tick, by the tick's first.
    given: RefCell<HashMap<i64, i64>>,
    /// With this many of those, it forgets the ones that the column holds by now.
    room: Cell<usize>,
    /// The tick in which the last search ended, by the first and last ID of the full tick in which
    /// it began. That spares many rows of one time from passing all the full ticks again.
    trails: RefCell<HashMap<(i64, i64), i64>>,
}

impl Default for Import {
    fn default() -> Self {
        Self::with_room(100_000)
    }
}

impl Import {
    /// How many IDs the column is asked about at once.
    const BATCH: usize = 500;

    pub(crate) fn with_room(ticks: usize) -> Self {
        Self { given: RefCell::default(), room: Cell::new(ticks), trails: RefCell::default() }
    }

    /// The ID that follows all those of the `wanted` tick, or of the next one that is not full.
    pub fn next(&self, ticks: &Ticks, wanted: i64, column: &impl Column) -> Result<i64> {
        if self.remembered() >= self.room.get() {
            self.forget_stored(column)?;
        }
        let start = (ticks.first_of(wanted), ticks.first_of(wanted) + ticks.span);
        let mut tick = self.trails.borrow().get(&start).copied().unwrap_or(wanted);
        loop {
            if tick >= ticks.unsettled
                && let Some(generated) = column.recent_id(tick)
            {
                return Ok(generated);
            }
            if let Some(id) = self.take(ticks, tick, column)? {
                return Ok(id);
            }
            tick += 1;
            note(&self.trails, start, tick)?;
        }
    }

    /// How many ticks it knows the last ID of.
    pub(crate) fn remembered(&self) -> usize {
        self.given.borrow().len()
    }

    /// The next ID of a tick, unless that is full.
    fn take(&self, ticks: &Ticks, tick: i64, column: &impl Column) -> Result<Option<i64>> {
        let first = ticks.first_of(tick);
        let last = first + ticks.span;
        let given = self.given.borrow().get(&first).copied();
        let id = match given.max(column.highest_key(given.unwrap_or(first), last)) {
            None => first,
            Some(highest) if highest >= last => return Ok(None),
            Some(highest) => first + ((highest - first) / ticks.step + 1) * ticks.step,
        };
        note(&self.given, first, id)?;
        Ok(Some(id))
    }

    fn forget_stored(&self, column: &impl Column) -> Result<()> {
        let mut ids = Vec::new();
        ids.try_reserve_exact(self.remembered()).map_err(|_| Error::NoMemory)?;
        ids.extend(self.given.borrow().values());
        // IDs that are near each other are on the same pages, and in the same partitions.
        ids.sort_unstable();

        let mut stored = Vec::new();
        stored.try_reserve_exact(ids.len()).map_err(|_| Error::NoMemory)?;
        stored.extend(ids.chunks(Self::BATCH).flat_map(|batch| column.stored(batch)));
        stored.sort_unstable();

        self.given.borrow_mut().retain(|_, id| stored.binary_search(id).is_err());
        self.room.set(self.room.get().max(2 * self.remembered()));
        Ok(())
    }
}

fn note<K: Eq + Hash>(notes: &RefCell<HashMap<K, i64>>, key: K, value: i64) -> Result<()> {
    let mut notes = notes.borrow_mut();
    notes.try_reserve(1).map_err(|_| Error::NoMemory)?;
    notes.insert(key, value);
    Ok(())
}
