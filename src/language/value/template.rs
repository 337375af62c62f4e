//! A template as `stlc check`, `:type` and a query show it.

use crate::base::decimal::shortest;
use crate::logic::{Argument, Kind, Length, Name, Polarity, Sort, Template, spelled};

/// A template's name and parameters, with the kind and polarity of each.
pub fn template_signature(template: &Template) -> String {
    let polarities = template.polarities().into_iter().enumerate();
    let parameters: Vec<String> = polarities
        .map(|(index, polarity)| {
            describe_parameter(template, index, polarity) + &describe_default(template, index)
        })
        .collect();

    let result = template.term().map_or("", |_| ": term");
    format!(
        "{}({}){result}",
        spelled(&template.name),
        parameters.join(", ")
    )
}

/// ` = 0.5`, or nothing.
fn describe_default(template: &Template, index: usize) -> String {
    match template.default(index) {
        Some(Argument::Term(term)) => format!(" = {}", term.source(&|it| spell(template, it))),
        Some(Argument::Formula(formula)) => {
            format!(" = {}", formula.source(&|it| spell(template, it)))
        }
        None => String::new(),
    }
}

fn spell(template: &Template, name: Name) -> String {
    match name {
        Name::Parameter(index) => spelled(&template.parameters[index].name),
        Name::Signal(signal) => spelled(&signal.name),
    }
}

/// `+tau: time in [0, 2] by 0.5`
pub fn describe_parameter(template: &Template, index: usize, polarity: Option<Polarity>) -> String {
    let parameter = &template.parameters[index];
    let name = spelled(&parameter.name);
    let kind = match (parameter.sort, template.kind(index)) {
        (Sort::Signal, _) => return format!("{name}: signal"),
        (Sort::Formula, _) => return format!("{name}: formula"),
        (Sort::Number, Kind::Time) => "time",
        (Sort::Number, Kind::Distance) => "distance",
        (Sort::Number, Kind::Value) => "value",
    };

    let mut text = match polarity {
        Some(polarity) => format!("{}{name}: {kind}", polarity.symbol()),
        None => format!("{name}: mixed {kind}"),
    };
    let in_seconds = parameter.range.in_seconds;
    if let Some((low, high)) = parameter.range.ends {
        let low = if_known(low, in_seconds[0]);
        let high = if_known(high, in_seconds[1]);
        text += &format!(" in [{low}, {high}]");
    }
    if let Some(step) = parameter.range.step {
        text += &format!(" by {}", if_known(step, in_seconds[2]));
    }
    text
}

/// Before the run, a measured number is NaN.
fn if_known(number: f64, is_in_seconds: bool) -> String {
    if number.is_nan() {
        "?".into()
    } else if is_in_seconds {
        Length::of_seconds(number).to_string()
    } else {
        shortest(number)
    }
}
