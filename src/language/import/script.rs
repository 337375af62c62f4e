//! Puts a script together: a heading, what the translation needs, and the file's own lines.

use super::comments::printable;
use super::definitions::Line;
use super::helpers::Helper;
use super::names::{Reading, Signal};
use super::translator::{Monitor, Period, Translator};
use super::tree::Tool;
use crate::base::decimal::{Decimal, shortest};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::language::syntax::quoted;
use crate::logic::TimeUnit;

const MAX_WIDTH: usize = 100;

#[derive(Default)]
pub struct Script {
    pub text: String,
    /// Where each line of code starts in the text, and the statement that it comes from.
    origins: Vec<(usize, Span)>,
}

impl Script {
    pub fn new(file_name: &str, translator: &mut Translator, lines: Vec<Line>) -> Self {
        let mut script = Self::default();
        script.add(&heading(file_name, translator));
        script.end_paragraph();

        if !translator.helpers.is_empty() {
            let period = translator.period();
            for helper in &translator.helpers {
                script.add(&helper.source(&period));
                script.end_paragraph();
            }
        }

        // Both tools let a formula read a signal that nothing declares.
        let mut is_declared = vec![false; translator.names.signals.len()];
        for line in &lines {
            if let Line::Signals(signals) = line {
                signals
                    .iter()
                    .for_each(|signal| is_declared[*signal] = true);
            }
        }
        let undeclared: Vec<usize> = (0..is_declared.len())
            .filter(|it| !is_declared[*it])
            .collect();
        script.add_signals(translator, &undeclared);
        script.end_paragraph();

        for line in lines {
            match line {
                Line::Blank => script.end_paragraph(),
                Line::Comment(text) => script.add(text.trim_end()),
                Line::Signals(signals) => script.add_signals(translator, &signals),
                Line::Code(code, origin) => {
                    script.origins.push((script.text.len(), origin));
                    script.add(&code);
                }
            }
        }

        script.text.truncate(script.text.trim_end().len() + 1);
        script
    }

    /// The statement of the file that a place in the script comes from.
    pub fn origin(&self, offset: usize) -> Option<Span> {
        let count = self.origins.partition_point(|(start, _)| *start <= offset);
        Some(self.origins[..count].last()?.1)
    }

    fn add(&mut self, line: &str) {
        self.text += line;
        self.text.push('\n');
    }

    fn end_paragraph(&mut self) {
        if !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    fn add_signals(&mut self, translator: &Translator, indices: &[usize]) {
        let signals = indices
            .iter()
            .map(|index| &translator.names.signals[*index]);
        let (plain, renamed): (Vec<&Signal>, Vec<&Signal>) =
            signals.partition(|it| it.name == it.column);

        for kind in [Declared::Linear, Declared::Held, Declared::Mode] {
            let own = plain
                .iter()
                .filter(|it| Declared::of(it, translator.tool) == kind);
            for names in in_lines(own.map(|signal| signal.name.as_str())) {
                self.add(&format!("signal {names}: {}{}", kind.word(), kind.remark()));
            }
        }
        for signal in renamed {
            let kind = Declared::of(signal, translator.tool);
            let column = quoted(&signal.column);
            self.add(&format!(
                "signal {}: {} from {column}{}",
                signal.name,
                kind.word(),
                kind.remark()
            ));
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Declared {
    Linear,
    Held,
    /// Breach joins the margins of a comparison, so it never sees gear 2 on the way from 1 to 3.
    Mode,
}

impl Declared {
    fn of(signal: &Signal, tool: Tool) -> Self {
        match (tool, signal.reading) {
            (Tool::Rtamt, _) => Self::Held,
            (Tool::Breach, Reading::Mode) => Self::Mode,
            (Tool::Breach, Reading::Nothing | Reading::Quantity) => Self::Linear,
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Held | Self::Mode => "held",
        }
    }

    fn remark(self) -> &'static str {
        match self {
            Self::Mode => "    # only tested for equality, so it takes no values in between",
            Self::Linear | Self::Held => "",
        }
    }
}

/// Names with commas between them, in runs that fit on a line.
fn in_lines<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for name in names {
        match lines.last_mut() {
            Some(line) if line.len() + name.len() < MAX_WIDTH - 20 => *line += &format!(", {name}"),
            _ => lines.push(name.into()),
        }
    }
    lines
}

fn heading(file_name: &str, translator: &Translator) -> String {
    let meaning = match (translator.tool, translator.monitor) {
        (Tool::Breach, _) => "Breach",
        (Tool::Rtamt, Monitor::Discrete(_)) => "RTAMT's discrete-time monitor",
        (Tool::Rtamt, Monitor::Dense) => "RTAMT's dense-time monitor",
    };
    format!(
        "# Imported from {}, as {meaning} reads it.",
        printable(file_name)
    )
}

impl Translator {
    /// The time between samples, as the script writes it.
    fn period(&mut self) -> String {
        let Period { amount, unit } = match self.monitor {
            Monitor::Discrete(Some(period)) => period,
            Monitor::Discrete(None) | Monitor::Dense => self.guessed_period(),
        };

        match unit.or(self.has_units.then_some(TimeUnit::Second)) {
            Some(unit) => format!("{} {unit}", shortest(amount)),
            None => shortest(amount),
        }
    }

    /// RTAMT's own is a second, and it refuses a bound that is no multiple of the period.
    fn guessed_period(&mut self) -> Period {
        let places = self.bounds.iter().map(|bound| bound.exponent());
        let amount = Decimal::new(1, places.fold(0, i32::min)).to_f64();

        if let Some(span) = self.period_needed_at {
            let message = format!(
                "this counts samples, which are taken to be {} s apart",
                shortest(amount)
            );
            let hint = format!(
                "give `--period`, or change `{}` in the script",
                Helper::Period.name()
            );
            self.warnings
                .push(Diagnostic::warning(span, message).hint(hint));
        }
        Period { amount, unit: None }
    }
}
