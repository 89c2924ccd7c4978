//! Making a commit wait until a synchronous standby has the watermark that it relies on.
//!
//! The server waits only for a commit that wrote something.

use pgrx::pg_sys::{self, XactEvent};

use crate::pg::local::Local;

/// A place in the WAL that is past the watermark which this session last saw.
static PAST_WATERMARK: Local<pg_sys::XLogRecPtr> = Local::new(0);
static MUST_WAIT: Local<bool> = Local::new(false);

/// To be called after reading or writing the watermark, which only a primary does.
pub(super) fn note_watermark() {
    // SAFETY: reads shared memory. Whoever wrote the watermark has flushed it.
    PAST_WATERMARK.set(unsafe {
        #[cfg(feature = "pg14")]
        let flushed = pg_sys::GetFlushRecPtr();
        #[cfg(not(feature = "pg14"))]
        let flushed = pg_sys::GetFlushRecPtr(std::ptr::null_mut());
        flushed
    });
}

pub(super) fn await_at_commit() {
    MUST_WAIT.set(true);
}

/// Hears of each stage of a transaction's end.
pub(super) fn follow(event: XactEvent::Type) {
    // SAFETY: reads this process's own state. The server holds interrupts during the commit event,
    // as the wait requires. That returns at once if the standby has the place already.
    unsafe {
        match event {
            // The server's own wait covers ours, and a second one would need a second cancel.
            XactEvent::XACT_EVENT_PRE_COMMIT if MUST_WAIT.get() => MUST_WAIT.set(
                pg_sys::XactLastRecEnd == 0
                    || pg_sys::GetTopTransactionIdIfAny() == pg_sys::InvalidTransactionId,
            ),
            XactEvent::XACT_EVENT_COMMIT if MUST_WAIT.replace(false) => {
                pg_sys::SyncRepWaitForLSN(PAST_WATERMARK.get(), false);
            }
            XactEvent::XACT_EVENT_ABORT | XactEvent::XACT_EVENT_PREPARE => MUST_WAIT.set(false),
            _ => {}
        }
    }
}
