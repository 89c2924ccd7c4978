//! UUIDv47: a version 7 whose time is hidden, so that it looks like a version 4.

use siphasher::sip::SipHasher24;
use uuid::{Builder, Version};

use crate::{Error, Result, Uuid};

/// SipHash's key.
pub struct UuidMask(SipHasher24);

impl UuidMask {
    /// Checks the size of `key`.
    pub fn new(key: &[u8]) -> Result<Self> {
        Ok(Self(SipHasher24::new_with_key(&Error::exactly("the key", key)?)))
    }

    /// The masked form of a version 7.
    pub fn hide(&self, id: Uuid) -> Result<Uuid> {
        if id.version() != Some(7) {
            return Err(Error::WrongUuidVersion { id, expected: 7 });
        }
        Ok(self.flip(id, Version::Random))
    }

    /// The version 7 behind a version 4.
    pub fn reveal(&self, masked: Uuid) -> Option<Uuid> {
        (masked.version()? == 4).then(|| self.flip(masked, Version::SortRand))
    }

    /// The hash is of the bits that both forms share, so the same step leads there and back.
    fn flip(&self, id: Uuid, version: Version) -> Uuid {
        const VERSION_AND_VARIANT: u128 = 0xf000_c000 << 48;
        let bits = id.0.as_u128();
        let hash = self.0.hash(&(bits & !VERSION_AND_VARIANT).to_be_bytes()[6..]);
        Uuid(Builder::from_u128(bits ^ (u128::from(hash) << 80)).with_version(version).into_uuid())
    }
}
