//! The extension's two schemas.

use pgrx::pg_sys::{self, Oid};

use super::scan::{Key, catalog_rows};

/// The schema of what is public.
pub fn extension_schema() -> Option<Oid> {
    // SAFETY: a catalog lookup, inside the caller's transaction.
    let extension = unsafe { pg_sys::get_extension_oid(c"idmint".as_ptr(), true) };
    let keys = [Key::oid(pg_sys::Anum_pg_extension_oid, extension)];
    catalog_rows(pg_sys::ExtensionRelationId, None, &keys, |row| {
        row.get(pg_sys::Anum_pg_extension_extnamespace)
    })
    .pop()
}

/// The schema of what is internal. It is invalid until the extension's SQL has been updated.
pub fn internal_schema() -> Oid {
    // SAFETY: a catalog lookup, inside the caller's transaction.
    unsafe { pg_sys::get_namespace_oid(c"_idmint".as_ptr(), true) }
}
