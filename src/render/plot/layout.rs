//! Lays a figure out as plain shapes, in pixels from the top left.

use super::heat::Levels;
use super::panel::Mark;
use super::{Figure, Ink, Key, Panel, Spot, Swatch, Weight, fitted, font, wrapped};

pub struct Scene {
    pub size: [f32; 2],
    pub shapes: Vec<(Shape, Paint)>,
}

pub enum Shape {
    /// Filled as one, so that they have no seams.
    Polygons(Vec<Vec<Spot>>),
    /// Stroked one by one, so that a crowd is darker than a stray.
    Lines {
        lines: Vec<Vec<Spot>>,
        width: f32,
    },
    Dots {
        centres: Vec<Spot>,
        radius: f32,
    },
    Text(Text),
}

pub struct Text {
    pub text: String,
    /// A point of the baseline.
    pub at: Spot,
    pub size: f32,
    pub anchor: Anchor,
    pub upward: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// `0xrrggbb` and an opacity.
#[derive(Clone, Copy)]
pub struct Paint(pub u32, pub f32);

const TEXT: Paint = Paint(0x1f2937, 1.0);
const QUIET: Paint = Paint(0x5b6472, 1.0);
const FRAME: Paint = Paint(0xaab1bb, 1.0);
const GRID: Paint = Paint(0xeceef1, 1.0);
const MARGIN: Paint = Paint(0xf3f4f6, 1.0);

/// The sizes of text.
const TITLE: f32 = 16.0;
const LABEL: f32 = 13.0;
const SMALL: f32 = 11.5;
const BORDER: f32 = 16.0;
/// More points of one group than this are a mass.
const MASS: usize = 1500;

/// The width of text, with some to spare for a viewer that draws it in another font.
fn room(size: f32) -> impl Fn(&str) -> f32 + Copy {
    move |text| font::width(text, size) * 1.04
}

fn rectangle([left, top]: Spot, [right, bottom]: Spot) -> Vec<Spot> {
    let ([left, right], [top, bottom]) = (
        [left.min(right), left.max(right)],
        [top.min(bottom), top.max(bottom)],
    );
    vec![[left, top], [right, top], [right, bottom], [left, bottom]]
}

fn y_ticks(panel: &Panel) -> Vec<(f32, String)> {
    panel
        .y
        .ticks(panel.size[1], |_| (panel.size[1] / 9.0).max(20.0))
}

fn shading(ink: Ink, weight: Weight) -> Paint {
    Paint(
        ink.colour(),
        if weight == Weight::Heavy { 0.24 } else { 0.1 },
    )
}

impl Scene {
    pub fn of(figure: &Figure) -> Self {
        let columns = figure.columns.max(1);
        let labels = figure.panels.iter().flat_map(y_ticks);
        let gutter = 30.0
            + labels
                .map(|(_, label)| room(SMALL)(&label))
                .fold(16.0, f32::max);
        let [width, height] = figure
            .panels
            .first()
            .map_or([776.0, 0.0], |panel| panel.size);
        let pitch = gutter.ceil() + width + 18.0;
        let mut scene = Self {
            size: [BORDER * 2.0 + pitch * columns as f32, 0.0],
            shapes: Vec::new(),
        };
        let (left, mut top) = (BORDER + gutter.ceil(), BORDER);
        let across = scene.size[0] - left - BORDER;
        if !figure.title.is_empty() {
            let title = fitted(&figure.title, across, room(TITLE));
            scene.text(title, [left, top + 14.0], TITLE, Anchor::Start, TEXT);
            top += 28.0;
        }
        for (row, panels) in figure.panels.chunks(columns).enumerate() {
            top += if panels.iter().any(|panel| !panel.title.is_empty()) {
                20.0
            } else {
                0.0
            };
            let mut foot = 30.0;
            for (column, panel) in panels.iter().enumerate() {
                let below = figure.panels.get((row + 1) * columns + column);
                let is_repeated = panel.heat.is_none()
                    && below.is_some_and(|below| below.x.label == panel.x.label);
                let label = if is_repeated { "" } else { &panel.x.label };
                foot = if label.is_empty() { foot } else { 50.0 };
                scene.panel(panel, [left + pitch * column as f32, top], gutter, label);
            }
            top += height + foot;
            for (column, panel) in panels.iter().enumerate() {
                let Some(heat) = &panel.heat else { continue };
                scene.scale(&heat.levels, [left + pitch * column as f32, top], width);
            }
            top += if panels.iter().any(|panel| panel.heat.is_some()) {
                40.0
            } else {
                0.0
            };
        }
        top = scene.legend(&figure.legend, [left, top], across);
        for line in figure
            .notes
            .iter()
            .flat_map(|note| wrapped(note, across, room(SMALL)))
        {
            scene.text(line, [left, top + 14.0], SMALL, Anchor::Start, QUIET);
            top += 17.0;
        }
        scene.size[1] = top + BORDER - 4.0;
        scene
    }

    fn text(&mut self, text: String, at: Spot, size: f32, anchor: Anchor, paint: Paint) {
        if !text.is_empty() {
            self.shapes.push((
                Shape::Text(Text {
                    text,
                    at,
                    size,
                    anchor,
                    upward: false,
                }),
                paint,
            ));
        }
    }

    fn lines(&mut self, lines: Vec<Vec<Spot>>, width: f32, paint: Paint) {
        // A trace of one sample has no length to stroke.
        let (lines, lone): (Vec<_>, Vec<_>) = lines.into_iter().partition(|line| line.len() > 1);
        if !lone.is_empty() {
            self.shapes.push((
                Shape::Dots {
                    centres: lone.concat(),
                    radius: 2.5,
                },
                paint,
            ));
        }
        if !lines.is_empty() {
            self.shapes.push((Shape::Lines { lines, width }, paint));
        }
    }

    fn markers(&mut self, ink: Ink, centres: Vec<Spot>, radius: f32, opacity: f32) {
        let around = |[x, y]: Spot| {
            ink.marker()
                .iter()
                .map(|[dx, dy]| [x + dx * radius, y + dy * radius])
                .collect()
        };
        let shape = match ink.marker() {
            [] => Shape::Dots { centres, radius },
            _ => Shape::Polygons(centres.into_iter().map(around).collect()),
        };
        self.shapes.push((shape, Paint(ink.colour(), opacity)));
    }

    fn panel(&mut self, panel: &Panel, [left, top]: Spot, gutter: f32, x_label: &str) {
        let [width, height] = panel.size;
        let at = |[x, y]: Spot| [left + x * width, top + (1.0 - y) * height];
        let upright = |x: f32| vec![at([x, 0.0]), at([x, 1.0])];
        let level = |y: f32| vec![at([0.0, y]), at([1.0, y])];
        let x_ticks = panel
            .x
            .ticks(width, |label| room(SMALL)(label) + 16.0 + width / 25.0);
        let y_ticks = y_ticks(panel);

        let grid = x_ticks.iter().map(|tick| upright(tick.0));
        self.lines(
            grid.chain(y_ticks.iter().map(|tick| level(tick.0)))
                .collect(),
            1.0,
            GRID,
        );
        let (mut strips, mut frame) = (
            Vec::new(),
            vec![upright(0.0), upright(1.0), level(0.0), level(1.0)],
        );
        for (_, inner, outer) in panel.x.margins() {
            strips.push(rectangle(at([inner, 0.0]), at([outer, 1.0])));
            frame.push(upright(inner));
        }
        for (_, inner, outer) in panel.y.margins() {
            strips.push(rectangle(at([0.0, inner]), at([1.0, outer])));
            frame.push(level(inner));
        }
        self.shapes.push((Shape::Polygons(strips), MARGIN));
        for (colour, region) in panel.heat.iter().flat_map(|heat| heat.regions()) {
            let placed = region
                .into_iter()
                .map(|corners| corners.into_iter().map(at).collect());
            self.shapes
                .push((Shape::Polygons(placed.collect()), Paint(colour, 1.0)));
        }
        self.lines(frame, 1.0, FRAME);
        panel
            .layers
            .iter()
            .for_each(|(ink, mark)| self.mark(*ink, mark, width, &at));

        for (x, label) in x_ticks {
            self.text(
                label,
                [left + x * width, top + height + 16.0],
                SMALL,
                Anchor::Middle,
                QUIET,
            );
        }
        for (y, label) in y_ticks {
            self.text(
                label,
                [left - 6.0, at([0.0, y])[1] + 4.0],
                SMALL,
                Anchor::End,
                QUIET,
            );
        }
        let title = fitted(&panel.title, width, room(LABEL));
        self.text(title, [left, top - 7.0], LABEL, Anchor::Start, TEXT);
        let x_label = fitted(x_label, width, room(LABEL));
        self.text(
            x_label,
            [left + width / 2.0, top + height + 35.0],
            LABEL,
            Anchor::Middle,
            TEXT,
        );
        let text = fitted(&panel.y.label, height + 24.0, room(LABEL));
        let at = [left - gutter + 14.0, top + height / 2.0];
        let y_label = Text {
            text,
            at,
            size: LABEL,
            anchor: Anchor::Middle,
            upward: true,
        };
        self.shapes.push((Shape::Text(y_label), TEXT));
    }

    /// The bar that says what a heat map's colours stand for.
    fn scale(&mut self, levels: &Levels, [left, top]: Spot, width: f32) {
        let (each, labels) = (width / levels.len() as f32, levels.labels());
        for level in 0..levels.len() {
            let patch = rectangle(
                [left + each * level as f32, top],
                [left + width, top + 10.0],
            );
            self.shapes.push((
                Shape::Polygons(vec![patch]),
                Paint(levels.colour(level), 1.0),
            ));
        }
        let widest = labels
            .iter()
            .map(|label| room(SMALL)(label))
            .fold(0.0, f32::max);
        let stride = ((widest + 8.0) / each).ceil() as usize;
        for (edge, label) in labels.into_iter().enumerate().step_by(stride) {
            self.text(
                label,
                [left + each * edge as f32, top + 25.0],
                SMALL,
                Anchor::Middle,
                QUIET,
            );
        }
    }

    fn mark(&mut self, ink: Ink, mark: &Mark, width: f32, at: &impl Fn(Spot) -> Spot) {
        let placed = |spots: &Vec<Spot>| spots.iter().copied().map(at).collect::<Vec<Spot>>();
        let paint = |opacity: f32| Paint(ink.colour(), opacity);
        match mark {
            // In a mass no shape can be made out, and dots are the shortest to write.
            Mark::Points { spots, .. } if spots.len() > MASS => {
                self.shapes.push((
                    Shape::Dots {
                        centres: placed(spots),
                        radius: 2.4,
                    },
                    paint(1.0),
                ));
            }
            Mark::Points { spots, crowd } => {
                let radius = (0.55 * (width / (*crowd as f32).sqrt()).sqrt()).clamp(2.5, 4.0);
                let radius = if ink == Ink::Contrast {
                    radius * 0.6
                } else {
                    radius
                };
                self.markers(ink, placed(spots), radius, 0.85);
            }
            Mark::Lines { lines, weight } => {
                let (width, opacity) = match weight {
                    Weight::Heavy => (1.8, 1.0),
                    Weight::Light => (1.0, (2.0 / (lines.len() as f32).sqrt()).clamp(0.3, 0.55)),
                };
                self.lines(lines.iter().map(placed).collect(), width, paint(opacity));
            }
            Mark::Shade { boxes, weight } => {
                let boxes = boxes
                    .iter()
                    .map(|[low, high]| rectangle(at(*low), at(*high)));
                self.shapes
                    .push((Shape::Polygons(boxes.collect()), shading(ink, *weight)));
            }
            Mark::Band(edges) => {
                let around = edges
                    .iter()
                    .map(|it| it[0])
                    .chain(edges.iter().rev().map(|it| it[1]));
                let outline = Shape::Polygons(vec![around.map(at).collect()]);
                self.shapes.push((outline, shading(ink, Weight::Heavy)));
            }
            Mark::Rule(y) => self.lines(vec![vec![at([0.0, *y]), at([1.0, *y])]], 1.0, paint(1.0)),
            Mark::Outline(edges) => self.lines(edges.iter().map(placed).collect(), 1.2, paint(0.9)),
        }
    }

    /// Keys with details take a row each, and others run on. Gives the height at which they end.
    fn legend(&mut self, keys: &[Key], [left, mut top]: Spot, across: f32) -> f32 {
        const ROW: f32 = 19.0;
        const SWATCH: f32 = 24.0;
        let name = |key: &Key| fitted(&key.name, across / 2.5, room(LABEL));
        let width = |key: &Key| SWATCH + room(LABEL)(&name(key)) + 16.0;
        let (indent, mut x) = (keys.iter().map(width).fold(0.0, f32::max), 0.0);
        for key in keys {
            if x > 0.0 && (x + width(key) > across || !key.detail.is_empty()) {
                (x, top) = (0.0, top + ROW);
            }
            self.swatch(key, [left + x + 8.0, top + 8.5]);
            self.text(
                name(key),
                [left + x + SWATCH, top + 13.0],
                LABEL,
                Anchor::Start,
                TEXT,
            );
            x += width(key);
            if !key.detail.is_empty() {
                for line in wrapped(&key.detail, across - indent, room(LABEL)) {
                    self.text(
                        line,
                        [left + indent, top + 13.0],
                        LABEL,
                        Anchor::Start,
                        QUIET,
                    );
                    top += ROW;
                }
                (x, top) = (0.0, top + 2.0);
            }
        }
        if x > 0.0 { top + ROW } else { top }
    }

    fn swatch(&mut self, key: &Key, [x, y]: Spot) {
        match key.swatch {
            Swatch::Point if key.ink == Ink::Contrast => {
                self.markers(key.ink, vec![[x, y]], 2.5, 1.0)
            }
            Swatch::Point => self.markers(key.ink, vec![[x, y]], 4.5, 1.0),
            Swatch::Line(weight) => {
                let lines = vec![vec![[x - 8.0, y], [x + 8.0, y]]];
                self.mark(key.ink, &Mark::Lines { lines, weight }, 0.0, &|spot| spot);
            }
            Swatch::Shade(weight) => {
                let patch = rectangle([x - 8.0, y - 6.0], [x + 8.0, y + 6.0]);
                self.shapes
                    .push((Shape::Polygons(vec![patch]), shading(key.ink, weight)));
            }
        }
    }
}
