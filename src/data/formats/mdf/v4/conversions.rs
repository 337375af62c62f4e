//! The conversion blocks of version 4, which channels share, and which may lead to others.

use std::collections::HashMap;
use std::sync::Arc;

use crate::data::error::{DataError, quoted};
use crate::data::formats::mdf::blocks::{Block, Blocks, Outcome};
use crate::data::formats::mdf::conversion::{Conversion, Row, Table, Target, points};
use crate::data::formats::mdf::formula::Formula;

const MAX_DEPTH: usize = 8;
/// The links to a name, a unit, a comment and an inverse come before those that a conversion uses.
const FIRST_REFERENCE: usize = 4;

#[derive(Clone)]
pub struct Scaling {
    pub unit: String,
    pub conversion: Arc<Conversion>,
}

/// By their addresses.
#[derive(Default)]
pub struct Conversions(HashMap<u64, Outcome<Scaling>>);

impl Conversions {
    pub fn at(&mut self, blocks: &mut Blocks, address: u64) -> Outcome<Scaling> {
        self.nested(blocks, address, 0)
    }

    fn nested(&mut self, blocks: &mut Blocks, address: u64, depth: usize) -> Outcome<Scaling> {
        if address == 0 {
            return Ok(Scaling {
                unit: String::new(),
                conversion: Conversion::Identity.into(),
            });
        }
        if let Some(known) = self.0.get(&address) {
            return known.clone();
        }
        if depth > MAX_DEPTH {
            return Err(blocks.damaged(address, "its conversions run in a circle"));
        }

        let scaling = blocks.block(address, &["CC"]).and_then(|block| {
            let conversion = self.read(blocks, &block, depth)?.into();
            Ok(Scaling {
                unit: blocks.remark(block.link(1)),
                conversion,
            })
        });
        self.0.entry(address).or_insert(scaling).clone()
    }

    fn read(&mut self, blocks: &mut Blocks, block: &Block, depth: usize) -> Outcome<Conversion> {
        let values = block.floats(24, block.number(6, 2) as usize);
        let references = block.links.get(FIRST_REFERENCE..).unwrap_or_default();
        let mut targets = Vec::new();
        for address in references {
            targets.push(self.target(blocks, *address, depth)?);
        }

        let conversion = match block.number(0, 1) {
            0 => Some(Conversion::Identity),
            1 => values
                .first_chunk()
                .map(|&[offset, factor]| Conversion::Linear { offset, factor }),
            2 => values.first_chunk().copied().map(Conversion::Rational),
            3 => return formula(blocks, block.link(FIRST_REFERENCE)),
            4 => points(&values).map(Conversion::Interpolated),
            5 => points(&values).map(Conversion::Nearest),
            6 => ranges_to_numbers(&values),
            7 => table(values.iter().map(|key| [*key, *key]), targets),
            8 => table(values.as_chunks().0.iter().copied(), targets),
            9 => texts_to_numbers(targets, &values),
            10 => Some(texts_to_texts(targets)),
            11 => Some(bit_fields(&values, targets)),
            _ => None,
        };
        conversion.ok_or_else(|| blocks.damaged(block.address, "this conversion cannot be read"))
    }

    fn target(&mut self, blocks: &mut Blocks, address: u64, depth: usize) -> Outcome<Target> {
        if address != 0 && blocks.header(address)?.id == *b"CC" {
            return Ok(Target::Converted(
                self.nested(blocks, address, depth + 1)?.conversion,
            ));
        }
        blocks.text(address).map(Target::Word)
    }
}

fn formula(blocks: &mut Blocks, address: u64) -> Outcome<Conversion> {
    let text = blocks.text(address)?;
    let problem = format!("the conversion {} cannot be computed", quoted(&text));
    let formula =
        Formula::parse(&text).ok_or_else(|| DataError::new(blocks.reader.name, problem))?;
    Ok(Conversion::Formula(formula))
}

fn ranges_to_numbers(values: &[f64]) -> Option<Conversion> {
    let (rows, rest) = values.as_chunks();
    let rows = rows.iter().map(|&[low, high, number]| Row {
        low,
        high,
        target: Target::Number(number),
    });
    Some(Conversion::Table(Table::new(
        rows.collect(),
        Target::Number(*rest.first()?),
    )))
}

/// The last target is the default.
fn table(ranges: impl Iterator<Item = [f64; 2]>, mut targets: Vec<Target>) -> Option<Conversion> {
    let default = targets.pop()?;
    let rows = ranges
        .zip(targets)
        .map(|([low, high], target)| Row { low, high, target });
    Some(Conversion::Table(Table::new(rows.collect(), default)))
}

fn word(target: Target) -> String {
    match target {
        Target::Word(word) => word,
        Target::Number(_) | Target::Converted(_) => String::new(),
    }
}

fn texts_to_numbers(keys: Vec<Target>, values: &[f64]) -> Option<Conversion> {
    let numbers = values.iter().copied().map(Target::Number);
    Some(Conversion::FromText {
        targets: keys.into_iter().map(word).zip(numbers).collect(),
        default: Some(Target::Number(*values.last()?)),
    })
}

/// Each key is followed by its text. An empty text leaves the key as it is.
fn texts_to_texts(texts: Vec<Target>) -> Conversion {
    let texts: Vec<String> = texts.into_iter().map(word).collect();
    let (pairs, rest) = texts.as_chunks();
    let targets = pairs.iter().map(|[key, text]| {
        let text = if text.is_empty() { key } else { text };
        (key.clone(), Target::Word(text.clone()))
    });
    Conversion::FromText {
        targets: targets.collect(),
        default: rest
            .first()
            .filter(|it| !it.is_empty())
            .cloned()
            .map(Target::Word),
    }
}

/// The masks are integers, in the place where other conversions have floats.
fn bit_fields(masks: &[f64], targets: Vec<Target>) -> Conversion {
    let mut fields = Vec::new();
    for (mask, target) in masks.iter().zip(targets) {
        if let Target::Converted(conversion) = target
            && matches!(*conversion, Conversion::Table(_))
        {
            fields.push((mask.to_bits(), conversion));
        }
    }
    Conversion::Bits(fields)
}
