//! A PRISM file as a model: its variables are species, and each choice of a command is a reaction.

use std::collections::BTreeMap;

use super::modules::{ResolvedModule, resolve_modules};
use super::rewards::Block;
use super::syntax::{Choice, Command, Domain, File, Variable};
use super::transitions::{Transition, product, reactions};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::logic::CoreTerm;
use crate::stochastic::model::files::domains::Failure;
use crate::stochastic::model::files::expression::Definition;
use crate::stochastic::model::files::language::{Language, ModelFile};
use crate::stochastic::model::files::lowering::Lowering;
use crate::stochastic::model::files::scope::Meaning;
use crate::stochastic::model::files::tokens::Token;
use crate::stochastic::model::files::value::Type;
use crate::stochastic::model::limits::past_limit;
use crate::stochastic::model::network::{Label, Model, Role, Species};
use crate::stochastic::model::reaction::{Reaction, Update};

type ByAction<'a> = BTreeMap<&'a str, Vec<Transition>>;

struct Composer<'a> {
    lowering: Lowering<'a>,
    model: Model,
    /// The module of each species, unless it is global.
    owners: Vec<Option<&'a str>>,
    /// Those of the expressions that are evaluated in every state.
    failures: Vec<Failure>,
    /// The transitions with no action.
    independent: Vec<Transition>,
    /// For each action, the ways in which all the modules so far can take it together.
    synchronised: ByAction<'a>,
    rewards: Vec<Block<'a>>,
}

pub fn compose<'a>(file: &'a File<'a>) -> Result<ModelFile> {
    let modules = resolve_modules(file)?;
    let mut composer = Composer {
        lowering: Lowering::new(Language::Prism),
        model: Model::default(),
        owners: Vec::new(),
        failures: Vec::new(),
        independent: Vec::new(),
        synchronised: ByAction::new(),
        rewards: Vec::new(),
    };

    // The modules come last, so that no renaming applies to the definitions of constants.
    composer.declare(file, &modules)?;
    composer.add_definitions(file)?;
    for module in &modules {
        composer.add_module(module)?;
    }

    Ok(ModelFile {
        model: composer.finish()?,
        warning: None,
    })
}

impl<'a> Composer<'a> {
    fn declare(&mut self, file: &'a File<'a>, modules: &[ResolvedModule<'a>]) -> Result<()> {
        let scope = &mut self.lowering.scope;
        for constant in &file.constants {
            let meaning = Meaning::Constant(constant.declared, constant.value.as_ref());
            scope.declare(constant.name, meaning)?;
        }
        for formula in &file.formulas {
            scope.declare(formula.name, Meaning::Formula(&formula.value))?;
        }

        for variable in &file.globals {
            self.declare_species(variable.name, variable, None)?;
        }
        for module in modules {
            for variable in &module.body.variables {
                self.declare_species(module.name_of(variable)?, variable, Some(module.name.text))?;
            }
        }
        Ok(())
    }

    fn declare_species(
        &mut self,
        name: Token<'a>,
        variable: &Variable,
        owner: Option<&'a str>,
    ) -> Result<()> {
        let index = self.owners.len();
        if index == Model::MAX_SPECIES {
            return Err(past_limit(name.span, Model::MAX_SPECIES, "species"));
        }

        self.owners.push(owner);
        let meaning = Meaning::Species(index, variable.domain.declared());
        self.lowering.scope.declare(name, meaning)
    }

    /// Everything that stands outside the modules.
    fn add_definitions(&mut self, file: &'a File<'a>) -> Result<()> {
        for constant in &file.constants {
            self.lowering.resolve(constant.name)?;
        }
        self.keep_failures();

        // A formula fails only where it is used.
        for formula in &file.formulas {
            self.lowering.resolve(formula.name)?;
        }
        self.lowering.take_failures();

        for label in &file.labels {
            self.add_label(label)?;
        }
        for variable in &file.globals {
            self.add_species(variable)?;
        }
        self.keep_failures();

        for (index, block) in file.rewards.iter().enumerate() {
            let block = Block::read(block, index, &mut self.lowering)?;
            self.rewards.push(block);
        }
        Ok(())
    }

    /// Notes that what was read last is evaluated in every state.
    fn keep_failures(&mut self) {
        self.failures.extend(self.lowering.take_failures());
    }

    fn add_label(&mut self, label: &Definition<'a>) -> Result<()> {
        let name = label.name;
        let labels = &mut self.model.labels;
        if labels.len() == Model::MAX_SPECIES {
            return Err(past_limit(name.span, Model::MAX_SPECIES, "species"));
        }
        if self.lowering.scope.is_species(name.text) || labels.iter().any(|it| it.name == name.text)
        {
            let message = format!("`{}` already names a variable or a label", name.text);
            let error = Diagnostic::error(name.span, message);
            return Err(error.hint("both become signals, so rename one"));
        }

        labels.push(Label {
            name: name.text.into(),
            condition: self.lowering.condition(&label.value)?,
        });
        Ok(())
    }

    fn add_species(&mut self, variable: &Variable<'a>) -> Result<()> {
        let span = variable.span;
        let declared = variable.domain.declared();
        let range = match &variable.domain {
            Domain::Range(ends) => [
                self.lowering.constant(&ends[0], declared)?,
                self.lowering.constant(&ends[1], declared)?,
            ],
            Domain::Bool => [0.0, 1.0].map(|end| CoreTerm::number(end, span)),
            // PRISM leaves an `int` unbounded, but a count must stay exact.
            Domain::Int => [-1.0, 1.0].map(|sign| CoreTerm::number(sign * Model::MAX_COUNT, span)),
        };
        let initial = match (&variable.initial, &variable.domain) {
            (Some(initial), _) => self.lowering.constant(initial, declared)?,
            (None, Domain::Range(_)) => range[0].clone(),
            (None, Domain::Bool | Domain::Int) => CoreTerm::number(0.0, span),
        };

        self.model.species.push(Species {
            name: self.lowering.scope.renamed(variable.name).text.into(),
            role: Role::Count,
            boolean: declared == Type::Bool,
            initial,
            range: Some(range),
            span,
        });
        Ok(())
    }

    fn add_module(&mut self, module: &ResolvedModule<'a>) -> Result<()> {
        self.lowering.rename(module.renaming.clone());
        for variable in &module.body.variables {
            self.add_species(variable)?;
        }
        self.keep_failures();

        // A module's own commands for an action are alternatives, and multiply only with others'.
        let mut own = ByAction::new();
        for command in &module.body.commands {
            let action = command
                .action
                .map(|it| self.lowering.scope.renamed(it).text);
            let transitions = self.transitions(command, action, module.name.text)?;
            match action {
                Some(action) => own.entry(action).or_default().extend(transitions),
                None => self.independent.extend(transitions),
            }
        }

        for (action, mut transitions) in own {
            if let Some(earlier) = self.synchronised.get(action) {
                let species = &self.model.species;
                transitions = product(earlier, &transitions, species, &mut self.lowering)?;
            }
            self.synchronised.insert(action, transitions);
        }
        Ok(())
    }

    /// One for each choice of a command.
    fn transitions(
        &mut self,
        command: &Command<'a>,
        action: Option<&str>,
        module: &str,
    ) -> Result<Vec<Transition>> {
        let span = command.span;
        let name = match action {
            Some(action) => format!("[{action}]"),
            None => format!("[] in {module}"),
        };
        // The guard is evaluated in every state, but a rate or an update only where that holds.
        let guard = self.lowering.condition(&command.guard)?;
        self.keep_failures();

        let mut transitions = Vec::new();
        for choice in &command.choices {
            // A choice of a bare `true` has no expression, and must still count.
            self.lowering.spend(1, span)?;
            let updates = self.updates(choice, module)?;
            let rate = match &choice.rate {
                Some(rate) => self.lowering.number(rate)?,
                None => CoreTerm::number(1.0, span),
            };

            transitions.push(Transition {
                reaction: Reaction {
                    name: name.clone(),
                    guard: guard.clone(),
                    rate,
                    updates,
                    span,
                },
                failures: self.lowering.take_failures(),
            });
        }
        Ok(transitions)
    }

    fn updates(&mut self, choice: &Choice<'a>, module: &str) -> Result<Vec<Update>> {
        let mut updates: Vec<Update> = Vec::new();
        for written in &choice.updates {
            let Token { text, span, .. } = self.lowering.scope.renamed(written.name);
            let Some(Meaning::Species(species, declared)) = self.lowering.scope.meaning(text)
            else {
                let message = format!("`{text}` is not a variable");
                return Err(Diagnostic::error(span, message));
            };

            // A global has no owner, so any module may update it.
            if let Some(owner) = self.owners[species].filter(|owner| *owner != module) {
                let message = format!("only the module `{owner}` can update `{text}`");
                return Err(Diagnostic::error(span, message));
            }
            if updates.iter().any(|earlier| earlier.species == species) {
                let message = format!("`{text}` is updated twice");
                return Err(Diagnostic::error(span, message));
            }

            let count = self.lowering.stored(&written.value, declared)?;
            updates.push(Update { species, count });
        }
        Ok(updates)
    }

    fn finish(self) -> Result<Model> {
        let mut transitions = self.independent;
        transitions.extend(self.synchronised.into_values().flatten());
        let reactions = reactions(transitions, self.failures)?;

        Ok(Model {
            parameters: self.lowering.parameters,
            rewards: self
                .rewards
                .iter()
                .map(|it| it.finish(&reactions))
                .collect(),
            reactions,
            ..self.model
        })
    }
}
