//! Keeping IDs unique when shared memory is lost.
//!
//! A watermark is a stored second that no ID has reached. Each database has one, and so does the
//! server as a whole. A session issues only IDs below a time that both cover, its lease. A
//! watermark from before the last restart becomes the floor, which no new ID may be older than.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use crate::{Clock, Result, Shared, UnixMicros, UuidCounter};

/// A watermark is 34 bits of seconds, above these bits of the lifetime that wrote it.
const LIFETIME_BITS: u32 = 29;

/// A renewal reaches to the start of the second after next, so one to two seconds ahead.
const LEASE_SECONDS: i64 = 2;

/// A lease is renewed during its last second, while other sessions go on using it.
const RENEWAL_SECONDS: i64 = 1;

/// The lead that restarts may cause, however many there are.
const RESTART_LEAD_SECONDS: i64 = 3;

/// What a watermark speaks for.
#[derive(Clone, Copy, Debug)]
pub enum Scope {
    /// All databases. It survives a crash of the server, but not always one of the machine.
    Server,
    /// One database. It survives a loss of power too, and reaches standbys.
    Database,
}

const SCOPES: [Scope; 2] = [Scope::Server, Scope::Database];

/// Both watermarks, locked against all other sessions until this is dropped.
pub trait Watermarks {
    /// What was last written, or 0.
    fn read(&mut self, scope: Scope) -> i64;
    /// Stores `value`.
    fn write(&mut self, scope: Scope, value: i64);
}

/// A session's view of its database.
pub trait Database {
    /// The session's lease.
    fn lease(&self) -> Lease;
    /// Replaces the session's lease.
    fn keep_lease(&mut self, lease: Lease);
    /// Locks the watermarks. Without `wait`, gives up if another session holds them.
    fn lock_watermarks(&mut self, wait: bool) -> Option<impl Watermarks>;
}

/// The time up to which a session may issue IDs without looking at the watermarks.
#[derive(Clone, Copy)]
pub struct Lease {
    end: UnixMicros,
    pub(super) generation: u64,
}

impl Lease {
    /// Covers nothing.
    pub const NONE: Self = Self { end: UnixMicros::EPOCH, generation: 0 };

    /// Whether an ID of `time` may be issued.
    pub(super) fn covers(self, time: UnixMicros, shared: &Shared) -> bool {
        time < self.end && self.generation == shared.generation()
    }

    /// Whether it covers `time` and need not be renewed yet.
    pub(super) fn is_fresh(self, time: UnixMicros, shared: &Shared) -> bool {
        self.covers(time.plus_seconds(RENEWAL_SECONDS), shared)
    }
}

/// The time in a stored watermark.
pub fn watermark_time(value: i64) -> UnixMicros {
    UnixMicros::from_seconds(value >> LIFETIME_BITS)
}

/// The latest time that bursts of `max_drift`, restarts and the longest tick can explain at `now`.
pub fn explained_until(now: UnixMicros, max_drift: i64) -> UnixMicros {
    UnixMicros(now.0 + max_drift).plus_seconds(RESTART_LEAD_SECONDS + 1)
}

/// The watermark that an ID of `time` needs.
pub fn lease_end(time: UnixMicros) -> UnixMicros {
    UnixMicros::from_seconds(time.seconds() + LEASE_SECONDS)
}

impl Shared {
    /// A fresh lease for `time`. The floor may rise, so the caller works out its ID again.
    pub(super) fn renew(
        &self,
        marks: &mut impl Watermarks,
        clock: &mut impl Clock,
        time: UnixMicros,
    ) -> Lease {
        let generation = self.generation();
        let stored = self.adopt(marks, clock);
        let end = lease_end(time.max(self.floor()));
        self.store(marks, end, stored.map(|stored| stored < end));
        Lease { end, generation }
    }

    /// Makes sure that no later 64-bit ID is older than `time`.
    pub fn advance(
        &self,
        marks: &mut impl Watermarks,
        clock: &mut impl Clock,
        time: UnixMicros,
    ) -> Result<()> {
        self.renew(marks, clock, time.within(UnixMicros::COUNTABLE, "a generator")?);
        self.raise_floor(time);
        Ok(())
    }

    /// Returns to the clock whatever leads it by more than bursts of `max_drift` and restarts
    /// explain. It leaves the rest alone, so that a needless reset repeats nothing.
    pub fn reset_clock(
        &self,
        uuids: &UuidCounter,
        marks: &mut impl Watermarks,
        clock: &mut impl Clock,
        max_drift: i64,
    ) -> Result<()> {
        clock.now().within(UnixMicros::COUNTABLE, "a generator")?;
        let stored = self.adopt(marks, clock);
        let now = clock.now().within(UnixMicros::COUNTABLE, "a generator")?;
        let limit = explained_until(now, max_drift);
        let end = lease_end(limit);
        self.store(marks, end, stored.map(|stored| stored > end));
        self.rewind(limit, now);
        uuids.rewind(limit, now);
        Ok(())
    }

    /// The time in a stored watermark, if another lifetime of the shared memory wrote it.
    pub fn inherited(&self, value: i64) -> Option<UnixMicros> {
        Some(watermark_time(value)).filter(|&time| value != self.encode(time))
    }

    /// The stored times. Those that another lifetime wrote become the floor.
    fn adopt(&self, marks: &mut impl Watermarks, clock: &mut impl Clock) -> [UnixMicros; 2] {
        let values = SCOPES.map(|scope| marks.read(scope));
        let inherited = values.into_iter().filter_map(|value| self.inherited(value));
        if let Some(floor) = inherited.max().filter(|&at| at > self.floor()) {
            // Each restart starts from a watermark and writes the next one a lease further on.
            // Sleeping off the excess keeps quick restarts from adding up.
            let excess = floor.since(clock.now().plus_seconds(RESTART_LEAD_SECONDS));
            if !excess.is_zero() {
                clock.sleep(excess.min(Duration::from_secs(LEASE_SECONDS as u64)));
            }
            self.raise_floor(floor);
        }
        values.map(watermark_time)
    }

    fn store(&self, marks: &mut impl Watermarks, time: UnixMicros, wanted: [bool; 2]) {
        for (scope, _) in SCOPES.into_iter().zip(wanted).filter(|&(_, wanted)| wanted) {
            marks.write(scope, self.encode(time));
        }
    }

    fn encode(&self, time: UnixMicros) -> i64 {
        let lifetime = self.lifetime.load(SeqCst) % (1 << LIFETIME_BITS);
        time.seconds() << LIFETIME_BITS | lifetime as i64
    }
}
