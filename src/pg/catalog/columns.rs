//! What the catalog says about a column. None of this locks its table.

use std::ffi::CStr;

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

    /// The columns of a table that are generated and stored.
    pub fn generated_in(table: Oid) -> Vec<Self> {
        let keys = [Key::oid(pg_sys::Anum_pg_attrdef_adrelid, table)];
        let (catalog, index) = (pg_sys::AttrDefaultRelationId, Some(pg_sys::AttrDefaultIndexId));
        catalog_rows(catalog, index, &keys, |row| {
            Self::find(table, row.get(pg_sys::Anum_pg_attrdef_adnum)?).filter(Self::is_generated)
        })
    }

    pub fn number(&self) -> AttrNumber {
        self.0.attnum
    }

    /// Its name as SQL writes it.
    pub fn quoted_name(&self) -> Vec<u8> {
        // SAFETY: a name ends in a zero, and the result is copied at once.
        unsafe { CStr::from_ptr(pg_sys::quote_identifier(self.0.attname.data.as_ptr())) }
            .to_bytes()
            .into()
    }

    /// The same for a message.
    pub fn name(&self) -> String {
        ids::printable(&self.quoted_name())
    }

    /// Its type, or the one below its domain.
    pub fn base_type(&self) -> Oid {
        // SAFETY: a catalog lookup, inside the caller's transaction.
        unsafe { pg_sys::getBaseType(self.0.atttypid) }
    }

    /// Whether it is `NOT NULL`. From PostgreSQL 18 on, older rows may not have been checked.
    pub fn is_required(&self) -> bool {
        self.0.attnotnull
    }

    /// The number of the column of its name in another table, or 0.
    pub fn number_in(&self, table: Oid) -> AttrNumber {
        // SAFETY: a catalog lookup of a name that ends in a zero.
        unsafe { pg_sys::get_attnum(table, self.0.attname.data.as_ptr()) }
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
