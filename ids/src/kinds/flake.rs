//! The fields of a 64-bit ID. Snowflake and Sonyflake differ only in their layout.

use crate::error::in_range;
use crate::{Error, Layout, Node, Result, UnixMicros};

/// An ID that fits its layout.
#[derive(Clone, Copy, Debug)]
pub struct Flake {
    bits: u64,
    layout: Layout,
}

impl Flake {
    /// Reads `id` in `layout`.
    pub fn new(id: i64, layout: Layout) -> Result<Self> {
        let bits = id as u64;
        if layout.era || bits >> layout.total_bits() == 0 {
            Ok(Self { bits, layout })
        } else {
            Err(Error::IdDoesNotFit { id, layout })
        }
    }

    /// The start of the ID's tick.
    pub fn time(self) -> Result<UnixMicros> {
        match self.layout.time_field().start_of(self.tick()) {
            UnixMicros::INFINITY => {
                Err(Error::TimeOverflow { id: self.bits as i64, layout: self.layout })
            }
            time => Ok(time),
        }
    }

    /// The writer.
    pub fn node(self) -> i32 {
        self.field(self.layout.node_shift(), self.layout.node_bits)
    }

    /// The high part of the node.
    pub fn datacenter(self) -> i32 {
        self.node() >> self.layout.worker_bits
    }

    /// The low part of the node.
    pub fn worker(self) -> i32 {
        self.field(self.layout.node_shift(), self.layout.worker_bits)
    }

    /// The ID's place within its tick.
    pub fn sequence(self) -> i32 {
        self.field(self.layout.sequence_shift(), self.layout.sequence_bits)
    }

    /// 1 once the time has carried into the sign bit, and 0 before.
    pub fn era(self) -> i32 {
        self.field(63, 1)
    }

    fn tick(self) -> u64 {
        self.bits >> self.layout.bits_below_time()
    }

    fn field(self, shift: u8, bits: u8) -> i32 {
        (self.bits >> shift & ((1 << bits) - 1)) as i32
    }
}

impl Layout {
    /// The ID with these fields. `time` is cut to its tick.
    pub fn make(self, time: UnixMicros, node: i32, sequence: i32) -> Result<i64> {
        let field = self.time_field();
        let tick = field.nearest_tick(time.within(field.range(), "this layout")?);
        let node = Node::Number(node.into()).number_in(self)?;
        let sequence = in_range("sequence", sequence.into(), 0..=(1 << self.sequence_bits) - 1)?;
        Ok(self.join(tick, node, sequence as u64))
    }

    /// `node`'s first ID that follows `previous`, an ID of its own, and is of `time`'s tick or later.
    pub fn next_after(self, previous: Option<i64>, time: UnixMicros, node: i32) -> Result<i64> {
        let earliest = self.make(time, node, 0)?;
        let Some(previous) = previous.filter(|&previous| previous as u64 >= earliest as u64) else {
            return Ok(earliest);
        };
        let previous = Flake::new(previous, self)?;
        let sequence = previous.sequence() + 1;
        let tick = previous.tick() + (sequence >> self.sequence_bits) as u64;
        self.make(self.time_field().start_of(tick), node, sequence % (1 << self.sequence_bits))
    }

    pub(crate) fn join(self, tick: u64, node: u32, sequence: u64) -> i64 {
        let node = u64::from(node) << self.node_shift();
        (tick << self.bits_below_time() | node | sequence << self.sequence_shift()) as i64
    }
}
