//! What the catalog says about a column. None of this locks its table.

use pgrx::pg_sys::{self, AttrNumber, Oid, SysCacheIdentifier};

use super::expr::Expr;
use super::scan::{Key, catalog_rows};

/// A copy of a column's row in the catalog.
#[derive(Clone, Copy)]
pub struct Column(pg_sys::FormData_pg_attribute);

impl Column {
    /// `None` for a system column, and for one that was dropped.
    pub fn find(table: Oid, number: AttrNumber) -> Option<Self> {
        let cache = SysCacheIdentifier::ATTNUM as _;
        // SAFETY: a catalog lookup, inside the caller's transaction. The row is copied while held.
        let form = unsafe {
            let row = pg_sys::SearchSysCache2(cache, table.into(), number.into()).as_mut()?;
            let form = pg_sys::GETSTRUCT(row).cast::<pg_sys::FormData_pg_attribute>().read();
            pg_sys::ReleaseSysCache(row);
            form
        };
        (number > 0 && !form.attisdropped).then_some(Self(form))
    }

    /// Whether it is stored as an integer of this many bytes is.
    pub fn is_integer_of(&self, width: i16) -> bool {
        self.0.attbyval && self.0.attlen == width
    }

    /// Whether it is generated and stored.
    pub fn is_generated(&self) -> bool {
        self.0.attgenerated as u8 == pg_sys::ATTRIBUTE_GENERATED_STORED
    }

    /// What generates it, or its default, or else its domain's.
    pub fn expression(&self) -> Option<Expr> {
        if !self.0.atthasdef {
            // SAFETY: a catalog lookup that returns an expression, or null.
            return unsafe { Some(Expr::new(pg_sys::get_typdefault(self.0.atttypid).as_mut()?)) };
        }
        let keys = [
            Key::oid(pg_sys::Anum_pg_attrdef_adrelid, self.0.attrelid),
            Key::smallint(pg_sys::Anum_pg_attrdef_adnum, self.0.attnum),
        ];
        let (catalog, index) = (pg_sys::AttrDefaultRelationId, Some(pg_sys::AttrDefaultIndexId));
        catalog_rows(catalog, index, &keys, |row| row.expression(pg_sys::Anum_pg_attrdef_adbin))
            .pop()
    }
}
