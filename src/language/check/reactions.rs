//! The reactions of a model.

use super::checker::{Checker, Surroundings};
use super::model_draft::Draft;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::language::build::{OperandIndex, ReactionDeclaration, SignalKind, named_signal};
use crate::language::signature::Expected;
use crate::language::syntax::ast::{self, Expr};
use crate::logic::{Term, one_line};
use crate::stochastic::model::{Amount, Change, Model};

impl Checker<'_> {
    pub(super) fn reaction(&mut self, draft: &mut Draft, written: &ast::Reaction) -> Option<()> {
        let reactants = self.report(side(&written.reactants, draft));
        let products = self.report(side(&written.products, draft));
        let bursts = self.bursts(draft, written);
        let (reactants, products) = reactants.zip(products)?;

        let name = one_line(self.sources.text(written.scheme));
        let rate = self.rate(draft, &written.rate, &reactants);
        let back_rate = written.back_rate.as_ref();
        let back_rate = back_rate.map(|rate| self.rate(draft, rate, &products));

        let forward = ReactionDeclaration {
            name,
            reactants,
            products,
            bursts: bursts?,
            rate: rate?,
            span: written.scheme.to(written.rate.span),
        };
        let Some(back_rate) = back_rate else {
            draft.declaration.reactions.push(forward);
            return Some(());
        };

        // Each way has a name of its own, so that an error says which rate is wrong.
        let [left, right] = [&written.reactants, &written.products].map(|it| self.side_text(it));
        let backward = ReactionDeclaration {
            name: format!("{right} -> {left}"),
            reactants: forward.products.clone(),
            products: forward.reactants.clone(),
            bursts: Vec::new(),
            rate: back_rate?,
            span: written.scheme.to(written.back_rate.as_ref()?.span),
        };
        let name = format!("{left} -> {right}");
        let forward = ReactionDeclaration { name, ..forward };
        draft.declaration.reactions.extend([forward, backward]);
        Some(())
    }

    fn side_text(&self, side: &[ast::Amount]) -> String {
        let amounts = side.iter().map(|it| one_line(self.sources.text(it.span)));
        amounts.collect::<Vec<_>>().join(" + ")
    }

    fn rate(
        &mut self,
        draft: &mut Draft,
        rate: &Expr,
        reactants: &[Amount],
    ) -> Option<OperandIndex> {
        // `mass_action` may stand anywhere in the rate, and needs the reactants there.
        let counts = reactants.iter().map(|reactant| {
            let name = &draft.declaration.species[reactant.species].name;
            Amount {
                species: Term::signal(named_signal(name, SignalKind::Real), rate.span),
                coefficient: reactant.coefficient,
            }
        });
        self.surroundings = Surroundings::Rate(counts.collect());
        let rate = self.typed(rate, Expected::Term, "a rate");
        self.surroundings = Surroundings::Statement;

        Some(draft.add(rate?))
    }

    fn bursts(
        &mut self,
        draft: &mut Draft,
        written: &ast::Reaction,
    ) -> Option<Vec<Change<OperandIndex>>> {
        let mut bursts = Vec::new();
        for burst in &written.bursts {
            if written.back_rate.is_some() {
                let error = Diagnostic::error(burst.size.span, "a burst cannot be reversed");
                return self.fail(error.hint("write each way as a reaction, with its own rate"));
            }

            let slot = self.report(draft.species_index(&burst.species))?;
            let size = self.change(draft, &burst.size, "the size of a burst")?;
            let term = draft.add(size);
            bursts.push(Change { slot, term });
        }
        Some(bursts)
    }
}

/// How many of each species one side of a reaction has.
fn side(written: &[ast::Amount], draft: &Draft) -> Result<Vec<Amount>> {
    // `0` alone is the side with nothing on it.
    if let [only] = written
        && only.species.is_none()
        && only.count == 0.0
    {
        return Ok(Vec::new());
    }

    let mut amounts: Vec<Amount> = Vec::new();
    for term in written {
        let Some(name) = &term.species else {
            let error = Diagnostic::error(term.span, "this number has no species");
            return Err(error.hint("write `2 A`, or `0` alone for a side with nothing on it"));
        };
        let species = draft.species_index(name)?;

        // `A + A` is `2 A`.
        let earlier = amounts.iter().position(|amount| amount.species == species);
        let earlier = earlier.map_or(0, |index| amounts.remove(index).coefficient);
        let total = term.count + f64::from(earlier);

        let max = Model::MAX_COEFFICIENT;
        if term.count < 1.0 || term.count.fract() != 0.0 || total > f64::from(max) {
            let total = shortest(total);
            let message = format!("a reaction cannot have {total} of `{}`", name.text);
            let hint = format!("a coefficient is a whole number from 1 to {max}");
            return Err(Diagnostic::error(term.span, message).hint(hint));
        }
        amounts.push(Amount {
            species,
            coefficient: total as u32,
        });
    }
    Ok(amounts)
}
