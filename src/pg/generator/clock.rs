//! Reading the clock, and waiting for it.

use std::mem::MaybeUninit;
use std::time::{Duration, Instant};

use ids::UnixMicros;
use pgrx::{check_for_interrupts, pg_sys};

use crate::pg::local::Local;

/// The kernel oversleeps by about this much, so a shorter wait spins.
const SHORTEST_SLEEP: Duration = Duration::from_micros(50);

static COUNTS_CYCLES: Local<bool> = Local::new(false);

/// The wall clock, as `clock_timestamp()` reads it.
#[inline(always)]
pub fn now() -> UnixMicros {
    let mut time = MaybeUninit::<libc::timeval>::uninit();
    // SAFETY: with a valid pointer and no time zone, gettimeofday cannot fail and fills `time`.
    let time = unsafe {
        libc::gettimeofday(time.as_mut_ptr(), std::ptr::null_mut());
        time.assume_init()
    };
    #[allow(clippy::useless_conversion, reason = "the field is narrower on macOS")]
    UnixMicros(time.tv_sec * 1_000_000 + i64::from(time.tv_usec))
}

/// Decides what [`pulse`] reads. The cycle counter is trusted only where the kernel trusts it.
pub fn choose_pulse() {
    let source = std::fs::read("/sys/devices/system/clocksource/clocksource0/current_clocksource");
    COUNTS_CYCLES.set(source.is_ok_and(|name| name == b"tsc\n"));
}

/// A count that rises by one or more each nanosecond: the processor's cycles, at less than half
/// the cost of [`now`], or else the wall clock.
#[inline(always)]
pub fn pulse() -> u64 {
    #[cfg(target_arch = "x86_64")]
    if COUNTS_CYCLES.get() {
        // SAFETY: every x86-64 processor has the instruction.
        return unsafe { std::arch::x86_64::_rdtsc() };
    }
    (now().0 as u64).wrapping_mul(1000)
}

/// Sleeps in a way that a cancel ends.
#[cold]
pub fn sleep(duration: Duration) {
    // A latch wakes early for any signal, and the wall clock may step: only this deadline counts.
    let deadline = Instant::now() + duration;
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        check_for_interrupts!();
        if left.as_millis() > 0 {
            wait_on_latch(left.as_millis() as _);
        } else if left > SHORTEST_SLEEP {
            std::thread::sleep(left - SHORTEST_SLEEP);
        }
    }
}

fn wait_on_latch(millis: libc::c_long) {
    let events = pg_sys::WL_LATCH_SET | pg_sys::WL_TIMEOUT | pg_sys::WL_EXIT_ON_PM_DEATH;
    // SAFETY: every process that runs SQL has a latch of its own.
    unsafe {
        pg_sys::WaitLatch(pg_sys::MyLatch, events as _, millis, pg_sys::PG_WAIT_EXTENSION);
        pg_sys::ResetLatch(pg_sys::MyLatch);
    }
}
