use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Machine, Session, lines};
use crate::{CLIENT, MODEL};

/// Long enough for its usage figure to be believed.
const REPLY: &str = "The parcel helper is renamed, and all of its tests pass again.";
/// Only keeps a broken watch from hanging the tests.
const PATIENCE: Duration = Duration::from_secs(60);

struct Watch {
    child: Child,
    frames: Receiver<Value>,
}

impl Watch {
    fn start(machine: &Machine, flags: &[&str]) -> Self {
        let mut command = machine.command();
        let mut child = command
            .args(["context", "--watch", "--json"])
            .args(flags)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let (sender, frames) = mpsc::channel();
        thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Self { child, frames }
    }

    fn next(&self) -> Value {
        self.frames.recv_timeout(PATIENCE).unwrap()
    }

    /// Waits for the frame with this session's total, and gives the ids of the frames before it.
    fn reaches(&self, session: &Session) -> Vec<Value> {
        let is_other = |frame: &Value| {
            frame["window"]["tokens"] != session.tokens || frame["session"]["id"] != session.id
        };
        std::iter::repeat_with(|| self.next())
            .take_while(is_other)
            .map(|frame| frame["session"]["id"].clone())
            .collect()
    }

    /// Waits for the frame that a fresh `context` prints now.
    fn equals_fresh(&self, machine: &Machine) -> Value {
        let fresh = machine.json(&["context"]);
        self.shows(&fresh);
        fresh
    }

    fn shows(&self, expected: &Value) {
        let mut last = Value::Null;
        while last != *expected {
            match self.frames.recv_timeout(PATIENCE) {
                Ok(frame) => last = frame,
                Err(_) => assert_eq!(last, *expected),
            }
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn begun(machine: &Machine, id: &str, prompt: &str) -> Session {
    let mut session = machine.session(CLIENT, MODEL);
    id.clone_into(&mut session.id);
    session.say(prompt).say(&lines(id.len())).reply(REPLY);
    session
}

/// Appends what the file lacks of the session, less `withheld` bytes.
fn append(path: &Path, session: &Session, withheld: usize) {
    let text = session.text();
    let mut file = File::options().append(true).open(path).unwrap();
    file.write_all(
        &text.as_bytes()[file.metadata().unwrap().len() as usize..text.len() - withheld],
    )
    .unwrap();
}

#[test]
fn a_watch_awaits_a_session_and_follows_it_through_a_compaction() {
    let machine = Machine::with(&[]);
    let watch = Watch::start(&machine, &[]);
    assert_eq!(watch.next()["session"], Value::Null);
    let mut session = begun(&machine, "first", "Hello.");
    let path = session.save();
    watch.reaches(&session);
    append(&path, session.say(&lines(50)).reply(REPLY), 20);
    assert!(
        watch.next()["window"]["tokens"].as_i64().unwrap() > 20_500,
        "the prompt shows before the reply is whole"
    );
    append(&path, &session, 0);
    watch.reaches(&session);
    append(
        &path,
        session.compact("A summary.").say("Go on.").reply(REPLY),
        0,
    );
    watch.reaches(&session);
}

#[test]
fn a_file_that_is_cut_or_overwritten_is_read_anew() {
    let machine = Machine::with(&[]);
    begun(&machine, "one", &lines(50)).save();
    let watch = Watch::start(&machine, &["--session", "one"]);
    watch.next();
    for prompt in ["Shorter.".to_owned(), lines(90)] {
        let other = begun(&machine, "one", &prompt);
        other.save();
        watch.reaches(&other);
    }
}

#[test]
fn an_open_file_that_is_replaced_is_read_anew() {
    let machine = Machine::with(&[]);
    let mut longer = begun(&machine, "one", &lines(90));
    let path = longer.save();
    let watch = Watch::start(&machine, &["--session", "one"]);
    watch.reaches(&longer);
    machine.write("~/copy", longer.say("More.").reply(REPLY).text());
    fs::rename(machine.path("~/copy"), path).unwrap();
    watch.reaches(&longer);
}

#[test]
fn a_chosen_session_is_followed_through_clear_and_no_other_is() {
    let machine = Machine::with(&[]);
    let mut chosen = begun(&machine, "chosen", "Hello.");
    let path = chosen.save();
    let watch = Watch::start(&machine, &["--session", "chosen"]);
    watch.reaches(&chosen);
    let stranger = begun(&machine, "stranger", "Hello.").save();
    machine.touch(stranger.to_str().unwrap(), 0);
    append(&path, chosen.say("More.").reply(REPLY), 0);
    assert!(watch.reaches(&chosen).iter().all(|id| id == "chosen"));
    let cleared = begun(&machine, "cleared", "<command-name>/clear</command-name>");
    cleared.save();
    watch.reaches(&cleared);
}

#[test]
fn clear_shows_at_once_although_the_old_file_is_written_last() {
    let machine = Machine::with(&[]);
    let mut old = begun(&machine, "old", "Hello.");
    let path = old.save();
    let watch = Watch::start(&machine, &[]);
    watch.reaches(&old);
    let mut cleared = machine.session(CLIENT, MODEL);
    cleared.clock = old.clock;
    let new = cleared.say("<command-name>/clear</command-name>").save();
    machine.touch(new.to_str().unwrap(), 0);
    append(&path, old.exit(), 0);
    assert_eq!(watch.next()["session"]["id"], cleared.id);
}

#[test]
fn a_watch_shows_what_context_does_where_an_old_file_changed_last() {
    let machine = Machine::with(&[]);
    let old = begun(&machine, "old", "Hello.").save();
    let mut new = machine.session(CLIENT, MODEL);
    new.clock = 100;
    machine.touch(
        &new.say("Later.").reply(REPLY).save().to_string_lossy(),
        110,
    );
    machine.touch(&old.to_string_lossy(), 900);
    let frame = Watch::start(&machine, &[]).next();
    assert_eq!(frame["session"]["id"], new.id);
    assert_eq!(frame["window"], machine.json(&["context"])["window"]);
}

#[cfg(unix)]
#[test]
fn an_idle_watch_ends_when_its_reader_does() {
    let machine = Machine::with(&[]);
    let mut command = machine.command();
    let mut child = command
        .args(["context", "--watch", "--json"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(child.stdout.take().unwrap())
        .read_line(&mut String::new())
        .unwrap();
    let (sender, status) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait().unwrap()));
    assert!(status.recv_timeout(PATIENCE).unwrap().success());
}

/// The system would tell a folder nothing of a write through a file's other name, as a network share
/// tells nothing at all.
#[test]
fn a_change_that_sends_no_event_is_seen() {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, "5e551000-0000-4000-8000-000000000001", "Begin.");
    let other_name = machine.path("other-name");
    std::fs::hard_link(session.save(), &other_name).unwrap();
    let watch = Watch::start(&machine, &[]);
    watch.reaches(&session);
    session.say("Go on.").reply(REPLY);
    append(&other_name, &session, 0);
    assert_eq!(watch.next()["window"]["tokens"], session.tokens);
}

#[test]
fn a_watch_equals_context_after_an_append_a_rewind_a_compaction_and_a_new_session() {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, "first", "Hello.");
    let path = session.save();
    let watch = Watch::start(&machine, &[]);
    let mut seen = vec![watch.equals_fresh(&machine)];
    let steps: [fn(&mut Session) -> &mut Session; 5] = [
        |it| it.say("Test it.").bash("npm test", &lines(40)).reply(REPLY),
        |it| it.rewind("Test it.").say("Lint it.").reply(REPLY),
        |it| it.compact("A summary."),
        |it| it.say("Go on.").bash("npm run lint", &lines(9)),
        |it| it.reply(REPLY),
    ];
    for step in steps {
        append(&path, step(&mut session), 0);
        let frame = watch.equals_fresh(&machine);
        assert!(!seen.contains(&frame));
        seen.push(frame);
    }
    let mut second = machine.session(CLIENT, MODEL);
    second.clock = session.clock + 3600;
    second.say("Another task.").reply(REPLY).save();
    assert_eq!(watch.equals_fresh(&machine)["session"]["id"], second.id);
}

/// A record that the watch has read is spoilt where it lies, which any second read would show.
#[test]
fn an_append_is_read_without_the_records_before_it() {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, "one", "Hello.");
    let task = json!({"description": "Survey", "prompt": "Look around."});
    let logged = json!({"agentId": "a1", "status": "completed"});
    session
        .call("Agent", task, "SPOILT", logged)
        .say(&lines(90))
        .reply(REPLY);
    let path = session.save();
    let watch = Watch::start(&machine, &[]);
    watch.equals_fresh(&machine);
    let mut file = File::options().write(true).open(&path).unwrap();
    let offset = session.text().find("SPOILT").unwrap();
    file.seek(SeekFrom::Start(offset as u64)).unwrap();
    file.write_all(b"\"\"").unwrap();

    // Parallel calls: the second result moves the first off the chain.
    let calls = ["a", "b"].map(
        |id| json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "ls"}}),
    );
    let response = session.respond(json!(calls), 90).leaf.clone();
    for id in ["a", "b"] {
        let content = json!([{"type": "tool_result", "tool_use_id": id, "content": lines(20)}]);
        session
            .add(json!({"type": "user", "parentUuid": response, "message": {"content": content}}));
        machine.write("~/whole.jsonl", session.text());
        let whole = machine.path("~/whole.jsonl");
        let expected = machine.json(&["context", "--session", whole.to_str().unwrap()]);
        append(&path, &session, 0);
        let frame = watch.next();
        assert_eq!(frame["window"], expected["window"]);
        assert_eq!(frame["agents"][0], expected["agents"][0]);
        assert!(frame["agents"][0].is_object());
        assert_ne!(machine.json(&["context"])["window"], expected["window"]);
    }
}
