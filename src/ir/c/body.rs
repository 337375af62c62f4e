//! The statements of one function as C.

use std::collections::HashSet;

use super::dialect::Dialect;
use super::expression::{Scope, stored_as};
use super::nesting::{Nesting, Placement};
use super::prototype::{Prototype, c_type};
use crate::ir::function::{Binary, Block, Function, Operation, Statement, Type, Value, Variable};

const INDENT: &str = "    ";

/// The lines between a function's braces.
pub fn write(
    dialect: Dialect,
    function: &Function,
    prototype: &Prototype,
    callees: &[Prototype],
) -> Vec<String> {
    let names = prototype.parameters.iter().map(|each| each.name.clone());
    let mut writer = Writer {
        scope: Scope {
            dialect,
            function,
            prototype,
            callees,
            nesting: Nesting::of(function),
            value_names: vec![None; function.values.len()],
            variable_names: vec![None; function.variables.len()],
        },
        taken: names.collect(),
        unlabelled: 0,
        hoisted: Vec::new(),
    };

    let statements = writer.block(&function.body);
    indented([writer.unused_parameters(), writer.hoisted, statements].concat())
}

struct Writer<'s> {
    scope: Scope<'s>,
    taken: HashSet<String>,
    /// The names so far that are only a letter and a number.
    unlabelled: usize,
    /// The declarations at the top of the function.
    hoisted: Vec<String>,
}

/// The C of a statement.
enum Written {
    Lines(Vec<String>),
    /// A loop, which the branch around it may yet turn into a `while`.
    Loop {
        body: Vec<String>,
        test: String,
    },
}

impl Written {
    fn into_lines(self) -> Vec<String> {
        match self {
            Self::Lines(lines) => lines,
            Self::Loop { body, test } => braced("do", body, &format!(" while ({test});")),
        }
    }
}

impl Writer<'_> {
    fn unused_parameters(&self) -> Vec<String> {
        let nesting = &self.scope.nesting;
        let mut used = HashSet::new();
        for (operation, placement) in nesting.operations.iter().zip(&nesting.values) {
            if let Some(Operation::Parameter(index)) = operation
                && *placement != Placement::Unused
            {
                used.insert(*index);
            }
        }

        let parameters = self.scope.prototype.parameters.iter().enumerate();
        parameters
            .filter(|(index, _)| !used.contains(index))
            .map(|(_, parameter)| format!("(void){};", parameter.name))
            .collect()
    }

    fn block(&mut self, block: &Block) -> Vec<String> {
        joined(self.statements(block))
    }

    fn statements(&mut self, block: &Block) -> Vec<Written> {
        let statements = block.statements.iter();
        statements.filter_map(|each| self.statement(each)).collect()
    }

    fn statement(&mut self, statement: &Statement) -> Option<Written> {
        let line = match statement {
            Statement::Define(value, operation) => self.definition(*value, operation)?,
            Statement::Assign(variable, value) => self.assignment(*variable, *value)?,
            Statement::Store(place, value) => format!(
                "store_{}({}, {});",
                stored_as(place.holds),
                self.scope.address(*place),
                self.scope.value(*value)
            ),
            Statement::Return(value) => self.exit(*value),

            Statement::If {
                condition,
                then,
                otherwise,
            } => return self.branch(*condition, then, otherwise).map(Written::Lines),
            Statement::Repeat { body, condition } => {
                let body = self.block(body);
                if body.is_empty() {
                    return None;
                }
                let test = self.scope.value(*condition).to_string();
                return Some(Written::Loop { body, test });
            }
        };
        Some(Written::Lines(vec![line]))
    }

    fn definition(&mut self, value: Value, operation: &Operation) -> Option<String> {
        let placement = self.scope.nesting.values[value.0];
        match placement {
            Placement::Unused if matches!(operation, Operation::Call(..)) => {
                return Some(format!("{};", self.scope.computed(value)));
            }
            Placement::Unused | Placement::Nested => return None,
            Placement::Local | Placement::Hoisted => {}
        }

        let function = self.scope.function;
        let kind = function.values[value.0];
        let letter = match c_type(kind) {
            "word" => 'n',
            "real" => 'x',
            _ => 'b',
        };
        let name = self.new_name(function.labels.values.get(&value).copied(), letter);

        let target = self.declare(kind, &name, placement);
        let line = format!("{target} = {};", self.scope.computed(value));
        self.scope.value_names[value.0] = Some(name);
        Some(line)
    }

    fn assignment(&mut self, variable: Variable, value: Value) -> Option<String> {
        let placement = self.scope.nesting.variables[variable.0];
        if placement == Placement::Unused {
            return None;
        }

        let text = self.scope.value(value).to_string();
        if let Some(name) = &self.scope.variable_names[variable.0] {
            return (*name != text).then(|| self.change(name, value, &text));
        }

        let function = self.scope.function;
        let name = self.new_name(function.labels.variables.get(&variable).copied(), 'v');
        let target = self.declare(function.variables[variable.0], &name, placement);
        self.scope.variable_names[variable.0] = Some(name);
        Some(format!("{target} = {text};"))
    }

    /// `v += 1` for `v = v + 1`.
    fn change(&self, name: &str, value: Value, text: &str) -> String {
        if let Some(&Operation::Binary(Binary::Add | Binary::Subtract, left, _)) =
            self.scope.nested(value)
            && self.scope.value(left).to_string() == name
            && let Some((operator, amount)) = text[name.len()..].trim_start().split_once(' ')
        {
            return format!("{name} {operator}= {amount};");
        }
        format!("{name} = {text};")
    }

    fn exit(&self, value: Value) -> String {
        let result = match self.scope.prototype.result.as_str() {
            _ if self.scope.nesting.constants[value.0].is_some_and(|it| it >= 0) => {
                self.scope.value(value)
            }
            "int" if self.scope.nesting.constants[value.0].is_some() => self.scope.signed(value),
            "int" => self.scope.value(value).cast("int"),
            "size_t" => self.scope.value(value).cast("size_t"),
            _ => self.scope.value(value),
        };
        format!("return {result};")
    }

    fn branch(&mut self, condition: Value, then: &Block, otherwise: &Block) -> Option<Vec<String>> {
        let mut then = self.statements(then);
        let mut otherwise = self.block(otherwise);
        if then.is_empty() && otherwise.is_empty() {
            return None;
        }

        let test = if then.is_empty() {
            then.push(Written::Lines(std::mem::take(&mut otherwise)));
            self.scope.negation(condition).to_string()
        } else {
            self.scope.value(condition).to_string()
        };
        if let [Written::Loop { body, test: again }] = &mut then[..]
            && *again == test
            && otherwise.is_empty()
        {
            return Some(braced(&format!("while ({test})"), std::mem::take(body), ""));
        }

        let head = format!("if ({test})");
        let then = joined(then);
        Some(match &then[..] {
            [only] if otherwise.is_empty() && only.starts_with("return") => {
                vec![format!("{head} {only}")]
            }
            _ if otherwise.is_empty() => braced(&head, then, ""),
            _ => {
                let mut lines = braced(&head, then, " else {");
                lines.extend(indented(otherwise));
                lines.push("}".into());
                lines
            }
        })
    }

    fn new_name(&mut self, label: Option<&str>, letter: char) -> String {
        let Some(label) = label else {
            self.unlabelled += 1;
            return format!("{letter}{}", self.unlabelled);
        };

        let mut name = label.to_owned();
        let mut number = 1;
        while !self.taken.insert(name.clone()) {
            number += 1;
            name = format!("{label}_{number}");
        }
        name
    }

    /// What goes left of the `=` where a name is first set.
    fn declare(&mut self, kind: Type, name: &str, placement: Placement) -> String {
        let declaration = format!("{} {name}", c_type(kind));
        if placement == Placement::Local {
            return declaration;
        }

        // A compiler cannot always tell that it is set before it is read.
        self.hoisted.push(format!("{declaration} = 0;"));
        name.into()
    }
}

fn joined(statements: Vec<Written>) -> Vec<String> {
    let statements = statements.into_iter();
    statements.flat_map(Written::into_lines).collect()
}

fn indented(lines: Vec<String>) -> Vec<String> {
    let lines = lines.into_iter();
    lines.map(|line| format!("{INDENT}{line}")).collect()
}

fn braced(head: &str, body: Vec<String>, tail: &str) -> Vec<String> {
    let mut lines = vec![format!("{head} {{")];
    lines.extend(indented(body));
    lines.push(format!("}}{tail}"));
    lines
}
