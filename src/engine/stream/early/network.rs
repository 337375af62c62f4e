//! The sets of a plan, the rule of each, and where they lie in the part of the state for early verdicts.

use std::collections::HashMap;

use super::intervals::{FIELD_WORDS, Intervals};
use crate::engine::export::layout::{Layout, record};
use crate::engine::operators::{Operator, Reach};
use crate::engine::plan::{Application, Id, Node};
use crate::engine::stream::cuts::Beyond;
use crate::engine::stream::graph::Graph;
use crate::ir::{Int, Sense, WORD};
use crate::logic::Direction;

record!(Header {
    /// How many calls of `push` and `finish` it has followed, and where the stream then ended.
    calls,
    end,
    /// The positions that may still be reported.
    from,
    to,
    /// No rule reads a position before `floor`, which is `back` before all that is still unknown.
    floor,
    back,
    /// The second result of the function that inserts into a list.
    added_to,
    /// Of the positions that the answer is about, how many go its way, and 1 if some does not.
    agreeing,
    is_overturned,
});

pub const HEADER: Header = Header::new(&mut Layout(0));

/// An index into `Network::sets`.
pub type SetId = usize;

/// The sets of one signal.
#[derive(Clone, Copy)]
pub struct Truths {
    pub holds: SetId,
    pub fails: SetId,
}

impl Truths {
    /// The same with `holds` for where it is at the top of a sense. This is its own inverse.
    fn under(self, sense: Sense) -> Self {
        match sense {
            Sense::Max => self,
            Sense::Min => Self {
                holds: self.fails,
                fails: self.holds,
            },
        }
    }
}

#[derive(Clone, Copy)]
pub enum Rule {
    /// One truth of one of `Graph::atoms`.
    Atom(usize),
    /// All time so far.
    Elapsed,
    Nothing,
    Union(SetId, SetId),
    Intersection(SetId, SetId),
    /// The positions that see some of a set, through one of `Network::sights`.
    Dilation(SetId, usize),
    /// Those that see nothing else.
    Erosion(SetId, usize),
    Spread(Spread),
    /// One truth of the subject, as far as it has been reported. What it gains goes into `fresh`.
    Reported {
        of: SetId,
        fresh: SetId,
    },
    /// What this call will report.
    Fresh,
}

/// The positions from which `path` leads to `goal` with no break.
#[derive(Clone, Copy)]
pub struct Spread {
    pub path: SetId,
    pub goal: SetId,
    pub direction: Direction,
    pub finding: Finding,
}

/// What a `Spread` shows of an until.
#[derive(Clone, Copy, PartialEq)]
pub enum Finding {
    /// It holds: its left side lasts until its right side holds.
    Witness,
    /// It fails: its right side fails until its left side does, or until the trace ends.
    Refutation,
}

impl Rule {
    pub fn inputs(self) -> Vec<SetId> {
        match self {
            Self::Atom(_) | Self::Elapsed | Self::Nothing | Self::Fresh => Vec::new(),
            Self::Union(left, right) | Self::Intersection(left, right) => vec![left, right],
            Self::Dilation(of, _) | Self::Erosion(of, _) | Self::Reported { of, .. } => vec![of],
            Self::Spread(spread) => vec![spread.path, spread.goal],
        }
    }
}

pub struct Set {
    pub rule: Rule,
    /// The offset of its `intervals::Fields`. With `None` it only passes on what it is given.
    pub fields: Option<i32>,
}

/// A reach, and the fields that hold its `View`.
pub struct Sight {
    pub reach: Reach,
    pub beyond: Beyond,
    pub fields: [i32; 4],
}

/// An atom that the subject reads.
pub struct Feed {
    pub atom: usize,
    pub truths: Truths,
    /// The field that holds how far it has been read.
    pub known: i32,
    /// The field that holds the last piece that was read from its ring, or in a circuit the last key.
    pub cursor: i32,
}

pub struct Network {
    /// Each comes after those that it reads.
    pub sets: Vec<Set>,
    pub sights: Vec<Sight>,
    pub feeds: Vec<Feed>,
    pub fresh: Truths,
    /// The fields of the lists lie together from here to `fixed_bytes`. The caller's stretches follow.
    pub first_list: i64,
    pub fixed_bytes: i64,
}

/// The sets that every network starts with.
pub const ELAPSED: SetId = 0;
const NOTHING: SetId = 1;

impl Network {
    pub fn new(graph: &Graph, root: Id) -> Self {
        let mut builder = Builder {
            layout: Layout(0),
            rules: vec![Rule::Elapsed, Rule::Nothing],
            sights: Vec::new(),
            feeds: Vec::new(),
            of_nodes: HashMap::new(),
        };
        Header::new(&mut builder.layout);
        for id in graph.needed_by([root]) {
            let truths = builder.node(graph, id);
            builder.of_nodes.insert(id, truths);
        }

        let subject = builder.of_nodes[&root];
        let fresh = Truths {
            holds: builder.report(subject.holds),
            fails: builder.report(subject.fails),
        };

        let mut layout = builder.layout;
        let first_list = layout.0.into();
        let sets = builder.rules.iter().enumerate().map(|(id, rule)| Set {
            rule: *rule,
            fields: needs_list(&builder.rules, id).then(|| layout.take(FIELD_WORDS)),
        });
        Self {
            sets: sets.collect(),
            sights: builder.sights,
            feeds: builder.feeds,
            fresh,
            first_list,
            fixed_bytes: layout.0.into(),
        }
    }

    /// Whether a set has a function that adds to it.
    pub fn can_grow(&self, id: SetId) -> bool {
        match self.sets[id].rule {
            Rule::Nothing | Rule::Fresh => false,
            Rule::Elapsed => self.sets.iter().any(|set| set.rule.inputs().contains(&id)),
            _ => true,
        }
    }

    pub fn list<'a>(&self, base: Int<'a>, id: SetId) -> Intervals<'a> {
        let offset = self.sets[id]
            .fields
            .expect("a set that is searched is kept");
        Intervals {
            base,
            fields: base + i64::from(offset),
        }
    }

    /// Visits the offset of the fields of each list, in one loop.
    pub fn each_list<'a>(&self, base: Int<'a>, visit: impl FnOnce(Int<'a>)) {
        let code = base.code();
        let bytes = FIELD_WORDS as i64 * i64::from(WORD);
        let count = (self.fixed_bytes - self.first_list) / bytes;
        code.each(code.int(0), code.int(count), |index| {
            visit(index * bytes + self.first_list)
        });
    }
}

/// Whether a set is searched, or would otherwise pass on the same positions again and again.
fn needs_list(rules: &[Rule], id: SetId) -> bool {
    let readers: Vec<&Rule> = rules
        .iter()
        .filter(|rule| rule.inputs().contains(&id))
        .collect();
    let is_searched = readers.iter().any(|rule| {
        matches!(
            rule,
            Rule::Intersection(..) | Rule::Erosion(..) | Rule::Spread(_)
        )
    });

    match rules[id] {
        Rule::Atom(_) | Rule::Elapsed | Rule::Nothing => is_searched,
        Rule::Union(..) | Rule::Intersection(..) => is_searched || readers.len() > 1,
        _ => true,
    }
}

struct Builder {
    layout: Layout,
    rules: Vec<Rule>,
    sights: Vec<Sight>,
    feeds: Vec<Feed>,
    of_nodes: HashMap<Id, Truths>,
}

impl Builder {
    fn add(&mut self, rule: Rule) -> SetId {
        self.rules.push(rule);
        self.rules.len() - 1
    }

    fn node(&mut self, graph: &Graph, id: Id) -> Truths {
        if let Some(leaf) = graph.leaves.get(&id) {
            let sense = if leaf.is_negated {
                Sense::Min
            } else {
                Sense::Max
            };
            return self.atom(leaf.atom).under(sense);
        }

        match graph.node(id) {
            Node::Constant(sense) => {
                let top = Truths {
                    holds: ELAPSED,
                    fails: NOTHING,
                };
                top.under(*sense)
            }
            Node::Negation(input) => self.of_nodes[input].under(Sense::Min),
            Node::Apply(application) => self.apply(application, graph.beyond(id)),
            _ => unreachable!("the plan for early verdicts has no other nodes"),
        }
    }

    fn atom(&mut self, atom: usize) -> Truths {
        if let Some(feed) = self.feeds.iter().find(|feed| feed.atom == atom) {
            return feed.truths;
        }

        let truths = Truths {
            holds: self.add(Rule::Atom(atom)),
            fails: self.add(Rule::Atom(atom)),
        };
        self.feeds.push(Feed {
            atom,
            truths,
            known: self.layout.take(1),
            cursor: self.layout.take(1),
        });
        truths
    }

    /// Each rule is written for `or`, `F` and `U`. Their duals swap the truths on both sides.
    fn apply(&mut self, application: &Application, beyond: Beyond) -> Truths {
        let (Operator::Merge(sense) | Operator::Window(sense) | Operator::Until(sense, _)) =
            application.operator;
        let inputs = application.inputs.iter();
        let inputs: Vec<Truths> = inputs.map(|id| self.of_nodes[id].under(sense)).collect();

        let truths = match (application.operator, &application.reach) {
            (Operator::Until(_, direction), _) => self.until(direction, inputs[0], inputs[1]),
            (_, Some(reach)) => self.window(reach, beyond, inputs[0]),
            (_, None) => Truths {
                holds: self.add(Rule::Union(inputs[0].holds, inputs[1].holds)),
                fails: self.add(Rule::Intersection(inputs[0].fails, inputs[1].fails)),
            },
        };
        truths.under(sense)
    }

    fn window(&mut self, reach: &Reach, beyond: Beyond, input: Truths) -> Truths {
        let sight = self.sights.len();
        self.sights.push(Sight {
            reach: reach.clone(),
            beyond,
            fields: std::array::from_fn(|_| self.layout.take(1)),
        });

        let holds = self.add(Rule::Dilation(input.holds, sight));
        let fails = self.add(Rule::Erosion(input.fails, sight));
        match reach.direction() {
            Direction::Future => Truths { holds, fails },
            // What is seen from a later time counts only once that has come.
            Direction::Past => Truths {
                holds: self.add(Rule::Intersection(holds, ELAPSED)),
                fails: self.add(Rule::Intersection(fails, ELAPSED)),
            },
        }
    }

    fn until(&mut self, direction: Direction, left: Truths, right: Truths) -> Truths {
        let witnessed = self.add(Rule::Spread(Spread {
            path: left.holds,
            goal: right.holds,
            direction,
            finding: Finding::Witness,
        }));
        Truths {
            holds: self.add(Rule::Union(right.holds, witnessed)),
            fails: self.add(Rule::Spread(Spread {
                path: right.fails,
                goal: left.fails,
                direction,
                finding: Finding::Refutation,
            })),
        }
    }

    /// Gives the set of what each call adds to one of the subject's.
    fn report(&mut self, of: SetId) -> SetId {
        let fresh = self.add(Rule::Fresh);
        self.add(Rule::Reported { of, fresh });
        fresh
    }
}
