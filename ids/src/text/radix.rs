//! A wide number as a fixed count of digits.
//!
//! The crates for this take any length and allocate as they go, which alone costs more than a
//! `nextval`. With the base and the length fixed, five digits cost one pass of multiplications.

use super::syntax::{Parsed, of_length};

/// This many digits of a base from 57 to 64 take 29 to 30 bits.
const AT_ONCE: usize = 5;

/// The digits of a base, the lowest first.
pub(super) struct Radix<const BASE: usize> {
    digits: [u8; BASE],
    /// For each byte, its place among the digits, or `BASE`.
    values: [u8; 256],
}

impl<const BASE: usize> Radix<BASE> {
    pub const fn new(digits: &[u8; BASE]) -> Self {
        let (mut values, mut value) = ([BASE as u8; 256], 0);
        while value < BASE {
            values[digits[value] as usize] = value as u8;
            value += 1;
        }
        Self { digits: *digits, values }
    }

    /// The last `LENGTH` digits of a big-endian number of `WORDS` times 32 bits.
    #[inline(always)]
    pub fn encode<const WORDS: usize, const LENGTH: usize>(&self, number: &[u8]) -> [u8; LENGTH] {
        let mut words: [u32; WORDS] =
            std::array::from_fn(|i| u32::from_be_bytes(number.as_chunks().0[i]));
        let divisor = const { (BASE as u64).pow(AT_ONCE as u32) };
        let groups: [u32; 6] = std::array::from_fn(|round| {
            let mut rest = 0;
            // Each round takes off more than 29 bits, so the leading words are zero by now.
            for word in words.iter_mut().skip(round * 29 / 32) {
                rest = rest << 32 | u64::from(*word);
                (*word, rest) = ((rest / divisor) as u32, rest % divisor);
            }
            rest as u32
        });
        let mut text = [0; LENGTH];
        for (digits, mut group) in text.rchunks_mut(AT_ONCE).zip(groups) {
            for digit in digits.iter_mut().rev() {
                (*digit, group) =
                    (self.digits[(group % BASE as u32) as usize], group / BASE as u32);
            }
        }
        text
    }

    /// Reads what [`Radix::encode`] wrote.
    pub fn decode<const BYTES: usize>(&self, text: &str, length: usize) -> Parsed<[u8; BYTES]> {
        let mut number = [0; BYTES];
        for digits in of_length(text, length)?.as_bytes().chunks(AT_ONCE) {
            let (mut carry, mut factor) = (0, 1);
            for value in digits.iter().map(|&digit| u64::from(self.values[usize::from(digit)])) {
                if value == BASE as u64 {
                    return Err("it has an invalid character".into());
                }
                (carry, factor) = (carry * BASE as u64 + value, factor * BASE as u64);
            }
            for word in number.as_chunks_mut().0.iter_mut().rev() {
                carry += u64::from(u32::from_be_bytes(*word)) * factor;
                (*word, carry) = ((carry as u32).to_be_bytes(), carry >> 32);
            }
            if carry != 0 {
                return Err(format!("it needs more than {} bits", BYTES * 8));
            }
        }
        Ok(number)
    }
}
