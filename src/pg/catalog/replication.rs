//! What the catalogs say about other servers that write.

use pgrx::pg_sys::{self, Oid};

use super::scan::{Key, catalog_rows};

/// Whether the database has a publication or a subscription.
pub fn is_replicated() -> bool {
    // SAFETY: set once, when the session starts.
    let ours = Key::oid(pg_sys::Anum_pg_subscription_subdbid, unsafe { pg_sys::MyDatabaseId });
    let has_row = |catalog, keys| !catalog_rows(catalog, None, keys, |_| Some(())).is_empty();
    has_row(pg_sys::PublicationRelationId, &[]) || has_row(pg_sys::SubscriptionRelationId, &[ours])
}

/// This server's group, if the database has Citus.
pub fn citus_group() -> Option<i32> {
    catalog_rows(citus_table(c"pg_dist_local_group")?, None, &[], |row| row.get(1)).pop()
}

fn citus_table(name: &std::ffi::CStr) -> Option<Oid> {
    let catalog = pg_sys::PG_CATALOG_NAMESPACE.into();
    // SAFETY: a catalog lookup, inside the caller's transaction.
    let table = unsafe { pg_sys::get_relname_relid(name.as_ptr(), catalog) };
    (table != pg_sys::InvalidOid).then_some(table)
}
