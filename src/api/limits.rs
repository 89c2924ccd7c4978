//! What the planner calls to turn a limit on a day, a local time or a shifted time into one on the
//! time itself.

use ids::{Comparison, Interval, Limit, UnixMicros};

use crate::pg::{self, Gregorian, NamedZone, Text, export};

fn date_instant(date: i32) -> UnixMicros {
    pg::start_of_date(date)
}

fn timestamp_instant(timestamp: i64) -> UnixMicros {
    pg::in_time_zone(timestamp)
}

fn date_midnight(date: i32) -> UnixMicros {
    pg::midnight_of(date)
}

fn before_local(local: UnixMicros, comparison: Text, zone: Text) -> Option<UnixMicros> {
    Some(limit(local, comparison)?.before_local(&NamedZone(Some(zone))).time())
}

fn before_instant(at: UnixMicros, comparison: Text, zone: Text) -> Option<UnixMicros> {
    Some(limit(at, comparison)?.before_instant(&NamedZone(Some(zone))).time())
}

fn before_trunc(local: UnixMicros, comparison: Text, unit: Text) -> Option<UnixMicros> {
    Some(limit(local, comparison)?.before_truncation(unit, &Gregorian).time())
}

fn before_shift(at: UnixMicros, comparison: Text, by: Interval, zone: Text) -> Option<UnixMicros> {
    Some(limit(at, comparison)?.before_shift(by, &NamedZone(Some(zone)), &Gregorian).time())
}

fn before_local_shift(local: UnixMicros, comparison: Text, by: Interval) -> Option<UnixMicros> {
    Some(limit(local, comparison)?.before_shift(by, &NamedZone(None), &Gregorian).time())
}

fn limit(at: UnixMicros, comparison: Text) -> Option<Limit> {
    Some(Limit::new(at, Comparison::of_operator(comparison)?))
}

export!(
    date_instant,
    timestamp_instant,
    date_midnight,
    before_local,
    before_instant,
    before_trunc,
    before_shift,
    before_local_shift
);
