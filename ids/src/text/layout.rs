//! A layout as text: a preset's name, or JSON.

use std::fmt;

use super::syntax::{Parsed, Syntax};
use crate::{Layout, LayoutOptions, PRESETS, Result};

const SYNTAX: Syntax = Syntax {
    kind: "id_layout",
    form: r#"Write a preset's name, or JSON such as {"base": "twitter", "epoch_ms": 1622505600000}."#,
};

impl Layout {
    /// Reads a layout, in any letter case.
    pub fn parse(input: &[u8]) -> Result<Self> {
        let (base, options) = SYNTAX.parse(input, |text| {
            let text = text.to_ascii_lowercase();
            if !text.starts_with('{') {
                return Ok((preset(&text)?, LayoutOptions::default()));
            }
            let options: LayoutOptions = serde_json::from_str(&text).map_err(|e| e.to_string())?;
            Ok((preset(options.base.as_deref().unwrap_or("twitter").trim())?, options))
        })?;
        options.check_epoch_unit()?;
        base.with(&options)
    }
}

fn preset(name: &str) -> Parsed<Layout> {
    let found = PRESETS.iter().find(|(preset, _)| *preset == name).map(|&(_, layout)| layout);
    found.ok_or_else(|| format!("the presets are {}", PRESETS.map(|(name, _)| name).join(", ")))
}

impl fmt::Display for Layout {
    /// A preset's name if it has one. Otherwise JSON with every key, which owes nothing to a base.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match PRESETS.iter().find(|(_, preset)| preset == self) {
            Some((name, _)) => f.write_str(name),
            None => f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?),
        }
    }
}
