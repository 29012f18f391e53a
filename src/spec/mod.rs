//! Claude Code's behaviour as typed tables, from `rules/*.yaml`, so that a new release of it is a
//! change to data.
//!
//! What differs between versions is reached through one [`Spec`]. What holds in all of them is a
//! static of its own: `NAMES`, `SETTINGS`, `PINS`, `PROVIDERS`, `TRANSCRIPT`, `SHELL`, `LINT_TABLE`
//! and `ESTIMATES`.

mod built_in;
mod estimates;
mod kind;
mod lint;
pub(crate) mod loading;
pub(crate) mod models;
pub(crate) mod placement;
pub(crate) mod planning;
pub(crate) mod prices;
mod shell;
pub(crate) mod survival;
mod table;
pub(crate) mod transcript;

use std::sync::{LazyLock, OnceLock};

use self::built_in::BuiltIn;
pub(crate) use self::built_in::StartFiles;
pub use self::estimates::ESTIMATES;
pub(crate) use self::estimates::Tolerances;
pub(crate) use self::kind::Category;
pub use self::kind::{Fate, Kind};
pub(crate) use self::lint::LINT_TABLE;
pub use self::loading::Loading;
pub(crate) use self::loading::{ConfigDir, NAMES};
use self::models::Model;
use self::planning::Planning;
pub(crate) use self::shell::{AllowedOptions, SHELL};
pub use self::survival::Survival;
pub use self::table::ClientVersion;
use self::table::Rows;
pub(crate) use self::table::Words;
use crate::text::json::embedded;
use crate::tokens::Tokens;

static LOADING: LazyLock<Rows> = LazyLock::new(|| Rows::new(embedded!("loading")));
static MODELS: LazyLock<Rows> = LazyLock::new(|| Rows::new(embedded!("models")));
/// The survival table of every client version.
pub static SURVIVAL: LazyLock<Rows> = LazyLock::new(|| Rows::new(embedded!("survival")));

static BUILT_IN: LazyLock<Rows> = LazyLock::new(|| Rows::new(embedded!("built-in")));
static PLANNING: LazyLock<Rows> = LazyLock::new(|| Rows::new(embedded!("planning")));

/// Parses the tables that a lint needs, in the order in which it needs them.
pub(crate) fn preload_for_lint() {
    LazyLock::force(&MODELS);
    LazyLock::force(&SURVIVAL);
    LazyLock::force(&ESTIMATES);
    LazyLock::force(&LINT_TABLE);
    LazyLock::force(&BUILT_IN);
    LazyLock::force(&transcript::TRANSCRIPT);
    LazyLock::force(&placement::PLACEMENT);
    LazyLock::force(&SHELL);
}

/// All that is known of one client version running one model.
#[derive(Clone, Debug)]
pub struct Spec {
    pub version: ClientVersion,
    pub model: Model,
    pub loading: Loading,
    pub survival: Survival,
    /// Resolved at the first use, which most commands never make.
    planning: OnceLock<Planning>,
    /// Likewise, since a newer transcript logs all of it.
    built_in: OnceLock<BuiltIn>,
}

impl Spec {
    /// `model` is an id or an alias; without one it is the client's default.
    pub fn new(version: ClientVersion, model: Option<&str>) -> Self {
        Self::for_model(version, Model::new(version, model))
    }

    pub fn for_model(version: ClientVersion, model: Model) -> Self {
        Self {
            version,
            model,
            loading: LOADING.resolve(version),
            survival: SURVIVAL.resolve(version),
            planning: OnceLock::new(),
            built_in: OnceLock::new(),
        }
    }

    pub fn planning(&self) -> &Planning {
        self.planning.get_or_init(|| PLANNING.resolve(self.version))
    }

    pub fn built_in(&self) -> &BuiltIn {
        self.built_in.get_or_init(|| BUILT_IN.resolve(self.version))
    }

    /// How much larger the system prompt and the tools get when this client writes them for `to` in
    /// place of `from`. Until a compaction, a window keeps those of the model that it began with.
    pub fn base_change(&self, from: &str, to: &Model) -> Tokens {
        if models::name_of(from) == to.name || models::family_of(from).is_none() {
            return 0;
        }
        let from = Model::new(self.version, Some(from));
        let scale = models::wrapper_scale(to.family) / models::wrapper_scale(from.family);
        let table = self.built_in();
        table.base_tokens(to) - (table.base_tokens(&from) as f64 * scale) as Tokens
    }

    /// The newest client that the tables were checked against.
    pub fn newest_client() -> ClientVersion {
        static NEWEST: LazyLock<ClientVersion> = LazyLock::new(|| MODELS.first("newest_client"));
        *NEWEST
    }

    /// Estimates bare text in this model's tokens.
    pub fn count(&self, text: &str) -> Tokens {
        self.model.count(text)
    }

    /// Turns a `wrapper_tokens` figure of the tables, the size of some of the client's own text,
    /// into this model's tokens.
    pub fn wrapper_tokens(&self, figure: Tokens) -> Tokens {
        (figure as f64 * models::wrapper_scale(self.model.family)).round() as Tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_every_table_resolves() {
        let tables = [&*LOADING, &*MODELS, &*SURVIVAL, &*BUILT_IN];
        for version in tables.into_iter().flat_map(Rows::versions) {
            let spec = Spec::new(version, None);
            assert!(spec.model.known, "{version}");
            assert!(spec.built_in().base_tokens(&spec.model) > 0);
            assert!(version <= Spec::newest_client());
        }
    }

    #[test]
    fn the_rows_of_a_table_rise_from_the_first_version() {
        for rows in [&*LOADING, &*MODELS, &*SURVIVAL, &*BUILT_IN, &*PLANNING] {
            assert_eq!(rows.versions().next(), Some(ClientVersion::default()));
            assert!(rows.versions().is_sorted());
        }
    }

    #[test]
    fn a_row_holds_from_its_version_on() {
        let listing = |version: &str| {
            Spec::new(version.parse().unwrap(), None)
                .survival
                .fate(Kind::SkillEntry)
        };
        assert_eq!(listing("2.1.303"), Fate::Dropped);
        assert_eq!(listing("2.1.304"), Fate::Reloaded);
        assert_eq!(listing("3.0.0"), Fate::Reloaded);
    }

    #[test]
    fn a_model_is_known_under_every_spelling() {
        let name = |id| Spec::new(Spec::newest_client(), Some(id)).model.name;
        assert_eq!(name("claude-sonnet-4-5-20250929"), "sonnet-4-5");
        assert_eq!(name("us.anthropic.claude-opus-4-6-v1:0"), "opus-4-6");
        assert_eq!(name("claude-opus-4@20250514"), "opus-4");
        assert_eq!(name("Opus[1M]"), "opus-5-6");
        assert_eq!(name("anthropic/claude-sonnet-4.6"), "sonnet-4-6");
        assert_eq!(name("gemini-claude-opus-4-5-thinking"), "opus-4-5");
        assert_eq!(name("claude-sonnet-4-0"), "sonnet-4");
        assert_eq!(name("Default (Opus 4.6 with 1M context)"), "opus-4-6");
        let future = Model::new(Spec::newest_client(), Some("claude-opus-4-9"));
        assert!(!future.known);
    }
}
