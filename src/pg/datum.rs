//! Rust's values as the arguments and results of SQL functions.

use std::ffi::{CStr, c_char, c_int, c_void};

use ids::text::TypeId;
use ids::{Layout, ObjectId, StoredLayout, UnixMicros, Uuid};
use pgrx::pg_sys::{self, Datum};
use pgrx::{FromDatum, IntoDatum};

pub use pgrx::pg_sys::Oid;
/// PostgreSQL counts microseconds from 2000.
const YEAR_2000: UnixMicros = UnixMicros::from_seconds(946_684_800);

/// A `text` argument in the database's encoding. pgrx's `&str` would panic on most encodings.
pub type Text<'a> = &'a [u8];

/// A `cstring` result, which is what a type's output function returns.
pub struct Printed<T>(pub T);

/// A `text` result that may not be ASCII, and so must be put into the database's encoding.
pub struct Unicode(pub String);

/// An argument of the SQL type `internal`: a pointer to something of the server's.
pub struct Internal<'call, T>(pub(super) &'call mut T);

/// The bytes that a type's receive function reads.
pub type Message<'call> = Internal<'call, pg_sys::StringInfoData>;

impl Message<'_> {
    /// The next `length` bytes, or all that are left. The server reports too few or too many.
    pub fn read(&mut self, length: Option<usize>) -> &[u8] {
        let length = length.unwrap_or((self.0.len - self.0.cursor) as usize);
        // SAFETY: the buffer outlives the call, and pq_getmsgbytes checks the length.
        unsafe {
            std::slice::from_raw_parts(pg_sys::pq_getmsgbytes(self.0, length as _).cast(), length)
        }
    }
}

/// A type that can be an argument.
pub trait Argument<'call> {
    /// # Safety
    /// `datum` must be of the matching SQL type, not NULL, and valid for `'call`.
    unsafe fn from_datum(datum: Datum) -> Self;
}

/// A type that can be a result, or a column of a returned row.
pub trait Value {
    /// The value in the current memory context, or `None` for NULL.
    fn into_datum(self) -> Option<Datum>;
}

/// Implements [`Argument`] with an expression that reads the datum.
macro_rules! argument {
    ($type:ty, |$datum:ident| $read:expr) => {
        impl<'call> Argument<'call> for $type {
            #[inline(always)]
            #[allow(unused_unsafe)]
            unsafe fn from_datum($datum: Datum) -> Self {
                // SAFETY: the caller promises a datum of this type, which is all that `$read` needs.
                unsafe { $read }
            }
        }
    };
}

/// Implements [`Value`] with an expression that makes the datum.
macro_rules! value {
    ($type:ty, |$value:ident| $write:expr) => {
        impl Value for $type {
            #[inline(always)]
            fn into_datum(self) -> Option<Datum> {
                let $value = self;
                $write.into()
            }
        }
    };
}

/// Both, for a type of fixed width that the server passes by reference.
macro_rules! fixed_width {
    ($type:ty) => {
        argument!($type, |datum| Self::from_bytes(*datum.cast_mut_ptr()));
        value!($type, |id| allocate(id.to_bytes()));
    };
}

argument!(bool, |datum| datum.value() != 0);
argument!(i16, |datum| datum.value() as i16);
argument!(Oid, |datum| Self::from_u32(datum.value() as u32));
argument!(i32, |datum| datum.value() as i32);
argument!(i64, |datum| datum.value() as i64);
argument!(&'call CStr, |datum| CStr::from_ptr(datum.cast_mut_ptr()));
argument!(&'call [u8], |datum| FromDatum::from_datum(datum, false).unwrap_or_default());
argument!(Vec<Option<i64>>, |datum| FromDatum::from_datum(datum, false).unwrap_or_default());
argument!(TypeId<'call>, |datum| Self::from_stored(Argument::from_datum(datum))
    .expect("it is whole"));
argument!(StoredLayout, |datum| Self(u128::from_le_bytes(*datum.cast_mut_ptr())));
argument!(Layout, |datum| StoredLayout::from_datum(datum).into());
argument!(UnixMicros, |datum| unix_micros(datum.value() as i64));

value!((), |_nothing| Datum::from(0));
value!(Datum, |datum| datum);
value!(bool, |value| Datum::from(value));
value!(i32, |value| Datum::from(value));
value!(i64, |value| Datum::from(value));
value!(f64, |value| Datum::from(value.to_bits()));
value!(&[u8], |bytes| varlena(bytes));
value!(Vec<u8>, |bytes| Value::into_datum(bytes.as_slice()));
value!(&str, |text| Value::into_datum(text.as_bytes()));
value!(String, |text| Value::into_datum(text.as_bytes()));
value!(Vec<i64>, |numbers| IntoDatum::into_datum(numbers));
value!(TypeId<'_>, |id| Value::into_datum(id.to_stored()));
value!(Layout, |layout| allocate(StoredLayout::from(layout).0.to_le_bytes()));
value!(UnixMicros, |time| Datum::from(timestamptz(time)));
value!(*mut pg_sys::Node, |node| Datum::from(node));

fixed_width!(ObjectId);
fixed_width!(Uuid);

impl<'call, T> Argument<'call> for Internal<'call, T> {
    unsafe fn from_datum(datum: Datum) -> Self {
        // SAFETY: the caller promises a pointer to a `T` that is the function's to use.
        Self(unsafe { &mut *datum.cast_mut_ptr() })
    }
}

impl<T: Value> Value for Option<T> {
    #[inline(always)]
    fn into_datum(self) -> Option<Datum> {
        self?.into_datum()
    }
}

impl<const N: usize> Value for [u8; N] {
    #[inline(always)]
    fn into_datum(self) -> Option<Datum> {
        Some(varlena(&self))
    }
}

impl Value for Unicode {
    #[inline]
    fn into_datum(self) -> Option<Datum> {
        Value::into_datum(converted(self.0.as_bytes(), pg_sys::pg_any_to_server))
    }
}

impl<T: AsRef<str>> Value for Printed<T> {
    fn into_datum(self) -> Option<Datum> {
        let text = self.0.as_ref();
        // SAFETY: copies at most this many bytes, and ends them with a zero.
        Some(unsafe { pg_sys::pnstrdup(text.as_ptr().cast(), text.len()) }.into())
    }
}

/// The same time as `ids` counts it.
#[inline]
pub(super) fn unix_micros(time: pg_sys::TimestampTz) -> UnixMicros {
    UnixMicros(if time == i64::MIN { time } else { time.saturating_add(YEAR_2000.0) })
}

/// The same time as PostgreSQL counts it.
#[inline]
pub(super) fn timestamptz(time: UnixMicros) -> pg_sys::TimestampTz {
    if time == UnixMicros::INFINITY { i64::MAX } else { time.0.saturating_sub(YEAR_2000.0) }
}

/// A copy of `bytes` in the current memory context.
#[inline]
fn allocate<const N: usize>(bytes: [u8; N]) -> Datum {
    let memory = reserve(N);
    // SAFETY: there is room for them.
    unsafe { memory.cast::<[u8; N]>().write(bytes) };
    memory.into()
}

/// The same behind a header, as `text` and `bytea` have one.
#[inline]
fn varlena(bytes: &[u8]) -> Datum {
    let size = pg_sys::VARHDRSZ + bytes.len();
    let memory = reserve(size);
    // SAFETY: there is room for both, and the server gives none for a size that no header holds.
    unsafe {
        pgrx::set_varsize_4b(memory.cast(), size as _);
        memory.add(pg_sys::VARHDRSZ).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
    }
    memory.into()
}

#[inline]
fn reserve(size: usize) -> *mut u8 {
    unsafe extern "C" {
        fn palloc_extended(size: usize, flags: c_int) -> *mut c_void;
    }
    const SMALL: usize = 8192;
    // SAFETY: with this flag and a small size the server raises no error, so pgrx's costly guard
    // is not needed. After a failure, the guarded call is the one that reports it.
    unsafe {
        let quick = (size <= SMALL).then(|| palloc_extended(size, pg_sys::MCXT_ALLOC_NO_OOM as _));
        quick.filter(|memory| !memory.is_null()).unwrap_or_else(|| pg_sys::palloc(size)).cast()
    }
}

/// The same text in UTF-8, whatever the database's encoding.
pub fn utf8(text: Text<'_>) -> &[u8] {
    converted(text, pg_sys::pg_server_to_any)
}

/// `text` after a conversion between UTF-8 and the database's encoding.
#[inline]
fn converted(text: &[u8], convert: unsafe fn(*const c_char, c_int, c_int) -> *mut c_char) -> &[u8] {
    if text.is_ascii() {
        return text;
    }
    // SAFETY: the server returns `text` itself, or a C string that lasts as long as the call.
    unsafe {
        let start = text.as_ptr().cast();
        let converted = convert(start, text.len() as _, pg_sys::pg_enc::PG_UTF8 as _);
        if converted.cast_const() == start { text } else { CStr::from_ptr(converted).to_bytes() }
    }
}
