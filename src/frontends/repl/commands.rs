//! The lines that start with a colon.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use super::Repl;
use crate::base::diagnostic::Diagnostic;
use crate::language::session::{help, topics};
use crate::language::syntax::{Class, classify};

/// Each command, its argument, and what it does.
pub const COMMANDS: [(&str, &str, &str); 8] = [
    (
        "help",
        "[name]",
        "this page, or what a name does, with an example",
    ),
    (
        "type",
        "expression",
        "its type; for a template, each parameter's kind and polarity",
    ),
    ("env", "", "the names defined so far"),
    ("load", "file", "run a script here"),
    (
        "save",
        "file",
        "write a script that replays everything that worked",
    ),
    (
        "time",
        "[statement]",
        "time one statement, or turn timing of all on and off",
    ),
    (
        "ir",
        "formula",
        "the core formula, the plan and the Cranelift IR of a formula or template",
    ),
    ("quit", "", "leave, as Ctrl-D does"),
];

const INTRODUCTION: &str = "\
Type any statement of a script. `_` is the last result, and Tab completes.

    signal x: real
    let runs = load(\"runs.csv\", id: \"run\", time: \"t\")
    monitor(runs, G (x > 0 -> F[0, 2] x < 0))
    template peak(a, tau) = F[0, tau] x >= a
    cluster(project(runs, peak), gmm(k: 3))
";

const OPERATORS: &str = "\
F[a, b] p      p holds at some time from a to b ahead (eventually); with no interval, ever
G[a, b] p      p holds at all of those times (always)
p U[a, b] q    q holds at one of them, and p until then (until)
once, historically and since are their forms for the past.
not, and, or, -> and <-> join formulas, and <, <=, >, >=, == and != compare terms.
";

fn is_operator(word: &str) -> bool {
    matches!(classify(word)[..], [(_, Class::Logic)])
}

fn overview() -> String {
    let commands = COMMANDS.map(|(name, argument, effect)| {
        format!("  {:<19} {effect}\n", format!(":{name} {argument}"))
    });
    let topics = topics()
        .into_iter()
        .map(|(section, names)| format!("{section}: {}\n", names.join(" ")));
    format!(
        "{INTRODUCTION}\n{OPERATORS}\n{}\n{}",
        commands.concat(),
        topics.collect::<String>()
    )
}

pub fn show_time(elapsed: Duration) {
    // As with any message, a closed standard error leaves nowhere to complain.
    let _ = writeln!(std::io::stderr(), "time: {elapsed:.2?}");
}

impl Repl {
    pub(super) fn command(&mut self, line: &str) -> ControlFlow<()> {
        let (word, argument) = line
            .split_once(char::is_whitespace)
            .map_or((line, ""), |(word, rest)| (word, rest.trim()));
        let path = Path::new(argument.trim_matches('"'));
        // A command may be cut short; `:t` is `:type`, the first that fits.
        let Some((name, wanted, _)) = COMMANDS
            .into_iter()
            .find(|(name, ..)| name.starts_with(word))
        else {
            self.say(Err(Diagnostic::unplaced(format!(
                "there is no command `:{word}`"
            ))
            .choices(word, "the commands are", COMMANDS.map(|(name, ..)| name))));
            return ControlFlow::Continue(());
        };
        match (name, argument) {
            ("quit", _) => return ControlFlow::Break(()),
            ("help", "") => self.say(Ok(overview())),
            ("help", _) if is_operator(argument) => self.say(Ok(OPERATORS.into())),
            ("help", _) => self.say(
                self.session
                    .describe(argument)
                    .map_or_else(|| help(argument), Ok),
            ),
            ("env", _) => self.say(Ok(self.session.environment())),
            ("time", "") => {
                self.timing ^= true;
                self.say(Ok(format!(
                    "timing is {}\n",
                    if self.timing { "on" } else { "off" }
                )));
            }
            (_, "") => self.say(Err(Diagnostic::unplaced(format!(
                "`:{name}` is used as `:{name} {wanted}`"
            )))),
            ("time", _) => drop(self.evaluate(argument, false, true)),
            ("load", _) => self.load(path),
            ("save", _) => self.say(self.session.save(path).map(|()| String::new())),
            _ => {
                let terminal = self.terminal.get_mut();
                let text = if name == "type" {
                    self.session.type_of(argument, terminal)
                } else {
                    self.session.listing(argument, terminal)
                };
                let outcome = text.and_then(|text| terminal.say(Ok(text)));
                self.record(outcome);
            }
        }
        ControlFlow::Continue(())
    }
}
