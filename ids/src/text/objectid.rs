//! An ObjectId as text: 24 hex digits, bare or as MongoDB's tools wrap them.

use std::fmt;

use serde::Deserialize;

use super::syntax::{Parsed, Syntax};
use crate::{ObjectId, Result};

const SYNTAX: Syntax = Syntax {
    kind: "objectid",
    form: r#"Write 24 hex digits, bare, or as ObjectId('...') or {"$oid": "..."}."#,
};

impl ObjectId {
    /// Reads the forms that MongoDB's shell, drivers and export print.
    pub fn parse(input: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Export {
            #[serde(rename = "$oid")]
            oid: String,
        }
        SYNTAX.parse(input, |text| {
            if text.starts_with('{') {
                let export = serde_json::from_str::<Export>(&text.to_ascii_lowercase());
                Self::from_hex(&export.map_err(|e| e.to_string())?.oid)
            } else {
                Self::from_hex(shell_argument(text).or(unquoted(text)).unwrap_or(text))
            }
        })
    }

    /// Reads the JSON forms: `{"$oid": "..."}`, or a string.
    pub fn parse_json(json: &[u8]) -> Result<Self> {
        SYNTAX
            .parse(json, |text| match text.as_bytes() {
                [b'"', inner @ .., b'"'] => Ok(inner),
                object @ [b'{', ..] => Ok(object),
                _ => Err("it is neither a JSON string nor an object".into()),
            })
            .and_then(Self::parse)
    }

    fn from_hex(digits: &str) -> Parsed<Self> {
        let mut bytes = [0; 12];
        hex::decode_to_slice(digits, &mut bytes).map_err(|_| "it is not 24 hex digits")?;
        Ok(Self::from_bytes(bytes))
    }
}

/// What is inside `ObjectId("...")` or `new ObjectId('...')`, with or without the quotes.
fn shell_argument(text: &str) -> Option<&str> {
    let (name, rest) = text.split_once('(')?;
    let argument = rest.strip_suffix(')')?.trim();
    let is_name = |known: &&str| name.trim_end().eq_ignore_ascii_case(known);
    ["ObjectId", "new ObjectId"].iter().any(is_name).then(|| unquoted(argument).unwrap_or(argument))
}

fn unquoted(text: &str) -> Option<&str> {
    ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.to_bytes()))
    }
}
