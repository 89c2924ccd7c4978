//! The values of `ids`, as arguments and results of SQL functions.

use std::ffi::{CStr, c_int, c_void};

use pgrx::callconv::{Arg, ArgAbi, BoxRet, FcInfo};
use pgrx::datum::Datum;
use pgrx::{IntoDatum, impl_sql_translatable, pg_sys};

use crate::ids::{Layout, ObjectId, StoredLayout, UnixMicros, Uuid};

/// PostgreSQL counts microseconds from 2000.
const YEAR_2000: UnixMicros = UnixMicros::from_seconds(946_684_800);

/// A `text` argument in the database's encoding. pgrx's `&str` would panic on most encodings.
pub type Text<'a> = &'a [u8];

/// The call in progress. It is no argument in SQL.
#[derive(Clone, Copy)]
pub struct Call(pub(super) pg_sys::FunctionCallInfo);

/// The bytes that a type's receive function reads.
pub struct Message(pg_sys::StringInfo);

impl Call {
    pub(super) fn function(self) -> pg_sys::Oid {
        // SAFETY: a call from SQL names its function.
        unsafe { (*(*self.0).flinfo).fn_oid }
    }
}

impl Message {
    /// The next `length` bytes, or all that are left. The server reports too few or too many.
    pub fn read(&mut self, length: Option<usize>) -> &[u8] {
        // SAFETY: the buffer outlives the call, and pq_getmsgbytes checks the length.
        unsafe {
            let length = length.unwrap_or(((*self.0).len - (*self.0).cursor) as usize);
            std::slice::from_raw_parts(pg_sys::pq_getmsgbytes(self.0, length as _).cast(), length)
        }
    }
}

// SAFETY: reads no argument, as `is_virtual_arg` says.
unsafe impl<'fcx> ArgAbi<'fcx> for Call {
    #[inline]
    unsafe fn unbox_arg_unchecked(arg: Arg<'_, 'fcx>) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { arg.unbox_unchecked() })
    }

    fn is_virtual_arg() -> bool {
        true
    }
}
impl_sql_translatable!(Call, "internal");

/// Lets a type be an argument. `$read` makes it of a datum that is not null.
macro_rules! argument {
    ($type:ty, $sql:literal, $read:expr) => {
        // SAFETY: the files in `sql` pass this SQL type wherever Rust takes `$type`.
        unsafe impl<'fcx> ArgAbi<'fcx> for $type {
            #[inline]
            unsafe fn unbox_arg_unchecked(arg: Arg<'_, 'fcx>) -> Self {
                let read: fn(pg_sys::Datum) -> Self = $read;
                // SAFETY: any argument can be seen as a datum.
                read(unsafe { arg.unbox_arg_using_from_datum() }.expect("the function is STRICT"))
            }
        }
        pgrx::impl_sql_translatable!($type, $sql);
    };
}

/// Lets a type be a result. `$write` makes a datum of it.
macro_rules! result {
    ($type:ty, $write:expr) => {
        // SAFETY: the files in `sql` declare the matching SQL type wherever Rust returns `$type`.
        unsafe impl BoxRet for $type {
            #[inline]
            unsafe fn box_into<'fcx>(self, call: &mut FcInfo<'fcx>) -> Datum<'fcx> {
                let write: fn(Self) -> pg_sys::Datum = $write;
                // SAFETY: as above.
                unsafe { call.return_raw_datum(write(self)) }
            }
        }
    };
}

/// Both, for a type of fixed width that is passed by reference.
macro_rules! fixed_width {
    ($type:ty, $sql:literal) => {
        // SAFETY: a datum of this type points to as many bytes as `from_bytes` takes.
        argument!($type, $sql, |datum| Self::from_bytes(unsafe { *datum.cast_mut_ptr() }));
        result!($type, |value| allocate(value.to_bytes()));
    };
}

// pgrx wants the name of a built-in type, which it never uses: the DDL is written by hand.
fixed_width!(ObjectId, "bytea");
fixed_width!(Uuid, "uuid");
argument!(StoredLayout, "bytea", |datum| {
    // SAFETY: the argument is an id_layout.
    unsafe { stored_layout(datum) }
});
argument!(Layout, "bytea", |datum| {
    // SAFETY: the argument is an id_layout.
    unsafe { stored_layout(datum) }.into()
});
result!(Layout, |layout| allocate(StoredLayout::from(layout).0.to_le_bytes()));
argument!(Message, "internal", |datum| Self(datum.cast_mut_ptr()));
argument!(UnixMicros, "timestamptz", unix_micros);
result!(UnixMicros, |time| timestamptz(time).into());

#[inline]
pub(super) fn unix_micros(datum: pg_sys::Datum) -> UnixMicros {
    match datum.value() as i64 {
        i64::MIN => UnixMicros::MINUS_INFINITY,
        micros => UnixMicros(micros.saturating_add(YEAR_2000.0)),
    }
}

/// # Safety
/// `datum` must be an `id_layout`.
#[inline(always)]
pub(super) unsafe fn stored_layout(datum: pg_sys::Datum) -> StoredLayout {
    // SAFETY: an id_layout points to 16 bytes.
    StoredLayout(u128::from_le_bytes(unsafe { *datum.cast_mut_ptr() }))
}

/// For a column of a returned row.
impl IntoDatum for UnixMicros {
    fn into_datum(self) -> Option<pg_sys::Datum> {
        Some(timestamptz(self).into())
    }

    fn type_oid() -> pg_sys::Oid {
        pg_sys::TIMESTAMPTZOID
    }
}

/// The same time as PostgreSQL counts it.
#[inline]
pub(super) fn timestamptz(time: UnixMicros) -> pg_sys::TimestampTz {
    if time == UnixMicros::INFINITY { i64::MAX } else { time.0.saturating_sub(YEAR_2000.0) }
}

/// A copy of `bytes` in the current memory context.
#[inline]
fn allocate<const N: usize>(bytes: [u8; N]) -> pg_sys::Datum {
    unsafe extern "C" {
        fn palloc_extended(size: usize, flags: c_int) -> *mut c_void;
    }
    // SAFETY: with this flag the server raises no error, so pgrx's costly guard is not needed.
    // After a failure, the guarded call is the one that reports it.
    unsafe {
        let mut memory = palloc_extended(N, pg_sys::MCXT_ALLOC_NO_OOM as _);
        if memory.is_null() {
            memory = pg_sys::palloc(N);
        }
        memory.cast::<[u8; N]>().write(bytes);
        memory.into()
    }
}

/// The same text in UTF-8, whatever the database's encoding.
pub fn utf8(text: Text<'_>) -> &[u8] {
    if text.is_ascii() {
        return text;
    }
    // SAFETY: the server returns `text` itself, or a C string that lasts as long as the call.
    unsafe {
        let start = text.as_ptr().cast();
        let converted =
            pg_sys::pg_server_to_any(start, text.len() as _, pg_sys::pg_enc::PG_UTF8 as _);
        if converted.cast_const() == start { text } else { CStr::from_ptr(converted).to_bytes() }
    }
}
