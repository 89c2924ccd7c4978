//! Which node this session makes IDs for.

use std::ffi::CStr;
use std::net::{IpAddr, Ipv4Addr};

use ids::{Host, Node, Result};
use pgrx::pg_sys::GucSource;

use super::local::Local;
use super::{replication, setting_source, settings, warnings};

static WARNED: Local<bool> = Local::new(false);

/// The node, and where it comes from in the words of `idmint_status.node_source`.
pub fn node() -> Result<(Node, String)> {
    let set = settings::node()?;
    Ok(match set.is_none().then(replication::citus_group).flatten() {
        Some(group) => (Node::Number(group.into()), "citus".into()),
        None => (set.unwrap_or(Node::Number(0)), setting_source::name_of(settings::node_source())),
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

/// The machine that this process runs on.
pub(super) struct Machine;

impl Host for Machine {
    fn name(&self) -> String {
        let mut name = [0u8; 257];
        // SAFETY: the buffer is longer than the length given, so it always ends in a zero.
        unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
        CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into()
    }

    fn addresses(&self) -> Vec<Ipv4Addr> {
        let v4 = |interface: &if_addrs::Interface| match interface.ip() {
            IpAddr::V4(address) => Some(address),
            IpAddr::V6(_) => None,
        };
        if_addrs::get_if_addrs().unwrap_or_default().iter().filter_map(v4).collect()
    }
}
