//! The skills, agents, servers and output style of the next window.

use serde_json::json;

use crate::records::*;
use crate::support::Machine;

pub(crate) fn add_skill(machine: &Machine, folder: &str, name: &str, keys: &str) {
    let path = format!("{folder}.claude/skills/{name}/SKILL.md");
    machine.write(
        &path,
        format!("---\ndescription: \"%{name}\"\n{keys}\n---\n"),
    );
}

#[test]
fn the_listing_follows_the_disk_and_holds_what_reads_revealed() {
    let machine = Machine::with(&[("web/a.rs", "")]);
    add_skill(&machine, "", "added", "");
    add_skill(&machine, "", "woken", "paths: web/**");
    add_skill(&machine, "", "asleep", "paths: db/**");
    add_skill(&machine, "web/", "nested", "");
    let mut session = begun(&machine, NAMES);
    session
        .list_skills(&["deleted", "dataviz"])
        .read("web/a.rs")
        .reply("Read.");
    assert_eq!(
        next(&machine, &session).marks(),
        ["added", "nested", "woken"]
    );
}

#[test]
fn entries_that_never_had_a_file_stay_listed_until_they_are_withdrawn() {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, NAMES);
    session
        .list_skills(&["kit:ship", "dataviz"])
        .list_agents(&["flagged", "gone"], &[])
        .reply("Listed.");
    session.list_agents(&[], &["gone"]).reply("Noted.");
    assert_eq!(next(&machine, &session).marks(), ["flagged", "kit_ship"]);
}

#[test]
fn a_skill_that_waited_for_a_match_is_last_to_get_its_description() {
    let machine = Machine::with(&[("web/a.rs", "")]).set("SLASH_COMMAND_TOOL_CHAR_BUDGET", "44");
    add_skill(&machine, "", "aaaa", "paths: web/**");
    add_skill(&machine, "", "zzzz", "");
    let mut session = begun(&machine, NAMES);
    session
        .list_skills(&["zzzz", "dataviz"])
        .read("web/a.rs")
        .reply("Read.");
    assert_eq!(next(&machine, &session).marks(), ["zzzz"]);
}

#[test]
fn a_server_is_listed_again_unless_it_has_gone() {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, NAMES);
    let tools = json!([{"name": "mcp__old__ping", "schema": {"name": "mcp__old__ping", "description": "%loaded"}}]);
    session.log(json!({"type": "prompt_snapshot", "systemPrompt": ["Help."], "tools": tools}));
    let servers = json!({"type": "mcp_instructions_delta", "addedNames": ["db", "old"], "addedBlocks": ["%db", "%old"]});
    let names = json!({"type": "deferred_tools_delta", "addedLines": ["mcp__db__%query", "mcp__db__%drop"]});
    session
        .attach(servers, "Servers.")
        .attach(names, "Tools.")
        .reply("Listed.");
    assert_eq!(
        next(&machine, &session).marks(),
        ["db", "drop", "loaded", "old", "query"]
    );

    let retracted = json!([{"name": "mcp__old__ping"}]);
    let names = json!({"type": "deferred_tools_delta", "removedNames": ["mcp__db__%drop"], "retractedTools": retracted});
    session
        .attach(
            json!({"type": "mcp_instructions_delta", "removedNames": ["old"]}),
            "Gone.",
        )
        .attach(names, "Gone.");
    assert_eq!(
        next(&machine, session.reply("Noted.")).marks(),
        ["db", "query"]
    );
}

#[test]
fn the_style_in_force_is_repeated_and_a_new_one_follows_it() {
    let machine = Machine::with(&[(".claude/output-styles/third.md", "%third")]);
    let mut session = begun(&machine, NAMES);
    for name in ["first", "second"] {
        let style = json!({"type": "output_style_instructions", "style": {"name": name}});
        session.attach(style, &format!("%{name}")).reply("Styled.");
    }
    assert_eq!(next(&machine, &session).marks(), ["second"]);
    machine.write(".claude/settings.json", r#"{"outputStyle": "third"}"#);
    assert_eq!(next(&machine, &session).marks(), ["second", "third"]);
}
