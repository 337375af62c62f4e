//! Figures, and their drawing as SVG, as PNG and in a terminal. This part knows nothing of logic.
//!
//! A panel thins what it is given to what its pixels can show, so every figure is small. `layout`
//! turns a figure into plain shapes, which `svg` and `png` both draw, so the two files look alike.

mod axis;
mod font;
mod heat;
mod ink;
mod layout;
mod panel;
mod png;
mod result;
mod svg;
mod terminal;
mod thin;

pub use axis::Axis;
pub use heat::Levels;
pub use ink::Ink;
pub use panel::{Panel, Weight};
pub use png::png;
pub use svg::{escaped, svg};
pub use terminal::draw;

#[derive(Clone, Debug, Default)]
pub struct Figure {
    pub title: String,
    /// Row by row. All are of one size.
    pub panels: Vec<Panel>,
    /// The panels in a row, where there is room.
    pub columns: usize,
    pub legend: Vec<Key>,
    pub notes: Vec<String>,
}

/// One entry of a legend.
#[derive(Clone, Debug)]
pub struct Key {
    pub ink: Ink,
    pub swatch: Swatch,
    pub name: String,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Swatch {
    Point,
    Line(Weight),
    Shade(Weight),
}

impl Key {
    pub fn new(ink: Ink, swatch: Swatch, name: impl Into<String>) -> Self {
        Self {
            ink,
            swatch,
            name: name.into(),
            detail: String::new(),
        }
    }
}

/// A place on a panel: from 0 to 1, rightward and upward. In a scene it is pixels, downward.
type Spot = [f32; 2];

/// Text from data, with nothing in it that a terminal would obey or that XML forbids.
fn printable(text: &str) -> String {
    let is_unsafe = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars()
        .map(|c| if is_unsafe(c) { ' ' } else { c })
        .collect()
}

/// Printable text, cut short if it is wider than `room`.
fn fitted(text: &str, room: f32, width: impl Fn(&str) -> f32) -> String {
    const LONGEST: usize = 300;
    let mut kept: String = printable(text).chars().take(LONGEST).collect();
    if width(&kept) > room {
        while width(&kept) + width("…") > room && kept.pop().is_some() {}
        kept.push('…');
    }
    kept
}

/// Lines no wider than `room`. A formula breaks before `and` or `or` where it can.
fn wrapped(text: &str, room: f32, width: impl Fn(&str) -> f32 + Copy) -> Vec<String> {
    const MOST_LINES: usize = 8;
    let text = printable(text)
        .replace(") and ", ")\nand ")
        .replace(") or ", ")\nor ");
    let pieces = text
        .split('\n')
        .flat_map(|clause| match width(clause) > room {
            true => clause.split(' ').collect(),
            false => vec![clause],
        });
    let mut lines: Vec<String> = Vec::new();
    for piece in pieces {
        let is_full = lines.len() == MOST_LINES;
        match lines.last_mut() {
            Some(line) if is_full || width(line) + width(" ") + width(piece) <= room => {
                line.extend([" ", piece]);
            }
            _ => lines.push(piece.into()),
        }
    }
    lines.iter().map(|line| fitted(line, room, width)).collect()
}
