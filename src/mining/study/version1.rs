//! Opens the templates of a version 1 `.clusters` file, in which every window outside `whole` just
//! stops at the end of the trace.

use crate::logic::{Expr, Op, Quantifier};

/// Which verdicts of a subformula count in favour of some `whole` around it.
#[derive(Clone, Copy, Default)]
struct Favoured {
    truth: bool,
    falsehood: bool,
}

/// A formula that has the verdicts which this one had in version 1.
pub fn migrated(formula: &Expr) -> Expr {
    heeding_every_whole(formula, Favoured::default()).under(Op::Clipped)
}

/// In version 1 a `whole` added its demand to those of the `whole`s around it. So under two, with a
/// `not` between them, a window that is cut counts against both verdicts.
fn heeding_every_whole(formula: &Expr, favoured: Favoured) -> Expr {
    let mut index = 0;
    let inner = formula.map(|operand| {
        let inside = match (formula.op(), index) {
            (Op::Whole, _) => Favoured {
                truth: true,
                ..favoured
            },
            (Op::Not | Op::Implies, 0) => Favoured {
                truth: favoured.falsehood,
                falsehood: favoured.truth,
            },
            _ => favoured,
        };
        index += 1;
        heeding_every_whole(operand, inside)
    });

    match formula.op() {
        _ if !(favoured.truth && favoured.falsehood && formula.is_bounded_future()) => inner,
        Op::Window(Quantifier::ForAll, ..) => inner.under(Op::Whole),
        _ => inner.under(Op::Not).under(Op::Whole).under(Op::Not),
    }
}
