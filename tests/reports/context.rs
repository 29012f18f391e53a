use crate::support::{Machine, lines};

#[test]
fn the_total_is_the_last_request_and_its_reply() {
    let machine = Machine::with(&[("CLAUDE.md", "%root"), ("a.ts", &lines(100))]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session.say("Look. %prompt").read("a.ts").reply("Seen. %reply").save();
    let window = machine.window(&[]);
    assert_eq!(window.tokens(), session.tokens);
    assert_eq!(window.marks(), ["prompt", "reply", "root"]);
    assert_eq!(window.item("Line 100")["basis"], "measured");
    assert_eq!(window.category("unattributed"), 0);
}
