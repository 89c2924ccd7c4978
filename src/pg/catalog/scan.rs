//! Reading a table's rows directly. No planner is involved, so none of its owner's code runs.

use std::ffi::CStr;
use std::ops::{ControlFlow, RangeInclusive};

use pgrx::PgTupleDesc;
use pgrx::pg_sys::ScanDirection::{BackwardScanDirection, ForwardScanDirection};
use pgrx::pg_sys::{self, AttrNumber, Datum, Oid, ScanKeyData};

use super::expr::{Expr, Tree};
use super::tables::Table;
use crate::pg::fmgr::datum::{Argument, Typed};

/// A test of a column that holds a name, or an integer of some width.
#[derive(Clone, Copy)]
pub struct Key(ScanKeyData, i16);

impl Key {
    pub fn oid(column: u32, value: Oid) -> Self {
        Self::new(column as _, pg_sys::BTEqualStrategyNumber, pg_sys::F_OIDEQ, value.into(), 4)
    }

    pub fn smallint(column: u32, value: i16) -> Self {
        Self::new(column as _, pg_sys::BTEqualStrategyNumber, pg_sys::F_INT2EQ, value.into(), 2)
    }

    /// # Safety
    /// `value` must outlive the key.
    pub unsafe fn name(column: u32, value: &CStr) -> Self {
        let (value, width) = (value.as_ptr().into(), pg_sys::NAMEDATALEN as _);
        Self::new(column as _, pg_sys::BTEqualStrategyNumber, pg_sys::F_NAMEEQ, value, width)
    }

    pub fn range(column: AttrNumber, range: RangeInclusive<i64>) -> [Self; 2] {
        [
            (pg_sys::BTGreaterEqualStrategyNumber, pg_sys::F_INT8GE, *range.start()),
            (pg_sys::BTLessEqualStrategyNumber, pg_sys::F_INT8LE, *range.end()),
        ]
        .map(|(strategy, function, end)| Self::new(column, strategy, function, end.into(), 8))
    }

    fn new(column: AttrNumber, strategy: u32, function: u32, value: Datum, width: i16) -> Self {
        let mut key = ScanKeyData::default();
        // SAFETY: only fills the struct.
        unsafe { pg_sys::ScanKeyInit(&mut key, column, strategy as _, function.into(), value) };
        Self(key, width)
    }
}

/// A row that a scan has found. A column that is NULL, or of another type, reads as `None`.
pub struct Row<'scan>(pg_sys::HeapTuple, &'scan PgTupleDesc<'scan>);

impl Row<'_> {
    pub fn get<T: Typed + for<'a> Argument<'a>>(&self, column: u32) -> Option<T> {
        let datum = self.datum(column as _, |form| form.atttypid == T::TYPE)?;
        // SAFETY: the column is of this type.
        Some(unsafe { T::from_datum(datum) })
    }

    /// A column of any type that is stored as a `bigint` is.
    pub fn integer(&self, column: AttrNumber) -> Option<i64> {
        Some(self.datum(column, |form| form.attbyval && form.attlen == 8)?.value() as i64)
    }

    /// A column of the catalog that holds an expression.
    pub fn expression(&self, column: u32) -> Option<Expr> {
        let text = self.datum(column as _, |form| form.atttypid == pg_sys::PG_NODE_TREEOID)?;
        // SAFETY: the column is of this type.
        Some(unsafe { Tree::from_datum(text) }.0)
    }

    /// All its values, as they are stored.
    pub fn bytes(&self) -> Vec<u8> {
        // SAFETY: the scan holds the row, which has this length with its header.
        unsafe {
            let pg_sys::HeapTupleData { t_data, t_len, .. } = *self.0;
            std::slice::from_raw_parts(t_data.cast(), t_len as _)[(*t_data).t_hoff.into()..].into()
        }
    }

    fn datum(&self, column: AttrNumber, fits: impl Fn(&Attribute) -> bool) -> Option<Datum> {
        attribute(self.1, column).filter(|form| fits(form))?;
        let mut is_null = false;
        // SAFETY: the scan holds the row, which has this column.
        let value =
            unsafe { pg_sys::heap_getattr(self.0, column.into(), self.1.as_ptr(), &mut is_null) };
        (!is_null).then_some(value)
    }
}

type Attribute = pg_sys::FormData_pg_attribute;

fn attribute<'a>(columns: &'a PgTupleDesc, column: AttrNumber) -> Option<&'a Attribute> {
    columns.get(usize::try_from(column - 1).ok()?)
}

/// What `read` finds in the latest rows of a catalog that pass the `keys`.
pub fn catalog_rows<T>(
    catalog: Oid,
    index: Option<u32>,
    keys: &[Key],
    read: impl Fn(&Row) -> Option<T>,
) -> Vec<T> {
    rows_under(std::ptr::null_mut(), catalog, index, keys, read)
}

/// The same in the rows as they were when the command began, if a snapshot shows that.
pub fn earlier_catalog_rows<T>(
    catalog: Oid,
    index: u32,
    keys: &[Key],
    read: impl Fn(&Row) -> Option<T>,
) -> Option<Vec<T>> {
    // SAFETY: these read the transaction's state.
    let snapshot = unsafe { pg_sys::ActiveSnapshotSet().then(|| pg_sys::GetActiveSnapshot()) }?;
    Some(rows_under(snapshot, catalog, Some(index), keys, read))
}

fn rows_under<T>(
    snapshot: pg_sys::Snapshot,
    catalog: Oid,
    index: Option<u32>,
    keys: &[Key],
    read: impl Fn(&Row) -> Option<T>,
) -> Vec<T> {
    let mut found = Vec::new();
    if let Some(table) = Table::open(catalog, true) {
        let index = index.and_then(|index| Table::open(index.into(), true));
        table.scan_under(snapshot, index.as_ref(), keys, |row| {
            found.extend(read(row));
            ControlFlow::Continue(())
        });
    }
    found
}

impl Table {
    /// Shows `visit` each row that passes the `keys`, with an `index` from the highest value down.
    pub fn scan(
        &self,
        index: Option<&Table>,
        keys: &[Key],
        visit: impl FnMut(&Row) -> ControlFlow<()>,
    ) {
        // SAFETY: a function that is called from SQL runs under a snapshot.
        self.scan_under(unsafe { pg_sys::GetActiveSnapshot() }, index, keys, visit);
    }

    fn scan_under(
        &self,
        snapshot: pg_sys::Snapshot,
        index: Option<&Table>,
        keys: &[Key],
        mut visit: impl FnMut(&Row) -> ControlFlow<()>,
    ) {
        // SAFETY: each key's column is checked, and so is the index. The scan ends while both
        // relations are open, or else with the transaction.
        unsafe {
            let columns = PgTupleDesc::from_pg_unchecked((*self.0).rd_att);
            for &Key(key, width) in keys {
                let form = attribute(&columns, key.sk_attno);
                assert!(
                    form.is_some_and(|form| form.attbyval == (width <= 8) && form.attlen == width)
                );
            }
            let mut keys: Vec<_> = keys.iter().map(|key| key.0).collect();
            let (count, keys) = (keys.len() as _, keys.as_mut_ptr());
            let mut visit_all = |next: &dyn Fn() -> pg_sys::HeapTuple| {
                let mut rows = std::iter::from_fn(|| Some(next()).filter(|row| !row.is_null()));
                let _ = rows.try_for_each(|row| visit(&Row(row, &columns)));
            };
            if let Some(index) = index {
                let form = (*index.0).rd_index.as_ref();
                assert!(form.is_some_and(|form| form.indrelid == self.class().oid));
                let descends = *(*index.0).rd_indoption & pg_sys::INDOPTION_DESC as i16 != 0;
                let down = if descends { ForwardScanDirection } else { BackwardScanDirection };
                let scan =
                    pg_sys::systable_beginscan_ordered(self.0, index.0, snapshot, count, keys);
                visit_all(&|| pg_sys::systable_getnext_ordered(scan, down));
                pg_sys::systable_endscan_ordered(scan);
            } else {
                let no_index = pg_sys::InvalidOid;
                let scan =
                    pg_sys::systable_beginscan(self.0, no_index, false, snapshot, count, keys);
                visit_all(&|| pg_sys::systable_getnext(scan));
                pg_sys::systable_endscan(scan);
            }
        }
    }
}
