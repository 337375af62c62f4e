//! Gives the sets their memory, and starts them.
//!
//! Each interval of a set starts where one of its operands' does, or is moved from there by a window.
//! So a set needs no more room than its operands together.

use super::intervals::{FIELDS, INTERVAL_BYTES, Intervals, copy};
use super::network::{HEADER, Network, Rule};
use crate::engine::export::abi::{Status, StretchFields};
use crate::engine::stream::sizer::Sizer;
use crate::ir::{Float, Int, WORD};

/// The intervals that a list holds besides those that matter: an old one, and those being joined.
const SPARE_INTERVALS: f64 = 4.0;

impl Network {
    /// So many pieces of each atom can matter at once, and the formula looks `back` some ticks.
    pub fn place<'a>(&self, sizer: &mut Sizer<'a>, atom_pieces: &[Float<'a>], back: Int<'a>) {
        for sight in &self.sights {
            sizer.set_view(sight.fields, &sight.reach);
        }
        // An open bound, or a step to the stretch before, looks one position further.
        sizer.set(HEADER.back, back * 2 + (self.sets.len() as i64));

        let mut counts: Vec<Float> = Vec::new();
        for set in &self.sets {
            let one = sizer.code.float(1.0);
            counts.push(match set.rule {
                Rule::Atom(atom) => atom_pieces[atom] * 0.5 + one,
                Rule::Spread(spread) => counts[spread.path] + one,
                rule => rule
                    .inputs()
                    .into_iter()
                    .fold(one, |sum, input| sum + counts[input]),
            });

            // What is new may also start where an old interval ends.
            if let Rule::Reported { of, fresh } = set.rule {
                counts[fresh] = counts[of] * 2.0;
            }
        }

        let stretches = counts[self.fresh.holds] + counts[self.fresh.fails] + 2.0 * SPARE_INTERVALS;
        sizer.take_array(stretches, StretchFields::BYTES);
        for (set, count) in self.sets.iter().zip(counts) {
            if let Some(fields) = set.fields {
                let capacity = count + SPARE_INTERVALS;
                sizer.place_array(fields + FIELDS.offset, capacity, INTERVAL_BYTES);
                sizer.set(fields + FIELDS.capacity, capacity.to_int());
            }
        }
    }

    /// Its fields have been cleared, and given their settings.
    pub fn start(&self, base: Int) {
        self.each_list(base, |offset| list_at(base, offset).clear());
    }

    /// Copies all that is known into a part that has been started. It returns with an error if that has too little room.
    pub fn carry_over<'a>(&self, new: Int<'a>, old: Int<'a>) {
        let code = new.code();
        let words = self.first_list / i64::from(WORD);
        code.each(code.int(0), code.int(words), |word| {
            new.at(word).store(0, old.at(word).load(0));
        });

        self.each_list(new, |offset| {
            let from = list_at(old, offset);
            let to = list_at(new, offset);
            code.return_if(
                to.fields.load(FIELDS.capacity).lt(from.count()),
                Status::TooSmall,
            );
            code.each(code.int(0), from.count(), |index| {
                copy(from.at(index), to.slot(index))
            });
            to.straighten(from.count());
        });
    }
}

fn list_at<'a>(base: Int<'a>, offset: Int<'a>) -> Intervals<'a> {
    Intervals {
        base,
        fields: base + offset,
    }
}
