//! Sqids: a few numbers as a short word. It hides nothing.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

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

/// The starts of the specification's rude words.
static RUDE: LazyLock<BTreeSet<u32>> = LazyLock::new(|| {
    sqids::default_blocklist().iter().map(|word| start_of(word.as_bytes())).collect()
});

thread_local! {
    /// Building them sifts the whole list of rude words, which costs as much as many IDs.
    static KEPT: RefCell<Vec<Coders>> = RefCell::default();
}

/// The coders for one alphabet and length.
struct Coders {
    alphabet: Vec<u8>,
    min_length: u8,
    /// It knows no rude words.
    plain: Sqids,
    /// It compares each ID with every one of them, which takes twenty times as long.
    polite: Sqids,
}

impl Coders {
    fn new(alphabet: &[u8], min_length: u8) -> Result<Self> {
        ALPHABET.argument(alphabet, |letters| {
            if !letters.bytes().all(|byte| byte.is_ascii_graphic()) {
                return Err("it has a space, or a character that is not printable ASCII".into());
            }
            let coder = |words| {
                let builder = Sqids::builder().alphabet(letters.chars().collect());
                builder.min_length(min_length).blocklist(words).build().map_err(|e| e.to_string())
            };
            let (plain, polite) = (coder(HashSet::new())?, coder(sqids::default_blocklist())?);
            Ok(Self { alphabet: alphabet.into(), min_length, plain, polite })
        })
    }

    /// The polite coder's ID. The two agree on any ID in which no rude word starts.
    fn encode(&self, numbers: &[u64]) -> sqids::Result<String> {
        let id = self.plain.encode(numbers)?;
        let mut parts = id.as_bytes().windows(id.len().clamp(1, size_of::<u32>()));
        if parts.any(|part| RUDE.contains(&start_of(part))) {
            return self.polite.encode(numbers);
        }
        Ok(id)
    }
}

/// The first four letters of a word, in lower case.
fn start_of(word: &[u8]) -> u32 {
    u32::from_be_bytes(std::array::from_fn(|i| word.get(i).map_or(0, u8::to_ascii_lowercase)))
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
    match with_coders(alphabet, min_length, |coders| coders.encode(&numbers))? {
        Ok(id) if id.len() <= MAX_TEXT_BYTES => Ok(id),
        Ok(_) => Err(invalid(&format!("their ID is longer than {MAX_TEXT_BYTES} bytes"))),
        Err(_) => Err(invalid("every ID for them has a blocked word in it")),
    }
}

/// The numbers in an ID.
pub fn decode(input: &[u8], alphabet: Option<&[u8]>) -> Result<Vec<i64>> {
    let id = SYNTAX.parse(input, Ok)?;
    let numbers = with_coders(alphabet, 0, |coders| coders.plain.decode(id))?;
    // The crate passes over what it cannot read. So the numbers must account for the whole ID:
    // for its length, or else for it and its padding.
    let bare = with_coders(alphabet, 0, |coders| coders.plain.encode(&numbers))?;
    let is_whole = bare.is_ok_and(|bare| bare.len() == id.len())
        || with_coders(alphabet, id.len().try_into().unwrap_or(0), |padded| {
            let again = [padded.plain.encode(&numbers), padded.encode(&numbers)];
            again.iter().any(|again| again.as_deref() == Ok(id))
        })?;
    let numbers = numbers.iter().map(|&number| number.try_into().ok()).collect::<Option<_>>();
    let reason = "it has a character outside the alphabet, or a number that is no bigint";
    SYNTAX.parse(input, |_| numbers.filter(|_| is_whole).ok_or(reason.into()))
}

fn with_coders<T>(
    alphabet: Option<&[u8]>,
    min_length: u8,
    work: impl FnOnce(&Coders) -> T,
) -> Result<T> {
    let alphabet = alphabet.unwrap_or(DEFAULT_ALPHABET.as_bytes());
    KEPT.with_borrow_mut(|kept| {
        let fits =
            |coders: &&Coders| coders.alphabet == alphabet && coders.min_length == min_length;
        if let Some(coders) = kept.iter().find(fits) {
            return Ok(work(coders));
        }
        kept.truncate(MOST_KEPT - 1);
        kept.insert(0, Coders::new(alphabet, min_length)?);
        Ok(work(&kept[0]))
    })
}
