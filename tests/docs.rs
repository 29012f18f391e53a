//! The manual is true: its examples are what the commands print, and its links lead somewhere. With
//! `UPDATE_DOCS=1`, the examples are written again.
#![allow(
    clippy::unwrap_used,
    reason = "a test that can't read a page should stop there"
)]

#[path = "support/mod.rs"]
pub mod support;

use std::path::{Path, PathBuf};
use std::{env, fs};

use ignore::WalkBuilder;
use regex::{Captures, Regex};
use support::Machine;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// An example of the demo project. The comment has the arguments that the reader needs none of.
const EXAMPLE: &str = r"(?s)(<!-- demo:([^\n]*)-->\n```console\n\$ ctxplan([^\n]*)\n).*?```\n";

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap();
    let mut pages: Vec<_> = docs.map(|entry| entry.unwrap().path()).collect();
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.extend(["README.md", "CONTRIBUTING.md"].map(|name| Path::new(ROOT).join(name)));
    pages
}

fn read(page: &Path) -> String {
    fs::read_to_string(page).unwrap().replace("\r\n", "\n")
}

/// A machine with a copy of the demo project in `~/demo`, so that no example shows this checkout.
fn demo() -> Machine {
    let machine = Machine::with(&[]).cd("~/demo/.git").cd("~/demo");
    let source = Path::new(ROOT).join("testdata").join("demo");
    for entry in WalkBuilder::new(&source).standard_filters(false).build() {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let name = path.strip_prefix(&source).unwrap().display();
            machine.write(&format!("~/demo/{name}"), fs::read(&path).unwrap());
        }
    }
    machine
}

fn output(machine: &Machine, dir: &Path, arguments: &str) -> String {
    let output = machine
        .command()
        .current_dir(dir)
        .args(shlex::split(arguments).unwrap())
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{arguments}");
    let text = String::from_utf8(output.stdout).unwrap();
    text.replace(machine.cwd.to_str().unwrap(), "~/demo")
}

/// Whether two outputs have the same words and nearly the same figures. The paths of files count as
/// tokens, so the figures depend a little on where the project lies.
fn agree(saved: &str, fresh: &str) -> bool {
    const PATH_TOKENS: f64 = 50.0;
    let figure = Regex::new(r"\d+(?:,\d{3})*").unwrap();
    let [saved_figures, fresh_figures] = [saved, fresh].map(|text| {
        let figures = figure
            .find_iter(text)
            .map(|it| it.as_str().replace(',', ""));
        figures.map(|it| it.parse().unwrap()).collect::<Vec<f64>>()
    });
    let is_near = |(one, other): (&f64, &f64)| {
        one == other || (*one > PATH_TOKENS && (one - other).abs() <= PATH_TOKENS + one / 100.0)
    };
    letters(saved) == letters(fresh)
        && saved_figures.len() == fresh_figures.len()
        && saved_figures.iter().zip(&fresh_figures).all(is_near)
}

fn letters(text: &str) -> String {
    text.replace(|ch: char| !ch.is_alphabetic(), "")
}

#[test]
fn each_example_is_what_its_command_prints() {
    let example = Regex::new(EXAMPLE).unwrap();
    let demo = demo();
    for page in pages() {
        let saved = read(&page);
        let fresh = example.replace_all(&saved, |found: &Captures| {
            let printed = output(
                &demo,
                &demo.cwd,
                &format!("-C . {} {}", &found[3], &found[2]),
            );
            format!("{}{printed}```\n", &found[1])
        });
        if env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&page, fresh.as_bytes()).unwrap();
        } else {
            assert!(
                agree(&saved, &fresh),
                "{} is out of date; run this test with UPDATE_DOCS=1",
                page.display()
            );
        }
    }
}

#[test]
fn the_readme_shows_the_output_of_its_demo_command() {
    let readme = read(&Path::new(ROOT).join("README.md"));
    let command = readme
        .lines()
        .find_map(|line| line.trim().strip_prefix("cargo run -q -- "))
        .unwrap();
    let printed = output(&Machine::with(&[]), Path::new(ROOT), command);
    let example = Regex::new(EXAMPLE).unwrap();
    let mut examples = example.captures_iter(&readme);
    assert!(
        examples.any(|found| agree(&found[0][found[1].len()..], &printed)),
        "{printed}"
    );
}

#[test]
fn the_readme_quotes_a_real_briefing() {
    let readme = read(&Path::new(ROOT).join("README.md"));
    let excerpt = Regex::new(r"(?s)<!-- excerpt:([^\n]*)-->\n```text\n(.*?)```").unwrap();
    let found = excerpt.captures(&readme).unwrap();
    let demo = demo();
    let printed = output(&demo, &demo.cwd, &format!("-C . {}", &found[1]));
    for part in found[2].split("…\n") {
        assert!(printed.contains(part), "{part}");
    }
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    for page in pages() {
        for found in link.captures_iter(&read(&page)) {
            let target = match &found[1] {
                "" => page.clone(),
                path => page.parent().unwrap().join(path),
            };
            let place = format!("{} in {}", &found[0], page.display());
            assert!(target.exists(), "{place}");
            if let Some(anchor) = found.get(2) {
                let text = read(&target);
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                let is_meant =
                    |heading| letters(heading).to_lowercase() == letters(anchor.as_str());
                assert!(headings.any(is_meant), "{place}");
            }
        }
    }
}
