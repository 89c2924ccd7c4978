//! The examples in the docs, and the reference's list of objects.

use std::fs;

use pg_test::{Edition, Server, output, portable_script, project};

use crate::clients::{node, python};

/// The fenced blocks of one language.
pub fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

pub fn page(path: &str) -> String {
    fs::read_to_string(project(path)).unwrap()
}

/// The manual's set-up of an edition.
pub fn set_up(server: &Server, edition: Edition, role: &str, database: &str) {
    let steps = if edition == Edition::Native {
        first_sql_of("README.md")
    } else {
        fs::write(server.path("idmint-portable.sql"), portable_script()).unwrap();
        blocks(&page("docs/managed.md"), "sh").next().unwrap().to_owned()
    };
    follow(server, &steps, role, database);
}

/// The manual's set-up of the extension in a schema of its own.
pub fn set_up_own_schema(server: &Server, role: &str, database: &str) {
    follow(server, &first_sql_of("docs/install.md"), role, database);
}

fn first_sql_of(path: &str) -> String {
    format!("psql -v ON_ERROR_STOP=1 <<'END'\n{}END", blocks(&page(path), "sql").next().unwrap())
}

fn follow(server: &Server, steps: &str, role: &str, database: &str) {
    let path = format!("{}:/usr/bin:/bin", pg_test::bindir().display());
    let variables = [("PATH", &*path), ("PGUSER", role), ("PGDATABASE", database)];
    output(server.command("/bin/sh").args(["-ec", steps]).envs(variables));
}

#[test]
fn the_readme_s_set_up_survives_a_plain_restore_and_a_role_s_own_search_path() {
    let server = Server::start("");
    let mut owner = server.empty_database_of("owner", "shop");
    owner.run("ALTER ROLE owner SET search_path = public, extensions");
    set_up(&server, Edition::Native, "owner", "shop");
    let mut restored = server.dump_and_restore("owner", "shop", "restored");
    assert!(restored.holds("snowflake_timestamp(snowflake_generate()) > now() - interval '1 s'"));
}

/// After the set-up, a page's SQL runs as one script, and then its programs run. Whatever follows a `=>` in a
/// comment must be a line of the output, in that order.
fn run_every_example(prepare: impl Fn(&Server)) {
    let pages = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    for path in pages.chain([project("README.md")]) {
        let page = fs::read_to_string(&path).unwrap();
        let sql: String = blocks(&page, "sql").collect();
        if sql.is_empty() {
            continue;
        }
        let server = Server::start("");
        server.connect().run("DROP EXTENSION idmint");
        if !sql.contains("CREATE EXTENSION idmint") {
            prepare(&server);
        }
        fs::write(server.path("page.sql"), &sql).unwrap();
        let options = ["-XAtq", "-v", "ON_ERROR_STOP=1", "-f", "page.sql"];
        let mut printed = vec![(sql.as_str(), output(server.command("psql").args(options)))];
        // The recipes for ORMs are parts of larger programs, and have tests of their own.
        let page = if path.ends_with("orms.md") { "" } else { &page };
        for program in blocks(page, "js") {
            let options = ["--input-type=module", "-e", program];
            printed.push((program, output(node(&server).args(options))));
        }
        for program in blocks(page, "python") {
            printed.push((program, output(python(&server).args(["-c", program]))));
        }

        for (source, printed) in printed {
            let mut lines = printed.lines();
            let marks = ["-- => ", "// => ", "# => "];
            let claim = |line| marks.iter().find_map(|mark| str::split_once(line, mark));
            for (_, claim) in source.lines().filter_map(claim) {
                let is_it = |line: &str| {
                    line.replace("idmint.", "public.") == claim.replace("idmint.", "public.")
                };
                assert!(lines.any(is_it), "{path:?} claims {claim}:\n{printed}");
            }
        }
    }
}

#[test]
fn every_example_runs_and_prints_what_it_says() {
    run_every_example(|server| set_up(server, Edition::Native, "postgres", "postgres"));
}

#[test]
fn every_example_runs_with_a_schema_of_its_own_too() {
    run_every_example(|server| set_up_own_schema(server, "postgres", "postgres"));
}

/// The reference writes X for a prefix that can be snowflake or sonyflake.
fn is_listed(reference: &str, name: &str) -> bool {
    let shared = name.replacen("snowflake_", "X_", 1).replacen("sonyflake_", "X_", 1);
    let is_there =
        |name: &str| ['(', '`'].iter().any(|end| reference.contains(&format!("`{name}{end}")));
    is_there(name) || is_there(&shared)
}

fn the_extension_s_schema_holds_only_what_the_reference_lists(edition: Edition) {
    let reference = page("docs/reference.md");
    let server = Server::start("");
    let names = server.shop(edition).text(
        "SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace
         UNION SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace
         UNION SELECT typname FROM pg_type WHERE typnamespace = 'public'::regnamespace AND typelem = 0
         UNION SELECT oprname FROM pg_operator WHERE oprnamespace = 'public'::regnamespace
         UNION SELECT opcname FROM pg_opclass WHERE opcnamespace = 'public'::regnamespace
         UNION SELECT evtname FROM pg_event_trigger
         UNION SELECT proname FROM pg_proc WHERE oid >= 16384 AND pronamespace = 'pg_catalog'::regnamespace",
    );
    assert!(names.lines().count() > 80);
    let unlisted: Vec<_> = names.lines().filter(|name| !is_listed(&reference, name)).collect();
    assert_eq!(unlisted, [""; 0]);
}

pg_test::both_editions!(the_extension_s_schema_holds_only_what_the_reference_lists);

#[test]
fn every_public_object_of_the_extension_has_a_comment() {
    let uncommented = Server::start("").connect().text(
        "SELECT identity
           FROM pg_depend JOIN pg_extension e ON (e.tableoid, e.oid) = (refclassid, refobjid), pg_identify_object(classid, objid, 0)
          WHERE deptype = 'e' AND extname = 'idmint' AND schema IS DISTINCT FROM '_idmint'
            AND (classid, objid) NOT IN (SELECT classoid, objoid FROM pg_description)
            AND NOT (type = 'type' AND identity ~ '(\\[\\]|idmint_status)$')",
    );
    assert_eq!(uncommented, "");
}
