//! Sqids: a few numbers as a short word. It hides nothing.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use sqids::{DEFAULT_ALPHABET, Sqids};

use super::syntax::{MAX_TEXT_BYTES, Syntax};
use crate::error::in_range;
use crate::{Error, Result};

const SYNTAX: Syntax =
    Syntax { kind: "Sqids ID", form: "Pass the alphabet that the ID was made with." };
const ALPHABET: Syntax = Syntax {
    kind: "alphabet",
    form: "Give three or more printable ASCII characters, each once, and no space.",
};

const MOST_NUMBERS: usize = 256;
const MOST_KEPT: usize = 16;

/// Whether a coder avoids the specification's list of rude words.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Words {
    Blocked,
    Allowed,
}

thread_local! {
    /// Building a coder sifts the whole list of blocked words, which costs as much as 200 IDs.
    static CODERS: RefCell<HashMap<(String, u8, Words), Sqids>> = RefCell::default();
}

/// The ID of `numbers`, padded to `min_length`. `None` stands for too many to look at.
pub fn encode(
    numbers: Option<&[Option<i64>]>,
    alphabet: Option<&[u8]>,
    min_length: i32,
) -> Result<String> {
    let invalid = |reason: &str| Error::InvalidArgument {
        what: "numbers",
        reason: reason.into(),
        form: "Pass numbers from 0 up, and use a longer alphabet for many of them.",
    };
    let min_length = in_range("min_length", min_length.into(), 0..=u8::MAX.into())? as u8;
    let numbers = numbers.filter(|numbers| numbers.len() <= MOST_NUMBERS);
    let numbers = numbers.ok_or_else(|| invalid(&format!("there are more than {MOST_NUMBERS}")))?;
    let numbers: Option<Vec<u64>> = numbers.iter().map(|&number| number?.try_into().ok()).collect();
    let numbers = numbers.ok_or_else(|| invalid("one is negative or NULL"))?;
    match with_coder(alphabet, min_length, Words::Blocked, |coder| coder.encode(&numbers))? {
        Ok(id) if id.len() <= MAX_TEXT_BYTES => Ok(id),
        Ok(_) => Err(invalid(&format!("their ID is longer than {MAX_TEXT_BYTES} bytes"))),
        Err(_) => Err(invalid("every ID for them has a blocked word in it")),
    }
}

/// The numbers in an ID.
pub fn decode(input: &[u8], alphabet: Option<&[u8]>) -> Result<Vec<i64>> {
    let id = SYNTAX.parse(input, Ok)?;
    let numbers = with_coder(alphabet, 0, Words::Allowed, |coder| coder.decode(id))?;
    // The crate passes over what it cannot read. So the numbers must account for the whole ID:
    // for its length, or else for it and its padding.
    let again =
        |length, words| with_coder(alphabet, length, words, |coder| coder.encode(&numbers).ok());
    let padded = id.len().try_into().unwrap_or(0);
    let is_whole = again(0, Words::Allowed)?.is_some_and(|bare| bare.len() == id.len())
        || again(padded, Words::Allowed)?.as_deref() == Some(id)
        || again(padded, Words::Blocked)?.as_deref() == Some(id);
    let numbers = numbers.iter().map(|&number| number.try_into().ok()).collect::<Option<_>>();
    let reason = "it has a character outside the alphabet, or a number that is no bigint";
    SYNTAX.parse(input, |_| numbers.filter(|_| is_whole).ok_or(reason.into()))
}

fn with_coder<T>(
    alphabet: Option<&[u8]>,
    min_length: u8,
    words: Words,
    work: impl FnOnce(&Sqids) -> T,
) -> Result<T> {
    ALPHABET.argument(alphabet.unwrap_or(DEFAULT_ALPHABET.as_bytes()), |alphabet| {
        if !alphabet.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("it has a space, or a character that is not printable ASCII".into());
        }
        CODERS.with_borrow_mut(|coders| {
            let key = (alphabet.to_owned(), min_length, words);
            if !coders.contains_key(&key) {
                let builder =
                    Sqids::builder().alphabet(alphabet.chars().collect()).min_length(min_length);
                let builder = match words {
                    Words::Blocked => builder,
                    Words::Allowed => builder.blocklist(HashSet::new()),
                };
                let coder = builder.build().map_err(|error| error.to_string())?;
                if coders.len() == MOST_KEPT {
                    coders.clear();
                }
                coders.insert(key.clone(), coder);
            }
            Ok(work(&coders[&key]))
        })
    })
}
