//! Translates a file's statements to the lines of a script, in their order.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::comments::{Comments, Lead};
use super::formulas::Asked;
use super::names::{Parameter, Part, Reading};
use super::roles::{Role, roles};
use super::text::{Sort, Text};
use super::translator::Translator;
use super::tree::{Expr, Kind, Statement, StatementKind, Tool};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::language::syntax::ast::Name;

pub enum Line {
    Blank,
    Comment(String),
    /// Those of `Names::signals`. How they are joined is known only when all formulas have been read.
    Signals(Vec<usize>),
    /// With the statement that it comes from.
    Code(String, Span),
}

pub struct Definitions<'a> {
    translator: &'a mut Translator,
    pub lines: Vec<Line>,
    pub errors: Vec<Diagnostic>,
    title: Option<String>,
    /// The names that some statement defines. RTAMT has those declared, as if they were signals.
    defined: HashSet<&'a str>,
    /// The latest definition of each part, by its name in the file.
    written: HashMap<&'a str, Written<'a>>,
}

/// A part as the script has it.
struct Written<'a> {
    code: String,
    span: Span,
    /// Its place among the statements.
    index: usize,
    /// The parameters and the parts that it uses, at any depth.
    uses: BTreeSet<&'a str>,
    /// Whether one of its parameters has been given another value since.
    is_stale: bool,
}

impl<'a> Definitions<'a> {
    pub fn new(
        translator: &'a mut Translator,
        statements: &'a [Statement],
        mut comments: Comments,
    ) -> Self {
        let mut definitions = Self {
            defined: statements.iter().filter_map(defined_name).collect(),
            translator,
            lines: Vec::new(),
            errors: Vec::new(),
            title: None,
            written: HashMap::new(),
        };

        let roles = roles(definitions.translator.tool, statements);
        for (index, statement) in statements.iter().enumerate() {
            let lead = comments.lead_of(statement.span);
            if let Err(error) = definitions.statement(statements, index, roles[index], lead) {
                definitions.errors.push(error);
            }
        }
        definitions.add_lead(comments.rest(), "#");
        definitions
    }

    fn statement(
        &mut self,
        all: &'a [Statement],
        index: usize,
        role: Role,
        mut lead: Lead,
    ) -> Result<()> {
        let Statement { kind, span } = &all[index];
        if !matches!(kind, StatementKind::Definition(..)) {
            self.add_lead(std::mem::take(&mut lead), "#");
        }

        match kind {
            StatementKind::Title(title) => self.title = Some(title.text.clone()),
            StatementKind::Signals(names) => self.signals(names),
            StatementKind::Parameters(parameters) => {
                for (name, value) in parameters {
                    self.parameter(name, value)?;
                }
            }
            StatementKind::Definition(name, body) => {
                self.add_apart(std::mem::take(&mut lead.apart));
                let uses = self.uses_of(body);
                if self.translator.tool == Tool::Breach {
                    self.settle_parameters(&uses, &all[index + 1..])?;
                }

                let code = self.definition(name.as_ref(), body, role, lead)?;
                self.lines.push(Line::Code(code.clone(), *span));
                if let Some(name) = name {
                    let written = Written {
                        code,
                        span: *span,
                        index,
                        uses,
                        is_stale: false,
                    };
                    self.written.insert(&name.text, written);
                }
            }
        }
        Ok(())
    }

    fn add_apart(&mut self, apart: Vec<Option<String>>) {
        for line in apart {
            self.lines
                .push(line.map_or(Line::Blank, |text| Line::Comment(format!("# {text}"))));
        }
    }

    fn add_lead(&mut self, lead: Lead, mark: &str) {
        self.add_apart(lead.apart);
        for text in lead.own {
            self.lines.push(Line::Comment(format!("{mark} {text}")));
        }
    }

    fn signals(&mut self, names: &[Name]) {
        let mut signals = Vec::new();
        for Name { text, .. } in names {
            let is_result =
                self.translator.tool == Tool::Rtamt && self.defined.contains(text.as_str());
            if !is_result && !self.translator.names.has_signal(text) {
                signals.push(self.translator.names.signal(text, Reading::Nothing));
            }
        }
        self.lines.push(Line::Signals(signals));
    }

    fn parameter(&mut self, name: &Name, value: &Expr) -> Result<()> {
        let source = self.translator.term(value)?.source;
        self.declare_the_undeclared(value.span);

        let names = &mut self.translator.names;
        let own_name = match names.parameters.get(&name.text) {
            Some(known) if known.source == source => return Ok(()),
            Some(known) => known.name.clone(),
            None => names.fresh(&name.text),
        };
        for part in self.written.values_mut() {
            part.is_stale |= part.uses.contains(name.text.as_str());
        }

        let code = format!("let {own_name} = {source}");
        self.lines.push(Line::Code(code, name.span.to(value.span)));
        let parameter = Parameter {
            name: own_name,
            source,
            value: match *value.kind {
                Kind::Number(number) => Some(number),
                _ => None,
            },
        };
        names.parameters.insert(name.text.clone(), parameter);
        Ok(())
    }

    fn declare_the_undeclared(&mut self, span: Span) {
        for name in self.translator.undeclared.drain(..) {
            self.lines.push(Line::Code(format!("let {name} = 0"), span));
        }
    }

    fn uses_of(&self, body: &'a Expr) -> BTreeSet<&'a str> {
        let mut uses: BTreeSet<&str> = body.names().collect();
        for part in uses
            .clone()
            .into_iter()
            .filter_map(|it| self.written.get(it))
        {
            uses.extend(&part.uses);
        }
        uses
    }

    /// Breach gives a formula its parameters only when the next one starts. It gives them to the
    /// formula's parts too, whatever values those were written with.
    fn settle_parameters(&mut self, uses: &BTreeSet<&'a str>, later: &[Statement]) -> Result<()> {
        for statement in later {
            match &statement.kind {
                StatementKind::Definition(..) => break,
                StatementKind::Parameters(parameters) => {
                    for (name, value) in parameters {
                        if uses.contains(name.text.as_str()) {
                            self.late_parameter(name, value)?;
                        }
                    }
                }
                StatementKind::Title(_) | StatementKind::Signals(_) => {}
            }
        }

        let mut stale: Vec<&mut Written> = self
            .written
            .iter_mut()
            .filter(|(name, part)| part.is_stale && uses.contains(*name))
            .map(|(_, part)| part)
            .collect();
        stale.sort_by_key(|part| part.index);
        for part in stale {
            part.is_stale = false;
            self.lines.push(Line::Code(part.code.clone(), part.span));
        }
        Ok(())
    }

    fn late_parameter(&mut self, name: &Name, value: &Expr) -> Result<()> {
        let was_known = self.translator.names.parameters.contains_key(&name.text);
        let lines_before = self.lines.len();
        self.parameter(name, value)?;

        if was_known && self.lines.len() > lines_before {
            let message = format!(
                "Breach gives this value of `{}` to the formula above it too",
                name.text
            );
            let hint = "the script does too; use another name if that is not what was meant";
            self.translator.warn(name.span, &message, hint);
        }
        Ok(())
    }

    /// Gives its line. The name is defined even after an error, so that its uses raise no more.
    fn definition(
        &mut self,
        name: Option<&Name>,
        body: &Expr,
        role: Role,
        lead: Lead,
    ) -> Result<String> {
        let translator = &mut *self.translator;
        translator.looks_ahead = false;
        let text = match role {
            Role::Part(asked) if translator.tool == Tool::Rtamt => translator.either(body, asked),
            Role::Part(asked) => translator.formula(body, asked),
            Role::Unused => translator.either(body, Asked::AtSamples),
            Role::Requirement => translator.formula(body, Asked::AtSamples),
        };

        let wanted = name.map(|name| &name.text).or(self.title.as_ref());
        let own_name = translator.names.fresh(wanted.map_or("out", String::as_str));
        if let Some(name) = name {
            let part = Part {
                name: own_name.clone(),
                // A term can stand anywhere, even for a formula.
                sort: text.as_ref().map_or(Sort::Term, |text| text.sort),
            };
            translator.names.parts.insert(name.text.clone(), part);
        }

        let mut text = text?;
        if let Some(name) = name.filter(|_| role == Role::Unused && text.sort == Sort::Formula) {
            let message = format!(
                "`{}` is not tested: RTAMT's result is the last formula, which does not use it",
                name.text
            );
            let hint = "to test it, change its `let` to `requirement` in the script";
            translator.warn(name.span, &message, hint);
        }
        if translator.looks_ahead {
            text = Text::call(Sort::Formula, "clipped", &[&text]);
        }
        self.declare_the_undeclared(body.span);

        let (keyword, mark) = match role {
            Role::Requirement => ("requirement", "##"),
            Role::Part(_) | Role::Unused => ("let", "#"),
        };
        self.add_lead(lead, mark);
        Ok(format!("{keyword} {own_name} = {}", text.source))
    }
}

/// `out.value = ...` defines the variable `out`.
fn defined_name(statement: &Statement) -> Option<&str> {
    match &statement.kind {
        StatementKind::Definition(Some(name), _) => name.text.split('.').next(),
        _ => None,
    }
}
