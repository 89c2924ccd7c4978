//! Cutting a source file into the parts that an install or an update runs, or leaves out.

use std::{fmt, io};

/// A release's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Version([u32; 3]);

impl Version {
    pub fn parse(text: &str) -> io::Result<Self> {
        let numbers: Option<Vec<_>> = text.split('.').map(|number| number.parse().ok()).collect();
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        numbers.map(Self).ok_or_else(|| io::Error::other(format!("{text} is no version")))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(formatter, "{major}.{minor}.{patch}")
    }
}

/// When a part runs. `sql/portable/install/frame.sql` has the same rules, for the file that
/// applies them itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Always,
    /// Where the database lacks it.
    Create,
    /// Likewise, and elsewhere as `CREATE OR REPLACE`.
    Replace,
    /// Only in an update from before its version.
    Update,
}

/// Statements that follow each other and have one rule.
#[derive(Debug, PartialEq)]
pub struct Part {
    pub rule: Rule,
    /// The first release that has it.
    pub since: Version,
    pub sql: String,
}

impl Part {
    /// What it gives for a database that has the version `installed`, or else none.
    pub fn sql_for(&self, installed: Option<Version>) -> Option<String> {
        let has_part = installed.is_some_and(|installed| installed >= self.since);
        let runs = match self.rule {
            Rule::Always => true,
            Rule::Create => !has_part,
            Rule::Update => !has_part && installed.is_some(),
            Rule::Replace if has_part => return Some(self.replacing()),
            Rule::Replace => true,
        };
        runs.then(|| self.sql.clone())
    }

    fn replacing(&self) -> String {
        let replace = |line: &str| match line.strip_prefix("CREATE") {
            Some(rest) => format!("CREATE OR REPLACE{rest}"),
            None => line.into(),
        };
        self.sql.split_inclusive('\n').map(replace).collect()
    }

    /// The part as an array in SQL.
    pub fn as_array(&self) -> String {
        let rule = format!("{:?}", self.rule).to_lowercase();
        format!("ARRAY['{rule}', '{}', $part$\n{}\n$part$]", self.since, self.sql.trim())
    }
}

/// The rule of the statement that starts in this line, if one does. Only such a line starts with
/// one of these words.
fn rule_of(line: &str) -> Option<Rule> {
    let mut words = line.split(' ');
    match (words.next()?, words.next()?) {
        ("CREATE", "FUNCTION" | "PROCEDURE" | "VIEW") | ("COMMENT", _) => Some(Rule::Replace),
        ("CREATE" | "ALTER" | "GRANT" | "REVOKE" | "DO", _) => Some(Rule::Create),
        _ => None,
    }
}

/// The parts of a file. A line `-- @since VERSION` or `-- @always` holds until the next of them.
pub fn of_file(source: &str) -> io::Result<Vec<Part>> {
    let mut parts: Vec<Part> = Vec::new();
    let (mut since, mut rule) = (Version::default(), Rule::Replace);
    // Comments and empty lines go with the line that follows them.
    let mut waiting = String::new();
    for line in source.lines() {
        if let Some(version) = line.strip_prefix("-- @since ") {
            (since, rule) = (Version::parse(version)?, Rule::Replace);
        } else if line == "-- @always" {
            (since, rule) = (Version::default(), Rule::Always);
        } else if line.is_empty() || line.starts_with("--") {
            waiting += &format!("{line}\n");
        } else {
            if rule != Rule::Always {
                rule = rule_of(line).unwrap_or(rule);
            }
            let sql = format!("{}{line}\n", std::mem::take(&mut waiting));
            match parts.last_mut().filter(|last| (last.rule, last.since) == (rule, since)) {
                Some(last) => last.sql += &sql,
                None => parts.push(Part { rule, since, sql }),
            }
        }
    }
    parts.last_mut().into_iter().for_each(|last| last.sql.push('\n'));
    Ok(parts)
}
