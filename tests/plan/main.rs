//! `compact`'s advice, `plan`, `timeline`, `handoff` and `sessions`, as a person and a program see
//! them.
#![allow(
    clippy::unwrap_used,
    reason = "a test that can't read its report should stop there"
)]

#[path = "../support/mod.rs"]
pub mod support;

mod compact;
mod handoff;
mod limits;
mod moves;
mod sessions;
mod timeline;

use regex::{Captures, Regex};
use serde_json::{Value, json};
use support::{Machine, Session, lines};

/// A session on a login bug, with a large file, a path rule and a long skill.
fn login_bug() -> (Machine, Session) {
    let machine = Machine::with(&[
        ("CLAUDE.md", "Use pnpm, not npm.\n"),
        (
            ".claude/rules/database-migrations.md",
            "---\npaths: [\"db/migrations/**/*.sql\"]\n---\nName each index.\n",
        ),
        ("src/auth.ts", &lines(600)),
        (
            "src/login.ts",
            "export const login = () => authenticate();\n",
        ),
        ("src/cart.ts", "cart\n"),
        ("src/tax.ts", "tax\n"),
        ("src/mail.ts", "mail\n"),
    ]);
    machine.touch(".claude/rules/database-migrations.md", -90_000);
    let rule = machine.path(".claude/rules/database-migrations.md");
    let content =
        json!({"path": rule, "content": "Name each index.", "globs": ["db/migrations/**/*.sql"]});
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session.say("Fix the auth bug. Never touch the vendor folder. Use pnpm, not npm.");
    session
        .read("src/auth.ts")
        .read("src/login.ts")
        .reply("We decided to check the auth token first.");
    session
        .say("Now the cart. From now on, keep your replies short.")
        .read("src/cart.ts")
        .read("src/tax.ts");
    session.attach(
        json!({"type": "nested_memory", "path": rule, "content": content}),
        "Name each index.",
    );
    session
        .bash("pnpm migrate", "Migrated.")
        .reply("The cart adds up again.");
    session.say("Ship it to staging.").read("src/mail.ts");
    session.skill(
        "deploy",
        &format!("{}\n## Rolling back a release\n{}", lines(340), lines(40)),
    );
    session
        .reply("It is on staging. Shall I tag the release?")
        .save();
    (machine, session)
}

/// One field of each entry of a list.
fn each(list: &Value, field: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|entry| entry[field].clone())
        .collect()
}

/// A secret that no scanner finds in this file.
fn secret() -> String {
    format!("sk-{}-{}", "ant", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4")
}

/// A page with its figures blanked. They move with the name of the scratch folder, which is in
/// every path.
fn layout_of(page: &str) -> String {
    let blank = |pattern, text: &str, by: fn(&str) -> String| {
        Regex::new(pattern)
            .unwrap()
            .replace_all(text, |found: &Captures| by(&found[0]))
            .into_owned()
    };
    let page = blank(r"\d+(,\d{3})+|\$[\d.]*\d", page, |figure| {
        figure.replace(char::is_numeric, "#")
    });
    blank(r"  +(in \d+|\+?\d{2,3}\b)", &page, |cell| {
        format!("{:>1$}", "#", cell.len())
    })
}
