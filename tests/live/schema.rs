use serde_json::Value;

use crate::support::Machine;
use crate::{CLIENT, MODEL};

fn schema(machine: &Machine, name: &str) -> Value {
    serde_json::from_str(&machine.print(&["schema", name])).unwrap()
}

#[test]
fn a_schema_has_the_fields_that_its_command_prints() {
    let machine = Machine::with(&[("CLAUDE.md", "Run the tests.")]);
    machine.session(CLIENT, MODEL).say("Hello.").reply("Hello.").save();
    for run in ["context", "compact", "why CLAUDE.md", "verify", "count CLAUDE.md"] {
        let run: Vec<_> = run.split(' ').collect();
        let (schema, report) = (schema(&machine, run[0]), machine.json(&run));
        let required = schema["required"].as_array().unwrap();
        assert!(required.iter().all(|key| report.get(key.as_str().unwrap()).is_some()), "{run:?}");
        assert!(report.as_object().unwrap().keys().all(|key| schema["properties"].get(key).is_some()), "{run:?}");
    }
}
