//! Remembering what the catalog says, until it changes.

use std::collections::BTreeMap;

use pgrx::pg_sys;

use super::expr::Expr;
use crate::pg::local::Local;

/// How often something was forgotten.
static CHANGES: Local<u64> = Local::new(0);

/// Keeps every value that is being loaded just now out of its cache.
pub fn distrust() {
    CHANGES.set(CHANGES.get().wrapping_add(1));
}

/// Values that last for the session, unless its owner drops them.
pub struct Cache<K, V>(Local<BTreeMap<K, V>>);

impl<K: Ord, V: Clone> Cache<K, V> {
    pub const fn new() -> Self {
        Self(Local::new(BTreeMap::new()))
    }

    /// The known value, or else what `load` gives.
    #[inline]
    pub fn get(&self, key: K, load: impl FnOnce() -> V) -> V {
        self.with(|map| map.get(&key).cloned()).unwrap_or_else(|| self.load(key, load))
    }

    /// Any look at the catalog can bring news that outdates what was read before it.
    #[cold]
    fn load(&self, key: K, load: impl FnOnce() -> V) -> V {
        let before = CHANGES.get();
        let value = load();
        if CHANGES.get() == before {
            self.with(|map| map.insert(key, value.clone()));
        }
        value
    }

    pub fn forget(&self, key: &K) {
        distrust();
        self.with(|map| map.remove(key));
    }

    pub fn forget_all(&self) {
        self.forget_where(|_, _| true);
    }

    pub fn forget_where(&self, is_outdated: impl Fn(&K, &V) -> bool) {
        distrust();
        self.with(|map| map.retain(|key, value| !is_outdated(key, value)));
    }

    #[inline]
    fn with<T>(&self, work: impl FnOnce(&mut BTreeMap<K, V>) -> T) -> T {
        // SAFETY: no `work` above can reach a cache, so this is the only reference.
        work(unsafe { &mut *self.0.as_ptr() })
    }
}

/// An expression in memory of its own.
pub struct CachedExpr(Expr, pg_sys::MemoryContext);

// SAFETY: it owns that memory.
unsafe impl Send for CachedExpr {}

// SAFETY: it is only ever copied.
unsafe impl Sync for CachedExpr {}

impl CachedExpr {
    pub fn new(expr: Expr) -> Self {
        // SAFETY: `drop` deletes the context. After an error the server switches back by itself.
        unsafe {
            let (parent, name) = (pg_sys::CacheMemoryContext, c"idmint expression".as_ptr());
            let memory = pg_sys::AllocSetContextCreateInternal(parent, name, 0, 1024, 8192);
            let before = pg_sys::MemoryContextSwitchTo(memory);
            let kept = Self(expr.copy(), memory);
            pg_sys::MemoryContextSwitchTo(before);
            kept
        }
    }

    /// A copy that reads the relation at `place` in a query.
    pub fn at(&self, place: pg_sys::Index) -> Expr {
        self.0.at(place)
    }
}

impl Drop for CachedExpr {
    fn drop(&mut self) {
        // SAFETY: only copies have left the context.
        unsafe { pg_sys::MemoryContextDelete(self.1) }
    }
}
