//! The characters and colours that stand for inks and for the levels of a heat map.

use crate::render::plot::heat::Levels;
use crate::render::plot::ink::Ink;

/// Without colour, a level is a character that is denser the higher it is.
const RAMP: [char; Levels::MAX] = ['·', ':', '-', '=', '+', 'o', '*', '%', '#', '█'];

#[derive(Clone, Copy)]
pub enum Palette {
    Coloured,
    Plain,
}

impl Palette {
    pub fn paint(self, character: char, ink: Ink) -> String {
        match self {
            Self::Coloured => coloured(character, ink.terminal_colour()),
            Self::Plain => character.into(),
        }
    }

    /// One cell of a heat map.
    pub fn level(self, levels: &Levels, level: usize) -> String {
        match self {
            Self::Coloured => coloured('█', nearest_in_cube(levels.colour(level))),
            Self::Plain => RAMP[level * (RAMP.len() - 1) / (levels.len() - 1).max(1)].into(),
        }
    }
}

/// A lettered ink is darker, so that two shades differ without colour.
pub fn shade(ink: Ink) -> char {
    match ink {
        Ink::Lettered(_) => '▓',
        Ink::Numbered(_) => ink.symbol().unwrap_or('░'),
        _ => '░',
    }
}

fn coloured(character: char, colour: u8) -> String {
    format!("\x1b[38;5;{colour}m{character}\x1b[0m")
}

/// A terminal's colours from 16 on are a cube, with six steps on each side.
fn nearest_in_cube(colour: u32) -> u8 {
    // The steps are 40 apart, but for a longer first one.
    let [_, red, green, blue] = colour.to_be_bytes().map(|it| it.saturating_sub(35) / 40);
    16 + 36 * red + 6 * green + blue
}
