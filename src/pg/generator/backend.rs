//! This process, as the clock and the source of randomness that `ids` asks for.

use std::time::Duration;

use ids::{Clock, Random, UnixMicros};

use super::shmem::shared;
use super::{clock, random};
use crate::pg::local::Local;
use crate::pg::report::warnings;
use crate::pg::settings;

static WARNED_OF_LEAD: Local<bool> = Local::new(false);

/// The clock and the randomness of this process.
pub struct Backend;

impl Random for Backend {
    #[inline(always)]
    fn bytes<const N: usize>(&mut self) -> [u8; N] {
        random::bytes()
    }
}

impl Clock for Backend {
    #[inline(always)]
    fn now(&mut self) -> UnixMicros {
        clock::now()
    }

    #[inline(always)]
    fn pulse(&mut self) -> u64 {
        clock::pulse()
    }

    fn sleep(&mut self, duration: Duration) {
        shared().count_wait();
        clock::sleep(duration);
    }

    #[inline(always)]
    fn max_drift(&self) -> i64 {
        settings::max_drift()
    }

    #[inline(always)]
    fn max_regression(&self) -> Option<i64> {
        settings::max_regression()
    }

    #[cold]
    fn far_ahead(&mut self, time: UnixMicros, now: UnixMicros) {
        if !WARNED_OF_LEAD.replace(true) {
            warnings::far_ahead(time, now).warn();
        }
    }
}
