//! The promise that outlives shared memory.
//!
//! Each database stores a watermark: no ID of this second or a later one has been issued in it.
//! A session issues only IDs below the watermark it last saw, its lease. A watermark written in
//! another lifetime of the shared memory becomes the floor of this one.

use std::sync::atomic::Ordering::SeqCst;

use crate::{Result, Shared, UnixMicros};

/// A watermark is 34 bits of seconds above these bits of the lifetime that wrote it.
const LIFETIME_BITS: u32 = 29;

/// A renewal reaches to the start of the second after next, so one to two seconds ahead.
const LEASE_SECONDS: i64 = 2;

/// A lease is renewed during its last second, while other sessions go on using it.
const RENEWAL_SECONDS: i64 = 1;

/// A burst and a restart can lead by this much. A reset leaves such a lead alone, so that it
/// repeats nothing when it was not needed, or has just run in another database.
const HONEST_LEAD_SECONDS: i64 = 3;

/// A database's stored watermark, locked against all other sessions until it is dropped.
pub trait Watermark {
    /// What was last written, or 0.
    fn read(&mut self) -> i64;
    /// Stores `value` so that it survives a crash.
    fn write(&mut self, value: i64);
}

/// A session's view of its database.
pub trait Database {
    /// The session's lease.
    fn lease(&self) -> Lease;
    /// Replaces the session's lease.
    fn keep_lease(&mut self, lease: Lease);
    /// Locks the watermark. Without `wait`, gives up if another session holds it.
    fn lock_watermark(&mut self, wait: bool) -> Option<impl Watermark>;
}

/// What a session knows of its database's watermark.
#[derive(Clone, Copy)]
pub struct Lease {
    end: UnixMicros,
    pub(crate) generation: u64,
}

impl Lease {
    /// Covers nothing.
    pub const NONE: Self = Self { end: UnixMicros::EPOCH, generation: 0 };

    /// Whether an ID of `time` may be issued.
    pub(crate) fn covers(self, time: UnixMicros, shared: &Shared) -> bool {
        time < self.end && self.generation == shared.generation()
    }

    /// Whether it covers `time` and need not be renewed yet.
    pub(crate) fn is_fresh(self, time: UnixMicros, shared: &Shared) -> bool {
        self.covers(UnixMicros(time.0 + UnixMicros::from_seconds(RENEWAL_SECONDS).0), shared)
    }
}

impl Shared {
    /// A fresh lease for `time`. The floor may rise, so the caller works out its ID again.
    pub(crate) fn renew(&self, watermark: &mut impl Watermark, time: UnixMicros) -> Lease {
        let generation = self.generation();
        let stored = self.adopt(watermark);
        let end = stored.max(lease_end(time.max(self.floor())));
        if end > stored {
            self.store(watermark, end);
        }
        Lease { end, generation }
    }

    /// Makes sure that no later 64-bit ID is older than `time`.
    pub fn advance(&self, watermark: &mut impl Watermark, time: UnixMicros) -> Result<()> {
        self.renew(watermark, time.within(UnixMicros::COUNTABLE, "a generator")?);
        self.raise_floor(time);
        Ok(())
    }

    /// Returns every generator, and this database's watermark, to `now`.
    pub fn reset_clock(&self, watermark: &mut impl Watermark, now: UnixMicros) -> Result<()> {
        now.within(UnixMicros::COUNTABLE, "a generator")?;
        let limit = UnixMicros(now.0 + UnixMicros::from_seconds(HONEST_LEAD_SECONDS).0);
        if self.adopt(watermark) > lease_end(limit) {
            self.store(watermark, lease_end(limit));
        }
        self.rewind(limit, now);
        Ok(())
    }

    /// The stored time, which becomes the floor if another lifetime wrote it.
    fn adopt(&self, watermark: &mut impl Watermark) -> UnixMicros {
        let value = watermark.read();
        let time = UnixMicros::from_seconds(value >> LIFETIME_BITS);
        if value != self.encode(time) {
            self.raise_floor(time);
        }
        time
    }

    fn store(&self, watermark: &mut impl Watermark, time: UnixMicros) {
        watermark.write(self.encode(time));
    }

    fn encode(&self, time: UnixMicros) -> i64 {
        let lifetime = self.lifetime.load(SeqCst) % (1 << LIFETIME_BITS);
        time.seconds() << LIFETIME_BITS | lifetime as i64
    }
}

fn lease_end(time: UnixMicros) -> UnixMicros {
    UnixMicros::from_seconds(time.seconds() + LEASE_SECONDS)
}
