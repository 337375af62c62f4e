//! The one fact about the trace that decides a formula, in words.
//!
//! A sentence follows the causes down the tree to a leaf, and has up to three parts:
//!
//! ```text
//! It fails: even at its best,   the lowest speed in [4, 6] was 31, at t = 5,   1 after brake.
//!           an outer window     the fact, within the innermost window          the last event
//! ```

use super::case::Case;
use super::clock::is_extended;
use super::tree::{Cause, Node, is_timed_by_event};
use crate::base::decimal::{readable, shortest};
use crate::base::graph::UNBOUNDED;
use crate::logic::{Formula, FormulaKind, Relation, Term};

/// The positions by which a line is looked back along, to tell which way it moves.
const LEAD_OF_A_LINE: i64 = 100;

/// What the way down the deciding parts passes.
struct Descent<'a> {
    /// Where it ends.
    leaf: &'a Node,
    /// The temporal operator that chose the leaf's moment, unless a connective stands between them.
    window: Option<&'a Node>,
    /// The last event that started a clock.
    event: Option<&'a Node>,
    /// The first window that is decided by all of its time.
    first_spread: Option<&'a Node>,
}

impl<'a> Descent<'a> {
    fn of(root: &'a Node) -> Self {
        let mut descent = Self {
            leaf: root,
            window: None,
            event: None,
            first_spread: None,
        };

        while let Cause::Operand(index) | Cause::Throughout(index) = descent.leaf.cause {
            let node = descent.leaf;
            if node.is_spread() {
                descent.first_spread.get_or_insert(node);
            }

            let follows_event =
                index == 1 && is_timed_by_event(&node.formula) && node.operands[0].truth.holds;
            match node.formula.kind() {
                FormulaKind::Window(_) | FormulaKind::Until(_) => descent.window = Some(node),
                _ if follows_event => {
                    descent.event = Some(&node.operands[0]);
                    descent.window = None;
                }
                // A premise that is false at one moment says nothing of the rest of the window.
                FormulaKind::Implies(..) if index == 0 && descent.spread().is_some() => break,
                FormulaKind::Not(_) | FormulaKind::Whole(_) | FormulaKind::Clipped(_) => {}
                _ => descent.window = None,
            }
            descent.leaf = &node.operands[index];
        }
        descent
    }

    /// The leaf's window, if all of its time counts.
    fn spread(&self) -> Option<&'a Node> {
        self.window.filter(|window| window.is_spread())
    }

    /// The words that say that the leaf is only the closest call of an outer window.
    fn lead(&self) -> &'static str {
        let Some(outer) = self.first_spread else {
            return "";
        };
        if self.window.is_some_and(|own| std::ptr::eq(own, outer)) {
            // The fact itself names this window.
            ""
        } else if outer.truth.holds {
            "even at its worst, "
        } else {
            "even at its best, "
        }
    }
}

/// What a deciding part says of the trace.
enum Fact {
    /// It is about the part's own moment.
    Moment(String),
    /// It is about a whole window.
    Stretch(String),
}

impl Case<'_> {
    /// The note on an implication that holds without being put to the test.
    pub fn vacuity_note(&self, implication: &Node) -> Option<String> {
        let vacuity = implication.vacuity.as_ref()?;
        let premise = implication.operands[0].formula.reading();

        let lead = if vacuity.is_needed {
            "holds only because"
        } else {
            "was not tested, because"
        };
        let scope = &vacuity.scope;
        let absence = if scope.is_empty() || is_extended(scope) {
            format!("never held in {}", self.clock.stretch(scope))
        } else {
            format!("did not hold {}", self.clock.phrase(scope.start))
        };
        Some(format!(
            "The implication {lead} its premise, {premise}, {absence}."
        ))
    }

    pub fn sentence(&self, root: &Node) -> String {
        let descent = Descent::of(root);
        let fact = self.fact(&descent);
        let timing = match descent.event {
            Some(event) => self.timing(event, descent.leaf, &fact),
            None => String::new(),
        };

        let verdict = if root.truth.holds { "holds" } else { "fails" };
        let (Fact::Moment(fact) | Fact::Stretch(fact)) = fact;
        let place = self.whereabouts(root, descent.leaf);
        format!("It {verdict}: {}{place}{fact}{timing}.", descent.lead())
    }

    /// Where a leaf is, if that is not where the whole formula is asked.
    fn whereabouts(&self, root: &Node, leaf: &Node) -> String {
        let Some(graph) = self.graph().filter(|_| leaf.place != root.place) else {
            return String::new();
        };

        let ball = graph.ball(root.place, UNBOUNDED);
        let found = ball.distances().find(|(place, _)| *place == leaf.place);
        let distance = graph.length(found.map_or(0, |(_, distance)| distance));
        format!(
            "at `{}`, {} away, ",
            graph.names()[leaf.place],
            shortest(distance)
        )
    }

    /// How a fact about a leaf stands in time to an event.
    fn timing(&self, event: &Node, leaf: &Node, fact: &Fact) -> String {
        let name = event_name(&event.formula);
        // A stretch has no one distance from the event.
        if let Fact::Stretch(_) = fact {
            return format!(", following {name} {}", self.clock.phrase(event.position));
        }

        match self.clock.between(event.position, leaf.position) {
            0.0 => format!(", with {name}"),
            lag if lag > 0.0 => format!(", {} after {name}", shortest(lag)),
            lag => format!(", {} before {name}", shortest(-lag)),
        }
    }

    fn fact(&self, descent: &Descent) -> Fact {
        let leaf = descent.leaf;
        let evidence = self.lack_of_evidence(leaf);
        if let Some(text) = evidence.or_else(|| self.measurement(descent)) {
            return Fact::Moment(text);
        }

        let subject = leaf.formula.reading();
        match descent.spread() {
            Some(window) => {
                let stretch = self.clock.stretch(&window.stretch);
                Fact::Stretch(if leaf.truth.holds {
                    format!("{subject} held throughout {stretch}")
                } else {
                    format!("{subject} never held in {stretch}")
                })
            }
            None => {
                let when = self.clock.phrase(leaf.position);
                Fact::Moment(if leaf.truth.holds {
                    format!("{subject} held {when}")
                } else {
                    format!("{subject} did not hold {when}")
                })
            }
        }
    }

    /// The fact about a leaf that is decided by what the trace does not show.
    fn lack_of_evidence(&self, leaf: &Node) -> Option<String> {
        let when = self.clock.phrase(leaf.position);
        let end = shortest(self.clock.time(self.clock.end));
        let so = if leaf.truth.holds {
            "nothing refutes it"
        } else {
            "it is not shown"
        };

        match leaf.cause {
            Cause::Cut => Some(format!(
                "{when} the window of {} passes the trace's end at t = {end}, so {so}",
                leaf.formula.head()
            )),
            Cause::Unseen => Some(format!(
                "{when} the window of {} holds no time of the trace, which runs from 0 to {end}",
                leaf.formula.head()
            )),
            Cause::Unknown => Some(format!(
                "{} reads a value that is unknown {when}, so {so}",
                leaf.formula.reading()
            )),
            Cause::Nowhere => Some(format!(
                "{} finds no place or route that suits its distances",
                leaf.formula.head()
            )),
            Cause::Itself | Cause::Operand(_) | Cause::Throughout(_) => None,
        }
    }

    /// The fact about a leaf that compares a signal, in terms of the signal's value.
    fn measurement(&self, descent: &Descent) -> Option<String> {
        let leaf = descent.leaf;
        // `x != 1` is a leaf, though it is a negation.
        let comparison = match leaf.formula.kind() {
            FormulaKind::Not(equality) => equality,
            _ => &leaf.formula,
        };
        let FormulaKind::Compare(relation, left, right) = comparison.kind() else {
            return None;
        };

        // No one value sums up an equality over a whole window.
        let is_equality = *relation == Relation::Equal;
        if !comparison.has_signal() || (is_equality && descent.spread().is_some()) {
            return None;
        }

        let when = self.clock.phrase(leaf.position);
        let values = self.sides(comparison, leaf.place, leaf.position);
        if left.has_signal() && right.has_signal() {
            return Some(format!("{} {when}", both_values([left, right], values)));
        }

        // The left side is the greater where a comparison holds.
        let side = usize::from(!left.has_signal());
        let is_high = (side == 0) == leaf.truth.holds;
        let subject = [left, right][side].reading();
        let value = readable(values[side]);

        if let Some(window) = descent.spread() {
            let stretch = self.clock.stretch(&window.stretch);
            let closest = if is_high { "lowest" } else { "highest" };
            return Some(format!(
                "the {closest} {subject} in {stretch} was {value}, {when}"
            ));
        }

        // A window looks for its moment, so a move that led there is worth telling.
        let lead = if self.clock.slopes { LEAD_OF_A_LINE } else { 1 };
        let just_before = (leaf.position - lead).max(self.clock.begin);
        let earlier = self.sides(comparison, leaf.place, just_before)[side];
        let verb = match is_high {
            _ if descent.window.is_none() || is_equality => "was",
            true if earlier < values[side] => "reached",
            false if earlier > values[side] => "fell to",
            _ => "was",
        };
        Some(format!("{subject} {verb} {value} {when}"))
    }
}

/// `x was 1 and y was 2`
fn both_values(terms: [&Term; 2], values: [f64; 2]) -> String {
    let [left, right] = terms.map(Term::reading);
    let [left_value, right_value] = values.map(readable);
    format!("{left} was {left_value} and {right} was {right_value}")
}

/// An event by its plainest name: `brake` for `rise(brake)`.
fn event_name(event: &Formula) -> String {
    match event.kind() {
        FormulaKind::Rise(flag) if matches!(flag.kind(), FormulaKind::Flag(_)) => flag.reading(),
        _ => event.reading(),
    }
}
