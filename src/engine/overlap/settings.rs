//! What one thread keeps about a run of windows.
//!
//! A *setting* is a question about a fold, at one value of each argument that its operand reads.
//! Windows share the values of nodes for as long as they ask in the same setting.

use std::cmp::Ordering;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::evaluation::{Evaluator, Query, Stop};
use super::pieces::{Blocks, Margins, Node};
use super::program::{Outlines, Policy, Studied};
use crate::engine::monitor::{Question, Tally};
use crate::logic::{CoreFormula, CoreTerm, Direction};

/// Each doubles the values that a piece may need.
pub const MAX_CARRIES: usize = 4;
/// Past this many values, all are forgotten.
const MAX_KEPT: usize = 1 << 16;
const MIN_BLOCK_ROWS: usize = 32;

/// What it costs to find a setting and to make one, in rows read.
const ROWS_PER_LOOKUP: usize = 150;
const ROWS_PER_SETTING: usize = 2000;

pub struct Folder<'a> {
    pub evaluator: Evaluator<'a>,
    /// What the folds so far would have cost on whole windows, in rows.
    pub spared: usize,
    pub values: FxHashMap<Kept, f64>,
    /// With the verdict that was counted.
    pub tallies: FxHashMap<(Kept, bool), Tally>,
    pub settings: Vec<Setting<'a>>,
    /// By the fold, the question, how each bound compares with the window, and the arguments.
    indices: FxHashMap<Vec<u64>, usize>,
    key: Vec<u64>,
}

pub struct Setting<'a> {
    asked: Asked<'a>,
    /// The rows that were last folded at the head, in the middle and at the tail, and their values.
    pub recent: [Option<(Range<usize>, f64)>; 3],
}

#[derive(Clone, Copy)]
pub struct Asked<'a> {
    pub setting: usize,
    pub query: Query<'a>,
    pub studied: &'a Studied,
    block_rows: usize,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Kept {
    setting: usize,
    part: usize,
    carries: u8,
    node: Node,
}

impl<'a> Folder<'a> {
    pub fn new(outlines: &'a Outlines) -> Self {
        Self {
            evaluator: Evaluator::new(outlines),
            spared: 0,
            settings: Vec::new(),
            indices: FxHashMap::default(),
            key: Vec::new(),
            values: FxHashMap::default(),
            tallies: FxHashMap::default(),
        }
    }

    pub fn forget(&mut self) {
        self.settings.clear();
        self.indices.clear();
        self.values.clear();
        self.tallies.clear();
    }

    pub fn blocks(&self, asked: Asked) -> Blocks<'_> {
        Blocks {
            run: &self.evaluator.run,
            size: asked.block_rows,
        }
    }

    fn compare(&self, bound: &CoreTerm) -> Ordering {
        let window = &self.evaluator.window;
        let length = window.end - window.origin;
        self.evaluator.ticks(bound).cmp(&length)
    }

    /// The setting of a fold on this window, at the present arguments.
    pub fn ask(&mut self, fold: usize, question: Question) -> Result<Asked<'a>, Stop> {
        let studied = &self.evaluator.outlines.folds[fold];
        self.evaluator.spent += ROWS_PER_LOOKUP;
        if self.values.len() + self.tallies.len() + self.settings.len() > MAX_KEPT {
            self.forget();
        }

        let (question, code) = match question {
            Question::Limit(index) if studied.arguments.contains(&index) => (question, 3 + index),
            Question::VerdictOverTime => (question, 2),
            Question::Robustness => (question, 1),
            _ => (Question::Verdict, 0),
        };
        let mut key = std::mem::take(&mut self.key);
        key.clear();
        key.extend([fold as u64, code as u64]);
        key.extend(studied.bounds.iter().map(|it| self.compare(it) as u64));

        // A limit is the same wherever its own parameter stands.
        let arguments = studied.arguments.iter();
        let arguments = arguments.filter(|index| question != Question::Limit(**index));
        key.extend(arguments.map(|index| self.evaluator.arguments[*index].to_bits()));

        let known = self.indices.get(&key).copied();
        self.key = key;
        match known {
            Some(index) => Ok(self.settings[index].asked),
            None => self.add_setting(fold, question),
        }
    }

    fn add_setting(&mut self, fold: usize, question: Question) -> Result<Asked<'a>, Stop> {
        let outlines = self.evaluator.outlines;
        let studied = &outlines.folds[fold];
        self.evaluator.spent += ROWS_PER_SETTING;

        let lengths: Vec<Ordering> = studied.bounds.iter().map(|it| self.compare(it)).collect();
        let variant = outlines.variant(fold, question, &lengths);
        let variant = variant.filter(|it| it.piecewise.carried.len() <= MAX_CARRIES);
        let variant = variant.ok_or(Stop::Unshared)?;

        // What stands for a bound that is as long as the window tells its first instant from the rest.
        let operand = &studied.fold.operand;
        let [back, ahead] = [Direction::Past, Direction::Future]
            .map(|side| operand.reach(side, &|operator| self.bounded_ticks(operator)));
        let reach = Margins {
            back: back + i64::from(variant.has_long_bounds()),
            ahead,
        };

        // Each block reads the whole reach, and so does each end that a block leaves over.
        let block_rows = match outlines.policy == Policy::Thrifty {
            true => (16 * self.evaluator.rows(back + ahead))
                .isqrt()
                .max(MIN_BLOCK_ROWS),
            false => 2,
        };
        let asked = Asked {
            setting: self.settings.len(),
            query: Query {
                variant,
                reach,
                part: 0,
                carries: 0,
            },
            studied,
            block_rows: block_rows.next_power_of_two(),
        };

        self.indices.insert(self.key.clone(), asked.setting);
        self.settings.push(Setting {
            asked,
            recent: Default::default(),
        });
        Ok(asked)
    }

    fn bounded_ticks(&self, operator: &CoreFormula) -> Option<i64> {
        let is_bounded = !operator.is_unbounded(&|bound| self.compare(bound));
        let bound = operator.far_bound().filter(|_| is_bounded)?;
        Some(self.evaluator.ticks(bound))
    }
}

impl Asked<'_> {
    pub fn kept(self, node: Node) -> Kept {
        Kept {
            setting: self.setting,
            part: self.query.part,
            carries: self.query.carries,
            node,
        }
    }
}
