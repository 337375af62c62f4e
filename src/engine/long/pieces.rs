//! Joins the answers for the pieces of a long trace.

use std::collections::HashMap;
use std::ops::Range;

use super::asking::Asker;
use super::draft::Draft;
use super::search::{Operator, Search, clipped, is_empty};
use super::skipping::{Known, drafted, settled};
use crate::base::diagnostic::Result;
use crate::engine::monitor::{Question, Step};
use crate::logic::{CoreFormula, CoreFormulaKind, Direction, Interval};

/// Answers are forgotten once there are this many.
const MAX_ANSWERS: usize = 1 << 20;
/// Those about one search take as much room as so many more.
const ANSWERS_PER_SEARCH: usize = 64;

/// The most pieces that are asked about side by side.
const MAX_AHEAD: usize = 64;

pub struct Pieces {
    pub asker: Asker,
    /// Piece k runs from the kth of these ticks to the next, and has both.
    pub boundaries: Vec<i64>,
    pub arguments: Vec<f64>,
    /// `Verdict` or `Robustness`.
    pub question: Question,
    /// Where the answers of each search start.
    starts: HashMap<Key, usize>,
    /// One for each piece, of one search after another.
    answers: Vec<Option<f64>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    search: Search,
    question: Question,
    /// The bits of those that it mentions.
    arguments: Vec<u64>,
}

impl Pieces {
    pub fn new(asker: Asker, depth: u32, arguments: usize) -> Self {
        Self {
            boundaries: asker.trace.boundaries(asker.piece_rows(depth)),
            asker,
            arguments: vec![0.0; arguments],
            question: Question::Verdict,
            starts: HashMap::new(),
            answers: Vec::new(),
        }
    }

    /// Turns to a new question. No search may be under way.
    pub fn begin(&mut self, question: Question) {
        self.question = question;
        if self.answers.len() + ANSWERS_PER_SEARCH * self.starts.len() > MAX_ANSWERS {
            self.starts.clear();
            self.answers.clear();
        }
    }

    pub fn start(&self) -> i64 {
        self.boundaries[0]
    }

    pub fn end(&self) -> i64 {
        self.boundaries[self.boundaries.len() - 1]
    }

    pub fn reach(&self, operator: &Operator) -> Interval<i64> {
        operator.reach(self.asker.trace.tick(), &self.arguments)
    }

    /// The ticks of the trace that an operator sees from time 0.
    pub fn seen_from_start(&self, operator: &Operator) -> Interval<i64> {
        let reach = self.reach(operator);
        let seen = Interval {
            low: self.start() + reach.low,
            high: self.start() + reach.high,
            open: reach.open,
        };
        clipped(&seen, self.start(), self.end())
    }

    /// The pieces that some ticks meet. One of two is enough for the tick that they share.
    pub fn meeting(&self, ticks: &Interval<i64>) -> Range<usize> {
        let inner = &self.boundaries[1..self.boundaries.len() - 1];
        let first = inner.partition_point(|tick| *tick <= ticks.low);
        let last = inner.partition_point(|tick| *tick < ticks.high).max(first);
        first..last + usize::from(!is_empty(ticks))
    }

    pub fn part_of(&self, piece: usize, ticks: &Interval<i64>) -> Interval<i64> {
        clipped(ticks, self.boundaries[piece], self.boundaries[piece + 1])
    }

    /// A formula at time 0, with `±inf` for a verdict.
    pub fn value(&mut self, formula: &CoreFormula) -> Result<f64> {
        if let Some(operator) = Operator::of(formula).filter(|_| formula.is_future()) {
            return Ok(operator.sign() * self.outer(&operator)?);
        }

        Ok(match formula.kind() {
            CoreFormulaKind::Not(operand) => -self.value(operand)?,
            CoreFormulaKind::And(left, right) if formula.is_temporal() => {
                match self.value(left)? {
                    f64::NEG_INFINITY => f64::NEG_INFINITY,
                    left => left.min(self.value(right)?),
                }
            }
            CoreFormulaKind::Or(left, right) if formula.is_temporal() => match self.value(left)? {
                f64::INFINITY => f64::INFINITY,
                left => left.max(self.value(right)?),
            },
            _ => {
                let now = Interval::closed(self.start(), self.start());
                self.in_one_piece(&Search::anywhere(Direction::Future, formula.clone()), &now)?
            }
        })
    }

    fn outer(&mut self, operator: &Operator) -> Result<f64> {
        let seen = self.seen_from_start(operator);
        let found = self.search(&operator.search, &seen)?;
        let Some(lapse) = operator.search.lapse().filter(|_| !is_empty(&seen)) else {
            return Ok(found);
        };

        let mut before = Interval::closed(self.start(), seen.low);
        before.open.high = true;
        Ok(found.min(-self.search(&lapse, &before)?))
    }

    /// The best witness in some ticks, for a walk that starts at their near end.
    fn search(&mut self, search: &Search, ticks: &Interval<i64>) -> Result<f64> {
        let lapse = search.lapse();
        let first_answer = self.first_answer(search);
        let first_lapse = lapse.as_ref().map_or(0, |lapse| self.first_answer(lapse));

        let mut pieces = self.meeting(ticks);
        let all = pieces.len();
        let mut best = f64::NEG_INFINITY;
        let mut left_so_far = f64::INFINITY;
        while best < left_so_far
            && let Some(piece) = match search.direction {
                Direction::Future => pieces.next(),
                Direction::Past => pieces.next_back(),
            }
        {
            let part = self.part_of(piece, ticks);
            if self.answers[first_answer + piece].is_none() && !pieces.is_empty() {
                // A search may end at any piece, so it reads ahead only as far as it has come.
                let count = (all - pieces.len()).min(pieces.len()).min(MAX_AHEAD);
                let ahead = match search.direction {
                    Direction::Future => piece..piece + count,
                    Direction::Past => piece + 1 - count..piece + 1,
                };
                self.answer_together(search, first_answer, ahead, ticks)?;
            }
            best = best.max(left_so_far.min(self.answer(search, first_answer, piece, &part)?));

            if let Some(lapse) = &lapse
                && best < left_so_far
                && !pieces.is_empty()
            {
                let way = Interval::closed(part.low, part.high);
                left_so_far = left_so_far.min(-self.answer(lapse, first_lapse, piece, &way)?);
            }
        }
        Ok(best)
    }

    fn first_answer(&mut self, search: &Search) -> usize {
        let mentioned = (0..self.arguments.len()).filter(|it| search.mentions(*it));
        let key = Key {
            search: search.clone(),
            question: self.question,
            arguments: mentioned.map(|it| self.arguments[it].to_bits()).collect(),
        };

        *self.starts.entry(key).or_insert_with(|| {
            let start = self.answers.len();
            self.answers.resize(start + self.boundaries.len(), None);
            start
        })
    }

    /// Keeps the answers for those of some pieces that are wholly among the ticks, found on all threads.
    fn answer_together(
        &mut self,
        search: &Search,
        first_answer: usize,
        pieces: Range<usize>,
        ticks: &Interval<i64>,
    ) -> Result<()> {
        let mut places = Vec::new();
        let mut drafts = Vec::new();
        for piece in pieces {
            let part = self.part_of(piece, ticks);
            if !self.is_whole(piece, &part) || self.answers[first_answer + piece].is_some() {
                continue;
            }
            if let Some(draft) = self
                .draft(search, &part)?
                .filter(|it| self.asker.fits(&it.1))
            {
                places.push(first_answer + piece);
                drafts.push(draft);
            }
        }

        for (place, answer) in places
            .into_iter()
            .zip(self.asker.ask_all(drafts, self.question)?)
        {
            self.answers[place] = Some(answer);
        }
        Ok(())
    }

    fn is_whole(&self, piece: usize, part: &Interval<i64>) -> bool {
        *part == Interval::closed(self.boundaries[piece], self.boundaries[piece + 1])
    }

    /// That for part of a piece. One for the whole piece is kept.
    fn answer(
        &mut self,
        search: &Search,
        first_answer: usize,
        piece: usize,
        part: &Interval<i64>,
    ) -> Result<f64> {
        if !self.is_whole(piece, part) {
            return self.in_one_piece(search, part);
        }

        let answer = match self.answers[first_answer + piece] {
            Some(known) => known,
            None => self.in_one_piece(search, part)?,
        };
        self.answers[first_answer + piece] = Some(answer);
        Ok(answer)
    }

    /// What gives the answer of a search through some ticks. `None` if it can have no witness.
    fn draft(
        &mut self,
        search: &Search,
        ticks: &Interval<i64>,
    ) -> Result<Option<(CoreFormula, Draft)>> {
        let mut draft = Draft::new(&self.asker.trace, &self.arguments);
        let left = search.left.as_ref();
        let left = left.map(|left| drafted(self, left, ticks.low, ticks.high, &mut draft));
        let own = Search {
            direction: search.direction,
            left: left.transpose()?,
            right: drafted(self, &search.right, ticks.low, ticks.high, &mut draft)?,
        };

        let has_no_witness = settled(&own.right) == Some(false);
        Ok((!has_no_witness).then(|| (draft.at_time_zero(own, ticks), draft)))
    }

    pub fn in_one_piece(&mut self, search: &Search, ticks: &Interval<i64>) -> Result<f64> {
        let Some((formula, draft)) = self.draft(search, ticks)? else {
            return Ok(f64::NEG_INFINITY);
        };
        let Some(middle) = self.middle_if_too_large(&draft, ticks.low, ticks.high)? else {
            return Ok(self.asker.ask(formula, draft, self.question)?[0].value);
        };

        let mut halves = [(ticks.low, middle), (middle, ticks.high)];
        if search.direction == Direction::Past {
            halves.reverse();
        }
        let [near, far] = halves.map(|(first, last)| clipped(ticks, first, last));
        let mut later = self.in_one_piece(search, &far)?;
        if let Some(lapse) = search.lapse() {
            later = later.min(-self.in_one_piece(&lapse, &Interval::closed(near.low, near.high))?);
        }
        Ok(later.max(self.in_one_piece(search, &near)?))
    }

    /// A formula over time. The steps are right from one tick to the other, or to the one that is given.
    pub fn steps(
        &mut self,
        formula: &CoreFormula,
        question: Question,
        first: i64,
        last: i64,
    ) -> Result<(Vec<Step>, i64)> {
        let mut draft = Draft::new(&self.asker.trace, &self.arguments);
        let own = drafted(self, formula, first, last, &mut draft)?;
        match self.middle_if_too_large(&draft, first, last)? {
            Some(middle) => self.steps(formula, question, first, middle),
            None => Ok((self.asker.ask(own, draft, question)?, last)),
        }
    }

    /// A piece of few rows may last long, and its windows then pass over many.
    fn middle_if_too_large(&self, draft: &Draft, first: i64, last: i64) -> Result<Option<i64>> {
        match last - first {
            _ if self.asker.fits(draft) => Ok(None),
            ..2 => Err(self.asker.refusal(draft)),
            _ => Ok(Some(first.midpoint(last))),
        }
    }
}

impl Known for Pieces {
    fn boundaries(&self) -> &[i64] {
        &self.boundaries
    }

    fn reach(&self, operator: &Operator) -> Interval<i64> {
        Self::reach(self, operator)
    }

    fn search(&mut self, search: &Search, ticks: &Interval<i64>) -> Result<f64> {
        Self::search(self, search, ticks)
    }
}
