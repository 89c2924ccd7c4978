//! The planner's expressions, behind an interface that is safe while planning lasts.

use std::ffi::c_void;

use pgrx::pg_sys::{self, BoolExprType, InvalidOid, List, Node, NodeTag, Oid, PlannerInfo};
use pgrx::{PgBox, pg_guard};

use crate::pg::Value;
use crate::pg::tree::{Tagged, items, node_as};

/// Stands in our comparisons for their place in the query's text, which they do not have.
const OURS: i32 = -2;

/// The state of the planning of one query.
#[derive(Clone, Copy)]
pub struct Planner(*mut PlannerInfo);

impl Planner {
    /// # Safety
    /// `root` must be the planner's state, and outlive every use of the result.
    pub unsafe fn new(root: *mut PlannerInfo) -> Self {
        Self(root)
    }

    /// `expr` with its constants folded, and SQL functions inlined.
    pub fn fold(self, expr: Expr) -> Expr {
        // SAFETY: the function takes any expression of this query.
        Expr(unsafe { pg_sys::eval_const_expressions(self.0, expr.0) })
    }

    /// The conditions in the query's WHERE.
    pub fn filters(self) -> Vec<Expr> {
        // SAFETY: by the time of the hook, the conditions are a list.
        unsafe { Expr::of_list((*(*(*self.0).parse).jointree).quals.cast()) }.to_vec()
    }

    /// Has the plan made anew when this type changes.
    pub fn depend_on_type(self, type_oid: Oid) {
        // SAFETY: only adds to a list of the state's.
        unsafe { pg_sys::record_plan_type_dependency(self.0, type_oid) }
    }

    /// Whether `expr` reads the relation at `place`, and whether it reads any other.
    pub fn reads(self, expr: Expr, place: pg_sys::Index) -> (bool, bool) {
        // SAFETY: both take any expression of this query. The set is our own.
        unsafe {
            let mut places = pg_sys::pull_varnos(self.0, expr.0);
            // From PostgreSQL 16 on, the outer joins that can make a column NULL are in it too.
            #[cfg(not(any(feature = "pg14", feature = "pg15")))]
            {
                let rtable = (*(*self.0).parse).rtable;
                for (i, &mut entry) in items::<pg_sys::RangeTblEntry>(rtable).iter_mut().enumerate()
                {
                    if (*entry).rtekind == pg_sys::RTEKind::RTE_JOIN {
                        places = pg_sys::bms_del_member(places, i as i32 + 1);
                    }
                }
            }
            let own = pg_sys::bms_is_member(place as _, places);
            places = pg_sys::bms_del_member(places, place as _);
            (own, pg_sys::bms_num_members(places) > 0)
        }
    }
}

/// A node of an expression.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Expr(*mut Node);

/// Reading.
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

/// Writing. What is passed in gets copied, so no node ends up in two places.
impl Expr {
    pub fn copy(self) -> Self {
        // SAFETY: it is a live node.
        Self(unsafe { pg_sys::copyObjectImpl(self.0.cast()) }.cast())
    }

    pub fn list(elements: &[Self]) -> *mut List {
        // SAFETY: a null pointer is the empty list.
        let append = |list, next: &Self| unsafe { pg_sys::lappend(list, next.copy().0.cast()) };
        elements.iter().fold(std::ptr::null_mut(), append)
    }

    /// A constant of the SQL type that matches `value`.
    pub fn constant(type_oid: Oid, value: impl Value) -> Self {
        // SAFETY: the node is complete once it has its value.
        unsafe {
            let constant = pg_sys::makeNullConst(type_oid, -1, pg_sys::get_typcollation(type_oid));
            if let Some(datum) = value.into_datum() {
                ((*constant).constvalue, (*constant).constisnull) = (datum, false);
            }
            Self(constant.cast())
        }
    }

    /// A call of a function that takes these arguments.
    pub fn call(function: Oid, arguments: &[Self]) -> Self {
        let (arguments, form) = (Self::list(arguments), pg_sys::CoercionForm::COERCE_EXPLICIT_CALL);
        // SAFETY: a catalog lookup, and the filling of a node.
        unsafe {
            let result = pg_sys::get_func_rettype(function);
            Self(
                pg_sys::makeFuncExpr(function, result, arguments, InvalidOid, InvalidOid, form)
                    .cast(),
            )
        }
    }

    /// The same for a strict, immutable function of up to four arguments, or its result if they are
    /// constant. `None` stands for NULL. The server's own folding would start an executor for this.
    pub fn folded_call(function: Oid, arguments: &[Self]) -> Option<Self> {
        #[repr(C)]
        struct Frame(pg_sys::FunctionCallInfoBaseData, [pg_sys::NullableDatum; 4]);

        let (mut info, mut frame) =
            (pg_sys::FmgrInfo::default(), Frame(Default::default(), Default::default()));
        for (i, argument) in arguments.iter().enumerate() {
            let Some(constant) = argument.get::<pg_sys::Const>() else {
                return Some(Self::call(function, arguments));
            };
            frame.1[i].value = (!constant.constisnull).then_some(constant.constvalue)?;
        }
        (frame.0.flinfo, frame.0.nargs) = (&mut info, arguments.len() as _);
        // SAFETY: the arguments follow the header, as the function expects, and its errors are caught.
        unsafe {
            pg_sys::fmgr_info(function, frame.0.flinfo);
            let (body, call) = ((*frame.0.flinfo).fn_addr?, (&raw mut frame).cast());
            let result = pg_sys::ffi::pg_guard_ffi_boundary(|| body(call));
            (!frame.0.isnull).then(|| Self::constant(pg_sys::get_func_rettype(function), result))
        }
    }

    /// A comparison of two values of the operator's type.
    pub fn compare(self, operator: Oid, other: Self) -> Self {
        let (left, right) = (self.copy().0.cast(), other.copy().0.cast());
        // SAFETY: only fills a node, which is an OpExpr.
        unsafe {
            let node = pg_sys::make_opclause(
                operator,
                pg_sys::BOOLOID,
                false,
                left,
                right,
                InvalidOid,
                InvalidOid,
            );
            (*node.cast::<pg_sys::OpExpr>()).location = OURS;
            Self(node.cast())
        }
    }

    /// The same bits as a value of another type.
    pub fn relabelled(self, type_oid: Oid) -> Self {
        let form = pg_sys::CoercionForm::COERCE_IMPLICIT_CAST;
        // SAFETY: only fills a node.
        Self(unsafe {
            pg_sys::applyRelabelType(self.copy().0, type_oid, -1, InvalidOid, form, -1, false)
        })
    }

    /// A condition in the form that the planner expects: no AND in an AND, no OR in an OR, and no
    /// constant in either.
    pub fn flattened(self) -> Self {
        // SAFETY: the function takes any expression whose constants are folded.
        Self(unsafe { pg_sys::canonicalize_qual(self.0.cast(), false) }.cast())
    }

    pub fn is_not_null(self) -> Self {
        // SAFETY: a zeroed node with this tag is valid once it has its operand.
        let mut test = unsafe { PgBox::<pg_sys::NullTest>::alloc_node(NodeTag::T_NullTest) };
        test.arg = self.copy().0.cast();
        (test.nulltesttype, test.location) = (pg_sys::NullTestType::IS_NOT_NULL, -1);
        Self(test.into_pg().cast())
    }

    pub fn all(conditions: &[Self]) -> Self {
        // SAFETY: only fills a node.
        Self(unsafe { pg_sys::make_andclause(Self::list(conditions)) }.cast())
    }

    pub fn any(conditions: &[Self]) -> Self {
        // SAFETY: only fills a node.
        Self(unsafe { pg_sys::make_orclause(Self::list(conditions)) }.cast())
    }
}
