//! The fields of a ROS message as channels, such as `pose.position.x` and `ranges[3]`.
//!
//! A variable array is listed as far as the longest that was seen, and has a `length`.

use super::cursor::Cursor;
use super::leaf::{Cell, Leaf};
use super::schema::{Count, Element, Field, Types};
use crate::data::channels::ChannelKind;
use crate::data::formats::scalar::Scalar;

/// The most channels of one array, which keeps clouds of points from swamping the list.
const MAX_ARRAY_CHANNELS: usize = 4096;
/// A longer array of bytes is an image, or other packed data.
const MAX_ARRAY_BYTES: usize = 256;
const MAX_TOPIC_CHANNELS: usize = 50_000;

pub struct RosFields {
    types: Types,
    /// For each field of each type, the most elements that it was seen to have.
    lengths: Vec<Vec<usize>>,
    /// One for each leaf.
    paths: Vec<Vec<Step>>,
}

#[derive(Clone, Copy)]
struct Step {
    /// Among the fields of its type.
    place: usize,
    /// `None` asks for the array's length.
    element: Option<usize>,
}

impl RosFields {
    pub fn new(types: Types) -> Self {
        let lengths = types
            .all
            .iter()
            .map(|fields| fields.iter().map(least_length).collect());
        Self {
            lengths: lengths.collect(),
            types,
            paths: Vec::new(),
        }
    }

    /// Whether its messages may differ in their fields.
    pub fn varies(&self) -> bool {
        self.types
            .all
            .iter()
            .flatten()
            .any(|field| field.count == Count::Variable)
    }

    /// A message that is damaged says so when one of its fields is used.
    pub fn observe(&mut self, message: &[u8]) {
        let root = self.types.root();
        if let Some(mut cursor) = Cursor::new(&self.types, message) {
            cursor.skip_fields(
                root,
                self.types.all[root].len(),
                &mut |message, place, length| {
                    let longest = &mut self.lengths[message][place];
                    *longest = length.max(*longest);
                },
            );
        }
    }

    /// Settles the fields, once the messages have been observed.
    pub fn list(&mut self) -> Vec<Leaf> {
        self.limit_arrays();
        let mut leaves = Vec::new();
        let mut paths = Vec::new();
        self.flatten(self.types.root(), "", &[], &mut leaves, &mut paths);
        self.paths = paths;
        leaves
    }

    /// Leaves out the elements of arrays that are too many, and those that have nothing to list.
    fn limit_arrays(&mut self) {
        let mut totals: Vec<usize> = Vec::new();
        for (fields, lengths) in self.types.all.iter().zip(&mut self.lengths) {
            let mut total = 0;
            for (field, length) in fields.iter().zip(lengths) {
                let each = match field.element {
                    Element::Message(message) => totals[message],
                    Element::Number(Scalar::Unsigned(1) | Scalar::Signed(1))
                        if *length > MAX_ARRAY_BYTES =>
                    {
                        0
                    }
                    Element::WideText => 0,
                    Element::Number(_) | Element::Text => 1,
                };
                let limit = MAX_ARRAY_CHANNELS
                    .checked_div(each)
                    .map_or(0, |it| it.max(1));
                *length = limit.min(*length);
                total += each * *length + usize::from(field.count == Count::Variable);
            }
            totals.push(total.min(MAX_TOPIC_CHANNELS));
        }
    }

    fn flatten(
        &self,
        message: usize,
        prefix: &str,
        path: &[Step],
        leaves: &mut Vec<Leaf>,
        paths: &mut Vec<Vec<Step>>,
    ) {
        for (place, field) in self.types.all[message].iter().enumerate() {
            let length = (field.count == Count::Variable).then_some(None);
            let elements = (0..self.lengths[message][place]).map(Some);

            for element in length.into_iter().chain(elements) {
                if leaves.len() >= MAX_TOPIC_CHANNELS {
                    return;
                }
                let path = [path, &[Step { place, element }]].concat();
                let name = match element {
                    None => format!("{prefix}{}.length", field.name),
                    Some(_) if field.count == Count::One => format!("{prefix}{}", field.name),
                    Some(index) => format!("{prefix}{}[{index}]", field.name),
                };

                let kind = match field.element {
                    _ if element.is_none() => ChannelKind::Real,
                    Element::Number(scalar) => scalar.kind(),
                    Element::Text | Element::WideText => ChannelKind::Words,
                    Element::Message(inner) => {
                        self.flatten(inner, &(name + "."), &path, leaves, paths);
                        continue;
                    }
                };
                leaves.push(Leaf { name, kind });
                paths.push(path);
            }
        }
    }

    /// `None` if the message does not fit its type.
    pub fn read<'a>(&'a self, leaf: usize, message: &'a [u8]) -> Option<Cell<'a>> {
        let mut cursor = Cursor::new(&self.types, message)?;
        let mut current = self.types.root();

        for step in &self.paths[leaf] {
            let field = &self.types.all[current][step.place];
            cursor.skip_fields(current, step.place, &mut ignore)?;
            let count = cursor.count(field)?;
            match step.element {
                None => return Some(Cell::Number(count as f64)),
                Some(index) if index >= count => break,
                Some(index) => cursor.skip_elements(field.element, index, &mut ignore)?,
            }

            match field.element {
                Element::Message(inner) => current = inner,
                Element::Number(scalar) => return cursor.number(scalar).map(Cell::Number),
                Element::Text | Element::WideText => return cursor.text().map(Cell::Text),
            }
        }
        Some(Cell::Absent)
    }
}

fn ignore(_message: usize, _place: usize, _length: usize) {}

fn least_length(field: &Field) -> usize {
    match field.count {
        Count::One => 1,
        Count::Fixed(length) => length,
        Count::Variable => 0,
    }
}
