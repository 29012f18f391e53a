//! Every report counts the briefing of a session that has the plugin.

use serde_json::{Value, json};

use crate::support::Machine;
use crate::{long_session, with_plugin};

fn option<'p>(plan: &'p Value, action: &str) -> Option<&'p Value> {
    plan["options"]
        .as_array()
        .unwrap()
        .iter()
        .find(|option| option["action"] == action)
}

#[test]
fn the_briefing_counts_in_the_next_window_and_takes_prompts_out_of_risk() {
    let plain = Machine::with(&[]);
    long_session(&plain).save();
    let without = plain.json(&["compact"]);
    assert_eq!(
        (&without["briefing"], &without["at_risk"][0]["prompt"]),
        (&Value::Null, &json!(1))
    );

    let machine = with_plugin(json!({"budget": 3000}));
    long_session(&machine).save();
    let with = machine.json(&["compact"]);
    let tokens = |report: &Value, part: &str| report[part]["tokens"].as_i64().unwrap();
    assert!((2800..=3000).contains(&tokens(&with, "briefing")));
    assert!(
        (tokens(&with, "next") - tokens(&without, "next") - tokens(&with, "briefing")).abs() < 100
    );
    assert_eq!(
        (&with["at_risk"], with["briefing"].get("text")),
        (&json!([]), None)
    );
    assert_eq!(
        machine.forecast(&[]).0.item("spell it colour")["fate"],
        "briefed"
    );

    assert_eq!(
        option(&machine.json(&["plan"]), "compact").unwrap()["tokens"],
        with["next"]["tokens"]
    );
    assert!(
        machine
            .print(&["why", "spell it colour"])
            .contains("briefing quotes it")
    );
    let line = machine.print(&["statusline", "--session", "5e55"]);
    assert!(
        line.contains(&format!("~{}k after", (tokens(&with, "next") + 500) / 1000)),
        "{line}"
    );
}

#[test]
fn the_preview_says_how_much_of_a_match_is_still_lost() {
    let machine = with_plugin(json!({"budget": 1200}));
    long_session(&machine).save();
    let page = machine.print(&["compact", "--focus", "refund"]);
    let row = page
        .lines()
        .find(|line| line.starts_with("  src/refund.ts"))
        .unwrap();
    assert!(
        row.contains("% briefed") && page.contains("\nBriefing  "),
        "{page}"
    );
    assert!(
        page.ends_with("/compact refund. Keep what matters in src/refund.ts.\n"),
        "{page}"
    );
}

#[test]
fn an_instant_compaction_has_no_summary_and_restores_nothing() {
    let machine = Machine::with(&[]);
    long_session(&machine).save();
    let (window, next) = machine.forecast(&["--instant"]);
    assert_eq!([next.category("summary"), next.category("files")], [0, 0]);
    assert!(window.items().all(|item| item["fate"] != "summarized"));
    assert!(next.items().all(|item| item["fate"] != "dropped"));
    let report = machine.json(&["compact", "--instant", "--focus", "refund"]);
    assert_eq!(
        (&report["command"], &report["falls_back"]),
        (&json!("/compact --instant refund"), &Value::Null)
    );
}

#[test]
fn plan_prices_an_instant_compaction_where_it_can_be_had() {
    let machine = with_plugin(json!({"budget": 3000}));
    long_session(&machine).save();
    let plan = machine.json(&["plan"]);
    let cold = |action| {
        option(&plan, action).unwrap()["cost_cold_usd"]
            .as_f64()
            .unwrap()
    };
    assert!(cold("compact-instantly") * 2.0 < cold("compact"));
    assert_eq!(
        option(&plan, "compact-instantly").unwrap()["recommended"],
        false
    );
    assert_eq!(
        option(
            &machine.json(&["plan", "--client-version", "2.1.346"]),
            "compact-instantly"
        ),
        None
    );
}

#[test]
fn with_the_option_every_forecast_is_instant() {
    let machine = with_plugin(json!({"instant": true}));
    long_session(&machine).save();
    assert_eq!(machine.json(&["compact"])["instant"], true);
    let old = machine.json(&["compact", "--client-version", "2.1.346"]);
    assert!(old["instant"] == false && old["falls_back"].as_str().unwrap().contains("2.1.347"));
}

#[test]
fn a_client_without_modules_gets_what_a_hook_can_give() {
    let machine = with_plugin(json!({}));
    long_session(&machine).save();
    let length = |version| {
        let report = machine.json(&["compact", "--text", "--client-version", version]);
        report["briefing"]["text"].as_str().unwrap().len()
    };
    assert!(length("2.1.285") <= 10_000 && length("2.1.286") > 20_000);
}
