//! Reading a table directly. No planner is involved, so none of its owner's code runs.

use std::ops::ControlFlow;

use pgrx::pg_sys::ScanDirection::{BackwardScanDirection, ForwardScanDirection};
use pgrx::pg_sys::ffi::pg_guard_ffi_boundary;
use pgrx::pg_sys::{self, AttrNumber, Datum, Oid, ScanKeyData};

use super::tree::oids;

const MODE: pg_sys::LOCKMODE = pg_sys::AccessShareLock as _;

// pgrx's bindings lack these.
unsafe extern "C-unwind" {
    fn find_all_inheritors(
        table: Oid,
        lock: pg_sys::LOCKMODE,
        parents: *mut (),
    ) -> *mut pg_sys::List;
    fn has_partition_attrs(
        table: pg_sys::Relation,
        columns: *mut pg_sys::Bitmapset,
        in_expression: *mut bool,
    ) -> bool;
}

/// How a column is used in a partition key.
pub(super) enum PartitionKey {
    Column,
    Expression,
}

/// A table, its partitions or children, and theirs. They stay locked against DDL.
pub(super) fn family(table: Oid) -> Vec<Oid> {
    // SAFETY: a catalog lookup that returns a list of OIDs, with its errors caught.
    unsafe {
        oids(pg_guard_ffi_boundary(|| find_all_inheritors(table, MODE, std::ptr::null_mut())))
    }
}

/// A table or an index, open and locked against DDL until this is dropped.
pub(super) struct Table(pub pg_sys::Relation);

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

    /// Shows `visit` the columns of each row that passes the `keys`, with an `index` from the
    /// highest value down. A null `snapshot` sees the latest commits.
    pub fn scan(
        &self,
        index: Option<&Table>,
        snapshot: pg_sys::Snapshot,
        keys: &mut [ScanKeyData],
        mut visit: impl FnMut(&dyn Fn(AttrNumber) -> Option<Datum>) -> ControlFlow<()>,
    ) {
        let (count, keys) = (keys.len() as _, keys.as_mut_ptr());
        // SAFETY: the scan ends while both relations are open, or else with the transaction.
        unsafe {
            let mut visit_all = |next: &dyn Fn() -> pg_sys::HeapTuple| {
                let mut rows = std::iter::from_fn(|| Some(next()).filter(|row| !row.is_null()));
                let _ = rows.try_for_each(|row| {
                    visit(&|column| {
                        let mut is_null = false;
                        let value = pg_sys::heap_getattr(
                            row,
                            column.into(),
                            (*self.0).rd_att,
                            &mut is_null,
                        );
                        (!is_null).then_some(value)
                    })
                });
            };
            if let Some(index) = index {
                let descends = *(*index.0).rd_indoption & pg_sys::INDOPTION_DESC as i16 != 0;
                let down = if descends { ForwardScanDirection } else { BackwardScanDirection };
                let scan =
                    pg_sys::systable_beginscan_ordered(self.0, index.0, snapshot, count, keys);
                visit_all(&|| pg_sys::systable_getnext_ordered(scan, down));
                pg_sys::systable_endscan_ordered(scan);
            } else {
                let scan = pg_sys::systable_beginscan(
                    self.0,
                    pg_sys::InvalidOid,
                    false,
                    snapshot,
                    count,
                    keys,
                );
                visit_all(&|| pg_sys::systable_getnext(scan));
                pg_sys::systable_endscan(scan);
            }
        }
    }

    /// How its partition key uses a column, if at all.
    pub fn partitioned_by(&self, column: AttrNumber) -> Option<PartitionKey> {
        let member = i32::from(column) - pg_sys::FirstLowInvalidHeapAttributeNumber;
        let mut in_expression = false;
        // SAFETY: the relation is open, and the function's errors are caught.
        let used = unsafe {
            let columns = pg_sys::bms_make_singleton(member);
            pg_guard_ffi_boundary(|| has_partition_attrs(self.0, columns, &mut in_expression))
        };
        used.then_some(if in_expression { PartitionKey::Expression } else { PartitionKey::Column })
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

/// A test of `column` against `value` by the built-in `function`, which is this B-tree `strategy`.
pub(super) fn key(column: AttrNumber, strategy: u32, function: u32, value: Datum) -> ScanKeyData {
    let mut key = ScanKeyData::default();
    // SAFETY: only fills the struct.
    unsafe { pg_sys::ScanKeyInit(&mut key, column, strategy as _, function.into(), value) };
    key
}
