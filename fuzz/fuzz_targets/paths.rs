//! Any `paths` can be matched against any file. The first line of the input is the file, and the
//! rest are patterns.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use ctxplan::internals::Scope;
use ctxplan::internals::{Loading, Spec};
use libfuzzer_sys::fuzz_target;

static RULES: LazyLock<Loading> = LazyLock::new(|| Spec::new(Spec::newest_client(), None).loading);

fuzz_target!(|text: &str| {
    let Some((file, patterns)) = text.split_once('\n') else {
        return;
    };
    let Some(scope) = Scope::new(patterns.lines(), &RULES.frontmatter) else {
        return;
    };
    let matching = |file: &str| scope.matching(Path::new(file));
    assert_eq!(
        matching(file),
        matching(&file.to_ascii_uppercase()),
        "case is ignored"
    );
});
