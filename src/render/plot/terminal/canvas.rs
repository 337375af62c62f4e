//! The inside of a panel as a grid of characters.

use super::palette::{Palette, shade};
use crate::render::plot::heat::Heat;
use crate::render::plot::ink::Ink;
use crate::render::plot::mark::{Mark, Spot, Weight};
use crate::render::plot::panel::Panel;
use crate::render::plot::thin::along;

/// A lone Braille dot is faint, so up to this many points take a cell each.
const FEW_POINTS: usize = 300;

/// The share of a panel's width from one symbol on a line to the next.
const SYMBOL_SPACING: f32 = 0.3;

/// The Braille character with no dots, and the bit that adds each dot, row by row from the top.
const BRAILLE: u32 = 0x2800;
const DOT_BITS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

#[derive(Clone, Copy, Default)]
struct Cell {
    symbol: Option<(char, Ink)>,
    dots: Option<(u8, Ink)>,
    ground: Option<(char, Ink)>,
}

impl Cell {
    /// Its symbol, or else its dots, or else its ground.
    fn shown(self) -> Option<(char, Ink)> {
        let dots = self.dots.and_then(|(bits, ink)| {
            let character = char::from_u32(BRAILLE + u32::from(bits))?;
            Some((character, ink))
        });
        self.symbol.or(dots).or(self.ground)
    }
}

pub struct Canvas<'a> {
    columns: usize,
    rows: usize,
    cells: Vec<Cell>,
    heat: Option<&'a Heat>,
}

/// Which of `count` equal parts a place from 0 to 1 is in.
pub fn part(place: f32, count: usize) -> usize {
    // The far edge belongs to the last part.
    ((place * count as f32) as usize).min(count - 1)
}

/// The middle of one of those parts.
fn centre(index: usize, count: usize) -> f32 {
    (index as f32 + 0.5) / count as f32
}

impl<'a> Canvas<'a> {
    pub fn of(panel: &'a Panel, columns: usize, rows: usize) -> Self {
        let mut canvas = Self {
            columns,
            rows,
            cells: vec![Cell::default(); columns * rows],
            heat: panel.heat.as_ref(),
        };

        for margin in panel.x.margins() {
            canvas.cover([[margin.inner, 0.0], [margin.inner, 1.0]], '┊', Ink::Guide);
        }
        for margin in panel.y.margins() {
            canvas.rule(margin.inner, Ink::Guide);
        }
        for (ink, mark) in &panel.layers {
            // A character for each of many points would leave nothing of a heat map.
            if *ink != Ink::Contrast {
                canvas.mark(*ink, mark);
            }
        }
        canvas
    }

    /// One row, counted from the top.
    pub fn row(&self, row: usize, palette: Palette) -> String {
        let cells = &self.cells[row * self.columns..][..self.columns];

        let mut text = String::new();
        for (column, cell) in cells.iter().enumerate() {
            let spot = [centre(column, self.columns), 1.0 - centre(row, self.rows)];
            if let Some((character, ink)) = cell.shown() {
                text += &palette.paint(character, ink);
            } else if let Some(heat) = self.heat
                && let Some(level) = heat.level(spot)
            {
                text += &palette.level(&heat.levels, level);
            } else {
                text.push(' ');
            }
        }
        text
    }

    fn mark(&mut self, ink: Ink, mark: &Mark) {
        match mark {
            Mark::Points { spots, crowd } => self.points(spots, *crowd, ink),
            Mark::Lines { lines, weight } => self.lines(lines, *weight, ink),
            Mark::Outline(edges) => self.lines(edges, Weight::Light, ink),
            Mark::Rule(y) => self.rule(*y, ink),

            // One shade is all that characters can show under dots.
            Mark::Shade { weight, .. } if *weight == Weight::Light => {}
            Mark::Shade { boxes, .. } | Mark::Band(boxes) => {
                for corners in boxes {
                    self.cover(*corners, shade(ink), ink);
                }
            }
        }
    }

    fn points(&mut self, spots: &[Spot], crowd: usize, ink: Ink) {
        let symbol = ink.symbol().or((crowd <= FEW_POINTS).then_some('•'));
        for &spot in spots {
            match symbol {
                Some(symbol) => self.cell(spot).symbol = Some((symbol, ink)),
                None => self.dot(spot, ink),
            }
        }
    }

    fn lines(&mut self, lines: &[Vec<Spot>], weight: Weight, ink: Ink) {
        for line in lines {
            self.stroke(line, ink);
            if weight == Weight::Heavy
                && let Some(symbol) = ink.symbol()
            {
                self.label(line, symbol, ink);
            }
        }
    }

    fn stroke(&mut self, line: &[Spot], ink: Ink) {
        // A line of one vertex has no segment.
        for &spot in line {
            self.dot(spot, ink);
        }

        let dots = [2.0 * self.columns as f32, 4.0 * self.rows as f32];
        for pair in line.windows(2) {
            for spot in along(pair[0], pair[1], dots) {
                self.dot(spot, ink);
            }
        }
    }

    /// Sets a line's symbol in a few of the cells that it passes, where no other is.
    fn label(&mut self, line: &[Spot], symbol: char, ink: Ink) {
        let cells = [self.columns as f32, self.rows as f32];

        // Lines often start together, so the first symbol goes at the far end.
        let mut next = f32::INFINITY;
        for pair in line.windows(2).rev() {
            for spot in along(pair[1], pair[0], cells) {
                if spot[0] <= next && self.cell(spot).symbol.is_none() {
                    self.cell(spot).symbol = Some((symbol, ink));
                    next = spot[0] - SYMBOL_SPACING;
                }
            }
        }
    }

    fn rule(&mut self, y: f32, ink: Ink) {
        self.cover([[0.0, y], [1.0, y]], '┈', ink);
    }

    fn cover(&mut self, [low, high]: [Spot; 2], ground: char, ink: Ink) {
        for row in part(1.0 - high[1], self.rows)..=part(1.0 - low[1], self.rows) {
            for column in part(low[0], self.columns)..=part(high[0], self.columns) {
                self.cells[row * self.columns + column].ground = Some((ground, ink));
            }
        }
    }

    fn dot(&mut self, [x, y]: Spot, ink: Ink) {
        let bit = DOT_BITS[part(1.0 - y, 4 * self.rows) % 4][part(x, 2 * self.columns) % 2];

        // A cell has one colour, which is that of its latest dot.
        let dots = &mut self.cell([x, y]).dots;
        let earlier = dots.map_or(0, |(bits, _)| bits);
        *dots = Some((earlier | bit, ink));
    }

    fn cell(&mut self, [x, y]: Spot) -> &mut Cell {
        // Spots count upward, and rows downward.
        &mut self.cells[part(1.0 - y, self.rows) * self.columns + part(x, self.columns)]
    }
}
