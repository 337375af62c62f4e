//! Models: their declarations and their files.

use super::checker::Checker;
use super::model_draft::Draft;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::language::build::{
    ActionDeclaration, Operation, ParameterDeclaration, SignalDeclaration, SignalKind,
    SpeciesDeclaration, signal_value,
};
use crate::language::program::{FileUse, Names, Operand};
use crate::language::signature::{Expected, FileKind};
use crate::language::syntax::ast::{Declared, Entry, Expr, Name};
use crate::language::value::{Type, Value};
use crate::logic::Term;
use crate::stochastic::model::{Change, Constancy, Instance, Language, Model, ModelFile};

/// What the words before a name say that it is.
#[derive(Clone, Copy)]
enum Kind {
    Species(Constancy),
    Action,
    Let,
    Diffusion,
}

impl Checker<'_> {
    pub(super) fn model(
        &mut self,
        name: &Name,
        parameters: &[(Name, Option<Expr>)],
        entries: &[Entry],
    ) -> Option<Operand> {
        let errors_before = self.error_count;
        let mut draft = Draft::new(&name.text);

        for (parameter, default) in parameters {
            self.model_parameter(&mut draft, parameter, default.as_ref());
        }

        // A reaction may use a species that is declared below it.
        self.declarations(&mut draft, entries);
        for entry in entries {
            let checked = match entry {
                Entry::Reaction(reaction) => self.reaction(&mut draft, reaction),
                Entry::Event(event) => self.event(&mut draft, event),
                Entry::Declared(_) => Some(()),
            };
            draft.is_complete &= checked.is_some();
        }
        self.scope.parameters = Names::default();

        // The signals are declared even if the model has an error, so that formulas about them
        // raise no more.
        self.define_signals(name, &draft);
        let operation = Operation::Model(draft.declaration);
        let model = self.build(operation, draft.operands, name.span);
        model.filter(|_| draft.is_complete && self.error_count == errors_before)
    }

    fn model_parameter(&mut self, draft: &mut Draft, name: &Name, default: Option<&Expr>) {
        // The default comes first, so that it can use only the parameters before its own.
        let value =
            default.and_then(|expr| self.typed(expr, Expected::Duration, "a parameter's default"));
        draft.is_complete &= value.is_some() == default.is_some();

        let leaf = Term::parameter(draft.declaration.parameters.len(), name.span);
        self.define_inside_model(name, Operand::constant(leaf));

        let default = value.map(|value| draft.add(value));
        draft.declaration.parameters.push(ParameterDeclaration {
            name: name.text.clone(),
            default,
            span: name.span,
        });
    }

    /// The species, the actions and the `let`s, each of which sees those above it.
    fn declarations(&mut self, draft: &mut Draft, entries: &[Entry]) {
        // That of the entry before, which `species A = 1, B = 2` carries over its comma.
        let mut previous = None;
        let mut diffusing = Vec::new();

        for entry in entries {
            let Entry::Declared(declared) = entry else {
                previous = None;
                continue;
            };
            let kind = self.kind(declared, previous.filter(|_| !declared.starts_line));
            previous = Some(kind);

            let name = &declared.name;
            match (kind, &declared.value) {
                (Kind::Species(constancy), value) => {
                    self.species(draft, name, value.as_ref(), constancy)
                }
                (Kind::Action, value) => self.action(draft, name, value.as_ref()),
                (Kind::Diffusion, _) => diffusing.push(declared),
                (Kind::Let, Some(value)) => {
                    draft.is_complete &= self.model_let(draft, name, value).is_some()
                }
                (Kind::Let, None) => {
                    let error = Diagnostic::error(name.span, "this `let` has no value");
                    self.note(error.hint(format!("write `let {} = ...`", name.text)));
                }
            }
        }

        for declared in diffusing {
            draft.is_complete &= self.diffusion(draft, declared).is_some();
        }
    }

    /// `diffusion A = 0.5`
    fn diffusion(&mut self, draft: &mut Draft, declared: &Declared) -> Option<()> {
        let Name { text, span } = &declared.name;
        let slot = self.report(draft.species_index(&declared.name))?;
        let declaration = &draft.declaration;

        let problem = match &declared.value {
            _ if declaration.species[slot].constancy == Constancy::Constant => {
                "is constant, so it cannot diffuse"
            }
            _ if declaration.diffusion.iter().any(|it| it.slot == slot) => {
                "has a rate of diffusion already"
            }
            None => "needs a rate of diffusion after `=`",
            Some(rate) => {
                let rate = self.typed(rate, Expected::Term, "a rate of diffusion")?;
                let term = draft.add(rate);
                draft.declaration.diffusion.push(Change { slot, term });
                return Some(());
            }
        };
        self.fail(Diagnostic::error(*span, format!("`{text}` {problem}")))
    }

    fn kind(&mut self, declared: &Declared, carried: Option<Kind>) -> Kind {
        let texts: Vec<&str> = declared.words.iter().map(|word| &*word.text).collect();
        match (&texts[..], carried) {
            (["species"], _) => Kind::Species(Constancy::Variable),
            (["const", "species"], _) => Kind::Species(Constancy::Constant),
            (["action"], _) => Kind::Action,
            (["let"], _) => Kind::Let,
            (["diffusion"], _) => Kind::Diffusion,
            ([], Some(carried)) => carried,
            _ => {
                let text = &declared.name.text;
                let span = declared.words.first().unwrap_or(&declared.name).span;
                let message = "a model holds only species, actions, `let`s, reactions and events";
                let hint = format!(
                    "write `species {text} = ...`, `const species {text} = ...`, `let {text} = ...` \
                     or `action {text}`; a parameter goes between the model's parentheses"
                );
                self.note(Diagnostic::error(span, message).hint(hint));
                match declared.value {
                    Some(_) => Kind::Species(Constancy::Variable),
                    None => Kind::Action,
                }
            }
        }
    }

    fn species(
        &mut self,
        draft: &mut Draft,
        name: &Name,
        count: Option<&Expr>,
        constancy: Constancy,
    ) {
        let initial = match count {
            Some(count) => self.typed(count, Expected::Duration, "the initial count of a species"),
            None => {
                let error = Diagnostic::error(name.span, "this species has no initial count");
                self.fail(error.hint(format!("write `{} = 0`", name.text)))
            }
        };

        // A species whose count is wrong is still declared, or each use would be an error too.
        draft.is_complete &= initial.is_some();
        let span = count.map_or(name.span, |count| name.span.to(count.span));
        let initial = draft.add(initial.unwrap_or(Operand::constant(Term::number(0.0, span))));

        let signal = signal_value(&name.text, SignalKind::Real, None, name.span);
        self.define_inside_model(name, Operand::Constant(signal));
        let index = draft.declaration.species.len();
        draft.indices.entry(name.text.clone()).or_insert(index);
        draft.declaration.species.push(SpeciesDeclaration {
            name: name.text.clone(),
            constancy,
            initial,
            span,
        });
    }

    fn action(&mut self, draft: &mut Draft, name: &Name, value: Option<&Expr>) {
        if let Some(value) = value {
            let error = Diagnostic::error(value.span, "an action has no value");
            self.note(error.hint("list the names, as in `action wait, treat`"));
        }

        let signal = signal_value(&name.text, SignalKind::Bool, None, name.span);
        self.define_inside_model(name, Operand::Constant(signal));
        draft.declaration.actions.push(ActionDeclaration {
            name: name.text.clone(),
            span: name.span,
        });
    }

    fn model_let(&mut self, draft: &mut Draft, name: &Name, value: &Expr) -> Option<()> {
        let operand = self.expression(value);
        let operand = operand.and_then(|operand| match operand.ty() {
            Type::Formula => Some(operand),
            _ => self.coerce(operand, value.span, Expected::Term, "a model's `let`"),
        });
        let Some(operand) = operand else {
            self.scope.parameters.define(&name.text, None);
            return None;
        };
        self.define_inside_model(name, operand.clone());

        // One that reads only parameters stays inside the model, as they do.
        let is_signal = match self.outline(&operand)? {
            Value::Formula(formula) => formula.has_signal(),
            outline => outline.as_term()?.has_signal(),
        };
        if is_signal {
            let value = draft.add(operand);
            draft.declaration.signals.push(SignalDeclaration {
                name: name.text.clone(),
                value,
                span: name.span,
            });
        }
        Some(())
    }

    fn define_signals(&mut self, model: &Name, draft: &Draft) {
        let declaration = &draft.declaration;
        for species in &declaration.species {
            self.define_species(model, &species.name, SignalKind::Real, species.span);
        }
        for action in &declaration.actions {
            self.define_species(model, &action.name, SignalKind::Bool, action.span);
        }
        for variable in &declaration.variables {
            let parameter = &declaration.parameters[*variable];
            self.define_species(model, &parameter.name, SignalKind::Real, parameter.span);
        }
        for signal in &declaration.signals {
            let kind = match draft.operands[signal.value.0].ty() {
                Type::Formula => SignalKind::Bool,
                _ => SignalKind::Real,
            };
            self.define_species(model, &signal.name, kind, signal.span);
        }
    }

    fn define_inside_model(&mut self, name: &Name, value: Operand) {
        if self.scope.parameters.values.contains_key(&name.text) {
            let message = format!("this model already has a `{}`", name.text);
            let hint = "each parameter and species needs a name of its own";
            self.note(Diagnostic::error(name.span, message).hint(hint));
        }
        self.define_parameter(name, value);
    }

    /// Makes a species a signal of the script.
    fn define_species(&mut self, model: &Name, species: &str, kind: SignalKind, span: Span) {
        let name = Name {
            text: species.into(),
            span,
        };
        let signal = signal_value(species, kind, None, span);
        self.define(&name, Some(Operand::Constant(signal)));

        if species == model.text {
            let message = format!("`{species}` names both this model and one of its species");
            self.note(Diagnostic::error(model.span, message).hint("give the model another name"));
        }
    }

    /// `model queue from "tandem.sm"`, where `word` should be `from`.
    pub(super) fn model_file(&mut self, name: &Name, word: &Name, path: &Expr) -> Option<Operand> {
        let Some(mut model) = self.read_model(word, path) else {
            // Its species are unknown, so their uses must raise no more errors.
            self.scope.is_incomplete = true;
            return None;
        };
        model.name = name.text.clone();

        // A file's names are not the script's to choose, so the model hides one that is its own.
        for signal in model.signals().iter().filter(|it| it.name != name.text) {
            let kind = match signal.boolean {
                true => SignalKind::Bool,
                false => SignalKind::Real,
            };
            self.define_species(name, signal.name, kind, signal.term.span());
        }

        self.report(model.check_size(name.span))?;
        Some(Operand::constant(Instance::new(model)))
    }

    fn read_model(&mut self, word: &Name, path: &Expr) -> Option<Model> {
        if word.text != "from" {
            let error = Diagnostic::error(word.span, format!("`{}` cannot stand here", word.text));
            return self.fail(error.hint("write `model name from \"file\"`"));
        }

        let span = path.span;
        let path = self.typed(path, Expected::Text, "`from`")?;
        let path = path.as_text()?;
        let language = self.report(Language::of_file(path, span))?;
        // A saved transcript must move this path, and no step will mention it.
        self.model_paths.push(FileUse {
            path: path.into(),
            kind: FileKind::Data,
            span,
        });

        let source = self.read_file(path, span)?.source;
        let file = self.sources.add(source);
        let ModelFile { model, warning } =
            self.report(language.read(file, &self.sources.file(file).text, span))?;
        if let Some(warning) = warning {
            self.note(warning);
        }
        Some(model)
    }
}
