//! Turns each table in `rules/` into JSON, which the program parses ten times as fast as YAML.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::{Value, json};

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
            table => table,
        };
        let name = path.strip_prefix("rules")?.with_extension("json");
        fs::write(out_dir.join(name), table.to_string())?;
    }
    Ok(())
}

/// A row names only what changed in its version. This gives each version with its whole table.
fn by_version(rows: Vec<Value>) -> Value {
    let mut table = Value::Null;
    let versions = rows.into_iter().map(|row| {
        overlay(&mut table, row);
        json!([table["since"], table])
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
