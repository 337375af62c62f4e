//! Conditions on the samples, as words of 64 rows and then as pieces of `±inf`.

use std::ops::Range;

use super::pieces::{Pieces, piece};
use super::terms::{CHUNK, Compiler, Inputs, Reader, Term, chunks};
use super::wide::{self, ROWS_PER_WORD};
use crate::logic::{CoreFormula, CoreFormulaKind, CoreTerm, Function, Relation};

/// A test of a term's value.
#[derive(Clone, Copy)]
pub struct Cutoff {
    pub relation: Relation,
    pub value: f64,
}

/// A formula with no temporal operator, as a term that is compared with zero.
pub struct Condition {
    pub margin: Term,
    pub cutoff: Cutoff,
    pub is_negated: bool,
}

impl Condition {
    pub fn of(condition: &CoreFormula, compile: Compiler) -> Self {
        let (margin, relation, is_negated) = match condition.kind() {
            CoreFormulaKind::Not(operand) => {
                let mut negation = Self::of(operand, compile);
                negation.is_negated ^= true;
                return negation;
            }
            CoreFormulaKind::Flag(term) => (term.clone(), Relation::Equal, true),
            // No engine is given a margin that is NaN, and any other has the sign of its comparison.
            CoreFormulaKind::Compare(relation, left, right) => {
                (left.binary(Function::Subtract, right), *relation, false)
            }
            _ => {
                let [yes, no] = [1.0, 0.0].map(|it| CoreTerm::number(it, condition.span()));
                let indicator = CoreTerm::choice(condition, &yes, &no);
                (indicator, Relation::Greater, false)
            }
        };

        Self {
            margin: Term::of(&margin, compile),
            cutoff: Cutoff {
                relation,
                value: 0.0,
            },
            is_negated,
        }
    }
}

/// Fills `words` with a bit for each row: whether a term passes a test there.
#[inline]
pub fn test(mut term: Reader<impl Inputs>, cutoff: Cutoff, words: &mut Vec<u64>) {
    let arch = term.inputs.arch();
    let rows = term.inputs.ticks().len();
    let step = term.last_step;
    let limit = cutoff.value;
    words.resize(rows.div_ceil(ROWS_PER_WORD), 0);

    for (rows, words) in chunks(0..rows).zip(words.chunks_mut(CHUNK / ROWS_PER_WORD)) {
        let values = term.source(rows);
        match cutoff.relation {
            Relation::Greater => wide::pack(arch, values, words, move |it| step.apply(it) > limit),
            Relation::AtLeast => wide::pack(arch, values, words, move |it| step.apply(it) >= limit),
            Relation::Equal => wide::pack(arch, values, words, move |it| step.apply(it) == limit),
        }
    }
}

/// The bits of the last word that stand for rows.
#[inline]
pub fn last_word_mask(rows: usize) -> u64 {
    u64::MAX >> (rows.wrapping_neg() % ROWS_PER_WORD)
}

/// Pieces that have the value `if_set` at the rows whose bit is set, and its negation at the others.
/// The words are used up.
pub fn to_pieces(words: &mut [u64], ticks: &[i64], if_set: f64, out: &mut Pieces) -> Range<usize> {
    // A piece starts at each row that differs from the one before it.
    let mut before = words[0] & 1;
    let mut value = if before == 1 { if_set } else { -if_set };
    for word in words.iter_mut() {
        let verdicts = *word;
        *word ^= (verdicts << 1) | before;
        before = verdicts >> (ROWS_PER_WORD - 1);
    }
    words[words.len() - 1] &= last_word_mask(ticks.len());

    let count = 1 + words
        .iter()
        .map(|it| it.count_ones() as usize)
        .sum::<usize>();
    let out = out.room(count);
    out[0] = piece(0, value);

    let mut top = 0;
    for (word, ticks) in words.iter().zip(ticks.chunks(ROWS_PER_WORD)) {
        let mut changes = *word;
        while changes != 0 {
            top += 1;
            value = -value;
            out[top] = piece(2 * ticks[changes.trailing_zeros() as usize], value);
            // This clears the lowest bit that is set.
            changes &= changes - 1;
        }
    }
    0..count
}
