//! Which node this session makes IDs for.

use ids::{Node, Result};
use pgrx::pg_sys::GucSource;

use crate::pg::catalog::replication;
use crate::pg::local::Local;
use crate::pg::report::warnings;
use crate::pg::settings;

static WARNED: Local<bool> = Local::new(false);

/// The node, and where it comes from in the words of `idmint_status.node_source`.
pub fn node() -> Result<(Node, String)> {
    let set = settings::node()?;
    Ok(match set.is_none().then(replication::citus_group).flatten() {
        Some(group) => (Node::Number(group.into()), "citus".into()),
        None => (set.unwrap_or(Node::Number(0)), settings::node_source_name()),
    })
}

/// Warns, once a session, if other servers are likely to have the same node.
pub(super) fn warn_if_shared() {
    const COPIED_BY_CITUS: [GucSource::Type; 4] = [
        GucSource::PGC_S_GLOBAL,
        GucSource::PGC_S_DATABASE,
        GucSource::PGC_S_USER,
        GucSource::PGC_S_DATABASE_USER,
    ];
    if WARNED.get() {
        return;
    }
    let warning = match (settings::node(), replication::citus_group()) {
        (Ok(None), None) if replication::is_replicated() => warnings::unset_node(),
        (Ok(Some(_)), Some(_)) if COPIED_BY_CITUS.contains(&settings::node_source()) => {
            warnings::copied_node()
        }
        _ => return,
    };
    WARNED.set(true);
    warning.warn();
}
