//! A figure as PNG, at twice the size of the SVG so that it is sharp on any screen.

use std::io;

use tiny_skia::{Color, FillRule, LineCap, LineJoin, PathBuilder, Pixmap, Stroke, Transform};

use super::layout::{Anchor, Paint, Scene, Shape, Text};
use super::{Figure, Spot, font};

const SCALE: f32 = 2.0;

/// Hands a glyph's outline from the font to a path.
struct Outline(PathBuilder);

impl ttf_parser::OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}

fn path<'a>(parts: impl IntoIterator<Item = &'a [Spot]>) -> Option<tiny_skia::Path> {
    let mut path = PathBuilder::new();
    for (index, [x, y]) in parts.into_iter().flat_map(|part| part.iter().enumerate()) {
        if index == 0 {
            path.move_to(*x, *y)
        } else {
            path.line_to(*x, *y)
        }
    }
    path.finish()
}

fn paint(pixmap: &mut Pixmap, shape: &Shape, Paint(colour, opacity): Paint) {
    let ([_, red, green, blue], mut paint) = (colour.to_be_bytes(), tiny_skia::Paint::default());
    paint.set_color_rgba8(red, green, blue, (opacity * 255.0) as u8);
    let page = Transform::from_scale(SCALE, SCALE);
    let mut fill = |path: Option<tiny_skia::Path>, transform: Transform| {
        if let Some(path) = path {
            pixmap.fill_path(&path, &paint, FillRule::Winding, transform, None);
        }
    };
    match shape {
        Shape::Polygons(polygons) => fill(path(polygons.iter().map(Vec::as_slice)), page),
        Shape::Dots { centres, radius } => {
            centres
                .iter()
                .for_each(|[x, y]| fill(PathBuilder::from_circle(*x, *y, *radius), page));
        }
        Shape::Text(Text {
            text,
            at: [x, y],
            size,
            anchor,
            upward,
        }) => {
            let baseline = page
                .pre_translate(*x, *y)
                .pre_rotate(if *upward { -90.0 } else { 0.0 });
            let mut pen = match anchor {
                Anchor::Start => 0.0,
                Anchor::Middle => -font::width(text, *size) / 2.0,
                Anchor::End => -font::width(text, *size),
            };
            for (glyph, width) in font::glyphs(text, *size) {
                let (mut outline, scale) = (Outline(PathBuilder::new()), font::scale(*size));
                font::FACE.outline_glyph(glyph, &mut outline);
                fill(
                    outline.0.finish(),
                    baseline.pre_translate(pen, 0.0).pre_scale(scale, -scale),
                );
                pen += width;
            }
        }
        Shape::Lines { lines, width } => {
            let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
            let stroke = Stroke {
                width: *width,
                line_cap,
                line_join,
                ..Stroke::default()
            };
            for path in lines.iter().filter_map(|line| path([&line[..]])) {
                pixmap.stroke_path(&path, &paint, &stroke, page, None);
            }
        }
    }
}

pub fn png(figure: &Figure) -> io::Result<Vec<u8>> {
    let scene = Scene::of(figure);
    let [width, height] = scene.size.map(|length| (length * SCALE) as u32);
    let mut pixmap =
        Pixmap::new(width, height).ok_or_else(|| io::Error::other("the picture is too large"))?;
    pixmap.fill(Color::WHITE);
    scene
        .shapes
        .iter()
        .for_each(|(shape, with)| paint(&mut pixmap, shape, *with));
    pixmap.encode_png().map_err(io::Error::other)
}
