//! Reading the server's expression trees.

use pgrx::pg_sys::{self, List, NodeTag, Oid};

/// A kind of node.
pub trait Tagged {
    const TAG: NodeTag;
}

macro_rules! tagged {
    ($($type:ident $tag:ident),+ $(,)?) => {$(
        impl Tagged for pg_sys::$type {
            const TAG: NodeTag = NodeTag::$tag;
        }
    )+};
}
tagged!(
    BoolExpr T_BoolExpr, BooleanTest T_BooleanTest, CoerceToDomain T_CoerceToDomain,
    CoerceToDomainValue T_CoerceToDomainValue,
    CoerceViaIO T_CoerceViaIO, Const T_Const, FromExpr T_FromExpr, FuncExpr T_FuncExpr,
    JoinExpr T_JoinExpr, List T_List, NullTest T_NullTest, OpExpr T_OpExpr, Param T_Param, Query T_Query,
    RelabelType T_RelabelType, SupportRequestSimplify T_SupportRequestSimplify, Var T_Var,
);

/// The node, if it is of kind `T`.
///
/// # Safety
/// `node` must be null or a node that lives, unchanged, for `'a`.
pub unsafe fn node_as<'a, T: Tagged>(node: *const impl Sized) -> Option<&'a T> {
    // SAFETY: every node starts with a tag that says which struct it is.
    unsafe { pgrx::is_a(node.cast_mut().cast(), T::TAG).then(|| &*node.cast()) }
}

/// The elements of a list.
///
/// # Safety
/// `list` must be null, which is the empty list, or hold pointers to `T` and live for `'a`.
pub unsafe fn items<'a, T>(list: *const List) -> &'a [*mut T] {
    // SAFETY: a list's cells are an array of unions as wide as a pointer.
    unsafe {
        list.as_ref().map_or(&[], |list| {
            std::slice::from_raw_parts(list.elements.cast(), list.length as usize)
        })
    }
}

/// The elements of a list of OIDs.
///
/// # Safety
/// `list` must be null or such a list.
pub unsafe fn oids(list: *mut List) -> Vec<Oid> {
    // SAFETY: our caller's promise.
    unsafe {
        let cells = list.as_ref().map(|l| std::slice::from_raw_parts(l.elements, l.length as _));
        cells.unwrap_or_default().iter().map(|cell| cell.oid_value).collect()
    }
}
