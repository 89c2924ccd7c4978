//! Getting the planner to inline a SQL function whatever its arguments are.
//!
//! It will not copy a subquery or a costly argument into a body that names it twice. For
//! `_between` a second evaluation costs far less than losing the index, so the arguments are
//! swapped for cheap stand-ins while the planner inlines, and put back afterwards.

use std::ffi::c_void;
use std::mem::transmute;

use pgrx::pg_sys::{self, Node, NodeTag};
use pgrx::{Internal, PgBox, is_a, pg_guard};

/// Answers a request to a planner support function. A null pointer means "nothing to add".
pub fn inline_anyway(request: Internal) -> Internal {
    let request = request.unwrap().map_or(std::ptr::null_mut(), pg_sys::Datum::cast_mut_ptr);
    // SAFETY: the planner passes a request node, whose tag says which kind it is.
    let answer = unsafe {
        if is_a(request, NodeTag::T_SupportRequestSimplify) {
            simplify(&*request.cast())
        } else {
            None
        }
    };
    Some(pg_sys::Datum::from(answer.unwrap_or_default())).into()
}

/// # Safety
/// `request` must come from the planner.
unsafe fn simplify(request: &pg_sys::SupportRequestSimplify) -> Option<*mut Node> {
    // SAFETY: works on a copy of the call, whose arguments are a list of expression nodes.
    unsafe {
        let call = pg_sys::copyObjectImpl(request.fcall.cast()).cast::<pg_sys::FuncExpr>();
        let list = &*(*call).args;
        let mut originals: Vec<*mut Node> = Vec::new();
        for cell in std::slice::from_raw_parts_mut(list.elements, list.length as usize) {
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
    // SAFETY: `originals` is the vector from `simplify`. Before 16, the server's header leaves
    // out the callback's arguments, hence the transmute.
    unsafe {
        if is_a(node, NodeTag::T_Param) && (*node.cast::<pg_sys::Param>()).paramid < 0 {
            let index = -(*node.cast::<pg_sys::Param>()).paramid as usize - 1;
            let originals = &*originals.cast::<Vec<*mut Node>>();
            return pg_sys::copyObjectImpl(originals[index].cast()).cast();
        }
        #[allow(clippy::missing_transmute_annotations)]
        let callback = transmute(put_back as *const ());
        pg_sys::expression_tree_mutator(node, callback, originals)
    }
}
