//! The folds of some cores, and the programs for their pieces, which all threads share.

use std::cmp::Ordering;
use std::sync::OnceLock;

use crate::base::context::Context;
use crate::engine::monitor::{Question, Request};
use crate::engine::native::Native;
use crate::logic::{Core, CoreFormula, CoreTerm, Direction, Fold, Folds, Piecewise, Polarity};

const MAX_VARIANTS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Policy {
    /// Share for as long as that costs less than whole windows would.
    Thrifty,
    /// Share whatever can be, in tiny blocks.
    #[cfg(test)]
    Always,
}

pub struct Outlines {
    pub context: Context,
    pub policy: Policy,
    /// That of each parameter.
    pub polarities: Vec<Polarity>,
    /// For each core.
    pub outlines: Vec<Outline>,
    pub folds: Vec<Studied>,
    /// Any one of the cores, for its inputs and arguments.
    pub core: Core,
    /// They are filled in order, so a thread can borrow one while another is added.
    variants: Vec<OnceLock<Variant>>,
}

pub struct Outline {
    pub folds: Folds,
    /// A fold whose operand is the whole formula, for its verdict over time.
    pub over_time: usize,
}

/// A fold, and what follows from it at any values of the arguments.
pub struct Studied {
    pub fold: Fold,
    /// The arguments that its operand reads.
    pub arguments: Vec<usize>,
    /// The far bounds in its operand.
    pub bounds: Vec<CoreTerm>,
    /// The sides on which a longer trace bounds the operand.
    pub bounded_sides: Vec<Direction>,
}

/// One question about a fold, where each of its bounds is shorter than a window, as long, or longer.
pub struct Variant {
    pub index: usize,
    fold: usize,
    question: Question,
    lengths: Vec<Ordering>,
    pub piecewise: Piecewise,
    /// For each part.
    pub questions: Vec<Question>,
    program: OnceLock<Option<Native>>,
}

impl Outlines {
    pub fn new(
        context: &Context,
        cores: &[&Core],
        polarities: Vec<Polarity>,
        policy: Policy,
    ) -> Self {
        let mut folds = Vec::new();
        let mut outlines = Vec::new();
        for core in cores {
            folds.push(Fold::at_time_zero(core.formula()));
            outlines.push(Outline {
                over_time: folds.len() - 1,
                folds: Folds::of(core.formula(), &mut folds),
            });
        }

        let core = cores[0].clone();
        let studied = folds.into_iter().map(|fold| Studied::new(fold, &core));
        Self {
            context: context.clone(),
            policy,
            polarities,
            outlines,
            folds: studied.collect(),
            core,
            variants: (0..MAX_VARIANTS).map(|_| OnceLock::new()).collect(),
        }
    }

    /// `lengths` has one for each of the fold's bounds. `None` if there are too many variants.
    pub fn variant(
        &self,
        fold: usize,
        question: Question,
        lengths: &[Ordering],
    ) -> Option<&Variant> {
        let slots = self.variants.iter().enumerate();
        let mut variants = slots.map(|(index, slot)| {
            slot.get_or_init(|| {
                let piecewise = self.folds[fold].piecewise(self.core.arguments(), lengths);
                Variant {
                    index,
                    fold,
                    question,
                    lengths: lengths.to_vec(),
                    questions: parts(&piecewise, question).map(|it| it.question).collect(),
                    piecewise,
                    program: OnceLock::new(),
                }
            })
        });
        variants.find(|it| it.fold == fold && it.question == question && it.lengths == lengths)
    }
}

impl Studied {
    fn new(fold: Fold, core: &Core) -> Self {
        let operators = fold.operand.find_formulas(|it| it.far_bound().is_some());
        let bounds = operators.into_iter().filter_map(CoreFormula::far_bound);

        let arguments = (0..core.arguments()).filter(|index| fold.operand.mentions(*index));
        let sides = [Direction::Past, Direction::Future].into_iter();
        let bounded_sides = sides.filter(|side| fold.is_bounded_by_longer_traces(*side));
        Self {
            arguments: arguments.collect(),
            bounds: bounds.cloned().collect(),
            bounded_sides: bounded_sides.collect(),
            fold,
        }
    }

    fn piecewise(&self, first_argument: usize, lengths: &[Ordering]) -> Piecewise {
        Piecewise::new(&self.fold, first_argument, &|bound| {
            let index = self.bounds.iter().position(|each| each == bound);
            lengths[index.expect("every far bound is listed")]
        })
    }
}

struct Part<'a> {
    formula: &'a CoreFormula,
    question: Question,
}

/// Part 0 is the fold, and its carried operators follow.
fn parts(piecewise: &Piecewise, question: Question) -> impl Iterator<Item = Part<'_>> {
    let first = match question {
        Question::VerdictOverTime => &piecewise.operand,
        _ => &piecewise.formula,
    };
    let carried = piecewise.carried.iter().map(|it| &it.formula);

    let formulas = [first].into_iter().chain(carried).enumerate();
    formulas.map(move |(index, formula)| {
        let question = match question {
            // It has no limit for that parameter, and just holds or fails.
            Question::Limit(parameter) if !formula.mentions(parameter) => Question::Verdict,
            Question::VerdictOverTime if index > 0 => Question::Verdict,
            _ => question,
        };
        Part { formula, question }
    })
}

impl Variant {
    pub fn has_long_bounds(&self) -> bool {
        self.lengths.iter().any(|length| length.is_ge())
    }

    /// It has a core for each part. `None` if they cannot be compiled.
    pub fn program(&self, outlines: &Outlines) -> Option<&Native> {
        let program = self.program.get_or_init(|| {
            let core = outlines
                .core
                .with_free_arguments(self.piecewise.arguments());
            let formulas = parts(&self.piecewise, self.question).map(|it| it.formula.clone());
            let cores: Vec<Core> = formulas.map(|it| core.with_formula(it)).collect();

            let requests = cores.iter().zip(self.questions.chunks(1));
            let requests = requests.map(|(core, questions)| Request { core, questions });
            Native::compile(&outlines.context, &Vec::from_iter(requests)).ok()
        });
        program.as_ref()
    }
}
