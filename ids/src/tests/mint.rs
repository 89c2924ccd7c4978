//! One session, and a clock that the test moves by hand.

use super::*;

const SECOND: i64 = 1_000_000;

#[derive(Default)]
struct Stored {
    values: [i64; 2],
    /// Of the database's watermark, each of which costs a flush.
    writes: u32,
}

impl Watermarks for &mut Stored {
    fn read(&mut self, scope: Scope) -> i64 {
        self.values[scope as usize]
    }

    fn write(&mut self, scope: Scope, value: i64) {
        self.values[scope as usize] = value;
        self.writes += u32::from(matches!(scope, Scope::Database));
    }
}

impl Database for (Lease, Stored) {
    fn lease(&self) -> Lease {
        self.0
    }

    fn keep_lease(&mut self, lease: Lease) {
        self.0 = lease;
    }

    fn lock_watermarks(&mut self, _: bool) -> Option<impl Watermarks> {
        Some(&mut self.1)
    }
}

struct Session {
    shared: &'static Shared,
    layout: Layout,
    clock: Fake,
    database: (Lease, Stored),
    open: (Option<LeasedTick<'static>>, Turn),
}

impl Session {
    fn new(preset: &str) -> Self {
        let shared = Box::leak(Box::<Shared>::default());
        shared.join(|| 1);
        let database = (Lease::NONE, Stored::default());
        Self {
            shared,
            layout: layout(preset),
            clock: Fake::at(NEW_YEAR),
            database,
            open: (None, Turn::FIRST),
        }
    }

    fn next(&mut self) -> Result<i64> {
        next_id(&mut self.open, (self.shared, self.layout), &mut self.clock, &mut self.database)
    }

    fn reset(&mut self) {
        let (uuids, mut marks) = (UuidCounter::default(), &mut self.database.1);
        self.shared.reset_clock(&uuids, &mut marks, &mut self.clock, SECOND).unwrap();
    }

    /// Loses all that is not stored.
    fn restart(&mut self) {
        self.shared = Box::leak(Box::default());
        let name = self.clock.random.u64(..);
        self.shared.join(|| name);
        (self.database.0, self.open) = (Lease::NONE, (None, Turn::FIRST));
    }

    /// How far the next ID's time is ahead of the clock.
    fn lead(&mut self) -> i64 {
        time_of(self.next().unwrap(), self.layout).0 - self.clock.now.0
    }
}

#[test]
fn a_burst_runs_ahead_by_max_drift_and_no_further() {
    let mut session = Session::new("sonyflake");
    // All of 101 ticks, but for the eighth of the last that it leaves to others.
    let leads: Vec<_> = (0..101 * 256 - 32).map(|_| session.lead()).collect();
    assert_eq!((leads.last(), session.clock.slept), (Some(&SECOND), Duration::ZERO));
    assert!((0..100 * 256).all(|_| (SECOND - 10_000..=SECOND).contains(&session.lead())));
    assert_eq!(session.clock.slept, Duration::from_secs(1));
}

#[test]
fn without_drift_a_full_tick_waits_for_the_next() {
    let mut session = Session::new("twitter");
    session.clock.max_drift = 0;
    assert!((0..4097).all(|_| session.lead() == 0));
    assert_eq!(session.clock.slept, Duration::from_millis(1));
}

#[test]
fn after_a_step_back_ids_keep_rising_at_a_tick_a_tick() {
    let mut session = Session::new("sonyflake");
    let mut ids = vec![session.next().unwrap()];
    session.clock.now.0 -= 3600 * SECOND;
    ids.extend((0..3 * 256).map(|_| session.next().unwrap()));
    assert!(ids.is_sorted_by(|a, b| a < b));
    assert_eq!(session.clock.slept, Duration::from_millis(30));
    assert_eq!((session.shared.regressions(), session.clock.warned), (1, true));
}

#[test]
fn an_open_tick_is_left_once_the_clock_has_passed_it() {
    let mut session = Session::new("sonyflake");
    for burst in [1, 10 * 256] {
        (0..burst).for_each(|_| assert!(session.lead() > -10_000));
        for _ in 0..200 {
            session.clock.now.0 += 999;
            assert!(session.lead() > -10_000);
        }
    }
}

#[test]
fn a_refusal_changes_nothing() {
    let mut session = Session::new("twitter");
    session.clock.max_regression = Some(0);
    let first = session.next().unwrap();
    for wrong in [UnixMicros(NEW_YEAR.0 - 1), UnixMicros(-1), session.layout.end()] {
        session.clock.now = wrong;
        assert!(session.next().is_err());
    }
    session.clock.now = NEW_YEAR;
    assert_eq!((session.next(), session.database.1.writes), (Ok(first + 1), 1));
}

#[test]
fn a_burst_stops_at_the_end_of_the_layout() {
    let mut session = Session::new("sonyflake");
    session.clock.now = UnixMicros(session.layout.end().0 - 1);
    assert!((0..256).all(|_| session.next().is_ok()));
    assert!(matches!(session.next(), Err(Error::ClockOutOfRange { .. })));
}

#[test]
fn a_busy_database_writes_its_watermark_once_a_second() {
    let mut session = Session::new("twitter");
    for _ in 0..10_000 {
        session.next().unwrap();
        session.clock.now.0 += 1000;
    }
    assert_eq!(session.database.1.writes, 10);
}

#[test]
fn advance_rounds_up_to_a_tick_and_reset_undoes_it() {
    let mut session = Session::new("sonyflake");
    session.next().unwrap();
    let later = UnixMicros(NEW_YEAR.0 + 3600 * SECOND + 1);
    session.shared.advance(&mut &mut session.database.1, &mut session.clock, later).unwrap();
    assert_eq!(time_of(session.next().unwrap(), session.layout).0, later.0 + 9999);
    session.reset();
    assert!(session.lead().abs() < 10_000);
}

#[test]
fn a_needless_reset_repeats_nothing() {
    let mut session = Session::new("sonyflake");
    let last = (0..50 * 256).map(|_| session.next().unwrap()).last();
    session.reset();
    assert!(session.next().ok() > last);
}

#[test]
fn a_single_call_does_not_wait_for_a_burst() {
    let mut burst = Session::new("sonyflake");
    while burst.clock.slept.is_zero() {
        burst.next().unwrap();
    }
    // Its clock still reads what the burst's did when that fell asleep.
    let mut single = Session { shared: burst.shared, ..Session::new("sonyflake") };
    assert_eq!((single.lead(), single.clock.slept), (SECOND, Duration::ZERO));
}

#[test]
fn quick_restarts_and_needless_resets_lead_by_three_seconds_at_most_and_repeat_nothing() {
    let mut session = Session::new("sonyflake");
    let mut ids = Vec::new();
    for round in 0..20 {
        ids.extend((0..100).map(|_| session.next().unwrap()));
        assert!(session.lead() <= 3 * SECOND, "round {round}");
        session.restart();
        if round % 3 == 2 {
            session.reset();
        }
    }
    assert!(ids.is_sorted_by(|a, b| a < b));
}

#[test]
fn either_watermark_alone_keeps_ids_unique_after_a_restart() {
    for lost in [Scope::Server, Scope::Database] {
        let mut session = Session::new("twitter");
        let before = session.next().unwrap();
        session.restart();
        session.database.1.values[lost as usize] = 0;
        assert!(session.next().unwrap() > before, "{lost:?}");
    }
}

#[test]
fn custom_layouts_are_listed_once_each_up_to_a_limit() {
    let usage = Usage::default();
    let custom = |epoch_ms: i64| layout(&format!(r#"{{"epoch_ms": {epoch_ms}}}"#));
    for epoch_ms in (0..100).chain(0..100) {
        usage.note(layout("discord"), 5);
        usage.note(custom(epoch_ms), epoch_ms);
    }
    assert_eq!(usage.layouts()[PRESETS.len()..], (0..64).map(custom).collect::<Vec<_>>());
    assert_eq!(usage.widest_drift(), 99);
}

#[test]
fn a_far_watermark_is_believed_only_if_it_is_sealed_or_the_server_s_covers_it() {
    let (shared, secret) = (Shared::default(), Secret([1; 16]));
    shared.join(|| 1);
    let stored = |seconds: i64| (NEW_YEAR.seconds() + seconds) << 29;
    let (near, far, further) = (stored(1), stored(3600), stored(7200));
    assert!(is_near(near, NEW_YEAR) && !is_near(far, NEW_YEAR));
    assert!(shared.believes(far, near, secret.seal(far), secret));
    assert!(shared.believes(far, further, 0, secret));
    for forged in [0, far >> 29, secret.seal(further), Secret([2; 16]).seal(far)] {
        assert!(!shared.believes(far, near, forged, secret));
    }
}
