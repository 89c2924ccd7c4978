//! The earlier releases, which come from the project's history.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use xtask::Project;

use crate::{Edition, bindir, output, project};

/// The last commit that holds the assembled scripts of the releases up to it.
const WITH_SCRIPTS: &str = "1ca0b00";

/// The earlier releases of an edition, the oldest first.
pub fn releases(edition: Edition) -> Vec<String> {
    let all = Project::open(project("")).unwrap().releases().unwrap();
    let versions = all.into_iter().map(|release| release.version);
    versions.filter(|version| edition == Edition::Native || version != "0.1.0").collect()
}

/// The file of the SQL-only edition, as a release had it.
pub fn released_portable(version: &str) -> String {
    from_history(&format!("portable/released/{version}.sql"))
}

fn from_history(file: &str) -> String {
    output(
        Command::new("git")
            .current_dir(project(""))
            .args(["show", &format!("{WITH_SCRIPTS}:{file}")]),
    )
}

/// The installation under test, with a release's library and script in it. Dropping this puts
/// today's library back, as an installer would: sessions that have loaded the old one keep it.
///
/// All servers share the installation, so a test that uses this must run alone.
pub struct ReleasedFiles {
    version: String,
    library: PathBuf,
    current: Vec<u8>,
}

impl ReleasedFiles {
    /// `built` is the folder in which `scripts/build-release` has left the libraries.
    pub fn install(version: &str, built: &Path) -> Self {
        let folder =
            |which| PathBuf::from(output(Command::new(bindir().join("pg_config")).arg(which)));
        let script = format!("idmint--{version}.sql");
        let target = folder("--sharedir").join("extension").join(&script);
        fs::write(target, from_history(&format!("sql/released/{script}"))).unwrap();

        let library = folder("--pkglibdir").join("idmint.so");
        let current = fs::read(&library).unwrap();
        replace(&library, &fs::read(built.join(format!("idmint--{version}.so"))).unwrap());
        Self { version: version.into(), library, current }
    }

    /// The statement that creates the extension in this release's version.
    pub fn creation(&self) -> String {
        format!("CREATE EXTENSION idmint VERSION '{}'", self.version)
    }
}

impl Drop for ReleasedFiles {
    fn drop(&mut self) {
        replace(&self.library, &self.current);
    }
}

fn replace(file: &Path, content: &[u8]) {
    fs::remove_file(file).unwrap();
    fs::write(file, content).unwrap();
}
