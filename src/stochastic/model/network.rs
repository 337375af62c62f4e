//! A model as guarded reactions, whichever language it was written in.
//!
//! In its expressions `Op::Parameter` is one of its parameters, and `Op::Input` a species.

use std::sync::Arc;

use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span, counted, listed};
use crate::logic::{Expr, Function, Op, Range, Relation, Signal};

#[derive(Debug, Default)]
pub struct Model {
    pub name: String,
    /// A default mentions only the parameters before its own.
    pub parameters: Vec<Parameter>,
    pub species: Vec<Species>,
    pub reactions: Vec<Reaction>,
    /// Named conditions on the state, which are signals as species are.
    pub labels: Vec<(String, Expr)>,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub default: Option<Expr>,
    /// Whether it takes only whole numbers.
    pub whole: bool,
    pub span: Span,
}

#[derive(Debug)]
pub struct Species {
    pub name: String,
    pub boolean: bool,
    pub initial: Expr,
    /// The least and greatest count. With none it is a count from 0, which guards keep there.
    pub range: Option<[Expr; 2]>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Reaction {
    /// How messages and tables name it.
    pub name: String,
    pub guard: Expr,
    /// The whole propensity, where the guard holds.
    pub rate: Expr,
    /// The new count of each species that changes, as a term over the old state.
    pub updates: Vec<(usize, Expr)>,
    pub span: Span,
}

impl Reaction {
    pub const FAILURE_HINT: &str =
        "PRISM refuses this too; guard it, or for a power write `2.0` for `2`";

    /// Whether it only stops a run, in the states where an expression of the model has no value.
    /// Its name is then the cause.
    pub fn is_failure(&self) -> bool {
        self.updates.is_empty() && self.rate.literal().is_some_and(f64::is_nan)
    }

    /// A reaction that needs and uses up some species, and makes others. `constant` ones stay.
    pub fn of_species(
        name: String,
        [reactants, products]: [&[(usize, u32)]; 2],
        constant: impl Fn(usize) -> bool,
        rate: Expr,
        span: Span,
    ) -> Self {
        let (count, number) = (
            |species| Expr::leaf(Op::Input(species), span),
            |n: f64| Expr::number(n, span),
        );
        let needs = reactants.iter().map(|&(species, n)| {
            count(species).join(Op::Compare(Relation::AtLeast), &number(n.into()))
        });
        let guard = needs.reduce(|all, next| all.join(Op::And, &next));
        let mut changes = std::collections::BTreeMap::new();
        for (side, sign) in [(reactants, -1.0), (products, 1.0)] {
            for &(species, n) in side {
                *changes.entry(species).or_insert(0.0) += sign * f64::from(n);
            }
        }
        changes.retain(|species, change| *change != 0.0 && !constant(*species));
        let update = |(species, change)| {
            (
                species,
                count(species).join(Op::Function(Function::Add), &number(change)),
            )
        };
        let updates = changes.into_iter().map(update).collect();
        Self {
            name,
            guard: guard.unwrap_or(Expr::leaf(Op::Truth(true), span)),
            rate,
            updates,
            span,
        }
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        [&self.guard, &self.rate]
            .into_iter()
            .chain(self.updates.iter().map(|(_, new)| new))
    }
}

impl Model {
    pub const MOST_PARAMETERS: usize = 2_000;
    pub const MOST_SPECIES: usize = 1_000;
    pub const MOST_REACTIONS: usize = 2_000;
    /// In all its expressions together, with every name written out.
    pub const MOST_OPERATORS: usize = 200_000;
    /// Far enough below 2^53 that a run's counts stay exact.
    pub const MOST_COUNT: f64 = 1e15;
    /// Of one species on one side of a reaction.
    pub const MOST_COEFFICIENT: u32 = 1_000;

    /// Refuses a model that is past a limit. `span` is its declaration.
    pub fn check_size(&self, span: Span) -> Result<()> {
        let mut operators = 0;
        let defaults = self.parameters.iter().filter_map(|it| it.default.as_ref());
        let counts = self
            .species
            .iter()
            .flat_map(|it| it.range.iter().flatten().chain([&it.initial]));
        let labels = self.labels.iter().map(|(_, holds)| holds);
        let reactions = self.reactions.iter().flat_map(Reaction::expressions);
        for expr in defaults.chain(counts).chain(labels).chain(reactions) {
            if expr.is_too_large() {
                return Err(too_large(expr.span()));
            } else if operators <= Self::MOST_OPERATORS {
                expr.walk(&mut |_| operators += 1);
            }
        }
        let sizes = [
            (self.parameters.len(), Self::MOST_PARAMETERS, "parameters"),
            (
                self.species.len() + self.labels.len(),
                Self::MOST_SPECIES,
                "species",
            ),
            (self.reactions.len(), Self::MOST_REACTIONS, "reactions"),
            (operators, Self::MOST_OPERATORS, "operators"),
        ];
        match sizes.into_iter().find(|(size, most, _)| size > most) {
            Some((_, most, what)) => Err(past_limit(span, most, what)),
            None if self.species.is_empty() => {
                Err(Diagnostic::error(span, "this model has no species"))
            }
            None => Ok(()),
        }
    }

    /// Each species and label: its name, whether it is a truth, and its value in a state.
    pub fn signals(&self) -> Vec<(&str, bool, Expr)> {
        let species = self.species.iter().enumerate().map(|(index, species)| {
            (
                species.name.as_str(),
                species.boolean,
                Expr::leaf(Op::Input(index), species.span),
            )
        });
        let labels = self
            .labels
            .iter()
            .map(|(name, holds)| (name.as_str(), true, number_of(holds)));
        species.chain(labels).collect()
    }

    /// Which of `signals` a declared signal reads. Names match as a file's columns do.
    pub fn find(&self, signal: &Signal, span: Span) -> Result<usize> {
        let (signals, wanted) = (self.signals(), signal.column_name.trim());
        let alike = |index: &usize| signals[*index].0.to_lowercase() == wanted.to_lowercase();
        let found = match (
            signal.column_number,
            &Vec::from_iter((0..signals.len()).filter(alike))[..],
        ) {
            (Some(number), _) => (number <= signals.len()).then(|| number - 1),
            (None, [only]) => Some(*only),
            (None, _) => signals.iter().position(|(name, ..)| *name == wanted),
        };
        let (name, model) = (&signal.name, &self.name);
        match found {
            Some(_) if signal.word.is_some() => {
                let message = format!("`{name}` is declared `text`, but `{model}` holds no text");
                Err(Diagnostic::error(span, message).hint("declare it `real`, and compare it"))
            }
            Some(index) if signal.boolean && !signals[index].1 => {
                let message =
                    format!("`{name}` is declared `bool`, but in `{model}` it is a count");
                Err(Diagnostic::error(span, message).hint("declare it `real`, and compare it"))
            }
            Some(index) => Ok(index),
            None => Err(
                Diagnostic::error(span, format!("`{name}` is not a species of `{model}`")).choices(
                    wanted,
                    "its species are",
                    signals.iter().take(40).map(|(name, ..)| *name),
                ),
            ),
        }
    }

    /// `S = 95, I = 5`, with the species of one reaction first if there are many.
    pub fn state_text(&self, counts: &[f64], reaction: &Reaction) -> String {
        const MOST_SHOWN: usize = 12;
        let mut involved = vec![counts.len() <= MOST_SHOWN; counts.len()];
        reaction
            .updates
            .iter()
            .for_each(|(species, _)| involved[*species] = true);
        for expr in reaction.expressions() {
            expr.walk(&mut |part| {
                if let Op::Input(species) = part.op() {
                    involved[*species] = true;
                }
            });
        }
        let mut order = Vec::from_iter(0..counts.len());
        order.sort_by_key(|species| !involved[*species]);
        let text = |index: &usize| match (&self.species[*index], counts[*index]) {
            (
                Species {
                    name,
                    boolean: true,
                    ..
                },
                count,
            ) => format!("{name} = {}", count != 0.0),
            (Species { name, .. }, count) => format!("{name} = {}", shortest(count)),
        };
        let shown: Vec<String> = order.iter().take(MOST_SHOWN).map(text).collect();
        shown.join(", ")
            + if order.len() > MOST_SHOWN {
                ", ..."
            } else {
                ""
            }
    }
}

/// `k` times the number of ways to choose each reactant from its count.
pub fn mass_action(k: &Expr, reactants: &[(Expr, u32)]) -> Expr {
    let apply =
        |function, a: &Expr, b: f64| a.join(Op::Function(function), &Expr::number(b, a.span()));
    // The divisions come first, where they do not depend on the state and so are done once.
    let divisors = reactants.iter().flat_map(|(_, n)| 2..=*n);
    let scaled = divisors.fold(k.clone(), |k, by| apply(Function::Divide, &k, by.into()));
    let factors = reactants.iter().flat_map(|(count, n)| {
        (0..*n).map(move |taken| {
            if taken == 0 {
                count.clone()
            } else {
                apply(Function::Subtract, count, taken.into())
            }
        })
    });
    factors.fold(scaled, |rate, factor| {
        rate.join(Op::Function(Function::Multiply), &factor)
    })
}

/// 1 where a condition holds, and 0 elsewhere.
pub fn number_of(condition: &Expr) -> Expr {
    let span = condition.span();
    Expr::new(
        Op::If,
        vec![
            condition.clone(),
            Expr::number(1.0, span),
            Expr::number(0.0, span),
        ],
        span,
    )
}

pub fn past_limit(span: Span, most: usize, what: &str) -> Diagnostic {
    Diagnostic::error(
        span,
        format!("this model is past the limit of {most} {what}"),
    )
}

pub fn too_large(span: Span) -> Diagnostic {
    let (nodes, depth) = (Expr::MOST_NODES, Expr::MOST_DEPTH);
    let limit = format!("the limit of {nodes} operators or {depth} levels of nesting");
    Diagnostic::error(
        span,
        format!("written out, this expression is past {limit}"),
    )
}

/// What a script has said of one parameter. While it is checked, a number still to come is NaN.
#[derive(Clone, Copy, Debug)]
pub enum Setting {
    Default,
    Value(f64),
    Range(Range, Span),
}

/// A model, with values or ranges for some of its parameters.
#[derive(Clone, Debug)]
pub struct Instance {
    pub model: Arc<Model>,
    pub settings: Vec<Setting>,
}

/// A model's numbers at one value of each parameter.
#[derive(Debug)]
pub struct Values {
    pub parameters: Vec<f64>,
    pub initial: Vec<f64>,
}

impl Instance {
    pub fn new(model: Model) -> Self {
        Self {
            settings: vec![Setting::Default; model.parameters.len()],
            model: Arc::new(model),
        }
    }

    pub fn ranges(&self) -> impl Iterator<Item = (&Parameter, Range, Span)> {
        self.model
            .parameters
            .iter()
            .zip(&self.settings)
            .filter_map(|pair| match pair {
                (parameter, Setting::Range(range, span)) => Some((parameter, *range, *span)),
                _ => None,
            })
    }

    /// `sir(ki = 0.2, kr in [0.01, 0.1]), with 2 reactions among S, I, R`
    pub fn summary(&self) -> String {
        let (model, mut values, mut parameters) = (&self.model, Vec::new(), Vec::new());
        for (Parameter { name, default, .. }, setting) in
            model.parameters.iter().zip(&self.settings)
        {
            let value = match (setting, default) {
                (Setting::Value(value), _) => *value,
                (Setting::Default, Some(default)) => default.decimal_value(&values),
                _ => f64::NAN,
            };
            values.push(value);
            parameters.push(match setting {
                Setting::Range(
                    Range {
                        ends: Some((low, high)),
                        ..
                    },
                    _,
                ) => {
                    format!("{name} in [{}, {}]", shortest(*low), shortest(*high))
                }
                _ if value.is_nan() => name.clone(),
                _ => format!("{name} = {}", shortest(value)),
            });
        }
        let species: Vec<&str> = model.species.iter().map(|it| it.name.as_str()).collect();
        let reactions = model
            .reactions
            .iter()
            .filter(|reaction| !reaction.is_failure());
        let reactions = counted(reactions.count(), "reaction");
        format!(
            "{}({}), with {reactions} among {}",
            model.name,
            parameters.join(", "),
            species.join(", ")
        )
    }

    /// Fails if a parameter has no value, no range and no default.
    pub fn check_complete(&self, span: Span) -> Result<()> {
        let pairs = self.model.parameters.iter().zip(&self.settings);
        let open = pairs.filter(|(each, setting)| {
            each.default.is_none() && matches!(setting, Setting::Default)
        });
        let names: Vec<&str> = open.map(|(parameter, _)| parameter.name.as_str()).collect();
        if names.is_empty() {
            return Ok(());
        }
        let (model, example) = (&self.model.name, names.join(": ..., "));
        Err(Diagnostic::error(
            span,
            format!("`{model}` needs a value for {}", listed(&names, "and")),
        )
        .hint(format!("write `{model}({example}: ...)`")))
    }

    /// `free` has a value for each range. A parameter that is whole takes the nearest whole number.
    pub fn values(&self, free: &[f64]) -> Result<Values> {
        let (mut free, mut parameters) = (free.iter().copied(), Vec::new());
        for (parameter, setting) in self.model.parameters.iter().zip(&self.settings) {
            let value = match (setting, &parameter.default) {
                (Setting::Value(value), _) => Some(*value),
                (Setting::Range(..), _) if parameter.whole => free.next().map(f64::round),
                (Setting::Range(..), _) => free.next(),
                (Setting::Default, default) => {
                    default.as_ref().map(|it| it.decimal_value(&parameters))
                }
            };
            let value = value.unwrap_or(f64::NAN);
            if !value.is_finite() || (parameter.whole && value.fract() != 0.0) {
                let kind = if parameter.whole { "whole" } else { "finite" };
                let (name, value) = (&parameter.name, shortest(value));
                let message = format!("`{name}` comes to {value}, which is not a {kind} number");
                return Err(Diagnostic::error(parameter.span, message));
            }
            parameters.push(value);
        }
        let initial = self
            .model
            .species
            .iter()
            .map(|species| species.start(&parameters));
        Ok(Values {
            initial: initial.collect::<Result<_>>()?,
            parameters,
        })
    }
}

impl Species {
    fn start(&self, parameters: &[f64]) -> Result<f64> {
        // Adding 0 turns -0 into 0.
        let count = self.initial.decimal_value(parameters) + 0.0;
        let [low, high] = match &self.range {
            Some(ends) => ends.each_ref().map(|end| end.value(parameters)),
            None => [0.0, Model::MOST_COUNT],
        };
        let hint = if count.fract() != 0.0 {
            "a count is a whole number; `floor` rounds down".into()
        } else if count.abs() > Model::MOST_COUNT {
            format!("the limit is {}", shortest(Model::MOST_COUNT))
        } else if !(low..=high).contains(&count) {
            format!("it must lie from {} to {}", shortest(low), shortest(high))
        } else {
            return Ok(count);
        };
        let message = format!("`{}` cannot start at {}", self.name, shortest(count));
        Err(Diagnostic::error(self.span, message).hint(hint))
    }
}
