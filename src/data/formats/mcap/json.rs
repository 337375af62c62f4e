//! The members of JSON messages as channels. They are those that some message was seen to have.
//!
//! Parsing is slow, so a message is parsed once, into a row with a cell for each channel:
//!
//! ```text
//! {"on": true, "at": [2, 3]}      on, mode, at[0], at[1]      1 ␀ ␀ 2 ␀ 3
//! ```

use std::collections::HashMap;

use serde_json::Value;

use super::leaf::{Cell, Leaf};
use crate::data::channels::ChannelKind;

const MAX_CHANNELS: usize = 10_000;
const MAX_NAME_BYTES: usize = 1000;

#[derive(Default)]
pub struct JsonFields {
    names: Vec<String>,
    kinds: Vec<ChannelKind>,
    positions: HashMap<String, usize>,
}

impl JsonFields {
    /// A message that is damaged says so when one of its members is used.
    pub fn observe(&mut self, message: &[u8]) {
        let value = serde_json::from_slice(message).unwrap_or_default();
        each_leaf(&value, "", &mut |name, value| {
            if self.names.len() < MAX_CHANNELS && !self.positions.contains_key(name) {
                self.positions.insert(name.into(), self.names.len());
                self.names.push(name.into());
                self.kinds.push(match value {
                    Value::Bool(_) => ChannelKind::Bool,
                    Value::String(_) => ChannelKind::Words,
                    _ => ChannelKind::Real,
                });
            }
        });
    }

    pub fn list(&self) -> Vec<Leaf> {
        let leaves = self.names.iter().zip(&self.kinds);
        leaves
            .map(|(name, kind)| Leaf {
                name: name.clone(),
                kind: *kind,
            })
            .collect()
    }

    /// `None` if the message is no JSON.
    pub fn row(&self, message: &[u8]) -> Option<Vec<u8>> {
        let mut cells = vec![String::new(); self.names.len()];
        each_leaf(
            &serde_json::from_slice(message).ok()?,
            "",
            &mut |name, value| {
                if let Some(position) = self.positions.get(name) {
                    cells[*position] = match value {
                        Value::Bool(truth) => u8::from(*truth).to_string(),
                        Value::String(text) => text.replace('\0', " "),
                        number => number.to_string(),
                    };
                }
            },
        );
        Some(cells.join("\0").into_bytes())
    }

    pub fn read<'a>(&self, leaf: usize, row: &'a [u8]) -> Option<Cell<'a>> {
        let cell = row.split(|byte| *byte == 0).nth(leaf)?;
        Some(match self.kinds[leaf] {
            ChannelKind::Words => Cell::Text(cell),
            _ => fast_float2::parse(cell).map_or(Cell::Absent, Cell::Number),
        })
    }
}

fn each_leaf(value: &Value, name: &str, visit: &mut impl FnMut(&str, &Value)) {
    match value {
        _ if name.len() > MAX_NAME_BYTES => {}
        Value::Null => {}
        Value::Object(members) => {
            let dot = if name.is_empty() { "" } else { "." };
            for (key, member) in members {
                each_leaf(member, &format!("{name}{dot}{key}"), visit);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                each_leaf(item, &format!("{name}[{index}]"), visit);
            }
        }
        _ => visit(if name.is_empty() { "value" } else { name }, value),
    }
}
