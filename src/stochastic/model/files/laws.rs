//! Bio-PEPA's `fMA` and `fMM`, as the Eclipse plug-in's stochastic simulators compute them.

use super::names::apply;
use super::tokens::Token;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{Expr, Function, Op};
use crate::stochastic::model::network::too_large;

/// The species of one reaction, each with its coefficient.
#[derive(Clone)]
pub struct Roles {
    pub reactants: Vec<(usize, u32)>,
    pub activators: Vec<(usize, u32)>,
    pub has_other_modifiers: bool,
}

fn count(species: usize, span: Span) -> Expr {
    Expr::leaf(Op::Input(species), span)
}

fn refusal(law: Token, needs: &str) -> Diagnostic {
    let message = format!(
        "`{}` stands only in the rate of a reaction with {needs}",
        law.text
    );
    Diagnostic::error(law.span, message).hint("write the rate out")
}

/// With a constant `k`, the plug-in leaves the rate to its simulator, which draws each reactant
/// without putting it back: `k * A * (A - 1)`. Otherwise it writes out a power: `k * A^2`.
pub fn mass_action(k: &Expr, roles: Option<&Roles>, law: Token) -> Result<Expr> {
    let Some(roles) = roles.filter(|roles| !roles.has_other_modifiers) else {
        return Err(refusal(law, "only reactants, activators and products"));
    };
    let span = law.span;
    let reactants = roles
        .reactants
        .iter()
        .map(|reactant| (reactant, !k.has_signal()));
    let activators = roles.activators.iter().map(|activator| (activator, false));

    let mut rate = k.clone();
    for (&(species, coefficient), is_used_up) in reactants.chain(activators) {
        for taken in 0..coefficient {
            let mut left = count(species, span);
            if is_used_up && taken > 0 {
                left = apply(Function::Subtract, &left, &Expr::number(taken.into(), span));
            }
            rate = apply(Function::Multiply, &rate, &left);
            if rate.is_too_large() {
                return Err(too_large(span));
            }
        }
    }
    Ok(rate)
}

/// `v * E * S / (K + S)`
pub fn michaelis_menten(v: &Expr, k: &Expr, roles: Option<&Roles>, law: Token) -> Result<Expr> {
    let roles = roles.filter(|roles| !roles.has_other_modifiers);
    let Some((&[(substrate, 1)], &[(enzyme, 1)])) =
        roles.map(|roles| (&roles.reactants[..], &roles.activators[..]))
    else {
        return Err(refusal(
            law,
            "one substrate `<<`, one enzyme `(+)` and its products",
        ));
    };
    let substrate = count(substrate, law.span);
    let greatest = apply(Function::Multiply, v, &count(enzyme, law.span));
    let numerator = apply(Function::Multiply, &greatest, &substrate);
    Ok(apply(
        Function::Divide,
        &numerator,
        &apply(Function::Add, k, &substrate),
    ))
}
