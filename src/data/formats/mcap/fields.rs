//! The fields of a topic, whichever way its messages are encoded.

use std::borrow::Cow;

use super::json::JsonFields;
use super::leaf::{Cell, Leaf};
use super::ros::RosFields;
use super::schema::{Types, Version};
use super::topics::Topic;
use crate::data::error::quoted;

pub enum Fields {
    Ros(RosFields),
    Json(JsonFields),
    /// With the reason.
    Unreadable(String),
}

impl Fields {
    pub fn of(topic: &Topic) -> Self {
        let schema = &topic.schema;
        let version = match (topic.encoding.as_str(), schema.encoding.as_str()) {
            ("json", _) => return Self::Json(JsonFields::default()),
            ("cdr", "ros2msg") => Version::Ros2,
            ("ros1", "ros1msg") => Version::Ros1,
            ("cdr" | "ros1", "") => {
                return Self::Unreadable("it was recorded with no schema".into());
            }
            ("cdr", other) | (other, _) => {
                let problem = format!(
                    "it is in {}, and not `ros2msg`, `ros1msg` or `json`",
                    quoted(other)
                );
                return Self::Unreadable(problem);
            }
        };
        match Types::parse(&schema.name, &schema.definition, version) {
            Ok(types) => Self::Ros(RosFields::new(types)),
            Err(problem) => Self::Unreadable(problem),
        }
    }

    /// Whether only its messages show which fields there are.
    pub fn vary(&self) -> bool {
        match self {
            Self::Ros(fields) => fields.varies(),
            Self::Json(_) => true,
            Self::Unreadable(_) => false,
        }
    }

    pub fn observe(&mut self, message: &[u8]) {
        match self {
            Self::Ros(fields) => fields.observe(message),
            Self::Json(fields) => fields.observe(message),
            Self::Unreadable(_) => {}
        }
    }

    pub fn list(&mut self) -> Vec<Leaf> {
        match self {
            Self::Ros(fields) => fields.list(),
            Self::Json(fields) => fields.list(),
            Self::Unreadable(_) => Vec::new(),
        }
    }

    /// A message in the form that `read` takes. `None` if it is damaged.
    pub fn prepare<'a>(&self, message: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        match self {
            Self::Json(fields) => fields.row(message).map(Cow::Owned),
            _ => Some(message.into()),
        }
    }

    /// `None` if the message is damaged.
    pub fn read<'a>(&'a self, leaf: usize, prepared: &'a [u8]) -> Option<Cell<'a>> {
        match self {
            Self::Ros(fields) => fields.read(leaf, prepared),
            Self::Json(fields) => fields.read(leaf, prepared),
            Self::Unreadable(_) => None,
        }
    }
}
