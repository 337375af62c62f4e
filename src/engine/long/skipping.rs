//! Rewrites a formula for some ticks of a long trace, with a number for the pieces that it skips.

use super::draft::Draft;
use super::search::{Operator, Search};
use crate::base::diagnostic::Result;
use crate::logic::{CoreFormula, CoreFormulaKind, Direction, Interval, Quantifier};

/// What is known of the rest of the trace.
pub trait Known {
    /// The ticks at which its pieces start, and its last.
    fn boundaries(&self) -> &[i64];

    fn reach(&self, operator: &Operator) -> Interval<i64>;

    /// The best witness in some ticks, for a walk that starts at their near end.
    fn search(&mut self, search: &Search, ticks: &Interval<i64>) -> Result<f64>;
}

/// Whole pieces that a draft does not read, and the number that stands for an operand there.
struct Skip {
    ticks: Interval<i64>,
    value: f64,
}

/// What equals a formula from one tick to another, on only the rows that the draft asks for.
pub fn drafted(
    known: &mut dyn Known,
    formula: &CoreFormula,
    first: i64,
    last: i64,
    draft: &mut Draft,
) -> Result<CoreFormula> {
    let [first, last] = [first, last].map(|tick| tick.clamp(start(known), end(known)));
    if let Some(operator) = Operator::of(formula) {
        let own = drafted_search(known, &operator, first, last, draft)?;
        return Ok(match operator.quantifier {
            Quantifier::Exists => own,
            Quantifier::ForAll => own.not(),
        });
    }

    let (first, last) = match formula.kind() {
        CoreFormulaKind::Before(_) => (first - 1, last),
        CoreFormulaKind::After(_) => (first, last + 1),
        _ if formula.is_temporal() => (first, last),
        _ => {
            if formula.has_signal() {
                draft.ticks.push(first..last + 1);
            }
            return Ok(formula.clone());
        }
    };

    let needed = draft.ticks.len();
    let mut operands = Vec::new();
    for operand in formula.formulas() {
        operands.push(drafted(known, operand, first, last, draft)?);
    }

    let own = formula.map_formulas(|_| operands.remove(0));
    let Some(holds) = settled(&own) else {
        return Ok(own);
    };
    draft.ticks.truncate(needed);
    Ok(CoreFormula::truth(holds, formula.span()))
}

fn drafted_search(
    known: &mut dyn Known,
    operator: &Operator,
    first: i64,
    last: i64,
    draft: &mut Draft,
) -> Result<CoreFormula> {
    let search = &operator.search;
    let direction = search.direction;
    let reach = known.reach(operator);
    let far = reach.high.max(reach.low);

    // The ticks that some window holds, those that every one does, and those on the way to all.
    let near = reach.low + i64::from(reach.open.low);
    let (seen, shared, passed) = match direction {
        Direction::Future => (
            (first + reach.low, last + far),
            (last + near, first + far - 1),
            (last, first + reach.low - 1),
        ),
        Direction::Past => (
            (first - far, last - reach.low),
            (last - far + 1, first - near),
            (last - reach.low + 1, first),
        ),
    };

    // What a walk finds in skipped pieces is put at their near end, ahead of any lapse in them.
    let skipped = skips(known, search, 1.0, &[shared])?;
    if search.left.is_none() && skipped.iter().any(|skip| skip.value == f64::INFINITY) {
        return Ok(CoreFormula::truth(true, search.right.span()));
    }
    let right = side(known, &search.right, direction, seen, &skipped, draft)?;

    let mut left = None;
    if let Some((operand, lapse)) = search.left.as_ref().zip(search.lapse()) {
        let skipped = skips(known, &lapse, -1.0, &[passed, shared])?;
        let way = (first.min(seen.0), last.max(seen.1));
        left = Some(side(known, operand, direction, way, &skipped, draft)?);
    }

    let own = Search {
        direction,
        left,
        right,
    };
    Ok(own.within(operator.interval.clone()))
}

/// The whole pieces in each of some stretches, with the answer of a search there times a sign.
fn skips(
    known: &mut dyn Known,
    search: &Search,
    sign: f64,
    stretches: &[(i64, i64)],
) -> Result<Vec<Skip>> {
    let mut skips = Vec::new();
    for (first, last) in stretches {
        let start = known.boundaries().partition_point(|tick| tick < first);
        let end = known.boundaries().partition_point(|tick| tick <= last);
        if start + 1 < end {
            let ticks = Interval::closed(known.boundaries()[start], known.boundaries()[end - 1]);
            let value = sign * known.search(search, &ticks)?;
            skips.push(Skip { ticks, value });
        }
    }
    Ok(skips)
}

/// An operand on some ticks, with a number in its place where it is skipped. The nearest skip is first.
fn side(
    known: &mut dyn Known,
    operand: &CoreFormula,
    direction: Direction,
    (first, last): (i64, i64),
    skips: &[Skip],
    draft: &mut Draft,
) -> Result<CoreFormula> {
    let Some((skip, further)) = skips.split_first() else {
        return drafted(known, operand, first, last, draft);
    };

    let Interval { low, high, .. } = skip.ticks;
    let (near, entry, exit, rest) = match direction {
        Direction::Future => ((first, low), low, high, (high, last)),
        Direction::Past => ((high, last), high, low, (first, low)),
    };

    let mut onward = draft.constant(skip.value);
    if exit != start(known) && exit != end(known) {
        let beyond = side(known, operand, direction, rest, further, draft)?;
        onward = draft.switch(direction, exit, &onward, &beyond);
    }
    let before = drafted(known, operand, near.0, near.1, draft)?;
    Ok(draft.switch(direction, entry, &before, &onward))
}

/// The verdict of a formula, if its constants leave nothing to its signals.
pub fn settled(formula: &CoreFormula) -> Option<bool> {
    let (left, right, absorbing) = match formula.kind() {
        CoreFormulaKind::Truth(holds) => return Some(*holds),
        CoreFormulaKind::Not(operand) => return settled(operand).map(|holds| !holds),
        CoreFormulaKind::And(left, right) => (left, right, false),
        CoreFormulaKind::Or(left, right) => (left, right, true),
        _ => return None,
    };
    let sides = [settled(left), settled(right)];
    sides.contains(&Some(absorbing)).then_some(absorbing)
}

fn start(known: &dyn Known) -> i64 {
    known.boundaries()[0]
}

fn end(known: &dyn Known) -> i64 {
    known.boundaries()[known.boundaries().len() - 1]
}
