//! Reads a batch of one column's cells as numerals, in the quickest way that suits them.

use super::cells::{Cells, Spans};
use super::numerals::{Exponents, Numeral, Numerals, UNREAD};
#[cfg(target_arch = "x86_64")]
use super::wide::{Gathered, Reader};
use crate::base::simd::vectorized;

/// What a column's cells have been seen to have, besides a sign, digits and a mark.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Style {
    /// By quotes or spaces.
    pub is_padded: bool,
    pub exponents: Exponents,
}

impl Style {
    /// What a row's cell needs, if it is a numeral at all.
    fn of(cells: Cells, row: usize, mark: u8) -> Option<Self> {
        let span = cells.span(row);
        let trimmed = cells.trimmed(span);
        let cell = cells.bytes(trimmed);
        Numeral::of(cell, mark)?;

        Some(Self {
            is_padded: trimmed != span,
            exponents: if cell.iter().any(u8::is_ascii_alphabetic) {
                Exponents::Possible
            } else {
                Exponents::Absent
            },
        })
    }
}

#[derive(Default)]
pub struct Batch {
    pub numerals: Numerals,
    spans: Spans,
    #[cfg(target_arch = "x86_64")]
    gathered: Gathered,
}

impl Batch {
    /// If many cells are left unread for what the `style` lacks, it gains that.
    pub fn read(&mut self, cells: Cells, style: &mut Style, mark: u8) {
        // A cell that is left unread costs about ten times as much as the search of one.
        const RARE: usize = 16;

        while self.read_as(cells, *style, mark) * RARE > cells.count {
            let unread = (0..cells.count).filter(|row| self.numerals.exponents[*row] == UNREAD);
            let mut needed = *style;
            for own in unread
                .take(RARE)
                .filter_map(|row| Style::of(cells, row, mark))
            {
                needed.is_padded |= own.is_padded;
                needed.exponents = needed.exponents.max(own.exponents);
            }

            if needed == *style {
                return;
            }
            *style = needed;
        }
    }

    /// Returns how many are left unread.
    pub fn read_as(&mut self, cells: Cells, style: Style, mark: u8) -> usize {
        vectorized(
            #[inline(always)]
            || self.spans.fill(cells),
        );
        if style.is_padded {
            self.spans.trim(cells);
        }
        self.read_spans(cells, style.exponents, mark);

        let exponents = &self.numerals.exponents[..cells.count];
        vectorized(
            #[inline(always)]
            || exponents.iter().filter(|it| **it == UNREAD).count(),
        )
    }

    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    fn read_spans(&mut self, cells: Cells, exponents: Exponents, mark: u8) {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = pulp::x86::V3::try_new() {
            let reader = Reader {
                simd,
                gathered: &mut self.gathered,
                numerals: &mut self.numerals,
                text: cells.text,
                spans: &self.spans,
                mark,
            };
            return reader.read(exponents);
        }

        let spans = self.spans.all[..cells.count].iter();
        self.numerals
            .read_each(spans.map(|span| cells.bytes(*span)), mark);
    }
}
