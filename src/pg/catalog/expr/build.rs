//! Writing expressions. What is passed in gets copied, so no node ends up in two places, except for
//! constants, which nothing changes.

use pgrx::PgBox;
use pgrx::pg_sys::{self, InvalidOid, List, NodeTag, Oid};

use super::super::signature::{Signature, Storage, function_of, padded};
use super::super::tree::{allocate, list_of};
use super::{Expr, Mark};
use crate::pg::fmgr::datum::{Typed, Value};

impl Expr {
    pub fn copy(self) -> Self {
        // SAFETY: it is a live node.
        Self(unsafe { pg_sys::copyObjectImpl(self.0.cast()) }.cast())
    }

    fn own(self) -> Self {
        if self.is_constant() { self } else { self.copy() }
    }

    fn list(elements: &[Self]) -> *mut List {
        list_of(elements.iter().map(|element| element.own().0))
    }

    /// A copy of an expression from the catalog that reads the relation at `place` in a query.
    pub fn at(self, place: pg_sys::Index) -> Self {
        let copy = self.copy();
        // SAFETY: the copy is our own to change.
        unsafe { pg_sys::ChangeVarNodes(copy.0, 1, place as _, 0) };
        copy
    }

    pub fn null(type_oid: Oid) -> Self {
        // SAFETY: every type has NULL.
        unsafe { Self::of_datum(type_oid, None) }
    }

    pub fn constant<T: Typed + Value>(value: T) -> Self {
        // SAFETY: `T` knows its SQL type.
        unsafe { Self::of_datum(T::TYPE, value.into_datum()) }
    }

    /// # Safety
    /// `datum` must be of this type.
    unsafe fn of_datum(type_oid: Oid, datum: Option<pg_sys::Datum>) -> Self {
        let Storage { length, by_value, collation } = Storage::of(type_oid);
        let constant = pg_sys::Const {
            xpr: pg_sys::Expr { type_: NodeTag::T_Const },
            consttype: type_oid,
            consttypmod: -1,
            constcollid: collation,
            constlen: length.into(),
            constvalue: datum.unwrap_or(pg_sys::Datum::null()),
            constisnull: datum.is_none(),
            constbyval: by_value,
            location: -1,
        };
        Self(allocate(constant).cast())
    }

    /// A call of a function, which must take these arguments.
    pub fn call(function: Oid, arguments: &[Self]) -> Self {
        let (result, form) =
            (taking(function, arguments).result, pg_sys::CoercionForm::COERCE_EXPLICIT_CALL);
        // SAFETY: only fills a node, whose types are checked.
        Self(unsafe {
            let arguments = Self::list(arguments);
            pg_sys::makeFuncExpr(function, result, arguments, InvalidOid, InvalidOid, form).cast()
        })
    }

    /// A call of a strict function, or its result if that cannot change.
    /// The server's own folding would start an executor for this.
    pub fn folded_call(function: Oid, arguments: &[Self]) -> Self {
        let value = || Self::evaluate(Signature::of(function).body?, arguments);
        value().unwrap_or_else(|| Self::call(function, arguments))
    }

    /// The result of a strict function, if all its `arguments` are constant.
    fn evaluate(mut body: pg_sys::FmgrInfo, arguments: &[Self]) -> Option<Self> {
        #[repr(C)]
        struct Frame(pg_sys::FunctionCallInfoBaseData, [pg_sys::NullableDatum; 4]);

        let mut frame = Frame(Default::default(), Default::default());
        for (i, argument) in arguments.iter().enumerate() {
            frame.1[i].value = argument.get::<pg_sys::Const>()?.constvalue;
        }
        let result_type = taking(body.fn_oid, arguments).result;
        if arguments.iter().any(|argument| argument.is_null()) {
            return Some(Self::null(result_type));
        }
        // SAFETY: the arguments follow the header, as the function expects, and its errors are caught.
        unsafe {
            body.fn_mcxt = pg_sys::CurrentMemoryContext;
            let code = body.fn_addr.expect("it has a body");
            (frame.0.flinfo, frame.0.nargs) = (&mut body, arguments.len() as _);
            let call = (&raw mut frame).cast();
            let result = pg_sys::ffi::pg_guard_ffi_boundary(|| code(call));
            Some(Self::of_datum(result_type, (!frame.0.isnull).then_some(result)))
        }
    }

    /// A comparison of two values of the operator's type. The `other` is not copied, so it must be new.
    pub fn compare(self, operator: Oid, other: Self, mark: Mark) -> Self {
        let (left, right) = (self.own().0.cast(), other.0.cast());
        // SAFETY: a catalog lookup, and the filling of a node whose types are checked.
        unsafe {
            let function = function_of(operator);
            assert_eq!(taking(function, &[self, other]).result, pg_sys::BOOLOID);
            let node = pg_sys::make_opclause(
                operator,
                pg_sys::BOOLOID,
                false,
                left,
                right,
                InvalidOid,
                InvalidOid,
            );
            let comparison = &mut *node.cast::<pg_sys::OpExpr>();
            (comparison.opfuncid, comparison.location) = (function, mark as _);
            Self(node.cast())
        }
    }

    /// `GREATEST` or `LEAST` of two values of one type that has no collation.
    pub fn extreme(self, op: pg_sys::MinMaxOp::Type, other: Self) -> Self {
        assert!(other.is_of(self.type_oid()));
        // SAFETY: a zeroed node with this tag is valid once it has its type and operands.
        let mut node = unsafe { PgBox::<pg_sys::MinMaxExpr>::alloc_node(NodeTag::T_MinMaxExpr) };
        (node.minmaxtype, node.op) = (self.type_oid(), op);
        (node.args, node.location) = (Self::list(&[self, other]), -1);
        Self(node.into_pg().cast())
    }

    /// The same bits as a value of another type, which must be stored in the same way.
    pub fn relabelled(self, type_oid: Oid) -> Self {
        if self.is_of(type_oid) {
            return self;
        }
        let form = pg_sys::CoercionForm::COERCE_IMPLICIT_CAST;
        // SAFETY: catalog lookups, and the filling of a node whose types are checked.
        Self(unsafe {
            let (from, to) = (Storage::of(self.type_oid()), Storage::of(type_oid));
            assert_eq!((from.length, from.by_value), (to.length, to.by_value));
            pg_sys::applyRelabelType(self.copy().0, type_oid, -1, InvalidOid, form, -1, false)
        })
    }

    /// A condition in the form that the planner expects: no AND in an AND, no OR in an OR, and no
    /// constant in either.
    pub fn flattened(self) -> Self {
        // SAFETY: the function takes any expression whose constants are folded.
        Self(unsafe { pg_sys::canonicalize_qual(self.0.cast(), false) }.cast())
    }

    /// `IS NULL` or `IS NOT NULL`.
    pub fn tested(self, kind: pg_sys::NullTestType::Type, mark: Mark) -> Self {
        // SAFETY: a zeroed node with this tag is valid once it has its operand.
        let mut test = unsafe { PgBox::<pg_sys::NullTest>::alloc_node(NodeTag::T_NullTest) };
        test.arg = self.copy().0.cast();
        (test.nulltesttype, test.location) = (kind, mark as _);
        Self(test.into_pg().cast())
    }

    pub fn all(conditions: &[Self]) -> Self {
        // SAFETY: only fills a node.
        Self(unsafe { pg_sys::make_andclause(Self::list(conditions)) }.cast())
    }

    /// The same for new conditions, which nothing else holds.
    pub fn all_new(conditions: Vec<Self>) -> Self {
        // SAFETY: only fills a node.
        Self(
            unsafe { pg_sys::make_andclause(list_of(conditions.into_iter().map(|one| one.0))) }
                .cast(),
        )
    }

    pub fn any(conditions: &[Self]) -> Self {
        // SAFETY: only fills a node.
        Self(unsafe { pg_sys::make_orclause(Self::list(conditions)) }.cast())
    }
}

/// The `function`, which must take arguments of exactly these types.
fn taking(function: Oid, arguments: &[Expr]) -> Signature {
    let signature = Signature::of(function);
    let given = padded(arguments.iter().map(|argument| argument.type_oid()));
    assert!(given == signature.arguments, "it takes these arguments");
    signature
}
