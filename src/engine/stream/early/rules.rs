//! What each set gains, when one that it reads has gained a range.
//!
//! Each set has a function that adds a range to it, and calls those of its readers with what they gain
//! by that. Sets only grow, so the order of those calls does not matter.

use std::collections::HashMap;

use super::editing::Editor;
use super::intervals::{FROM, Intervals, TO};
use super::network::{Finding, HEADER, Network, Rule, SetId, Spread};
use crate::engine::operators::View;
use crate::engine::stream::position::NEVER;
use crate::ir::{Bool, Code, FunctionId, Int, Module, Type};
use crate::logic::Direction;

/// The first position of a range, and the one after its last.
pub type Range<'a> = [Int<'a>; 2];

/// The functions of a network.
pub struct Growers<'n> {
    pub network: &'n Network,
    editor: Editor,
    functions: HashMap<SetId, FunctionId>,
}

impl Network {
    pub fn define(&self, module: &mut Module) -> Growers<'_> {
        let mut growers = Growers {
            network: self,
            editor: Editor::define(module),
            functions: HashMap::new(),
        };

        // A function comes after those that it calls.
        for id in (0..self.sets.len()).rev() {
            if self.can_grow(id) {
                let function = module.add("grow_set", &[Type::Int; 3], Type::Int, |code| {
                    growers.write(code, id);
                    code.int(0)
                });
                growers.functions.insert(id, function);
            }
        }
        growers
    }
}

impl Growers<'_> {
    /// Adds a range to a set, and all that follows from that. The range may be empty.
    pub fn grow<'a>(&self, base: Int<'a>, id: SetId, [from, to]: Range<'a>) {
        base.code().call(self.functions[&id], &[base, from, to]);
    }

    pub fn view<'a>(&self, base: Int<'a>, sight: usize) -> View<'a> {
        View::load(base, self.network.sights[sight].fields)
    }

    pub fn direction(&self, sight: usize) -> Direction {
        self.network.sights[sight].reach.direction()
    }

    fn write(&self, code: &Code, id: SetId) {
        let network = self.network;
        let base = code.parameter(0).named("base");
        let mut range = [
            code.parameter(1).named("from"),
            code.parameter(2).named("to"),
        ];
        if let Rule::Reported { fresh, .. } = network.sets[id].rule {
            return self.report(network.list(base, id), network.list(base, fresh), range);
        }

        if network.sets[id].fields.is_some() {
            range = [range[0].max(base.load(HEADER.floor)), range[1].min(NEVER)];
            code.return_if(range[0].ge(range[1]), 0);
            range = self.editor.add(network.list(base, id), range);
        }
        code.when(range[0].lt(range[1]), || {
            for (reader, set) in network.sets.iter().enumerate() {
                if set.rule.inputs().contains(&id) {
                    self.pass_on(base, id, reader, range);
                }
            }
        });
    }

    /// Adds a range to what has been reported, and the parts of it that are new to `fresh`.
    fn report<'a>(&self, reported: Intervals<'a>, fresh: Intervals<'a>, [from, to]: Range<'a>) {
        let base = reported.base;
        let code = base.code();
        let from = from.max(base.load(HEADER.from));
        let to = to.min(base.load(HEADER.to));
        code.return_if(from.ge(to), 0);

        let position = code.var(from);
        self.editor
            .each_meeting(reported, [from, to], |[start, end]| {
                code.when(position.get().lt(start), || {
                    self.editor.add(fresh, [position.get(), start]);
                });
                position.set(end);
            });
        code.when(position.get().lt(to), || {
            self.editor.add(fresh, [position.get(), to]);
        });
        self.editor.add(reported, [from, to]);
    }

    /// Grows a reader of a set that has gained a range.
    fn pass_on<'a>(&self, base: Int<'a>, source: SetId, reader: SetId, range: Range<'a>) {
        let network = self.network;
        let [from, to] = range;

        match network.sets[reader].rule {
            Rule::Intersection(left, right) => {
                let other = if source == left { right } else { left };
                self.editor
                    .each_meeting(network.list(base, other), range, |[start, end]| {
                        self.grow(base, reader, [start.max(from), end.min(to)]);
                    });
            }
            Rule::Dilation(_, sight) => {
                let view = self.view(base, sight);
                self.grow(base, reader, [view.seen_from(from), view.seen_until(to)]);
            }
            Rule::Erosion(_, sight) => {
                let whole = self.editor.seek(network.list(base, source), from);
                self.grow(
                    base,
                    reader,
                    self.eroded(base, sight, [whole.load(FROM), whole.load(TO)]),
                );
            }
            Rule::Spread(spread) => self.spread(base, reader, spread, range),
            _ => self.grow(base, reader, range),
        }
    }

    /// The positions that see neither what lies before an interval nor what lies after it.
    fn eroded<'a>(&self, base: Int<'a>, sight: usize, [start, end]: Range<'a>) -> Range<'a> {
        let view = self.view(base, sight);
        let mut from = view.seen_until(start);
        if self.direction(sight) == Direction::Past {
            // Nothing lies before time 0.
            from = start.eq(0).choose(start, from);
        }
        [from, view.seen_from(end)]
    }

    fn spread<'a>(&self, base: Int<'a>, reader: SetId, spread: Spread, [from, to]: Range<'a>) {
        let path = self.network.list(base, spread.path);
        let goal = self.network.list(base, spread.goal);

        // A new goal may also lie just beyond a path.
        self.editor.each_meeting(path, [from - 1, to + 1], |run| {
            let gained = match spread.direction {
                Direction::Future => self.before_last_goal(goal, spread.finding, run),
                Direction::Past => self.after_first_goal(goal, spread.finding, run),
            };
            self.grow(base, reader, gained);
        });
    }

    /// The part of an unbroken path that has a goal ahead of it.
    fn before_last_goal<'a>(
        &self,
        goal: Intervals<'a>,
        finding: Finding,
        [start, end]: Range<'a>,
    ) -> Range<'a> {
        let limit = end - counts_beyond_path(finding, end).negated().bits();

        // It is in the interval that has the limit, or else in the one before.
        let index = self.editor.find(goal, limit).min(goal.count() - 1);
        let is_later = goal.at(index).load(FROM).gt(limit);
        let interval = goal.at((index - is_later.bits()).max(0));

        let is_found = interval.load(FROM).le(limit);
        [start, is_found.choose(interval.load(TO).min(end), start)]
    }

    /// The part that has one behind it.
    fn after_first_goal<'a>(
        &self,
        goal: Intervals<'a>,
        finding: Finding,
        [start, end]: Range<'a>,
    ) -> Range<'a> {
        let limit = start - counts_beyond_path(finding, start - 1).bits();
        let interval = self.editor.seek(goal, limit);

        let is_found = interval.load(TO).gt(limit);
        let mut from = is_found.choose(interval.load(FROM).max(start), end);
        if finding == Finding::Refutation {
            // There is no witness before time 0.
            from = start.eq(0).choose(start, from);
        }
        [from, end]
    }
}

/// Whether a goal counts at the position next to a path. A witness inside an open stretch needs the left
/// side on part of that stretch, so there it does not count, and a failure of the left side does.
fn counts_beyond_path(finding: Finding, position: Int) -> Bool {
    match finding {
        Finding::Witness => (position & 1).eq(0),
        Finding::Refutation => (position & 1).ne(0),
    }
}
