//! Which reactions of a model are fast.
//!
//! A short run of the whole model shows how often each fires. The fast ones stand above a gap in
//! those numbers, and undo one another's work.
//!
//! ```text
//! 2 M -> D   D -> 2 M   |   0 -> M   M -> 0   D -> 0
//!   49,800     49,790   |      235      160       15
//! ```

use std::sync::Arc;

use super::slow::Scene;
use super::split::Split;
use super::trial;
use super::walk::choose;
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::random::Stream;
use crate::stochastic::model::{Clock, Fast, Instance, Model, Setup, plain};

/// The short run ends after this many events, or as many evaluations of a rate.
const MAX_EVENTS: usize = 200_000;
const MAX_RATES: usize = 20_000_000;
/// By then it has seen enough of the slow reactions, or that there are none.
const MIN_EVENTS: usize = 20_000;

/// The least ratio of firings across a gap.
const MIN_GAP: f64 = 4.0;
/// With a smaller share of the events, taking the fast ones away would gain little.
const MIN_SHARE: f64 = 0.8;
/// A species whose net change is more than this share of all its changes is at no equilibrium.
const MAX_DRIFT: f64 = 0.2;

/// `tolerance` is the greatest share by which a slow rate may be off.
pub fn abstracted(
    context: &Context,
    instance: &Instance,
    tolerance: f64,
    span: Span,
) -> Result<Instance> {
    let model = &instance.model;
    check_plain(model, span)?;

    let Pilot { firings, setup } = pilot(context, instance, span)?;
    let mut refusal = not_apart(model, &firings, span);
    for reactions in candidates(model, &firings) {
        let fast = Fast {
            reactions,
            tolerance,
            span,
        };
        let scene = Scene {
            context,
            model,
            fast: &fast,
            split: &Split::new(model, &fast.reactions),
            setup: &setup,
        };

        match trial::is_promising(scene) {
            Ok(true) => return Ok(with_fast(instance, fast)),
            Ok(false) => {}
            Err(error) => refusal = error,
        }
    }
    Err(refusal)
}

fn with_fast(instance: &Instance, fast: Fast) -> Instance {
    let model = Model {
        fast: Some(fast),
        ..Model::clone(&instance.model)
    };
    Instance {
        model: Arc::new(model),
        ..instance.clone()
    }
}

fn check_plain(model: &Model, span: Span) -> Result<()> {
    let what = if model.fast.is_some() {
        "that is an abstraction already"
    } else if !model.is_homogeneous() {
        "with events, bursts or rates that read the time"
    } else if !model.actions.is_empty() {
        "with actions"
    } else if model.places.is_some() {
        "on a graph"
    } else {
        return Ok(());
    };
    let message = format!("`abstract` cannot take a model {what}");
    Err(Diagnostic::error(span, message))
}

/// A short run, at the middle of each range.
struct Pilot {
    /// How often each reaction is expected to fire along it.
    firings: Vec<f64>,
    setup: Setup,
}

fn pilot(context: &Context, instance: &Instance, span: Span) -> Result<Pilot> {
    let model = &instance.model;
    let ranges = instance.ranges().filter_map(|it| it.range.ends);
    let middles: Vec<f64> = ranges.map(|(low, high)| low.midpoint(high)).collect();
    let values = instance.values(&middles)?;

    let mut counts = values.initial.clone();
    let mut stream = Stream::new(0, 0);
    let mut rates = vec![0.0; model.reactions.len()];
    let mut firings = rates.clone();
    let mut duration = 0.0;
    for event in 1..=MAX_EVENTS.min(MAX_RATES / rates.len().max(1)) {
        context.checkpoint()?;
        let valuation = Valuation {
            parameters: &values.parameters,
            counts: &counts,
        };
        for (rate, reaction) in rates.iter_mut().zip(&model.reactions) {
            *rate = valuation.rate(reaction);
        }

        // A run that ends or fails has shown what it can. A query will report the failure.
        let total: f64 = rates.iter().sum();
        if !(total > 0.0 && total.is_finite()) {
            break;
        }
        for (firings, rate) in firings.iter_mut().zip(&rates) {
            *firings += rate / total;
        }
        duration += 1.0 / total;

        let reaction = choose(&rates, total, &mut stream);
        let Ok(next) = plain::fire(model, reaction, valuation) else {
            break;
        };
        counts = next;

        if event == MIN_EVENTS && firings.iter().all(|it| *it >= 1.0) {
            break;
        }
    }

    let setup = Setup {
        values,
        clock: Clock::new(duration, span)?,
        description: String::new(),
    };
    Ok(Pilot { firings, setup })
}

/// For each gap, the widest first, the reactions above it that are at an equilibrium.
fn candidates(model: &Model, firings: &[f64]) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..firings.len()).collect();
    order.sort_by(|a, b| firings[*b].total_cmp(&firings[*a]));
    let total: f64 = firings.iter().sum();

    let mut found = Vec::new();
    for count in 1..order.len() {
        // With nothing left that ever fires, there would be no slow scale.
        let below = firings[order[count]];
        let gap = firings[order[count - 1]] / below.max(1.0);
        if gap < MIN_GAP || below == 0.0 {
            continue;
        }

        let fast = balanced(model, order[..count].to_vec(), firings);
        if fast.iter().map(|it| firings[*it]).sum::<f64>() >= MIN_SHARE * total {
            found.push((gap, fast));
        }
    }

    found.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    found.into_iter().map(|(_, fast)| fast).collect()
}

/// Those of some reactions whose changes the others undo.
fn balanced(model: &Model, mut reactions: Vec<usize>, firings: &[f64]) -> Vec<usize> {
    let changes: Vec<_> = model.reactions.iter().map(|it| it.fixed_change()).collect();
    reactions.retain(|it| changes[*it].is_some());
    reactions.sort_unstable();

    loop {
        let mut net = vec![0.0; model.species.len()];
        let mut gross = net.clone();
        for reaction in &reactions {
            for (species, amount) in changes[*reaction].iter().flatten() {
                net[*species] += firings[*reaction] * amount;
                gross[*species] += firings[*reaction] * amount.abs();
            }
        }

        let before = reactions.len();
        reactions.retain(|reaction| {
            let mut changed = changes[*reaction].iter().flatten();
            changed.all(|(species, _)| net[*species].abs() <= MAX_DRIFT * gross[*species])
        });
        if reactions.len() == before {
            return reactions;
        }
    }
}

fn not_apart(model: &Model, firings: &[f64], span: Span) -> Diagnostic {
    let message = format!(
        "the time scales of `{}` are not apart: no reactions come to an equilibrium between the \
         events of the rest",
        model.name
    );
    let error = Diagnostic::error(span, message).hint("run the model as it is");

    let total: f64 = firings.iter().sum();
    let reactions = model.reactions.iter().zip(firings);
    match reactions.max_by(|(_, a), (_, b)| a.total_cmp(b)) {
        Some((busiest, _)) if busiest.fixed_change().is_none() => {
            let text = "the busiest cannot count as fast, since it does not add fixed amounts";
            error.label(busiest.span, text)
        }
        Some((busiest, own)) if total > 0.0 => {
            let percent = 100.0 * own / total;
            let text = format!("the busiest has {percent:.0}% of the events");
            error.label(busiest.span, text)
        }
        _ => error,
    }
}
