//! Opening a table, and its indexes.

use pgrx::pg_sys::ffi::pg_guard_ffi_boundary;
use pgrx::pg_sys::{self, AttrNumber, Oid};

use super::expr::Expr;
use super::tree::oids;

const MODE: pg_sys::LOCKMODE = pg_sys::AccessShareLock as _;

/// A table, its partitions or children, and theirs. None of them is locked.
pub fn family(table: Oid) -> Vec<Oid> {
    if class_of(table).is_some_and(|class| !class.relhassubclass) {
        return vec![table];
    }
    // SAFETY: a catalog lookup that returns a list of OIDs.
    unsafe { oids(pg_sys::find_all_inheritors(table, pg_sys::NoLock as _, std::ptr::null_mut())) }
}

// pgrx lacks these.
unsafe extern "C-unwind" {
    fn get_partition_ancestors(table: Oid) -> *mut pg_sys::List;
    fn get_partition_qual_relid(table: Oid) -> *mut pg_sys::Expr;
}

/// The tables that a table is a partition of, directly or not.
pub fn ancestors(table: Oid) -> Vec<Oid> {
    if class_of(table).is_none_or(|class| !class.relispartition) {
        return Vec::new();
    }
    // SAFETY: a catalog lookup that returns a list of OIDs.
    unsafe { oids(pg_guard_ffi_boundary(|| get_partition_ancestors(table))) }
}

/// What every row of a partition passes. The table must be locked.
pub fn partition_constraint(table: Oid) -> Option<Expr> {
    // SAFETY: a catalog lookup that returns a new expression, or null.
    unsafe { Some(Expr::new(pg_guard_ffi_boundary(|| get_partition_qual_relid(table)).as_mut()?)) }
}

/// A copy of a table's row in the catalog, read without a lock.
pub fn class_of(table: Oid) -> Option<pg_sys::FormData_pg_class> {
    let cache = pg_sys::SysCacheIdentifier::RELOID as _;
    // SAFETY: a catalog lookup, inside the caller's transaction. The row is copied while held.
    unsafe {
        let row = pg_sys::SearchSysCache1(cache, table.into()).as_mut()?;
        let class = pg_sys::GETSTRUCT(row).cast::<pg_sys::FormData_pg_class>().read();
        pg_sys::ReleaseSysCache(row);
        Some(class)
    }
}

/// A table or an index, open and locked against DDL until this is dropped.
pub struct Table(pub(super) pg_sys::Relation);

impl Table {
    /// `None` if it does not exist or, without `wait`, if another session has locked it.
    pub fn open(table: Oid, wait: bool) -> Option<Self> {
        // SAFETY: each lock that is taken here is released, at once or by `drop`.
        unsafe {
            if !wait && !pg_sys::ConditionalLockRelationOid(table, MODE) {
                return None;
            }
            let relation = pg_sys::try_relation_open(table, MODE);
            if !wait {
                pg_sys::UnlockRelationOid(table, MODE);
            }
            (!relation.is_null()).then(|| Self(relation))
        }
    }

    pub fn owner(&self) -> Oid {
        self.class().relowner
    }

    pub fn class(&self) -> &pg_sys::FormData_pg_class {
        // SAFETY: an open relation has its catalog row.
        unsafe { &*(*self.0).rd_rel }
    }

    /// The length of a plain table.
    pub fn pages(&self) -> u32 {
        assert_eq!(self.class().relkind as u8, pg_sys::RELKIND_RELATION);
        // SAFETY: the relation is open, and has storage.
        unsafe { pg_sys::RelationGetNumberOfBlocksInFork(self.0, pg_sys::ForkNumber::MAIN_FORKNUM) }
    }

    /// Its indexes. Without `wait`, those that another session has locked are left out.
    pub fn indexes(&self, wait: bool) -> impl Iterator<Item = Table> {
        // SAFETY: the relation is open.
        let indexes = unsafe { oids(pg_sys::RelationGetIndexList(self.0)) };
        indexes.into_iter().filter_map(move |index| Self::open(index, wait))
    }

    /// A whole, valid B-tree whose first column is this `bigint` one.
    pub fn index_on(&self, column: AttrNumber, wait: bool) -> Option<Table> {
        // SAFETY: every index has at least one key column.
        unsafe {
            self.indexes(wait).find(|index| {
                let form = &*(*index.0).rd_index;
                form.indisvalid
                    && *form.indkey.values.as_ptr() == column
                    && *(*index.0).rd_opfamily == pg_sys::INTEGER_BTREE_FAM_OID
                    && pg_sys::heap_attisnull(
                        (*index.0).rd_indextuple,
                        pg_sys::Anum_pg_index_indpred as _,
                        std::ptr::null_mut(),
                    )
            })
        }
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        // SAFETY: it was opened with this lock, and is closed once.
        unsafe { pg_sys::relation_close(self.0, MODE) }
    }
}
