//! The format of a topic, as a flat list of fields and their offsets.
//!
//! ```text
//! point:float x;float y;                      path[0].x at 8    path[0].y at 12
//! plan:uint64_t timestamp;point[2] path;      path[1].x at 16   path[1].y at 20
//! ```

use std::collections::HashMap;

use crate::data::error::quoted;
use crate::data::formats::scalar::Scalar;

/// A message gives its size in 16 bits.
const MAX_SIZE: usize = u16::MAX as usize;
const MAX_DEPTH: usize = 16;
const MAX_NAME_BYTES: usize = 1000;
/// For all of a file's topics. Types that hold nothing have no size to stop their nesting.
const MAX_VISITS: usize = 2_000_000;

pub struct Field {
    pub name: String,
    pub offset: usize,
    pub kind: FieldKind,
}

#[derive(Clone, Copy)]
pub enum FieldKind {
    Number(Scalar),
    Text { length: usize },
}

#[derive(Default)]
pub struct Layout {
    /// All but the timestamp and the padding.
    pub fields: Vec<Field>,
    pub timestamp: Option<usize>,
    pub size: usize,
    /// Without the padding at its end, which a message may leave out.
    pub least_size: usize,
}

/// The definitions of a file's types.
#[derive(Default)]
pub struct Formats<'a> {
    definitions: HashMap<&'a str, &'a str>,
    visits: usize,
}

/// `float[3] velocity`, split up.
pub struct Declaration<'a> {
    pub type_name: &'a str,
    pub length: Option<usize>,
    pub name: &'a str,
}

impl<'a> Declaration<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (written, name) = text.trim().split_once(' ')?;
        let (type_name, length) = match written.split_once('[') {
            Some((type_name, rest)) => (type_name, Some(rest.strip_suffix(']')?.parse().ok()?)),
            None => (written, None),
        };
        Some(Self {
            type_name,
            length,
            name: name.trim(),
        })
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match self.type_name {
            "bool" => Some(Scalar::Bool),
            "char" => Some(Scalar::Signed(1)),
            "float" => Some(Scalar::Single),
            "double" => Some(Scalar::Double),
            name => Scalar::integer(name.strip_suffix("_t")?),
        }
    }
}

impl<'a> Formats<'a> {
    /// Takes `name:type field;type field;`. `None` if it is no such text.
    pub fn define(&mut self, message: &'a [u8]) -> Option<()> {
        let (name, fields) = str::from_utf8(message).ok()?.split_once(':')?;
        self.definitions.insert(name, fields.trim_end_matches('\0'));
        Some(())
    }

    /// An error says what is wrong with the format.
    pub fn layout(&mut self, name: &str) -> Result<Layout, String> {
        let mut layout = Layout::default();
        self.flatten(name, "", 0, &mut layout)?;
        Ok(layout)
    }

    fn flatten(
        &mut self,
        name: &str,
        prefix: &str,
        depth: usize,
        layout: &mut Layout,
    ) -> Result<(), String> {
        let definition = *self
            .definitions
            .get(name)
            .ok_or_else(|| format!("the type {} is not defined", quoted(name)))?;
        if depth > MAX_DEPTH || prefix.len() > MAX_NAME_BYTES {
            return Err(format!("the type {} is nested too deeply", quoted(name)));
        }

        for text in definition.split(';') {
            self.visit(layout)?;
            if text.trim().is_empty() {
                continue;
            }
            let field = Declaration::parse(text).filter(|it| it.name.len() <= MAX_NAME_BYTES);
            let field = field.ok_or_else(|| format!("{} is no field", quoted(text)))?;
            self.add(&field, prefix, depth, layout)?;
        }
        self.visit(layout)
    }

    fn add(
        &mut self,
        field: &Declaration,
        prefix: &str,
        depth: usize,
        layout: &mut Layout,
    ) -> Result<(), String> {
        let name = format!("{prefix}{}", field.name);
        let count = field.length.unwrap_or(1).min(MAX_SIZE + 1);

        match field.scalar() {
            Some(scalar) if field.name.starts_with("_padding") => {
                layout.size += count * scalar.size()
            }
            Some(Scalar::Unsigned(8)) if name == "timestamp" && field.length.is_none() => {
                layout.timestamp = Some(layout.size);
                layout.advance(8);
            }
            Some(_) if field.type_name == "char" && field.length.is_some() => {
                layout.push(name, FieldKind::Text { length: count }, count);
            }
            scalar => {
                for index in 0..count {
                    self.visit(layout)?;
                    let element = match field.length {
                        Some(_) => format!("{name}[{index}]"),
                        None => name.clone(),
                    };
                    match scalar {
                        Some(scalar) => {
                            layout.push(element, FieldKind::Number(scalar), scalar.size())
                        }
                        None => {
                            self.flatten(field.type_name, &(element + "."), depth + 1, layout)?
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn visit(&mut self, layout: &Layout) -> Result<(), String> {
        self.visits += 1;
        if self.visits > MAX_VISITS || layout.size > MAX_SIZE {
            return Err("a topic has more fields than a message can hold".into());
        }
        Ok(())
    }
}

impl Layout {
    fn push(&mut self, name: String, kind: FieldKind, size: usize) {
        self.fields.push(Field {
            name,
            offset: self.size,
            kind,
        });
        self.advance(size);
    }

    fn advance(&mut self, size: usize) {
        self.size += size;
        self.least_size = self.size;
    }
}
