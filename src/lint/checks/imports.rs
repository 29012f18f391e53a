//! The lints on `@path` imports: those that load nothing, too much, or at the wrong time.

use std::path::Path;

use path_clean::PathClean;

use crate::files::{ROOT, display_path};
use crate::lint::{Edit, Finding, Granularity, Lint, LintInput, Severity};
use crate::spec::{LINT_TABLE, NAMES};
use crate::text::format::figure;
use crate::text::lines;
use crate::workspace::instructions::imports::spelling;
use crate::workspace::{
    DefeatedScope, Import, ImportSite, Instructions, NearMiss, Reason, Rejection,
};

pub(crate) static BROKEN_IMPORT: Lint = Lint {
    name: "broken-import",
    severity: Severity::Error,
    summary: "an import that is missing or too deep",
    explanation: "\
Claude Code skips an `@path` import in silence if the file is missing, is too many imports away, \
is of a type that it doesn't import, or lies outside the folder in which the session started. A \
path counts from the file that holds it, not from the root, and runs to the next white space. \
It must start in ASCII, so `@規約.md` is written `@./規約.md`, and a space as `\\ `.

Correct the path, or put it in backticks if it is not meant as an import. `--fix` rewrites a path \
that was written from the root, which is only a note if the file loads anyway. Handles, package \
names, and files that are git-ignored or outside the repository are not reported.",
    granularity: Granularity::Line,
    check: broken_import,
};

pub(crate) static IMPORT_DEFEATS_SCOPE: Lint = Lint {
    name: "import-defeats-scope",
    severity: Severity::Warning,
    summary: "a scoped file that an import loads always",
    explanation: "\
`paths` holds for one file, and only while it loads as a rule. A rule that CLAUDE.md imports \
loads in every session whatever its `paths`. So does a file that a scoped rule imports, unless it \
has `paths` of its own.

Remove the import of a rule, since rules load by themselves. Give a file that a rule imports the \
same `paths`, or move its text into the rule.",
    granularity: Granularity::Line,
    check: import_defeats_scope,
};

pub(crate) static HEAVY_IMPORT: Lint = Lint {
    name: "heavy-import",
    severity: Severity::Warning,
    summary: "an import of over 5,000 tokens in every session",
    explanation: "\
An `@path` import is not a link. The whole file is sent with every request of every session, \
whether the task needs it or not.

Name the file without `@` and say when to read it, or make it a skill or a rule with `paths`. An \
imported AGENTS.md or CLAUDE.md is the project's main text, and is left to `startup-over-budget`.",
    granularity: Granularity::Line,
    check: heavy_import,
};

fn broken_import(input: &LintInput) -> Vec<Finding> {
    let rejections = input.rejections();
    let mut findings: Vec<_> = rejections.filter_map(|it| rejected(input, it)).collect();
    for (ImportSite { file, import }, miss) in input.misread_imports() {
        // Up to its space, a misread path is also a missing one.
        findings.retain(|other| other.span.start != import.span.start || other.path != file);
        let right = spelling(&file, &miss.right);
        let finding = loads_nothing(&file, &import, &miss.cause, &format!("write `{right}`"));
        findings.push(finding.fixed_by([Edit::new(&file, import.span, right)]));
    }
    findings
}

fn loads_nothing(holder: &Path, import: &Import, cause: &str, next_step: &str) -> Finding {
    let message = format!("`@{}` loads nothing, because {cause}", import.target);
    let finding = Finding::new(holder, message, next_step);
    finding.at(import.span.clone()).about(&import.target)
}

fn rejected(input: &LintInput, rejection: &Rejection) -> Option<Finding> {
    let ImportSite { file, import } = rejection.import.as_ref()?;
    let (holder, document) = input.open(file)?;
    let (raw, span) = (&document.raw, &import.span);
    // A list item is searched twice, and the longer reading of one `@` has Markdown's marks in it.
    let first = document
        .imports
        .partition_point(|it| it.span.start < span.start);
    // The client searches the code spans and comments of a list item too, where nobody means an
    // import.
    if document.imports.get(first) != Some(import) || document.outline().is_quoted(span.start) {
        return None;
    }
    let (target, written, reader) = (&rejection.path, &import.target, input.reader());
    let finding = |cause: &str, next_step: &str| loads_nothing(&holder, import, cause, next_step);

    // `@` is as common in a handle, a package or a decorator. These three tell a path from those.
    let line = &raw[lines::line_around(raw, span.start)];
    let stands_alone = lines::unmarked(line).trim_end() == &raw[span.clone()];
    let is_markdown = LINT_TABLE.names.is_markdown(target);
    let mut extensions = input.workspace.spec.loading.imports.extensions.iter();
    let extension = target.extension();
    let is_importable =
        extension.is_none_or(|own| extensions.any(|it| own.eq_ignore_ascii_case(it)));

    let reason = &rejection.reason;
    if *reason != Reason::Missing {
        let is_meant = match reason {
            Reason::TooDeep | Reason::Outside => is_importable,
            Reason::Extension => stands_alone || is_markdown,
            // The other reasons, such as an exclusion, are somebody's choice.
            _ => *reason == Reason::TooLarge,
        };
        let cause = format!("it {}", reason.cause(&input.workspace.spec, display_path));
        let is_lost = is_meant && input.never_loads(target);
        return is_lost.then(|| finding(&cause, &reason.remedy(display_path)));
    }

    // A placeholder, a folder or a file outside the repository is no mistake.
    if written.contains(['*', '<', '{', '$']) || reader.is_dir(target) || !target.starts_with(ROOT)
    {
        return None;
    }
    if let Some(miss) = NearMiss::before_tail(reader, &holder, written) {
        let is_meant = stands_alone || miss.right.extension().is_some_and(|it| it == "md");
        let is_lost = is_meant && input.never_loads(&miss.right);
        return is_lost.then(|| finding(&miss.cause, "put a space after the file's name"));
    }
    // A personal file is there on the machines that want it.
    if !is_importable || written.contains(".local.") || input.repository.may_hide(target) {
        return None;
    }
    let cause = format!("{} doesn't exist", display_path(target));
    if let Some(miss) = NearMiss::from_above(reader, &holder, written) {
        let right = spelling(&holder, &miss.right);
        let is_lost = input.never_loads(&miss.right);
        // The fix leaves an anchor after the path, and can't rewrite one that has escapes.
        let path = span.start..span.start + 1 + written.len();
        let is_safe = raw.get(path.start + 1..path.end) == Some(written)
            && is_lost
            && stands_alone
            && miss.right.starts_with(input.cwd());
        let finding = finding(&cause, &format!("{}, so write `{right}`", miss.cause));
        let fix = is_safe.then(|| Edit::new(&holder, path, right));
        return Some(finding.note_if(!is_lost).fixed_by(fix));
    }
    // `@scope/package.js` names no folder here, and `@example.com` is a site.
    let first_dir = written
        .split_once('/')
        .map(|(it, _)| holder.with_file_name(it).clean());
    let is_path = first_dir.is_some_and(|dir| reader.is_dir(&dir))
        || (stands_alone && !LINT_TABLE.names.site_endings.has(extension?));
    let next_step = "correct the path, or put it in backticks if it is no import";
    (is_markdown || (extension.is_some() && is_path)).then(|| finding(&cause, next_step))
}

fn import_defeats_scope(input: &LintInput) -> Vec<Finding> {
    let findings = input.at_start().iter().filter_map(|file| {
        let (whose, next_step) = match input.defeated_scope(file)? {
            DefeatedScope::Own if NAMES.is_rule(&file.path) => {
                ("its own", "remove the import: the rule loads by itself")
            }
            DefeatedScope::Own => ("its own", "move that file to .claude/rules"),
            DefeatedScope::Importer => (
                "this rule's",
                "give that file the same `paths`, or move its text here",
            ),
        };
        at_import(input, file, next_step, |name, size| {
            format!("this loads {name} ({size} tokens) in every session, despite {whose} `paths`")
        })
    });
    findings.collect()
}

fn heavy_import(input: &LintInput) -> Vec<Finding> {
    let files = input.at_start().iter();
    // An imported AGENTS.md or CLAUDE.md is the main text, which has to load.
    let others = files.filter(|file| !NAMES.is_instructions(&file.path));
    let findings = others.filter_map(|file| {
        let next_step = "name the file without `@`, and say when to read it";
        at_import(input, file, next_step, |name, size| {
            format!("this import adds the {size} tokens of {name} to every session")
        })
    });
    let heavy = findings.filter(|it| it.tokens > Some(LINT_TABLE.heavy_import_tokens));
    heavy.collect()
}

/// A finding at the import that brings `file`, if one does. `message` is given the file's name and
/// size.
fn at_import(
    input: &LintInput,
    file: &Instructions,
    next_step: &str,
    message: impl Fn(&str, &str) -> String,
) -> Option<Finding> {
    let site = file.import.as_ref()?;
    let name = display_path(&file.canonical);
    let tokens = input.count(file.text());
    let message = message(&name, &figure(tokens));
    let finding = Finding::new(&input.importer(site), message, next_step).about(name);
    Some(finding.at(site.import.span.clone()).costing(tokens))
}
