use serde_json::Value;

use crate::support::Machine;
use crate::{CLIENT, MODEL};

fn schema(machine: &Machine, name: &str) -> Value {
    serde_json::from_str(&machine.print(&["schema", name])).unwrap()
}

#[test]
fn a_schema_has_the_fields_that_its_command_prints() {
    let machine = Machine::with(&[("CLAUDE.md", "Run the tests.")]);
    machine
        .session(CLIENT, MODEL)
        .say("Hello.")
        .reply("Hello.")
        .save();
    let bare = [
        "context", "compact", "plan", "timeline", "handoff", "sessions", "verify", "lint",
    ];
    for run in bare.into_iter().chain(["why CLAUDE.md", "count CLAUDE.md"]) {
        let run: Vec<_> = run.split(' ').collect();
        let schema = schema(&machine, run[0]);
        let report = machine.json(&run);
        let required = schema["required"].as_array().unwrap();
        assert!(
            required
                .iter()
                .all(|key| report.get(key.as_str().unwrap()).is_some()),
            "{run:?}"
        );
        assert!(
            report
                .as_object()
                .unwrap()
                .keys()
                .all(|key| schema["properties"].get(key).is_some()),
            "{run:?}"
        );
    }
}

#[test]
fn the_config_schema_refuses_unknown_keys_as_the_program_does() {
    let schema = schema(&Machine::with(&[]), "config");
    assert!(
        ["budgets", "must_survive", "lint"]
            .iter()
            .all(|key| schema["properties"].get(key).is_some())
    );
    assert_eq!(
        (&schema["additionalProperties"], schema.get("required")),
        (&Value::Bool(false), None)
    );
}
