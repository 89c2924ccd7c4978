//! Telling a watermark that the library wrote from one that somebody has set.
//!
//! A database's watermark is a sequence, which some roles may write, and it moves the generators
//! of the whole server. So it is stored with a seal: its second again, below a keyed hash of that.

// Not the 64-bit hasher: a second user would keep that from being inlined into the UUID mask.
use siphasher::sip128::SipHasher24;

use super::lease::{explained_until, lease_end, watermark_time};
use crate::{Shared, UnixMicros};

const SECOND_BITS: u32 = 34;
const SECONDS: i64 = (1 << SECOND_BITS) - 1;

/// A key that a server shares with its standbys, and that no SQL can read.
#[derive(Clone, Copy)]
pub struct Secret(pub [u8; 16]);

impl Secret {
    /// The seal of a stored watermark.
    pub fn seal(self, watermark: i64) -> i64 {
        let second = watermark_time(watermark).seconds();
        let hash = SipHasher24::new_with_key(&self.0).hash(&second.to_be_bytes()).h1;
        (hash << SECOND_BITS) as i64 & i64::MAX | second
    }
}

/// Whether a stored watermark is so close to the clock that following it does no harm.
pub fn is_near(watermark: i64, now: UnixMicros) -> bool {
    watermark_time(watermark) <= lease_end(explained_until(now, 0))
}

impl Shared {
    /// Whether a `database`'s watermark may move the generators, however far ahead it is.
    pub fn believes(&self, database: i64, server: i64, seal: i64, secret: Secret) -> bool {
        let time = watermark_time(database);
        // pg_upgrade keeps the seal, but neither the secret nor the server's watermark.
        let is_upgraded = server == 0 && seal & SECONDS == time.seconds();
        let is_sealed = seal == secret.seal(database) || is_upgraded;
        // In this lifetime, a database gets ahead of the server only by a reset in another one.
        time <= watermark_time(server)
            || self.inherited(database).is_some() && is_sealed && time < UnixMicros::COUNTABLE.end
    }
}
