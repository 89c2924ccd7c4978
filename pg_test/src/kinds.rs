//! The kinds of ID whose keys rise with time.

use crate::Session;

/// A kind of key.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// The type of its column.
    pub key: &'static str,
    /// What the names of its `_generate`, `_min`, `_max`, `_timestamp` and `_between` start with.
    pub family: &'static str,
}

/// [`define_kinds`] makes the families that the extension does not have.
pub const KINDS: [Kind; 10] = [
    Kind { key: "bigint", family: "snowflake" },
    Kind { key: "snowflake", family: "snowflake" },
    Kind { key: "sonyflake", family: "sonyflake" },
    Kind { key: "bigint", family: "acme" },
    Kind { key: "bigint", family: "eras" },
    Kind { key: "uuid", family: "uuidv7" },
    Kind { key: "objectid", family: "objectid" },
    Kind { key: "ulid", family: "ulid" },
    Kind { key: "uuid", family: "ulid_in_uuid" },
    Kind { key: "user_id", family: "user" },
];

impl Kind {
    /// The time of the column `id`.
    pub fn time(self) -> String {
        format!("{}_timestamp(id)", self.family)
    }

    /// Whether the key's order is not the time's.
    pub fn has_era(self) -> bool {
        self.family == "eras"
    }

    /// Whether its type has values that have no time.
    pub fn has_strays(self) -> bool {
        ["uuidv7", "user"].contains(&self.family)
    }

    /// Whether the extension has its `_between`, and makes partitions for it.
    pub fn is_whole(self) -> bool {
        !["ulid_in_uuid", "user"].contains(&self.family)
    }
}

/// The layout `eras` starts its second era at the time `change`.
pub fn define_kinds(session: &mut Session, change: &str) {
    session.run(&format!(
        "SELECT idmint_define_layout('acme', 'js53'), idmint_define_layout('eras', make_id_layout(
             epoch_ms => extract(epoch FROM {change})::bigint * 1000 - (1::bigint << 39),
             time_bits => 39, node_bits => 12, era => true));
         CREATE DOMAIN user_id AS typeid CHECK (typeid_prefix(VALUE) = 'user')"
    ));
    for (function, result, body) in [
        ("user_min(at timestamptz)", "typeid", "typeid_encode('user', uuidv7_min(at))::typeid"),
        ("user_max(at timestamptz)", "typeid", "typeid_encode('user', uuidv7_max(at))::typeid"),
        ("user_timestamp(id typeid)", "timestamptz", "typeid_timestamp(id)"),
        ("ulid_in_uuid_min(at timestamptz)", "uuid", "ulid_min(at)::uuid"),
        ("ulid_in_uuid_max(at timestamptz)", "uuid", "ulid_max(at)::uuid"),
        ("ulid_in_uuid_timestamp(id uuid)", "timestamptz", "ulid_timestamp(id::ulid)"),
    ] {
        session.run(&format!(
            "CREATE FUNCTION {function} RETURNS {result} IMMUTABLE PARALLEL SAFE RETURN {body}"
        ));
    }
}
