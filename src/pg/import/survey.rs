//! What `sql/tools/id_at` has checked and learnt about a column.
//!
//! A survey holds for the role that made it, until the table changes or the survey's locks are freed.

use std::ffi::{CStr, CString};
use std::sync::Arc;

use ids::Ticks;
use pgrx::pg_sys::{self, NAMEOID, Oid, REGCLASSOID, SubTransactionId};

use super::query::{Row, rows};
use crate::pg::catalog::cache::Cache;
use crate::pg::fmgr::datum::{Name, Whole};
use crate::pg::fmgr::memory::allocate;

/// By table and column, as the caller has named them, and by role.
static SURVEYS: Cache<(u32, CString, u32), Arc<Survey>> = Cache::new();

const QUERY: &CStr = c"
    SELECT
        ticks, ticks.root, ticks.col, ticks.attnum, ticks.epoch, ticks.tick_us, ticks.tick_shift,
        ticks.first_id, ticks.step, ticks.span, ticks.unsettled
    FROM _idmint.survey_ticks($1, $2) AS ticks";

pub struct Survey {
    /// The whole row and its type, for handing it back to SQL.
    pub row: (Oid, Vec<u8>),
    /// The table that the surveyed one is a part of, or that itself.
    pub root: Oid,
    pub column: CString,
    pub attnum: i16,
    pub ticks: Ticks,
    made_in: SubTransactionId,
}

pub fn of(table: Oid, column: &CStr) -> Arc<Survey> {
    // SAFETY: reads this process's own variable.
    let role = unsafe { pg_sys::GetUserId() };
    SURVEYS.get((table.to_u32(), column.into(), role.to_u32()), || Arc::new(make(table, column)))
}

/// `None` stands for any table.
pub fn table_changed(changed: Option<Oid>) {
    SURVEYS.forget_where(|(table, ..), survey| {
        changed.is_none_or(|changed| changed.to_u32() == *table || changed == survey.root)
    });
}

/// Forgets the surveys of a subtransaction and of those inside it, which have higher numbers.
pub fn forget_since(subtransaction: SubTransactionId) {
    SURVEYS.forget_where(|_, survey| survey.made_in >= subtransaction);
}

fn make(table: Oid, column: &CStr) -> Survey {
    let mut name = [0; pg_sys::NAMEDATALEN as usize];
    name[..column.count_bytes()].copy_from_slice(column.to_bytes());
    // SAFETY: a name is those bytes, and the query's columns are the ones that `read` expects.
    let mut surveys = unsafe {
        rows(QUERY, 0, [(REGCLASSOID, table.into()), (NAMEOID, allocate(name))], |row| read(&row))
    };
    surveys.pop().expect("a survey is whole, or it fails")
}

/// # Safety
/// The row must be one of [`QUERY`].
unsafe fn read(row: &Row) -> Option<Survey> {
    // SAFETY: these are the types of `_idmint.ticks`, which only a superuser can change.
    unsafe {
        Some(Survey {
            row: (row.type_at(1), row.get::<Whole>(1)?.0.into()),
            root: row.get(2)?,
            column: row.get::<Name>(3)?.0.into(),
            attnum: row.get(4)?,
            ticks: Ticks {
                epoch: row.get(5)?,
                tick_micros: row.get(6)?,
                tick_shift: row.get(7)?,
                first_id: row.get(8)?,
                step: row.get(9)?,
                span: row.get(10)?,
                unsettled: row.get(11)?,
            },
            made_in: pg_sys::GetCurrentSubTransactionId(),
        })
    }
}
