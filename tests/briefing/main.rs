//! What the briefing holds, how the reports count it, what the plugin is told, and `recall`.
#![allow(
    clippy::unwrap_used,
    reason = "a test that can't read its report should stop there"
)]

#[path = "../support/mod.rs"]
pub mod support;

mod budget;
mod files;
mod module;
mod plugin;
mod recall;
mod reports;
mod sources;

use serde_json::json;
use support::{Machine, Session};

const REFUND: &str = "\
export function refundOrder(orderId) {
  const order = loadOrder(orderId);
  return creditCard(order.total);
}
";

fn start(machine: &Machine) -> Session {
    machine.session("2.1.358", "claude-opus-5")
}

/// The briefing of the machine's newest session.
fn briefing(machine: &Machine, flags: &[&str]) -> String {
    let report = machine.json(&[&["compact", "--briefing", "--text"], flags].concat());
    report["briefing"]["text"].as_str().unwrap().to_owned()
}

fn instant(machine: &Machine, session: &Session) -> String {
    session.save();
    briefing(machine, &["--instant"])
}

/// Sixty lines, each with a name of its own.
fn module(topic: &str) -> String {
    (0..60)
        .map(|n| format!("export const {topic}Limit{n} = compute({n}, '{topic}');\n"))
        .collect()
}

/// A session that read more than a briefing can hold. The client restores none of the modules, since
/// five other files are newer.
fn long_session(machine: &Machine) -> Session {
    let mut session = start(machine);
    session.say("Look around, and spell it colour.");
    for topic in ["refund", "login", "search", "upload", "export", "report"] {
        let path = format!("src/{topic}.ts");
        machine.write(&path, module(topic));
        session.read(&path);
    }
    for number in 0..5 {
        let path = format!("notes{number}.md");
        machine.write(&path, "A note.\n").touch(&path, 0);
        session.read(&path);
    }
    session
        .bash("make", &support::lines(3000))
        .reply("I have looked.");
    session
}

/// Logs an edit, and leaves the disk alone.
fn edit(machine: &Machine, session: &mut Session, path: &str, old: &str, new: &str) {
    let input = json!({"file_path": machine.path(path), "old_string": old, "new_string": new});
    session.call("Edit", input, "Edited.", json!({}));
}

/// A machine on which the plugin is installed, with these options.
fn with_plugin(options: serde_json::Value) -> Machine {
    let machine = Machine::with(&[(
        "~/kit/hooks/hooks.json",
        include_str!("../../plugin/hooks/hooks.json"),
    )]);
    let installed =
        json!({"plugins": {"ctxplan@ctxplan": [{"installPath": machine.path("~/kit")}]}});
    let settings = json!({"enabledPlugins": {"ctxplan@ctxplan": true}, "pluginConfigs": {"ctxplan@ctxplan": {"options": options}}});
    machine
        .write(
            "~/.claude/plugins/installed_plugins.json",
            installed.to_string(),
        )
        .write("~/.claude/settings.json", settings.to_string());
    machine
}
