//! Findings for a CI service: as the workflow commands that GitHub Actions shows as annotations,
//! and as SARIF 2.1.0, which code scanning reads.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{GRAVEST_FIRST, escape_for_ci, fold, more, place, summary};
use crate::files::display_path;
use crate::lint::{Change, LINTS, Lint, LintReport, Reported, Severity};
use crate::report::View;
use crate::text::format::{self, counted};

/// GitHub shows this many annotations of each kind for a step, and drops the rest in silence.
const MAX_OF_A_KIND: usize = 10;
const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// What gets no annotation of its own is a plain line of the log.
pub(crate) fn github(report: &LintReport, fixed: &[Change], view: View) -> String {
    let folded = fold(report, view.all);
    let mut out = String::new();
    let mut logged = Vec::<&Reported>::new();
    for severity in GRAVEST_FIRST {
        let command = match severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let mut shown = Vec::from_iter(folded.iter().filter(|it| it[0].severity == severity));
        let mut rest = Vec::new();
        // The last that is shown then tells of the rest.
        if shown.len() > MAX_OF_A_KIND {
            rest.extend(shown.drain(MAX_OF_A_KIND - 1..).flatten().copied());
        }
        for folded in shown {
            out += &format!("::{command} {}\n", annotation(folded));
            logged.extend(&folded[1..]);
        }
        if !rest.is_empty() {
            let count = counted(rest.len(), &format!("more {severity}"));
            out += &format!("::{command} title=ctxplan::{count} in this step's log\n");
        }
        logged.extend(rest);
    }
    for reported in logged {
        let (severity, name, place) = (reported.severity, reported.lint.name, place(reported));
        let line = format!("{severity}[{name}] {place}: {}", reported.finding.message);
        out += &(escape_for_ci(&line) + "\n");
    }
    out + &summary(report, fixed, view)
}

fn annotation(folded: &[&Reported]) -> String {
    let (finding, location) = (&folded[0].finding, &folded[0].location);
    // In a property, a colon or a comma would end the value.
    let file = escaped(&display_path(&finding.path));
    let file = file.replace(':', "%3A").replace(',', "%2C");
    let mut place = format!("file={file},line={}", location.line);
    // GitHub's last column is in the span, and ours is after it.
    let columns = &location.columns;
    if !columns.is_empty() {
        place += &format!(",col={},endColumn={}", columns.start, columns.end - 1);
    }
    let mut lines = vec![escaped(&finding.message)];
    lines.push(format!("help: {}", escaped(&finding.next_step)));
    lines.extend(more(folded).as_deref().map(escaped));
    let title = folded[0].lint.name;
    format!("{place},title={title}::{}", lines.join("%0A"))
}

fn escaped(text: &str) -> String {
    escape_for_ci(text).replace('%', "%25")
}

pub(crate) fn sarif(report: &LintReport) -> Value {
    let startups = report.startups.iter();
    let startup = Value::from_iter(startups.map(|it| (display_path(&it.dir), it.tokens)));
    // Findings that are alike in all else are numbered.
    let mut seen = HashMap::<_, usize>::new();
    let results = report.findings.iter().map(|reported| {
        let hash = fingerprint(reported);
        let count = seen.entry(hash.clone()).or_default();
        *count += 1;
        result(reported, &format!("{hash}:{count}"))
    });
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": LINTS.map(rule),
            }},
            "columnKind": "utf16CodeUnits",
            "results": Value::from_iter(results),
            "properties": {"startupTokens": startup},
        }],
    })
}

fn rule(lint: &Lint) -> Value {
    json!({
        "id": lint.name,
        "shortDescription": {"text": lint.summary},
        "fullDescription": {"text": lint.explanation.lines().next()},
        "help": {"text": lint.explanation, "markdown": lint.explanation},
        "defaultConfiguration": {"level": lint.severity},
    })
}

/// A hash by which a service knows a finding again after its line has moved. It is the same on
/// every machine and in every release.
fn fingerprint(reported: &Reported) -> String {
    let (lint, path, subject) = reported.identity();
    let path = path.as_deref().map(display_path).unwrap_or_default();
    let mut hasher = gix::hash::hasher(gix::hash::Kind::Sha256);
    hasher.update([lint, &path, &subject].join("\n").as_bytes());
    let hash = hasher.try_finalize();
    hash.map_or(String::new(), |it| it.to_hex_with_len(16).to_string())
}

fn result(reported: &Reported, fingerprint: &str) -> Value {
    let (finding, location) = (&reported.finding, &reported.location);
    let message = format!("{}. Next step: {}.", finding.message, finding.next_step);
    let uri = uri(&display_path(&finding.path));
    // A finding about a whole file has no columns.
    let region = if location.columns.is_empty() {
        json!({"startLine": location.line, "endLine": location.line})
    } else {
        json!({
            "startLine": location.line,
            "startColumn": location.columns.start,
            "endLine": location.line,
            "endColumn": location.columns.end,
        })
    };
    json!({
        "ruleId": reported.lint.name,
        "level": reported.severity,
        // Not `primaryLocationLineHash`, which GitHub computes itself, and warns of if it differs.
        "partialFingerprints": {"ctxplanFinding/v1": fingerprint},
        "message": {"text": literal(&message)},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
            "region": region,
        }}],
    })
}

/// In a message, brackets make a link and braces a placeholder.
fn literal(text: &str) -> String {
    format::sanitize(text)
        .replace('\\', r"\\")
        .replace('[', r"\[")
        .replace(']', r"\]")
        .replace('{', "{{")
        .replace('}', "}}")
}

fn uri(path: &str) -> String {
    let mut uri = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(byte.into());
        } else {
            uri += &format!("%{byte:02X}");
        }
    }
    uri
}
