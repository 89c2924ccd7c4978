//! The settings. If the server has lost the value of one, no 64-bit ID is made.

mod machine;
mod source;

use std::ffi::{CStr, CString, c_char, c_void};

use ids::{Error, Node, Result};
use pgrx::guc::{GucContext, GucFlags, GucRegistry, GucSetting};
#[cfg(feature = "pg14")]
use pgrx::pg_sys::EmitWarningsOnPlaceholders as reserve_prefix;
use pgrx::pg_sys::GucSource::PGC_S_DEFAULT;
#[cfg(not(feature = "pg14"))]
use pgrx::pg_sys::MarkGUCPrefixReserved as reserve_prefix;
use pgrx::{pg_guard, pg_sys};

use self::machine::Machine;
use self::source::sources;
use super::local::Local;
use super::report::OrReport;

const NODE_ID_NAME: &CStr = c"idmint.node_id";
const MAX_DRIFT_NAME: &CStr = c"idmint.max_drift";
const MAX_REGRESSION_NAME: &CStr = c"idmint.max_clock_regression";
const NAMES: [&CStr; 3] = [NODE_ID_NAME, MAX_DRIFT_NAME, MAX_REGRESSION_NAME];

static NODE_ID: GucSetting<Option<CString>> = GucSetting::<Option<CString>>::new(Some(c""));
static MAX_DRIFT_MS: GucSetting<i32> = GucSetting::<i32>::new(1000);
static MAX_REGRESSION_MS: GucSetting<i32> = GucSetting::<i32>::new(-1);
static REWRITE: GucSetting<bool> = GucSetting::<bool>::new(true);

/// For each of [`NAMES`], whether the server refused the value it had before the library loaded.
static REFUSED: Local<[bool; 3]> = Local::new([false; 3]);

/// Hears of every new node. It is unset until the settings are defined.
static ON_NEW_NODE: Local<Option<fn()>> = Local::new(None);

/// Defines the settings. `on_new_node` must not fail.
pub fn define(on_new_node: fn()) {
    let before = NAMES.map(sources);
    // Without this flag, loading during a parallel query would drop the configured values.
    let flags = GucFlags::from_bits_retain(pg_sys::GUC_ALLOW_IN_PARALLEL as _);
    // SAFETY: both hooks have the signatures and the error handling that the server expects.
    unsafe {
        GucRegistry::define_string_guc_with_hooks(
            NODE_ID_NAME,
            c"The node that this server writes into 64-bit IDs.",
            c"A number, datacenter:worker, hostname or private_ip. Unset means the Citus group, or 0.",
            &NODE_ID,
            GucContext::Suset,
            flags,
            Some(check_node),
            Some(assign_node),
            None,
        );
    }
    GucRegistry::define_int_guc(
        MAX_DRIFT_NAME,
        c"How far a burst of IDs may run ahead of the clock.",
        c"0 waits for the next tick whenever a tick's sequence is used up.",
        &MAX_DRIFT_MS,
        0,
        86_400_000,
        GucContext::Suset,
        flags | GucFlags::UNIT_MS,
    );
    GucRegistry::define_int_guc(
        MAX_REGRESSION_NAME,
        c"How far the clock may fall back before 64-bit generators refuse.",
        c"-1 allows any step back.",
        &MAX_REGRESSION_MS,
        -1,
        i32::MAX,
        GucContext::Suset,
        flags | GucFlags::UNIT_MS,
    );
    GucRegistry::define_bool_guc(
        c"idmint.rewrite_time_queries",
        c"Lets an index on an ID serve queries on the ID's time.",
        c"Off, the key offers the planner nothing for snowflake_timestamp(id) and its like.",
        &REWRITE,
        GucContext::Userset,
        flags | GucFlags::EXPLAIN,
    );
    // SAFETY: takes a C string, and is meant to be called here.
    unsafe { reserve_prefix(c"idmint".as_ptr()) };
    ON_NEW_NODE.set(Some(on_new_node));

    REFUSED.set(std::array::from_fn(|i| {
        let (before, after) = (before[i], sources(NAMES[i]));
        let dropped = |before, after| before != PGC_S_DEFAULT && after == PGC_S_DEFAULT;
        // An ordinary role's SET hides no configured value: the server goes back to that one.
        dropped(before.current, after.current) && !before.is_ordinary_set
            || dropped(before.reset, after.reset)
    }));
}

/// Fails if any setting fell back to its default because the server refused a value. A user's
/// connection options can cause that, and must not be a way to reach node 0.
pub fn intact() -> Result<()> {
    for (name, refused) in NAMES.into_iter().zip(REFUSED.get()) {
        if refused && sources(name).current == PGC_S_DEFAULT {
            return Err(Error::SettingLost { name: name.to_string_lossy().into() });
        }
    }
    Ok(())
}

/// The configured node, or `None` if there is none.
pub fn node() -> Result<Option<Node>> {
    intact()?;
    parse_node(&NODE_ID.get().unwrap_or_default())
}

/// Where the node was set.
pub fn node_source() -> pg_sys::GucSource::Type {
    sources(NODE_ID_NAME).current
}

/// The same in the words of `pg_settings.source`.
pub fn node_source_name() -> String {
    // SAFETY: the server has given this source.
    unsafe { source::name_of(node_source()) }
}

/// `idmint.rewrite_time_queries`.
pub fn rewrites_time_queries() -> bool {
    REWRITE.get()
}

/// `idmint.max_drift` in microseconds.
#[inline]
pub fn max_drift() -> i64 {
    micros(&MAX_DRIFT_MS)
}

/// `idmint.max_clock_regression` in microseconds, if there is a limit.
#[inline]
pub fn max_regression() -> Option<i64> {
    Some(micros(&MAX_REGRESSION_MS)).filter(|&limit| limit >= 0)
}

#[inline]
fn micros(setting: &GucSetting<i32>) -> i64 {
    // SAFETY: only this thread writes the value. `get` would check that for every ID.
    i64::from(unsafe { *setting.as_ptr() }) * 1000
}

fn parse_node(text: &CStr) -> Result<Option<Node>> {
    let text = text.to_bytes();
    (!text.trim_ascii().is_empty()).then(|| Node::parse(text, &Machine)).transpose()
}

/// Refuses a bad node in a statement, where someone sees the error. One that comes from the
/// configuration is kept, so that generators fail on it instead of falling back to node 0.
#[pg_guard]
unsafe extern "C-unwind" fn check_node(
    value: *mut *mut c_char,
    _extra: *mut *mut c_void,
    _source: pg_sys::GucSource::Type,
) -> bool {
    // SAFETY: the server passes a pointer to a C string or to null.
    unsafe {
        let in_statement = !pg_sys::ActivePortal.is_null() && ON_NEW_NODE.get().is_some();
        !in_statement
            || (*value).is_null()
            || parse_node(CStr::from_ptr(*value)).or_report_to_check_hook().is_some()
    }
}

#[pg_guard]
extern "C-unwind" fn assign_node(_value: *const c_char, _extra: *mut c_void) {
    if let Some(listener) = ON_NEW_NODE.get() {
        listener();
    }
}

/// Whether a dump is being restored, which no guard may stop. Every dump turns this setting off.
pub fn is_restoring() -> bool {
    // SAFETY: reads this process's own setting.
    unsafe { !pg_sys::check_function_bodies }
}
