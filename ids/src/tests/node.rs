use std::net::Ipv4Addr;

use super::*;

impl Host for (&str, &[[u8; 4]]) {
    fn name(&self) -> String {
        self.0.into()
    }

    fn addresses(&self) -> Vec<Ipv4Addr> {
        self.1.iter().map(|&octets| octets.into()).collect()
    }
}

#[test]
fn hostname_is_the_number_that_ends_the_first_label() {
    let node = |setting: &str, name| Node::parse(setting.as_bytes(), &(name, &[][..])).ok();
    assert_eq!(node(" HostName ", "db-12"), Some(Node::Number(12)));
    assert_eq!(node("hostname", "pg16-007.cluster2.local"), Some(Node::Number(7)));
    assert_eq!(node("3: hostname", "db0"), Some(Node::Split { datacenter: 3, worker: 0 }));
    assert_eq!(node("hostname", "hippo-instance1-4xq2-0"), Some(Node::Number(0)));
    assert_eq!(node("hostname", "app-7d9f-x2k47"), Some(Node::Number(47)));
    for name in ["db", "db-1a", "db.7", "", "db-4294967296"] {
        assert_eq!(node("hostname", name), None, "{name}");
    }
    assert_eq!(node("hostname:3", "db-1"), None);
}

#[test]
fn private_ip_takes_a_link_local_address_only_if_there_is_no_other() {
    let (public, link_local, private) = ([8, 8, 1, 1], [169, 254, 1, 2], [10, 0, 2, 1]);
    let node = |addresses: &[[u8; 4]]| {
        Node::parse(b" Private_IP ", &("", addresses))
            .and_then(|n| n.number_in(layout("sonyflake")))
    };
    assert_eq!(node(&[public, link_local]), Ok(256 + 2));
    assert_eq!(node(&[link_local, private, [172, 17, 4, 27]]), Ok(2 * 256 + 1));
    assert!(node(&[public]).is_err());
}
