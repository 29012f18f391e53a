//! A machine with something for every command to report, and a run of each command on it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::json;

use crate::support::{Machine, Output, lines};

/// Each command, with the flags that lead it to other input or output.
pub(crate) const RUNS: &[&[&str]] = &[
    &["overview"],
    &["context"],
    &["context", "--all"],
    &[
        "context", "--fresh", "--all", "--read", "db/a.sql", "--invoke", "ship",
    ],
    &["compact", "--all", "--focus", "billing"],
    &["compact", "--all", "--instant", "--focus", "billing"],
    &["compact", "--briefing", "--instant"],
    &["recall", "billing"],
    &["why", "billing"],
    &["why", "ship"],
    &["why", ".claude/rules/sql.md"],
    &["plan"],
    &["trim", "--all"],
    &["audit", "--every"],
    &["timeline", "--all"],
    &["handoff"],
    &["sessions", "--all"],
    &["verify"],
    &["lint"],
    &["count", "."],
    &["statusline"],
    &["hook"],
    &["completions", "bash"],
    &["manual"],
    &["schema", "context"],
];

pub(crate) struct Busy {
    pub machine: Machine,
    pub transcript: PathBuf,
}

impl Busy {
    /// `odd` stands in every name and text that a user, a model or a repository chooses.
    pub(crate) fn with(odd: &str) -> Self {
        let file = format!("src/billing{odd}.ts");
        let nested = format!("src/{odd}/CLAUDE.md");
        let machine = Machine::with(&[
            (
                "CLAUDE.md",
                &format!("Keep billing {odd} apart.\n\n@gone{odd}.md\n"),
            ),
            (
                ".claude/rules/sql.md",
                &format!("---\npaths: {}\n---\nReverse it.\n", json!(["db/**", odd])),
            ),
            (
                &format!(".claude/rules/{odd}.md"),
                "---\nglobs: '*.ts'\n---\nBe brief.\n",
            ),
            (
                ".claude/skills/ship/SKILL.md",
                &format!("---\ndescription: {}\n---\nShip {odd}.\n", json!(odd)),
            ),
            (
                &format!(".claude/agents/{odd}.md"),
                &format!("---\nname: {0}\ndescription: {0}\n---\n", json!(odd)),
            ),
            ("db/a.sql", "select 1;\n"),
            (&file, &lines(300)),
            (&nested, "Test billing."),
        ]);
        let mut session = machine.session("2.1.358", "claude-opus-5");
        for summary in [Some(odd), None] {
            session.say(&format!(
                "Fix {odd} now. From now on, never touch billing {odd} again."
            ));
            session
                .read(&file)
                .load(&nested, "Test billing.")
                .write(&file, odd)
                .skill(odd, odd);
            let job = json!({"command": format!("make {odd}"), "description": odd});
            session.call("Bash", job, odd, json!({"backgroundTaskId": odd}));
            session.call(
                &format!("mcp__{odd}__find"),
                json!({}),
                &lines(200),
                json!({}),
            );
            session.call(
                "TodoWrite",
                json!({"todos": [{"content": odd, "status": "pending"}]}),
                "Noted.",
                json!({}),
            );
            session.reply(&format!(
                "I'll use {odd} instead of billing, because it is smaller."
            ));
            if let Some(summary) = summary {
                session.compact(summary);
            }
        }
        session.model = format!("claude-{odd}");
        session.say("Go on.").reply("Done.").last()["gitBranch"] = json!(odd);
        session.raw(json!({"type": "custom-title", "customTitle": odd}));
        session.raw(json!({"type": "pr-link", "prNumber": 7, "prUrl": odd}));
        Self {
            transcript: session.save(),
            machine,
        }
    }

    /// What the client would send to the hook and to the status line.
    pub(crate) fn message(&self) -> String {
        json!({"hook_event_name": "SessionStart", "source": "compact", "transcript_path": self.transcript}).to_string()
    }

    /// A run that must come as far as its report.
    pub(crate) fn run(&self, arguments: &[&str]) -> Output {
        let output = self.machine.run_with_input(arguments, &self.message());
        assert!(
            output.status < 2 && !output.stdout.is_empty(),
            "{arguments:?}: {}",
            output.stderr
        );
        output
    }
}

#[test]
fn no_command_is_left_out() {
    let commands = Machine::with(&[]).commands();
    let mut names: BTreeSet<_> = commands.iter().map(String::as_str).collect();
    // The help lists it as `ctxplan` alone.
    names.insert("overview");
    assert_eq!(names, RUNS.iter().map(|run| run[0]).collect());
}
