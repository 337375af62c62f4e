//! What Tab offers: commands, names, named arguments, columns and paths.

use std::path::Path;

use super::commands;
use crate::language::editor::{self, Completion, Vocabulary, paths};
use crate::language::{Session, topics};

pub fn complete(session: &Session, line: &str) -> Completion {
    match in_command(session, line) {
        Some(completion) => completion.narrowed(line),
        None => editor::complete(session, line),
    }
}

/// `None` unless the line ends in a command's name, or in an argument that is no expression.
fn in_command(session: &Session, line: &str) -> Option<Completion> {
    let Some((word, argument)) = line.strip_prefix(':')?.split_once(' ') else {
        return Some(Completion {
            start: 1,
            candidates: commands::names().map(String::from).into(),
        });
    };

    if "load".starts_with(word) || "save".starts_with(word) {
        let path = argument.trim_start_matches(['"', ' ']);
        return Some(Completion {
            start: line.len() - path.len(),
            candidates: paths(Path::new(""), path),
        });
    }

    "help".starts_with(word).then(|| {
        let documented = topics().into_iter().flat_map(|(_, names)| names);
        Completion {
            start: line.len() - argument.len(),
            candidates: documented.chain(session.names()).collect(),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::context::Context;
    use crate::base::diagnostic::Diagnostic;
    use crate::engine::job::Engine;

    #[test]
    fn each_place_offers_what_fits_there() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("runs.csv").display().to_string();
        let start_of_file = &file[..file.len() - 5];
        std::fs::write(&file, "run,t,speed,v (m/s)\na,0,1,2\n").unwrap();

        let script = format!(
            "signal speed: real\n\
             let runs = load(\"{file}\", id: \"run\")\n\
             template peak(height, tau) = F[0, tau] speed > height\n\
             model decay(loss = 1) {{ species Atoms = 9, Atoms -> 0 @ loss }}"
        );
        let mut session = Session::new(Context::default(), Engine::Interp);
        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        assert!(session.run_text(&script, &mut diagnostics).is_ok());

        let cases: &[(&str, &[&str])] = &[
            ("monitor(ru", &["runs"]),
            ("monit", &["monitor"]),
            ("monitor(runs, G spee", &["speed"]),
            ("peak(hei", &["height: "]),
            ("load(\"f.csv\", time: 1, time_s", &["time_scale: "]),
            ("gmm(covariance: \"f", &["full"]),
            (&format!("load(\"{start_of_file}"), &[&file]),
            (
                &format!("load(\"{file}\", id: \""),
                &["run", "speed", "t", "v (m/s)"],
            ),
            ("signal v: real from \"v", &["v (m/s)"]),
            ("why(trace(runs, \"", &["a"]),
            ("signal sp", &["speed"]),
            ("decay(lo", &["load", "log", "loss: ", "lowpass"]),
            ("probability(decay, F[0, 1] Ato", &["Atoms"]),
            (&format!("model m from \"{start_of_file}"), &[&file]),
            ("use std.c", &["control"]),
            (":t", &["time", "type"]),
            (":help oversh", &["overshoot"]),
            ("x # monit", &[]),
        ];
        for (line, expected) in cases {
            assert_eq!(complete(&session, line).candidates, *expected, "{line}");
        }
    }
}
