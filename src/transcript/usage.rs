//! What the API measured of one request and its response.

use std::cell::RefCell;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde_json::Value;
use serde_json::value::RawValue;

use super::skim::{Members, member, text_member, unquoted};
use crate::spec::prices::{LIST, Premiums, Price, Prices, Usd};
use crate::spec::transcript::TRANSCRIPT;
use crate::tokens::Tokens;

/// The figures are those that are billed. A response that consulted the advisor took several
/// passes, and they are the sum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The part of the request that the cache had no share in.
    pub input: Tokens,
    pub cache_write_5m: Tokens,
    pub cache_write_1h: Tokens,
    pub cache_read: Tokens,
    pub output: Tokens,
    /// The part of `output` that is thinking, where the API says.
    pub thinking: Option<Tokens>,
    passes: Option<Passes>,
    /// Whether the API said which cache it wrote to. If not, all of the write counts as the
    /// five-minute one's.
    pub names_its_cache: bool,
    pub(crate) premiums: Premiums,
    /// The web searches that the API made for it.
    searches: i64,
}

/// What the sums of a response of several passes hide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Passes {
    first: Tokens,
    /// The part of the first that was read from the cache.
    first_read: Tokens,
    last: Tokens,
    last_output: Tokens,
}

/// A `usage` as a record holds it. None for one that no request could have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LoggedUsage(pub Option<Usage>);

impl LoggedUsage {
    /// Every record of a response repeats its usage, so each thread remembers the last that it read.
    pub(super) fn read(json: &[u8]) -> Self {
        thread_local! {
            static LAST: RefCell<(Vec<u8>, Option<Usage>)> = RefCell::default();
        }
        LAST.with_borrow_mut(|(known, usage)| {
            if known != json {
                json.clone_into(known);
                *usage = Usage::from_json(json);
            }
            Self(*usage)
        })
    }
}

impl Usage {
    /// Reads a `usage` object, in which a missing figure is 0. None if a figure is one that no
    /// request could have.
    pub(crate) fn parse(usage: &Value) -> Option<Self> {
        Self::from_json(usage.to_string().as_bytes())
    }

    /// The same from its JSON. A part of the wrong shape counts as missing, so that the record
    /// around it still counts.
    fn from_json(json: &[u8]) -> Option<Self> {
        let mut usage = json.starts_with(b"{").then(Self::default)?;
        let (mut written, mut minutes, mut hour) = (0, 0, 0);
        for (key, value) in Members::new(json) {
            match key {
                b"input_tokens" => usage.input = figure(value)?,
                b"cache_read_input_tokens" => usage.cache_read = figure(value)?,
                b"cache_creation_input_tokens" => written = figure(value)?,
                b"output_tokens" => usage.output = figure(value)?,
                b"cache_creation" | b"output_tokens_details" | b"server_tool_use" => {
                    for (key, part) in Members::new(value).map(|(key, it)| (key, figure(it))) {
                        match key {
                            b"ephemeral_5m_input_tokens" => minutes = part.unwrap_or(0),
                            b"ephemeral_1h_input_tokens" => hour = part.unwrap_or(0),
                            b"thinking_tokens" => usage.thinking = part,
                            b"web_search_requests" => usage.searches = part.unwrap_or(0),
                            _ => {}
                        }
                    }
                }
                b"speed" => usage.premiums.is_fast = value == b"\"fast\"",
                b"inference_geo" => {
                    let mut dearer = TRANSCRIPT.dearer_geos.0.iter();
                    usage.premiums.is_in_geo =
                        dearer.any(|geo| unquoted(value) == Some(geo.as_bytes()));
                }
                b"iterations" => usage.passes = passes(value),
                _ => {}
            }
        }
        usage.cache_write_1h = hour.min(written);
        usage.cache_write_5m = written - usage.cache_write_1h;
        usage.names_its_cache = minutes + hour > 0;
        Some(usage)
    }

    /// What each advisor that this response consulted used, with that one's model. `json` is what
    /// this usage was read from.
    pub(super) fn advisors(self, json: &[u8]) -> Vec<(String, Self)> {
        static ADVISOR: LazyLock<Finder> = LazyLock::new(|| Finder::new(b"advisor_message"));
        if ADVISOR.find(json).is_none() {
            return Vec::new();
        }
        let passes = iterations(
            member(json, "iterations").unwrap_or_default(),
            "advisor_message",
        );
        let advisors = passes.into_iter().filter_map(|pass| {
            // An advisor runs in the same region, and at its own usual speed.
            let usage = Self {
                premiums: self.at_usual_speed().premiums,
                ..Self::from_json(pass)?
            };
            Some((serde_json::from_slice(member(pass, "model")?).ok()?, usage))
        });
        advisors.collect()
    }

    /// The size of the whole request.
    pub(crate) fn request(self) -> Tokens {
        self.passes
            .map_or(self.billed_input(), |passes| passes.first)
    }

    /// All the input that was paid for, over every pass.
    pub(crate) fn billed_input(self) -> Tokens {
        self.input + self.cache_write_5m + self.cache_write_1h + self.cache_read
    }

    /// The part of the request that was read from the cache.
    pub(crate) fn read(self) -> Tokens {
        self.passes
            .map_or(self.cache_read, |passes| passes.first_read)
    }

    /// What it left in the cache for the next request.
    pub(crate) fn cached(self) -> Tokens {
        self.passes
            .map_or(self.billed_input(), |passes| passes.last)
    }

    /// The size of the window once the response has joined it.
    pub fn window(self) -> Tokens {
        self.passes.map_or(self.request() + self.output, |passes| {
            passes.last + passes.last_output
        })
    }

    pub(crate) fn at_usual_speed(mut self) -> Self {
        self.premiums.is_fast = false;
        self
    }

    /// What it cost on the model with this id or name, if that has a price.
    pub(crate) fn cost_on(self, model: &str, prices: &Prices) -> Option<Usd> {
        Some(self.cost(&prices.get(model, self.premiums)?))
    }

    pub(crate) fn cost(self, price: &Price) -> Usd {
        let parts = [
            (self.input, price.input),
            (self.cache_write_5m, price.write_5m),
            (self.cache_write_1h, price.write_1h),
            (self.cache_read, price.read),
            (self.output, price.output),
        ];
        price.charge(self.request(), &parts) + self.searches as f64 * LIST.search
    }

    /// The average price of the input that was not read from the cache.
    pub(crate) fn fresh_rate(self, price: &Price) -> f64 {
        let cost = self.input as f64 * price.input
            + self.cache_write_5m as f64 * price.write_5m
            + self.cache_write_1h as f64 * price.write_1h;
        match self.billed_input() - self.cache_read {
            0 => price.write_5m,
            tokens => cost / tokens as f64,
        }
    }

    /// Adds the billed figures of another response.
    pub(crate) fn add(&mut self, other: Self) {
        self.input += other.input;
        self.cache_write_5m += other.cache_write_5m;
        self.cache_write_1h += other.cache_write_1h;
        self.cache_read += other.cache_read;
        self.output += other.output;
    }

    /// Whether it wrote to the one-hour cache rather than the five-minute one, if it shows that.
    pub fn caches_for_an_hour(self) -> Option<bool> {
        self.names_its_cache.then_some(self.cache_write_1h > 0)
    }
}

/// The passes of one type in a list of `iterations`. A list of one, as nearly all are, only repeats
/// the usage around it.
fn iterations<'j>(list: &'j [u8], kind: &str) -> Vec<&'j [u8]> {
    static TYPE: LazyLock<Finder> = LazyLock::new(|| Finder::new(b"\"type\""));
    if TYPE.find_iter(list).nth(1).is_none() {
        return Vec::new();
    }
    let all: Vec<&RawValue> = serde_json::from_slice(list).unwrap_or_default();
    let all = all.into_iter().map(|pass| pass.get().as_bytes());
    all.filter(|pass| text_member(pass, "type") == Some(kind.as_bytes()))
        .collect()
}

/// An `advisor_message` among the iterations is another model's, and no part of this window.
fn passes(list: &[u8]) -> Option<Passes> {
    let [first, .., last] = iterations(list, "message")[..] else {
        return None;
    };
    let (first, last) = Usage::from_json(first).zip(Usage::from_json(last))?;
    Some(Passes {
        first: first.request(),
        first_read: first.cache_read,
        last: last.request(),
        last_output: last.output,
    })
}

/// A token figure that a real request could have.
pub(crate) fn plausible(figure: f64) -> Option<Tokens> {
    (0.0..=TRANSCRIPT.max_usage as f64)
        .contains(&figure)
        .then_some(figure as Tokens)
}

fn figure(json: &[u8]) -> Option<Tokens> {
    let figure: Option<f64> = serde_json::from_slice(json).ok()?;
    figure.map_or(Some(0), plausible)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_parts_add_up_to_the_request() {
        let mut logged = json!({
            "input_tokens": 3, "cache_creation_input_tokens": 500, "cache_read_input_tokens": 9000
        });
        let unsplit = Usage::parse(&logged).unwrap();
        assert_eq!(
            (
                unsplit.request(),
                unsplit.cache_write_5m,
                unsplit.caches_for_an_hour()
            ),
            (9503, 500, None)
        );

        logged["cache_creation"] =
            json!({"ephemeral_5m_input_tokens": 100, "ephemeral_1h_input_tokens": 400});
        let split = Usage::parse(&logged).unwrap();
        assert_eq!(
            (split.request(), split.cache_write_5m, split.cache_write_1h),
            (9503, 100, 400)
        );
    }

    #[test]
    fn a_part_of_the_wrong_shape_counts_as_missing() {
        let plain = Usage::parse(&json!({"input_tokens": 3}));
        assert_eq!(plain.unwrap().request(), 3);
        for key in [
            "type",
            "cache_creation",
            "output_tokens_details",
            "iterations",
        ] {
            for odd in [
                json!(0),
                json!("x"),
                json!(null),
                json!([1, []]),
                json!({"a": 1}),
            ] {
                let line = json!({"input_tokens": 3, key: odd}).to_string();
                assert_eq!(Usage::from_json(line.as_bytes()), plain, "{line}");
            }
        }
        assert_eq!(Usage::parse(&json!([])), None);
    }

    #[test]
    fn an_impossible_figure_spoils_all() {
        assert_eq!(Usage::parse(&json!({"input_tokens": -1})), None);
    }
}
