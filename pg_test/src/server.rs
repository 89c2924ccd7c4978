//! One server: its files, its clock and its life.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Mutex;

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, Uid, User};
use tempfile::TempDir;

use crate::{Session, bindir, eventually, output};

const SETTINGS: &str = "
    listen_addresses = ''
    timezone = 'UTC'
    fsync = off
    jit = off
    lock_timeout = 1min
    shared_buffers = 32MB
    wal_retrieve_retry_interval = 100ms
";

/// The ways to stop a server.
#[derive(Clone, Copy, Debug)]
pub enum Stop {
    /// With a checkpoint.
    Clean,
    /// At once: what is not yet written to the WAL is lost.
    Crash,
}

/// A server in a folder of its own. Both are gone when this is dropped.
pub struct Server {
    home: TempDir,
    bindir: PathBuf,
    postmaster: Option<Child>,
    /// Variables for the next start.
    pub environment: Vec<(&'static str, String)>,
}

impl Server {
    /// A running server with idmint created in the database `postgres`.
    pub fn start(settings: &str) -> Self {
        Self::initdb(bindir(), settings).started()
    }

    /// The same, with a clock that [`Server::set_clock`] can move.
    pub fn with_clock(settings: &str) -> Self {
        let server = Self::initdb(bindir(), settings);
        server.set_clock(0.0);
        server.started()
    }

    /// A new cluster that is not running, made by the programs in `bindir`.
    pub fn initdb(bindir: PathBuf, settings: &str) -> Self {
        let server = Self::empty(bindir);
        // A copy costs far less than initdb. The template goes when the private installation does.
        static TEMPLATE: Mutex<()> = Mutex::new(());
        let (template, data) = (server.bindir.join("../template"), server.path("data"));
        let copy = |from, to| output(Command::new("cp").arg("-a").args([from, to]));
        let turn = TEMPLATE.lock().unwrap();
        if template.exists() {
            drop(turn);
            copy(&template, &data);
        } else {
            let options =
                "-D data -U postgres -A trust -E UTF8 --no-locale --no-sync --data-checksums";
            output(server.owner_command("initdb").args(options.split(' ')));
            copy(&data, &template);
        }
        server.configure(SETTINGS);
        server.configure(settings);
        server
    }

    /// Starts a new cluster and creates idmint in it.
    pub fn started(mut self) -> Self {
        self.resume();
        self.connect().run("CREATE EXTENSION idmint");
        self
    }

    /// A running standby of this server, whose clock is `offset` seconds off.
    pub fn standby(&self, offset: f64) -> Self {
        let mut standby = Self::empty(self.bindir.clone());
        let options = ["-D", "data", "-R", "-c", "fast", "--no-sync", "-h", self.host()];
        output(standby.owner_command("pg_basebackup").args(options));
        standby.set_clock(offset);
        standby.resume();
        standby
    }

    /// The same, once every commit of this server waits for it.
    pub fn synchronous_standby(&self, offset: f64) -> Self {
        let standby = self.standby(offset);
        self.alter("synchronous_standby_names", "*");
        let listed = "count(*) = 1 FROM pg_stat_replication WHERE sync_state = 'sync'";
        eventually("the standby is synchronous", || self.connect().holds(listed));
        // Backends learn of it from the checkpointer.
        self.connect().run("CHECKPOINT");
        standby
    }

    /// Makes this standby a primary.
    pub fn promote(&self) {
        self.connect().run("SELECT pg_promote(wait => false)");
        eventually("it is promoted", || self.connect().holds("NOT pg_is_in_recovery()"));
    }

    /// Changes a setting of the running server.
    pub fn alter(&self, name: &str, value: &str) {
        self.configure(&format!("{name} = '{value}'"));
        self.connect().run("SELECT pg_reload_conf()");
        let changed = format!("current_setting('{name}') = '{value}'");
        eventually("the setting holds", || self.connect().holds(&changed));
    }

    fn empty(bindir: PathBuf) -> Self {
        let home = tempfile::Builder::new().prefix("idmint-").tempdir_in("/tmp").unwrap();
        std::os::unix::fs::chown(&home, owner().map(|user| user.uid.as_raw()), None).unwrap();
        Self { home, bindir, postmaster: None, environment: Vec::new() }
    }

    /// The folder of the socket, which is also a place for a test's files.
    pub fn host(&self) -> &str {
        self.home.path().to_str().unwrap()
    }

    /// A file in that folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// What the server has logged.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.path("log")).unwrap_or_default()).into()
    }

    /// Adds to the configuration file, for the next start or reload.
    pub fn configure(&self, settings: &str) {
        writeln!(append(&self.path("data/postgresql.conf")), "{settings}").unwrap();
    }

    /// Puts this server's clock `offset` seconds from the real one.
    pub fn set_clock(&self, offset: f64) {
        self.write_clock(&format!("{offset:+}"));
    }

    /// Stops this server's clock at a second of the first hour of 2030.
    pub fn stop_clock(&self, second: impl Into<f64>) {
        let second = second.into();
        self.write_clock(&format!(
            "2030-01-01 00:{:02}:{:07.4}",
            (second / 60.0).floor(),
            second % 60.0
        ));
    }

    fn write_clock(&self, reading: &str) {
        fs::write(self.path("clock.new"), format!("{reading}\n")).unwrap();
        fs::rename(self.path("clock.new"), self.path("clock")).unwrap();
    }

    /// Starts the server, and waits until it takes connections.
    pub fn resume(&mut self) {
        let mut postgres = self.owner_command("postgres");
        postgres.args(["-D", "data", "-k", self.host()]).stderr(append(&self.path("log")));
        postgres.env("RUST_BACKTRACE", "1").env("TZ", "UTC").envs(self.environment.clone());
        if self.path("clock").exists() {
            // The loader itself expands $LIB.
            postgres.env("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1");
            postgres.env("FAKETIME_TIMESTAMP_FILE", self.path("clock"));
            // Faking a file's times takes a semaphore, which a killed backend would keep for ever.
            postgres.env("NO_FAKE_STAT", "1");
            for flag in ["NO_CACHE", "DONT_FAKE_MONOTONIC", "DISABLE_SHM"] {
                postgres.env(format!("FAKETIME_{flag}"), "1");
            }
        }
        let mut postmaster = postgres.spawn().unwrap();
        eventually("the server is up", || {
            assert!(postmaster.try_wait().unwrap().is_none(), "no start:\n{}", self.log());
            self.try_connect("").is_ok()
        });
        self.postmaster = Some(postmaster);
    }

    /// Stops the server, and waits until it is gone.
    pub fn stop(&mut self, how: Stop) {
        if let Some(mut postmaster) = self.postmaster.take() {
            let signal = match how {
                Stop::Clean => Signal::SIGINT,
                Stop::Crash => Signal::SIGQUIT,
            };
            kill(Pid::from_raw(postmaster.id() as i32), signal).unwrap();
            postmaster.wait().unwrap();
        }
    }

    /// Stops the server, and starts it with its clock `offset` seconds off.
    pub fn restart(&mut self, how: Stop, offset: f64) {
        self.stop(how);
        self.set_clock(offset);
        self.resume();
    }

    /// Kills one of this server's backends, and waits until the server has recovered from that
    /// with its clock `offset` seconds off.
    pub fn kill_backend(&self, offset: f64) {
        let recoveries = || self.log().matches("all server processes terminated").count();
        let before = recoveries();
        let mut victim = self.connect();
        kill(Pid::from_raw(victim.int("SELECT pg_backend_pid()") as i32), Signal::SIGKILL).unwrap();
        eventually("the server notices", || recoveries() > before);
        self.set_clock(offset);
        eventually("the server has recovered", || self.try_connect("").is_ok());
    }

    /// A superuser's session in the database `postgres`.
    pub fn connect(&self) -> Session {
        self.connect_as("")
    }

    /// A session that differs from that one in `parameters`, such as `dbname=shop user=app`.
    #[track_caller]
    pub fn connect_as(&self, parameters: &str) -> Session {
        self.try_connect(parameters).unwrap()
    }

    /// The same, if the server allows it.
    pub fn try_connect(&self, parameters: &str) -> Result<Session, postgres::Error> {
        Session::connect(&format!("{} {parameters}", self.conninfo()))
    }

    /// The connection string of [`Server::connect`].
    pub fn conninfo(&self) -> String {
        format!("host={} port=5432 user=postgres dbname=postgres", self.host())
    }

    /// One of PostgreSQL's programs, or any other by its full path, aimed at this server alone.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(self.bindir.join(program));
        command.current_dir(&self.home).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("PGHOST", self.host()).env("PGUSER", "postgres");
        command
    }

    /// The same, run as the owner of the server's files.
    pub fn owner_command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.command(program);
        if let Some(user) = owner() {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        command
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop(Stop::Crash);
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            eprintln!("end of server log:\n{}", lines[lines.len().saturating_sub(20)..].join("\n"));
        }
    }
}

/// PostgreSQL refuses to run as root.
fn owner() -> Option<User> {
    Uid::effective().is_root().then(|| User::from_name("nobody").unwrap().unwrap())
}

fn append(path: &Path) -> File {
    File::options().create(true).append(true).open(path).unwrap()
}
