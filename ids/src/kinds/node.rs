//! Which writer an ID comes from.

use std::fmt;
use std::net::Ipv4Addr;

use crate::text::syntax::{Parsed, Syntax};
use crate::{Error, Layout, Result};

const SYNTAX: Syntax = Syntax {
    kind: "idmint.node_id",
    form: "Write a number (7), a datacenter and a worker (3:7), hostname, 3:hostname, or private_ip.",
};

/// The machine that the server runs on.
pub trait Host {
    /// Its name, with or without a domain.
    fn name(&self) -> String;
    /// The addresses of its interfaces.
    fn addresses(&self) -> Vec<Ipv4Addr>;
}

/// A node as it is configured. Its number depends on the layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node {
    /// The whole node field.
    Number(i64),
    /// The two parts of the node field.
    Split { datacenter: u32, worker: u32 },
    /// The low 16 bits of an address.
    Address(Ipv4Addr),
}

impl Node {
    /// Reads the setting. Only `private_ip` and `hostname` look at the `host`.
    pub fn parse(input: &[u8], host: &impl Host) -> Result<Self> {
        let number = |text: &str| {
            text.trim().parse().map_err(|_| "a node is a whole number from 0 to 4294967295".into())
        };
        let worker = |text: &str| {
            if text.trim().eq_ignore_ascii_case("hostname") {
                ordinal(&host.name())
            } else {
                number(text)
            }
        };
        SYNTAX.parse(input, |text| {
            Ok(if text.eq_ignore_ascii_case("private_ip") {
                Self::Address(private_address(host).ok_or("this host has no private IPv4 address")?)
            } else if let Some((datacenter, rest)) = text.split_once(':') {
                Self::Split { datacenter: number(datacenter)?, worker: worker(rest)? }
            } else {
                Self::Number(worker(text)?.into())
            })
        })
    }

    /// The value of the node field in `layout`.
    pub fn number_in(self, layout: Layout) -> Result<u32> {
        let fits = |value: u32, bits: u8| value >> bits == 0;
        let number = match self {
            Self::Number(number) => {
                u32::try_from(number).ok().filter(|&number| fits(number, layout.node_bits))
            }
            Self::Split { datacenter, worker } => (fits(datacenter, layout.datacenter_bits())
                && fits(worker, layout.worker_bits))
            .then(|| datacenter << layout.worker_bits | worker),
            // An address that fits a narrower field by luck is refused too: the next may not.
            Self::Address(address) => (layout.node_bits >= 16).then(|| address.to_bits() & 0xffff),
        };
        number.ok_or(Error::NodeDoesNotFit { node: self, layout })
    }
}

/// The number that ends a host's name, up to its first dot.
fn ordinal(name: &str) -> Parsed<u32> {
    let short = name.split('.').next().unwrap_or_default();
    let stem = short.trim_end_matches(|c: char| c.is_ascii_digit());
    let reason = |_| format!("the host's name, \"{short}\", does not end in a number below 2^32");
    short[stem.len()..].parse().map_err(reason)
}

/// A link-local address counts too, as it does for Sony, but only if the host has no other.
fn private_address(host: &impl Host) -> Option<Ipv4Addr> {
    let addresses = host.addresses();
    let first = |test: fn(&Ipv4Addr) -> bool| addresses.iter().copied().find(test);
    first(Ipv4Addr::is_private).or_else(|| first(Ipv4Addr::is_link_local))
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Split { datacenter, worker } => write!(f, "{datacenter}:{worker}"),
            Self::Address(address) => write!(f, "private_ip ({address})"),
        }
    }
}
