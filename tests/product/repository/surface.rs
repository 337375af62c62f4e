//! Holds the product to `tests/surface.txt`, which has a line for each thing that users rely on.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::project::{Project, csv, in_repository};

const HEAD: &str = r#"signal x: real
signal gear: text
template peak(a, tau) = F[0, tau] x >= a
let runs = load("runs.csv", id: "run", label: "kind")
let points = project(runs, peak)
let kinds = cluster(points, gmm())
model decay(k = 1) {
    species A = 1
    A -> 0 @ k * A
}
let gone = F[0, 1] A == 0
let wide = decay(k in [0.1, 2])
let curve = smooth(wide, gone, points: 4)
"#;

const EPIDEMIC: &str = "model epidemic(harm = 0.18) {
    species S = 20, I = 10, D = 0
    action wait, treat
    I -> S @ if(treat, 2.5, 0.9) * I
    I -> D @ if(treat, harm, 0) * I
}
";

const QUERIES: &str = r#"1
G x > 0
runs
assert(1 < 2)
summary(runs)
monitor(runs, G x > 0)
monitor(runs, [G x > 0])
test(runs, G x > 0)
violations(runs, G x > 1)
points
project(runs, [peak as first, peak(a: 1) as second])
boundary(runs, peak)
domain(runs, peak)
tightest(runs, peak)
why(trace(runs, 0), G x > 0)
timeline(trace(runs, 0), x > 0)
kinds
cluster(runs, dtw(x, 2))
labels(kinds)
describe(kinds)
overlaps(split(kinds, 0, svm(nu: 0.4)))
representatives(kinds)
classify(kinds, runs)
contingency(kinds)
agreement(kinds)
discover(runs, x, k: 2, pool: peak)
learn(runs, x, pool: peak)
classify(learn(runs, x, pool: peak), runs)
predict(learn(runs, x, pool: peak), runs)
anomalies(runs, x)
moments(runs, x)
step_response(runs, x, 2)
samples(runs, signals: x)
join(points, runs)
group(monitor(runs, G x > 0), "pending")
associations(kinds, runs)
probability(decay, gone)
rare_probability(decay, gone)
histogram(probability(decay, gone))
histogram(runs, x)
wald_test(decay, gone, 0.1)
bayes_test(decay, gone, 0.1)
curve
predict(curve, at: 1)
optimize(wide, gone, evaluations: 3)
optimize(wide, gone, evaluations: 3, goal: "probability")
infer(wide, gone, simulate(decay, 1), points: 6)"#;

/// Annotations are left out, since they name private types.
const MEMBERS: &str = r#"
import inspect, f

instances = {f.Formula: f.points, f.Classifier: f.kinds}
for name, kind in vars(f).items():
    if name[0] == "_" or not inspect.isclass(kind):
        continue
    if issubclass(kind, tuple):
        print(f"{name}({', '.join(kind._fields)})")
        continue
    members = inspect.get_annotations(kind) | vars(instances.get(kind, kind)) | vars(kind)
    for member, value in members.items():
        if member[0] != "_" and inspect.isfunction(value):
            value.__annotations__ = {}
            print(f"{name}.{member}{inspect.signature(value)}")
        elif member[0] != "_":
            print(f"{name}.{member}")
"#;

fn project() -> Project {
    let cells = |run: usize, time: f64| {
        let (height, kind) = [(1.0, "low"), (5.0, "high")][run % 2];
        format!("{},D,{kind}", time * height + run as f64 / 100.0)
    };
    Project::new(&[(
        "runs.csv",
        &csv("x,gear,kind", 24, (0..3).map(f64::from), cells),
    )])
}

fn source(path: &str) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// The path to each leaf of some JSON.
fn keys(path: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Object(all) => all
            .iter()
            .flat_map(|(key, each)| keys(&format!("{path}.{key}"), each))
            .collect(),
        Value::Array(all) if all.iter().any(Value::is_object) => all
            .iter()
            .flat_map(|each| keys(&format!("{path}[]"), each))
            .collect(),
        _ => vec![path.into()],
    }
}

fn language() -> Vec<String> {
    let line = |line: &str| {
        let token = between(line, "#[token(\"", "\"").map(|text| format!("token {text}"));
        token.or_else(|| {
            Some(format!(
                "statement {}",
                between(line, "(\"", "\", Keyword::")?
            ))
        })
    };
    source("src/language/syntax/token.rs")
        .lines()
        .filter_map(line)
        .collect()
}

/// Built-ins and library templates, from the reference that their declarations make.
fn library(project: &Project) -> Vec<String> {
    let (mut lines, mut section, mut head) = (Vec::new(), "", String::new());
    let reference = project.stlc(&["doc"]).out;
    for line in reference.lines() {
        section = line.strip_prefix("## ").unwrap_or(section);
        if let Some((name, arguments)) =
            between(line, "### `", ")`").and_then(|it| it.split_once('('))
        {
            let (optional, required): (Vec<_>, Vec<_>) =
                arguments.split(", ").partition(|each| each.contains(':'));
            head = format!("built-in {name}({})", required.join(", "));
            lines.push(head.clone());
            lines.extend(optional.iter().map(|argument| format!("{head} {argument}")));
        } else if let Some(name) = between(line, "`", "` is `\"").filter(|it| !it.contains(' ')) {
            let choices = line.split('"').skip(1).step_by(2);
            lines.extend(choices.map(|choice| format!("{head} {name} may be \"{choice}\"")));
        } else if let Some(template) = between(line, "template ", " =") {
            lines.push(format!("template {section} {template}"));
        }
    }
    lines
}

fn commands(project: &Project) -> Vec<String> {
    let help = |command: &str| {
        project
            .stlc(&Vec::from_iter(command.split(' ').skip(1).chain(["-h"])))
            .out
    };
    let first = help("stlc");
    let names = between(&first, "Commands:\n", "\n\n").unwrap().lines();
    let names = names
        .filter_map(|line| line.split_whitespace().next())
        .filter(|it| *it != "help");
    let mut lines = Vec::new();
    for command in ["stlc".into()]
        .into_iter()
        .chain(names.map(|name| format!("stlc {name}")))
    {
        let help = help(&command);
        lines.push(format!(
            "command {}",
            between(&help, "Usage: ", "\n").unwrap()
        ));
        for line in help
            .lines()
            .map(str::trim)
            .filter(|line| line.starts_with(['-', '<']))
        {
            let flag = line.split("  ").next().unwrap();
            // A default of several words is a description, which may be reworded.
            let default = between(line, "[default: ", "]").filter(|it| !it.contains(' '));
            let default = default.map_or(String::new(), |value| format!(" = {value}"));
            lines.push(format!("flag {command} {flag}{default}"));
            let choices = between(line, "[possible values: ", "]").into_iter();
            let choices = choices.flat_map(|all| all.split(", "));
            lines.extend(choices.map(|choice| format!("flag {command} {flag} may be {choice}")));
        }
    }
    let overview = project.stlc_with_input(&[], ":help").out;
    let typed = overview
        .lines()
        .filter_map(|line| between(line, "  :", "  "));
    lines.extend(typed.map(|command| format!("repl :{command}")));
    for (outcome, script) in [
        ("success", "1"),
        ("a failed assert", "assert(2 < 1)"),
        ("an error", "("),
    ] {
        lines.push(format!(
            "status of {outcome}: {}",
            project.run(script, &[]).status
        ));
    }
    lines
}

fn results(project: &Project) -> Vec<String> {
    let outcome = project.run(&format!("{HEAD}{QUERIES}"), &["--json"]);
    assert_eq!(
        outcome.out.lines().count(),
        QUERIES.lines().count(),
        "{}",
        outcome.err
    );
    let of_line = |path: String, line: &str| keys(&path, &serde_json::from_str(line).unwrap());
    let printed = QUERIES.lines().zip(outcome.out.lines());
    let mut lines: Vec<_> = printed
        .flat_map(|(query, line)| of_line(format!("json {query} "), line))
        .collect();
    // Every line has the time, so one query stands for all.
    lines.retain(|line| !line.ends_with(" .seconds") || line.starts_with("json 1 "));

    let explored = project.stlc(&["explore", "runs.csv", "--json"]).out;
    let first = of_line("json explore ".into(), explored.lines().next().unwrap());
    // The rest is as for the queries of its script.
    lines.extend(first.into_iter().filter(|key| key.contains(" .guesses")));

    project.write("w.stlc", "signal x: real\nlet low = G x < 1\nexport low");
    let watch = project.stlc_with_input(&["watch", "w.stlc", "--json"], "t,x\n0,0\n1,2\n2,0\n");
    for line in watch.out.lines() {
        let event = between(line, "\"event\":", ",").unwrap();
        lines.extend(of_line(format!("json watch {} ", event.trim()), line));
    }
    lines.push(format!("status of a violation in watch: {}", watch.status));
    lines
}

/// What `stlc test` prints, which is also a stored format. It reads the fixture of every version so far.
fn campaigns(project: &Project) -> Vec<String> {
    let script = "signal x: real\ntest(load(\"runs.csv\", id: \"run\"), G x < 5)";
    project.write("t.stlc", script);
    let outcome = project.stlc(&["test", "t.stlc", "--json"]);
    let report: Value = serde_json::from_str(&outcome.out).unwrap();

    let mut lines = vec![format!("status of a failure in test: {}", outcome.status)];
    for version in 1..=report["version"].as_u64().unwrap() {
        let fixture = source(&format!("tests/fixtures/version{version}_test.json"));
        project.write("baseline.json", &fixture);
        let compared = project.stlc(&["test", "t.stlc", "--json", "--baseline", "baseline.json"]);

        lines.push(format!(
            "stored test is {} version {version}",
            report["format"]
        ));
        lines.extend(keys(
            "json test ",
            &serde_json::from_str(&compared.out).unwrap(),
        ));
    }
    lines
}

fn exports(project: &Project) -> Vec<String> {
    let more = "template odd(a) = final(x) == a and gear == \"D\"\nexport points, kinds, odd";
    project.write("f.stlc", &format!("{HEAD}{more}"));
    let outcome = project.stlc(&["build", "f.stlc", "--out", "out"]);
    assert_eq!(outcome.status, 0, "{}", outcome.err);
    let files = fs::read_dir(project.path("out")).unwrap().flatten();
    let mut lines = Vec::from_iter(files.map(|it| format!("file {}", it.file_name().display())));
    lines.sort();

    let header = project.read("out/f.h");
    lines.push(format!(
        "c STLC_ABI_VERSION {}",
        between(&header, "#define STLC_ABI_VERSION ", "\n").unwrap()
    ));
    let code: String = header
        .split("/*")
        .map(|it| it.split_once("*/").map_or(it, |it| it.1))
        .collect();
    let code = Vec::from_iter(
        code.lines()
            .filter(|line| !line.starts_with(['#', '}']) || line.ends_with(';')),
    );
    let code = one_line(&code.join(" ").replace("extern \"C\" {", ""));
    let mut rest = code.as_str();
    while let Some(end) = rest.find([';', '{']) {
        let (head, body) = (
            rest[..end].trim(),
            between(rest, "{", "}").unwrap_or_default().trim(),
        );
        let next = match &rest[end..=end] {
            ";" => ";",
            _ if head.starts_with("static") => "; }",
            _ => "}",
        };
        if head == "enum" {
            lines.extend(body.split(',').map(|member| format!("c {}", member.trim())));
        } else if head.starts_with("typedef") {
            lines.push(format!("c {head} {{ {body} }}"));
        } else if head.contains('(') {
            lines.push(format!("c {head}"));
        }
        rest = rest.split_once(next).unwrap().1;
    }
    lines.extend(keys(
        "manifest ",
        &serde_json::from_str(&project.read("out/f.json")).unwrap(),
    ));
    lines
}

/// The classes of the Python module that `stlc build` wrote.
fn module(project: &Project) -> Vec<String> {
    project.write("out/members.py", MEMBERS);
    project
        .shell("python3 out/members.py")
        .lines()
        .map(|line| format!("module {line}"))
        .collect()
}

/// Also opens the fixture of every version so far.
fn stored(project: &Project) -> Vec<String> {
    let mut lines = Vec::new();
    let best = "policy(epidemic, F[0, 4] (I == 0 and D < 2), runs: 400)";
    for (value, ending) in [
        ("kinds", "clusters"),
        ("curve", "surface"),
        (best, "policy"),
    ] {
        let script = format!("{HEAD}{EPIDEMIC}save({value}, \"f.{ending}\")");
        project.results_with(&script, &[]);
        let saved: Value = serde_json::from_str(&project.read(&format!("f.{ending}"))).unwrap();
        for version in 1..=saved["version"].as_u64().unwrap() {
            let fixture = format!("version{version}.{ending}");
            project.write(&fixture, &source(&format!("tests/fixtures/{fixture}")));
            project.results_with(&format!("{EPIDEMIC}open(\"{fixture}\")"), &[]);
            lines.push(format!(
                "stored .{ending} is {} version {version}",
                saved["format"]
            ));
        }
        lines.extend(keys(&format!("stored .{ending} "), &saved));
    }
    lines
}

/// What `lib.rs` exports, and all that is `pub` in the folder of the API.
fn rust() -> Vec<String> {
    let root = source("src/lib.rs");
    let mut lines = Vec::new();

    let names = between(&root, "pub use frontends::api::{", "}").unwrap();
    let names = Vec::from_iter(names.split_whitespace().map(|it| it.trim_end_matches(',')));
    lines.extend(names.iter().map(|name| format!("use stlc::{name}")));

    let functions = root.lines().filter(|line| line.starts_with("pub fn"));
    lines.extend(functions.map(|line| between(line, "pub ", " {").unwrap().into()));

    let pattern = in_repository("src/frontends/api/*.rs");
    for file in glob::glob(pattern.to_str().unwrap()).unwrap().flatten() {
        lines.extend(rust_items(&fs::read_to_string(file).unwrap(), &names));
    }
    lines.iter().map(|line| format!("rust {line}")).collect()
}

/// It counts on rustfmt's layout: an item starts in the first column, and its members in the fifth.
fn rust_items(code: &str, public_names: &[&str]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut owner = String::new();
    let mut derived = Vec::new();
    let mut rest = code;

    while let Some((line, next)) = rest.split_once('\n') {
        if let Some(traits) = between(line, "#[derive(", ")]") {
            derived.extend(traits.split(", "));
        } else if line.starts_with(char::is_alphabetic) {
            owner = line.trim_end_matches(" {").into();
            let traits = std::mem::take(&mut derived);

            let name = item_name(&owner);
            if public_names.contains(&name) {
                lines.extend(traits.iter().map(|each| format!("impl {each} for {name}")));
                if owner.contains(" for ") || owner.starts_with("pub type") {
                    lines.push(owner.replace("fmt::", "").replace("ops::", ""));
                }
            }
        } else if line.starts_with("    pub ") {
            lines.push(format!("{}::{}", item_name(&owner), member(rest)));
        } else if owner.starts_with("pub enum") && line.ends_with(',') && !line.contains("//") {
            lines.push(format!("{}::{}", item_name(&owner), member(line)));
        }

        if let Some(name) = between(line, "arithmetic!(", ",").filter(|it| !it.starts_with('$')) {
            lines.push(format!("impl {name}<impl Into<Term>> for Term and &Term"));
        }
        rest = next;
    }
    lines
}

/// The type that the first line of an item declares, or implements something for.
fn item_name(head: &str) -> &str {
    let is_impl = head.starts_with("impl");
    let mut words = head.split(' ');
    let word = if is_impl {
        words.next_back()
    } else {
        words.nth(2)
    };

    let word = word.unwrap_or_default().trim_start_matches('&');
    word.split(['<', '(', ';']).next().unwrap()
}

/// The function's signature, the field or the variant that some code starts with.
fn member(code: &str) -> String {
    let code = code.trim_start().trim_start_matches("pub ");
    let text = match code.strip_prefix("fn ") {
        Some(function) => function.split('{').next(),
        None => code.lines().next(),
    };

    // Neither the breaks between lines nor a `mut` binding is any concern of a caller.
    one_line(text.unwrap())
        .replace("( ", "(")
        .replace(", )", ")")
        .replace("(mut self", "(self")
        .trim_end_matches(',')
        .into()
}

#[test]
fn the_public_surface_is_as_listed() {
    let project = project();
    let mut lines = language();
    lines.extend(
        [
            library, commands, results, campaigns, exports, module, stored,
        ]
        .iter()
        .flat_map(|part| part(&project)),
    );
    lines.extend(rust());

    let mut found = BTreeSet::new();
    lines.retain(|line| found.insert(line.clone()));

    let list = source("tests/surface.txt");
    let listed = Vec::from_iter(
        list.lines()
            .filter(|it| !it.is_empty() && !it.starts_with('#')),
    );
    let gone = Vec::from_iter(listed.iter().copied().filter(|line| !found.contains(*line)));
    assert!(
        gone.is_empty(),
        "stlc no longer has these lines of tests/surface.txt. Removing or changing a line breaks \
         users, so mend the product and not the list:\n{}",
        gone.join("\n")
    );
    lines.retain(|line| !listed.contains(&line.as_str()));
    assert!(
        lines.is_empty(),
        "These are new. Add them to tests/surface.txt if they are to stay for good. A new token or \
         default can break scripts too:\n{}\n",
        lines.join("\n")
    );
}
