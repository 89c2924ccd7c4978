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
            XactEvent::XACT_EVENT_PRE_COMMIT if MUST_WAIT.get() => {
                if !server_will_wait() && standby_is_behind() {
                    take_own_place();
                }
                // The server's own wait covers ours, and a second one would need a second cancel.
                MUST_WAIT.set(!server_will_wait());
            }
            XactEvent::XACT_EVENT_COMMIT if MUST_WAIT.replace(false) => {
                pg_sys::SyncRepWaitForLSN(PAST_WATERMARK.get(), false);
            }
            XactEvent::XACT_EVENT_ABORT | XactEvent::XACT_EVENT_PREPARE => MUST_WAIT.set(false),
            _ => {}
        }
    }
}

fn server_will_wait() -> bool {
    // SAFETY: reads this process's own state.
    unsafe {
        pg_sys::XactLastRecEnd != 0
            && pg_sys::GetTopTransactionIdIfAny() != pg_sys::InvalidTransactionId
    }
}

/// Whether the commit would join the queue of those that wait.
fn standby_is_behind() -> bool {
    // SAFETY: reads settings, and one word of shared memory that only ever rises.
    unsafe {
        let flushed = &raw const (*pg_sys::WalSndCtl).lsn[pg_sys::SYNC_REP_WAIT_FLUSH as usize];
        pg_sys::synchronous_commit > pg_sys::SyncCommitLevel::SYNCHRONOUS_COMMIT_LOCAL_FLUSH as i32
            && pg_sys::SyncRepStandbyNames.as_ref().is_some_and(|&first| first != 0)
            && flushed.read_volatile() < PAST_WATERMARK.get()
    }
}

/// Writes a record that does nothing. The server asserts that no two sessions wait for one place.
fn take_own_place() {
    let mut content = 0u8;
    // SAFETY: this is a primary, and the content outlives the insertion.
    unsafe {
        pg_sys::XLogBeginInsert();
        pg_sys::XLogRegisterData((&raw mut content).cast(), 1);
        let end = pg_sys::XLogInsert(pg_sys::RmgrIds::RM_XLOG_ID as _, pg_sys::XLOG_NOOP as _);
        pg_sys::XLogFlush(end);
        PAST_WATERMARK.set(end);
    }
}
