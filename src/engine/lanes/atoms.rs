//! Comparisons as ranks: for each sample, the least rank of the parameter at which one holds.
//!
//! That is all that a search needs of the samples, and it takes a quarter of their room.
//!
//! ```text
//! x < a, for a in [0, 3] by 1        x        -5    0.4    1    2.9    3
//!                                    rank      0    1      2    3      4, which is never
//! ```
//!
//! Where the parameter is only a threshold, a `Line` gives the rank. Any other comparison is searched, at
//! all samples at once, from a guess that is right if it is linear in its parameter.

use super::brackets::Brackets;
use super::line::{Line, fixed_point};
use super::row::{Integer, Row, each};
use super::terms::{Change, Register, Terms};
use super::values::{Member, Sides, Values, specialized};
use super::words::{pushed, read_last, with_last};
use crate::base::simd::{greater, lesser, vectorized};
use crate::engine::search::Axis;
use crate::logic::{CoreFormula, CoreFormulaKind, CoreTerm, Extent, Leaf, Relation};

/// The values of a grid up to this long are listed by rank.
const MAX_LISTED: usize = 10_001;

/// A comparison or its negation, with at most one parameter.
pub struct Atom {
    relation: Relation,
    sides: [Register; 2],
    is_negated: bool,
    parameter: Option<Parameter>,
}

struct Parameter {
    axis: usize,
    grid: Axis,
    listed: Vec<f64>,
    /// What a search must compute for a trace, and again whenever the parameter moves.
    first_steps: Vec<Register>,
    steps: Vec<Register>,
    line: Option<Line>,
}

/// What atoms are made with.
pub struct Setting<'a> {
    pub axes: &'a [Axis],
    pub extent: &'a dyn Fn(Leaf) -> Extent,
}

impl Atom {
    /// `None` if the condition has several parameters, or a term that `Terms` does not take.
    pub fn new(
        terms: &mut Terms,
        setting: &Setting,
        condition: &CoreFormula,
        is_negated: bool,
    ) -> Option<Self> {
        let CoreFormulaKind::Compare(relation, left, right) = condition.kind() else {
            let [one, zero] = [1.0, 0.0].map(|it| CoreTerm::number(it, condition.span()));
            let term = match condition.kind() {
                CoreFormulaKind::Flag(term) => term.clone(),
                _ => CoreTerm::choice(condition, &one, &zero),
            };
            let fails = term.compare(Relation::Equal, &zero);
            return Self::new(terms, setting, &fails, !is_negated);
        };
        let sides = [terms.at_each_sample(left)?, terms.at_each_sample(right)?];

        let mentioned = (0..setting.axes.len()).filter(|axis| condition.mentions(*axis));
        let parameter = match Vec::from_iter(mentioned)[..] {
            [] => None,
            [axis] => {
                let grid = &setting.axes[axis];
                let listed = if grid.grid.len() <= MAX_LISTED {
                    grid.grid.len()
                } else {
                    0
                };
                Some(Parameter {
                    axis,
                    grid: grid.clone(),
                    listed: (0..listed).map(|rank| grid.value(rank)).collect(),
                    first_steps: terms.steps_to(&sides, Change::Trace),
                    steps: terms.steps_to(&sides, Change::Parameter),
                    line: Line::new(terms, condition, axis, grid, setting.extent),
                })
            }
            _ => return None,
        };
        Some(Self {
            relation: *relation,
            sides,
            is_negated,
            parameter,
        })
    }

    pub fn axis(&self) -> Option<usize> {
        self.parameter.as_ref().map(|parameter| parameter.axis)
    }

    /// Each trace holds at the samples whose ranks are no greater than this.
    #[inline(always)]
    pub fn point<T: Integer>(&self, points: &[Row<i32>]) -> Row<T> {
        match self.axis() {
            Some(axis) => each(|lane| T::of(points[axis][lane])),
            None => Row::default(),
        }
    }

    /// The registers that `ranks` must be given.
    pub fn reads(&self) -> &[Register] {
        match &self.parameter {
            Some(parameter) => parameter.line.as_ref().map_or(&[], |line| &line.sides),
            None => &self.sides,
        }
    }

    /// Pushes a member's ranks. With no parameter, 0 holds and 1 fails.
    #[inline(always)]
    pub fn ranks<T: Integer>(
        &self,
        member: Member,
        values: &mut Values,
        brackets: &mut Brackets,
        words: &mut [u64],
    ) {
        let Some(parameter) = &self.parameter else {
            return self.verdicts::<T>(values.sides(self.sides, member), words);
        };

        if let Some(line) = &parameter.line {
            let sides = values.sides(line.sides, member);
            if !line.ranks::<T>(sides, words) {
                return;
            }
            if let Some(exact) = &line.exact {
                return exact.settle::<T>(sides, self.relation, self.is_negated, words);
            }
            read_last::<T>(words, &mut brackets.high);
        } else {
            for word in &mut *words {
                *word = pushed::<T>(*word, 0);
            }
        }

        self.search(parameter, member, values, brackets);
        for (word, rank) in words.iter_mut().zip(&brackets.high) {
            *word = with_last::<T>(*word, *rank as u64);
        }
    }

    #[inline(always)]
    fn verdicts<T>(&self, [left, right]: Sides, words: &mut [u64]) {
        let [if_true, if_false] =
            [self.is_negated, !self.is_negated].map(|it| pushed::<T>(0, it.into()));
        let relation = self.relation;
        specialized!(
            relation: Relation is Greater | AtLeast,
            for ((word, a), b) in words.iter_mut().zip(left).zip(right) {
                let rank = if relation.holds(*a, *b) { if_true } else { if_false };
                *word = pushed::<T>(*word, 0) | rank;
            }
        );
    }

    /// Leaves a member's ranks in `brackets.high`. With a line, that starts as what the line gave.
    #[inline(never)]
    fn search(
        &self,
        parameter: &Parameter,
        member: Member,
        values: &mut Values,
        brackets: &mut Brackets,
    ) {
        let weakest = parameter.grid.weakest() as i32;
        vectorized(
            #[inline(always)]
            || {
                values.compute(&parameter.first_steps, member);
                if parameter.line.is_some() {
                    brackets.doubt_one_below(weakest);
                } else {
                    brackets.doubt_all(weakest);
                    self.guess(parameter, member, values, brackets);
                }

                // A guess that is right, or one too low, takes two rounds.
                let mut round = 0;
                while brackets.aim(round < 2, weakest) {
                    parameter.write_values(&brackets.tried, values.parameter());
                    values.compute(&parameter.steps, member);
                    self.failures(values, member, &mut brackets.failures);
                    brackets.narrow();
                    round += 1;
                }
            },
        );
    }

    /// 1 where it fails, and 0 where it holds.
    #[inline(always)]
    fn failures(&self, values: &Values, member: Member, out: &mut [i32]) {
        let left = values.get(self.sides[0], member);
        let right = values.get(self.sides[1], member);
        let if_false = i32::from(!self.is_negated);

        let relation = self.relation;
        specialized!(
            relation: Relation is Greater | AtLeast,
            for ((slot, a), b) in out.iter_mut().zip(left).zip(right) {
                *slot = i32::from(relation.holds(*a, *b)) ^ if_false;
            }
        );
    }

    /// Aims at where a straight line between the margins at the ends of the grid crosses zero.
    #[inline(always)]
    fn guess(
        &self,
        parameter: &Parameter,
        member: Member,
        values: &mut Values,
        brackets: &mut Brackets,
    ) {
        let weakest = parameter.grid.weakest();
        for (rank, margins) in [0, weakest].into_iter().zip(&mut brackets.margins) {
            values.parameter().fill(parameter.grid.value(rank));
            values.compute(&parameter.steps, member);

            let left = values.get(self.sides[usize::from(self.is_negated)], member);
            let right = values.get(self.sides[usize::from(!self.is_negated)], member);
            for ((margin, a), b) in margins.iter_mut().zip(left).zip(right) {
                *margin = a - b;
            }
        }

        let weakest = weakest as f64;
        let holds_at_zero = self.relation.holds(0.0, 0.0) != self.is_negated;
        let if_level_at_zero = if holds_at_zero { 0.0 } else { weakest };
        let [first, last] = &brackets.margins;
        for ((tried, first), last) in brackets.tried.iter_mut().zip(first).zip(last) {
            let root = -first / (last - first) * weakest;
            let root = if root.is_nan() {
                if_level_at_zero
            } else {
                root
            };
            *tried = (lesser(greater(root, 0.0), weakest) + fixed_point(0)).to_bits() as i32;
        }
    }
}

impl Parameter {
    #[inline(always)]
    fn write_values(&self, ranks: &[i32], values: &mut [f64]) {
        let pairs = values.iter_mut().zip(ranks);
        match &self.listed[..] {
            [] => pairs.for_each(|(value, rank)| *value = self.grid.value(*rank as usize)),
            listed => pairs.for_each(|(value, rank)| *value = listed[*rank as usize]),
        }
    }
}
