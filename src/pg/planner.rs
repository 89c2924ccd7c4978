//! Showing the planner the comparisons behind a `_between`, which is a SQL function.
//!
//! The planner inlines such a function, but will not copy a subquery or a costly argument into a
//! body that names it twice. Here a second evaluation costs far less than losing the index, so the
//! arguments are swapped for cheap stand-ins while it inlines, and put back afterwards.

use std::ffi::c_void;
use std::mem::transmute;

use ids::{Layout, UnixMicros};
#[cfg(any(feature = "pg14", feature = "pg15"))]
use pgrx::pg_sys::expression_tree_mutator;
#[cfg(not(any(feature = "pg14", feature = "pg15")))]
use pgrx::pg_sys::expression_tree_mutator_impl as expression_tree_mutator;
use pgrx::pg_sys::{self, Node, NodeTag};
use pgrx::{PgBox, is_a, pg_guard};

use super::datum::{Argument, Internal};

/// What the planner asks a support function.
pub type Request<'call> = Internal<'call, Node>;
/// The expression to use instead of the call. A null pointer means "nothing to add".
pub type Answer = *mut Node;

/// Answers a request about a `_between` function.
pub fn support_between(request: Request) -> Answer {
    let request = &raw mut *request.0;
    // SAFETY: the planner passes a request node, whose tag says which kind it is.
    let answer = unsafe {
        if is_a(request, NodeTag::T_SupportRequestSimplify) {
            let request = &*request.cast::<pg_sys::SupportRequestSimplify>();
            constant_range(request.fcall).or_else(|| inline_anyway(request))
        } else {
            None
        }
    };
    answer.unwrap_or_default()
}

/// The call's arguments, each a pointer to an expression.
unsafe fn arguments<'a>(call: *mut pg_sys::FuncExpr) -> &'a mut [pg_sys::ListCell] {
    // SAFETY: every `_between` has arguments, so the list is not null.
    unsafe { std::slice::from_raw_parts_mut((*(*call).args).elements, (*(*call).args).length as _) }
}

/// The inlined form of a call on a column with a constant range and a layout of one era. Reading
/// the function's body to get there would add a tenth to a short query.
unsafe fn constant_range(call: *mut pg_sys::FuncExpr) -> Option<*mut Node> {
    const GREATER: (u32, u32) = (413, pg_sys::F_INT8GT);
    const AT_MOST: (u32, u32) = (414, pg_sys::F_INT8LE);
    // SAFETY: a constant is read only as the type that the function's declaration gives it. A
    // first argument of type bigint is checked, and such a function takes two times and a layout.
    unsafe {
        let [id, since, until, layout] = arguments(call) else { return None };
        if pg_sys::exprType(id.ptr_value.cast()) != pg_sys::INT8OID {
            return None;
        }
        let constant = |cell: &pg_sys::ListCell| {
            let node = cell.ptr_value.cast::<pg_sys::Const>();
            (is_a(node.cast(), NodeTag::T_Const) && !(*node).constisnull)
                .then(|| (*node).constvalue)
        };
        let layout = Layout::from_datum(constant(layout)?);
        if layout.has_era() || !is_a(id.ptr_value.cast(), NodeTag::T_Var) {
            return None;
        }
        let mut both = std::ptr::null_mut();
        for ((operator, function), time) in
            [(GREATER, constant(since)?), (AT_MOST, constant(until)?)]
        {
            let (bound, none) =
                (layout.last_before(UnixMicros::from_datum(time)), pg_sys::InvalidOid);
            let bound = pg_sys::makeConst(pg_sys::INT8OID, -1, none, 8, bound.into(), false, true);
            let id = pg_sys::copyObjectImpl(id.ptr_value).cast();
            let test = pg_sys::make_opclause(
                operator.into(),
                pg_sys::BOOLOID,
                false,
                id,
                bound.cast(),
                none,
                none,
            );
            (*test.cast::<pg_sys::OpExpr>()).opfuncid = function.into();
            both = pg_sys::lappend(both, test.cast());
        }
        Some(pg_sys::make_andclause(both).cast())
    }
}

unsafe fn inline_anyway(request: &pg_sys::SupportRequestSimplify) -> Option<*mut Node> {
    // SAFETY: works on a copy of the call, whose arguments are a list of expression nodes.
    unsafe {
        let call = pg_sys::copyObjectImpl(request.fcall.cast()).cast::<pg_sys::FuncExpr>();
        let mut originals: Vec<*mut Node> = Vec::new();
        for cell in arguments(call) {
            let argument = cell.ptr_value.cast::<Node>();
            let is_plain =
                [NodeTag::T_Const, NodeTag::T_Var, NodeTag::T_Param].contains(&(*argument).type_);
            if !is_plain && !pg_sys::contain_volatile_functions(argument) {
                originals.push(argument);
                cell.ptr_value = stand_in(argument, originals.len()).cast();
            }
        }
        // The planner asks again about the copy, and then finds nothing left to swap.
        (!originals.is_empty()).then(|| {
            let inlined = pg_sys::eval_const_expressions(request.root, call.cast());
            put_back(inlined, (&raw mut originals).cast())
        })
    }
}

/// A parameter with a negative number, which the server itself never makes.
unsafe fn stand_in(argument: *mut Node, number: usize) -> *mut pg_sys::Param {
    // SAFETY: a zeroed node with this tag is a valid parameter, and `argument` is an expression.
    unsafe {
        let mut param = PgBox::<pg_sys::Param>::alloc_node(NodeTag::T_Param);
        param.paramkind = pg_sys::ParamKind::PARAM_EXEC;
        param.paramid = -(number as i32);
        param.paramtype = pg_sys::exprType(argument);
        param.paramtypmod = -1;
        param.location = -1;
        param.into_pg()
    }
}

#[pg_guard]
unsafe extern "C-unwind" fn put_back(node: *mut Node, originals: *mut c_void) -> *mut Node {
    // SAFETY: `originals` is the vector from `inline_anyway`. Before 16, the server's header leaves
    // out the callback's arguments, hence the transmute.
    unsafe {
        if is_a(node, NodeTag::T_Param) && (*node.cast::<pg_sys::Param>()).paramid < 0 {
            let index = -(*node.cast::<pg_sys::Param>()).paramid as usize - 1;
            let originals = &*originals.cast::<Vec<*mut Node>>();
            return pg_sys::copyObjectImpl(originals[index].cast()).cast();
        }
        #[allow(clippy::missing_transmute_annotations)]
        let callback = transmute(put_back as *const ());
        expression_tree_mutator(node, callback, originals)
    }
}
