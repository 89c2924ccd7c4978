//! Asking another server a question, within a deadline.
//!
//! The server's own replication client ignores `connect_timeout`. So this drives libpq itself,
//! which that client's library brings into the process.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::transmute;
use std::ptr::null_mut;
use std::time::{Duration, Instant};

use pgrx::pg_sys::{self, WL_SOCKET_READABLE, WL_SOCKET_WRITEABLE};

use super::Text;

/// How long a peer has, from the first packet to the last answer.
const PATIENCE: Duration = Duration::from_secs(3);

type Handle = *mut c_void;

/// libpq's `PQconninfoOption`.
#[repr(C)]
struct ConnectionOption {
    keyword: *const c_char,
    defaults: [*const c_char; 2],
    value: *const c_char,
    display: [usize; 3],
}

macro_rules! libpq {
    ($($name:ident: fn($($argument:ty),+) $(-> $result:ty)?,)+) => {
        #[allow(non_snake_case)]
        struct Libpq {
            $($name: unsafe extern "C" fn($($argument),+) $(-> $result)?,)+
        }

        impl Libpq {
            #[allow(clippy::missing_transmute_annotations)]
            fn load() -> Self {
                let library = c"$libdir/libpqwalreceiver".as_ptr();
                // SAFETY: the server raises an error for a missing function, and each has the
                // signature that libpq documents.
                unsafe {
                    Self {$($name: transmute(pg_sys::load_external_function(
                        library, concat!(stringify!($name), "\0").as_ptr().cast(), true, null_mut(),
                    )),)+}
                }
            }
        }
    };
}

libpq! {
    PQconninfoParse: fn(*const c_char, *mut *mut c_char) -> *mut ConnectionOption,
    PQconninfoFree: fn(*mut ConnectionOption),
    PQconnectStart: fn(*const c_char) -> Handle,
    PQconnectPoll: fn(Handle) -> c_int,
    PQconnectionUsedPassword: fn(Handle) -> c_int,
    PQsocket: fn(Handle) -> c_int,
    PQsendQuery: fn(Handle, *const c_char) -> c_int,
    PQisBusy: fn(Handle) -> c_int,
    PQconsumeInput: fn(Handle) -> c_int,
    PQgetResult: fn(Handle) -> Handle,
    PQntuples: fn(Handle) -> c_int,
    PQgetvalue: fn(Handle, c_int, c_int) -> *const c_char,
    PQclear: fn(Handle),
    PQfinish: fn(Handle),
}

struct Peer {
    libpq: Libpq,
    connection: Handle,
    deadline: Instant,
}

/// Runs `question` on the server of `conninfo`, then the query that it returns, and returns that
/// one's answer. `None` means that there was none in time; libpq's reason could show a password.
pub fn ask_peer(conninfo: Text, password_required: bool, question: Text) -> Option<Vec<u8>> {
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
                (libpq.PQclear)(result);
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

/// Whether the string itself has a password. One from the server's own files must not count.
fn has_password(libpq: &Libpq, conninfo: &CStr) -> bool {
    // SAFETY: libpq returns null, or an array that ends with a null keyword.
    unsafe {
        let options = (libpq.PQconninfoParse)(conninfo.as_ptr(), null_mut());
        let found = !options.is_null()
            && (0..).map(|i| &*options.add(i)).take_while(|option| !option.keyword.is_null()).any(
                |option| {
                    CStr::from_ptr(option.keyword) == c"password"
                        && option.value.as_ref().is_some_and(|&first| first != 0)
                },
            );
        (libpq.PQconninfoFree)(options);
        found
    }
}
