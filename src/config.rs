//! `.ctxplan.yaml`: a project's budgets, the phrases that must last, its lint settings and prices.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::{DeserializeOwned, Error, IgnoredAny};
use strum::IntoEnumIterator;

use crate::files::Reader;
use crate::spec::prices::{OwnPrice, Prices};
use crate::spec::{Category, ClientVersion};

pub(crate) const FILE_NAME: &str = ".ctxplan.yaml";
/// A larger file is refused, since YAML's nesting makes parsing slow.
const MAX_BYTES: usize = 32 << 10;

/// The most tokens for each thing that has a budget.
pub(crate) type Budgets = BTreeMap<Budgeted, u32>;

/// The optional file at a repository's root. A key that isn't known is an error, so that a typo
/// can't hide a check.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    /// The most tokens for `startup`, or for a category.
    pub budgets: Budgets,
    /// Phrases that must be in the window after any compaction.
    pub must_survive: Vec<String>,
    pub lint: LintSettings,
    /// What you pay in the place of the list prices, by a model's id or name.
    #[schemars(with = "BTreeMap<String, OwnPrice>")]
    pub prices: Prices,
}

/// What `ctxplan lint` judges, and how strictly.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LintSettings {
    /// A level for each lint that should not have its default.
    pub severity: BTreeMap<String, LintLevel>,
    /// Paths in which nothing is reported, written as in `.gitignore`.
    pub ignore: Vec<String>,
    /// The folders in which people start sessions. The default is the root alone.
    pub start_dirs: Vec<PathBuf>,
    /// The version of Claude Code to assume. The default is the newest known.
    #[schemars(with = "Option<String>")]
    pub client_version: Option<ClientVersion>,
    /// The model's id or alias. The default is that of the repository's settings, or else
    /// Claude Code's.
    pub model: Option<String>,
    /// The size of the window in tokens. The default is the model's.
    pub window: Option<NonZeroU32>,
}

/// How a lint's findings are reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Level")]
pub(crate) enum LintLevel {
    Off,
    Note,
    Warning,
    Error,
}

/// What a budget can be set for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, strum::Display)]
#[serde(try_from = "String")]
pub(crate) enum Budgeted {
    /// The text on disk that loads in every session.
    #[strum(to_string = "startup")]
    Startup,
    #[strum(transparent)]
    Category(Category),
}

impl Budgeted {
    fn all() -> impl Iterator<Item = Self> {
        std::iter::once(Self::Startup).chain(Category::iter().map(Self::Category))
    }
}

impl JsonSchema for Budgeted {
    fn schema_name() -> Cow<'static, str> {
        "Budgeted".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let names: Vec<_> = Self::all().map(|budgeted| budgeted.to_string()).collect();
        json_schema!({"type": "string", "enum": names})
    }
}

impl TryFrom<String> for Budgeted {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        let found = Self::all().find(|budgeted| budgeted.to_string() == key);
        found.ok_or_else(|| {
            let names: Vec<_> = Self::all().map(|it| format!("`{it}`")).collect();
            let names = names.join(", ");
            format!("unknown budget `{key}`, expected one of {names}")
        })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {err}", path.display())]
pub(crate) struct BadConfig {
    pub path: PathBuf,
    pub err: serde_yaml::Error,
}

impl Config {
    /// Reads the file in `root`, if there is one.
    pub(crate) fn load(reader: &Reader, root: &Path) -> Result<Self, BadConfig> {
        parse(reader, root.join(FILE_NAME))
    }
}

/// The file with only its budgets or its prices checked, so that a command doesn't fail over a key
/// that it never reads.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "keys with their values")]
struct PartialConfig<B: Default, P: Default> {
    budgets: B,
    must_survive: IgnoredAny,
    lint: IgnoredAny,
    prices: P,
}

/// The budgets of the file in `root`.
pub(crate) fn load_budgets(reader: &Reader, root: &Path) -> Result<Budgets, BadConfig> {
    Ok(parse::<PartialConfig<_, IgnoredAny>>(reader, root.join(FILE_NAME))?.budgets)
}

/// The prices alone, from a file of this form at `path`.
pub(crate) fn load_prices(reader: &Reader, path: &Path) -> Result<Prices, BadConfig> {
    Ok(parse::<PartialConfig<IgnoredAny, _>>(reader, path.to_owned())?.prices)
}

fn parse<T: DeserializeOwned + Default>(reader: &Reader, path: PathBuf) -> Result<T, BadConfig> {
    let text = reader.text(&path).unwrap_or_default();
    if text.len() > MAX_BYTES {
        let err = Error::custom(format!("it is over {} KiB", MAX_BYTES >> 10));
        return Err(BadConfig { path, err });
    }
    // A file that is empty, or has only comments, is YAML's null.
    let parsed = serde_yaml::from_str::<Option<T>>(text.trim_start_matches('\u{feff}'));
    let config = parsed.map_err(|err| BadConfig { path, err })?;
    Ok(config.unwrap_or_default())
}
