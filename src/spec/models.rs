//! Models and their windows. `rules/models.yaml` explains each field.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{ClientVersion, ESTIMATES, MODELS};
use crate::tokens;
use crate::tokens::{Family, Tokens};

/// The variables that replace an alias's model, by alias. They are read before the version is
/// known.
pub(crate) static PINS: LazyLock<BTreeMap<String, Vec<Pin>>> =
    LazyLock::new(|| MODELS.first("pins"));

#[derive(Debug, Deserialize)]
pub(crate) struct Pin {
    pub variable: String,
    #[serde(rename = "1m")]
    pub extension: Option<Extension>,
}

/// When a pinned model gains `[1m]`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Extension {
    Asked,
    /// Only where no provider is in use.
    Direct,
}

pub(crate) static PROVIDERS: LazyLock<Vec<Provider>> = LazyLock::new(|| MODELS.first("providers"));

#[derive(Debug, Deserialize)]
pub(crate) struct Provider {
    pub variable: String,
    pub default: Option<String>,
}

/// The tokenizer of each known model, by name.
static FAMILIES: LazyLock<FxHashMap<String, Family>> = LazyLock::new(|| {
    let generations: BTreeMap<String, Generation> = MODELS.first("generations");
    let models: BTreeMap<String, ModelRow> = MODELS.first("models");
    let rows = models.into_iter();
    rows.map(|(name, row)| (name, generations[&row.generation].family))
        .collect()
});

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

    /// Whether its thinking stays in the window past the next prompt.
    pub keeps_thinking: bool,
    pub listing_chars_per_token: f64,
    /// The usual size of a compaction's summary.
    pub summary: Tokens,
    pub framing: Framing,
    pub sizes: WindowSizes,
    pub threshold: Threshold,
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
        let size = imagesize::blob_size(bytes).ok()?;
        let framing = self.framing;
        // The API shrinks a large image first, and then charges for each patch.
        let scale = (framing.image_side as f64 / size.width.max(size.height) as f64).min(1.0);
        let [across, down] = [size.width, size.height]
            .map(|side| ((side as f64 * scale).round() as usize).div_ceil(framing.image_patch));
        Some(((across * down) as Tokens).min(framing.max_image))
    }
}

/// What the API charges around text.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Framing {
    pub message: Tokens,
    pub call: Tokens,
    pub parameter: Tokens,
    pub result: Tokens,
    pub image_side: usize,
    pub image_patch: usize,
    pub max_image: Tokens,
}

/// The table writes it as a pair, so the order of the fields matters.
#[derive(Clone, Copy, Debug, Deserialize)]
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
    pub heavy_start: Option<HeavyStart>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct HeavyStart {
    pub times: Tokens,
    pub plus: Tokens,
}

#[derive(Debug, Deserialize)]
struct ModelTable {
    models: BTreeMap<String, ModelRow>,
    unknown_model: ModelRow,
    unknown_windows: BTreeMap<String, String>,
    generations: BTreeMap<String, Generation>,
    aliases: BTreeMap<String, String>,
    windows: BTreeMap<String, WindowSizes>,
    threshold: Threshold,
}

#[derive(Debug, Deserialize)]
struct ModelRow {
    generation: String,
    window: String,
}

#[derive(Debug, Deserialize)]
struct Generation {
    family: Family,
    keeps_thinking: bool,
    listing_chars_per_token: f64,
    framing: Framing,
}

impl ModelTable {
    fn model(&self, asked: Option<&str>) -> Model {
        let asked = asked.unwrap_or("default").trim().to_lowercase();
        let (plain, asked_extended) = without_1m(&asked);
        let aliased = self.aliases.get(plain);
        let (id, alias_extended) = aliased.map_or((plain, false), |id| without_1m(id));
        let name = name_of(id);
        let known = self.models.get(name);
        let row = known.unwrap_or(&self.unknown_model);
        let mut by_start = self.unknown_windows.iter();
        let window = by_start
            .find(|(start, _)| known.is_none() && id.starts_with(*start))
            .map_or(&row.window, |(_, window)| window);
        let aliases = self.aliases.iter().filter(|(_, id)| name_of(id) == name);
        let summaries = &ESTIMATES.summary;
        let summary = summaries.by_model.get(name);
        let generation = &self.generations[&row.generation];
        Model {
            id: id.to_owned(),
            name: name.to_owned(),
            aliases: aliases.map(|(alias, _)| alias.clone()).collect(),
            known: known.is_some(),
            extended: asked_extended || alias_extended,
            family: generation.family,

            keeps_thinking: generation.keeps_thinking,
            listing_chars_per_token: generation.listing_chars_per_token,
            summary: *summary.unwrap_or(&summaries.by_generation[&row.generation]),
            framing: generation.framing,
            sizes: self.windows[window],
            threshold: self.threshold,
        }
    }
}

fn without_1m(id: &str) -> (&str, bool) {
    id.strip_suffix("[1m]")
        .map_or((id, false), |plain| (plain, true))
}

/// The name of the known model in an id, whatever a provider or a gateway has put around it:
/// `us.anthropic.claude-opus-4-6-v1:0` and `anthropic/claude-opus-4.6` are both `opus-4-6`. Any
/// other id is its own name.
pub(crate) fn name_of(id: &str) -> &str {
    let plain = id.strip_prefix("claude-").unwrap_or(id);
    // Most ids are a name, or a name and a date.
    let undated = match plain.rsplit_once('-') {
        Some((name, date)) if date.len() == 8 && date.starts_with("20") => name,
        _ => plain,
    };
    if FAMILIES.contains_key(undated) {
        return undated;
    }
    let spelt = id.to_lowercase().replace(['.', '_', ' '], "-");
    let held = FAMILIES.keys().filter(|name| holds_name(&spelt, name));
    // Where several names fit, the longest says the most.
    held.max_by_key(|&name| (name.len(), name))
        .map_or(without_1m(plain).0, String::as_str)
}

/// What turns the claude-4.7 tokens of English, such as the client's own wording, into a family's.
pub(crate) fn wrapper_scale(family: Family) -> f64 {
    static SCALES: LazyLock<BTreeMap<Family, f64>> =
        LazyLock::new(|| MODELS.first("wrapper_scales"));
    SCALES[&family]
}

/// The tokenizer that a known model's name stands for.
pub(crate) fn family_of(id: &str) -> Option<Family> {
    FAMILIES.get(name_of(id)).copied()
}

/// Whether `name` stands in an id with the whole of its version. `opus-4` does in `opus-4-0` and in
/// `opus-4-20250514`, and not in `opus-4-9`.
fn holds_name(id: &str, name: &str) -> bool {
    id.split_once(name).is_some_and(|(_, rest)| {
        let next = rest.strip_prefix('-').unwrap_or_default();
        let mut words = next.split(|ch: char| !ch.is_ascii_alphanumeric());
        // A date is too large to be taken for one.
        let is_minor_version = matches!(words.next().map(str::parse::<u8>), Some(Ok(1..)));
        !is_minor_version && !rest.starts_with(|ch: char| ch.is_ascii_digit())
    })
}

impl fmt::Display for Family {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}
