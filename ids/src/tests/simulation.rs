//! Two servers with two databases each, whose sessions a seeded scheduler runs as coroutines.
//!
//! A session can be suspended around every clock reading and every step of a renewal, which lie
//! between its reading a counter and swapping it. Meanwhile clocks step, and servers crash or fail
//! over to a standby that has acknowledged only some of the WAL.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use corosensei::{Coroutine, Yielder};

use super::*;

const SESSIONS: usize = 6;
const MAX_DRIFT: i64 = 50_000;

/// One writer: what outlives its crashes, and the record that the promises are checked against.
#[derive(Default)]
struct World {
    node: i64,
    clock: Cell<i64>,
    /// Time that never steps.
    elapsed: Cell<i64>,
    /// The server's watermark, then the databases'.
    file: Cell<i64>,
    sequences: [Cell<i64>; 2],
    /// How many writes the WAL holds, and how many of them the standby has, with their values.
    flushed: Cell<u64>,
    standby: Cell<(u64, [i64; 2])>,
    locked: Cell<bool>,
    /// Every ID since the last failover.
    issued: RefCell<Issued>,
    /// For each database, every ID of a transaction that the standby has acknowledged.
    acknowledged: [RefCell<Issued>; 2],
    calm: bool,
}

/// IDs that must be distinct and in order.
#[derive(Default)]
struct Issued {
    all: HashSet<i64>,
    highest: i64,
}

impl Issued {
    /// Adds `id`, which was asked for when the highest was `earlier`.
    fn add(&mut self, id: i64, earlier: i64) {
        assert!(self.all.insert(id), "promise 1: {id} is issued twice");
        assert!(id > earlier, "promise 2: {id} follows {earlier}");
        self.highest = self.highest.max(id);
    }
}

#[derive(Clone, Copy)]
struct Process<'a> {
    world: &'a World,
    scheduler: &'a Yielder<(), ()>,
    database: usize,
    lease: Lease,
    /// The WAL that the lease rests on.
    leased_at: u64,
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

    /// With a clock that steps, the pulse stands still: uniqueness must not depend on it.
    fn pulse(&mut self) -> u64 {
        self.step(|| if self.world.calm { self.world.elapsed.get() as u64 * 1000 } else { 0 })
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

/// All ones or all zeros, by the database, so that no order can come from chance.
impl Random for Process<'_> {
    fn bytes<const N: usize>(&mut self) -> [u8; N] {
        [[0, 0xff][self.database]; N]
    }
}

impl Database for Process<'_> {
    fn lease(&self) -> Lease {
        self.lease
    }

    fn keep_lease(&mut self, lease: Lease) {
        (self.lease, self.leased_at) = (lease, self.world.flushed.get());
    }

    fn lock_watermarks(&mut self, wait: bool) -> Option<impl Watermarks> {
        let locked = &self.world.locked;
        self.wait_while(|| wait && locked.get());
        (!locked.replace(true)).then(|| Locked(*self))
    }
}

struct Locked<'a>(Process<'a>);

impl Locked<'_> {
    fn stored(&self, scope: Scope) -> &Cell<i64> {
        match scope {
            Scope::Server => &self.0.world.file,
            Scope::Database => &self.0.world.sequences[self.0.database],
        }
    }
}

impl Watermarks for Locked<'_> {
    fn read(&mut self, scope: Scope) -> i64 {
        self.0.step(|| self.stored(scope).get())
    }

    fn write(&mut self, scope: Scope, value: i64) {
        self.0.step(|| {
            self.stored(scope).set(value);
            self.0.world.flushed.update(|writes| writes + 1);
        });
    }
}

impl Drop for Locked<'_> {
    fn drop(&mut self) {
        self.0.world.locked.set(false);
    }
}

/// Takes IDs for ever, a few in each transaction, and checks each against the promises.
fn session(mut process: Process, shared: &Shared, layout: Layout) {
    let (world, mut clock) = (process.world, process);
    let acknowledged = &world.acknowledged[process.database];
    let generator = Generator::new(shared, layout, Node::Number(world.node)).unwrap();
    let tick = layout.time_field().tick_micros;
    for size in (1..20).cycle() {
        let (mut open, mut turn, mut taken) = (None::<LeasedTick>, Turn::FIRST, Vec::new());
        for _ in 0..size {
            let began = world.clock.get();
            let earlier = [&world.issued, acknowledged].map(|scope| scope.borrow().highest);
            let id =
                open.and_then(|open| open.next(layout.into(), &mut clock)).unwrap_or_else(|| {
                    let (id, tick) = generator.next(&mut clock, &mut process, &mut turn).unwrap();
                    open = Some(tick);
                    id
                });
            world.issued.borrow_mut().add(id, earlier[0]);
            taken.push((id, earlier[1]));
            let allowed = began - tick + 1..=world.clock.get() + MAX_DRIFT + tick;
            assert!(!world.calm || allowed.contains(&time_of(id, layout).0), "promise 3: {id}");
        }
        process.wait_while(|| world.standby.get().0 < process.leased_at);
        taken.into_iter().for_each(|(id, earlier)| acknowledged.borrow_mut().add(id, earlier));
    }
}

fn start(world: &Rc<World>, layout: Layout, random: u64) -> Vec<Coroutine<(), (), ()>> {
    let shared = Rc::<Shared>::default();
    shared.join(|| random);
    let spawn = |i| {
        let (world, shared) = (world.clone(), shared.clone());
        Coroutine::new(move |scheduler, ()| {
            let (database, lease) = (i % 2, Lease::NONE);
            session(
                Process { world: &world, scheduler, database, lease, leased_at: 0 },
                &shared,
                layout,
            );
        })
    };
    (0..SESSIONS).map(spawn).collect()
}

/// Runs one writer, and returns its acknowledged IDs. A calm run has no faults.
fn simulate(layout: Layout, node: i64, calm: bool, random: &mut fastrand::Rng) -> HashSet<i64> {
    let world = Rc::new(World { node, clock: NEW_YEAR.0.into(), calm, ..World::default() });
    let mut sessions = start(&world, layout, random.u64(..));
    let pace = random.i64(2..=layout.time_field().tick_micros / 10);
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
            15..30 => {
                world.standby.set((world.flushed.get(), world.sequences.each_ref().map(Cell::get)))
            }
            30..33 if !calm => world.clock.update(|now| now + random.i64(-4_000_000..2_000_000)),
            fault @ 33..36 if !calm => {
                sessions.clear();
                if fault == 33 {
                    // The standby has no file, and its sequences may be behind.
                    world.file.set(0);
                    world.sequences.iter().zip(world.standby.get().1).for_each(|(s, v)| s.set(v));
                    world.issued.take();
                }
                sessions = start(&world, layout, random.u64(..));
            }
            _ => {}
        }
        world.clock.update(|now| now + passed);
        world.elapsed.update(|now| now + passed);
        sessions[random.usize(..awake)].resume(());
    }
    world.acknowledged.iter().flat_map(|issued| issued.take().all).collect()
}

/// Runs two writers over the same stretch of time, and returns how many IDs they issued.
fn simulate_two(seed: u64, calm: bool) -> usize {
    let mut random = fastrand::Rng::with_seed(seed);
    let (tick_ms, bits) = ([1, 10, 1000][random.usize(..3)], random.u8(1..6));
    let layout = layout(&format!(r#"{{"tick_ms": {tick_ms}, "sequence_bits": {bits}}}"#));
    let [first, second] = [1, 17].map(|node| simulate(layout, node, calm, &mut random));
    assert!(first.is_disjoint(&second), "two nodes issued the same ID");
    first.len() + second.len()
}

#[test]
fn ids_are_unique_and_ordered_through_clock_steps_crashes_and_failovers() {
    let issued: usize = (0..400).map(|seed| simulate_two(seed, false)).sum();
    assert!(issued > 100_000, "only {issued} IDs");
}

#[test]
fn ids_stay_near_a_steady_clock_however_sessions_are_scheduled() {
    let issued: usize = (0..100).map(|seed| simulate_two(seed, true)).sum();
    assert!(issued > 50_000, "only {issued} IDs");
}

/// Runs sessions that take UUIDv7s so fast that milliseconds outgrow the 12-bit counter. Returns
/// how many were of the plain form, and how many of the other.
fn simulate_uuids(seed: u64, calm: bool) -> [usize; 2] {
    let mut random = fastrand::Rng::with_seed(seed);
    let world = Rc::new(World { clock: NEW_YEAR.0.into(), calm, ..World::default() });
    let (counter, issued) = (Rc::<UuidCounter>::default(), Rc::<RefCell<Vec<Uuid>>>::default());
    let spawn = |i| {
        let (world, counter, issued) = (world.clone(), counter.clone(), issued.clone());
        Coroutine::<(), (), ()>::new(move |scheduler, ()| {
            let (database, lease, mut open) = (i % 2, Lease::NONE, None);
            let mut process = Process { world: &world, scheduler, database, lease, leased_at: 0 };
            loop {
                let id = Uuid::v7(&counter, &mut process, &mut open).unwrap();
                assert!(
                    !calm || id.time().unwrap().0 <= world.clock.get(),
                    "{id:?} leads the clock"
                );
                issued.borrow_mut().push(id);
            }
        })
    };
    let mut sessions: Vec<_> = (0..SESSIONS).map(spawn).collect();
    for _ in 0..60_000 {
        let passed = i64::from(random.u32(..20) == 0);
        if !calm && random.u32(..10_000) == 0 {
            world.clock.update(|now| now + random.i64(-2000..1000));
        }
        world.clock.update(|now| now + passed);
        world.elapsed.update(|now| now + passed);
        sessions[random.usize(..SESSIONS)].resume(());
    }
    let issued = issued.take();
    assert!(issued.is_sorted_by(|a, b| a.0 < b.0), "seed {seed}: UUIDs do not rise");
    let plain = issued.iter().filter(|id| id.0.as_fields().2 & 0xfff < 3072).count();
    [plain, issued.len() - plain]
}

#[test]
fn uuids_rise_across_sessions_when_their_counter_runs_on_into_the_random_bits() {
    for seed in 0..20 {
        let forms = simulate_uuids(seed, seed % 2 == 0);
        assert!(forms.iter().all(|&count| count > 3000), "seed {seed}: only {forms:?}");
    }
}
