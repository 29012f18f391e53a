use serde_json::{Value, json};

use crate::layout_of;
use crate::moves::recommended;
use crate::support::{Machine, Session};

/// 15:00 on the day of the session, and three days later.
const SOON: i64 = 1_794_322_800;
const LATE: i64 = SOON + 3 * 86_400;

fn started(machine: &Machine, version: &str) -> Session {
    let mut session = machine.session(version, "claude-opus-5");
    session
        .say("Round the totals.")
        .reply("Done.")
        .say("Now test them.");
    session
}

fn refuse(session: &mut Session, text: &str, quota: Value) {
    let message = json!({"model": "<synthetic>", "content": [{"type": "text", "text": text}]});
    session.add(json!({"type": "assistant", "isApiErrorMessage": true, "quotaLimits": quota, "message": message}));
}

fn hit(session: &mut Session, limit: &str, resets_at: i64) {
    refuse(
        session,
        "Refused.",
        json!({"status": "rejected", "rateLimitType": limit, "resetsAt": resets_at}),
    );
}

/// The plan of a session that hit a limit, after `then`.
fn plan(
    files: &[(&str, &str)],
    limit: &str,
    resets_at: i64,
    then: impl FnOnce(&mut Session),
) -> Value {
    let machine = Machine::with(files);
    let mut session = started(&machine, "2.1.296");
    hit(&mut session, limit, resets_at);
    then(&mut session);
    session.save();
    machine.json(&["plan"])
}

fn continues(files: &[(&str, &str)], then: impl FnOnce(&mut Session)) -> bool {
    plan(files, "five_hour", SOON, then)["pause"]["continues_by_itself"]
        .as_bool()
        .unwrap()
}

fn inform(session: &mut Session, text: &str) {
    session.add(json!({"type": "system", "subtype": "informational", "content": text}));
}

#[test]
fn layout() {
    let machine = Machine::with(&[]);
    let mut session = started(&machine, "2.1.296");
    hit(&mut session, "seven_day_opus", SOON);
    session.save();
    insta::assert_snapshot!(layout_of(&machine.print(&["plan"])));
}

#[test]
fn a_near_reset_is_waited_for_and_a_far_one_is_handed_off() {
    let near = plan(&[], "five_hour", SOON, |_| {});
    let far = plan(&[], "seven_day", LATE, |_| {});
    assert_eq!(
        (&near["pause"]["limit"], &near["pause"]["resets_at"]),
        (&json!("five_hour"), &json!("2026-11-10T15:00:00Z"))
    );
    assert_eq!(
        (recommended(&near), &near["pause"]["continues_by_itself"]),
        ("continue", &json!(true))
    );
    assert_eq!(
        (recommended(&far), &far["pause"]["continues_by_itself"]),
        ("clear", &json!(false))
    );
    assert_eq!(far["pause"]["other_model_helps"], false);
}

#[test]
fn a_limit_on_one_family_leaves_the_others_free() {
    assert_eq!(
        recommended(&plan(&[], "seven_day_opus", LATE, |_| {})),
        "switch-model"
    );
    let other = plan(&[], "seven_day_sonnet", SOON, |_| {});
    assert_eq!(
        (recommended(&other), &other["pause"]["continues_by_itself"]),
        ("continue", &json!(false))
    );
}

#[test]
fn a_project_can_only_turn_the_setting_off() {
    let on = r#"{"autoContinueAtUsageLimit": true}"#;
    let off = r#"{"autoContinueAtUsageLimit": false}"#;
    let user = "~/.claude/settings.json";
    let project = ".claude/settings.json";
    let managed = "~/managed/managed-settings.json";
    assert!(!continues(&[(user, off)], |_| {}));
    assert!(!continues(&[(project, on)], |_| {}));
    assert!(continues(&[(user, on), (project, off)], |_| {}));
    assert!(!continues(&[(user, on), (managed, off)], |_| {}));
}

#[test]
fn what_follows_the_limit_can_end_a_wait_or_begin_one() {
    assert!(!continues(&[], |session| _ = session.exit()));
    assert!(!continues(&[], |session| _ =
        session.say("<command-name>/login</command-name>")));
    assert!(continues(&[], |session| _ =
        session.say("<command-name>/usage</command-name>")));
    assert!(!continues(&[], |session| inform(
        session,
        "Automatic continue cancelled"
    )));
    assert!(!continues(&[], |session| session.last()["entrypoint"] =
        json!("sdk-cli")));
    let chosen = plan(&[], "seven_day", LATE, |session| {
        inform(session, "Usage limit reached, so it waits")
    });
    assert_eq!(chosen["pause"]["continues_by_itself"], true);
}

#[test]
fn it_continues_three_times_for_one_prompt() {
    let again = |times| {
        move |session: &mut Session| {
            (0..times).for_each(|_| hit(session.reply("Going on."), "five_hour", SOON))
        }
    };
    assert!(continues(&[], again(2)));
    assert!(!continues(&[], again(3)));
}

#[test]
fn a_real_response_ends_the_pause_and_a_throttle_is_none() {
    assert_eq!(
        plan(&[], "five_hour", SOON, |session| _ = session.reply("Back."))["pause"],
        Value::Null
    );
    let throttled = |session: &mut Session| {
        refuse(
            session.reply("Back."),
            "Rate limited; not a usage limit",
            json!(null),
        )
    };
    assert_eq!(
        plan(&[], "five_hour", SOON, throttled)["pause"],
        Value::Null
    );
}

#[test]
fn an_old_client_gives_the_reset_in_words_and_never_continues() {
    for (version, text, limit) in [
        (
            "2.1.228",
            "The session limit is used up, and resets 4pm (Europe/Madrid)",
            "five_hour",
        ),
        ("1.0.56", "The usage limit is used up|1794322800", "unknown"),
    ] {
        let machine = Machine::with(&[]);
        let mut session = started(&machine, version);
        refuse(&mut session, text, json!(null));
        session.save();
        let pause = &machine.json(&["plan"])["pause"];
        assert_eq!(
            (&pause["limit"], &pause["resets_at"]),
            (&json!(limit), &json!("2026-11-10T15:00:00Z"))
        );
        assert_eq!(pause["continues_by_itself"], false);
    }
}
