//! The machine's name and addresses, from which a node can be taken.

use std::ffi::CStr;
use std::net::{IpAddr, Ipv4Addr};

use ids::Host;

/// The machine that this process runs on.
pub struct Machine;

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
