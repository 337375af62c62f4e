//! Builds a library in a project, and runs the tools that use it.

use std::process::Command;

use crate::project::{Outcome, Project, in_repository};

pub(super) const LATE: &str = "signal x: real\ntemplate late(a in [0, 1], w in [0, 2]) = G F[0, w] sqrt(x) > a\nexport late\n";
pub(super) const STRICT: [&str; 5] = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-Iout"];

pub(super) fn source(path: &str) -> String {
    in_repository(path).display().to_string()
}

impl Project {
    pub(super) fn try_to_build(&self, script: &str, options: &[&str]) -> Outcome {
        self.write("f.stlc", script);
        self.stlc(&[&["build", "f.stlc", "--out", "out"], options].concat())
    }

    pub fn built(script: &str, options: &[&str]) -> Self {
        let project = Self::new(&[]);
        let outcome = project.try_to_build(script, options);
        assert_eq!((outcome.status, outcome.err.as_str()), (0, ""));
        project
    }

    pub(super) fn rig(options: &[&str]) -> Self {
        let project = Self::new(&[]);
        let outcome = project.stlc(
            &[
                &["build", &source("examples/rig.stlc"), "--out", "out"],
                options,
            ]
            .concat(),
        );
        assert_eq!(outcome.status, 0, "{}", outcome.err);
        project
    }

    /// What a program prints, which must succeed.
    pub(super) fn tool(&self, words: &[&str]) -> String {
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .current_dir(self.path(""))
            .env("PYTHONPATH", "out")
            .env("LD_LIBRARY_PATH", "out");
        let output = command
            .output()
            .unwrap_or_else(|error| panic!("{} cannot be run: {error}", words[0]));
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{words:?}:\n{out}{err}");
        out
    }

    /// Makes the program `./main`.
    pub(super) fn compile(&self, compiler: &[&str], program: &str, library: &[&str]) {
        self.tool(
            &[
                compiler,
                &STRICT,
                &[program],
                library,
                &["-lm", "-o", "main"],
            ]
            .concat(),
        );
    }

    pub fn python(&self, program: &str) -> String {
        self.tool(&["python3", "-B", "-W", "error", "-c", program])
    }
}
