use std::fs;

use ctxplan::internals::figure;
use serde_json::json;

use crate::support::{Machine, lines};
use crate::{CLIENT, MODEL};

fn page(machine: &Machine, arguments: &[&str]) -> String {
    machine.print(&[arguments, &["--html", "page.html"]].concat());
    fs::read_to_string(machine.path("page.html")).unwrap()
}

/// A session in which all that is private holds the word `hush`.
fn private() -> Machine {
    let machine = Machine::with(&[
        ("CLAUDE.md", "hush rule"),
        ("src/a.ts", "hush code"),
        ("~/hush/b.ts", "b"),
    ]);
    let folder = ctxplan::internals::dir_name(&machine.cwd);
    machine.write(
        &format!("~/.claude/projects/{folder}/memory/MEMORY.md"),
        "hush memory",
    );
    let mut session = machine.session(CLIENT, MODEL);
    session.raw(json!({"type": "ai-title", "aiTitle": "hush title"}));
    session
        .say("Never say hush prompt.")
        .read("src/a.ts")
        .read("../hush/b.ts");
    session
        .write("../.claude/plans/hush-plan.md", "hush plan")
        .bash("env", "API_KEY=Tr0ub4dor3xyz9Tr0ub4dor3");
    let task = json!({"command": "hush-command", "description": "hush task"});
    session.call(
        "Bash",
        task,
        &format!("Started in {}", machine.cwd.display()),
        json!({"backgroundTaskId": "b1"}),
    );
    session.reply("hush reply").save();
    machine
}

fn names_no_home(page: &str, machine: &Machine) -> bool {
    !page.contains(
        machine
            .home
            .file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_start_matches('.'),
    )
}

#[test]
fn a_page_holds_names_and_sizes_and_nothing_private() {
    let machine = private();
    for arguments in [&["context"][..], &["compact", "--focus", "hush focus"]] {
        let page = page(&machine, arguments);
        for shown in [
            "src/a.ts",
            "…/b.ts",
            "…/MEMORY.md",
            "background work",
            &figure(machine.window(&[]).tokens()),
        ] {
            assert!(page.contains(shown), "{shown}");
        }
        assert!(!page.contains("hush") && names_no_home(&page, &machine));
    }
}

#[test]
fn text_is_there_when_asked_for_without_secrets_or_the_home() {
    let machine = private();
    let page = page(&machine, &["context", "--text"]);
    assert!(
        ["hush title", "hush prompt", "hush code", "hush rule"]
            .iter()
            .all(|text| page.contains(text))
    );
    assert!(!page.contains("Tr0ub4dor") && names_no_home(&page, &machine));
}

#[test]
fn the_home_of_another_machine_stays_out_too() {
    for (cwd, file) in [
        ("/Users/hush/shop", "/Users/hush/notes.md"),
        (
            "/home/hush",
            "/home/hush/.claude/projects/-home-hush/memory/notes.md",
        ),
        ("/", "/home/hush/notes.md"),
        (r"C:\Users\hush\shop", r"C:\Users\hush\notes.md"),
    ] {
        let machine = Machine::with(&[]);
        let mut session = machine.session(CLIENT, MODEL);
        session
            .say("Look.")
            .call("Read", json!({"file_path": file}), "text", json!({}))
            .reply("Seen.");
        session
            .records
            .iter_mut()
            .for_each(|record| record["cwd"] = json!(cwd));
        session.save();
        let page = page(&machine, &["context"]);
        assert!(page.contains("notes.md") && !page.contains("hush"), "{cwd}");
    }
}

#[test]
fn markup_stays_text_and_nothing_is_fetched() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(CLIENT, MODEL);
    session
        .say("</pre><script>alert(1)</script>")
        .write("<img src=x onerror=alert(1)>.ts", "a")
        .reply("Done.")
        .save();
    let page = page(&machine, &["context", "--text"]);
    assert!(
        page.contains("&#60;img src=x onerror=alert(1)&#62;.ts")
            && page.contains("default-src 'none'")
    );
    assert!(
        ["<img", "<script", "://", "url(", "@import"]
            .iter()
            .all(|active| !page.contains(active))
    );
}

#[test]
fn growth_covers_every_window_and_marks_each_compaction() {
    let machine = Machine::with(&[("a.ts", &lines(500))]);
    let mut session = machine.session(CLIENT, MODEL);
    let before = session.say("Look.").read("a.ts").reply("Seen.").tokens;
    let after = session.compact("A summary.").say("Go on.").tokens;
    session.reply("Done.").say("More.").reply("Done.").save();
    let page = page(&machine, &["context"]);
    assert!(page.contains("each of 4 requests") && page.contains(r#"<line x1="50.00%""#));
    assert!(page.contains(&format!(
        "<li>Manual compaction from {} tokens to {},",
        figure(before),
        figure(after)
    )));
}

#[test]
fn a_slip_does_not_overwrite_the_transcript() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(CLIENT, MODEL);
    let path = session.say("Hello.").save();
    let output = machine.run(&["context", "--html", path.to_str().unwrap()]);
    assert!(output.status == 2 && output.stderr.contains("left alone"));
    assert_eq!(fs::read_to_string(path).unwrap(), session.text());
}

#[test]
fn no_page_is_written_among_the_clients_files() {
    let machine = Machine::with(&[("~/.claude/settings.json", "{}")]);
    let page = machine.path("~/.claude/page.html");
    let output = machine.run(&["context", "--html", page.to_str().unwrap()]);
    assert_eq!(
        (output.status, page.exists()),
        (2, false),
        "{}",
        output.stderr
    );
}
