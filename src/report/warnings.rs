//! The words for each warning.

use std::path::Path;

use crate::files::{FrontmatterProblem, MAX_FILE_BYTES, ReadFailure, Warning, WarningKind};
use crate::workspace::WINDOW_KEY;

/// A warning about a file on this machine.
pub(crate) fn render(warning: &Warning) -> String {
    with_path(warning, |path| path.display().to_string())
}

/// A warning, with its path as `show` writes it.
pub(crate) fn with_path(warning: &Warning, show: impl Fn(&Path) -> String) -> String {
    let message = message(&warning.kind);
    match (&warning.path, warning.line) {
        (Some(path), Some(line)) => format!("{}, line {line}: {message}", show(path)),
        (Some(path), None) => format!("{}: {message}", show(path)),
        (None, _) => message,
    }
}

fn message(kind: &WarningKind) -> String {
    use WarningKind::*;
    match kind {
        Unreadable(cause) => format!("skipped, as {cause}"),
        NotRegular => "skipped, as it is not a regular file".to_owned(),
        TooLargeToRead => format!("skipped, as it is over {}", size(MAX_FILE_BYTES)),
        NotJson(cause) => format!("skipped, as it is not JSON: {cause}"),
        PricesIgnored(cause) => format!("list prices are used, as it has an error: {cause}"),
        NameNotUtf8 => "Claude Code can't open it, as its name isn't UTF-8".to_owned(),
        SearchStopped { names } => format!("only the first {names} names below it are searched"),

        SkippedByClient { max_bytes } => {
            format!("Claude Code skips it, as it is over {}", size(*max_bytes))
        }
        NulBytes => {
            "it has NUL bytes, like UTF-16, which Claude Code loads as noise; save it as UTF-8"
                .to_owned()
        }
        NotUtf8 => {
            "it has letters that aren't UTF-8, which Claude Code loses; save it as UTF-8".to_owned()
        }
        Frontmatter(problem) => frontmatter(problem),
        BracesOverLimit { patterns } => format!(
            "a pattern of `paths` is taken literally, as its braces expand past the \
             limit of {patterns} patterns or their size"
        ),
        SettingsIgnored(cause) => format!("Claude Code ignores the whole file, as {cause}"),
        WindowIgnored { min } => {
            format!("Claude Code ignores `{WINDOW_KEY}`, as it is not a number from {min} up")
        }
        BadExclude(cause) | UnknownLint(cause) => cause.clone(),
        PluginRefused(cause) => format!("Claude Code doesn't load the plugin, as {cause}"),

        NoSuchSkill { name } => {
            format!(
                "no skill `{name}` can be invoked at this point; `ctxplan why {name}` tells more"
            )
        }
        SkillDenied => "the settings deny invoking it".to_owned(),
        CommandsNotRun => "its `!` commands aren't run, so their output isn't counted".to_owned(),
        ReadFails(failure) => format!(
            "Read gives an error and no content, as {}",
            read_failure(*failure)
        ),
        PdfNotCounted => "the pages of a PDF aren't counted".to_owned(),

        NotARecord => "it is not a JSON record, so it is skipped".to_owned(),
        BadRecord(cause) => format!("it is skipped: {cause}"),
        BadUsage => "its usage figures can't be right, so it is estimated".to_owned(),
        HalfWritten => "it is half-written, so it is skipped".to_owned(),
        MoreBadLines(count) => format!("{count} more lines have faults"),
        TranscriptSkipped(cause) => format!("{cause}, so it is passed over"),

        LinkAsText => "git checked this symlink out as text, which Claude Code doesn't follow; \
            set `core.symlinks` and check it out again"
            .to_owned(),
        GitIndexUnread(cause) => format!("git's index is left out, as it can't be read: {cause}"),
        PatternsUnchecked { tries } => {
            format!("`paths` patterns are not checked, as that would take over {tries} tries")
        }
        FindingsCapped { lint, max } => format!("only its first {max} {lint} findings are shown"),
    }
}

fn frontmatter(problem: &FrontmatterProblem) -> String {
    match problem {
        FrontmatterProblem::Invalid { cause, line } => {
            // The block starts on the file's second line.
            let place = line
                .map(|line| format!(", at line {}", line + 1))
                .unwrap_or_default();
            format!("Claude Code loses every key of its frontmatter: {cause}{place}")
        }
        FrontmatterProblem::OverLimit(cause) => format!("its frontmatter is skipped, as {cause}"),
        FrontmatterProblem::Displaced => {
            "Claude Code takes its frontmatter for text, as `---` doesn't start the file".to_owned()
        }
        FrontmatterProblem::BareReturns => {
            "Claude Code takes its frontmatter for text, as its lines end in CR alone".to_owned()
        }
    }
}

fn read_failure(failure: ReadFailure) -> String {
    match failure {
        ReadFailure::Denied => "the settings deny reading it".to_owned(),
        ReadFailure::Binary => "its name is that of a binary file".to_owned(),
        ReadFailure::Missing => "it doesn't exist".to_owned(),
        ReadFailure::Dir => "it is a folder".to_owned(),
        ReadFailure::NotRegular => "it is not a regular file".to_owned(),
        ReadFailure::TooLarge { max_bytes } => format!("it is over {} KB", max_bytes >> 10),
    }
}

fn size(bytes: u64) -> String {
    if bytes.is_multiple_of(1 << 20) {
        format!("{} MiB", bytes >> 20)
    } else {
        format!("{bytes} bytes")
    }
}
