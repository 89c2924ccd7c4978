//! Clients that take IDs, and the record of every ID that one received.

use std::borrow::BorrowMut;
use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use pg_test::{Server, Session, eventually};

/// What a session of a [`Load`] asks for each time.
pub const TAKE: &str = "SELECT sonyflake_batch(200)";

/// The IDs of one node and layout.
#[derive(Default)]
pub struct Ledger {
    count: usize,
    highest: i64,
}

impl Ledger {
    /// Adds what some sessions received, all of it after all that is already recorded.
    #[track_caller]
    pub fn record(&mut self, sessions: impl IntoIterator<Item = Vec<i64>>) {
        let (earlier, mut seen) = (self.highest, HashSet::new());
        for ids in sessions {
            let repeats = ids.iter().filter(|&&id| !seen.insert(id)).count();
            assert_eq!(repeats, 0, "repeats among {} IDs", ids.len());
            assert!(ids.is_sorted(), "a session's IDs went down");
            assert!(ids.iter().all(|&id| id > earlier), "an ID is below an earlier one");
            self.count += ids.len();
            self.highest = self.highest.max(ids.last().copied().unwrap_or(0));
        }
    }

    /// Adds a few IDs that `session` takes now.
    #[track_caller]
    pub fn sample(&mut self, session: &mut Session) {
        self.record([session.ints("SELECT sonyflake_batch(2000)")]);
    }

    pub fn count(&self) -> usize {
        self.count
    }
}

/// Sessions that take Sonyflakes until their connection ends. Ticks of that layout fill easily,
/// so a time that is used twice gives repeats.
pub struct Load(Vec<JoinHandle<Vec<i64>>>);

impl Load {
    /// Returns once every session has some IDs. One commits, one rolls back, and one stays in a
    /// transaction that never ends.
    pub fn start(server: &Server) -> Self {
        let mut open = server.connect();
        open.run("BEGIN");
        Self::of([
            (server.connect(), TAKE.into()),
            (server.connect(), format!("BEGIN; {TAKE}; ROLLBACK")),
            (open, TAKE.into()),
        ])
    }

    /// The same, for sessions that each repeat a statement of their own.
    pub fn of(clients: impl IntoIterator<Item = (Session, String)>) -> Self {
        let busy = Arc::new(AtomicUsize::new(0));
        let spawn = |(mut session, repeated): (Session, String)| {
            let busy = busy.clone();
            thread::spawn(move || {
                let mut ids = Vec::new();
                while let Ok(text) = session.try_text(&repeated) {
                    ids.extend(text.lines().map(|id| id.parse::<i64>().unwrap()));
                    busy.fetch_add((ids.len() == 2000).into(), SeqCst);
                }
                ids
            })
        };
        let threads: Vec<_> = clients.into_iter().map(spawn).collect();
        eventually("all sessions are busy", || busy.load(SeqCst) == threads.len());
        Self(threads)
    }

    /// What each session received. Their connections must have been ended.
    pub fn finish(self) -> Vec<Vec<i64>> {
        self.0.into_iter().map(|thread| thread.join().unwrap()).collect()
    }
}

/// Runs `work` in each session at the same time.
pub fn in_parallel<T: Send>(
    sessions: impl IntoIterator<Item = impl BorrowMut<Session> + Send>,
    work: impl Fn(&mut Session) -> T + Sync,
) -> Vec<T> {
    thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = sessions
            .into_iter()
            .map(|mut session| scope.spawn(move || work(session.borrow_mut())))
            .collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// Repeats `step` on another thread for as long as `work` runs, and at least once before.
pub fn meanwhile<T>(mut step: impl FnMut() + Send, work: impl FnOnce() -> T) -> T {
    step();
    let (running, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while finished.try_recv() == Err(mpsc::TryRecvError::Empty) {
                step();
            }
        });
        let _running = running;
        work()
    })
}

/// Runs `sql` until it waits for something of this `wait_event_type`, and cancels it there.
pub fn cancel_when_waiting(server: &Server, session: &mut Session, sql: &str, wait: &str) {
    let pid = session.int("SELECT pg_backend_pid()");
    let cancel = format!(
        "SELECT pg_cancel_backend(pid) FROM pg_stat_activity
          WHERE pid = {pid} AND wait_event_type = '{wait}'"
    );
    thread::scope(|scope| {
        scope.spawn(|| session.refused(sql, "57014"));
        let mut admin = server.connect();
        eventually("the statement waits", || admin.text(&cancel) == "t");
    });
}
