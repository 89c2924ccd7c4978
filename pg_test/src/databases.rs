//! Databases of an ordinary owner, with either edition of any release.

use std::fs;
use std::sync::LazyLock;

use xtask::Project;

use crate::{Server, Session, output, project};

fn checkout() -> Project {
    Project::open(project("")).unwrap()
}

/// The version under test.
pub static VERSION: LazyLock<String> = LazyLock::new(|| checkout().version);

/// The file of the SQL-only edition, as `make portable` writes it.
pub fn portable_script() -> &'static str {
    static SCRIPT: LazyLock<String> = LazyLock::new(|| checkout().portable_script().unwrap());
    &SCRIPT
}

/// One of the two editions of idmint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edition {
    /// The extension.
    Native,
    /// The SQL-only edition.
    Portable,
}

/// Makes two tests of each of these functions, which take an [`Edition`].
#[macro_export]
macro_rules! both_editions {
    ($($name:ident),+ $(,)?) => {
        $(mod $name {
            #[test]
            fn native() {
                super::$name($crate::Edition::Native);
            }

            #[test]
            fn sql_only() {
                super::$name($crate::Edition::Portable);
            }
        })+
    };
}

impl Server {
    /// The database `shop` of the role `owner`, with either edition and the server's node.
    pub fn shop(&self, edition: Edition) -> Session {
        if edition == Edition::Native {
            return self.database_of("owner", "shop");
        }
        let mut owner = self.portable_database_of("owner", "shop", "public");
        owner.run("SELECT idmint_set_node(node::integer) FROM current_setting('idmint.node_id', true) AS node WHERE node <> ''");
        owner
    }

    /// Creates a database that belongs to an ordinary role, and has nothing in it.
    pub fn empty_database_of(&self, role: &str, name: &str) -> Session {
        let mut admin = self.connect();
        if admin.int(&format!("SELECT count(*) FROM pg_roles WHERE rolname = '{role}'")) == 0 {
            admin.run(&format!("CREATE ROLE {role} LOGIN"));
        }
        admin.run(&format!("CREATE DATABASE {name} OWNER {role}"));
        // Before PostgreSQL 15, this schema is the superuser's.
        self.connect_as(&format!("dbname={name}"))
            .run(&format!("ALTER SCHEMA public OWNER TO {role}"));
        self.connect_as(&format!("dbname={name} user={role}"))
    }

    /// The same, in which the role has installed idmint.
    pub fn database_of(&self, role: &str, name: &str) -> Session {
        let mut session = self.empty_database_of(role, name);
        session.run("CREATE EXTENSION idmint");
        session
    }

    /// The same, with the SQL-only edition in `schema`, which is on the role's search path.
    pub fn portable_database_of(&self, role: &str, name: &str, schema: &str) -> Session {
        self.database_with(role, name, schema, portable_script())
    }

    /// The same, with what `script` installs there.
    pub fn database_with(&self, role: &str, name: &str, schema: &str, script: &str) -> Session {
        let mut session = self.empty_database_of(role, name);
        session.run(&format!(
            "CREATE SCHEMA IF NOT EXISTS {schema};
             ALTER DATABASE {name} SET search_path = public, {schema}; SET search_path = {schema}"
        ));
        fs::write(self.path("idmint-portable.sql"), portable_script()).unwrap();
        session.run(script);
        self.connect_as(&format!("dbname={name} user={role}"))
    }

    /// The lines of `pg_dump` with these arguments, without its comments and its random key.
    pub fn dump(&self, arguments: &[&str]) -> Vec<String> {
        let dump = output(self.command("pg_dump").args(arguments));
        let is_content =
            |line: &&str| !line.is_empty() && !line.starts_with("--") && !line.starts_with('\\');
        dump.lines().filter(is_content).map(String::from).collect()
    }

    /// Dumps a database and restores it into a new one, both as its owner.
    pub fn dump_and_restore(&self, role: &str, from: &str, to: &str) -> Session {
        output(self.command("pg_dump").args(["-U", role, "-Fc", "-f", "dump", from]));
        self.connect().run(&format!("CREATE DATABASE {to} OWNER {role}"));
        output(self.command("pg_restore").args(["-U", role, "--exit-on-error", "-d", to, "dump"]));
        self.connect_as(&format!("dbname={to} user={role}"))
    }
}
