//! Clocks that step while the server runs.

use pg_test::{Server, Session, Stop};

use crate::load::{Ledger, cancel_when_waiting};

const DAY: f64 = 86_400.0;
const YEAR: f64 = 365.0 * DAY;

/// Whether every time-ordered generator is within a minute of the server's clock.
fn on_time(session: &mut Session) -> bool {
    session.holds(
        "bool_and(abs(extract(epoch FROM at - now())) < 60) FROM unnest(ARRAY[
             snowflake_timestamp(snowflake_nextval()), sonyflake_timestamp(sonyflake_nextval()),
             uuid_timestamp(uuidv7_nextval()), uuid_timestamp(uuidv1())]) AS at",
    )
}

#[test]
fn ids_keep_rising_after_steps_back_from_ten_milliseconds_to_a_day() {
    let server = Server::with_clock("");
    let (mut ledger, mut session) = (Ledger::default(), server.connect());
    let mut uuids = [Vec::new(), Vec::new()];
    for offset in [0.0, -0.01, -1.0, -60.0, -3600.0, -DAY] {
        server.set_clock(offset);
        for session in [&mut session, &mut server.connect()] {
            ledger.sample(session);
            for (seen, call) in uuids.iter_mut().zip(["uuidv7_nextval()", "uuidv1_to_v6(uuidv1())"])
            {
                let made = session.text(&format!("SELECT {call} FROM generate_series(1, 500)"));
                seen.extend(made.lines().map(|id| id[..22].to_owned()));
            }
        }
    }
    assert!(uuids.iter().all(|seen| seen.is_sorted_by(|a, b| a < b)));
}

#[test]
fn a_lead_of_more_than_a_minute_is_reported_once_a_session() {
    let server = Server::with_clock("");
    let (mut ledger, mut session) = (Ledger::default(), server.connect());
    for (offset, warnings) in [(0.0, 0), (-30.0, 0), (-3600.0, 1), (-7200.0, 0)] {
        server.set_clock(offset);
        ledger.sample(&mut session);
        let notices = session.notices();
        assert_eq!(notices.len(), warnings, "{offset}: {notices:?}");
        assert!(notices.iter().all(|notice| notice.starts_with("WARNING: IDs are running")));
    }
    assert!(session.holds(
        "clock_lead > '119 min' AND waits > 0 AND clock_regressions = 1
           FROM idmint_status WHERE layout = 'sonyflake'"
    ));
}

#[test]
fn a_regression_past_the_limit_is_refused_and_changes_nothing() {
    let server = Server::with_clock("idmint.max_clock_regression = 5min");
    let (mut ledger, mut session) = (Ledger::default(), server.connect());
    ledger.sample(&mut session);
    server.set_clock(-30.0);
    ledger.sample(&mut session);

    server.set_clock(-3600.0);
    let watermark = session.text("TABLE idmint_watermark");
    for session in [&mut session, &mut server.connect()] {
        session.refused("SELECT snowflake_nextval()", "55000");
        session.run("SELECT uuidv7_nextval(), objectid_nextval()");
    }
    assert_eq!(session.text("TABLE idmint_watermark"), watermark);
    server.set_clock(0.0);
    ledger.sample(&mut session);
}

#[test]
fn a_burst_is_no_regression_and_stays_within_max_drift() {
    let server = Server::start("idmint.max_clock_regression = 0");
    let mut session = server.connect();
    for drift in ["0", "200ms"] {
        session.run(&format!("SET idmint.max_drift = '{drift}'"));
        assert!(session.holds(&format!(
            "bool_and(at > before - interval '10ms' AND at <= after + interval '{drift}' + '10ms')
               FROM (SELECT clock_timestamp(), sonyflake_timestamp(sonyflake_nextval()), clock_timestamp()
                       FROM generate_series(1, 15000)) AS calls (before, at, after)"
        )));
    }
}

#[test]
fn a_wait_can_be_cancelled() {
    let server = Server::start("idmint.max_drift = 0");
    let mut session = server.connect();
    let two_a_second = "make_id_layout(tick_ms => 1000, sequence_bits => 1)";
    let endless = format!("SELECT snowflake_batch(1000000, {two_a_second})");
    cancel_when_waiting(&server, &mut session, &endless, "Extension");
    assert!(on_time(&mut session));
}

#[test]
fn a_reset_brings_every_database_back_from_a_year_ahead() {
    let mut server = Server::with_clock("");
    let mut app = server.database_of("app", "shop");
    let mut admin = server.connect();
    server.set_clock(YEAR);
    assert!(on_time(&mut admin) && on_time(&mut app));
    server.set_clock(0.0);
    assert!(!on_time(&mut app));

    app.refused("SELECT idmint_reset_clock()", "42501");
    admin.run("SELECT idmint_reset_clock()");
    server.connect_as("dbname=shop").run("SELECT idmint_reset_clock()");
    assert!(on_time(&mut admin) && on_time(&mut app));

    // The session's old lease is void: these IDs are past the watermark that the reset left.
    server.set_clock(30.0);
    let mut ledger = Ledger::default();
    ledger.sample(&mut app);
    server.restart(Stop::Crash, 0.0);
    let mut app = server.connect_as("dbname=shop");
    ledger.sample(&mut app);
    assert!(on_time(&mut app) && on_time(&mut server.connect()));
}

#[test]
fn a_clock_outside_the_layout_gets_an_error_with_the_date_and_leaves_no_trace() {
    let server = Server::with_clock("idmint.max_clock_regression = 0");
    let mut session = server.connect();
    let before = session.int("SELECT snowflake_nextval()");
    for (offset, date) in [(60.0 * YEAR, "2080-07-10"), (-50.0 * YEAR, "2010-11-04")] {
        server.set_clock(offset);
        assert!(session.refused("SELECT snowflake_nextval()", "22008").message().contains(date));
    }
    server.set_clock(0.0);
    assert!(session.int("SELECT snowflake_nextval()") > before && on_time(&mut session));
}

#[test]
fn with_an_era_ids_go_on_past_the_end_as_negative_numbers() {
    let server = Server::with_clock("");
    server.set_clock(60.0 * YEAR);
    assert!(server.connect().holds(
        "id < 0 AND snowflake_between(id, now() - interval '1 min', now() + interval '1 min', era)
           FROM make_id_layout(era => true) AS era, snowflake_nextval(era) AS id"
    ));
}

#[test]
fn advance_holds_for_open_sessions_and_through_a_crash() {
    let mut server = Server::start("");
    let mut app = server.database_of("app", "shop");
    let at = app.text("SELECT now() + interval '1 hour'");
    let advance = format!("SELECT idmint_advance('{at}')");
    let is_later = format!("sonyflake_timestamp(sonyflake_nextval()) >= '{at}'");
    assert!(!app.holds(&is_later));
    app.refused(&advance, "42501");

    server.connect().run(&advance);
    assert!(app.holds(&is_later));
    server.stop(Stop::Crash);
    server.resume();
    assert!(server.connect().holds(&is_later));
}
