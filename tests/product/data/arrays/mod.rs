//! MAT, HDF5, TDMS and workbook files. The scripts beside the fixtures wrote them.

mod damage;
mod hdf5;
mod mat;
mod tdms;
mod workbooks;

use std::fs;

use stlc::{Session, Table};

use crate::project::{Project, in_repository};

/// A file, or a changed copy of one, with the options to load it by.
struct Fixture {
    project: Project,
    name: String,
    options: String,
}

fn bytes_of(name: &str) -> Vec<u8> {
    fs::read(in_repository("tests/fixtures/arrays").join(name)).unwrap()
}

fn fixture(name: &str) -> Fixture {
    Fixture::holding(name, &bytes_of(name))
}

fn without_last(name: &str, count: usize) -> Fixture {
    let bytes = bytes_of(name);
    Fixture::holding(name, &bytes[..bytes.len() - count])
}

struct Ran {
    table: Table,
    warnings: String,
}

impl Fixture {
    fn holding(name: &str, bytes: &[u8]) -> Self {
        let project = Project::new(&[]);
        fs::write(project.path(name), bytes).unwrap();
        Self {
            project,
            name: name.into(),
            options: String::new(),
        }
    }

    fn with(self, options: &str) -> Self {
        let options = format!(", {options}");
        Self { options, ..self }
    }

    /// The last result of a script, in which the file is `log`. An error gives its report.
    fn run(&self, script: &str) -> Result<Ran, String> {
        let load = format!("let log = load({:?}{})", self.name, self.options);
        self.project.write("s.stlc", &format!("{load}\n{script}"));

        let mut session = Session::new().unwrap();
        let tables = session.run_file(self.project.path("s.stlc"));
        let mut tables = tables.map_err(|error| error.report().to_owned())?;
        Ok(Ran {
            table: tables.pop().unwrap(),
            warnings: session.take_warnings().concat(),
        })
    }

    /// `time:value` wherever a formula's robustness changes, from where it is first known.
    fn changes(&self, declaration: &str, formula: &str) -> Result<String, String> {
        let ran = self.run(&format!("signal {declaration}\ntimeline(log, {formula})"))?;
        let times = ran.table.numbers("start").unwrap();
        let values = ran.table.numbers("robustness").unwrap();

        let changes = times.iter().zip(values);
        let known = changes.filter(|(_, value)| value.is_finite());
        let shown = known.map(|(time, value)| format!("{time}:{}", value + 0.0));
        Ok(shown.collect::<Vec<_>>().join(" "))
    }

    fn held(&self, channel: &str) -> Result<String, String> {
        self.changes(&format!("x: held from {channel:?}"), "x > 0")
    }

    #[track_caller]
    fn samples(&self, channel: &str) -> String {
        self.held(channel).unwrap_or_else(|error| panic!("{error}"))
    }

    /// 1 where a channel of words has this one, and 0 where it has another.
    #[track_caller]
    fn is_word(&self, channel: &str, word: &str) -> String {
        let formula = format!("if(x == {word:?}, 1, 0) > 0");
        let changes = self.changes(&format!("x: text from {channel:?}"), &formula);
        changes.unwrap_or_else(|error| panic!("{error}"))
    }

    #[track_caller]
    fn refusal(&self, channel: &str) -> String {
        self.held(channel).unwrap_err()
    }

    /// Each channel's name, with its type and its unit.
    fn listed(&self) -> Vec<String> {
        let table = self.run("summary(log)").unwrap().table;
        let [names, types, units] = ["column", "type", "unit"].map(|it| table.texts(it).unwrap());
        let rows = (0..table.len()).map(|row| [names[row], types[row], units[row]].join(" "));
        rows.map(|row| row.trim_end().into()).collect()
    }

    fn warnings(&self) -> String {
        self.run("log").unwrap().warnings
    }
}
