//! The names and contents of the segments.

use std::ffi::CStr;

use ids::{Shared, Usage};

/// What a segment holds. It consists of atomics, so sessions may share it.
pub trait Segment: Default + Sync + 'static {
    /// The number in it is the format. Changing a format means that an upgrade needs a restart.
    const NAME: &CStr;
}

impl Segment for Shared {
    const NAME: &CStr = c"idmint 1";
}

impl Segment for Usage {
    const NAME: &CStr = c"idmint usage 1";
}
