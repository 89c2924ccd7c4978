//! Which node this session makes IDs for.

use std::sync::Arc;

use ids::{Error, Node, Result};
use pgrx::pg_sys::GucSource;

use super::watermark::Stored;
use crate::pg::catalog::cache::Cache;
use crate::pg::catalog::replication;
use crate::pg::catalog::rights::run_as;
use crate::pg::fmgr::call::Call;
use crate::pg::local::Local;
use crate::pg::report::{raise, warnings};
use crate::pg::settings;

static WARNED: Local<bool> = Local::new(false);

/// The nodes of this database's publishers. `None` stands for one that did not tell its own.
static PUBLISHERS: Cache<(), Option<Arc<[Option<u32>]>>> = Cache::new();

/// The node, and where it comes from in the words of `idmint_status.node_source`.
pub fn node() -> Result<(Node, String)> {
    let set = settings::node()?;
    Ok(match set.is_none().then(replication::citus_group).flatten() {
        Some(group) => (Node::Number(group.into()), "citus".into()),
        None => (set.unwrap_or(Node::Number(0)), settings::node_source_name()),
    })
}

/// Refuses a node that a publisher has, or may have because nobody chose it.
pub(super) fn refuse_if_shared(number: u32, is_argument: bool, call: Call) {
    let Some(nodes) = PUBLISHERS.get((), || publishers(call)) else { return };
    let has = |node| nodes.contains(&node);
    let is_default = || matches!((settings::node(), replication::citus_group()), (Ok(None), None));
    if has(Some(number)) {
        raise(Error::SharedNode { node: number });
    } else if has(None) && !is_argument && is_default() {
        raise(Error::UnchosenNode);
    }
}

pub(super) fn forget_publishers() {
    PUBLISHERS.forget_all();
}

#[cold]
fn publishers(call: Call) -> Option<Arc<[Option<u32>]>> {
    // Until the extension's SQL has been updated, it has no seal, and has asked no publisher.
    let seal = replication::is_subscriber().then(|| Stored::beside(call).seal())??;
    let listed = run_as(seal.owner, b"SELECT _idmint.publishers_nodes()")?;
    Some(String::from_utf8_lossy(&listed).split(' ').map(|node| node.parse().ok()).collect())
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
        (Ok(None), None) if replication::is_publisher() || replication::is_subscriber() => {
            warnings::unset_node()
        }
        (Ok(Some(_)), Some(_)) if COPIED_BY_CITUS.contains(&settings::node_source()) => {
            warnings::copied_node()
        }
        _ => return,
    };
    WARNED.set(true);
    warning.warn();
}
