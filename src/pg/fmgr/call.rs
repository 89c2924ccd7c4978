//! Letting the server call plain Rust functions.
//!
//! pgrx's `#[pg_extern]` takes only types that pgrx or this crate defines, and ours are in `ids`.
//! So [`export!`] does that job: it reads the arguments, calls the function and stores its result.

use std::any::Any;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use pgrx::PgSqlErrorCode;
use pgrx::pg_sys::panic::CaughtError;
use pgrx::pg_sys::{self, Datum};

use super::datum::{Argument, Value};

/// Gives each function the C symbol `NAME_wrapper`, by which the files in `sql` declare it.
macro_rules! export {
    ($($name:ident),+ $(,)?) => {$(
        const _: () = {
            use pgrx::pg_sys::{Datum, FunctionCallInfo, Pg_finfo_record};

            #[unsafe(export_name = concat!("pg_finfo_", stringify!($name), "_wrapper"))]
            extern "C" fn calling_convention() -> &'static Pg_finfo_record {
                &Pg_finfo_record { api_version: 1 }
            }

            #[unsafe(export_name = concat!(stringify!($name), "_wrapper"))]
            unsafe extern "C-unwind" fn wrapper(call: FunctionCallInfo) -> Datum {
                // SAFETY: the server passes a call whose types are those of the declaration in
                // `sql`, which matches the Rust function's.
                unsafe { $crate::pg::guarded(|| $crate::pg::Function::invoke($name, &call)) }
            }
        };
    )+};
}
pub(crate) use export;

/// Turns a panic in `body` into the server's error. pgrx's guard does the same, but it is never
/// inlined, and it needs memory to pass on an error of the server's.
///
/// # Safety
/// The error leaves by a long jump, so the caller must be a C entry point with nothing to drop.
#[inline(always)]
pub unsafe fn guarded<T>(body: impl FnOnce() -> T) -> T {
    // SAFETY: our caller's promise.
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| unsafe { pass_on(panic) })
}

#[cold]
unsafe fn pass_on(panic: Box<dyn Any + Send>) -> ! {
    unsafe extern "C-unwind" {
        fn pg_re_throw() -> !;
    }
    // SAFETY: the caller has nothing to drop, and the server still holds an error of its own.
    unsafe {
        if code_of_server_error(&*panic).is_none() {
            pgrx::pgrx_extern_c_guard(|| resume_unwind(panic))
        } else {
            drop(panic);
            pg_sys::CurrentMemoryContext = pg_sys::ErrorContext;
            pg_re_throw()
        }
    }
}

/// The SQLSTATE, if a `panic` stands for an error that the server has raised.
pub fn code_of_server_error(panic: &(dyn Any + Send)) -> Option<PgSqlErrorCode> {
    match panic.downcast_ref()? {
        CaughtError::PostgresError(error) => Some(error.sql_error_code()),
        _ => None,
    }
}

/// The call in progress. A function may take it as a parameter, which SQL does not see.
#[derive(Clone, Copy)]
pub struct Call<'call>(pub(super) pg_sys::FunctionCallInfo, PhantomData<&'call ()>);

impl Call<'_> {
    /// The SQL function that is being called.
    pub fn function(self) -> pg_sys::Oid {
        // SAFETY: a call from SQL names its function.
        unsafe { (*(*self.0).flinfo).fn_oid }
    }

    /// What the caller passes beside the arguments: where it takes soft errors, an event, or null.
    pub fn context(self) -> *mut pg_sys::Node {
        // SAFETY: the call is in progress.
        unsafe { (*self.0).context }
    }
}

/// A parameter of an exported function: an argument, one that may be NULL, or the call itself.
pub trait Parameter<'call> {
    /// # Safety
    /// If this takes an argument, the one at `index` must be of the matching SQL type.
    unsafe fn take(call: Call<'call>, index: &mut usize) -> Self;
}

impl<'call> Parameter<'call> for Call<'call> {
    #[inline(always)]
    unsafe fn take(call: Self, _: &mut usize) -> Self {
        call
    }
}

impl<'call, T: Argument<'call>> Parameter<'call> for Option<T> {
    #[inline(always)]
    unsafe fn take(call: Call<'call>, index: &mut usize) -> Self {
        // SAFETY: the call has `nargs` arguments, and our caller vouches for the type of this one.
        unsafe {
            let argument = *(*call.0).args.as_slice((*call.0).nargs as usize).get(*index)?;
            *index += 1;
            (!argument.isnull).then(|| T::from_datum(argument.value))
        }
    }
}

impl<'call, T: Argument<'call>> Parameter<'call> for T {
    #[inline(always)]
    unsafe fn take(call: Call<'call>, index: &mut usize) -> Self {
        // SAFETY: our caller's promise.
        unsafe { <Option<T> as Parameter>::take(call, index) }.expect("the function is STRICT")
    }
}

/// A function that can be exported. `Parameters` is the tuple of its parameters' types.
pub trait Function<'call, Parameters> {
    /// # Safety
    /// `call` must be in progress, with arguments and a result of the matching SQL types.
    unsafe fn invoke(self, call: &'call pg_sys::FunctionCallInfo) -> Datum;
}

/// Implements [`Function`] for this many parameters, and for every lower number.
macro_rules! functions {
    ($($first:ident $($rest:ident)*)?) => {
        impl<'call, Body, Result: Value, $($first: Parameter<'call>, $($rest: Parameter<'call>),*)?>
            Function<'call, ($($first, $($rest),*)?)> for Body
        where
            Body: FnOnce($($first, $($rest),*)?) -> Result,
        {
            #[inline(always)]
            #[allow(unused)]
            unsafe fn invoke(self, call: &'call pg_sys::FunctionCallInfo) -> Datum {
                let (call, index) = (Call(*call, PhantomData), &mut 0);
                // SAFETY: our caller's promise. `call` is borrowed, so no parameter outlives it.
                unsafe {
                    let result = self($($first::take(call, index), $($rest::take(call, index)),*)?);
                    result.into_datum().unwrap_or_else(|| pgrx::pg_return_null(call.0))
                }
            }
        }
        $(functions!($($rest)*);)?
    };
}
functions!(A B C D E F G H I J);
