//! Cuts formulas at their spatial operators, and finds the stretch of time at which each part is needed.

use std::collections::HashMap;

use super::stage::{Inputs, Shape};
use crate::engine::monitor::Question;
use crate::logic::{Core, CoreFormula, CoreFormulaKind, CoreTerm, Direction, Extent, Spatial};

const NOW: Extent = Extent::new(0.0, 0.0);

/// The parts of some formulas on the same inputs. Each comes after those that it reads.
#[derive(Default)]
pub struct Plan {
    pub nodes: Vec<Node>,
    /// The cores of the local parts.
    pub locals: Vec<(Core, [Question; 1])>,
    pub stages: Vec<(Core, [Question; 1])>,
    known: HashMap<(CoreFormula, Question), usize>,
}

pub struct Node {
    pub kind: Kind,
    pub question: Question,
    pub operands: Vec<Operand>,
    /// The arguments that it depends on.
    pub arguments: Vec<usize>,
    /// The times at which it is needed.
    pub times: Extent,
}

pub enum Kind {
    /// It has no spatial operator. This is its number among the locals.
    Local(usize),
    Spatial(Spatial<CoreTerm, CoreFormula>),
    /// It has some, but is none. This is its number among the stages.
    Stage(usize, Inputs),
}

pub struct Operand {
    pub node: usize,
    /// How much later than its reader's moment it is read.
    delays: Extent,
}

/// A stage, while its formula is being rewritten.
struct Cutting<'a> {
    core: &'a Core,
    question: Question,
    inputs: Inputs,
    operands: Vec<Operand>,
    stand_ins: Vec<CoreFormula>,
}

impl Plan {
    /// The node that answers a question about a core.
    pub fn ask(&mut self, core: &Core, question: Question) -> usize {
        let root = self.node(core, core.formula(), question);
        self.need(
            root,
            if question.is_over_time() {
                Extent::ANY
            } else {
                NOW
            },
        );
        root
    }

    fn need(&mut self, root: usize, times: Extent) {
        self.nodes[root].times = self.nodes[root].times.hull(times);

        for index in (0..=root).rev() {
            let (earlier, rest) = self.nodes.split_at_mut(index);
            let Extent { low, high, .. } = rest[0].times;
            for Operand { node, delays } in &rest[0].operands {
                let needed = Extent::new(low + delays.low, high + delays.high);
                earlier[*node].times = earlier[*node].times.hull(needed);
            }
        }
    }

    fn node(&mut self, core: &Core, formula: &CoreFormula, question: Question) -> usize {
        let key = (formula.clone(), question);
        if let Some(known) = self.known.get(&key) {
            return *known;
        }

        let (kind, operands) = if let Some(spatial) = formula.as_spatial() {
            let sides = spatial.sides.iter().map(|side| Operand {
                node: self.node(core, side, question),
                delays: NOW,
            });
            (Kind::Spatial(spatial.clone()), sides.collect())
        } else if formula.is_spatial() {
            self.stage(core, formula, question)
        } else {
            self.locals
                .push((core.with_formula(formula.clone()), [question]));
            (Kind::Local(self.locals.len() - 1), Vec::new())
        };

        self.nodes.push(Node {
            kind,
            question,
            operands,
            arguments: (0..core.arguments())
                .filter(|it| formula.mentions(*it))
                .collect(),
            times: Extent::EMPTY,
        });
        self.known.insert(key, self.nodes.len() - 1);
        self.nodes.len() - 1
    }

    fn stage(
        &mut self,
        core: &Core,
        formula: &CoreFormula,
        question: Question,
    ) -> (Kind, Vec<Operand>) {
        let mut cutting = Cutting {
            core,
            question,
            inputs: Inputs::default(),
            operands: Vec::new(),
            stand_ins: Vec::new(),
        };
        let rewritten = self.rewrite(&mut cutting, formula, None);

        self.stages
            .push((cutting.inputs.core(core, rewritten), [question]));
        (
            Kind::Stage(self.stages.len() - 1, cutting.inputs),
            cutting.operands,
        )
    }

    /// A part of a stage, over its inputs. `delays` is `None` outside every temporal operator.
    fn rewrite(
        &mut self,
        cutting: &mut Cutting,
        part: &CoreFormula,
        delays: Option<Extent>,
    ) -> CoreFormula {
        if !part.is_spatial() && !part.has_signal() {
            return part.clone();
        }
        if part.is_spatial() && part.as_spatial().is_none() {
            let inside = match (delays, own_delays(cutting.core, part)) {
                (Some(outer), Some(own)) => {
                    Some(Extent::new(outer.low + own.low, outer.high + own.high))
                }
                (outer, own) => outer.or(own),
            };
            return part.map_formulas(|operand| self.rewrite(cutting, operand, inside));
        }

        let question = match (cutting.question, delays) {
            (Question::Verdict, Some(_)) => Question::VerdictOverTime,
            (Question::Robustness, Some(_)) => Question::RobustnessOverTime,
            (question, _) => question,
        };
        let node = self.node(cutting.core, part, question);
        let delays = delays.unwrap_or(NOW);

        if let Some(index) = cutting.operands.iter().position(|it| it.node == node) {
            let known = &mut cutting.operands[index].delays;
            *known = known.hull(delays);
            return cutting.stand_ins[index].clone();
        }
        let stand_in = cutting.inputs.add(shape(part, question), part.span());
        cutting.operands.push(Operand { node, delays });
        cutting.stand_ins.push(stand_in.clone());
        stand_in
    }
}

/// How much later than its own moment a temporal operator may read its operands.
fn own_delays(core: &Core, formula: &CoreFormula) -> Option<Extent> {
    let (direction, nearest, interval) = match formula.kind() {
        CoreFormulaKind::Window(it) => (
            it.direction,
            core.lengths(&it.interval.low).low,
            &it.interval,
        ),
        CoreFormulaKind::Until(it) => (it.direction, 0.0, &it.interval),
        CoreFormulaKind::Before(_) | CoreFormulaKind::After(_) => return Some(NOW),
        _ => return None,
    };

    let farthest = core.lengths(&interval.high).high.max(nearest);
    Some(match direction {
        Direction::Future => Extent::new(nearest.min(f64::MAX), farthest),
        Direction::Past => Extent::new(-farthest, -nearest.min(f64::MAX)),
    })
}

fn shape(formula: &CoreFormula, question: Question) -> Shape {
    if !question.is_over_time() {
        Shape::Held
    } else if formula.slopes() && question == Question::RobustnessOverTime {
        Shape::Sloping
    } else if formula.slopes() || looks_in_time(formula) {
        Shape::Pointed
    } else {
        Shape::Held
    }
}

fn looks_in_time(formula: &CoreFormula) -> bool {
    use CoreFormulaKind::*;
    let is_temporal = matches!(
        formula.kind(),
        Window(_) | Until(_) | Before(_) | After(_) | Cut(_)
    );
    is_temporal || formula.formulas().into_iter().any(looks_in_time)
}
