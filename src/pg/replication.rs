//! What the catalogs say about other servers that write.

use std::ops::ControlFlow;

use pgrx::pg_sys::{self, AttrNumber, Datum, Oid, ScanKeyData};

use super::tables::{Table, key};

/// `pg_subscription` and its `subdbid`, which pgrx's bindings lack.
const SUBSCRIPTIONS: Oid = Oid::from_u32(6100);
const SUBSCRIPTION_DATABASE: AttrNumber = 2;

/// Whether the database has a publication or a subscription.
pub fn is_replicated() -> bool {
    // SAFETY: set once, when the session starts.
    let database = unsafe { pg_sys::MyDatabaseId };
    let ours =
        key(SUBSCRIPTION_DATABASE, pg_sys::BTEqualStrategyNumber, pg_sys::F_OIDEQ, database.into());
    first_value(pg_sys::PublicationRelationId, &mut []).is_some()
        || first_value(SUBSCRIPTIONS, &mut [ours]).is_some()
}

/// This server's group, if the database has Citus.
pub fn citus_group() -> Option<i32> {
    let catalog = pg_sys::PG_CATALOG_NAMESPACE.into();
    // SAFETY: a catalog lookup, inside the caller's transaction.
    let groups = unsafe { pg_sys::get_relname_relid(c"pg_dist_local_group".as_ptr(), catalog) };
    if groups == pg_sys::InvalidOid {
        return None;
    }
    first_value(groups, &mut []).map(|group| group.value() as i32)
}

/// The first column of some row, which must be of a type that is passed by value.
fn first_value(catalog: Oid, keys: &mut [ScanKeyData]) -> Option<Datum> {
    let mut first = None;
    Table::open(catalog, true)?.scan(None, std::ptr::null_mut(), keys, |row| {
        first = row(1);
        ControlFlow::Break(())
    });
    first
}
