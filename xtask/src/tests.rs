//! What the assembler makes of a source, and the rules that all of `sql` keeps.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Project;
use crate::parts::{Version, of_file};

/// The folders of `sql/tools` that all tools may call. Each of them may call those before it.
const SHARED: [&str; 4] = ["common", "catalog", "ddl", "swap"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Each file of SQL in the folders under `sql`, by its path from there.
fn sources() -> BTreeMap<PathBuf, String> {
    let (sql, mut found) = (root().join("sql"), BTreeMap::new());
    let mut folders = vec![sql.clone()];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if folder != sql && path.extension().is_some_and(|ending| ending == "sql") {
                let source = fs::read_to_string(&path).unwrap();
                found.insert(path.strip_prefix(&sql).unwrap().into(), source);
            }
        }
    }
    found
}

/// The names of ours that a source has outside its comments: in bodies and in strings too.
fn names_in(source: &str) -> Vec<&str> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("--"));
    let words =
        code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_.@".contains(c)));
    words.filter(|word| word.starts_with("_idmint.") || word.starts_with("@extschema@.")).collect()
}

/// The calls that go against the direction of the tools' folders.
fn wrong_calls(sources: &BTreeMap<PathBuf, String>) -> Vec<String> {
    let tool =
        |file: &Path| Some(file.strip_prefix("tools").ok()?.iter().next()?.to_str()?.to_owned());
    let rank =
        |tool: &str| SHARED.iter().position(|shared| *shared == tool).unwrap_or(SHARED.len());
    let mut owners = BTreeMap::new();
    for (file, source) in sources {
        let made = source.lines().filter(|line| line.starts_with("CREATE "));
        owners.extend(made.filter_map(|line| Some((*names_in(line).first()?, tool(file)?))));
    }

    let mut wrong = Vec::new();
    for (caller, source) in sources.iter().filter_map(|(file, source)| Some((tool(file)?, source)))
    {
        for (name, owner) in
            names_in(source).into_iter().filter_map(|name| owners.get_key_value(name))
        {
            if *owner != caller && rank(owner) >= rank(&caller) {
                wrong.push(format!("{caller} calls {name} of {owner}"));
            }
        }
    }
    wrong
}

#[test]
fn a_tool_calls_the_shared_folders_and_never_a_sibling() {
    let mut sources = sources();
    assert_eq!(wrong_calls(&sources), [""; 0]);

    let call = "DO $$ BEGIN EXECUTE 'SELECT _idmint.lock_all($1)'; END $$;";
    sources.insert("tools/widen/new.sql".into(), call.into());
    sources.insert("tools/catalog/new.sql".into(), "RETURN _idmint.owned(1, '');".into());
    assert_eq!(
        wrong_calls(&sources),
        ["catalog calls _idmint.owned of ddl", "widen calls _idmint.lock_all of convert"]
    );
}

#[test]
fn every_line_fits_100_columns() {
    let mut long = Vec::new();
    for (file, source) in sources() {
        let too_long = (1..).zip(source.lines()).filter(|(_, line)| line.chars().count() > 100);
        long.extend(too_long.map(|(number, _)| format!("{}:{number}", file.display())));
    }
    assert_eq!(long, [""; 0]);
}

#[test]
fn every_source_is_in_a_script() {
    let project = Project::open(root()).unwrap();
    let files = [project.install_files(), project.update_files(), project.portable_files()];
    let all: String = files.into_iter().flat_map(Result::unwrap).map(|(_, sql)| sql).collect();
    for (file, source) in sources() {
        let longest =
            source.lines().filter(|line| !line.contains('@')).max_by_key(|line| line.len());
        assert!(all.contains(longest.unwrap()), "{file:?} is left out");
    }
}

#[test]
fn an_update_replaces_functions_and_creates_only_what_its_release_lacks() {
    let source = "\
-- The first type.
CREATE TYPE old;
CREATE FUNCTION f() RETURNS void AS $$
    CREATE TABLE inside ();
$$;
-- @since 0.10.0
CREATE TYPE new;
CREATE VIEW v AS TABLE t;
-- @always
SET LOCAL x = 1;
";
    let parts = of_file(source).unwrap();
    let starts = |installed: Option<&str>| {
        let installed = installed.map(|version| Version::parse(version).unwrap());
        let script: String = parts.iter().filter_map(|part| part.sql_for(installed)).collect();
        assert!(script.contains("\n    CREATE TABLE inside"));
        let lines = script.lines().filter(|line| line.starts_with(['C', 'S', '-']));
        lines.map(|line| line.split([';', '(']).next().unwrap()).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(
        starts(None),
        "-- The first type., CREATE TYPE old, CREATE FUNCTION f, CREATE TYPE new, CREATE VIEW v AS TABLE t, SET LOCAL x = 1"
    );
    assert_eq!(
        starts(Some("0.9.0")),
        "CREATE OR REPLACE FUNCTION f, CREATE TYPE new, CREATE VIEW v AS TABLE t, SET LOCAL x = 1"
    );
    assert_eq!(
        starts(Some("0.10.0")),
        "CREATE OR REPLACE FUNCTION f, CREATE OR REPLACE VIEW v AS TABLE t, SET LOCAL x = 1"
    );
    assert!(of_file("-- @since next").is_err());
}
