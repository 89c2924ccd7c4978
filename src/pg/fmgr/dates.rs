//! Times between PostgreSQL's types and `ids`.

use ids::UnixMicros;
use pgrx::pg_sys;
#[cfg(not(feature = "pg19"))]
use pgrx::pg_sys::{
    date2timestamptz_opt_overflow as date_to_timestamptz,
    timestamp2timestamptz_opt_overflow as timestamp_to_timestamptz,
};
#[cfg(feature = "pg19")]
use pgrx::pg_sys::{
    date2timestamptz_safe as date_to_timestamptz,
    timestamp2timestamptz_safe as timestamp_to_timestamptz,
};

/// PostgreSQL counts microseconds from 2000.
const YEAR_2000: UnixMicros = UnixMicros::from_seconds(946_684_800);

/// The same time as `ids` counts it.
#[inline]
pub fn unix_micros(time: pg_sys::TimestampTz) -> UnixMicros {
    UnixMicros(if time == i64::MIN { time } else { time.saturating_add(YEAR_2000.0) })
}

/// The same time as PostgreSQL counts it.
#[inline]
pub fn timestamptz(time: UnixMicros) -> pg_sys::TimestampTz {
    if time == UnixMicros::INFINITY { i64::MAX } else { time.0.saturating_sub(YEAR_2000.0) }
}

/// The start of a `date` in the session's time zone. One that is out of range gives an infinity.
pub fn start_of_date(date: pg_sys::DateADT) -> UnixMicros {
    // SAFETY: takes any date. With a place to note an overflow, it raises no error.
    unix_micros(unsafe { date_to_timestamptz(date, std::ptr::from_mut(&mut overflow()).cast()) })
}

/// The start of a `date` as a `timestamp`, likewise.
pub fn midnight_of(date: pg_sys::DateADT) -> UnixMicros {
    unix_micros(i64::from(date).saturating_mul(pg_sys::SECS_PER_DAY as i64 * 1_000_000))
}

/// A `timestamp` in the session's time zone, likewise.
pub fn in_time_zone(timestamp: pg_sys::Timestamp) -> UnixMicros {
    // SAFETY: likewise.
    unix_micros(unsafe {
        timestamp_to_timestamptz(timestamp, std::ptr::from_mut(&mut overflow()).cast())
    })
}

/// A place for those two to note an overflow.
#[cfg(not(feature = "pg19"))]
fn overflow() -> std::ffi::c_int {
    0
}

#[cfg(feature = "pg19")]
fn overflow() -> pg_sys::ErrorSaveContext {
    pg_sys::ErrorSaveContext { type_: pg_sys::NodeTag::T_ErrorSaveContext, ..Default::default() }
}
