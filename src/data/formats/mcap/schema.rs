//! The definition of a ROS message, followed by those of the types that it uses.
//!
//! ```text
//! Vector3 linear    # in m/s
//! uint8 STOPPED=0
//! ================================================================================
//! MSG: geometry_msgs/Vector3
//! float64 x
//! ```

use std::collections::HashMap;

use crate::data::error::quoted;
use crate::data::formats::scalar::Scalar;

/// This bounds how deeply they nest, too.
const MAX_TYPES: usize = 500;
const MAX_NAME_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Ros1,
    Ros2,
}

pub struct Types {
    pub version: Version,
    /// The fields of each. A type comes after those that it uses, so the message's own is the last.
    pub all: Vec<Vec<Field>>,
}

pub struct Field {
    pub name: String,
    pub element: Element,
    pub count: Count,
}

#[derive(Clone, Copy)]
pub enum Element {
    Number(Scalar),
    Text,
    WideText,
    Message(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    One,
    Fixed(usize),
    /// Each message says.
    Variable,
}

struct Parser<'a> {
    /// By `package/Type`.
    texts: HashMap<String, Vec<&'a str>>,
    parsed: HashMap<String, usize>,
    types: Types,
}

impl Types {
    /// An error says what is wrong with the definition.
    pub fn parse(name: &str, definition: &str, version: Version) -> Result<Self, String> {
        let root = name.replace("/msg/", "/");
        let mut parser = Parser {
            texts: sections(&root, definition),
            parsed: HashMap::new(),
            types: Self {
                version,
                all: Vec::new(),
            },
        };

        if parser.texts.len() > MAX_TYPES {
            return Err(format!("its schema has more than {MAX_TYPES} types"));
        }

        // Writers take these for granted.
        let built_in = [
            ("time", ["uint32 secs", "uint32 nsecs"]),
            ("duration", ["int32 secs", "int32 nsecs"]),
            ("builtin_interfaces/Time", ["int32 sec", "uint32 nanosec"]),
            (
                "builtin_interfaces/Duration",
                ["int32 sec", "uint32 nanosec"],
            ),
        ];
        for (name, lines) in built_in {
            parser.texts.entry(name.into()).or_insert(lines.into());
        }

        parser.message(&root)?;
        Ok(parser.types)
    }

    pub fn root(&self) -> usize {
        self.all.len() - 1
    }

    /// Whether an element takes no bytes, as an empty message does in ROS 1.
    pub fn is_void(&self, element: Element) -> bool {
        self.version == Version::Ros1
            && matches!(element, Element::Message(it) if self.all[it].is_empty())
    }
}

/// The lines of each type, without comments.
fn sections<'a>(root: &str, definition: &'a str) -> HashMap<String, Vec<&'a str>> {
    let mut sections = vec![(root.to_owned(), Vec::new())];
    for line in definition.lines() {
        let line = line.split('#').next().unwrap_or_default().trim();
        if let Some(name) = line.strip_prefix("MSG:") {
            sections.push((name.trim().replace("/msg/", "/"), Vec::new()));
        } else if let Some((_, lines)) = sections.last_mut()
            && !line.is_empty()
            && !line.starts_with('=')
        {
            lines.push(line);
        }
    }
    // Of a type that is given twice, the first counts.
    sections.into_iter().rev().collect()
}

impl Parser<'_> {
    fn message(&mut self, name: &str) -> Result<usize, String> {
        if let Some(known) = self.parsed.get(name) {
            return Ok(*known);
        }
        // Its lines are taken away, so a type that holds itself is not found again.
        let lines = self.texts.remove(name);
        let lines = lines.ok_or_else(|| format!("the type {} is not defined", quoted(name)))?;
        let package = name.split_once('/').map_or("", |(package, _)| package);

        let mut fields = Vec::new();
        for line in lines {
            let field = self.field(line, package)?;
            fields.extend(field.filter(|it| self.takes_bytes(it)));
        }

        self.parsed.insert(name.into(), self.types.all.len());
        self.types.all.push(fields);
        Ok(self.types.root())
    }

    /// With no other fields kept, the work of passing over a message is bounded by its size.
    fn takes_bytes(&self, field: &Field) -> bool {
        match field.count {
            Count::Variable => true,
            Count::Fixed(0) => false,
            Count::One | Count::Fixed(_) => !self.types.is_void(field.element),
        }
    }

    /// `None` for a constant.
    fn field(&mut self, line: &str, package: &str) -> Result<Option<Field>, String> {
        let unreadable = format!("{} is no field", quoted(line));
        let (written, rest) = line.split_once(char::is_whitespace).ok_or(&unreadable)?;
        let rest = rest.trim_start();
        let (name, after) = rest.split_at(rest.find([' ', '\t', '=']).unwrap_or(rest.len()));
        if after.trim_start().starts_with('=') {
            return Ok(None);
        }
        if name.len() > MAX_NAME_BYTES {
            return Err(unreadable);
        }

        let (type_name, count) = match written.split_once('[') {
            None => (written, Count::One),
            Some((type_name, bound)) if bound == "]" || bound.starts_with("<=") => {
                (type_name, Count::Variable)
            }
            Some((type_name, length)) => {
                let length = length.trim_end_matches(']').parse().or(Err(unreadable))?;
                (type_name, Count::Fixed(length))
            }
        };
        Ok(Some(Field {
            name: name.into(),
            element: self.element(type_name, package)?,
            count,
        }))
    }

    fn element(&mut self, type_name: &str, package: &str) -> Result<Element, String> {
        if let Some(integer) = Scalar::integer(type_name) {
            return Ok(Element::Number(integer));
        }

        let name = match type_name.split("<=").next().unwrap_or_default() {
            "bool" => return Ok(Element::Number(Scalar::Bool)),
            "byte" if self.types.version == Version::Ros1 => {
                return Ok(Element::Number(Scalar::Signed(1)));
            }
            "byte" | "char" => return Ok(Element::Number(Scalar::Unsigned(1))),
            "float32" => return Ok(Element::Number(Scalar::Single)),
            "float64" => return Ok(Element::Number(Scalar::Double)),
            "string" => return Ok(Element::Text),
            "wstring" => return Ok(Element::WideText),
            name @ ("time" | "duration") => name.into(),
            name if name.contains('/') => name.replace("/msg/", "/"),
            name => self.in_full(name, package),
        };
        self.message(&name).map(Element::Message)
    }

    fn in_full(&self, name: &str, package: &str) -> String {
        let candidates = [format!("{package}/{name}"), format!("std_msgs/{name}")];
        let mut known = candidates.into_iter();
        let known = known.find(|it| self.texts.contains_key(it) || self.parsed.contains_key(it));
        known.unwrap_or_else(|| name.into())
    }
}
