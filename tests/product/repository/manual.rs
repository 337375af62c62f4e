//! The manual's code runs, and prints what the manual shows.
//!
//! A page's `stlc` blocks add up to one script. A block with a name, such as `csv runs.csv`, is a
//! file beside it, and a `text` block is part of what the script has printed so far. A `repl` block
//! is a dialogue to replay, and a `console` block is a shell command with the start of its output.

use std::fs;
use std::path::{Path, PathBuf};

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

/// What follows the `#` in a link to a heading, as GitHub writes it.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase();
    words
        .replace(' ', "-")
        .replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
}

fn check_links(path: &Path, page: &str) {
    let links = page
        .split("](")
        .skip(1)
        .filter_map(|rest| rest.split(')').next())
        .filter(|link| !link.contains("://") && !link.contains(' '));

    for link in links {
        let (file, section) = link.split_once('#').unwrap_or((link, ""));
        let target = match file {
            "" => path.to_owned(),
            _ => path.with_file_name(file),
        };
        assert!(target.exists(), "{} links to {link}", path.display());

        if !section.is_empty() {
            let text = fs::read_to_string(target).unwrap();
            let mut headings = text.lines().filter(|line| line.starts_with('#'));
            let is_found = headings.any(|heading| anchor(heading) == section);
            assert!(is_found, "{} links to {link}", path.display());
        }
    }
}

fn pages() -> impl Iterator<Item = PathBuf> {
    fs::read_dir(in_repository("docs"))
        .unwrap()
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
}

#[test]
fn every_page_runs() {
    for path in pages().chain([in_repository("README.md")]) {
        check_blocks(&path, &fs::read_to_string(&path).unwrap());
    }
}

#[test]
fn every_link_leads_to_its_file_and_heading() {
    for path in pages().chain(["README.md", "CHANGELOG.md"].map(in_repository)) {
        check_links(&path, &fs::read_to_string(&path).unwrap());
    }
}

#[test]
fn the_map_lists_every_page() {
    let map = fs::read_to_string(in_repository("docs/README.md")).unwrap();
    for path in pages().filter(|path| !path.ends_with("README.md")) {
        let name = path.file_name().unwrap().display();
        assert!(map.contains(&format!("]({name})")), "{name} is not listed");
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
