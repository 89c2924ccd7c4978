//! Giving the rows of an import IDs of past times.
//!
//! All that a transaction has learnt is kept here, where no SQL can write.

mod column;
mod query;
mod survey;

use std::collections::BTreeMap;
use std::ffi::{CStr, c_void};
use std::rc::Rc;

use ids::{Import, UnixMicros};
use pgrx::pg_sys::{self, Oid, SubTransactionId, SubXactEvent, XactEvent};

pub use survey::table_changed;

use crate::pg::generator::clock::now;
use crate::pg::local::Local;
use crate::pg::report::OrReport;

/// They outlast a subtransaction that is rolled back, as a variable that holds an ID does.
static IMPORTS: Local<Imports> = Local::new(Imports(BTreeMap::new()));

/// By topmost table, and the number of its column.
#[derive(Default)]
struct Imports(BTreeMap<(u32, i16), Rc<Import>>);

// SAFETY: a PostgreSQL process runs extension code on one thread, and this library starts none.
unsafe impl Send for Imports {}

/// An ID of the time `at` that neither the column nor this transaction has had yet.
pub fn id_at(table: Oid, column: &CStr, at: UnixMicros) -> i64 {
    let survey = survey::of(table, column);
    let wanted = survey.ticks.tick_of(at, now()).or_report();

    let mut imports = IMPORTS.take();
    let import = Rc::clone(imports.0.entry((survey.root.to_u32(), survey.attnum)).or_default());
    IMPORTS.set(imports);
    import.next(&survey.ticks, wanted, &*survey).or_report()
}

/// Has the server say when transactions and subtransactions end.
pub fn watch() {
    // SAFETY: the callbacks raise no error, and the library is never unloaded.
    unsafe {
        pg_sys::RegisterXactCallback(Some(transaction_ends), std::ptr::null_mut());
        pg_sys::RegisterSubXactCallback(Some(subtransaction_ends), std::ptr::null_mut());
    }
}

extern "C-unwind" fn transaction_ends(event: XactEvent::Type, _argument: *mut c_void) {
    use XactEvent::{XACT_EVENT_ABORT, XACT_EVENT_COMMIT, XACT_EVENT_PREPARE};
    if matches!(event, XACT_EVENT_COMMIT | XACT_EVENT_ABORT | XACT_EVENT_PREPARE) {
        IMPORTS.take();
        survey::forget_since(0);
    }
}

extern "C-unwind" fn subtransaction_ends(
    event: SubXactEvent::Type,
    subtransaction: SubTransactionId,
    _parent: SubTransactionId,
    _argument: *mut c_void,
) {
    if event == SubXactEvent::SUBXACT_EVENT_ABORT_SUB {
        survey::forget_since(subtransaction);
    }
}
