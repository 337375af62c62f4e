//! Translates formulas.

use super::helpers::Helper;
use super::names::Reading;
use super::terms::arithmetic;
use super::text::{Level, Sort, Text};
use super::translator::{Monitor, Translator, refusal};
use super::tree::{Binary, Bound, Expr, Infix, Interval, Kind, Step, Tool, Window};
use crate::base::decimal::Decimal;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::language::syntax::ast::Name;
use crate::logic::TimeUnit;

/// When a formula's value is asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Asked {
    AtSamples,
    /// Inside a temporal operator, which also looks between them.
    Throughout,
}

struct Ends {
    low: Text,
    high: Text,
    starts_later: bool,
}

impl Translator {
    /// A term or a formula, whichever it is.
    pub fn either(&mut self, expr: &Expr, asked: Asked) -> Result<Text> {
        let span = expr.span;
        match &*expr.kind {
            Kind::Truth(holds) => Ok(Text::name(Sort::Formula, &holds.to_string())),
            Kind::Name(name) => self.name(name, span),
            Kind::Group(inner) => self.either(inner, asked),
            Kind::Not(operand) => Ok(self.formula(operand, asked)?.after("not")),

            Kind::Infix(Infix::Relation(relation), left, right) => {
                self.comparison(relation, left, right)
            }
            Kind::Infix(operator, left, right) if arithmetic(*operator).is_none() => {
                self.warn_of_connective(*operator, right, span);
                let left = self.formula(left, asked)?;
                Ok(connect(*operator, &left, &self.formula(right, asked)?))
            }

            Kind::Call(edge, operands) if self.tool == Tool::Rtamt && is_edge(edge) => {
                self.edge(edge, operands)
            }
            Kind::Step(step, operand) => self.step(*step, operand, asked, span),
            Kind::Window(window, interval, operand) => {
                let ends = interval.as_ref().map(|it| self.ends(it)).transpose()?;
                let operand = self.formula(operand, Asked::Throughout)?;
                Ok(self.window(*window, ends, &operand, asked, span))
            }
            Kind::Binary(binary, interval, left, right) => {
                let ends = interval.as_ref().map(|it| self.ends(it)).transpose()?;
                let left = self.formula(left, Asked::Throughout)?;
                let right = self.formula(right, Asked::Throughout)?;
                Ok(self.binary(*binary, ends, [&left, &right], asked, span))
            }
            _ => self.term(expr),
        }
    }

    /// A number is its own robustness to RTAMT, and to Breach it is true unless it is 0.
    pub fn formula(&mut self, expr: &Expr, asked: Asked) -> Result<Text> {
        let text = match &*expr.ungrouped().kind {
            Kind::Sample(signal, time) => self.sample(signal, time, Reading::Mode)?,
            Kind::Name(name) if self.tool == Tool::Breach && !self.is_known(name) => {
                let error =
                    Diagnostic::error(expr.span, format!("the formula `{name}` is not defined"));
                return Err(error.hint("it must stand above, in the same file"));
            }
            _ => self.either(expr, asked)?,
        };

        Ok(match (text.sort, self.tool) {
            (Sort::Formula, _) => text,
            (Sort::Term, Tool::Rtamt) => text.infix(Level::Comparison, ">", &Text::number(0.0)),
            (Sort::Term, Tool::Breach) => text.infix(Level::Comparison, "!=", &Text::number(0.0)),
        })
    }

    fn is_known(&self, name: &str) -> bool {
        let names = &self.names;
        names.parts.contains_key(name)
            || names.parameters.contains_key(name)
            || names.has_signal(name)
    }

    fn comparison(&mut self, relation: &str, left: &Expr, right: &Expr) -> Result<Text> {
        let is_equality = ["==", "!="].contains(&relation);
        let left_text = self.side(left, right, is_equality)?;
        let right_text = self.side(right, left, is_equality)?;
        Ok(left_text.infix(Level::Comparison, relation, &right_text))
    }

    fn side(&mut self, side: &Expr, other: &Expr, is_equality: bool) -> Result<Text> {
        let mut others = other.parts().into_iter();
        let is_with_number = !others.any(|part| matches!(*part.kind, Kind::Sample(..)));

        match &*side.ungrouped().kind {
            Kind::Sample(signal, time) if is_equality && is_with_number => {
                self.sample(signal, time, Reading::Mode)
            }
            _ => self.term(side),
        }
    }

    fn warn_of_connective(&mut self, operator: Infix, right: &Expr, span: Span) {
        const LOGICAL: &str = "the script has the logical one, whose robustness is not RTAMT's";

        match (operator, right.infix()) {
            (Infix::Iff, _) => self.warn(
                span,
                "RTAMT's `iff` only compares two robustnesses",
                LOGICAL,
            ),
            (Infix::Xor, _) => self.warn(
                span,
                "RTAMT's `xor` only compares two robustnesses",
                LOGICAL,
            ),
            (Infix::Or, Some(Infix::Implies)) => self.warn(
                span,
                "Breach reads `p or q => r` as `p or (q => r)`",
                "the script does too; add brackets if that is not what was meant",
            ),
            _ => {}
        }
    }

    fn is_discrete(&self) -> bool {
        self.tool == Tool::Rtamt && self.monitor != Monitor::Dense
    }

    fn refuse_in_dense_time(&self, what: &str, span: Span) -> Result<()> {
        if self.is_discrete() {
            return Ok(());
        }
        let error = refusal(span, &format!("in dense time, {what}"));
        Err(error.hint("RTAMT's dense monitor has none either: leave out `--dense`"))
    }

    fn edge(&mut self, edge: &Name, operands: &[Expr]) -> Result<Text> {
        self.refuse_in_dense_time(&format!("`{}`", edge.text), edge.span)?;
        let [operand] = operands else {
            let message = format!("`{}` takes one formula", edge.text);
            return Err(Diagnostic::error(edge.span, message));
        };

        let helper = match edge.text.as_str() {
            "rise" => Helper::SampledRise,
            _ => Helper::SampledFall,
        };
        let operand = self.formula(operand, Asked::Throughout)?;
        Ok(self.call_helper(helper, &[&operand], edge.span))
    }

    fn step(&mut self, step: Step, operand: &Expr, asked: Asked, span: Span) -> Result<Text> {
        self.refuse_in_dense_time("a step to the next or the previous sample", span)?;
        let window = match step {
            Step::Next => Window::Always,
            Step::StrongNext => Window::Eventually,
            Step::Previous => Window::Historically,
            Step::StrongPrevious => Window::Once,
        };

        let period = Text::name(Sort::Term, self.helper(Helper::Period, span));
        let ends = Ends {
            low: period.clone(),
            high: period,
            starts_later: true,
        };
        let operand = self.formula(operand, Asked::Throughout)?;
        Ok(self.window(window, Some(ends), &operand, asked, span))
    }

    fn window(
        &mut self,
        window: Window,
        ends: Option<Ends>,
        operand: &Text,
        asked: Asked,
        span: Span,
    ) -> Text {
        let (word, sampled) = match window {
            Window::Eventually => ("F", Some(Helper::SampledEventually)),
            Window::Always => ("G", Some(Helper::SampledAlways)),
            Window::Once => ("once", None),
            Window::Historically => ("historically", None),
        };
        self.looks_ahead |= sampled.is_some() && ends.is_some();

        match (sampled, &ends) {
            (Some(helper), Some(ends))
                if self.is_discrete() && ends.starts_later && asked == Asked::Throughout =>
            {
                self.call_helper(helper, &[operand, &ends.low, &ends.high], span)
            }
            _ => operand.after(&head(word, ends.as_ref())),
        }
    }

    fn binary(
        &mut self,
        binary: Binary,
        ends: Option<Ends>,
        sides: [&Text; 2],
        asked: Asked,
        span: Span,
    ) -> Text {
        self.looks_ahead |= binary != Binary::Since && ends.is_some();
        let starts_later = ends.as_ref().is_some_and(|ends| ends.starts_later);
        let is_delayed = starts_later && asked == Asked::Throughout;

        let helper = match (self.tool, self.monitor, binary) {
            (Tool::Breach, ..) => None,
            (_, Monitor::Dense, Binary::Until) => Some(Helper::DenseUntil),
            (_, Monitor::Dense, Binary::Unless) => Some(Helper::DenseUnless),
            (_, Monitor::Dense, Binary::Since) => Some(Helper::DenseSince),
            (.., Binary::Until) => is_delayed.then_some(Helper::DelayedUntil),
            (.., Binary::Unless) => is_delayed.then_some(Helper::DelayedUnless),
            (.., Binary::Since) if starts_later => Some(Helper::DelayedSince),
            (.., Binary::Since) => Some(Helper::SampledSince),
        };
        let Some(helper) = helper else {
            let word = if binary == Binary::Unless {
                "unless"
            } else {
                "U"
            };
            return sides[0].infix(Level::Until, &head(word, ends.as_ref()), sides[1]);
        };

        let mut arguments = sides.to_vec();
        match &ends {
            Some(ends) if helper == Helper::SampledSince => arguments.push(&ends.high),
            Some(ends) => arguments.extend([&ends.low, &ends.high]),
            None => {}
        }
        self.call_helper(helper, &arguments, span)
    }

    fn ends(&mut self, interval: &Interval) -> Result<Ends> {
        let Interval { low, high } = interval;
        Ok(Ends {
            // In `[1, 5ms]` both are milliseconds.
            low: self.bound(low, low.unit.as_ref().or(high.unit.as_ref()))?,
            high: self.bound(high, high.unit.as_ref())?,
            starts_later: self.known_value(&low.value) != Some(0.0),
        })
    }

    fn known_value(&self, expr: &Expr) -> Option<f64> {
        match &*expr.kind {
            Kind::Number(number) => Some(*number),
            Kind::Name(name) => self.names.parameters.get(name)?.value,
            _ => None,
        }
    }

    fn bound(&mut self, bound: &Bound, unit: Option<&Name>) -> Result<Text> {
        if self.tool == Tool::Breach {
            return self.term(&bound.value);
        }

        let Some(value) = self.known_value(&bound.value) else {
            let message = "a bound is a number, or the name of a `const` that is one";
            return Err(Diagnostic::error(bound.value.span, message));
        };
        let unit = unit.map_or(Ok(TimeUnit::Second), time_unit)?;
        self.bounds
            .extend(Decimal::from_f64(value).and_then(|it| it.times(unit.seconds())));

        let text = self.term(&bound.value)?;
        Ok(match *bound.value.kind {
            _ if !self.has_units => text,
            Kind::Number(0.0) => text,
            Kind::Number(_) => Text::name(Sort::Term, &format!("{} {unit}", text.source)),
            _ => text.infix(
                Level::Product,
                "*",
                &Text::name(Sort::Term, &format!("1 {unit}")),
            ),
        })
    }
}

pub fn is_edge(function: &Name) -> bool {
    ["rise", "fall"].contains(&function.text.as_str())
}

fn time_unit(unit: &Name) -> Result<TimeUnit> {
    TimeUnit::from_symbol(&unit.text).ok_or_else(|| {
        refusal(unit.span, &format!("the unit `{}`", unit.text))
            .hint("RTAMT's are `s`, `ms`, `us` and `ns`")
    })
}

fn head(word: &str, ends: Option<&Ends>) -> String {
    match ends {
        Some(ends) => format!("{word}[{}, {}]", ends.low.source, ends.high.source),
        None => word.into(),
    }
}

fn connect(connective: Infix, left: &Text, right: &Text) -> Text {
    match connective {
        Infix::And => left.infix(Level::Conjunction, "and", right),
        Infix::Or => left.infix(Level::Disjunction, "or", right),
        Infix::Implies => left.infix(Level::Implication, "->", right),
        Infix::Xor => connect(Infix::Iff, left, right).after("not"),
        _ => left.infix(Level::Equivalence, "<->", right),
    }
}
