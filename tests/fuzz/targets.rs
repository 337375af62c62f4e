//! The fuzz targets. They are compiled into the library under `cfg(fuzzing)`, since it has no
//! public items to call. `docs/limits.md` says how to run them.

use std::cell::RefCell;
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use crate::base::diagnostic::{Diagnostic, Sources};
use crate::base::progress;
use crate::base::table::Table;
use crate::engine::job::Engine;
use crate::language::session::{Reporter, Session};
use crate::render::plot;
use crate::render::report;
use crate::twins::{Random, engines, searches};

const RUNS: &str = "run,t,x,y,b,gear,kind\n1,0,1,0,0,P,up\n1,0.5,2,,1,D,up\n1,2,3,1,1,D,up\n\
    2,0,3,5,1,R,down\n2,1,-1,4,0,P,down\n3,0,0,1,0,D,up\n3,3,9,1,1,D,up\n4,7,2,2,1,P,down\n";
const SIGNALS: &str = "signal x, y: real\nsignal b: bool\nsignal gear: text\n";

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("STLC_FUZZ").expect("STLC_FUZZ names the target"));

/// The folder that scripts run in, and one thread with the stack that the command line gives it.
static PLACE: LazyLock<(tempfile::TempDir, rayon::ThreadPool)> = LazyLock::new(|| {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .stack_size(64 << 20)
        .build();
    (tempfile::tempdir().unwrap(), pool.unwrap())
});

/// Renders everything, and keeps none of it.
struct Sink;

impl Reporter for Sink {
    fn result(&mut self, _: &str, table: &Table, _: f64) -> std::io::Result<()> {
        plot::Figure::of_table(table)
            .iter()
            .for_each(|figure| drop(plot::draw(figure, 80, false)));
        report::write_json(&mut std::io::sink(), table, None)?;
        match table.columns.is_empty() {
            true => Ok(()),
            false => report::write_text(&mut std::io::sink(), table, 80),
        }
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic, sources: &Sources) {
        report::write_diagnostic(&mut std::io::sink(), diagnostic, sources, false).unwrap();
    }

    fn busy(&mut self, _: bool) {}

    fn progress(&mut self, _: usize, _: usize) {}
}

/// Runs `first` and, if it works, each of the `rest`, in a folder that holds only `files`.
fn session(files: &[(&str, &[u8])], first: &str, rest: &[&str]) {
    for entry in std::fs::read_dir(PLACE.0.path()).unwrap() {
        std::fs::remove_file(entry.unwrap().path()).unwrap();
    }
    let home = std::env::current_dir().unwrap();
    std::env::set_current_dir(PLACE.0.path()).unwrap();
    files
        .iter()
        .for_each(|(name, bytes)| std::fs::write(name, bytes).unwrap());
    let (mut session, sink) = (Session::new(Engine::Interp), RefCell::new(Sink));
    if session.run_text(first, false, &sink).is_ok() {
        rest.iter()
            .for_each(|text| _ = session.run_text(text, false, &sink));
    }
    std::env::set_current_dir(home).unwrap();
}

/// The first byte chooses how the rest is loaded.
fn table(input: &[u8], names: &[&str], options: &[&str]) {
    let Some((&choice, bytes)) = input.split_first() else {
        return;
    };
    let choice = usize::from(choice);
    let (name, options) = (
        names[choice / 32 % names.len()],
        options[choice % 32 % options.len()],
    );
    let files = [(name, bytes)];
    let queries = [
        "summary(runs)",
        "monitor(runs, G[0, 1] (x > deriv(y) or b))",
        "monitor(runs, F gear == \"D\")",
        "summary(merge(runs, runs))",
    ];
    match options {
        "table" => session(&files, &format!("table(\"{name}\")"), &[]),
        _ => session(
            &files,
            &format!("{SIGNALS}let runs = load(\"{name}\"{options})"),
            &queries,
        ),
    }
}

fn target(input: &[u8]) {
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
    let runs = ("runs.csv", RUNS.as_bytes());
    let load = format!("{SIGNALS}let runs = load(\"runs.csv\", id: \"run\", label: \"kind\")");
    let model = |name: &str| {
        let first = format!("model m from \"{name}\"");
        session(
            &[(name, input)],
            &first,
            &["summary(simulate(m, runs: 2, duration: 1, max_events: 200))"],
        );
    };
    match TARGET.as_str() {
        "script" => {
            // With a space before each slash, no path can start at the root or climb out.
            let text = String::from_utf8_lossy(input)
                .replace('/', " /")
                .replace('\\', " ");
            session(&[runs], &load, &[&text]);
        }
        "csv" => table(input, &["t.csv", "t.csv", "t.tsv", "t.ts"], &LAYOUTS),
        "parquet" => table(input, &["t.parquet"], &LAYOUTS[..8]),
        "saved" if input.windows(12).any(|text| text == b"stlc-surface") => session(
            &[("f.surface", input)],
            "let s = open(\"f.surface\")\ns",
            &[
                "predict(s, points: 9)",
                "predict(s, at: [1, 2])",
                "save(s, \"g.surface\")",
            ],
        ),
        "saved" => session(
            &[runs, ("f.clusters", input)],
            &format!("{load}\nlet c = open(\"f.clusters\")\nc"),
            &[
                "labels(c)",
                "classify(c, runs)",
                "monitor(runs, formula(c, 0))",
                "representatives(c)",
                "contingency(c)",
                "overlaps(c)",
                "plot(c)",
                "save(c, \"g.clusters\")",
            ],
        ),
        "prism" => model("m.sm"),
        "biopepa" => model("m.biopepa"),
        "engine" => match input {
            [0..64, rest @ ..] => searches::agree(Random::guided(rest)),
            [64..128, rest @ ..] => engines::agree(Random::guided(rest), 3, 200, 3),
            _ => engines::agree(Random::guided(input), 4, 12, 6),
        },
        other => panic!("there is no target {other}"),
    }
}

/// A script may ask for hours of work, so it is stopped as Ctrl-C would stop it. Work that does
/// not heed that is what the fuzzer reports as a timeout.
pub fn run(input: &[u8]) {
    let (done, waiting) = mpsc::channel();
    PLACE.1.in_place_scope(|scope| {
        scope.spawn(move |_| {
            target(input);
            drop::<mpsc::Sender<()>>(done);
        });
        let patience = Duration::from_millis(500);
        while waiting.recv_timeout(patience) == Err(mpsc::RecvTimeoutError::Timeout) {
            if *TARGET != "engine" {
                progress::cancel();
            }
        }
    });
}
