//! The one program that assembles SQL. CONTRIBUTING.md describes the source that it reads.

mod parts;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::{fs, io};

use parts::{Part, Rule, Version};

/// A file's name and content.
pub type File = (String, String);

/// A checkout of this project.
pub struct Project {
    root: PathBuf,
    /// The version in `Cargo.toml`.
    pub version: String,
}

/// An earlier release, from which there is an update.
pub struct Release {
    pub version: String,
    pub commit: String,
}

impl Project {
    pub fn open(root: impl Into<PathBuf>) -> io::Result<Self> {
        let mut project = Self { root: root.into(), version: String::new() };
        let manifest = project.read("Cargo.toml")?;
        let version = manifest.lines().find_map(|line| line.strip_prefix("version = "));
        let version = version.ok_or(io::Error::other("Cargo.toml has no version"))?;
        project.version = version.trim_matches('"').into();
        Ok(project)
    }

    /// The earlier releases, the oldest first.
    pub fn releases(&self) -> io::Result<Vec<Release>> {
        let release = |line: &str| {
            let (version, commit) = line.split_once(' ')?;
            Some(Release { version: version.into(), commit: commit.into() })
        };
        Ok(self.read("sql/updates/releases.txt")?.lines().filter_map(release).collect())
    }

    /// The extension's script, for a database that has the version `installed` or else none.
    pub fn extension_script(&self, installed: Option<&str>) -> io::Result<String> {
        let installed = installed.map(Version::parse).transpose()?;
        let parts = self.parts("extension")?;
        Ok(parts.iter().filter_map(|part| part.sql_for(installed)).collect())
    }

    /// The extension's control file and install script.
    pub fn install_files(&self) -> io::Result<Vec<File>> {
        let control = self.read("idmint.control")?.replace("@CARGO_VERSION@", &self.version);
        let script = guarded("CREATE EXTENSION idmint", &self.extension_script(None)?);
        Ok(vec![
            ("idmint.control".into(), control),
            (format!("idmint--{}.sql", self.version), script),
        ])
    }

    /// For each earlier release, the script that updates the extension from it in one step.
    pub fn update_files(&self) -> io::Result<Vec<File>> {
        let update = |release: Release| {
            let script = self.extension_script(Some(&release.version))?;
            let name = format!("idmint--{}--{}.sql", release.version, self.version);
            Ok((name, guarded("ALTER EXTENSION idmint UPDATE", &script)))
        };
        self.releases()?.into_iter().map(update).collect()
    }

    /// The SQL-only edition. It holds all parts, and chooses among them when it runs.
    pub fn portable_script(&self) -> io::Result<String> {
        let parts: Vec<_> = self.parts("portable")?.iter().map(Part::as_array).collect();
        Ok(self.source("portable/install/frame.sql")?.replace("@parts@", &parts.join(",\n")))
    }

    /// That script as a file for psql and as one for pg_tle, and the file that removes an install.
    pub fn portable_files(&self) -> io::Result<Vec<File>> {
        let script = self.portable_script()?;
        let for_tle = self.source("portable/install/tle_frame.sql")?.replace("@script@", &script);
        Ok(vec![
            ("idmint-portable.sql".into(), script),
            ("idmint-tle.sql".into(), for_tle),
            ("idmint-uninstall.sql".into(), self.source("portable/install/uninstall.sql")?),
        ])
    }

    /// The lines of an edition's `order.txt`, with those of the lists that it names.
    fn order(&self, list: &str) -> io::Result<Vec<String>> {
        let mut lines = Vec::new();
        for line in self.source(list)?.lines() {
            match line.ends_with(".txt") {
                true => lines.extend(self.order(line)?),
                false => lines.push(line.into()),
            }
        }
        Ok(lines)
    }

    fn parts(&self, edition: &str) -> io::Result<Vec<Part>> {
        let mut parts = Vec::new();
        for line in self.order(&format!("{edition}/order.txt"))? {
            parts.extend(match line.as_str() {
                "the steps before an update" => self.steps(edition, "sql")?,
                "the steps after an update" => self.steps(edition, "after.sql")?,
                file => parts::of_file(&self.with_generators(&self.source(file)?)?)?,
            });
        }
        Ok(parts)
    }

    /// The hand-written steps. Each is named after the last release that needs it.
    fn steps(&self, edition: &str, ending: &str) -> io::Result<Vec<Part>> {
        let releases = self.releases()?;
        let successors = releases.iter().skip(1).map(|next| &next.version).chain([&self.version]);
        let mut steps = Vec::new();
        for (release, next) in releases.iter().zip(successors) {
            for folder in ["updates".into(), format!("updates/{edition}")] {
                let file = format!("{folder}/{}.{ending}", release.version);
                if self.root.join("sql").join(&file).exists() {
                    let (since, sql) = (Version::parse(next)?, self.source(&file)? + "\n");
                    steps.push(Part { rule: Rule::Update, since, sql });
                }
            }
        }
        Ok(steps)
    }

    /// Puts the SQL-only generator's body in place of each line `-- @generator PRESET`.
    fn with_generators(&self, source: &str) -> io::Result<String> {
        let expand = |line: &str| match line.trim_end().strip_prefix("-- @generator ") {
            Some(preset) => {
                Ok(self.source("portable/generator/body.sql")?.replace("@preset@", preset))
            }
            None => Ok(line.to_owned()),
        };
        source.split_inclusive('\n').map(expand).collect()
    }

    fn source(&self, file: &str) -> io::Result<String> {
        Ok(self.read(&format!("sql/{file}"))?.replace("@version@", &self.version))
    }

    fn read(&self, file: &str) -> io::Result<String> {
        fs::read_to_string(self.root.join(file))
            .map_err(|error| io::Error::new(error.kind(), format!("{file}: {error}")))
    }
}

/// A script that psql refuses to run by itself.
fn guarded(command: &str, script: &str) -> String {
    format!("\\echo Use \"{command}\" to load this file. \\quit\n\n{script}")
}
