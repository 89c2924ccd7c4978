//! Whether this database takes part in logical replication.

use pgrx::{PgRelation, pg_sys};

/// `pg_subscription` and its `subdbid`, which pgrx's bindings lack.
const SUBSCRIPTIONS: pg_sys::Oid = pg_sys::Oid::from_u32(6100);
const SUBSCRIPTION_DATABASE: pg_sys::AttrNumber = 2;

/// Whether the database has a publication or a subscription.
pub fn is_replicated() -> bool {
    let mut in_this_database = pg_sys::ScanKeyData::default();
    // SAFETY: fills the key with a comparison of two OIDs.
    unsafe {
        pg_sys::ScanKeyInit(
            &mut in_this_database,
            SUBSCRIPTION_DATABASE,
            pg_sys::BTEqualStrategyNumber as _,
            pg_sys::F_OIDEQ.into(),
            pg_sys::MyDatabaseId.into(),
        );
    }
    has_row(pg_sys::PublicationRelationId, &mut [])
        || has_row(SUBSCRIPTIONS, &mut [in_this_database])
}

fn has_row(catalog: pg_sys::Oid, keys: &mut [pg_sys::ScanKeyData]) -> bool {
    // SAFETY: a scan of a locked catalog, ended before the catalog is closed.
    unsafe {
        let catalog = PgRelation::with_lock(catalog, pg_sys::AccessShareLock as _);
        let scan = pg_sys::systable_beginscan(
            catalog.as_ptr(),
            pg_sys::InvalidOid,
            false,
            std::ptr::null_mut(),
            keys.len() as _,
            keys.as_mut_ptr(),
        );
        let found = !pg_sys::systable_getnext(scan).is_null();
        pg_sys::systable_endscan(scan);
        found
    }
}
