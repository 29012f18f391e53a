//! Turns each table in `rules/` into JSON, which the program parses ten times as fast as YAML.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    for entry in fs::read_dir("rules")? {
        let path = entry?.path();
        if path.extension().is_none_or(|extension| extension != "yaml") {
            continue;
        }
        let table = serde_yaml::from_str(&fs::read_to_string(&path)?)
            .map_err(|err| format!("{}: {err}", path.display()))?;
        let table = match table {
            Value::Array(rows) => by_version(rows),
            table => table.to_string(),
        };
        let name = path.strip_prefix("rules")?.with_extension("json");
        fs::write(out_dir.join(name), table)?;
    }
    Ok(())
}

/// A row names only what changed in its version. This gives a line for each, with the version,
/// a space and the whole table, so that only the line that is needed is parsed.
fn by_version(rows: Vec<Value>) -> String {
    let mut table = Value::Null;
    let versions = rows.into_iter().map(|row| {
        overlay(&mut table, row);
        format!("{} {table}\n", table["since"])
    });
    versions.collect()
}

fn overlay(table: &mut Value, changes: Value) {
    match (table, changes) {
        (Value::Object(table), Value::Object(changes)) => {
            for (key, change) in changes {
                overlay(table.entry(key).or_insert(Value::Null), change);
            }
        }
        (value, change) => *value = change,
    }
}
