//! Reading the planner's expressions, behind an interface that is safe while planning lasts.

use std::ffi::c_void;

use pgrx::pg_guard;
use pgrx::pg_sys::{self, BoolExprType, List, Node, Oid};

use crate::pg::tree::{Tagged, items, node_as};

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

    pub fn node(self) -> *mut Node {
        self.0
    }

    /// The node, if it is of kind `T`.
    pub fn get<T: Tagged>(&self) -> Option<&T> {
        // SAFETY: it is a live node.
        unsafe { node_as::<T>(self.0) }.map(|node| &*node)
    }

    /// The arguments of a function or operator, or the one operand of a cast or test.
    pub fn arguments(&self) -> &[Self] {
        let list = self.get::<pg_sys::FuncExpr>().map(|call| call.args);
        let list = list.or_else(|| self.get::<pg_sys::OpExpr>().map(|operator| operator.args));
        let one = self.get::<pg_sys::RelabelType>().map(|cast| &cast.arg);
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
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        // SAFETY: both are live nodes.
        unsafe { pg_sys::equal(self.0.cast(), other.0.cast()) }
    }
}
