//! What the encodings of messages have in common.

use crate::data::channels::ChannelKind;

/// A number or a text, somewhere within the messages of a topic.
pub struct Leaf {
    pub name: String,
    pub kind: ChannelKind,
}

/// What one message has there.
pub enum Cell<'a> {
    Number(f64),
    Text(&'a [u8]),
    Absent,
}
