//! `ctxplan schema`

use std::process::ExitCode;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, schema_for};

use super::host;
use super::host::Host;
use crate::config::Config;
use crate::report::json;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan schema compact
  ctxplan schema config > ctxplan.schema.json    for your editor")]
pub(crate) struct Args {
    /// A command, or `config` for .ctxplan.yaml
    name: SchemaName,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum SchemaName {
    Context,
    Compact,
    Recall,
    Why,
    Plan,
    Audit,
    Trim,
    Timeline,
    Handoff,
    Sessions,
    Verify,
    Lint,
    Count,
    Config,
}

pub(crate) fn run(args: &Args, _: &Host) -> anyhow::Result<ExitCode> {
    host::print_json(&match args.name {
        SchemaName::Context => output::<json::Context>(),
        SchemaName::Compact => output::<json::compact::Compact>(),
        SchemaName::Recall => output::<json::recall::Recall>(),
        SchemaName::Why => output::<json::why::Why>(),
        SchemaName::Plan => output::<json::plan::Plan>(),
        SchemaName::Audit => output::<json::audit::Audit>(),
        SchemaName::Trim => output::<json::trim::Trim>(),
        SchemaName::Timeline => output::<json::timeline::Timeline>(),
        SchemaName::Handoff => output::<json::handoff::Handoff>(),
        SchemaName::Sessions => output::<json::sessions::Sessions>(),
        SchemaName::Verify => output::<json::verify::Verify>(),
        SchemaName::Lint => output::<json::lint::Lint>(),
        SchemaName::Count => output::<json::Count>(),
        SchemaName::Config => schema_for!(Config),
    })?;
    Ok(ExitCode::SUCCESS)
}

/// The schema of what is written, in which a field that may be null is there all the same.
fn output<Report: JsonSchema>() -> Schema {
    SchemaSettings::default()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<Report>()
}
