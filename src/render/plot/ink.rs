//! What tells marks apart: a colour, and for readers without it a shape or a character.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ink {
    Plain,
    Alarm,
    Guide,
    /// For marks on a heat map, whose colours run from pale to dark.
    Contrast,
    /// One of several groups, which a terminal shows by its number.
    Numbered(usize),
    /// One of a few things that have names, and so a terminal shows by a letter.
    Lettered(usize),
}

/// Okabe and Ito's colours for colour-blind readers, each with the nearest of a terminal's 256.
/// Their yellow is too faint on white, and their black gives way to a grey that shows on black.
const PALETTE: [(u32, u8); Ink::COLOURS] = [
    (0x0072b2, 32),
    (0xe69f00, 214),
    (0x009e73, 36),
    (0xcc79a7, 175),
    (0x56b4e9, 117),
    (0xd55e00, 166),
    (0x444444, 244),
];

/// The corners of each marker but the first, which is round. With five shapes and seven colours,
/// 35 groups all differ.
const MARKERS: [&[[f32; 2]]; 5] = [
    &[],
    &[[0.0, -1.35], [1.25, 0.85], [-1.25, 0.85]],
    &[[-0.88, -0.88], [0.88, -0.88], [0.88, 0.88], [-0.88, 0.88]],
    &[[0.0, -1.3], [1.2, 0.0], [0.0, 1.3], [-1.2, 0.0]],
    &[[0.0, 1.35], [-1.25, -0.85], [1.25, -0.85]],
];

impl Ink {
    pub const COLOURS: usize = 7;

    fn colours(self) -> (u32, u8) {
        match self {
            Self::Plain => PALETTE[0],
            Self::Alarm => PALETTE[5],
            Self::Contrast => (0xd7191c, 160),
            Self::Guide => (0x6b7280, 244),
            Self::Numbered(index) | Self::Lettered(index) => PALETTE[index % Self::COLOURS],
        }
    }

    /// `0xrrggbb`
    pub fn colour(self) -> u32 {
        self.colours().0
    }

    pub(super) fn terminal_colour(self) -> u8 {
        self.colours().1
    }

    pub(super) fn marker(self) -> &'static [[f32; 2]] {
        if let Self::Numbered(index) = self {
            MARKERS[index % MARKERS.len()]
        } else {
            MARKERS[0]
        }
    }

    pub(super) fn symbol(self) -> Option<char> {
        match self {
            Self::Numbered(index) => Some(('0'..='9').chain('a'..='z').nth(index).unwrap_or('*')),
            Self::Lettered(index) => ('A'..='Z').nth(index),
            Self::Alarm => Some('◆'),
            _ => None,
        }
    }
}
