//! Sessions of two databases, run as coroutines by a seeded scheduler.
//!
//! A session can be suspended around every clock reading and every step of a renewal, which lie
//! between its reading a counter and swapping it. Meanwhile the clock steps and the server crashes.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use corosensei::{Coroutine, Yielder};

use super::*;

const SESSIONS: usize = 6;
const MAX_DRIFT: i64 = 50_000;

/// What outlives a crash, and the record that the promises are checked against.
#[derive(Default)]
struct World {
    clock: Cell<i64>,
    /// Time that never steps.
    elapsed: Cell<i64>,
    watermarks: [Cell<i64>; 2],
    locked: [Cell<bool>; 2],
    databases: [RefCell<Issued>; 2],
    calm: bool,
}

/// IDs that must be distinct and in order.
#[derive(Default)]
struct Issued {
    all: HashSet<i64>,
    highest: i64,
}

/// What a crash ends.
#[derive(Default)]
struct Lifetime {
    shared: Shared,
    issued: RefCell<Issued>,
}

#[derive(Clone, Copy)]
struct Process<'a> {
    world: &'a World,
    scheduler: &'a Yielder<(), ()>,
    database: usize,
    lease: Lease,
}

impl Process<'_> {
    /// Does `step`, with a chance for others to run before and after.
    fn step<T>(&self, step: impl FnOnce() -> T) -> T {
        self.scheduler.suspend(());
        let result = step();
        self.scheduler.suspend(());
        result
    }

    fn wait_while(&self, condition: impl Fn() -> bool) {
        while condition() {
            self.scheduler.suspend(());
        }
    }
}

impl Clock for Process<'_> {
    fn now(&mut self) -> UnixMicros {
        self.step(|| UnixMicros(self.world.clock.get()))
    }

    fn coarse_now(&mut self) -> UnixMicros {
        UnixMicros(self.now().0 / 10_000 * 10_000)
    }

    fn sleep(&mut self, duration: Duration) {
        let deadline = self.world.elapsed.get() + duration.as_micros() as i64;
        self.wait_while(|| self.world.elapsed.get() < deadline);
    }

    fn max_drift(&self) -> i64 {
        MAX_DRIFT
    }

    /// With a steady clock, being descheduled must never look like a regression.
    fn max_regression(&self) -> Option<i64> {
        (self.world.calm && self.database == 0).then_some(0)
    }

    fn far_ahead(&mut self, _: UnixMicros, _: UnixMicros) {}
}

impl Database for Process<'_> {
    fn lease(&self) -> Lease {
        self.lease
    }

    fn keep_lease(&mut self, lease: Lease) {
        self.lease = lease;
    }

    fn lock_watermark(&mut self, wait: bool) -> Option<impl Watermark> {
        let locked = &self.world.locked[self.database];
        self.wait_while(|| wait && locked.get());
        (!locked.replace(true)).then(|| Locked(*self))
    }
}

struct Locked<'a>(Process<'a>);

impl Watermark for Locked<'_> {
    fn read(&mut self) -> i64 {
        self.0.step(|| self.0.world.watermarks[self.0.database].get())
    }

    fn write(&mut self, value: i64) {
        self.0.step(|| self.0.world.watermarks[self.0.database].set(value));
    }
}

impl Drop for Locked<'_> {
    fn drop(&mut self) {
        self.0.world.locked[self.0.database].set(false);
    }
}

/// Takes IDs for ever, and checks each against the promises.
fn session(mut process: Process, lifetime: &Lifetime, layout: Layout) {
    let (world, mut clock, mut open) = (process.world, process, None);
    let scopes = [&lifetime.issued, &world.databases[process.database]];
    let tick = layout.time_field().tick_micros;
    loop {
        let (began, earlier) = (world.clock.get(), scopes.map(|scope| scope.borrow().highest));
        let id = next_id(&mut open, (&lifetime.shared, layout), &mut clock, &mut process).unwrap();
        for (scope, earlier) in scopes.iter().zip(earlier) {
            let mut scope = scope.borrow_mut();
            assert!(scope.all.insert(id), "promise 1: {id} is issued twice");
            assert!(id > earlier, "promise 2: {id} follows {earlier}");
            scope.highest = scope.highest.max(id);
        }
        let allowed = began - tick + 1..=world.clock.get() + MAX_DRIFT + tick;
        assert!(!world.calm || allowed.contains(&time_of(id, layout).0), "promise 3: {id}");
    }
}

fn start(world: &Rc<World>, layout: Layout, random: u64) -> Vec<Coroutine<(), (), ()>> {
    let lifetime = Rc::<Lifetime>::default();
    lifetime.shared.join(random);
    let spawn = |i| {
        let (world, lifetime) = (world.clone(), lifetime.clone());
        Coroutine::new(move |scheduler, ()| {
            let process = Process { world: &world, scheduler, database: i % 2, lease: Lease::NONE };
            session(process, &lifetime, layout);
        })
    };
    (0..SESSIONS).map(spawn).collect()
}

/// Returns how many IDs were issued. A calm run has no clock steps and no crashes.
fn simulate(seed: u64, calm: bool) -> usize {
    let mut random = fastrand::Rng::with_seed(seed);
    let (tick_ms, bits) = ([1, 10, 1000][random.usize(..3)], random.u8(1..5));
    let layout = layout(&format!(r#"{{"tick_ms": {tick_ms}, "sequence_bits": {bits}}}"#));
    let world = Rc::new(World { clock: NEW_YEAR.0.into(), calm, ..World::default() });
    let mut sessions = start(&world, layout, random.u64(..));
    let pace = random.i64(2..=100 * tick_ms);
    // Only the first few sessions run, so the others stay suspended for long stretches.
    let mut awake = SESSIONS;
    for _ in 0..10_000 {
        let mut passed = random.i64(0..pace);
        match random.u32(..1000) {
            0..5 => passed += random.i64(0..1_500_000),
            5..15 => {
                random.shuffle(&mut sessions);
                awake = random.usize(1..=SESSIONS);
            }
            15..18 if !calm => world.clock.update(|now| now + random.i64(-4_000_000..2_000_000)),
            18..21 if !calm => {
                sessions.clear();
                sessions = start(&world, layout, random.u64(..));
            }
            _ => {}
        }
        world.clock.update(|now| now + passed);
        world.elapsed.update(|now| now + passed);
        sessions[random.usize(..awake)].resume(());
    }
    world.databases.iter().map(|issued| issued.borrow().all.len()).sum()
}

#[test]
fn ids_are_unique_and_ordered_through_clock_steps_and_crashes() {
    let issued: usize = (0..300).map(|seed| simulate(seed, false)).sum();
    assert!(issued > 100_000, "only {issued} IDs");
}

#[test]
fn ids_stay_near_a_steady_clock_however_sessions_are_scheduled() {
    let issued: usize = (0..100).map(|seed| simulate(seed, true)).sum();
    assert!(issued > 50_000, "only {issued} IDs");
}
