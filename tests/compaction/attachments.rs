//! Which attachments reach the model, and what each is counted as.

use serde_json::{Value, json};

use crate::records::*;
use crate::support::{Machine, Window};

fn window_with(version: &str, attachments: &[Value]) -> Window {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, version);
    for attachment in attachments {
        session.log(attachment.clone());
    }
    session.save();
    machine.window(&[])
}

#[test]
fn without_the_sent_text_each_kind_counts_its_field() {
    let kinds = [
        (
            "file",
            json!({"type": "file", "filename": "a", "content": {"type": "text", "file": {"content": "%0"}}}),
        ),
        (
            "file",
            json!({"type": "file", "filename": "b", "content": {"file": {"cells": [{"source": "%1"}]}}}),
        ),
        (
            "nested-instructions",
            json!({"type": "nested_memory", "path": "a/CLAUDE.md", "content": {"content": "%2"}}),
        ),
        (
            "path-rule",
            json!({"type": "nested_memory", "path": ".claude/rules/a.md", "content": {"content": "%3"}}),
        ),
        (
            "skill-entry",
            json!({"type": "skill_listing", "content": "- ship: %4"}),
        ),
        (
            "skill",
            json!({"type": "invoked_skills", "skills": [{"name": "ship", "content": "%5"}]}),
        ),
        (
            "tool-names",
            json!({"type": "deferred_tools_delta", "addedLines": ["%6"]}),
        ),
        (
            "agent-entry",
            json!({"type": "agent_listing_delta", "addedTypes": ["a"], "addedLines": ["%7"]}),
        ),
        (
            "mcp-listing",
            json!({"type": "mcp_instructions_delta", "addedNames": ["db"], "addedBlocks": ["%8"]}),
        ),
        (
            "edit",
            json!({"type": "edited_text_file", "filename": "a", "snippet": "%9"}),
        ),
        ("prompt", json!({"type": "queued_command", "prompt": "%a"})),
        (
            "reminder",
            json!({"type": "diagnostics", "files": [{"diagnostics": [{"message": "%b"}]}]}),
        ),
        (
            "hook",
            json!({"type": "hook_additional_context", "content": ["%c"]}),
        ),
        (
            "hook",
            json!({"type": "hook_blocking_error", "blockingError": {"blockingError": "%d", "command": "%no"}}),
        ),
        (
            "hook",
            json!({"type": "hook_success", "hookEvent": "SessionStart", "content": "%e", "stdout": "%no"}),
        ),
        (
            "reminder",
            json!({"type": "task_reminder", "content": [{"subject": "%f", "description": "%no"}]}),
        ),
        (
            "plan",
            json!({"type": "plan_file_reference", "planFilePath": "plan.md", "planContent": "%10"}),
        ),
    ];
    let window = window_with(UNRENDERED, &kinds.clone().map(|(_, attachment)| attachment));
    assert_eq!(window.marks().len(), kinds.len(), "{:?}", window.marks());
    for (index, (kind, _)) in kinds.iter().enumerate() {
        assert_eq!(
            window.item(&format!("%{index:x}"))["kind"],
            *kind,
            "row {index}"
        );
    }
}

#[test]
fn a_kind_with_no_field_costs_its_wording() {
    let wordings = [
        ("plan_mode", 1200),
        ("auto_mode", 310),
        ("task_reminder", 125),
        ("date_change", 35),
    ];
    let window = window_with(UNRENDERED, &wordings.map(|(kind, _)| json!({"type": kind})));
    for (kind, tokens) in wordings {
        assert_eq!(
            tokens_of(&window, &kind.replace('_', " ")),
            tokens,
            "{kind}"
        );
    }
}

#[test]
fn what_is_only_for_display_costs_nothing() {
    let unsent = [
        json!({"type": "hook_system_message", "content": "Saved."}),
        json!({"type": "hook_non_blocking_error", "stderr": "Failed."}),
        json!({"type": "hook_success", "hookEvent": "PostToolUse", "content": "Formatted."}),
        json!({"type": "command_permissions", "allowedTools": ["Bash"]}),
    ];
    assert_eq!(
        window_with(UNRENDERED, &unsent).tokens(),
        window_with(UNRENDERED, &[]).tokens()
    );
}

#[test]
fn a_newer_client_sends_just_what_it_renders_of_any_kind() {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, NAMES);
    session.log(json!({"type": "edited_text_file", "filename": "a", "snippet": "%unsent"}));
    session.attach(
        json!({"type": "not_invented_yet"}),
        "<system-reminder>\n%new\n</system-reminder>",
    );
    session.last()["renderedRole"] = json!("system");
    session.save();
    let window = machine.window(&[]);
    assert_eq!(window.marks(), ["new"]);
    assert_eq!(window.item("%new")["text"], "%new");
}

#[test]
fn a_nested_agents_file_arrives_through_a_hook_and_takes_no_slot() {
    let machine = Machine::with(&[("web/AGENTS.md", "%agents")]);
    let mut session = begun(&machine, NAMES);
    let content = format!(
        "Contents of {}:\n%agents",
        machine.path("web/AGENTS.md").display()
    );
    session.attach(
        json!({"type": "hook_additional_context", "hookName": "tool.call", "content": [content]}),
        &content,
    );
    session.reply("Loaded.").save();
    let (window, next) = machine.forecast(&[]);
    assert_eq!(window.item("%agents")["fate"], "on-demand");
    assert_eq!((next.marks(), next.references()), (vec![], vec![]));
}
