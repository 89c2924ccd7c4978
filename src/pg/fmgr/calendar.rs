//! The server's calendar and time zones.

use std::ffi::CString;
use std::ops::RangeInclusive;

use ids::{Calendar, Interval, UnixMicros, Zone};
use pgrx::pg_sys::{self, Datum};

use super::datum::{Argument, Text, Value};

/// The calendar of `date_trunc` and of intervals.
pub struct Gregorian;

impl Calendar for Gregorian {
    fn truncate(&self, unit: &str, local: UnixMicros) -> UnixMicros {
        // SAFETY: it takes a text and a timestamp, and gives a timestamp.
        unsafe { call(pg_sys::timestamp_trunc, [unit.into_datum(), local.into_datum()]) }
    }

    fn add_months(&self, local: UnixMicros, months: i32) -> UnixMicros {
        let by = Interval { months, ..Interval::default() };
        // SAFETY: it takes a timestamp and an interval, and gives a timestamp.
        unsafe { call(pg_sys::timestamp_pl_interval, [local.into_datum(), by.into_datum()]) }
    }
}

/// A zone's name, abbreviation or rule. `None` is a zone that adds nothing.
pub struct NamedZone<'a>(pub Option<Text<'a>>);

impl Zone for NamedZone<'_> {
    /// `CET` is both an abbreviation and a zone, which differ in summer. This gives the offsets of both.
    fn offsets(&self, during: RangeInclusive<UnixMicros>) -> Vec<i64> {
        let Some(name) = self.0 else { return vec![0] };
        let offset_at = |at: &UnixMicros| {
            // SAFETY: it takes a text and a timestamptz, and gives a timestamp.
            unsafe { call(pg_sys::timestamptz_zone, [name.into_datum(), at.into_datum()]).0 - at.0 }
        };
        let mut offsets = vec![offset_at(during.start()), offset_at(during.end())];
        let name = CString::new(name).expect("text has no zero byte");
        // SAFETY: takes any name, and gives null or a zone that lasts.
        let zone = unsafe { pg_sys::pg_tzset(name.as_ptr()) };
        let mut second = during.start().seconds();
        while !zone.is_null() && second <= during.end().seconds() {
            let (from, mut offset, mut next, mut summer) = (second, 0, 0, [0; 2]);
            let [was, is] = &mut summer;
            // SAFETY: only fills these numbers.
            let changes = unsafe {
                pg_sys::pg_next_dst_boundary(
                    &from,
                    &mut offset,
                    was,
                    &mut second,
                    &mut next,
                    is,
                    zone,
                )
            };
            offsets.push(UnixMicros::from_seconds(offset).0);
            if changes <= 0 {
                break;
            }
        }
        offsets
    }
}

/// # Safety
/// `function` must take these arguments, and give a `timestamp` or a `timestamptz`.
unsafe fn call(
    function: unsafe fn(pg_sys::FunctionCallInfo) -> Datum,
    arguments: [Option<Datum>; 2],
) -> UnixMicros {
    // SAFETY: our caller's promise.
    unsafe {
        let result = pgrx::direct_function_call_as_datum(function, &arguments);
        UnixMicros::from_datum(result.expect("the function is strict"))
    }
}
