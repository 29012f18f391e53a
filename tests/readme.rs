//! The README's first screen is true: its command runs, and its picture is what that command
//! prints.

#[path = "support/mod.rs"]
pub mod support;

use std::{env, fs};

use support::Machine;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_picture_is_the_output_of_the_demo_command() {
    let readme = fs::read_to_string(format!("{ROOT}/README.md")).unwrap();
    let command = readme
        .lines()
        .find_map(|line| line.trim().strip_prefix("cargo run -q -- "))
        .unwrap();
    let mut run = Machine::with(&[]).command();
    let output = run
        .current_dir(ROOT)
        .env("CLICOLOR_FORCE", "1")
        .args(shlex::split(command).unwrap())
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let picture = anstyle_svg::Term::new().render_svg(&String::from_utf8(output.stdout).unwrap());
    let path = format!("{ROOT}/docs/demo.svg");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &picture).unwrap();
    }
    let saved = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(
        wording(&saved) == wording(&picture),
        "docs/demo.svg is out of date; run this test with UPDATE_DOCS=1"
    );
}

/// The paths of files count as tokens, so the figures depend a little on where the checkout lies.
fn wording(picture: &str) -> String {
    picture.replace(
        |letter: char| letter.is_ascii_digit() || letter == ',' || letter.is_whitespace(),
        "",
    )
}
