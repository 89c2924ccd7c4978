//! The functions of libpq, which the server's replication client brings into the process.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::transmute;
use std::ptr::null_mut;

use pgrx::pg_sys;

/// A connection or a result.
pub type Handle = *mut c_void;

/// libpq's `PQconninfoOption`.
#[repr(C)]
pub struct ConnectionOption {
    keyword: *const c_char,
    defaults: [*const c_char; 2],
    value: *const c_char,
    display: [usize; 3],
}

macro_rules! libpq {
    ($($name:ident: fn($($argument:ty),+) $(-> $result:ty)?,)+) => {
        #[allow(non_snake_case)]
        pub struct Libpq {
            $(pub $name: unsafe extern "C" fn($($argument),+) $(-> $result)?,)+
        }

        impl Libpq {
            #[allow(clippy::missing_transmute_annotations)]
            pub fn load() -> Self {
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
    PQresultStatus: fn(Handle) -> c_int,
    PQntuples: fn(Handle) -> c_int,
    PQgetvalue: fn(Handle, c_int, c_int) -> *const c_char,
    PQclear: fn(Handle),
    PQfinish: fn(Handle),
}

/// Whether the string itself has a password. One from the server's own files must not count.
pub fn has_password(libpq: &Libpq, conninfo: &CStr) -> bool {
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
