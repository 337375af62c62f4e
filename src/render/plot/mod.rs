//! Figures, and their drawing as SVG, as PNG and in a terminal. This part knows nothing of logic.
//!
//! ```text
//! values --Panel--> marks --layout--> a scene of plain shapes --> svg, png
//!                        \--terminal--> characters
//! ```
//!
//! A panel thins what it is given to what its pixels can show, so every figure is small. The SVG and
//! the PNG are drawn from one scene, so the two files look alike.

mod axis;
mod clip;
mod figure;
mod fitting;
mod font;
mod frame;
mod heat;
mod ink;
mod layout;
mod mark;
mod panel;
mod png;
mod scene;
mod svg;
mod terminal;
mod thin;
mod ticks;

pub use axis::{Axis, Ranges};
pub use clip::clipped;
pub use figure::{Figure, Key, Swatch};
pub use heat::Levels;
pub use ink::Ink;
pub use mark::Weight;
pub use panel::{Corners, Panel, Point};
pub use png::png;
pub use svg::svg;
pub use terminal::draw;
