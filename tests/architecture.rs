//! The shape of `src/`, as `docs/architecture.md` gives it.

#![allow(
    clippy::unwrap_used,
    reason = "a test that can't set itself up should stop there"
)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

/// The code of each module, by its path from `src/`, such as `transcript/replay/tools`.
fn modules() -> BTreeMap<String, String> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let comment = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let mut modules = BTreeMap::new();
    for entry in ignore::Walk::new(&src).map(Result::unwrap) {
        let path = entry.path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let name = path
                .strip_prefix(&src)
                .unwrap()
                .with_extension("")
                .to_string_lossy()
                .replace('\\', "/");
            let code = comment
                .replace_all(&fs::read_to_string(path).unwrap(), "")
                .into_owned();
            modules.insert(name.trim_end_matches("/mod").to_owned(), code);
        }
    }
    modules.retain(|name, _| name != "lib" && name != "main");
    modules
}

/// The layers in the order of the page's table, lowest first.
fn layers() -> Vec<String> {
    let row = Regex::new(r"(?m)^\| `([a-z]+)` +\|").unwrap();
    row.captures_iter(include_str!("../docs/architecture.md"))
        .map(|row| row[1].to_owned())
        .collect()
}

fn layer_of(module: &str) -> &str {
    module.split('/').next().unwrap()
}

/// The paths that a module's code names through `crate::` or `super::`, from `src/`.
fn imports(module: &str, code: &str) -> Vec<String> {
    let path = Regex::new(r"\b(crate|super)((?:::\w+)*)(?:::\{([^}]*)\})?").unwrap();
    let code = code.split("\nmod tests {").next().unwrap();
    let mut found = Vec::new();
    for named in path.captures_iter(code) {
        let parent = module.rsplit_once('/').map_or("", |(parent, _)| parent);
        let base = if &named[1] == "super" { parent } else { "" };
        // Without this, `pub(crate)` would count.
        if named[2].is_empty() && named.get(3).is_none() {
            continue;
        }
        for leaf in named
            .get(3)
            .map_or("", |group| group.as_str())
            .trim_end_matches([',', ' ', '\n'])
            .split(',')
        {
            let whole = format!("{base}{}/{}", &named[2], leaf.trim()).replace("::", "/");
            found.push(whole.trim_matches('/').to_owned());
        }
    }
    found
}

#[test]
fn the_page_lists_every_layer() {
    let modules = modules();
    let in_src: BTreeSet<_> = modules
        .keys()
        .map(|module| layer_of(module).to_owned())
        .collect();
    assert_eq!(BTreeSet::from_iter(layers()), in_src);
}

#[test]
fn a_layer_imports_only_from_those_before_it() {
    let layers = layers();
    let rank = |module: &str| {
        layers
            .iter()
            .position(|layer| layer == layer_of(module))
            .unwrap()
    };
    let mut count = 0;
    for (module, code) in modules() {
        for import in imports(&module, &code) {
            assert!(rank(&import) <= rank(&module), "{module} imports {import}");
            count += 1;
        }
    }
    assert!(count > 1000, "only {count} imports were seen");
}

#[test]
fn a_report_can_reach_neither_a_session_nor_a_file() {
    let forbidden = [
        "Session",
        "Workspace",
        "Transcript",
        "TranscriptAt",
        "Reader",
        "Disk",
    ];
    for (module, code) in modules()
        .iter()
        .filter(|(module, _)| layer_of(module) == "report")
    {
        for import in imports(module, code) {
            let name = import.rsplit('/').next().unwrap();
            assert!(
                layer_of(&import) != "session" && !forbidden.contains(&name),
                "{module} imports {import}"
            );
        }
    }
}

#[test]
fn only_cli_reads_the_environment_or_the_clock() {
    let reads =
        Regex::new(r"\benv::(var|args|home_dir|current_dir)|Timestamp::now|SystemTime::now")
            .unwrap();
    for (module, code) in modules()
        .iter()
        .filter(|(module, _)| layer_of(module) != "cli")
    {
        assert!(!reads.is_match(code), "{module}");
    }
}

#[test]
fn the_files_of_transcript_form_no_circle() {
    let mut modules = modules();
    modules.retain(|module, _| layer_of(module) == "transcript");
    let file_of = |import: &String| {
        modules
            .keys()
            .rfind(|module| format!("{import}/").starts_with(&format!("{module}/")))
    };
    let mut needs = BTreeMap::<&String, BTreeSet<&String>>::new();
    for (module, code) in &modules {
        let imported = imports(module, code);
        let own = needs.entry(module).or_default();
        own.extend(
            imported
                .iter()
                .filter_map(file_of)
                .filter(|file| *file != module),
        );
        // A `mod.rs` uses its own files without naming a path.
        own.extend(
            modules
                .keys()
                .filter(|child| child.starts_with(&format!("{module}/"))),
        );
    }

    // Files that need none of the rest are taken away in turn. A circle would be left over.
    while let Some(done) = needs
        .iter()
        .find(|(_, needed)| needed.is_empty())
        .map(|(file, _)| *file)
    {
        needs.remove(done);
        needs
            .values_mut()
            .for_each(|needed| _ = needed.remove(done));
    }
    assert_eq!(needs, BTreeMap::new());
}

/// A folder's `mod.rs` holds what its files share, so it and they may name each other.
#[test]
fn no_two_files_import_each_other() {
    let modules = modules();
    let is_within =
        |inner: &str, outer: &str| format!("{inner}/").starts_with(&format!("{outer}/"));
    let mut needs = BTreeSet::new();
    for (module, code) in &modules {
        for import in imports(module, code) {
            let file = modules.keys().rfind(|file| is_within(&import, file));
            let apart = file.filter(|file| !is_within(module, file) && !is_within(file, module));
            needs.extend(apart.map(|file| (module, file)));
        }
    }
    let circles: Vec<_> = needs
        .iter()
        .filter(|(one, other)| needs.contains(&(other, one)))
        .collect();
    assert!(!needs.is_empty() && circles.is_empty(), "{circles:?}");
}
