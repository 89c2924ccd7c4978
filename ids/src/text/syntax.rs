//! What all parsers share: a limit on size, and the way they refuse.

use crate::{Error, Result};

/// The longest input that any parser looks at, in bytes.
pub const MAX_TEXT_BYTES: usize = 1024;

/// What a parser read, or its reason for refusing.
pub type Parsed<T> = std::result::Result<T, String>;

/// A kind of text, as error messages describe it.
pub(crate) struct Syntax {
    pub kind: &'static str,
    pub form: &'static str,
}

impl Syntax {
    /// Runs `parser`, which gives a reason when it refuses, on `input` as it stands.
    pub fn parse_exact<'a, T>(
        &self,
        input: &'a [u8],
        parser: impl FnOnce(&'a str) -> Parsed<T>,
    ) -> Result<T> {
        let parsed = if input.len() > MAX_TEXT_BYTES {
            Err(format!("it is longer than {MAX_TEXT_BYTES} bytes"))
        } else {
            str::from_utf8(input).map_err(|_| "it is not ASCII".to_owned()).and_then(parser)
        };
        parsed.map_err(|reason| Error::syntax(self.kind, input, reason, self.form))
    }

    /// The same for an argument that is no ID, such as an alphabet, which has another SQLSTATE.
    pub fn argument<'a, T>(
        &self,
        input: &'a [u8],
        parser: impl FnOnce(&'a str) -> Parsed<T>,
    ) -> Result<T> {
        self.parse_exact(input, parser).map_err(|error| match error {
            Error::Syntax { kind, reason, form, .. } => {
                Error::InvalidArgument { what: kind, reason, form }
            }
            other => other,
        })
    }

    /// Runs `parser` on `input` without its surrounding spaces.
    pub fn parse<'a, T>(
        &self,
        input: &'a [u8],
        parser: impl FnOnce(&'a str) -> Parsed<T>,
    ) -> Result<T> {
        self.parse_exact(input, |text| parser(text.trim()))
    }
}

/// `text`, if it has this many characters.
pub(super) fn of_length(text: &str, length: usize) -> Parsed<&str> {
    if text.len() == length { Ok(text) } else { Err(format!("it is not {length} characters long")) }
}
