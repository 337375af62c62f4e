//! A figure as SVG. It has no ids and no styles, so that any number can stand in one page.

use super::layout::{Anchor, Paint, Scene, Shape, Text};
use super::{Figure, Spot, printable};

/// Text that stays text in XML and HTML, between tags or between quotes.
pub fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// Path data in relative steps of a tenth of a pixel, which are short. `close` ends each part.
fn path<'a>(parts: impl IntoIterator<Item = &'a [Spot]>, close: &str) -> String {
    let (mut data, mut pen) = (String::new(), [0, 0]);
    let tenths = |spot: &Spot| spot.map(|at| (at * 10.0).round() as i32);
    for part in parts {
        for (index, to) in part.iter().map(tenths).enumerate() {
            let [x, y] = [0, 1].map(|side| (to[side] - pen[side]) as f32 / 10.0);
            data += &match (index, y < 0.0) {
                (0, _) => format!("m{x} {y}"),
                (_, true) => format!(" {x}{y}"),
                (_, false) => format!(" {x} {y}"),
            };
            pen = to;
        }
        data += close;
        if let ("z", Some(first)) = (close, part.first()) {
            pen = tenths(first);
        }
    }
    data
}

fn element(shape: &Shape, Paint(colour, opacity): Paint) -> String {
    let paint = |kind: &str| match opacity {
        1.0 => format!(r##"{kind}="#{colour:06x}""##),
        _ => format!(r##"{kind}="#{colour:06x}" {kind}-opacity="{opacity:.2}""##),
    };
    let stroke = |width: f32| {
        format!(
            r#"fill="none" {} stroke-width="{width:.1}""#,
            paint("stroke")
        )
    };
    match shape {
        Shape::Polygons(polygons) if polygons.is_empty() => String::new(),
        Shape::Polygons(polygons) => {
            let data = path(polygons.iter().map(Vec::as_slice), "z");
            format!("<path {} d=\"{data}\"/>\n", paint("fill"))
        }
        Shape::Lines { lines, width } => {
            let paths = lines
                .iter()
                .map(|line| format!("<path d=\"{}\"/>", path([&line[..]], "")));
            format!("<g {}>{}</g>\n", stroke(*width), paths.collect::<String>())
        }
        // A stroke of no length with round caps is the shortest way to write a dot.
        Shape::Dots { centres, radius } => {
            let mut centres = centres.clone();
            centres.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
            format!(
                "<path {} d=\"{}\"/>\n",
                stroke(2.0 * radius),
                path(centres.chunks(1), "h0")
            )
        }
        Shape::Text(Text {
            text,
            at: [x, y],
            size,
            anchor,
            upward,
        }) => {
            let anchor = match anchor {
                Anchor::Start => "",
                Anchor::Middle => r#" text-anchor="middle""#,
                Anchor::End => r#" text-anchor="end""#,
            };
            let place = match upward {
                true => format!(r#"transform="translate({x:.1} {y:.1}) rotate(-90)""#),
                false => format!(r#"x="{x:.1}" y="{y:.1}""#),
            };
            let (fill, text) = (paint("fill"), escaped(text));
            format!("<text {place} font-size=\"{size}\" {fill}{anchor}>{text}</text>\n")
        }
    }
}

pub fn svg(figure: &Figure) -> String {
    let Scene {
        size: [width, height],
        shapes,
    } = Scene::of(figure);
    let elements: String = shapes
        .iter()
        .map(|(shape, paint)| element(shape, *paint))
        .collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"'Noto Sans', Helvetica, Arial, sans-serif\" \
         stroke-linecap=\"round\" stroke-linejoin=\"round\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{elements}</svg>\n"
    )
}
