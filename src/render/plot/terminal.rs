//! A figure as characters. Lines are Braille dots, eight to a cell; a group's points are its symbol.

use unicode_width::UnicodeWidthStr;

use super::heat::Levels;
use super::panel::Mark;
use super::thin::along;
use super::{Figure, Ink, Key, Panel, Spot, Swatch, Weight, fitted, wrapped};

/// A lone Braille dot is faint, so up to this many points take a cell each.
const FEW: usize = 300;

/// A lettered ink is darker, so that two shades differ without colour.
fn shade(ink: Ink) -> char {
    if matches!(ink, Ink::Lettered(_)) {
        '▓'
    } else {
        '░'
    }
}

fn width_of(text: &str) -> f32 {
    text.width() as f32
}

fn cut(text: &str, room: usize) -> String {
    fitted(text, room as f32, width_of)
}

fn painted(text: char, ink: Ink, colour: bool) -> String {
    if colour {
        format!("\x1b[38;5;{}m{text}\x1b[0m", ink.terminal_colour())
    } else {
        text.into()
    }
}

/// A level of a heat map: its colour, or without colour a character that is denser the higher it is.
fn level(levels: &Levels, level: usize, colour: bool) -> String {
    const RAMP: [char; Levels::MOST] = ['·', ':', '-', '=', '+', 'o', '*', '%', '#', '█'];
    // The nearest colour of a terminal's cube, whose six steps on each side are uneven.
    let step = |value: u8| value.saturating_sub(35) / 40;
    let [_, red, green, blue] = levels.colour(level).to_be_bytes().map(step);
    match colour {
        true => format!("\x1b[38;5;{}m█\x1b[0m", 16 + 36 * red + 6 * green + blue),
        false => RAMP[level * (Levels::MOST - 1) / (levels.len() - 1).max(1)].into(),
    }
}

/// Each level between the numbers that bound it, with as many of those as fit.
fn scale(levels: &Levels, room: usize, colour: bool) -> (String, usize) {
    let (labels, last) = (levels.labels(), levels.len());
    let shown = |stride: usize| {
        let is_shown = move |edge: &usize| edge.is_multiple_of(stride) || *edge == last;
        (0..=last).filter(is_shown)
    };
    let length =
        |stride| 2 * last - 2 + shown(stride).map(|at| labels[at].len() + 2).sum::<usize>();
    let stride = (1..last)
        .find(|stride| length(*stride) <= room)
        .unwrap_or(last);
    let part = |edge: usize| {
        let label = shown(stride)
            .find(|at| *at == edge)
            .map(|at| format!(" {} ", labels[at]));
        let patch = (edge < last).then(|| level(levels, edge, colour).repeat(2));
        label.unwrap_or_default() + &patch.unwrap_or_default()
    };
    (
        (0..=last).map(part).collect::<String>().trim().into(),
        length(stride),
    )
}

/// A cell shows its symbol, or else its dots, or else its ground.
#[derive(Clone, Copy, Default)]
struct Cell {
    symbol: Option<(char, Ink)>,
    dots: Option<(u8, Ink)>,
    ground: Option<(char, Ink)>,
}

struct Canvas {
    columns: usize,
    rows: usize,
    cells: Vec<Cell>,
}

/// Which of `count` equal parts a place from 0 to 1 is in.
fn part(place: f32, count: usize) -> usize {
    ((place * count as f32) as usize).min(count - 1)
}

impl Canvas {
    fn of(panel: &Panel, columns: usize, rows: usize) -> Self {
        let mut canvas = Self {
            columns,
            rows,
            cells: vec![Cell::default(); columns * rows],
        };
        for (_, x, _) in panel.x.margins() {
            canvas.cover([[x, 0.0], [x, 1.0]], '┊', Ink::Guide);
        }
        for (_, y, _) in panel.y.margins() {
            canvas.cover([[0.0, y], [1.0, y]], '┈', Ink::Guide);
        }
        // A character for each of many points would leave nothing of a heat map.
        let layers = panel.layers.iter().filter(|(ink, _)| *ink != Ink::Contrast);
        layers.for_each(|(ink, mark)| canvas.mark(*ink, mark));
        canvas
    }

    fn cell(&mut self, [x, y]: Spot) -> &mut Cell {
        &mut self.cells[part(1.0 - y, self.rows) * self.columns + part(x, self.columns)]
    }

    fn dot(&mut self, [x, y]: Spot, ink: Ink) {
        const BITS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
        let bit = BITS[part(1.0 - y, 4 * self.rows) % 4][part(x, 2 * self.columns) % 2];
        let dots = &mut self.cell([x, y]).dots;
        *dots = Some((dots.map_or(0, |(bits, _)| bits) | bit, ink));
    }

    fn cover(&mut self, [low, high]: [Spot; 2], ground: char, ink: Ink) {
        for row in part(1.0 - high[1], self.rows)..=part(1.0 - low[1], self.rows) {
            for column in part(low[0], self.columns)..=part(high[0], self.columns) {
                self.cells[row * self.columns + column].ground = Some((ground, ink));
            }
        }
    }

    fn stroke(&mut self, line: &[Spot], ink: Ink) {
        let counts = [2.0 * self.columns as f32, 4.0 * self.rows as f32];
        let between = line
            .windows(2)
            .flat_map(|pair| along(pair[0], pair[1], counts));
        line.iter()
            .copied()
            .chain(between)
            .for_each(|spot| self.dot(spot, ink));
    }

    fn mark(&mut self, ink: Ink, mark: &Mark) {
        match (mark, ink.symbol()) {
            (Mark::Points { spots, crowd }, symbol) if symbol.is_some() || *crowd <= FEW => {
                let symbol = symbol.unwrap_or('•');
                spots
                    .iter()
                    .for_each(|spot| self.cell(*spot).symbol = Some((symbol, ink)));
            }
            (Mark::Points { spots, .. }, _) => spots.iter().for_each(|spot| self.dot(*spot, ink)),
            (Mark::Lines { lines, weight }, symbol) => {
                lines.iter().for_each(|line| self.stroke(line, ink));
                if let (Some(symbol), Weight::Heavy) = (symbol, weight) {
                    lines.iter().for_each(|line| self.name(line, symbol, ink));
                }
            }
            (Mark::Band(edges), _) => edges
                .iter()
                .for_each(|edge| self.cover(*edge, shade(ink), ink)),
            (Mark::Rule(y), _) => self.cover([[0.0, *y], [1.0, *y]], '┈', ink),
            (Mark::Outline(edges), _) => edges.iter().for_each(|edge| self.stroke(edge, ink)),
            (
                Mark::Shade {
                    boxes,
                    weight: Weight::Heavy,
                },
                _,
            ) => {
                boxes
                    .iter()
                    .for_each(|corners| self.cover(*corners, shade(ink), ink));
            }
            // One shade is all that characters can show under dots.
            (Mark::Shade { .. }, _) => {}
        }
    }

    /// Sets a line's symbol in a few of the cells that it passes, where no other is.
    fn name(&mut self, line: &[Spot], symbol: char, ink: Ink) {
        const APART: f32 = 0.3;
        let counts = [self.columns as f32, self.rows as f32];
        let mut next = f32::INFINITY;
        for spot in line
            .windows(2)
            .rev()
            .flat_map(|pair| along(pair[1], pair[0], counts))
        {
            if spot[0] <= next && self.cell(spot).symbol.is_none() {
                self.cell(spot).symbol = Some((symbol, ink));
                next = spot[0] - APART;
            }
        }
    }

    fn row(&self, panel: &Panel, row: usize, colour: bool) -> String {
        let braille =
            |(bits, ink): (u8, Ink)| Some((char::from_u32(0x2800 + u32::from(bits))?, ink));
        let centre = |index: usize, count: usize| (index as f32 + 0.5) / count as f32;
        let text = |(column, cell): (usize, &Cell)| match (
            cell.symbol.or(cell.dots.and_then(braille)).or(cell.ground),
            &panel.heat,
        ) {
            (Some((character, ink)), _) => painted(character, ink, colour),
            (None, Some(heat)) => {
                let spot = [centre(column, self.columns), 1.0 - centre(row, self.rows)];
                level(&heat.levels, heat.level(spot), colour)
            }
            (None, None) => " ".into(),
        };
        self.cells[row * self.columns..][..self.columns]
            .iter()
            .enumerate()
            .map(text)
            .collect()
    }
}

fn height(panel: &Panel) -> usize {
    ((panel.size[1] / 22.0) as usize).clamp(3, 18)
}

fn y_ticks(panel: &Panel) -> Vec<(f32, String)> {
    let rows = height(panel) as f32;
    panel.y.ticks(rows, |_| (rows / 8.0).max(1.1))
}

/// The lines of a panel, each `width` wide. The first is its title, which may be blank.
fn block(panel: &Panel, gutter: usize, width: usize, colour: bool) -> Vec<String> {
    let (columns, rows) = (width.saturating_sub(gutter + 2).max(8), height(panel));
    let canvas = Canvas::of(panel, columns, rows);
    let line = |indent: usize, text: &str| {
        let text = " ".repeat(indent) + &cut(text, (gutter + 2 + columns) - indent);
        format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
    };
    let mut lines = vec![
        line(gutter + 1, &panel.title),
        line(gutter + 1, &panel.y.label),
    ];
    let y_ticks = y_ticks(panel);
    for row in 0..rows {
        let tick = y_ticks.iter().rfind(|(y, _)| part(1.0 - y, rows) == row);
        let (label, edge) = tick.map_or(("", '│'), |(_, label)| (label, '┤'));
        lines.push(format!(
            "{label:>gutter$} {edge}{}",
            canvas.row(panel, row, colour)
        ));
    }
    let (mut rule, mut labels) = (vec!['─'; columns], vec![' '; columns + 2]);
    // Margins come last, and their names matter most.
    for (x, label) in panel
        .x
        .ticks(columns as f32, |label| width_of(label) + 3.0)
        .iter()
        .rev()
    {
        let Some(last) = labels.len().checked_sub(label.len()) else {
            continue;
        };
        let start = (part(*x, columns) + 2)
            .saturating_sub(label.len() / 2)
            .min(last);
        let around = start.saturating_sub(1)..labels.len().min(start + label.len() + 1);
        if labels[around].iter().all(|character| *character == ' ') {
            labels.splice(start..start + label.len(), label.chars());
            rule[part(*x, columns)] = '┬';
        }
    }
    lines.push(format!("{:gutter$} └{}", "", String::from_iter(rule)));
    lines.push(" ".repeat(gutter) + &String::from_iter(labels));
    lines.push(line(
        gutter + 2 + columns.saturating_sub(panel.x.label.width()) / 2,
        &panel.x.label,
    ));
    if let Some(heat) = &panel.heat {
        let (text, length) = scale(&heat.levels, width, colour);
        let spare = width.saturating_sub(length);
        let indent = spare.min(gutter + 2);
        lines.push(" ".repeat(indent) + &text + &" ".repeat(spare - indent));
    }
    lines
}

fn legend(keys: &[Key], width: usize, colour: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for key in keys {
        let swatch = match key.swatch {
            Swatch::Shade(Weight::Light) => continue,
            Swatch::Point if key.ink == Ink::Contrast => continue,
            Swatch::Shade(Weight::Heavy) => shade(key.ink),
            Swatch::Line(Weight::Light) => '⠒',
            Swatch::Line(Weight::Heavy) => key.ink.symbol().unwrap_or('⠒'),
            Swatch::Point => key.ink.symbol().unwrap_or('•'),
        };
        let text = [&*key.name, &key.detail]
            .into_iter()
            .filter(|text| !text.is_empty());
        let text = wrapped(
            &text.collect::<Vec<_>>().join(": "),
            width as f32 - 3.0,
            width_of,
        );
        let leads = [painted(swatch, key.ink, colour)]
            .into_iter()
            .chain(std::iter::repeat(" ".into()));
        lines.extend(
            leads
                .zip(text)
                .map(|(lead, text)| format!("{lead}  {text}")),
        );
    }
    lines
}

/// The figure in lines of at most `width` characters, or of as few as a panel needs.
pub fn draw(figure: &Figure, width: usize, colour: bool) -> String {
    const GAP: usize = 2;
    let width = width.clamp(20, 140);
    let labels = figure.panels.iter().flat_map(y_ticks);
    let gutter = labels.map(|(_, label)| label.len()).max().unwrap_or(0);
    // A point takes a whole cell, so points need more room than lines do.
    let mut marks = figure.panels.iter().flat_map(|panel| &panel.layers);
    let least = if marks.any(|(_, mark)| matches!(mark, Mark::Points { .. })) {
        28
    } else {
        18
    };
    let least = if figure.panels.iter().any(|panel| panel.heat.is_some()) {
        32
    } else {
        least
    };
    let fits = |columns: usize| columns * (gutter + 2 + least + GAP) <= width + GAP;
    // A grid that does not fit goes into one column, since shorter rows would mix up its rows.
    let columns = Some(figure.columns.max(1))
        .filter(|columns| fits(*columns))
        .unwrap_or(1);
    let each = (width + GAP) / columns - GAP;
    let mut lines = Vec::from_iter((!figure.title.is_empty()).then(|| cut(&figure.title, width)));
    for panels in figure.panels.chunks(columns) {
        let blocks: Vec<Vec<String>> = panels
            .iter()
            .map(|panel| block(panel, gutter, each, colour))
            .collect();
        let untitled = usize::from(panels.iter().all(|panel| panel.title.is_empty()));
        lines.extend((untitled..blocks[0].len()).map(|line| {
            let parts: Vec<&str> = blocks
                .iter()
                .flat_map(|block| block.get(line))
                .map(String::as_str)
                .collect();
            parts.join(&" ".repeat(GAP))
        }));
    }
    lines.extend(legend(&figure.legend, width, colour));
    lines.extend(
        figure
            .notes
            .iter()
            .flat_map(|note| wrapped(note, width as f32, width_of)),
    );
    lines
        .iter()
        .flat_map(|line| [line.trim_end(), "\n"])
        .collect()
}
