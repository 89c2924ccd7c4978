//! Throwaway PostgreSQL servers on private sockets, for tests and benchmarks.
//!
//! `scripts/with-postgres` provides the installation, through `IDMINT_BINDIR`.

mod databases;
mod kinds;
mod pooler;
mod releases;
mod server;
mod session;
mod twins;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub use databases::{Edition, VERSION, portable_script};
pub use kinds::{KINDS, Kind, define_kinds};
pub use pooler::Pooler;
pub use releases::{ReleasedFiles, released_portable, releases};
pub use server::{Server, Stop};
pub use session::Session;
pub use twins::{create_twins, everyday_queries};

/// The programs of the PostgreSQL under test.
pub fn bindir() -> PathBuf {
    std::env::var_os("IDMINT_BINDIR").expect("run this through make").into()
}

/// The major version of the PostgreSQL under test.
pub fn major() -> u32 {
    let version = output(Command::new(bindir().join("pg_config")).arg("--version"));
    version["PostgreSQL ".len()..][..2].parse().unwrap()
}

/// A number from the environment, such as the `SEED` of a long run.
pub fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect(name))
}

/// A file of this project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// What a command prints. It must succeed.
#[track_caller]
pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|o| String::from_utf8_lossy(o));
    assert!(output.status.success(), "{command:?} failed:\n{stdout}\n{stderr}");
    stdout.trim_end().into()
}

/// Waits for a condition, long enough for the slowest machine.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Fails at the first line in which two long texts differ.
#[track_caller]
pub fn assert_same(found: &[String], expected: &[String]) {
    let line = found.iter().zip(expected).take_while(|(a, b)| a == b).count();
    let around =
        |lines: &[String]| lines[line.saturating_sub(3)..lines.len().min(line + 4)].join("\n");
    assert!(found == expected, "found:\n{}\n\nexpected:\n{}", around(found), around(expected));
}

/// The oddest value of `standard_conforming_strings` that the server under test allows.
pub fn odd_strings() -> &'static str {
    if major() < 19 {
        "standard_conforming_strings = off"
    } else {
        "standard_conforming_strings = on"
    }
}
