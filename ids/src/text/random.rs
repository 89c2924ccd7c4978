//! IDs that are random characters: NanoID and CUID2.

use super::syntax::{MAX_TEXT_BYTES, Parsed, Syntax};
use crate::error::in_range;
use crate::{Random, Result};

const ALPHABET: Syntax = Syntax { kind: "alphabet", form: "Give 2 to 256 characters, each once." };

const NANOID: &[u8; 64] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-";

/// A NanoID of the characters in `alphabet`, which is UTF-8, or else of NanoID's own.
pub fn nanoid(length: i32, alphabet: Option<&[u8]>, random: &mut impl Random) -> Result<String> {
    let length = in_range("length", length.into(), 1..=MAX_TEXT_BYTES as i64)? as usize;
    let mut id = String::with_capacity(length);
    match alphabet {
        None => draw(&mut id, length, NANOID, random),
        Some(text) => draw(&mut id, length, &ALPHABET.argument(text, characters)?, random),
    }
    Ok(id)
}

/// A CUID2: a letter, and then digits of base 36.
///
/// Its own library hashes a clock, a counter and a fingerprint, in case its source of randomness is
/// weak. Ours is cryptographic, so the digits are drawn from it directly.
pub fn cuid2(length: i32, random: &mut impl Random) -> Result<String> {
    let length = in_range("length", length.into(), 2..=32)? as usize;
    let mut id = String::with_capacity(length);
    draw(&mut id, 1, &NANOID[10..36], random);
    draw(&mut id, length - 1, &NANOID[..36], random);
    Ok(id)
}

fn characters(text: &str) -> Parsed<Vec<char>> {
    let characters: Vec<_> = text.chars().collect();
    if !(2..=256).contains(&characters.len()) {
        Err(format!("its length is {}", characters.len()))
    } else if characters
        .iter()
        .any(|&one| one.is_control() || "\u{2028}\u{2029}\u{feff}".contains(one))
    {
        Err("it has a line break, a tab or another character that does not print".into())
    } else if (1..characters.len()).any(|i| characters[..i].contains(&characters[i])) {
        Err("a character is in it twice".into())
    } else {
        Ok(characters)
    }
}

/// A byte that names no character is thrown away: taking a remainder would favour the first ones.
#[inline]
fn draw(
    id: &mut String,
    mut count: usize,
    alphabet: &[impl Copy + Into<char>],
    random: &mut impl Random,
) {
    let mask = alphabet.len().next_power_of_two() - 1;
    while count > 0 {
        let bytes = random.bytes::<8>();
        for &character in
            bytes.iter().filter_map(|&byte| alphabet.get(usize::from(byte) & mask)).take(count)
        {
            id.push(character.into());
            count -= 1;
        }
    }
}
