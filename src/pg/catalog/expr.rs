//! Reading expressions. They live in the server's memory until the call or the planning ends.

use std::ffi::c_void;

use pgrx::pg_guard;
use pgrx::pg_sys::{self, BoolExprType, List, Node, Oid};

use super::tree::{Tagged, items, node_as};
use crate::pg::fmgr::datum::{Argument, Typed};

/// Stands in our comparisons for their place in the query's text, which they do not have.
pub(super) const OURS: i32 = -2;

/// A node of an expression.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Expr(pub(super) *mut Node);

impl Expr {
    /// # Safety
    /// `node` must be an expression that outlives every use of the result.
    pub unsafe fn new<T>(node: *mut T) -> Self {
        Self(node.cast())
    }

    /// # Safety
    /// The same goes for the elements of `list`.
    pub unsafe fn of_list<'a>(list: *mut List) -> &'a [Self] {
        // SAFETY: our caller's promise, and this type is a transparent pointer.
        unsafe { &*(std::ptr::from_ref(items::<Node>(list)) as *const [Self]) }
    }

    /// # Safety
    /// The node must not be changed while a reference into it lives.
    pub unsafe fn node(self) -> *mut Node {
        self.0
    }

    /// The node, if it is of kind `T`.
    pub fn get<T: Tagged>(&self) -> Option<&T> {
        // SAFETY: it is a live node.
        unsafe { node_as::<T>(self.0) }
    }

    /// The arguments of a function or operator, or the one operand of a cast or test.
    pub fn arguments(&self) -> &[Self] {
        let list = self.get::<pg_sys::FuncExpr>().map(|call| call.args);
        let list = list.or_else(|| self.get::<pg_sys::OpExpr>().map(|operator| operator.args));
        let one = self.get::<pg_sys::RelabelType>().map(|cast| &cast.arg);
        let one = one.or_else(|| self.get::<pg_sys::CoerceViaIO>().map(|cast| &cast.arg));
        let one = one.or_else(|| self.get::<pg_sys::CoerceToDomain>().map(|cast| &cast.arg));
        let one = one.or_else(|| self.get::<pg_sys::NullTest>().map(|test| &test.arg));
        let one = one.or_else(|| self.get::<pg_sys::BooleanTest>().map(|test| &test.arg));
        // SAFETY: the parts of a live expression are live expressions.
        unsafe {
            match one {
                Some(one) => std::slice::from_ref(&*std::ptr::from_ref(one).cast()),
                None => Self::of_list(list.unwrap_or_default()),
            }
        }
    }

    /// The operands, if it is this AND or OR.
    pub fn operands(&self, operator: BoolExprType::Type) -> Option<&[Self]> {
        let operands = self.get::<pg_sys::BoolExpr>().filter(|all| all.boolop == operator)?.args;
        // SAFETY: the parts of a live expression are live expressions.
        Some(unsafe { Self::of_list(operands) })
    }

    /// What is left without the casts that keep a value's bits.
    pub fn bare(self) -> Self {
        self.get::<pg_sys::RelabelType>().map_or(self, |_| self.arguments()[0].bare())
    }

    pub fn type_oid(self) -> Oid {
        // SAFETY: it is a live expression.
        unsafe { pg_sys::exprType(self.0) }
    }

    pub fn is_of(self, type_oid: Oid) -> bool {
        self.type_oid() == type_oid
    }

    pub fn is_constant(self) -> bool {
        self.get::<pg_sys::Const>().is_some()
    }

    /// Its value, if it is a constant of that type and not NULL.
    pub fn value<T: Typed + for<'a> Argument<'a>>(self) -> Option<T> {
        let constant = self.get::<pg_sys::Const>()?;
        // SAFETY: the datum's type is checked first.
        (constant.consttype == T::TYPE && !constant.constisnull)
            .then(|| unsafe { T::from_datum(constant.constvalue) })
    }

    /// Whether it can be evaluated more or less often than it is written, and nothing changes.
    pub fn is_repeatable(self) -> bool {
        // SAFETY: it is a live expression.
        unsafe { !pg_sys::contain_volatile_functions(self.0) && !pg_sys::contain_subplans(self.0) }
    }

    /// Whether this library has written it.
    pub fn is_ours(self) -> bool {
        self.get::<pg_sys::OpExpr>().is_some_and(|comparison| comparison.location == OURS)
    }

    /// Whether it, or any part of it, passes `test`.
    pub fn contains(self, mut test: &dyn Fn(Self) -> bool) -> bool {
        #[pg_guard]
        unsafe extern "C-unwind" fn visit(node: *mut Node, test: *mut c_void) -> bool {
            // SAFETY: the context is the `test` below, and the walker passes live nodes or null.
            !node.is_null()
                && unsafe {
                    (*test.cast::<&dyn Fn(Expr) -> bool>())(Expr(node))
                        || pg_sys::expression_tree_walker(node, Some(visit), test)
                }
        }
        // SAFETY: `test` outlives the walk. An error in it is caught as one of the server's is.
        unsafe {
            let test = (&raw mut test).cast();
            pg_sys::ffi::pg_guard_ffi_boundary(|| visit(self.0, test))
        }
    }

    /// A copy in which `replace` has changed some parts, each for another of the same type.
    pub fn with(self, mut replace: &dyn Fn(Self) -> Option<Self>) -> Self {
        #[pg_guard]
        unsafe extern "C-unwind" fn visit(node: *mut Node, replace: *mut c_void) -> *mut Node {
            // SAFETY: the context is the `replace` below, and the mutator passes live nodes or null.
            unsafe {
                let new = node.as_mut().and_then(|node| {
                    (*replace.cast::<&dyn Fn(Expr) -> Option<Expr>>())(Expr(node))
                });
                type Mutator = unsafe extern "C-unwind" fn(*mut Node, *mut c_void) -> *mut Node;
                let again: Mutator = visit;
                // Before 16, the header leaves out the callback's arguments.
                #[cfg(any(feature = "pg14", feature = "pg15"))]
                let again =
                    std::mem::transmute::<Mutator, unsafe extern "C-unwind" fn() -> _>(again);
                match new {
                    Some(new) if new.is_of(Expr(node).type_oid()) => new.0,
                    _ => pg_sys::expression_tree_mutator(node, Some(again), replace),
                }
            }
        }
        // SAFETY: as in `contains`.
        unsafe {
            let replace = (&raw mut replace).cast();
            Self(pg_sys::ffi::pg_guard_ffi_boundary(|| visit(self.0, replace)))
        }
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        // SAFETY: both are live nodes.
        unsafe { pg_sys::equal(self.0.cast(), other.0.cast()) }
    }
}

/// An argument of the SQL type `pg_node_tree`, whose values only the server can write.
pub struct Tree(pub Expr);

impl Argument<'_> for Tree {
    unsafe fn from_datum(datum: pg_sys::Datum) -> Self {
        // SAFETY: our caller's promise. The server's walkers refuse a node that is no expression.
        Self(Expr(
            unsafe { pg_sys::stringToNode(pg_sys::text_to_cstring(datum.cast_mut_ptr())) }.cast(),
        ))
    }
}
