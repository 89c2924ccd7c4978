//! Making ObjectIds, which needs nothing from other processes.

use super::clock::{Reading, Window};
use crate::kinds::objectid::{COUNTER_VALUES, TIME};
use crate::{Clock, ObjectId, Random, Result, UnixMicros};

/// One process's supply of ObjectIds.
#[derive(Clone, Copy)]
pub struct ObjectIds {
    random: u64,
    counter: u32,
    left: u32,
    /// The clock's second, for as long as `window` is open.
    seconds: u32,
    window: Window,
}

impl ObjectIds {
    /// A supply that draws its random value at first use.
    pub const NEW: Self =
        Self { random: 0, counter: 0, left: 0, seconds: 0, window: Window::CLOSED };

    /// The next ObjectId.
    #[inline(always)]
    pub fn next(&mut self, host: &mut (impl Clock + Random)) -> Result<ObjectId> {
        if self.left == 0 || !self.window.is_open(host) {
            *self = self.refreshed(host)?;
        }
        self.left -= 1;
        self.counter = self.counter.wrapping_add(1) % COUNTER_VALUES;
        Ok(ObjectId { seconds: self.seconds, tail: self.random << 24 | u64::from(self.counter) })
    }

    #[cold]
    fn refreshed(mut self, host: &mut (impl Clock + Random)) -> Result<Self> {
        let reading = Reading::of(host);
        let seconds = reading.now.within(TIME.range(), "an ObjectId")?.seconds();
        // The counter can come full circle within a second, or within one that the clock repeats.
        if self.left == 0 {
            let drawn = u64::from_ne_bytes(host.bytes());
            (self.random, self.counter, self.left) = (drawn >> 24, drawn as u32, COUNTER_VALUES);
        }
        let window = reading.window_until(UnixMicros::from_seconds(seconds + 1));
        Ok(Self { seconds: seconds as u32, window, ..self })
    }
}
