//! A relation in a query that is being planned.

use pgrx::pg_sys::{self, ListCell, Oid, PlannerInfo, RelOptInfo};

use super::clause::Clause;
use super::time::about;
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::tree::items;

/// The server's state for a table or a UNION ALL. Like an [`Expr`], it cannot outlive the call of
/// the hook that made it.
#[derive(Clone, Copy)]
pub struct Rel {
    root: *mut PlannerInfo,
    info: *mut RelOptInfo,
}

impl Rel {
    /// # Safety
    /// Both must be the planner's state, for no join, and live until the hook returns.
    pub unsafe fn new(root: *mut PlannerInfo, info: *mut RelOptInfo) -> Self {
        Self { root, info }
    }

    pub fn root(self) -> *mut PlannerInfo {
        self.root
    }

    pub fn info(self) -> *mut RelOptInfo {
        self.info
    }

    /// About how many tables the query reads, if some have a parent. Otherwise 1.
    pub fn tables_in_query(self) -> usize {
        // SAFETY: it is live.
        let root = unsafe { &*self.root };
        if root.append_rel_list.is_null() { 1 } else { root.simple_rel_array_size as usize }
    }

    /// Its place in the query's list of relations.
    pub fn place(self) -> pg_sys::Index {
        // SAFETY: it is live.
        unsafe { (*self.info).relid }
    }

    /// Its entry in that list, which is not to be kept across a call of the server.
    pub fn entry(&self) -> &pg_sys::RangeTblEntry {
        // SAFETY: the array has an entry for each place.
        unsafe { &**(*self.root).simple_rte_array.add(self.place() as _) }
    }

    pub fn table(self) -> Option<Oid> {
        (self.entry().rtekind == pg_sys::RTEKind::RTE_RELATION).then_some(self.entry().relid)
    }

    /// Whether it stands for partitions, children, chunks or branches.
    pub fn has_children(self) -> bool {
        self.entry().inh || self.is_hypertable()
    }

    /// Whether TimescaleDB will find its children later, which it notes in a field that tables
    /// have no use for.
    pub fn is_hypertable(self) -> bool {
        self.table().is_some() && !self.entry().ctename.is_null()
    }

    /// Whether it is a table of this server's, and no sample of one.
    pub fn is_read_whole(self) -> bool {
        let entry = self.entry();
        self.table().is_some()
            && entry.tablesample.is_null()
            && entry.relkind as u8 != pg_sys::RELKIND_FOREIGN_TABLE
    }

    /// What makes it a child.
    pub fn link(self) -> Option<*mut pg_sys::AppendRelInfo> {
        // SAFETY: the array has an entry for each child.
        unsafe {
            let is_child = (*self.info).reloptkind == pg_sys::RelOptKind::RELOPT_OTHER_MEMBER_REL;
            is_child.then(|| *(*self.root).append_rel_array.add(self.place() as _))
        }
    }

    pub fn parent(self) -> Option<Self> {
        // SAFETY: a parent is set up before its children.
        let info = unsafe { *(*self.root).simple_rel_array.add((*self.link()?).parent_relid as _) };
        Some(Self { info, ..self })
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |rel| rel.parent())
    }

    /// An expression of its parent's, as it reads for this relation.
    pub fn translate(self, expr: Expr) -> Expr {
        // SAFETY: the link is this relation's own. The function returns a copy.
        self.link().map_or(expr, |mut link| unsafe {
            Expr::new(pg_sys::adjust_appendrel_attrs(self.root, expr.node(), 1, &mut link))
        })
    }

    /// The same for an expression of its topmost ancestor's.
    pub fn inherit(self, expr: Expr) -> Expr {
        self.parent().map_or(expr, |parent| self.translate(parent.inherit(expr)))
    }

    /// Whether the server would find that its conditions contradict each other, or its constraints.
    pub fn is_excluded(self) -> bool {
        let entry = std::ptr::from_ref(self.entry()).cast_mut();
        // SAFETY: all three are live, and the function only reads them.
        unsafe { pg_sys::relation_excluded_by_constraints(self.root, self.info, entry) }
    }

    pub fn is_partitioned(self) -> bool {
        // SAFETY: it is live.
        unsafe { !(*self.info).part_scheme.is_null() }
    }

    /// What it is partitioned by, if by range. While the key is on loan, the time comes first.
    pub fn range_keys(self) -> Vec<Expr> {
        // SAFETY: a partitioned table has one expression for each part of its key.
        unsafe {
            let scheme = (*self.info).part_scheme.as_ref();
            let count =
                scheme.filter(|scheme| scheme.strategy as u8 == b'r').map_or(0, |s| s.partnatts);
            (0..count)
                .map(|i| Expr::of_list(*(*self.info).partexprs.add(i as _))[0].bare())
                .collect()
        }
    }

    /// Its partitions that were not pruned.
    pub fn partitions(self) -> impl Iterator<Item = Self> {
        // SAFETY: the array, if there is one, has this length.
        let all = unsafe {
            let RelOptInfo { part_rels, nparts, .. } = *self.info;
            part_rels
                .as_ref()
                .map_or(&[][..], |_| std::slice::from_raw_parts(part_rels, nparts as _))
        };
        all.iter().filter(|info| !info.is_null()).map(move |&info| Self { info, ..self })
    }

    /// Whether it is known to have no rows.
    pub fn is_empty(self) -> bool {
        // SAFETY: it is live.
        unsafe { pg_sys::is_dummy_rel(self.info) }
    }

    /// The conditions on it alone.
    pub fn restrictions(&self) -> &[Clause] {
        // SAFETY: this library replaces the list, and never changes it.
        unsafe { Clause::of_list((*self.info).baserestrictinfo) }
    }

    pub fn restrict(self, clauses: impl IntoIterator<Item = Clause>) {
        // SAFETY: it is live.
        unsafe { (*self.info).baserestrictinfo = Clause::list(clauses) }
    }

    /// Whether `expr` comes from this relation alone, before any outer join can make it NULL.
    pub fn yields(self, expr: Expr) -> bool {
        if let Some(column) = expr.bare().get::<pg_sys::Var>() {
            return self.has(column);
        }
        let mut only = 0;
        // SAFETY: both take any expression of this query.
        expr.is_repeatable()
            && unsafe { pg_sys::bms_get_singleton_member(self.read_by(expr), &mut only) }
            && only as pg_sys::Index == self.place()
    }

    /// The same for a column.
    #[inline]
    pub fn has(self, column: &pg_sys::Var) -> bool {
        #[cfg(not(any(feature = "pg14", feature = "pg15")))]
        if !column.varnullingrels.is_null() {
            return false;
        }
        column.varno as pg_sys::Index == self.place() && column.varlevelsup == 0
    }

    /// Whether `expr` is known before a scan of this relation starts.
    pub fn can_wait_for(self, expr: Expr) -> bool {
        let is_plain = expr.is_constant() || about(expr).is_some();
        // SAFETY: the set is one of this query's.
        is_plain || expr.is_repeatable() && !unsafe { self.is_in(self.read_by(expr)) }
    }

    fn read_by(self, expr: Expr) -> pg_sys::Relids {
        // SAFETY: it takes any expression of this query.
        unsafe { pg_sys::pull_varnos(self.root, expr.node()) }
    }

    /// # Safety
    /// `places` must be null or a set.
    #[inline]
    pub unsafe fn is_in(self, places: pg_sys::Relids) -> bool {
        let (bits, place) = (pg_sys::bitmapword::BITS, self.place());
        // SAFETY: a set has as many words as it says.
        unsafe {
            !places.is_null() && place / bits < (*places).nwords as u32 && {
                let words = (&raw const (*places).words).cast::<pg_sys::bitmapword>();
                *words.add((place / bits) as _) >> (place % bits) & 1 == 1
            }
        }
    }

    /// `expr` with its constants folded.
    pub fn fold(self, expr: Expr) -> Expr {
        // SAFETY: the function takes any expression of this query.
        unsafe { Expr::new(pg_sys::eval_const_expressions(self.root, expr.node())) }
    }

    /// Has the plan made anew when this type changes.
    pub fn depend_on_type(self, type_oid: Oid) {
        // SAFETY: only adds to a list of the state's.
        unsafe { pg_sys::record_plan_type_dependency(self.root, type_oid) }
    }

    /// Has the plan made anew when this function changes.
    pub fn depend_on_function(self, function: Oid) {
        // SAFETY: only adds to a list of the state's.
        unsafe { pg_sys::record_plan_function_dependency(self.root, function) }
    }

    /// Has the plan made anew when one of these tables changes. None of them is locked.
    pub fn depend_on_tables(self, tables: &[ListCell]) {
        let length = tables.len() as _;
        let list = pg_sys::List {
            type_: pg_sys::NodeTag::T_OidList,
            length,
            max_length: length,
            elements: tables.as_ptr().cast_mut(),
            ..Default::default()
        };
        assert!(length > 0);
        // SAFETY: the cells are copied, and not changed.
        unsafe {
            let known = &raw mut (*(*self.root).glob).relationOids;
            *known = pg_sys::list_concat(*known, &list);
        }
    }

    /// Whether an index or extended statistics could describe an expression.
    pub fn may_know_expressions(self) -> bool {
        // SAFETY: it is live, and so are its indexes.
        unsafe {
            !(*self.info).statlist.is_null()
                || self.indexes().iter().any(|&index| !(*index).indexprs.is_null())
        }
    }

    /// Its indexes.
    pub fn indexes(&self) -> &[*mut pg_sys::IndexOptInfo] {
        // SAFETY: this library replaces the list, and never changes it.
        unsafe { items((*self.info).indexlist) }
    }
}
