//! A widening that stops after any of its commits can be finished or undone.

use pg_test::{Edition, Server, Stop, assert_same, both_editions};

use super::market::{WIDEN, assert_rows_kept, assert_widened, market, under_writers};
use super::{call, copy_shop, dump, owner_of, run_script};

/// Makes the tools fail in a session once it has committed `test.commits` transactions that wrote.
pub fn add_tripwire(server: &Server, database: &str) {
    let mut admin = server.connect_as(&format!("dbname={database}"));
    let definition = admin.text("SELECT pg_get_functiondef('_idmint.next_transaction'::regproc)");
    let tripwire = "
        PERFORM set_config('test.commits', (current_setting('test.commits', true)::integer - 1)::text, false)
          WHERE pg_current_xact_id_if_assigned() IS NOT NULL AND current_setting('test.commits', true) <> '';
        COMMIT; SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        IF current_setting('test.commits', true) = '0' THEN RAISE 'tripped'; END IF;";
    admin.run(&definition.replace("COMMIT;", &format!("{tripwire} COMMIT;")));
}

fn stopped_after_any_commit_it_can_be_finished_or_undone(edition: Edition) {
    let mut server = market(edition, "");
    add_tripwire(&server, "shop");
    let before = dump(&server, &["--schema-only", "-n", "live", "shop"]);
    // The editions share this code, so they take turns.
    for commits in (1..).filter(|n| (n % 2 == 0) == (edition == Edition::Native)) {
        let mut stopped = copy_shop(&server, "copy");
        stopped.run(&format!("SET test.commits = {commits}"));
        let ended = under_writers(&server, "copy", || stopped.try_text(&call(WIDEN)));
        let Err(error) = ended else { return assert!(commits > 25, "{commits}") };
        assert_eq!(error.as_db_error().unwrap().message(), "tripped");
        if commits % 3 == 0 {
            server.stop(Stop::Crash);
            server.resume();
        }

        let mut admin = server.connect_as("dbname=copy");
        let has_swapped = admin.holds("pg_typeof(min(id)) = 'bigint'::regtype FROM live.accounts");
        if dump(&server, &["--schema-only", "-n", "live", "copy"]).concat().contains("idmint_") {
            assert!(admin.problems().contains("widening_unfinished"), "{commits}");
        }
        if commits % 4 < 2 && !has_swapped {
            under_writers(&server, "copy", || {
                run_script(&server, "copy", &format!("{WIDEN}, true"))
            });
            assert_rows_kept(&server, "copy");
            assert_same(&dump(&server, &["--schema-only", "-n", "live", "copy"]), &before);
        } else {
            under_writers(&server, "copy", || owner_of(&server, "copy").run(&call(WIDEN)));
            assert_widened(&server, "copy");
        }
    }
}

both_editions!(stopped_after_any_commit_it_can_be_finished_or_undone);
