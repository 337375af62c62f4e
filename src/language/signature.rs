//! What a built-in asks of its arguments. The checker, help, completion and the manual all read it.

use crate::base::diagnostic::listed;
use crate::language::value::Type;

pub struct Signature {
    pub name: &'static str,
    /// Given by position or by name.
    pub required: &'static [Parameter],
    /// Given by name only, so that more can be added in any order.
    pub optional: &'static [Parameter],
    pub doc: &'static str,
}

pub struct Parameter {
    pub name: &'static str,
    pub expected: Expected,
    /// Its value whenever it is left out, as a script writes it.
    pub default: Option<&'static str>,
    /// What the file holds, if it is a path.
    pub file: Option<FileKind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Someone's data, which the session must never write over.
    Data,
    /// Something that stlc writes, or once wrote.
    Output,
}

/// What may stand in some place: a type, and perhaps a condition on the value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    Number,
    /// A number that may be infinite.
    Extended,
    Positive,
    /// Above 0, and perhaps infinite.
    Limit,
    NonNegative,
    /// Above 0 and at most 1.
    Share,
    /// Above 0 and below 1.
    Chance,
    /// A whole number from 1.
    Count,
    /// A whole number from 0.
    Index,
    Whole,
    /// Such a number, or a length of time whose seconds are one.
    Time(&'static Expected),
    Text,
    Choice(&'static [&'static str]),
    Column,
    /// Text, or a number that stands for its digits.
    Name,
    /// A list of `column as signal`.
    Columns,
    /// One of these, or a list of them.
    Several(&'static Expected),
    Term,
    /// A term that reads a signal, or a `bool` signal.
    Signal,
    /// A term, or a list of them.
    Terms,
    /// A term, a `bool` signal, or a text signal that is compared with a word.
    Observable,
    /// One of those, or a list of them.
    Observables,
    /// The same. If it is left out, it is the signals that are declared linear.
    Shown,
    /// A term on a model's runs, or a condition, which becomes a term that is 1 or 0.
    Measurable,
    /// A number that may depend on parameters.
    Duration,
    Formula,
    /// A formula, which is given with its name and its text.
    Requirement,
    /// One of those, or a list of them. Left out, it is every requirement so far.
    Requirements,
    /// A formula about plain numbers.
    Condition,
    /// A condition whose names are the columns of a table.
    RowCondition,
    /// A monotone template, perhaps with an order.
    Search,
    /// A search, or a list of them.
    Searches,
    /// A template, or a list of them, whose signals may be free.
    Pool,
    Order,
    /// A model with a value for each parameter.
    Model,
    /// A model with a value or a range for each parameter.
    RangedModel,
    /// A model that need not be ready to run.
    AnyModel,
    /// A model with a value for each parameter, and with actions, which need no policy yet.
    ModelWithActions,
    /// A model whose parameters may yet get their values from another argument.
    PartialModel,
    /// A property, or an expected value with no model.
    Objective,
    /// A formula, or a template with a range for each parameter. Either becomes a template.
    Property,
    /// A property, or a list of them.
    Properties,
    /// Traces, which a `load` may leave unread for the built-in to read file by file.
    Logs,
    /// A table, or any result that prints as one.
    Table,
    /// A value of one of these opaque types.
    OneOf(&'static [Type]),
}

impl Signature {
    /// The required parameters, and then the optional ones.
    pub fn parameters(&self) -> impl Iterator<Item = &'static Parameter> + use<> {
        self.required.iter().chain(self.optional)
    }

    /// `windows(traces, size, every:, start: 0)`
    pub fn usage(&self) -> String {
        let mut parameters = Vec::new();
        for parameter in self.required {
            parameters.push(parameter.name.to_string());
        }
        for Parameter { name, default, .. } in self.optional {
            parameters.push(match default {
                Some(value) => format!("{name}: {value}"),
                None => format!("{name}:"),
            });
        }
        format!("{}({})", self.name, parameters.join(", "))
    }

    /// What a message calls the place of an argument, as in "the `k` of `gmm`".
    pub fn place_of(&self, parameter: &Parameter) -> String {
        // "the `formula` of `monitor` needs a formula" would say it twice.
        let is_obvious =
            self.parameters().count() == 1 || parameter.expected.noun().ends_with(parameter.name);

        if is_obvious {
            format!("`{}`", self.name)
        } else {
            format!("the `{}` of `{}`", parameter.name, self.name)
        }
    }
}

impl Parameter {
    pub const fn new(name: &'static str, expected: Expected) -> Self {
        Self {
            name,
            expected,
            default: None,
            file: None,
        }
    }
}

impl Expected {
    pub fn noun(self) -> String {
        let noun = match self {
            Self::Number | Self::Extended | Self::Duration => "a number",
            Self::Positive => "a number above 0",
            Self::Limit => "a number above 0, or `inf`",
            Self::NonNegative => "a number from 0",
            Self::Share => "a number above 0 and at most 1",
            Self::Chance => "a number above 0 and below 1",
            Self::Count => "a whole number from 1",
            Self::Index => "a whole number from 0",
            Self::Whole => "a whole number",
            Self::Text => "text",
            Self::Column => "a column's name or its number from 1",
            Self::Name => "a name",
            Self::Columns => "a list of `\"column\" as signal`",
            Self::Term | Self::Observable => "a number or a signal",
            Self::Measurable => "a term or a condition",
            Self::Signal => "a `real` or `bool` signal",
            Self::Terms | Self::Observables | Self::Shown => "a signal or a list of them",
            Self::Formula | Self::Property | Self::Requirement => "a formula",
            Self::Condition => "a condition on plain numbers",
            Self::RowCondition => "a condition",
            Self::Search => "a template",
            Self::Searches | Self::Pool => "a template or a list of them",
            Self::Order => "an order",
            Self::Model | Self::RangedModel | Self::AnyModel | Self::ModelWithActions => "a model",
            Self::Properties | Self::Requirements => "a formula or a list of them",
            Self::PartialModel => "a model",
            Self::Objective => "an expected value or a formula",
            Self::Logs => "traces",
            Self::Table => "a table",

            Self::Time(number) => return number.noun(),
            Self::Several(item) => return format!("{}, or a list of them", item.noun()),
            Self::Choice(words) => {
                return listed(words.iter().map(|word| format!("\"{word}\"")), "or");
            }
            Self::OneOf(types) => {
                let nouns: Vec<&str> = types.iter().map(|ty| ty.noun()).collect();
                return nouns.join(" or ");
            }
        };
        noun.into()
    }

    /// What each item must be, if a list may stand here.
    pub fn item(self) -> Option<Self> {
        match self {
            Self::Several(item) => Some(*item),
            Self::Terms => Some(Self::Term),
            Self::Observables | Self::Shown => Some(Self::Observable),
            Self::Searches => Some(Self::Search),
            Self::Properties => Some(Self::Property),
            Self::Requirements => Some(Self::Requirement),
            Self::Pool | Self::Columns => Some(self),
            _ => None,
        }
    }

    pub fn takes_text(self) -> bool {
        match self {
            Self::Several(item) => item.takes_text(),
            other => matches!(
                other,
                Self::Text | Self::Column | Self::Choice(_) | Self::Name
            ),
        }
    }

    /// Whether every value of an opaque type may stand here. A model counts as one, so that it can
    /// tell two forms of a built-in apart.
    pub fn takes_opaque(self, ty: Type) -> bool {
        match self {
            Self::Logs => ty == Type::Traces,
            Self::Model => ty == Type::Model,
            Self::Objective => ty == Type::Quantity,
            Self::Table => ty.is_table(),
            Self::OneOf(types) => types.contains(&ty),
            _ => false,
        }
    }

    /// Whether a plain number may stand here. `None` if no number is converted to this.
    pub fn takes_number(self, number: f64) -> Option<bool> {
        Some(match self {
            Self::Number | Self::Name => number.is_finite(),
            Self::Extended => !number.is_nan(),
            Self::Positive => number > 0.0 && number.is_finite(),
            Self::Limit => number > 0.0,
            Self::NonNegative => number >= 0.0 && number.is_finite(),
            Self::Share => number > 0.0 && number <= 1.0,
            Self::Chance => number > 0.0 && number < 1.0,
            Self::Count | Self::Column => is_index(number) && number >= 1.0,
            Self::Index => is_index(number),
            Self::Whole => is_index(number.abs()),
            Self::Time(plain) => return plain.takes_number(number),
            _ => return None,
        })
    }
}

fn is_index(number: f64) -> bool {
    // Past 2^53 an `f64` skips whole numbers.
    const MAX_INDEX: f64 = 9e15;
    number.fract() == 0.0 && (0.0..=MAX_INDEX).contains(&number)
}
