//! Finds out what the PostgreSQL under test and this machine have, so that a test which cannot
//! run is reported as skipped.

use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-env-changed=IDMINT_PG_CONFIG");
    let ask = |option| {
        let output = Command::new(std::env::var_os("IDMINT_PG_CONFIG")?).arg(option).output();
        Some(String::from_utf8_lossy(&output.ok()?.stdout).trim().to_owned())
    };
    let major = ask("--version").and_then(|text| text["PostgreSQL ".len()..][..2].parse().ok());
    for version in 15..=19 {
        flag(&format!("since{version}"), major.is_some_and(|major: u32| major >= version));
    }
    let extensions = ask("--sharedir").map(|shared| Path::new(&shared).join("extension"));
    extensions.iter().for_each(|folder| println!("cargo::rerun-if-changed={}", folder.display()));
    for name in ["citus", "hypopg", "pglogical", "plpgsql_check", "timescaledb"] {
        flag(name, extensions.iter().any(|folder| folder.join(format!("{name}.control")).exists()));
    }
    let system = std::fs::read_to_string("/etc/os-release").unwrap_or_default();
    flag("debian", system.lines().any(|line| line == "ID=debian"));
    let oldest = Command::new("git").args(["cat-file", "-e", "88f115b"]).output();
    flag("history", oldest.is_ok_and(|output| output.status.success()));
    println!("cargo::rerun-if-changed=../../shared");
    flag("vectors", Path::new("../../shared").is_dir());
}

fn flag(name: &str, holds: bool) {
    println!("cargo::rustc-check-cfg=cfg({name})");
    if holds {
        println!("cargo::rustc-cfg={name}");
    }
}
