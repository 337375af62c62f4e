//! PRISM's modules as reactions: copies are written out, and commands that share an action are
//! multiplied together.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Language;
use super::domains::Failure;
use super::names::{Meaning, Names, Renaming, Type, twice};
use super::prism::{Body, Choice, File, Module, Variable};
use super::tokens::Token;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{Expr, Function, Op};
use crate::stochastic::model::network::{past_limit, too_large};
use crate::stochastic::model::{Model, Reaction, Species};

/// A module, with the body that it has or copies.
struct Part<'a> {
    name: Token<'a>,
    body: &'a Body<'a>,
    renaming: Renaming<'a>,
}

/// A reaction, and the ways in which its rate and its updates can fail where its guard holds.
struct Transition {
    reaction: Reaction,
    failures: Vec<Failure>,
}

fn parts<'a>(file: &'a File<'a>) -> Result<Vec<Part<'a>>> {
    let mut modules = HashMap::new();
    for (name, module) in &file.modules {
        if let Some((first, _)) = modules.insert(name.text, (name.span, module)) {
            return Err(twice(*name, first));
        }
    }
    let formulas: HashSet<&str> = file.formulas.iter().map(|(name, _)| name.text).collect();
    let part = |(name, module): &'a (Token, Module)| {
        let (original, pairs) = match module {
            Module::Written(_) => (name, &[][..]),
            Module::Copied { original, renaming } => (original, &renaming[..]),
        };
        let Some((_, Module::Written(body))) = modules.get(original.text) else {
            let message = format!("there is no module `{}` that is written out", original.text);
            return Err(Diagnostic::error(original.span, message));
        };
        let mut renaming = Renaming::new();
        for [old, new] in pairs {
            if renaming.insert(old.text, new.text).is_some() {
                return Err(Diagnostic::error(
                    old.span,
                    format!("`{}` is renamed twice", old.text),
                ));
            } else if formulas.contains(old.text) {
                return Err(Diagnostic::error(old.span, "a formula cannot be renamed")
                    .hint("formulas are written out first, so rename what it reads"));
            }
        }
        Ok(Part {
            name: *name,
            body,
            renaming,
        })
    };
    file.modules.iter().map(part).collect()
}

pub fn compose<'a>(file: &'a File<'a>) -> Result<(Model, Option<Diagnostic>)> {
    let (parts, mut names, mut model) =
        (parts(file)?, Names::new(Language::Prism), Model::default());
    let owners = declare(file, &parts, &mut names)?;
    // Constants are worked out before any renaming can apply to their definitions.
    let definitions = file
        .constants
        .iter()
        .map(|it| it.0)
        .chain(file.formulas.iter().map(|it| it.0));
    let mut failures = Vec::new();
    for name in definitions {
        names.resolve(name)?;
        // A formula fails only where it is used.
        let own = names.take_failures();
        if matches!(names.meaning(name.text), Some(Meaning::Constant(..))) {
            failures.extend(own);
        }
    }
    for (name, term) in &file.labels {
        if model.labels.len() == Model::MOST_SPECIES {
            return Err(past_limit(name.span, Model::MOST_SPECIES, "species"));
        } else if matches!(names.meaning(name.text), Some(Meaning::Species(..)))
            || model.labels.iter().any(|(label, _)| label == name.text)
        {
            let message = format!("`{}` already names a variable or a label", name.text);
            return Err(
                Diagnostic::error(name.span, message).hint("both become signals, so rename one")
            );
        }
        model
            .labels
            .push((name.text.into(), names.condition(term)?));
    }
    for variable in &file.globals {
        model.species.push(species(variable, &mut names)?);
    }
    failures.extend(names.take_failures());
    for [guard, value] in &file.rewards {
        names.condition(guard).and_then(|_| names.number(value))?;
        // No run evaluates a reward.
        names.take_failures();
    }

    // For each action, the ways in which all the modules so far can take it together.
    let mut shared: BTreeMap<&str, Vec<Transition>> = BTreeMap::new();
    let mut transitions = Vec::new();
    for part in &parts {
        names.rename(part.renaming.clone());
        for variable in &part.body.variables {
            model.species.push(species(variable, &mut names)?);
        }
        failures.extend(names.take_failures());

        let mut own: BTreeMap<&str, Vec<Transition>> = BTreeMap::new();
        for command in &part.body.commands {
            let guard = names.condition(&command.guard)?;
            failures.extend(names.take_failures());
            let action = command.action.map(|action| names.renamed(action).text);
            for choice in &command.choices {
                let (rate, updates) = effect(choice, command.span, part, &owners, &mut names)?;
                let name = action.map_or_else(
                    || format!("[] in {}", part.name.text),
                    |it| format!("[{it}]"),
                );
                let reaction = Reaction {
                    name,
                    guard: guard.clone(),
                    rate,
                    updates,
                    span: command.span,
                };
                let list = action.map_or(&mut transitions, |it| own.entry(it).or_default());
                list.push(Transition {
                    reaction,
                    failures: names.take_failures(),
                });
            }
        }
        for (action, reactions) in own {
            let joined = match shared.get(action) {
                Some(earlier) => product(earlier, &reactions, &model, &mut names)?,
                None => reactions,
            };
            shared.insert(action, joined);
        }
    }
    transitions.extend(shared.into_values().flatten());
    model.reactions = reactions(transitions, failures)?;
    model.parameters = names.parameters;
    let unused = |span| {
        Diagnostic::warning(span, "this model's rewards are not used").hint(
            "they change no run, and no query reads them; `signal` names a term over the variables",
        )
    };
    Ok((model, file.first_rewards.map(unused)))
}

/// The failures come first, so that a run names the cause and not the NaN that it leads to.
fn reactions(transitions: Vec<Transition>, mut failures: Vec<Failure>) -> Result<Vec<Reaction>> {
    for Transition {
        reaction,
        failures: own,
    } in &transitions
    {
        failures.extend(own.iter().map(|failure| failure.only_if(&reaction.guard)));
    }
    let checks = failures.into_iter().map(Failure::into_reaction);
    checks
        .chain(transitions.into_iter().map(|it| Ok(it.reaction)))
        .collect()
}

/// Declares every name, and gives the module of each variable that is not global.
fn declare<'a>(
    file: &'a File<'a>,
    parts: &[Part<'a>],
    names: &mut Names<'a>,
) -> Result<Vec<Option<&'a str>>> {
    for (name, kind, term) in &file.constants {
        names.declare(*name, Meaning::Constant(*kind, term.as_ref()))?;
    }
    for (name, term) in &file.formulas {
        names.declare(*name, Meaning::Formula(term))?;
    }
    let locals = parts
        .iter()
        .flat_map(|part| part.body.variables.iter().map(move |it| (it, Some(part))));
    let mut owners = Vec::new();
    for (variable, part) in file.globals.iter().map(|it| (it, None)).chain(locals) {
        let name = match part.filter(|part| !part.renaming.is_empty()) {
            None => variable.name,
            Some(copy) if let Some(text) = copy.renaming.get(variable.name.text) => {
                Token { text, ..copy.name }
            }
            Some(copy) => {
                let message = format!(
                    "`{}` must rename the variable `{}`",
                    copy.name.text, variable.name.text
                );
                return Err(Diagnostic::error(copy.name.span, message));
            }
        };
        if owners.len() == Model::MOST_SPECIES {
            return Err(past_limit(name.span, Model::MOST_SPECIES, "species"));
        }
        names.declare(name, Meaning::Species(owners.len(), variable.kind))?;
        owners.push(part.map(|part| part.name.text));
    }
    Ok(owners)
}

fn species<'a>(variable: &Variable<'a>, names: &mut Names<'a>) -> Result<Species> {
    let Variable { kind, span, .. } = *variable;
    let number = |value| Expr::number(value, span);
    let (range, least) = match &variable.range {
        Some([low, high]) => {
            let low = names.constant(low, kind)?;
            ([low.clone(), names.constant(high, kind)?], low)
        }
        None if kind == Type::Truth => ([0.0, 1.0].map(number), number(0.0)),
        None => (
            [-Model::MOST_COUNT, Model::MOST_COUNT].map(number),
            number(0.0),
        ),
    };
    Ok(Species {
        name: names.renamed(variable.name).text.into(),
        boolean: kind == Type::Truth,
        initial: variable
            .initial
            .as_ref()
            .map_or(Ok(least), |term| names.constant(term, kind))?,
        range: Some(range),
        span,
    })
}

/// The rate of one choice of a command, and its updates.
fn effect<'a>(
    choice: &Choice<'a>,
    span: Span,
    part: &Part,
    owners: &[Option<&str>],
    names: &mut Names<'a>,
) -> Result<(Expr, Vec<(usize, Expr)>)> {
    names.spend(1, span)?;
    let mut updates: Vec<(usize, Expr)> = Vec::new();
    for (name, term) in &choice.updates {
        let Token { text, span, .. } = names.renamed(*name);
        let problem = match names.meaning(text) {
            Some(Meaning::Species(index, kind)) => match owners[index] {
                Some(owner) if owner != part.name.text => {
                    format!("only the module `{owner}` can update `{text}`")
                }
                _ if updates.iter().any(|(earlier, _)| *earlier == index) => {
                    format!("`{text}` is updated twice")
                }
                _ => {
                    updates.push((index, names.stored(term, kind)?));
                    continue;
                }
            },
            _ => format!("`{text}` is not a variable"),
        };
        return Err(Diagnostic::error(span, problem));
    }
    let rate = choice
        .rate
        .as_ref()
        .map_or(Ok(Expr::number(1.0, span)), |rate| names.number(rate))?;
    Ok((rate, updates))
}

/// Each of some reactions together with each of some others: both guards, and the rates multiplied.
fn product(
    first: &[Transition],
    second: &[Transition],
    model: &Model,
    names: &mut Names,
) -> Result<Vec<Transition>> {
    if first.len().saturating_mul(second.len()) > Model::MOST_REACTIONS {
        return Err(past_limit(second[0].reaction.span, Model::MOST_REACTIONS, "reactions").hint(
            "each way to take an action, with one command from each of its modules, is a reaction",
        ));
    }
    let join = |op, unit: Op, a: &Expr, b: &Expr| match (*a.op() == unit, *b.op() == unit) {
        (true, _) => b.clone(),
        (_, true) => a.clone(),
        _ => a.join(op, b),
    };
    let mut joined = Vec::new();
    for (a, b) in first
        .iter()
        .flat_map(|a| second.iter().map(move |b| (a, b)))
    {
        let failures = [&a.failures[..], &b.failures].concat();
        let a = &a.reaction;
        let b = &b.reaction;
        names.spend(
            1 + a.updates.len() + b.updates.len() + failures.len(),
            b.span,
        )?;

        let is_in_both =
            |(species, _): &&(usize, Expr)| a.updates.iter().any(|(it, _)| it == species);
        if let Some((species, _)) = b.updates.iter().find(is_in_both) {
            let message = format!(
                "two modules update `{}` in `{}`",
                model.species[*species].name, a.name
            );
            return Err(Diagnostic::error(b.span, message).label(a.span, "the other is here"));
        }
        let guard = join(Op::And, Op::Truth(true), &a.guard, &b.guard);
        let rate = join(
            Op::Function(Function::Multiply),
            Op::Number(1f64.to_bits()),
            &a.rate,
            &b.rate,
        );
        if guard.is_too_large() || rate.is_too_large() {
            return Err(too_large(b.span));
        }
        let updates = [&a.updates[..], &b.updates].concat();
        let reaction = Reaction {
            guard,
            rate,
            updates,
            ..a.clone()
        };
        joined.push(Transition { reaction, failures });
    }
    Ok(joined)
}
