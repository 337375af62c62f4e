//! The manual's code runs, and prints what the manual shows.
//!
//! A page's `stlc` blocks add up to one script. A block with a name, such as `csv runs.csv`, is a
//! file beside it, and a `text` block is part of what the script has printed so far. A `repl` block
//! is a dialogue to replay, and a `console` block is a shell command with the start of its output.

use std::fs;
use std::path::Path;

use crate::project::{Project, in_repository};

fn beside_the_examples() -> Project {
    let project = Project::new(&[]);
    for folder in [
        "examples",
        "examples/cruise",
        "examples/data",
        "examples/models",
    ] {
        fs::create_dir(project.path(folder)).unwrap();
        for entry in fs::read_dir(in_repository(folder))
            .unwrap()
            .flatten()
            .filter(|entry| entry.path().is_file())
        {
            fs::copy(entry.path(), project.path(folder).join(entry.file_name())).unwrap();
        }
    }
    project
}

/// Each fenced block's tag and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap())
}

/// Runs a shell command, whose output must start with the lines after it.
fn check_console(project: &Project, block: &str) {
    let (command, expected) = block.split_once('\n').unwrap_or((block, ""));
    let printed = project.shell(command.trim_start_matches("$ "));
    assert!(printed.starts_with(expected), "{command} prints\n{printed}");
}

fn check_dialogue(project: &Project, path: &Path, block: &str) {
    let (typed, answers): (Vec<&str>, Vec<&str>) =
        block.lines().partition(|line| line.starts_with("stlc> "));

    let outcome = project.stlc_with_input(&[], &typed.join("\n").replace("stlc> ", ""));
    let printed: Vec<&str> = outcome.out.lines().collect();
    assert_eq!(printed, answers, "{}: {}", path.display(), outcome.err);
}

fn check_blocks(path: &Path, page: &str) {
    let project = beside_the_examples();
    let mut script = String::new();
    let mut shown = Vec::new();
    let mut printed = String::new();

    for (tag, text) in blocks(page) {
        match tag.split_once(' ') {
            Some(("text", example)) => {
                printed += &project.stlc(&["run", example]).out;
                shown.push(text);
            }
            Some((_, name)) => project.write(name, text),
            None => match tag {
                "console" => check_console(&project, text),
                "repl" => check_dialogue(&project, path, text),
                "stlc" => script += &format!("{text}\n"),
                "text" => shown.push(text),
                _ => {}
            },
        }
    }

    let outcome = project.run(&script, &[]);
    assert_eq!(outcome.status, 0, "{}: {}", path.display(), outcome.err);
    printed += &outcome.out;

    for line in shown.into_iter().flat_map(str::lines) {
        let is_printed = printed
            .lines()
            .any(|each| each.trim_end() == line.trim_end());
        assert!(
            is_printed,
            "{} shows\n{line}\nbut prints\n{printed}",
            path.display()
        );
    }
}

fn check_links(path: &Path, page: &str) {
    let links = page
        .split("](")
        .skip(1)
        .filter_map(|rest| rest.split([')', '#']).next())
        .filter(|link| !link.contains("://"));

    for link in links {
        assert!(
            path.with_file_name(link).exists() || link.contains(' ') || link.is_empty(),
            "{} links to {link}",
            path.display()
        );
    }
}

#[test]
fn every_page_runs() {
    let pages = fs::read_dir(in_repository("docs"))
        .unwrap()
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"));

    for path in pages.chain([in_repository("README.md")]) {
        let page = fs::read_to_string(&path).unwrap();
        check_blocks(&path, &page);
        check_links(&path, &page);
    }
}

#[test]
fn the_tour_that_feeds_help_runs() {
    let project = beside_the_examples();
    project.write("attitude.csv", "t,x\n0,1\n1,2\n");
    project.write("outbreaks.csv", "large\n1\n0\n1\n");
    project.write("roads.csv", "from,to,length\n1,2,1.5\n2,3,1\n");
    project.write("setpoint.csv", "t,x_ref\n0.5,1\n1,2\n");
    let outcome = project.run(
        &fs::read_to_string(in_repository("docs/tour.stlc")).unwrap(),
        &[],
    );
    assert_eq!(outcome.status, 0, "{}", outcome.err);
}

#[test]
fn the_reference_is_what_stlc_doc_prints() {
    let written = fs::read_to_string(in_repository("docs/reference.md")).unwrap();
    assert!(
        Project::new(&[]).stlc(&["doc"]).out == written,
        "run `cargo run -- doc > docs/reference.md`"
    );
}
