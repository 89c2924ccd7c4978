#![no_main]

// The extension is a cdylib, which nothing can link to, so this compiles `ids` for itself.
#[allow(unused, clippy::wrong_self_convention)]
#[path = "../src/ids/mod.rs"]
mod ids;

#[path = "../src/ids/tests/parsers.rs"]
mod parsers;

libfuzzer_sys::fuzz_target!(|input: &[u8]| parsers::check(input));
