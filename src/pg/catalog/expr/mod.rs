//! Reading expressions. They live in the server's memory until the call or the planning ends.

mod build;

use std::cell::RefCell;
use std::ffi::c_void;

#[cfg(any(feature = "pg14", feature = "pg15"))]
use pg_sys::expression_tree_mutator as mutate;
#[cfg(not(any(feature = "pg14", feature = "pg15")))]
use pg_sys::expression_tree_mutator_impl as mutate;
use pgrx::pg_sys::{self, BoolExprType, List, Node, Oid};

use super::tree::{Tagged, items, node_as};
use crate::pg::fmgr::call::guarded;
use crate::pg::fmgr::datum::{Argument, Typed, Whole};

/// Why this library wrote a test. It stands for the place in the query's text, which those lack.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// It is part of what a `_between` means.
    Between = -2,
    /// Another condition implies it.
    Implied = -3,
    /// The same, as the lower or the upper half of an equality.
    EqualFrom = -4,
    EqualTo = -5,
    /// The same, as one bound around the arms of an OR.
    Around = -6,
}

/// A node of an expression.
///
/// It cannot outlive the server's call in which it was made. Only `unsafe` code makes one from a
/// pointer, and only a [`Local`](crate::pg::local::Local) outlives a call, which takes no pointer.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Expr(*mut Node);

impl Expr {
    /// # Safety
    /// `node` must be an expression that lives until the server's call returns.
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

    #[inline]
    pub fn tag(self) -> pg_sys::NodeTag {
        // SAFETY: it is a live node.
        unsafe { (*self.0).type_ }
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
        let list = list.or_else(|| Some(self.get::<pg_sys::ScalarArrayOpExpr>()?.args));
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

    /// The operands of an AND or an OR, or else the one condition.
    pub fn parts(&self, operator: BoolExprType::Type) -> &[Self] {
        self.operands(operator).unwrap_or(std::slice::from_ref(self))
    }

    /// The function that it calls, by name or through an operator.
    pub fn function(self) -> Option<Oid> {
        let function = self.get::<pg_sys::FuncExpr>().map(|call| call.funcid);
        function.or_else(|| Some(self.get::<pg_sys::OpExpr>()?.opfuncid))
    }

    /// The elements of an array that is written out or constant, unless there are more than `most`.
    pub fn elements(self, most: usize) -> Option<Vec<Self>> {
        // SAFETY: the parts of a live expression are live, and the constant's type is checked.
        unsafe {
            if let Some(array) = self.get::<pg_sys::ArrayExpr>() {
                let elements = Self::of_list(array.elements);
                return (!array.multidims && elements.len() <= most).then(|| elements.to_vec());
            }
            let constant = self.get::<pg_sys::Const>().filter(|array| !array.constisnull)?;
            let element = pg_sys::get_element_type(constant.consttype);
            (element != pg_sys::InvalidOid).then_some(())?;
            let array = pg_sys::pg_detoast_datum(constant.constvalue.cast_mut_ptr()).cast();
            let iterator = pg_sys::array_create_iterator(array, 0, std::ptr::null_mut());
            let (length, by_value) = (pg_sys::get_typlen(element), pg_sys::get_typbyval(element));
            let (mut value, mut is_null) = (pg_sys::Datum::null(), false);
            let elements = std::iter::from_fn(|| {
                pg_sys::array_iterate(iterator, &mut value, &mut is_null).then(|| {
                    let (collation, length) = (constant.constcollid, length.into());
                    Self::new(pg_sys::makeConst(
                        element, -1, collation, length, value, is_null, by_value,
                    ))
                })
            });
            Some(elements.take(most + 1).collect::<Vec<_>>()).filter(|all| all.len() <= most)
        }
    }

    /// What is left without the casts that keep a value's bits.
    pub fn bare(self) -> Self {
        self.get::<pg_sys::RelabelType>().map_or(self, |_| self.arguments()[0].bare())
    }

    pub fn type_oid(self) -> Oid {
        let known = self.get::<pg_sys::Const>().map(|constant| constant.consttype);
        let known = known.or_else(|| Some(self.get::<pg_sys::Var>()?.vartype));
        let known = known.or_else(|| Some(self.get::<pg_sys::FuncExpr>()?.funcresulttype));
        let known = known.or_else(|| Some(self.get::<pg_sys::RelabelType>()?.resulttype));
        // SAFETY: it is a live expression.
        known.unwrap_or_else(|| unsafe { pg_sys::exprType(self.0) })
    }

    pub fn is_of(self, type_oid: Oid) -> bool {
        self.type_oid() == type_oid
    }

    pub fn is_constant(self) -> bool {
        self.get::<pg_sys::Const>().is_some()
    }

    /// Whether it is a constant, a column or a parameter.
    pub fn is_leaf(self) -> bool {
        use pg_sys::NodeTag::{T_Const, T_Param, T_Var};
        matches!(self.tag(), T_Const | T_Var | T_Param)
    }

    pub fn is_null(self) -> bool {
        self.get::<pg_sys::Const>().is_some_and(|constant| constant.constisnull)
    }

    /// Its value, if it is a constant of that type and not NULL.
    pub fn value<T: Typed + for<'a> Argument<'a>>(self) -> Option<T> {
        let constant = self.get::<pg_sys::Const>()?;
        // SAFETY: the datum's type is checked first.
        (constant.consttype == T::TYPE && !constant.constisnull)
            .then(|| unsafe { T::from_datum(constant.constvalue) })
    }

    /// Its value, if it is a constant text.
    pub fn text(&self) -> Option<&[u8]> {
        let constant = self.get::<pg_sys::Const>()?;
        // SAFETY: the datum's type is checked first.
        (constant.consttype == pg_sys::TEXTOID && !constant.constisnull)
            .then(|| unsafe { Whole::from_datum(constant.constvalue) }.0)
    }

    /// Whether it can be evaluated more or less often than it is written, and nothing changes.
    pub fn is_repeatable(self) -> bool {
        // SAFETY: it is a live expression.
        unsafe { !pg_sys::contain_volatile_functions(self.0) && !pg_sys::contain_subplans(self.0) }
    }

    /// Whether it reads a column.
    pub fn has_columns(self) -> bool {
        // SAFETY: it is a live expression.
        unsafe { pg_sys::contain_var_clause(self.0) }
    }

    /// Why this library has written it, if it has.
    pub fn mark(self) -> Option<Mark> {
        let location = self.get::<pg_sys::OpExpr>().map(|comparison| comparison.location);
        let location = location.or_else(|| Some(self.get::<pg_sys::NullTest>()?.location))?;
        let marks = [Mark::Between, Mark::Implied, Mark::EqualFrom, Mark::EqualTo, Mark::Around];
        marks.into_iter().find(|&mark| mark as i32 == location)
    }

    /// Whether it, or any part of it, passes `test`.
    pub fn contains(self, mut test: &dyn Fn(Self) -> bool) -> bool {
        unsafe extern "C-unwind" fn visit(node: *mut Node, test: *mut c_void) -> bool {
            // SAFETY: the context is the `test` below, and the walker passes live nodes or null.
            !node.is_null()
                && unsafe {
                    guarded(|| {
                        (*test.cast::<&dyn Fn(Expr) -> bool>())(Expr(node))
                            || pg_sys::expression_tree_walker(node, Some(visit), test)
                    })
                }
        }
        // SAFETY: `test` outlives the walk. An error in it is caught as one of the server's is.
        unsafe {
            let test = (&raw mut test).cast();
            pg_sys::ffi::pg_guard_ffi_boundary(|| visit(self.0, test))
        }
    }

    /// All that `find` gives for it and for its parts.
    pub fn find_all<T>(self, find: &dyn Fn(Self) -> Option<T>) -> Vec<T> {
        let found = RefCell::new(Vec::new());
        self.contains(&|part| {
            found.borrow_mut().extend(find(part));
            false
        });
        found.into_inner()
    }

    /// A copy in which `replace` has changed some parts, each for another of the same type.
    pub fn with(self, mut replace: &dyn Fn(Self) -> Option<Self>) -> Self {
        unsafe extern "C-unwind" fn visit(node: *mut Node, replace: *mut c_void) -> *mut Node {
            // SAFETY: the context is the `replace` below, and the mutator passes live nodes or null.
            unsafe {
                guarded(|| {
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
                        _ => mutate(node, Some(again), replace),
                    }
                })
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
