//! Findings as SARIF 2.1.0, which code-scanning services read.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::files::display_path;
use crate::lint::{LINTS, Lint, LintReport, Reported};
use crate::text::format;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(crate) fn render(report: &LintReport) -> Value {
    let startup: serde_json::Map<_, _> = report
        .startups
        .iter()
        .map(|it| (display_path(&it.dir), it.tokens.into()))
        .collect();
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
            "results": results(report),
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

/// A fingerprint lets a service know a finding again after its line has moved. Findings that are
/// alike in all else are numbered.
fn results(report: &LintReport) -> Vec<Value> {
    let mut seen = HashMap::<_, usize>::new();
    let fingerprinted = report.findings.iter().map(|reported| {
        let hash = reported.fingerprint();
        let count = seen.entry(hash.clone()).or_default();
        *count += 1;
        result(reported, &format!("{hash}:{count}"))
    });
    fingerprinted.collect()
}

fn result(reported: &Reported, fingerprint: &str) -> Value {
    let Reported {
        lint,
        severity,
        location,
        finding,
        ..
    } = reported;
    let message = format!("{}. Next step: {}.", reported.message(), finding.next_step);
    let uri = uri(&display_path(&finding.path));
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
        "ruleId": lint.name,
        "level": severity,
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
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes()
        .map(|byte| {
            if is_plain(byte) {
                char::from(byte).to_string()
            } else {
                format!("%{byte:02X}")
            }
        })
        .collect()
}
