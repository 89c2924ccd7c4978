//! The warnings and notices of the Rust code, in words.

use ids::UnixMicros;
use pgrx::PgSqlErrorCode::{
    ERRCODE_DATA_CORRUPTED, ERRCODE_SUCCESSFUL_COMPLETION, ERRCODE_WARNING,
};

use super::messages::{Words, date, words};

pub fn far_ahead(time: UnixMicros, now: UnixMicros) -> Words {
    words(
        ERRCODE_WARNING,
        "IDs are running more than a minute ahead of the clock".into(),
        format!("The clock reads {}, and IDs have reached {}.", date(now), date(time)),
        "They stay unique and in order. If the clock is right now and was wrongly ahead before, \
         see idmint_reset_clock().",
    )
}

pub fn unset_node() -> Words {
    words(
        ERRCODE_WARNING,
        "idmint.node_id is not set in a replicated database".into(),
        "The database has a publication or a subscription, and its IDs are those of node 0.".into(),
        "Set idmint.node_id to a different value on each server that writes.",
    )
}

pub fn copied_node() -> Words {
    words(
        ERRCODE_WARNING,
        "idmint.node_id is set for a database or role in a Citus cluster".into(),
        "Citus copies such a setting to every server, and they would repeat each other's IDs."
            .into(),
        "Reset it, so that each server uses its Citus group, or set it in each postgresql.conf.",
    )
}

pub fn damaged_watermark(file: &str) -> Words {
    words(
        ERRCODE_DATA_CORRUPTED,
        format!("file \"{file}\" is damaged"),
        "IDs go on from this database's own watermark, and the file is written anew.".into(),
        "That is normal after restoring a base backup. Otherwise run idmint_check() in each database.",
    )
}

pub fn reach_of_reset() -> Words {
    words(
        ERRCODE_SUCCESSFUL_COMPLETION,
        "the reset does not reach other databases' watermarks, nor standbys' files".into(),
        "One that is still ahead brings the lead back at the next restart or promotion.".into(),
        "Run idmint_reset_clock() in each database, and remove idmint.watermark from each standby.",
    )
}
