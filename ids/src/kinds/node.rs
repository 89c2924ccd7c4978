//! Which writer an ID comes from.

use std::fmt;
use std::net::Ipv4Addr;

use crate::text::syntax::Syntax;
use crate::{Error, Layout, Result};

const SYNTAX: Syntax = Syntax {
    kind: "idmint.node_id",
    form: "Write a number (7), a datacenter and a worker (3:7), or private_ip.",
};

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
    /// Reads the setting. Only `private_ip` asks for the host's `addresses`.
    pub fn parse(input: &[u8], addresses: impl FnOnce() -> Vec<Ipv4Addr>) -> Result<Self> {
        let number = |text: &str| {
            text.trim().parse().map_err(|_| "a node is a whole number from 0 to 4294967295")
        };
        SYNTAX.parse(input, |text| {
            Ok(if text.eq_ignore_ascii_case("private_ip") {
                let address = addresses().into_iter().find(Ipv4Addr::is_private);
                Self::Address(address.ok_or("this host has no private IPv4 address")?)
            } else if let Some((datacenter, worker)) = text.split_once(':') {
                Self::Split { datacenter: number(datacenter)?, worker: number(worker)? }
            } else {
                Self::Number(number(text)?.into())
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

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Split { datacenter, worker } => write!(f, "{datacenter}:{worker}"),
            Self::Address(address) => write!(f, "private_ip ({address})"),
        }
    }
}
