//! The source keeps to its rooms.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pg_test::project;

/// The modules of `src/pg`. Each may import from those before it.
const ROOMS: [&str; 10] = [
    "local",
    "fmgr",
    "report",
    "settings",
    "catalog",
    "generator",
    "import",
    "peer",
    "planner",
    "ddl",
];

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// The names that follow `prefix` in a file's imports: one, or several in braces.
fn imports(source: &str, prefix: &str) -> Vec<String> {
    let names = |rest: &str| {
        let list =
            rest.strip_prefix('{').map_or(rest.split(';').next(), |list| list.split('}').next());
        let first = |path: &str| path.trim().split("::").next().unwrap().to_owned();
        list.unwrap().split("::{").next().unwrap().split(',').map(first).collect::<Vec<_>>()
    };
    source.split(&format!("use {prefix}")).skip(1).flat_map(names).collect()
}

#[test]
fn no_module_of_the_server_s_side_imports_itself_through_others() {
    let root = project("src/pg");
    let mut graph = BTreeMap::new();
    for file in files(&root).into_iter().filter(|file| *file != root.join("mod.rs")) {
        let source = fs::read_to_string(&file).unwrap();
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let path = if path.ends_with("mod") { path.parent().unwrap() } else { &path }.to_owned();
        let rank = |room: &str| ROOMS.iter().position(|known| *known == room).expect(room);
        let own = rank(path.iter().next().unwrap().to_str().unwrap());
        for room in imports(&source, "crate::pg::") {
            assert!(rank(&room) < own, "{file:?} imports from {room}");
        }
        let neighbours =
            imports(&source, "super::").into_iter().map(|name| path.with_file_name(name));
        graph.insert(path.clone(), neighbours.collect::<Vec<_>>());
    }
    assert!(graph.len() > 40);
    // What imports nothing that is left can go, and in the end all must have gone.
    while let Some(free) =
        graph.keys().find(|file| graph[*file].iter().all(|used| !graph.contains_key(used)))
    {
        graph.remove(&free.clone());
    }
    assert!(graph.is_empty(), "these import each other: {:?}", graph.keys());
}
