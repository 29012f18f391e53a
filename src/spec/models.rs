//! Models, their windows and the client's fixed overhead. `rules/models.yaml` explains each field.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{ClientVersion, ESTIMATES, MODELS};
use crate::tokens;
use crate::tokens::{Family, Tokens};

/// The variables that replace an alias's model, by alias. They are read before the version is
/// known.
pub(crate) static PINS: LazyLock<BTreeMap<String, Pin>> = LazyLock::new(|| MODELS.first("pins"));

#[derive(Debug, Deserialize)]
pub(crate) struct Pin {
    pub variable: String,
    #[serde(default)]
    pub extended: bool,
}

/// One model, as one client version runs it.
#[derive(Clone, Debug)]
pub struct Model {
    /// The id with any alias resolved, without `[1m]`.
    pub id: String,
    /// The key of the tables: the id without provider, `claude-` and date.
    pub name: String,
    /// The aliases that stand for it.
    pub aliases: Vec<String>,
    /// Whether the tables have it. If not, the rest is an assumption.
    pub known: bool,
    /// Whether it was asked for with `[1m]`.
    pub extended: bool,
    pub family: Family,
    pub wrapper_scale: f64,
    /// Whether its thinking stays in the window past the next prompt.
    pub keeps_thinking: bool,
    pub listing_chars_per_token: f64,
    /// The usual size of a compaction's summary.
    pub summary: Tokens,
    pub framing: Framing,
    pub sizes: WindowSizes,
    pub threshold: Threshold,
    pub overhead: Overhead,
    pub overhead_changes: OverheadChanges,
}

impl Model {
    /// Whether an id, in any spelling, or an alias stands for this model.
    pub fn answers_to(&self, id: &str) -> bool {
        name_of(id) == self.name || self.aliases.iter().any(|alias| alias == id)
    }

    /// `asked` is an id or an alias; without one it is the client's default.
    pub fn new(version: ClientVersion, asked: Option<&str>) -> Self {
        MODELS.resolve::<ModelTable>(version).model(asked)
    }

    /// Estimates bare text.
    pub fn count(&self, text: &str) -> Tokens {
        tokens::count(text, self.family)
    }

    /// What the API charges for an image, if these bytes start one.
    pub fn count_image(&self, bytes: &[u8]) -> Option<Tokens> {
        imagesize::blob_size(bytes)
            .ok()
            .map(|size| self.framing.image(size.width, size.height))
    }
}

/// What the API charges around text.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Framing {
    pub message: Tokens,
    pub call: Tokens,
    pub parameter: Tokens,
    pub result: Tokens,
    pub image_patch: usize,
    pub max_image: Tokens,
}

impl Framing {
    pub fn image(&self, width: usize, height: usize) -> Tokens {
        let patches = width
            .div_ceil(self.image_patch)
            .saturating_mul(height.div_ceil(self.image_patch));
        Tokens::try_from(patches)
            .unwrap_or(Tokens::MAX)
            .min(self.max_image)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(from = "(Tokens, Option<Tokens>)")]
pub struct WindowSize {
    /// The most that the model accepts.
    pub model: Tokens,
    /// The window within which the client compacts, if it does so ahead of the model's limit.
    pub auto_compact: Option<Tokens>,
}

impl WindowSize {
    /// A window that the client uses whole, and compacts ahead of.
    pub fn whole(tokens: Tokens) -> Self {
        Self {
            model: tokens,
            auto_compact: Some(tokens),
        }
    }
}

impl From<(Tokens, Option<Tokens>)> for WindowSize {
    fn from((model, auto_compact): (Tokens, Option<Tokens>)) -> Self {
        Self {
            model,
            auto_compact,
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct WindowSizes {
    pub plain: WindowSize,
    #[serde(rename = "1m")]
    pub extended: WindowSize,
    pub gateway: Option<WindowSize>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Threshold {
    pub output_reserve: Tokens,
    pub buffer: Tokens,
    pub min_window: Tokens,
    pub without_1m: Tokens,
    pub overrun: Tokens,
    pub set_by_model: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Overhead {
    pub system: Tokens,
    pub tools: Tokens,
    pub skills: Tokens,
    pub agents: Tokens,
    pub tool_names: Tokens,
    pub environment: Tokens,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct OverheadChanges {
    pub without_memory: Tokens,
    pub without_tool_search: Tokens,
    pub without_bundled_skills: Tokens,
}

#[derive(Debug, Deserialize)]
struct ModelTable {
    models: BTreeMap<String, ModelRow>,
    unknown_model: ModelRow,
    generations: BTreeMap<String, Generation>,
    aliases: BTreeMap<String, String>,
    windows: BTreeMap<String, WindowSizes>,
    threshold: Threshold,
    overhead: BTreeMap<Family, Overhead>,
    overhead_changes: OverheadChanges,
}

#[derive(Debug, Deserialize)]
struct ModelRow {
    generation: String,
    window: String,
}

#[derive(Debug, Deserialize)]
struct Generation {
    family: Family,
    wrapper_scale: f64,
    keeps_thinking: bool,
    listing_chars_per_token: f64,
    framing: Framing,
}

impl ModelTable {
    fn model(&self, asked: Option<&str>) -> Model {
        let asked = asked.unwrap_or("default").trim().to_lowercase();
        let (plain, asked_extended) = without_1m(&asked);
        let (id, alias_extended) = self
            .aliases
            .get(plain)
            .map_or((plain, false), |id| without_1m(id));
        let name = name_of(id);
        let known = self.models.get(name);
        let row = known.unwrap_or(&self.unknown_model);
        let summaries = &ESTIMATES.summary;
        let generation = &self.generations[&row.generation];
        Model {
            id: id.to_owned(),
            name: name.to_owned(),
            aliases: self
                .aliases
                .iter()
                .filter(|(_, id)| name_of(id) == name)
                .map(|(alias, _)| alias.clone())
                .collect(),
            known: known.is_some(),
            extended: asked_extended || alias_extended,
            family: generation.family,
            wrapper_scale: generation.wrapper_scale,
            keeps_thinking: generation.keeps_thinking,
            listing_chars_per_token: generation.listing_chars_per_token,
            summary: *summaries
                .by_model
                .get(name)
                .unwrap_or(&summaries.by_generation[&row.generation]),
            framing: generation.framing,
            sizes: self.windows[&row.window],
            threshold: self.threshold,
            overhead: self.overhead[&generation.family],
            overhead_changes: self.overhead_changes,
        }
    }
}

fn without_1m(id: &str) -> (&str, bool) {
    id.strip_suffix("[1m]")
        .map_or((id, false), |plain| (plain, true))
}

/// A model's id without what providers put around it: `us.anthropic.claude-opus-4-6-v1:0` is
/// `opus-4-6`.
pub(crate) fn name_of(id: &str) -> &str {
    let name = id.rsplit_once("claude-").map_or(id, |(_, name)| name);
    let end = ["-20", "@", "-v", "-latest", "["]
        .iter()
        .filter_map(|suffix| name.find(suffix))
        .min();
    &name[..end.unwrap_or(name.len())]
}

impl fmt::Display for Family {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}
