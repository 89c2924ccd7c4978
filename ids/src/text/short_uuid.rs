//! A UUID in 22 characters.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::radix::Radix;
use super::syntax::{Parsed, Syntax, of_length};
use crate::{Result, Uuid};

const FORM: Syntax = Syntax { kind: "form", form: "Write base58, flickr, base57 or base64url." };
const SYNTAX: Syntax = Syntax {
    kind: "short UUID",
    form: "It is 22 characters of the form's alphabet. Case matters.",
};

const LENGTH: usize = 22;
const BASE58: Radix<58> = Radix::new(b"123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz");
const FLICKR: Radix<58> = Radix::new(b"123456789abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ");
const BASE57: Radix<57> = Radix::new(b"23456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz");

/// The ways to write one.
#[derive(Clone, Copy, Debug)]
pub enum ShortForm {
    /// With Bitcoin's alphabet.
    Base58,
    /// As npm's short-uuid does.
    Flickr,
    /// As Python's shortuuid does.
    Base57,
    /// As RFC 4648 does, without padding.
    Base64Url,
}

impl ShortForm {
    /// Every form, and its name.
    pub const ALL: [(&str, Self); 4] = [
        ("base58", Self::Base58),
        ("flickr", Self::Flickr),
        ("base57", Self::Base57),
        ("base64url", Self::Base64Url),
    ];

    /// The form of this name, in any letter case.
    pub fn named(input: &[u8]) -> Result<Self> {
        FORM.argument(input, |text| {
            let found = Self::ALL.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
            found.map(|&(_, form)| form).ok_or_else(|| "no form has this name".into())
        })
    }

    /// `id` in this form, in ASCII.
    pub fn encode(self, id: Uuid) -> [u8; LENGTH] {
        match self {
            Self::Base58 => BASE58.encode::<4, LENGTH>(id.0.as_bytes()),
            Self::Flickr => FLICKR.encode::<4, LENGTH>(id.0.as_bytes()),
            Self::Base57 => BASE57.encode::<4, LENGTH>(id.0.as_bytes()),
            Self::Base64Url => {
                let mut text = [0; LENGTH];
                URL_SAFE_NO_PAD.encode_slice(id.to_bytes(), &mut text).expect("16 bytes fit");
                text
            }
        }
    }

    /// Reads what [`ShortForm::encode`] wrote, and Bitcoin's own base 58.
    pub fn decode(self, input: &[u8]) -> Result<Uuid> {
        let bytes = SYNTAX.parse(input, |text| match self {
            Self::Base58 => base58(text),
            Self::Flickr => FLICKR.decode(text, LENGTH),
            Self::Base57 => BASE57.decode(text, LENGTH),
            Self::Base64Url => {
                let mut bytes = [0; 16];
                let read = URL_SAFE_NO_PAD.decode_slice(of_length(text, LENGTH)?, &mut bytes);
                read.map(|_| bytes)
                    .map_err(|_| "it has an invalid character, or more than 128 bits".into())
            }
        });
        bytes.map(Uuid::from_bytes)
    }
}

/// Bitcoin's libraries do not pad. They write a 1 for each zero byte that a value starts with.
fn base58(text: &str) -> Parsed<[u8; 16]> {
    let bytes: [u8; 16] = BASE58.decode(text, text.len().min(LENGTH))?;
    let ones = text.bytes().take_while(|&digit| digit == b'1').count();
    if ones != bytes.iter().take_while(|&&byte| byte == 0).count() {
        of_length(text, LENGTH)?;
    }
    Ok(bytes)
}
