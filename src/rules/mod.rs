//! Claude Code's behaviour as typed tables, resolved once for a client version and a model.
//!
//! The facts live in `rules/*.yaml`, so that supporting a new client release is a change to data.

mod kind;
pub mod loading;
pub mod models;
pub mod planning;
mod rows;
pub mod survival;
pub mod transcript;
mod version;

use std::sync::LazyLock;

pub use kind::{Category, Fate, Kind};
pub use loading::Loading;
pub use models::Model;
pub use rows::Rows;
pub use survival::Survival;
pub use transcript::TRANSCRIPT;
pub use version::ClientVersion;

use crate::tokens::Tokens;

static LOADING: LazyLock<Rows> = LazyLock::new(|| Rows::parse(include_str!("../../rules/loading.yaml")));
static MODELS: LazyLock<Rows> = LazyLock::new(|| Rows::parse(include_str!("../../rules/models.yaml")));
/// The survival table of every client version.
pub static SURVIVAL: LazyLock<Rows> = LazyLock::new(|| Rows::parse(include_str!("../../rules/survival.yaml")));

/// Starts parsing the tables on another core, so that they are ready when a transcript has been scanned.
pub fn prepare() {
    _ = std::thread::Builder::new().spawn(|| {
        LazyLock::force(&TRANSCRIPT);
        [&MODELS, &LOADING, &SURVIVAL].into_iter().for_each(|table| _ = LazyLock::force(table));
    });
}

/// All that is known of one client version running one model.
#[derive(Clone, Debug)]
pub struct Rules {
    pub version: ClientVersion,
    pub model: Model,
    pub loading: Loading,
    pub survival: Survival,
}

impl Rules {
    /// `model` is an id or an alias; without one it is the client's default.
    pub fn new(version: ClientVersion, model: Option<&str>) -> Self {
        Self {
            version,
            model: Model::new(version, model),
            loading: LOADING.resolve(version),
            survival: SURVIVAL.resolve(version),
        }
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

    /// Turns a `wording` figure of the tables into this model's tokens.
    pub fn wording(&self, figure: Tokens) -> Tokens {
        (figure as f64 * self.model.wording_scale).round() as Tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_every_table_resolves() {
        for version in [&*LOADING, &*MODELS, &*SURVIVAL].into_iter().flat_map(Rows::versions) {
            assert!(Rules::new(version, None).model.known, "{version}");
            assert!(version <= Rules::newest_client());
        }
    }

    #[test]
    fn a_row_holds_from_its_version_on() {
        let listing = |version: &str| Rules::new(version.parse().unwrap(), None).survival.fate(Kind::SkillEntry);
        assert_eq!(listing("2.1.303"), Fate::Dropped);
        assert_eq!(listing("2.1.304"), Fate::Reloaded);
        assert_eq!(listing("3.0.0"), Fate::Reloaded);
    }

    #[test]
    fn a_model_is_known_under_every_spelling() {
        let name = |id| Rules::new(Rules::newest_client(), Some(id)).model.name;
        assert_eq!(name("claude-sonnet-4-5-20250929"), "sonnet-4-5");
        assert_eq!(name("us.anthropic.claude-opus-4-6-v1:0"), "opus-4-6");
        assert_eq!(name("claude-opus-4@20250514"), "opus-4");
        assert_eq!(name("Opus[1M]"), "opus-5-6");
        assert!(!Rules::new(Rules::newest_client(), Some("claude-opus-4-9")).model.known);
    }
}
