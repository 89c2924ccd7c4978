//! The counter that makes a server's UUIDv7s rise.

use super::counter::{Counter, Pace};
use crate::{Clock, OpenTick, Result, UnixMicros};

/// 262,144 values a millisecond, which no server can use up.
const PACE: Pace = Pace { tick_micros: 1000, sequence_bits: 18 };

/// The last millisecond, and the last place within it, that a UUIDv7 has been given.
#[derive(Default)]
#[repr(transparent)]
pub struct UuidCounter(Counter);

impl UuidCounter {
    /// The next millisecond and place. `open` is the session's last tick.
    #[inline(always)]
    pub(crate) fn next<'a>(
        &'a self,
        clock: &mut impl Clock,
        open: &mut Option<OpenTick<'a>>,
    ) -> Result<(u64, u64)> {
        if let Some(open) = open
            && let Some(place) = open.next(clock)
        {
            return Ok((open.tick, place));
        }
        let (tick, place) = self.0.next_unleased(PACE, clock)?;
        Ok((open.insert(tick).tick, place))
    }

    /// Sets the counter back to `now` if it is past `limit`.
    pub(crate) fn rewind(&self, limit: UnixMicros, now: UnixMicros) {
        self.0.rewind(PACE, limit, now);
    }
}
