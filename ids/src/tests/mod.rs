//! Tests that need no server. The random ones are seeded.

mod calendar;
mod flake;
mod import;
mod layout;
mod mint;
mod node;
mod objectid;
mod simulation;
mod text;
mod uuid;

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// 2026-01-01 00:00 UTC.
const NEW_YEAR: UnixMicros = UnixMicros::from_seconds(1_767_225_600);

fn seeded() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 2000, rng_seed, failure_persistence: None, ..Default::default() }
}

fn layout(text: &str) -> Layout {
    Layout::parse(text.as_bytes()).unwrap()
}

/// Any valid layout, with presets and eras well represented.
fn any_layout() -> impl Strategy<Value = Layout> {
    let widths = (0..=31i32, 1..=20i32, 0..=20i32);
    let custom = (0..4_000_000_000_000i64, 0..4u32, widths, any::<[bool; 2]>()).prop_map(
        |(epoch_ms, zeros, (node_bits, sequence_bits, spare), [sequence_first, era])| {
            let spare = if era { 0 } else { spare };
            let options = LayoutOptions {
                epoch_ms: Some(epoch_ms),
                tick_ms: Some(10i32.pow(zeros)),
                time_bits: Some((63 - node_bits - sequence_bits - spare).max(1)),
                node_bits: Some(node_bits),
                sequence_bits: Some(sequence_bits),
                sequence_first: Some(sequence_first),
                era: Some(era),
                ..Default::default()
            };
            layout("twitter").with(&options).unwrap()
        },
    );
    prop_oneof![1 => (0..PRESETS.len()).prop_map(|i| PRESETS[i].1), 3 => custom]
}

/// A bound to compare with `time`: on it, just beside it, anywhere, or infinite.
fn bound_near(time: UnixMicros) -> impl Strategy<Value = UnixMicros> {
    let near = move |offset: i64| UnixMicros(time.0.saturating_add(offset));
    prop_oneof![
        (-1..=1i64).prop_map(near),
        (-2_000_000..2_000_000i64).prop_map(near),
        any::<i64>().prop_map(UnixMicros),
        Just(UnixMicros::MINUS_INFINITY),
        Just(UnixMicros::INFINITY),
    ]
}

/// A clock that moves only when it is told to or slept on, and seeded random bytes.
struct Fake {
    now: UnixMicros,
    max_drift: i64,
    max_regression: Option<i64>,
    slept: Duration,
    warned: bool,
    random: fastrand::Rng,
}

impl Fake {
    fn at(now: UnixMicros) -> Self {
        Self {
            now,
            max_drift: 1_000_000,
            max_regression: None,
            slept: Duration::ZERO,
            warned: false,
            random: fastrand::Rng::with_seed(1),
        }
    }
}

impl Clock for Fake {
    fn now(&mut self) -> UnixMicros {
        self.now
    }

    fn pulse(&mut self) -> u64 {
        (self.now.0 as u64).wrapping_mul(1000)
    }

    fn sleep(&mut self, duration: Duration) {
        self.now.0 += duration.as_micros() as i64;
        self.slept += duration;
    }

    fn max_drift(&self) -> i64 {
        self.max_drift
    }

    fn max_regression(&self) -> Option<i64> {
        self.max_regression
    }

    fn far_ahead(&mut self, _: UnixMicros, _: UnixMicros) {
        self.warned = true;
    }
}

impl Random for Fake {
    fn bytes<const N: usize>(&mut self) -> [u8; N] {
        std::array::from_fn(|_| self.random.u8(..))
    }
}

/// Takes IDs the way a backend does: from the open tick if it can, and by the full path if not.
fn next_id<'a>(
    (open, turn): &mut (Option<LeasedTick<'a>>, Turn),
    (shared, layout): (&'a Shared, Layout),
    clock: &mut impl Clock,
    database: &mut impl Database,
) -> Result<i64> {
    if let Some(id) = open.and_then(|tick| tick.next(layout.into(), clock)) {
        return Ok(id);
    }
    let (id, tick) =
        Generator::new(shared, layout, Node::Number(1))?.next(clock, database, turn)?;
    *open = Some(tick);
    Ok(id)
}

fn time_of(id: i64, layout: Layout) -> UnixMicros {
    Flake::new(id, layout).unwrap().time().unwrap()
}
