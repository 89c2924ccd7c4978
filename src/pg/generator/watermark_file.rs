//! The server's watermark: a file in the data directory, which is every backend's working one.
//!
//! It holds the value, and then the value with its bits inverted, each in eight bytes with the
//! most significant first. It is overwritten in place, and always under the watermarks' lock.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, OpenOptionsExt};

use ids::{Error, Result};
use pgrx::pg_sys;

pub const NAME: &str = "idmint.watermark";

/// The stored value: 0 if there is no file, and `None` if it is damaged.
pub fn read() -> Result<Option<i64>> {
    let mut bytes = [0; 16];
    // Opening it for writing too lets a check find out that the next renewal would fail.
    match open(false).and_then(|file| file.read_exact_at(&mut bytes, 0)) {
        Ok(()) => {
            let value = (i128::from_be_bytes(bytes) >> 64) as i64;
            Ok((bytes == encode(value) && value >= 0).then_some(value))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Some(0)),
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
        Err(error) => Err(failed(error)),
    }
}

/// Stores `value`. A crash of the server does not lose it, but one of the machine may.
pub fn write(value: i64) -> Result<()> {
    open(true).and_then(|file| file.write_all_at(&encode(value), 0)).map_err(failed)
}

/// Makes the stored value survive a crash of the machine too.
pub fn sync() -> Result<()> {
    [NAME, "."].into_iter().try_for_each(|path| File::open(path)?.sync_all()).map_err(failed)
}

fn open(create: bool) -> io::Result<File> {
    // SAFETY: set once, when the server starts.
    let mode = unsafe { pg_sys::data_directory_mode } as u32 & 0o666;
    File::options().read(true).write(true).create(create).mode(mode).open(NAME)
}

fn encode(value: i64) -> [u8; 16] {
    (i128::from(value) << 64 | i128::from(!value as u64)).to_be_bytes()
}

fn failed(error: io::Error) -> Error {
    Error::File { file: NAME, reason: error.kind().to_string() }
}
