//! Variables that belong to one server process.

use std::cell::Cell;
use std::ops::Deref;

/// A `Cell` that can be a `static`. `thread_local!` costs a call per use in a shared library.
///
/// A type that holds a pointer is not `Send`. So nothing in here can point into memory that the
/// server frees after a call, unless an `unsafe impl` says why that is right.
pub struct Local<T>(Cell<T>);

// SAFETY: a PostgreSQL process runs extension code on one thread, and this library starts none.
unsafe impl<T: Send> Sync for Local<T> {}

impl<T> Local<T> {
    pub const fn new(value: T) -> Self {
        Self(Cell::new(value))
    }
}

impl<T> Deref for Local<T> {
    type Target = Cell<T>;

    fn deref(&self) -> &Cell<T> {
        &self.0
    }
}
