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
    ArrayExpr T_ArrayExpr, BoolExpr T_BoolExpr, BooleanTest T_BooleanTest, CoerceToDomain T_CoerceToDomain,
    CoerceToDomainValue T_CoerceToDomainValue,
    CoerceViaIO T_CoerceViaIO, Const T_Const, FromExpr T_FromExpr, FuncExpr T_FuncExpr,
    JoinExpr T_JoinExpr, List T_List, NullTest T_NullTest, OpExpr T_OpExpr, Param T_Param, Query T_Query,
    RangeTblRef T_RangeTblRef, RelabelType T_RelabelType, RowCompareExpr T_RowCompareExpr,
    AlterFunctionStmt T_AlterFunctionStmt, AlterTableStmt T_AlterTableStmt, ColumnDef T_ColumnDef,
    CreateFunctionStmt T_CreateFunctionStmt, CreateStmt T_CreateStmt, EventTriggerData T_EventTriggerData,
    SupportRequestSelectivity T_SupportRequestSelectivity, TypeCast T_TypeCast,
    ScalarArrayOpExpr T_ScalarArrayOpExpr, SupportRequestSimplify T_SupportRequestSimplify, Var T_Var,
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

/// A new list of these.
pub fn list_of<T>(elements: impl IntoIterator<Item = *mut T>) -> *mut List {
    // SAFETY: a null pointer is the empty list, and the elements are not read.
    let append = |list, next: *mut T| unsafe { pg_sys::lappend(list, next.cast()) };
    elements.into_iter().fold(std::ptr::null_mut(), append)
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

/// Moves a value into the server's current memory.
pub fn allocate<T: Copy>(value: T) -> *mut T {
    // SAFETY: the block is of this size, and aligned for any of the server's structs.
    unsafe {
        let block = pg_sys::palloc(size_of::<T>()).cast::<T>();
        block.write(value);
        block
    }
}

/// A copy of an array in the server's current memory, with one more element at a `place`.
///
/// # Safety
/// `array` must have `length` elements, and `place` must not be past them.
pub unsafe fn inserted<T: Copy>(array: *const T, length: usize, place: usize, new: T) -> *mut T {
    // SAFETY: our caller's promise, and the block has room for all.
    unsafe {
        let block = pg_sys::palloc(size_of::<T>() * (length + 1)).cast::<T>();
        block.copy_from(array, place);
        block.add(place).write(new);
        block.add(place + 1).copy_from(array.add(place), length - place);
        block
    }
}
