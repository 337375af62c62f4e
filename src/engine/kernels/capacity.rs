//! How much workspace the kernels can claim, for a caller that must know before it calls.

use crate::engine::operators::linear::max_spans;
use crate::engine::plan::{Id, Node, Plan, Shape};

/// A kernel claims a few more pieces than it can write.
const SLACK: i64 = 4;

/// A number of pieces that grows with the trace.
#[derive(Clone, Copy, Default)]
pub struct PieceCount {
    pub per_sample: i64,
    pub extra: i64,
}

impl PieceCount {
    /// A signal that is read twice counts twice, so in a deep formula the sums can overflow.
    fn and(self, other: Self) -> Self {
        Self {
            per_sample: self.per_sample.saturating_add(other.per_sample),
            extra: self.extra.saturating_add(other.extra),
        }
    }

    fn times(self, factor: i64) -> Self {
        Self {
            per_sample: self.per_sample.saturating_mul(factor),
            extra: self.extra.saturating_mul(factor),
        }
    }

    fn plus(self, extra: i64) -> Self {
        self.and(Self {
            per_sample: 0,
            extra,
        })
    }
}

/// The most pieces that are claimed for one answer, if the inputs have some rows for each sample.
///
/// Each operator on lines may double their segments, but not again and again, since the same lines can
/// cross only so often. So there this is an estimate, which a caller must check.
pub fn max_pieces(plan: &Plan, answer: Id, rows_per_sample: i64) -> PieceCount {
    let graph = &plan.graph;
    let one_for_each_row = PieceCount {
        per_sample: rows_per_sample,
        extra: 1,
    };
    let mut counts = vec![PieceCount::default(); answer + 1];
    let mut total = PieceCount::default();

    for id in graph.schedule(answer) {
        let slopes = graph.shape(id) == Shape::Linear;
        let mut likely = None;
        let most = match &graph[id] {
            // A row may jump, and then cross zero.
            Node::Crossings(..) => one_for_each_row.times(2),
            Node::Sample(term, _) if slopes => {
                one_for_each_row.times(max_spans(term.lines().len()))
            }

            // A pulse has a piece before it and one after it.
            Node::Constant(_) | Node::Pulse(..) => PieceCount::default().plus(3),
            Node::Term(_) | Node::Scan(_) | Node::Sample(..) => one_for_each_row,
            Node::Apply(application) => {
                let inputs = application.inputs.iter();
                let changes = match graph.as_term(application.inputs[0]) {
                    Some(_) => one_for_each_row,
                    None => inputs.fold(PieceCount::default(), |sum, it| sum.and(counts[*it])),
                };

                let operator = application.operator;
                let lines = graph.count_lines(&application.inputs);
                let spans = max_spans(lines.unwrap_or(operator.arity()));
                let growth = if slopes {
                    likely = Some(changes.and(one_for_each_row.times(spans)));
                    spans * operator.segments_per_span()
                } else {
                    1
                };
                changes.times(growth).plus(operator.extra_pieces())
            }
            // A number lies in its slot.
            Node::Reduce { .. } | Node::Gap { .. } | Node::Combine(..) => continue,
            Node::Trailing(_) | Node::Negation(_) => {
                unreachable!("a plan of answers is for whole traces")
            }
        };

        counts[id] = likely.unwrap_or(most);

        // A segment takes more room than a piece, and less than two.
        let claim = most.plus(SLACK);
        total = total.and(claim.times(if slopes { 2 } else { 1 }));
    }
    total
}
