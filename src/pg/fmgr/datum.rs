//! Rust's values as the arguments and results of SQL functions.

use std::ffi::CStr;

use ids::text::{MAX_TEXT_BYTES, TypeId};
use ids::{Interval, Layout, ObjectId, StoredLayout, UnixMicros, Uuid};
use pgrx::pg_sys::{self, Datum, Oid};
use pgrx::{FromDatum, IntoDatum};

use super::dates::{timestamptz, unix_micros};
use super::encoding::from_utf8;
use super::memory::{allocate, start_of, varlena};

/// A `text` argument in the database's encoding. pgrx's `&str` would panic on most encodings.
///
/// Like a `bytea`, it is cut off past the length that any parser takes, so a huge one is never
/// unpacked or copied.
pub type Text<'a> = &'a [u8];

/// A `text` argument of any length.
pub struct Whole<'a>(pub &'a [u8]);

/// A `name` argument.
pub struct Name<'a>(pub &'a CStr);

/// A `bigint[]` argument, or `None` if it is too large to look into.
pub struct Numbers(pub Option<Vec<Option<i64>>>);

/// A `cstring` result, which is what a type's output function returns.
pub struct Printed<T>(pub T);

/// A `text` result that may not be ASCII, and so must be put into the database's encoding.
pub struct Unicode(pub String);

/// An argument of the SQL type `internal`: a pointer to something of the server's.
pub struct Internal<'call, T>(pub(in crate::pg) &'call mut T);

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

/// A Rust type that stands for one of the server's own SQL types.
pub trait Typed {
    const TYPE: Oid;
}

macro_rules! typed {
    ($($type:ty => $oid:ident),+ $(,)?) => {$(
        impl Typed for $type {
            const TYPE: Oid = pg_sys::$oid;
        }
    )+};
}
typed!(
    bool => BOOLOID, i8 => CHAROID, i16 => INT2OID, i32 => INT4OID, i64 => INT8OID, f64 => FLOAT8OID, Oid => OIDOID,
    &str => TEXTOID, String => TEXTOID, UnixMicros => TIMESTAMPTZOID, Interval => INTERVALOID,
);

impl<T: Typed> Typed for Option<T> {
    const TYPE: Oid = T::TYPE;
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
argument!(i8, |datum| datum.value() as i8);
argument!(i16, |datum| datum.value() as i16);
argument!(Oid, |datum| Self::from_u32(datum.value() as u32));
argument!(i32, |datum| datum.value() as i32);
argument!(i64, |datum| datum.value() as i64);
argument!(&'call CStr, |datum| CStr::from_ptr(datum.cast_mut_ptr()));
argument!(Whole<'call>, |datum| Self(FromDatum::from_datum(datum, false).unwrap_or_default()));
// In UTF-8, a text may be a quarter as long.
argument!(&'call [u8], |datum| start_of(datum, 4 * MAX_TEXT_BYTES + 1));
argument!(Numbers, |datum| {
    let is_small = pg_sys::toast_raw_datum_size(datum) <= 8 * MAX_TEXT_BYTES;
    Self(is_small.then(|| FromDatum::from_datum(datum, false)).flatten())
});
argument!(TypeId<'call>, |datum| Self::from_stored(Argument::from_datum(datum))
    .expect("it is whole"));
argument!(StoredLayout, |datum| Self(u128::from_le_bytes(*datum.cast_mut_ptr())));
argument!(Layout, |datum| StoredLayout::from_datum(datum).into());
argument!(UnixMicros, |datum| unix_micros(datum.value() as i64));
argument!(Interval, |datum| {
    let pg_sys::Interval { month, day, time } = datum.cast_mut_ptr::<pg_sys::Interval>().read();
    Self { months: month, days: day, micros: time }
});

value!((), |_nothing| Datum::from(0));
value!(bool, |value| Datum::from(value));
value!(i32, |value| Datum::from(value));
value!(i64, |value| Datum::from(value));
value!(f64, |value| Datum::from(value.to_bits()));
value!(&[u8], |bytes| varlena(bytes));
value!(Vec<u8>, |bytes| Value::into_datum(bytes.as_slice()));
value!(&str, |text| Value::into_datum(text.as_bytes()));
value!(String, |text| Value::into_datum(text.as_bytes()));
value!(Unicode, |text| Value::into_datum(from_utf8(&text.0)));
value!(Vec<i64>, |numbers| IntoDatum::into_datum(numbers));
value!(TypeId<'_>, |id| Value::into_datum(id.to_stored()));
value!(Layout, |layout| allocate(StoredLayout::from(layout).0.to_le_bytes()));
value!(UnixMicros, |time| Datum::from(timestamptz(time)));
value!(Interval, |by| {
    let [days, months] = [by.days, by.months].map(i32::to_ne_bytes);
    let bytes = [&by.micros.to_ne_bytes()[..], &days, &months].concat();
    allocate::<16>(bytes.try_into().expect("an interval has 16 bytes"))
});

fixed_width!(ObjectId);
fixed_width!(Uuid);

impl<'call> Argument<'call> for Name<'call> {
    unsafe fn from_datum(datum: Datum) -> Self {
        // SAFETY: the caller promises a name, which ends in a zero byte.
        Self(unsafe { CStr::from_ptr(datum.cast_mut_ptr()) })
    }
}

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

impl<T: AsRef<str>> Value for Printed<T> {
    fn into_datum(self) -> Option<Datum> {
        let text = self.0.as_ref();
        // SAFETY: copies at most this many bytes, and ends them with a zero.
        Some(unsafe { pg_sys::pnstrdup(text.as_ptr().cast(), text.len()) }.into())
    }
}
