//! The times that a query sorts or joins by, and reading partitions in the order of one.

use pgrx::pg_sys::{
    self, EquivalenceClass, EquivalenceMember, List, MemoryContext, Oid, PlannerInfo,
};

use super::rel::Rel;
use super::source::TimeSource;
use super::time::{KeyTime, TIME_FAMILY, is_time_type};
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::tree::{allocate, inserted, items, list_of};
use crate::pg::local::Local;

/// An order that rows are in when they are in the order of a key.
#[derive(Clone, Copy)]
pub struct TimeOrder {
    pub time: KeyTime,
    /// The time as the query writes it, and the type that it is compared as.
    pub written: Expr,
    pub type_oid: Oid,
}

/// The orders that the planner has a use for.
#[inline]
pub fn orders(source: &TimeSource) -> Vec<TimeOrder> {
    let mut found = Vec::new();
    // SAFETY: the list holds the query's classes of equal expressions.
    for &class in unsafe { items((*source.rel.root()).eq_classes) } {
        // SAFETY: as above.
        unsafe { add_orders(source, class, &mut found) };
    }
    found
}

#[inline]
unsafe fn add_orders(
    source: &TimeSource,
    class: *mut EquivalenceClass,
    found: &mut Vec<TimeOrder>,
) {
    let rel = source.rel;
    // SAFETY: the caller passes one of the query's classes. None of this adds a member.
    unsafe {
        let members = items::<EquivalenceMember>((*class).ec_members);
        if (*class).ec_has_const
            || members.first().is_none_or(|&first| !is_time_type((*first).em_datatype))
        {
            return;
        }
        #[cfg(any(feature = "pg18", feature = "pg19"))]
        let members = match rel.link() {
            Some(_) if (rel.place() as i32) < (*class).ec_childmembers_size => {
                items(*(*class).ec_childmembers.add(rel.place() as _))
            }
            _ => members,
        };
        for &member in members.iter().filter(|&&member| rel.is_in((*member).em_relids)) {
            let (written, type_oid) = (Expr::new((*member).em_expr), (*member).em_datatype);
            let reading = source.reading(written).filter(|reading| source.is_in_order(reading));
            found.extend(reading.map(|reading| TimeOrder {
                time: reading.time,
                written,
                type_oid,
            }));
        }
    }
}

/// A partition key as it was before it was presented as `(time, key)`.
struct LentPartitionKey {
    rel: Rel,
    memory: MemoryContext,
    scheme: pg_sys::PartitionScheme,
    expressions: [*mut *mut List; 2],
}

// SAFETY: it is written off when the memory that it points into goes.
unsafe impl Send for LentPartitionKey {}

static LOANS: Local<Vec<LentPartitionKey>> = Local::new(Vec::new());

/// Adds paths that read a table's partitions one after another, if the query is sorted by the
/// time of their key. The time alone will not do: one tick can lie in two partitions.
pub fn append_in_order(rel: Rel) {
    // SAFETY: the arrays have a place for each part of the key. The loan is paid back before
    // anything prunes partitions or joins them.
    unsafe {
        let Some(&first) = items::<pg_sys::PathKey>((*rel.root()).query_pathkeys).first() else {
            return;
        };
        let live = || rel.partitions().filter(|partition| !partition.is_empty());
        let wants = |time: KeyTime| {
            rel.range_keys().first() == Some(&time.key.bare())
                && *(*(*rel.info()).part_scheme).partopfamily == time.family()
                && live().nth(1).is_some()
        };
        let mut found = Vec::new();
        add_orders(&TimeSource::new(rel).wanting(&wants), (*first).pk_eclass, &mut found);
        let Some(order) = found.first() else { return };

        let info = rel.info();
        let (scheme, expressions) =
            ((*info).part_scheme, [(*info).partexprs, (*info).nullable_partexprs]);
        let (loan, count) = (
            LentPartitionKey { rel, memory: (*rel.root()).planner_cxt, scheme, expressions },
            (*scheme).partnatts as usize,
        );
        (*info).part_scheme = allocate(pg_sys::PartitionSchemeData {
            partnatts: (*scheme).partnatts + 1,
            partopfamily: inserted((*scheme).partopfamily, count, 0, TIME_FAMILY),
            partopcintype: inserted((*scheme).partopcintype, count, 0, order.type_oid),
            partcollation: inserted((*scheme).partcollation, count, 0, pg_sys::InvalidOid),
            ..*scheme
        });
        // With the key as a second name for the time, rows that are grouped by it stay together.
        let names = list_of([order.written.node(), order.time.key.bare().node()]);
        (*info).partexprs = inserted(expressions[0], count, 0, names);
        (*info).nullable_partexprs = inserted(expressions[1], count, 0, std::ptr::null_mut());
        pg_sys::add_paths_to_append_rel(
            rel.root(),
            info,
            list_of(live().map(|partition| partition.info())),
        );

        // The planner makes the paths of a query's only table anew, once it knows the output.
        if pg_sys::bms_num_members((*rel.root()).all_baserels) > 1 {
            return loan.pay_back();
        }
        let callback = pg_sys::MemoryContextCallback {
            func: Some(write_off),
            arg: loan.memory.cast(),
            next: std::ptr::null_mut(),
        };
        pg_sys::MemoryContextRegisterResetCallback(loan.memory, allocate(callback));
        let mut loans = LOANS.take();
        loans.push(loan);
        LOANS.set(loans);
    }
}

/// Restores the partition keys of a query, and of those that the planner made for `min` and `max`.
///
/// # Safety
/// `root` must be the planner's state.
#[inline]
pub unsafe fn restore(root: *mut PlannerInfo) {
    // SAFETY: a loan is written off when its memory goes, and none of this can reach the list.
    unsafe {
        (*LOANS.as_ptr()).retain(|loan| {
            let is_due = loan.rel.root() == root || (*loan.rel.root()).parent_root == root;
            is_due.then(|| loan.pay_back()).is_none()
        });
    }
}

/// Forgets the loans of a planning that has failed.
unsafe extern "C-unwind" fn write_off(memory: *mut std::ffi::c_void) {
    let mut loans = LOANS.take();
    loans.retain(|loan| loan.memory != memory.cast());
    LOANS.set(loans);
}

impl LentPartitionKey {
    fn pay_back(&self) {
        // SAFETY: the relation is live, and these are the values that it had.
        let info = unsafe { &mut *self.rel.info() };
        info.part_scheme = self.scheme;
        [info.partexprs, info.nullable_partexprs] = self.expressions;
    }
}
