//! What the catalogs say about other servers that write.

use pgrx::pg_sys::{self, Oid};

use super::scan::{Key, catalog_rows};

/// Whether the database has a publication.
pub fn is_publisher() -> bool {
    !catalog_rows(pg_sys::PublicationRelationId, None, &[], |_| Some(())).is_empty()
}

/// Whether the database has a subscription.
pub fn is_subscriber() -> bool {
    // SAFETY: set once, when the session starts.
    let ours = Key::oid(pg_sys::Anum_pg_subscription_subdbid, unsafe { pg_sys::MyDatabaseId });
    !catalog_rows(pg_sys::SubscriptionRelationId, None, &[ours], |_| Some(())).is_empty()
}

/// The connection string that a foreign server gives a subscription of this `owner`.
#[cfg(feature = "pg19")]
pub fn server_conninfo(server: Oid, owner: Oid) -> Option<Vec<u8>> {
    // SAFETY: catalog lookups. They raise an error, or else return a string that is copied.
    unsafe {
        let text = pg_sys::ForeignServerConnectionString(owner, pg_sys::GetForeignServer(server));
        Some(std::ffi::CStr::from_ptr(text.as_ref()?).to_bytes().into())
    }
}

/// Before PostgreSQL 19, no subscription has a foreign server.
#[cfg(not(feature = "pg19"))]
pub fn server_conninfo(_server: Oid, _owner: Oid) -> Option<Vec<u8>> {
    None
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
