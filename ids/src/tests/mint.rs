//! One session, and a clock that the test moves by hand.

use super::*;

const SECOND: i64 = 1_000_000;

#[derive(Default)]
struct Stored {
    value: i64,
    writes: u32,
}

impl Watermark for &mut Stored {
    fn read(&mut self) -> i64 {
        self.value
    }

    fn write(&mut self, value: i64) {
        self.value = value;
        self.writes += 1;
    }
}

impl Database for (Lease, Stored) {
    fn lease(&self) -> Lease {
        self.0
    }

    fn keep_lease(&mut self, lease: Lease) {
        self.0 = lease;
    }

    fn lock_watermark(&mut self, _: bool) -> Option<impl Watermark> {
        Some(&mut self.1)
    }
}

struct Session {
    shared: &'static Shared,
    layout: Layout,
    clock: Fake,
    database: (Lease, Stored),
    open: Option<OpenTick<'static>>,
}

impl Session {
    fn new(preset: &str) -> Self {
        let shared = Box::leak(Box::<Shared>::default());
        shared.join(1);
        let database = (Lease::NONE, Stored::default());
        Self { shared, layout: layout(preset), clock: Fake::at(NEW_YEAR), database, open: None }
    }

    fn next(&mut self) -> Result<i64> {
        next_id(&mut self.open, (self.shared, self.layout), &mut self.clock, &mut self.database)
    }

    /// How far the next ID's time is ahead of the clock.
    fn lead(&mut self) -> i64 {
        time_of(self.next().unwrap(), self.layout).0 - self.clock.now.0
    }
}

#[test]
fn a_burst_runs_ahead_by_max_drift_and_no_further() {
    let mut session = Session::new("sonyflake");
    let leads: Vec<_> = (0..101 * 256).map(|_| session.lead()).collect();
    assert_eq!((leads.last(), session.clock.slept), (Some(&SECOND), Duration::ZERO));
    assert!((0..100 * 256).all(|_| session.lead() == SECOND));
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
    session.shared.advance(&mut &mut session.database.1, later).unwrap();
    assert_eq!(time_of(session.next().unwrap(), session.layout).0, later.0 + 9999);
    session.shared.reset_clock(&mut &mut session.database.1, session.clock.now).unwrap();
    assert!(session.lead().abs() < 10_000);
}

#[test]
fn a_needless_reset_repeats_nothing() {
    let mut session = Session::new("sonyflake");
    let last = (0..50 * 256).map(|_| session.next().unwrap()).last();
    session.shared.reset_clock(&mut &mut session.database.1, NEW_YEAR).unwrap();
    assert!(session.next().ok() > last);
}
