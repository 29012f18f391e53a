use serde_json::{Value, json};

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
        "context", "compact", "plan", "timeline", "handoff", "sessions", "verify", "lint", "audit",
        "trim",
    ];
    for run in bare
        .into_iter()
        .chain(["why CLAUDE.md", "count CLAUDE.md", "recall hello"])
    {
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

/// The schemas are the contract with programs, so any change to one has to be seen and accepted.
#[test]
fn the_contract_is_as_it_was() {
    let machine = Machine::with(&[]);
    for name in [
        "context", "compact", "why", "plan", "timeline", "handoff", "sessions", "verify", "lint",
        "count", "recall", "config", "audit", "trim",
    ] {
        let schema = schema(&machine, name);
        let mut outline = outlined(name, &schema);
        for (name, definition) in schema["$defs"].as_object().into_iter().flatten() {
            outline += &outlined(name, definition);
        }
        insta::assert_snapshot!(name, outline);
    }
}

/// A type with one line for each of its fields, without the descriptions.
fn outlined(name: &str, definition: &Value) -> String {
    let Some(fields) = definition["properties"].as_object() else {
        return format!("{name} = {}\n", type_of(definition));
    };
    let mut outline = format!("{name}\n");
    for (field, schema) in fields {
        let is_required = definition["required"]
            .as_array()
            .is_some_and(|keys| keys.contains(&json!(field)));
        outline += &format!(
            "  {field}{}: {}\n",
            if is_required { "" } else { "?" },
            type_of(schema)
        );
    }
    outline
}

fn type_of(schema: &Value) -> String {
    let choices = ["anyOf", "oneOf", "enum"]
        .into_iter()
        .find_map(|key| schema[key].as_array());
    if let Some(choices) = choices {
        return choices.iter().map(type_of).collect::<Vec<_>>().join(" | ");
    }
    let own = ["$ref", "const", "type"]
        .into_iter()
        .find_map(|key| schema.get(key))
        .unwrap_or(schema);
    let own = own.to_string().replace('"', "").replace("#/$defs/", "");
    match schema.get("items").or(schema.get("additionalProperties")) {
        Some(inner) => format!("{own} of {}", type_of(inner)),
        None => own,
    }
}
