//! Terms from each row to the next.

use crate::engine::kernels::columns::Columns;
use crate::engine::kernels::frame::FrameRef;
use crate::engine::kernels::samples::Reader;
use crate::engine::operators::linear::Segment;
use crate::engine::terms::Terms;
use crate::ir::{Float, Int, Sense};
use crate::logic::{CoreTerm, CoreTermKind, Function, Relation};

/// Some terms, each a nest of `min` and `max` over lines.
pub struct Stretches<'a> {
    frame: FrameRef<'a>,
    pub columns: Columns<'a>,
    terms: Vec<CoreTerm>,
    lines: Vec<Line<'a>>,
}

struct Line<'a> {
    term: CoreTerm,
    /// Its values at the two ends of the trace, which may lie between rows. `None` if it is held.
    edges: Option<[Float<'a>; 2]>,
}

impl<'a> Stretches<'a> {
    pub fn new(frame: FrameRef<'a>, terms: &[&CoreTerm]) -> Self {
        let columns = Columns::new(frame, terms.iter().map(|term| term.as_part()));
        let first_row = frame.code.int(0);
        let last_row = frame.count() - 1;

        let mut lines: Vec<Line> = Vec::new();
        let mut at_begin = columns.at_tick(first_row, frame.begin() >> 1);
        let mut at_end = columns.at_tick(last_row, frame.end() >> 1);
        for term in terms.iter().flat_map(|term| term.lines()) {
            if lines.iter().all(|line| line.term != term) {
                let edges = term
                    .slopes()
                    .then(|| [at_begin.term(&term), at_end.term(&term)]);
                lines.push(Line { term, edges });
            }
        }

        Self {
            frame,
            columns,
            terms: terms.iter().copied().cloned().collect(),
            lines,
        }
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// Each line from a row to the next, or to the end of the trace.
    pub fn lines_at(&self, row: Int<'a>) -> Vec<Segment<'a>> {
        let frame = self.frame;
        let code = frame.code;
        let start = code.var(frame.position(row));
        let end = code.var(frame.end());

        let mut at_row = self.columns.at(row);
        let starts = self.lines.iter().map(|line| at_row.term(&line.term));
        let values: Vec<_> = starts.map(|it| [code.var(it), code.var(it)]).collect();
        let sloping = self.lines.iter().zip(&values);
        let sloping = sloping.filter_map(|(line, values)| Some((&line.term, line.edges?, values)));

        // The last row may have no value that it approaches.
        let is_inner = row.lt(frame.count() - 1);
        code.either(
            is_inner,
            || {
                end.set(frame.position(row + 1));
                let mut at_row = self.columns.at(row);
                for (term, _, [_, to]) in sloping.clone() {
                    to.set(at_row.term(&term.at_end()));
                }
            },
            || {
                for (_, [_, last], [_, to]) in sloping.clone() {
                    to.set(last);
                }
            },
        );

        code.rarely(row.eq(0) | row.eq(frame.count() - 1), || {
            start.set(start.get().max(frame.begin()));
            for (_, [first, _], [from, to]) in sloping.clone() {
                from.set(row.eq(0).choose(first, from.get()));
                let is_finite = (to.get() - from.get()).abs().lt(code.float(f64::INFINITY));
                to.set(is_finite.choose(to.get(), from.get()));
            }
        });

        let segments = values.iter().map(|[from, to]| Segment {
            start: start.get(),
            end: end.get(),
            from: from.get(),
            to: to.get(),
        });
        segments.collect()
    }

    /// Each term in a span where its lines, which come first in `span`, do not cross.
    pub fn terms_in(&self, span: &[Segment<'a>]) -> Vec<Segment<'a>> {
        let mut at_start = Terms::unbound(self.frame.code);
        let mut at_end = Terms::unbound(self.frame.code);
        for (line, segment) in self.lines.iter().zip(span) {
            at_start.bind(&line.term, segment.from);
            at_end.bind(&line.term, segment.to);
        }

        let segments = self.terms.iter().map(|term| Segment {
            from: at_start.term(term),
            to: at_end.term(term),
            ..span[0]
        });
        segments.collect()
    }

    /// The best value of a bound at the rows `from..to`, which are neither the first nor the last.
    /// Each is also left in the array `copy`, if there is one.
    pub fn best(
        &self,
        bound: &CoreTerm,
        sense: Sense,
        [from, to]: [Int<'a>; 2],
        copy: Option<Int<'a>>,
    ) -> Float<'a> {
        Reader::new(&self.columns, bound, sense).best(from, to, copy)
    }
}

/// Held terms that bound the best of a term in the stretch after each row.
pub struct Bounds {
    /// The term is at least this good somewhere in the stretch.
    pub attained: CoreTerm,
    /// It is nowhere better than this. `None` if that is the same, since its best is at an end.
    pub utmost: Option<CoreTerm>,
}

impl Bounds {
    pub fn new(term: &CoreTerm, sense: Sense) -> Self {
        let better = better(sense);
        let utmost = term.map_lines(&mut |line| better_end(line, better));
        if term.is_nest_of(better) {
            return Self {
                attained: utmost,
                utmost: None,
            };
        }
        let at_end = term.map_lines(&mut CoreTerm::at_end);
        Self {
            attained: term.at_start().binary(better, &at_end),
            utmost: Some(utmost),
        }
    }

    /// The same, but one bound that is exact for two lines, such as the sides of an `abs`. It costs a
    /// division, and spares following each row at which they cross.
    pub fn tight(term: &CoreTerm, sense: Sense) -> Self {
        let bounds = Self::new(term, sense);
        let CoreTermKind::Binary(_, one, other) = term.kind() else {
            return bounds;
        };
        if bounds.utmost.is_none() || term.lines() != [one.clone(), other.clone()] {
            return bounds;
        }

        let first_lead = one.at_start().binary(Function::Subtract, &other.at_start());
        let last_lead = one.at_end().binary(Function::Subtract, &other.at_end());
        let zero = CoreTerm::number(0.0, term.span());
        let product = first_lead.binary(Function::Multiply, &last_lead);
        let crosses = zero.compare(Relation::Greater, &product);

        let change = first_lead.binary(Function::Subtract, &last_lead);
        let share = first_lead.binary(Function::Divide, &change);
        let rise = other.at_end().binary(Function::Subtract, &other.at_start());
        let so_far = rise.binary(Function::Multiply, &share);
        let meeting = other.at_start().binary(Function::Add, &so_far);

        let with_meeting = bounds.attained.binary(better(sense), &meeting);
        Self {
            attained: CoreTerm::choice(&crosses, &with_meeting, &bounds.attained),
            utmost: None,
        }
    }
}

fn better(sense: Sense) -> Function {
    match sense {
        Sense::Max => Function::Max,
        Sense::Min => Function::Min,
    }
}

fn better_end(line: &CoreTerm, better: Function) -> CoreTerm {
    if line.slopes() {
        line.at_start().binary(better, &line.at_end())
    } else {
        line.clone()
    }
}
