//! The loop of each of a circuit's operations.

use std::cell::Cell;

use super::atoms::Atom;
use super::circuit::{Among, Edge, Operation, ROW};
use super::row::{Aligned, Integer, LANES, Row, choose, each, keep_rows_whole, mask, zip};
use super::windows::{Clock, Side};
use crate::engine::plan::Id;

/// What a circuit reads.
pub struct Inputs<'i, T> {
    pub clock: &'i Clock,
    pub atoms: &'i [Atom],
    /// Those of each atom.
    pub ranks: &'i [Aligned<T>],
}

/// The arrays that an operation may read.
pub struct Known<'k, T>(pub &'k [Aligned<T>]);

impl<'k, T: Integer> Known<'k, T> {
    #[inline(always)]
    fn rows(&self, id: Id) -> &'k [Row<T>] {
        self.0[id].rows()
    }

    #[inline(always)]
    fn number(&self, id: Id) -> Row<T> {
        self.rows(id)[0]
    }

    #[inline(always)]
    pub fn compute(
        &self,
        operation: &Operation,
        inputs: &Inputs<T>,
        points: &[Row<i32>],
        out: &mut [Row<T>],
    ) {
        match *operation {
            Operation::Zero => {}
            Operation::Row(side) => {
                for (out, position) in out.iter_mut().zip(&inputs.clock.positions[side as usize..])
                {
                    *out = [T::of(*position); LANES];
                }
            }
            Operation::Atom(atom, side) => {
                let point = inputs.atoms[atom].point(points);
                let at_start = [mask(side == Side::Start); LANES];

                // Each row ends where the next one starts.
                let mut start = self.number(ROW[Side::Start]);
                let rows = inputs.ranks[atom]
                    .rows()
                    .iter()
                    .zip(self.rows(ROW[Side::End]));
                for (out, (ranks, end)) in out.iter_mut().zip(rows) {
                    keep_rows_whole();
                    let end = *end;
                    let fails = zip(*ranks, point, |rank, point| mask::<T>(rank > point));
                    *out = choose(zip(fails, at_start, T::bitxor), start, end);
                    start = end;
                }
            }
            Operation::Less(edges, side) => {
                self.combine(edges, out, |a, b| mask(a < b));
                let sides = self
                    .rows(ROW[side])
                    .iter()
                    .zip(self.rows(ROW[side.other()]));
                for (out, (own, other)) in out.iter_mut().zip(sides) {
                    keep_rows_whole();
                    *out = choose(*out, *own, *other);
                }
            }
            Operation::Inner(Side::Start, edges) => self.combine(edges, out, T::max),
            Operation::Inner(Side::End, edges) => self.combine(edges, out, T::min),
            Operation::Nearest(side, among, [starts, ends]) => {
                nearest(side, among, [self.rows(starts), self.rows(ends)], out);
            }
            Operation::Rounded(side, array, rounding) => {
                let rounding = self.number(rounding);
                let (set, cleared) = match side {
                    Side::Start => (rounding, Row::default()),
                    Side::End => (Row::default(), rounding),
                };
                for (out, row) in out.iter_mut().zip(self.rows(array)) {
                    keep_rows_whole();
                    *out = each(|lane| (row[lane] | set[lane]) & !cleared[lane]);
                }
            }
            Operation::Shifted(toward, array, by) => {
                shift(toward, self.rows(array), self.number(by), out)
            }

            Operation::One => out[0] = [T::of(1); LANES],
            Operation::Measure(ref window, measure) => {
                let clock = inputs.clock;
                out[0] = each(|lane| {
                    let view = clock.view(window, |axis| points[axis][lane]);
                    T::of(measure.of(view, window, clock))
                });
            }
            Operation::Any([starts, ends]) => {
                let mut any = Row::default();
                for (start, end) in self.rows(starts).iter().zip(self.rows(ends)) {
                    keep_rows_whole();
                    any = each(|lane| any[lane] | mask::<T>(start[lane] < end[lane]));
                }
                out[0] = any;
            }
            Operation::Slack(side, array, [starts, ends]) => {
                let rows = self
                    .rows(array)
                    .iter()
                    .zip(self.rows(starts).iter().zip(self.rows(ends)));
                out[0] = match side {
                    Side::Start => greatest_slack(rows, |own, _, end| end.minus(own)),
                    Side::End => greatest_slack(rows, |own, start, _| own.minus(start)),
                };
            }
            Operation::Fits(side, slack, offset) => {
                let offset = self.number(offset);
                let inward = match side {
                    Side::Start => offset,
                    Side::End => zip(Row::default(), offset, T::minus),
                };
                out[0] = zip(self.number(slack), inward, |slack, inward| {
                    mask(slack > inward)
                });
            }
            Operation::Not(input) => out[0] = self.number(input).map(T::not),
            Operation::Or(a, b) => out[0] = zip(self.number(a), self.number(b), T::bitor),
        }
    }

    #[inline(always)]
    fn combine(&self, [a, b]: [Edge; 2], out: &mut [Row<T>], combine: impl Fn(T, T) -> T) {
        let offsets = [self.number(a.offset), self.number(b.offset)];
        for ((out, a), b) in out
            .iter_mut()
            .zip(self.rows(a.array))
            .zip(self.rows(b.array))
        {
            keep_rows_whole();
            *out = zip(
                zip(*a, offsets[0], T::add),
                zip(*b, offsets[1], T::add),
                &combine,
            );
        }
    }
}

/// `slack` is given an array's position, and the start and end of the range in its row.
#[inline(always)]
fn greatest_slack<'r, T: Integer>(
    rows: impl Iterator<Item = (&'r Row<T>, (&'r Row<T>, &'r Row<T>))>,
    slack: impl Fn(T, T, T) -> T,
) -> Row<T> {
    let mut greatest = [T::MIN; LANES];
    for (own, (start, end)) in rows {
        keep_rows_whole();
        let slacks = each(|lane| slack(own[lane], start[lane], end[lane]));
        let are_filled = zip(*start, *end, |start, end| mask(start < end));
        greatest = zip(
            greatest,
            choose(are_filled, slacks, [T::MIN; LANES]),
            T::max,
        );
    }
    greatest
}

#[inline(always)]
fn nearest<T: Integer>(
    side: Side,
    among: Among,
    [starts, ends]: [&[Row<T>]; 2],
    out: &mut [Row<T>],
) {
    // Where there is none, the result must stay out of reach when a window moves it: toward the trace
    // after a search from each row, and away from it after one of all rows.
    let none = match (side, among) {
        (Side::Start, Among::All) => T::HALF,
        (Side::End, Among::All) => T::of(0),
        (Side::Start, _) => T::MAX,
        (Side::End, _) => !T::HALF,
    };
    let mut found = [none; LANES];

    let last = out.len() - 1;
    let skipped = usize::from(among == Among::Beyond);
    if side == Side::Start {
        out[last] = found;
        let ranges = starts[skipped..].iter().zip(&ends[skipped..]);
        for (out, (start, end)) in out[..=last].iter_mut().zip(ranges).rev() {
            keep_rows_whole();
            found = choose(
                zip(*start, *end, |start, end| mask(start < end)),
                *start,
                found,
            );
            *out = found;
        }
    } else {
        out[0] = found;
        for (out, (start, end)) in out[skipped..].iter_mut().zip(starts.iter().zip(ends)) {
            keep_rows_whole();
            found = choose(
                zip(*start, *end, |start, end| mask(start < end)),
                *end,
                found,
            );
            *out = found;
        }
    }

    if among == Among::All {
        out.fill(found);
    }
}

/// Moves every trace as far as the least must go, and then each by one bit of its rest at a time.
#[inline(always)]
fn shift<T: Integer>(toward: Side, rows: &[Row<T>], by: Row<T>, out: &mut [Row<T>]) {
    let count = out.len();
    let by = each(|lane| by[lane].into().min(count as i32));
    let least = by.into_iter().fold(i32::MAX, i32::min);

    let kept = count - least as usize;
    if toward == Side::Start {
        out[..kept].copy_from_slice(&rows[count - kept..]);
        out[kept..].fill(Row::default());
    } else {
        out[count - kept..].copy_from_slice(&rows[..kept]);
        out[..count - kept].fill(Row::default());
    }

    let rows = Cell::from_mut(out).as_slice_of_cells();
    let mut bits = by.into_iter().fold(0, |bits, by| bits | (by - least));
    while bits != 0 {
        let bit = bits & -bits;
        bits -= bit;

        let moves = each(|lane| mask((by[lane] - least) & bit != 0));
        let distance = bit as usize;
        let pairs = rows.iter().zip(&rows[distance..]);
        let emptied = if toward == Side::Start {
            for (row, later) in pairs {
                keep_rows_whole();
                row.set(choose(moves, later.get(), row.get()));
            }
            &rows[count - distance..]
        } else {
            for (earlier, row) in pairs.rev() {
                keep_rows_whole();
                row.set(choose(moves, earlier.get(), row.get()));
            }
            &rows[..distance]
        };
        for row in emptied {
            keep_rows_whole();
            row.set(choose(moves, Row::default(), row.get()));
        }
    }
}
