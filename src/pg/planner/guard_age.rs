//! Refusing to change a row for the time of its key, if that key may be a former serial.
//!
//! The table's scan gets one more test, which comes after all others. So it raises its error only
//! for a row that the statement really takes, and never if the statement leaves such keys out.

use ids::Layout;
use pgrx::pg_sys::{self, CmdType, IndexPath, Oid, Path};

use super::clause::Clause;
use super::functions::call;
use super::rel::Rel;
use super::stored::StoredTimeColumn;
use super::time::{KeyTime, is_time_type};
use crate::pg::catalog::expr::{Expr, Mark};
use crate::pg::catalog::keys::{ageless_keys, column_in, layout_of_column};
use crate::pg::catalog::tree::items;
use crate::pg::fmgr::datum::Typed;
use crate::pg::settings::is_restoring;

/// For a table that has no children.
#[inline]
pub fn guard(rel: Rel) {
    if let Some(table) = rel.table().filter(|_| changes_rows(rel) && !is_restoring()) {
        guard_table(rel, table);
    }
}

/// Whether the query, or one that it is inside, deletes or updates rows.
#[inline]
fn changes_rows(rel: Rel) -> bool {
    // SAFETY: a state's ancestors outlive it, and each has its query.
    unsafe {
        std::iter::successors(rel.root().as_ref(), |level| level.parent_root.as_ref()).any(
            |level| {
                let query = &*level.parse;
                query.hasModifyingCTE
                    || ![CmdType::CMD_SELECT, CmdType::CMD_INSERT].contains(&query.commandType)
            },
        )
    }
}

fn guard_table(rel: Rel, table: Oid) {
    // SAFETY: the relation is live, and so is its query's output.
    let (joins, outputs) = unsafe {
        let outputs = items::<pg_sys::TargetEntry>((*rel.root()).processed_tlist).iter();
        (Clause::of_list((*rel.info()).joininfo), outputs.map(|&output| Expr::new((*output).expr)))
    };
    let conditions = rel.restrictions().iter().chain(joins).map(|clause| clause.condition());
    let is_time = |part: Expr| KeyTime::of_extractor(part).is_some();
    let outputs = outputs.filter(|output| !output.is_leaf() && output.contains(&is_time));

    let mut keys = Vec::new();
    for expr in conditions.chain(outputs.map(|output| rel.inherit(output))) {
        for found in keys_read_only_as_times(rel, table, expr) {
            keys.extend((!keys.contains(&found)).then_some(found));
        }
    }
    for (key, layout) in keys {
        add_test(rel, table, key, layout);
    }
}

/// An expression that also names the key itself is taken to allow for former serials.
fn keys_read_only_as_times(rel: Rel, table: Oid, expr: Expr) -> Vec<(Expr, Layout)> {
    let dated = |part: Expr| dated_key(rel, table, part);
    let is_simple = expr.get::<pg_sys::OpExpr>().is_some()
        && expr.arguments().iter().all(|side| side.is_leaf());
    let mut keys = match is_simple {
        true => expr.arguments().iter().copied().chain([expr]).filter_map(dated).collect(),
        false => expr.find_all(&dated),
    };
    if !keys.is_empty() {
        let rest = expr.with(&|part| dated(part).map(|_| Expr::null(part.type_oid())));
        keys.retain(|(key, _)| !rest.contains(&|part| part == key.bare()));
    }
    keys
}

/// The 64-bit key of `rel` whose time `part` reads or tests.
fn dated_key(rel: Rel, table: Oid, part: Expr) -> Option<(Expr, Layout)> {
    let own_column = |key: Expr| {
        key.bare().get::<pg_sys::Var>().filter(|column| rel.has(column)).map(|key| key.varattno)
    };
    let time = if let Some(column) = part.get::<pg_sys::Var>() {
        let may_be_domain = column.vartype.to_u32() >= pg_sys::FirstNormalObjectId;
        ((is_time_type(column.vartype) || may_be_domain) && rel.has(column)).then_some(())?;
        let all = StoredTimeColumn::all_in(table)?;
        all.iter().find(|stored| stored.column == column.varattno)?.reading(rel.place())?.time
    } else if part.mark() == Some(Mark::Between) {
        let key = part.arguments()[0];
        return Some((key, layout_of_column(table, own_column(key)?)?));
    } else {
        KeyTime::of_extractor(part).or_else(|| KeyTime::of_between(part.function()?, part))?
    };
    own_column(time.key).and(Some((time.key, time.layout?.0)))
}

fn add_test(rel: Rel, table: Oid, key: Expr, layout: Layout) -> Option<()> {
    let column = column_in(table, key).filter(|_| key.is_of(i64::TYPE))?;
    let ageless = ageless_keys(table, &column, layout);
    let [first, last] = [*ageless.start(), *ageless.end()].map(Expr::constant);
    let test = call(c"demand_age", &[key, first, last, Expr::constant(column.name().as_str())])?;

    // SAFETY: the test was made for this query. Index scans take their tests from lists of their own.
    unsafe {
        let lacks_key = |&path: &*mut Path| {
            (*path).pathtype == pg_sys::NodeTag::T_IndexOnlyScan && {
                let index = &*(*path.cast::<IndexPath>()).indexinfo;
                (0..index.ncolumns as usize).all(|place| {
                    *index.indexkeys.add(place) != i32::from(column.number())
                        || !*index.canreturn.add(place)
                })
            }
        };
        // A scan that reads only an index would not have the key to test.
        for paths in [(*rel.info()).pathlist, (*rel.info()).partial_pathlist] {
            for &path in items::<Path>(paths).iter().filter(|path| lacks_key(path)) {
                (*path).pathtype = pg_sys::NodeTag::T_IndexScan;
            }
        }

        let test = Clause::new(rel.root(), test, None).passed_by(1.0).tested_last();
        rel.restrict(rel.restrictions().iter().copied().chain([test]));
        for &index in rel.indexes() {
            let own = Clause::of_list((*index).indrestrictinfo).iter().copied();
            (*index).indrestrictinfo = Clause::list(own.chain([test]));
        }
    }
    Some(())
}
