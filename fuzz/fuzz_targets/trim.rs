//! Whatever a CLAUDE.md holds, `trim` loses no word of it.
#![no_main]

use std::fs;
use std::sync::LazyLock;

use ctxplan::internals::trimmed_texts;
use libfuzzer_sys::fuzz_target;
use tempfile::TempDir;

/// Files that a section could be about.
const FILES: [&str; 6] = [
    "src/main.rs",
    "src/api/routes.py",
    "web/app.tsx",
    "tests/cart_test.go",
    "docs/guide.md",
    ".github/workflows/ci.yml",
];

static PROJECT: LazyLock<TempDir> = LazyLock::new(|| {
    let project = tempfile::tempdir().expect("a scratch folder");
    for file in FILES.map(|file| project.path().join(file)) {
        fs::create_dir_all(file.parent().expect("a folder")).expect("a scratch folder");
        fs::write(file, "").expect("a scratch file");
    }
    project
});

fuzz_target!(|text: &str| {
    fs::write(PROJECT.path().join("CLAUDE.md"), text).expect("a scratch file");
    let after = trimmed_texts(PROJECT.path()).expect("a plan").join("\n");
    if after.is_empty() {
        return;
    }
    // A link's path is rewritten, so `docs/../web` may lose a word.
    let words = text
        .lines()
        .filter(|line| !line.contains(".."))
        .flat_map(|line| line.split(|ch: char| !ch.is_alphanumeric()));
    for word in words {
        assert!(after.contains(word), "{word} is lost");
    }
});
