//! Tokens that show neither an ID's time nor its order: AES-SIV (RFC 5297) in base64url.

use aes_siv::KeyInit;
use aes_siv::siv::Aes128Siv;
use base64::Engine;
use base64::engine::general_purpose::{URL_SAFE, URL_SAFE_NO_PAD};

use super::syntax::MAX_TEXT_BYTES;
use crate::error::in_range;
use crate::{Error, Result};

/// A key, and the context that tokens are bound to.
pub struct Mask<'a> {
    cipher: Aes128Siv,
    context: &'a [u8],
}

impl<'a> Mask<'a> {
    /// Checks the sizes of `key` and `context`.
    pub fn new(key: &[u8], context: &'a [u8]) -> Result<Self> {
        let key: [u8; 32] = Error::exactly("the key", key)?;
        in_range("context length", context.len() as i64, 0..=MAX_TEXT_BYTES as i64)?;
        Ok(Self { cipher: Aes128Siv::new(&key.into()), context })
    }

    /// The token for an ID's bytes.
    pub fn hide(mut self, id: &[u8]) -> String {
        let sealed = self.cipher.encrypt([self.context], id).expect("one header is allowed");
        URL_SAFE_NO_PAD.encode(sealed)
    }

    /// The `N` bytes behind a token, unless it is malformed or forged.
    pub fn reveal<const N: usize>(mut self, token: &[u8]) -> Option<[u8; N]> {
        let token = (token.len() <= MAX_TEXT_BYTES).then_some(token)?.trim_ascii();
        let coding = if token.ends_with(b"=") { URL_SAFE } else { URL_SAFE_NO_PAD };
        let sealed = coding.decode(token).ok()?;
        self.cipher.decrypt([self.context], &sealed).ok()?.try_into().ok()
    }
}
