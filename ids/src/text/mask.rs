//! Tokens that show neither an ID's time nor its order: AES-SIV (RFC 5297) in base64url.

use aes::Aes128Enc;
use aes_siv::siv::{CmacSiv, IV_SIZE};
use aes_siv::{KeyInit, Tag};
use base64::Engine;
use base64::engine::general_purpose::{URL_SAFE, URL_SAFE_NO_PAD};
use constant_time_eq::constant_time_eq_32;

use super::syntax::MAX_TEXT_BYTES;
use crate::error::in_range;
use crate::{Error, Result};

/// The tag, and the longest ID.
const MOST_BYTES: usize = IV_SIZE + 16;

/// A key that is ready for use.
pub struct Mask {
    key: [u8; 32],
    /// SIV never runs AES backwards, so it needs only half of the round keys.
    cipher: CmacSiv<Aes128Enc>,
}

/// What a token is bound to.
#[derive(Clone, Copy)]
pub struct Context<'a>(&'a [u8]);

impl<'a> Context<'a> {
    /// Checks the size.
    #[inline]
    pub fn new(text: &'a [u8]) -> Result<Self> {
        in_range("context length", text.len() as i64, 0..=MAX_TEXT_BYTES as i64)?;
        Ok(Self(text))
    }
}

impl Mask {
    /// Checks the size.
    pub fn new(key: &[u8]) -> Result<Self> {
        let key: [u8; 32] = Error::exactly("the key", key)?;
        Ok(Self { key, cipher: CmacSiv::new(&key.into()) })
    }

    /// Its time tells nothing of either key.
    #[inline]
    pub fn has_key(&self, key: &[u8]) -> bool {
        key.try_into().is_ok_and(|key| constant_time_eq_32(&self.key, key))
    }

    /// The token for an ID's bytes, which are 16 at most.
    pub fn hide<const N: usize>(&mut self, mut id: [u8; N], context: Context) -> String {
        let tag = self.cipher.encrypt_inout_detached([context.0], id.as_mut_slice().into());
        let mut sealed = [0; MOST_BYTES];
        sealed[..IV_SIZE].copy_from_slice(&tag.expect("one header is allowed"));
        sealed[IV_SIZE..][..N].copy_from_slice(&id);
        URL_SAFE_NO_PAD.encode(&sealed[..IV_SIZE + N])
    }

    /// The `N` bytes behind a token, unless it is malformed or forged.
    pub fn reveal<const N: usize>(&mut self, token: &[u8], context: Context) -> Option<[u8; N]> {
        let token = (token.len() <= MAX_TEXT_BYTES).then_some(token)?.trim_ascii();
        let coding = if token.ends_with(b"=") { &URL_SAFE } else { &URL_SAFE_NO_PAD };
        let mut sealed = [0; MOST_BYTES];
        let length = coding.decode_slice(token, &mut sealed).ok()?;
        let (tag, id) = sealed[..length].split_first_chunk::<IV_SIZE>()?;
        let (tag, mut id) = (Tag::from(*tag), <[u8; N]>::try_from(id).ok()?);
        self.cipher.decrypt_inout_detached([context.0], id.as_mut_slice().into(), &tag).ok()?;
        Some(id)
    }
}
