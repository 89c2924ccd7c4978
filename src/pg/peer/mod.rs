//! Asking another server a question, within a deadline.
//!
//! The server's own replication client ignores `connect_timeout`, so this drives libpq itself.

mod libpq;

use std::ffi::{CStr, CString};
use std::time::{Duration, Instant};

use pgrx::pg_sys::{self, WL_SOCKET_READABLE, WL_SOCKET_WRITEABLE};

use self::libpq::{Handle, Libpq, has_password};

/// How long a peer has, from the first packet to the last answer.
const PATIENCE: Duration = Duration::from_secs(3);

struct Peer {
    libpq: Libpq,
    connection: Handle,
    deadline: Instant,
}

/// Runs `question` on the server of `conninfo`, then the query that it returns, and returns that
/// one's answer. `None` means that there was none in time; libpq's reason could show a password.
pub fn ask_peer(conninfo: &[u8], password_required: bool, question: &[u8]) -> Option<Vec<u8>> {
    // SAFETY: set once, when the server starts.
    if unsafe { pg_sys::IsBinaryUpgrade } {
        return Some(Vec::new());
    }
    let peer = Peer::connect(&CString::new(conninfo).ok()?, password_required)?;
    let query = peer.value(&CString::new(question).ok()?)?;
    Some(peer.value(&query)?.into_bytes()).filter(|answer| answer.is_ascii())
}

impl Peer {
    fn connect(conninfo: &CStr, password_required: bool) -> Option<Self> {
        let libpq = Libpq::load();
        if password_required && !has_password(&libpq, conninfo) {
            return None;
        }
        // SAFETY: libpq's documented way to connect without blocking. It accepts a null handle.
        unsafe {
            let connection = (libpq.PQconnectStart)(conninfo.as_ptr());
            let peer = Self { libpq, connection, deadline: Instant::now() + PATIENCE };
            let mut event = WL_SOCKET_WRITEABLE;
            loop {
                peer.wait_for(event)?;
                // These are PGRES_POLLING_READING, _WRITING and _OK.
                event = match (peer.libpq.PQconnectPoll)(connection) {
                    1 => WL_SOCKET_READABLE,
                    2 => WL_SOCKET_WRITEABLE,
                    3 => break,
                    _ => return None,
                };
            }
            let used_password = (peer.libpq.PQconnectionUsedPassword)(connection) != 0;
            (used_password || !password_required).then_some(peer)
        }
    }

    /// The last value that `query` returns.
    fn value(&self, query: &CStr) -> Option<CString> {
        let Self { libpq, connection, .. } = self;
        let mut value = None;
        // SAFETY: the connection is open, and each value is copied before its result is freed.
        unsafe {
            (libpq.PQsendQuery)(*connection, query.as_ptr());
            loop {
                while (libpq.PQisBusy)(*connection) != 0 {
                    self.wait_for(WL_SOCKET_READABLE)?;
                    ((libpq.PQconsumeInput)(*connection) != 0).then_some(())?;
                }
                let result = (libpq.PQgetResult)(*connection);
                if result.is_null() {
                    return value;
                }
                let text =
                    ((libpq.PQntuples)(result) > 0).then(|| (libpq.PQgetvalue)(result, 0, 0));
                value = text.filter(|text| !text.is_null()).map(|text| CStr::from_ptr(text).into());
                let status = (libpq.PQresultStatus)(result);
                (libpq.PQclear)(result);
                // These are PGRES_COMMAND_OK and _TUPLES_OK. A COPY would give results without end.
                matches!(status, 1 | 2).then_some(())?;
            }
        }
    }

    /// Waits until the socket is ready, in a way that a cancel ends. `None` past the deadline.
    fn wait_for(&self, event: u32) -> Option<()> {
        let events =
            event | pg_sys::WL_LATCH_SET | pg_sys::WL_TIMEOUT | pg_sys::WL_EXIT_ON_PM_DEATH;
        // SAFETY: every process that runs SQL has a latch of its own, and the socket is checked.
        unsafe {
            let socket = Some((self.libpq.PQsocket)(self.connection)).filter(|&fd| fd >= 0)?;
            loop {
                pgrx::check_for_interrupts!();
                let millis = self.deadline.checked_duration_since(Instant::now())?.as_millis() as _;
                let woken = pg_sys::WaitLatchOrSocket(
                    pg_sys::MyLatch,
                    events as _,
                    socket,
                    millis,
                    pg_sys::PG_WAIT_EXTENSION,
                );
                pg_sys::ResetLatch(pg_sys::MyLatch);
                if woken as u32 & event != 0 {
                    return Some(());
                }
            }
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // SAFETY: the handle is libpq's, and is closed once.
        unsafe { (self.libpq.PQfinish)(self.connection) }
    }
}
