use std::ops::RangeInclusive;

use super::*;

const HOUR: i64 = 3_600_000_000;
const DAY: i64 = 24 * HOUR;

/// A zone whose clocks change at the new year, from the first offset to the second.
struct Changing(i64, i64);

impl Changing {
    fn offset(&self, at: UnixMicros) -> i64 {
        if at < NEW_YEAR { self.0 } else { self.1 }
    }
}

impl Zone for Changing {
    fn offsets(&self, during: RangeInclusive<UnixMicros>) -> Vec<i64> {
        vec![self.offset(*during.start()), self.offset(*during.end())]
    }
}

/// A calendar that has only days, and months of 30 of them.
struct Days;

impl Calendar for Days {
    fn truncate(&self, _unit: &str, local: UnixMicros) -> UnixMicros {
        UnixMicros(local.0.div_euclid(DAY) * DAY)
    }

    fn add_months(&self, local: UnixMicros, months: i32) -> UnixMicros {
        UnixMicros(local.0 + i64::from(months) * 30 * DAY)
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_time_of_a_local_day_passes_its_limits_and_few_others_do(
        before in -12..12i64, change in -2..=2i64, distance in -3 * DAY..3 * DAY,
    ) {
        let zone = Changing(before * HOUR, (before + change) * HOUR);
        let at = UnixMicros(NEW_YEAR.0 + distance);
        let day = Days.truncate("day", UnixMicros(at.0 + zone.offset(at)));
        let [low, high] = [Comparison::AtOrAfter, Comparison::AtOrBefore]
            .map(|way| Limit::new(day, way).before_truncation(b"Days", &Days).before_local(&zone).time());
        prop_assert!(low <= at && at <= high);
        prop_assert!(high.0 - low.0 < DAY + change.abs() * HOUR);
    }

    #[test]
    fn no_limit_overflows(at: i64, months: i32, days: i32, micros: i64) {
        let by = Interval { months: months >> 18, days: days >> 12, micros };
        for way in [Comparison::Before, Comparison::After] {
            let limit = Limit::new(UnixMicros(at), way).before_shift(by, &Changing(HOUR, 0), &Days).time().0;
            prop_assert!([i64::MIN, i64::MAX].contains(&limit) || limit.abs() < 36_000_000 * DAY);
        }
    }
}

#[test]
fn an_unknown_unit_lets_every_time_pass() {
    let limit = Limit::new(NEW_YEAR, Comparison::After).before_truncation(b"decade", &Days);
    assert_eq!(limit.time(), UnixMicros(i64::MIN));
}

#[test]
fn a_rough_shift_has_mean_months_and_stays_in_the_calendar() {
    let shift = |months, days, micros, sign| {
        Interval { months, days, micros }.roughly_from(UnixMicros::EPOCH, sign)
    };
    assert_eq!(shift(0, 1, HOUR, -1), Some(UnixMicros(-25 * HOUR)));
    assert_eq!(shift(4_800, 0, 0, 1), Some(UnixMicros(146_097 * 24 * HOUR)));
    assert_eq!(shift(i32::MAX, i32::MAX, i64::MAX, 1), None);
    assert_eq!(shift(0, 0, i64::MIN, -1), None);
    assert_eq!(shift(12 * 2_000, 0, 0, -1), None);
}
