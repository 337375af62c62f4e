//! The fuzz targets. They are compiled into the library under `cfg(fuzzing)`, since they call its
//! private items. `docs/limits.md` says how to run them.

use std::io::{Cursor, Write};
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, io};

use rayon::ThreadPool;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::base::context::{Context, Limits};
use crate::base::diagnostic::{Diagnostic, Sources};
use crate::engine::job::Engine;
use crate::language::{Printed, Reporter, Session};
use crate::render::diagnostics::write_diagnostic;
use crate::render::plot;
use crate::render::tables::{write_json, write_text};
use crate::twins::{Random, engines, searches};

const RUNS: &[u8] = b"run,t,x,y,b,gear,kind\n1,0,1,0,0,P,up\n1,0.5,2,,1,D,up\n1,2,3,1,1,D,up\n\
    2,0,3,5,1,R,down\n2,1,-1,4,0,P,down\n3,0,0,1,0,D,up\n3,3,9,1,1,D,up\n4,7,2,2,1,P,down\n";
const SIGNALS: &str = "signal x, y: real\nsignal b: bool\nsignal gear: text\n";
const LOAD_RUNS: &str = "let runs = load(\"runs.csv\", id: \"run\", label: \"kind\")\n";

/// The options of `load`, or `table` to call that instead. Parquet takes the first eight.
const LAYOUTS: [&str; 12] = [
    "",
    "table",
    ", id: \"run\"",
    ", id: 1, time: 2, label: \"kind\"",
    ", id: [1, 3], time_scale: 1e-9",
    ", dt: 1 / 30",
    ", time: 1, layout: \"columns\"",
    ", id: 1, layout: \"rows\"",
    ", time: 1, time_format: \"%d/%m/%Y %H:%M\"",
    ", time: 1, header: 0, separator: \" \"",
    ", header: 2, skip: 1, decimal: \",\"",
    ", time: 1, missing: [\"-999\", \"x\"], encoding: \"latin1\"",
];

/// The options of `load` for a binary log.
const LOG_OPTIONS: [&str; 4] = ["", ", time: 1", ", dt: 1 / 30", ", repeats: \"spread\""];

/// In a workbook that is given as its parts, this comes before each one's name and a line break.
const PART_MARK: &[u8] = b"\n=part=";

/// How long an input may run before it is cancelled.
const PATIENCE: Duration = Duration::from_millis(500);

static TARGET: LazyLock<String> =
    LazyLock::new(|| env::var("STLC_FUZZ").expect("STLC_FUZZ names the target"));

/// Where scripts run.
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// One thread, with the stack that the command line gives it.
static THREAD: LazyLock<ThreadPool> = LazyLock::new(|| {
    let limits = Limits {
        threads: Some(1),
        ..Limits::default()
    };
    Context::new(limits).thread_pool().unwrap()
});

/// Renders everything, and keeps none of it.
struct Sink<'a>(&'a Context);

impl Reporter for Sink<'_> {
    fn result(&mut self, _: &str, printed: &Printed, _: f64) -> io::Result<()> {
        match printed {
            Printed::Nothing => {}
            Printed::Figure(figure) => _ = plot::draw(figure, 80, false),
            Printed::Single(table) | Printed::Table(table) => {
                write_json(self.0, &mut io::sink(), table, None)?;
                write_text(&mut io::sink(), table, 80)?;
            }
        }
        Ok(())
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic, sources: &Sources) {
        write_diagnostic(&mut io::sink(), diagnostic, sources, false).unwrap();
    }
}

/// Runs `first` and, if it works, each of the `rest`, in a folder that holds only `files`.
fn session(context: &Context, files: &[(&str, &[u8])], first: &str, rest: &[&str]) {
    let folder = FOLDER.path();
    for entry in fs::read_dir(folder).unwrap() {
        fs::remove_file(entry.unwrap().path()).unwrap();
    }
    for (name, bytes) in files {
        fs::write(folder.join(name), bytes).unwrap();
    }

    let mut session = Session::new(context.clone(), Engine::Interp);
    let mut sink = Sink(context);
    if session.run_in(folder, first, &mut sink).is_ok() {
        for text in rest {
            _ = session.run_in(folder, text, &mut sink);
        }
    }
}

fn script(context: &Context, input: &[u8]) {
    // With a space before each slash, no path can start at the root or climb out.
    let text = String::from_utf8_lossy(input)
        .replace('/', " /")
        .replace('\\', " ");

    let load = format!("{SIGNALS}{LOAD_RUNS}");
    session(context, &[("runs.csv", RUNS)], &load, &[&text]);
}

/// The first byte chooses how the rest is loaded.
fn table(context: &Context, input: &[u8], names: &[&str], layouts: &[&str]) {
    let Some((&choice, bytes)) = input.split_first() else {
        return;
    };
    let name = names[usize::from(choice / 32) % names.len()];
    let layout = layouts[usize::from(choice % 32) % layouts.len()];
    let files = [(name, bytes)];

    if layout == "table" {
        return session(context, &files, &format!("table(\"{name}\")"), &[]);
    }

    let load = format!("{SIGNALS}let runs = load(\"{name}\"{layout})");
    let queries = [
        "summary(runs)",
        "monitor(runs, G[0, 1] (x > deriv(y) or b))",
        "monitor(runs, F gear == \"D\")",
        "summary(merge(runs, runs))",
    ];
    session(context, &files, &load, &queries);
}

/// The first byte chooses how the rest is loaded. `summary` decodes every channel.
fn log(context: &Context, input: &[u8], name: &str) {
    let Some((&choice, bytes)) = input.split_first() else {
        return;
    };
    let options = LOG_OPTIONS[usize::from(choice) % LOG_OPTIONS.len()];
    let column = usize::from(choice) / LOG_OPTIONS.len() + 1;

    let load = format!(
        "signal x: real from {column}\nsignal word: text from {column}\n\
         let log = load(\"{name}\"{options})"
    );
    let queries = [
        "summary(log)",
        "monitor(log, G[0, 1] x > deriv(x))",
        "monitor(log, F word == \"run\")",
    ];
    session(context, &[(name, bytes)], &load, &queries);
}

/// A change to a packed part would only fail its checksum, so the parts are packed here.
fn workbook(context: &Context, input: &[u8]) {
    let layouts = [&LAYOUTS[..], &[", time: 1, sheet: 1"]].concat();
    let starts: Vec<usize> = memchr::memmem::find_iter(input, PART_MARK).collect();
    let Some(&first) = starts.first() else {
        return table(context, input, &["t.xls"], &layouts);
    };

    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let ends = starts[1..].iter().copied().chain([input.len()]);
    for (start, end) in starts.iter().zip(ends) {
        let mut lines = input[start + PART_MARK.len()..end].splitn(2, |byte| *byte == b'\n');
        let name = String::from_utf8_lossy(lines.next().unwrap_or_default());
        // A name that comes twice is refused.
        if archive.start_file(name, stored).is_ok() {
            _ = archive.write_all(lines.next().unwrap_or_default());
        }
    }

    if let Ok(packed) = archive.finish() {
        let input = [&input[..first.min(1)], packed.get_ref()].concat();
        table(context, &input, &["t.xlsx"], &layouts);
    }
}

fn surface(context: &Context, input: &[u8]) {
    let open = "let s = open(\"f.surface\")\ns";
    let queries = [
        "predict(s, points: 9)",
        "predict(s, at: [1, 2])",
        "save(s, \"g.surface\")",
    ];
    session(context, &[("f.surface", input)], open, &queries);
}

fn clusters(context: &Context, input: &[u8]) {
    let files = [("runs.csv", RUNS), ("f.clusters", input)];
    let open = format!("{SIGNALS}{LOAD_RUNS}let c = open(\"f.clusters\")\nc");
    let queries = [
        "labels(c)",
        "classify(c, runs)",
        "monitor(runs, formula(c, 0))",
        "representatives(c)",
        "contingency(c)",
        "overlaps(c)",
        "plot(c)",
        "save(c, \"g.clusters\")",
    ];
    session(context, &files, &open, &queries);
}

fn model(context: &Context, input: &[u8], name: &str) {
    let read = format!("model m from \"{name}\"");
    let query = "summary(simulate(m, runs: 2, duration: 1, max_events: 200))";
    session(context, &[(name, input)], &read, &[query]);
}

/// The first byte chooses between searches, long traces and deep formulas.
fn engine(input: &[u8]) {
    match input {
        [0..64, rest @ ..] => searches::agree(Random::guided(rest)),
        [64..128, rest @ ..] => engines::agree(Random::guided(rest), 3, 200, 3),
        _ => engines::agree(Random::guided(input), 4, 12, 6),
    }
}

fn target(context: &Context, input: &[u8]) {
    let text_names = ["t.csv", "t.csv", "t.tsv", "t.ts"];
    match TARGET.as_str() {
        "script" => script(context, input),
        "csv" => table(context, input, &text_names, &LAYOUTS),
        "parquet" => table(context, input, &["t.parquet"], &LAYOUTS[..8]),
        "workbook" => workbook(context, input),
        "mdf" | "ulog" | "mcap" | "mat" | "hdf5" | "tdms" => {
            log(context, input, &format!("t.{}", *TARGET))
        }
        "saved" if memchr::memmem::find(input, b"stlc-surface").is_some() => {
            surface(context, input)
        }
        "saved" => clusters(context, input),
        "prism" => model(context, input, "m.sm"),
        "biopepa" => model(context, input, "m.biopepa"),
        "sbml" => model(context, input, "m.xml"),
        "engine" => engine(input),
        other => panic!("there is no target {other}"),
    }
}

/// A script may ask for hours of work, so it is stopped as Ctrl-C would stop it. Work that does
/// not heed that is what the fuzzer reports as a timeout.
pub fn run(input: &[u8]) {
    let context = &Context::default();
    let (running, finished) = mpsc::channel::<()>();

    THREAD.in_place_scope(|scope| {
        scope.spawn(move |_| {
            target(context, input);
            drop(running);
        });
        while finished.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            context.cancel();
        }
    });
}
