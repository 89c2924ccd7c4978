//! Making a UUID of each version.

use uuid::{Builder, Version};

use super::uuid::{GREGORIAN_OFFSET, V7_TIME};
use crate::error::in_range;
use crate::text::syntax::Syntax;
use crate::{Clock, Error, OpenTick, Random, Result, Shared, UnixMicros, Uuid, UuidCounter};

const NAMESPACE: Syntax =
    Syntax { kind: "UUID namespace", form: "Write dns, url, oid or x500, or use any UUID." };

impl Uuid {
    /// Version 1. Its time is above that of every earlier one from this server.
    #[inline]
    pub fn v1(shared: &Shared, host: &mut (impl Clock + Random)) -> Result<Self> {
        gregorian(shared, host, Builder::from_gregorian_timestamp)
    }

    /// Version 2: a version 1 that gives up 32 bits of time and 8 of the clock sequence.
    pub fn v2(
        shared: &Shared,
        host: &mut (impl Clock + Random),
        domain: i32,
        local_id: i64,
    ) -> Result<Self> {
        let domain = in_range("domain", domain.into(), 0..=u8::MAX.into())? as u8;
        let local_id = in_range("local_id", local_id, 0..=u32::MAX.into())? as u32;
        let mut bytes = Self::v1(shared, host)?.to_bytes();
        bytes[..4].copy_from_slice(&local_id.to_be_bytes());
        bytes[9] = domain;
        Ok(Self(Builder::from_bytes(bytes).with_version(Version::Dce).into_uuid()))
    }

    /// Version 3: the MD5 of a name in this namespace.
    pub fn v3(self, name: &[u8]) -> Self {
        Self(uuid::Uuid::new_v3(&self.0, name))
    }

    /// Version 4: 122 random bits.
    #[inline]
    pub fn v4(random: &mut impl Random) -> Self {
        Self(Builder::from_random_bytes(random.bytes()).into_uuid())
    }

    /// Version 5: the SHA-1 of a name in this namespace.
    pub fn v5(self, name: &[u8]) -> Self {
        Self(uuid::Uuid::new_v5(&self.0, name))
    }

    /// Version 6. It is above every earlier one from this server.
    #[inline]
    pub fn v6(shared: &Shared, host: &mut (impl Clock + Random)) -> Result<Self> {
        gregorian(shared, host, Builder::from_sorted_gregorian_timestamp)
    }

    /// Version 7. It is above every earlier one from this server. The session keeps `open`.
    #[inline(always)]
    pub fn v7<'a>(
        counter: &'a UuidCounter,
        host: &mut (impl Clock + Random),
        open: &mut Option<OpenTick<'a>>,
    ) -> Result<Self> {
        let (millis, place) = counter.next(host, open)?;
        Ok(Self::v7_in_place(millis, place, host.bytes()))
    }

    /// The first places of a millisecond take only the 12-bit counter. Later ones run on into the
    /// top of the random field, as RFC 9562 allows.
    #[inline(always)]
    pub(crate) fn v7_in_place(millis: u64, place: u64, random: [u8; 8]) -> Self {
        const PLAIN_PLACES: u64 = 3072;
        const MORE_BITS: u32 = 8;
        const RANDOM_BITS: u32 = 62 - MORE_BITS;
        let Some(beyond) = place.checked_sub(PLAIN_PLACES) else {
            return Self::v7_of(millis, place, random);
        };
        let (high, low) = (beyond >> MORE_BITS, beyond % (1 << MORE_BITS));
        let tail = (low << RANDOM_BITS) | (u64::from_be_bytes(random) % (1 << RANDOM_BITS));
        Self::v7_of(millis, PLAIN_PLACES + high, tail.to_be_bytes())
    }

    /// A random version 7 for `time`. The counter holds the fraction of the millisecond, so these
    /// sort as their times do.
    pub fn v7_at(time: UnixMicros, random: &mut impl Random) -> Result<Self> {
        let micros = time.within(V7_TIME.range(), "a UUIDv7")?.0 as u64;
        Ok(Self::v7_of(micros / 1000, micros % 1000 * 4096 / 1000, random.bytes()))
    }

    /// Version 8: 16 bytes of the caller's, of which version and variant replace six bits.
    pub fn v8(payload: &[u8]) -> Result<Self> {
        Ok(Self(Builder::from_custom_bytes(Error::exactly("payload", payload)?).into_uuid()))
    }

    /// One of the four namespaces that the RFC names.
    pub fn namespace(name: &[u8]) -> Result<Self> {
        NAMESPACE.parse(name, |name| match name.to_ascii_lowercase().as_str() {
            "dns" => Ok(Self(uuid::Uuid::NAMESPACE_DNS)),
            "url" => Ok(Self(uuid::Uuid::NAMESPACE_URL)),
            "oid" => Ok(Self(uuid::Uuid::NAMESPACE_OID)),
            "x500" => Ok(Self(uuid::Uuid::NAMESPACE_X500)),
            _ => Err("no namespace has this name".into()),
        })
    }
}

/// Node and clock sequence are drawn for each UUID, so that a restart with the clock set back
/// repeats none, and so that none can be linked to its host.
#[inline]
fn gregorian(
    shared: &Shared,
    host: &mut (impl Clock + Random),
    build: fn(u64, u16, &[u8; 6]) -> Builder,
) -> Result<Uuid> {
    const MULTICAST: u8 = 1;
    let (micros, step) = shared.next_uuid_v1(host)?;
    let [high, low, mut node @ ..] = host.bytes::<8>();
    node[0] |= MULTICAST;
    let steps = (micros + GREGORIAN_OFFSET) * 10 + step;
    Ok(Uuid(build(steps, u16::from_be_bytes([high, low]), &node).into_uuid()))
}
