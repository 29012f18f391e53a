//! What the API measured of one request and its response.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::lenient::{IfList, IfObject};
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
    searches: u16,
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

impl<'de> Deserialize<'de> for LoggedUsage {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let fields = IfObject::<UsageFields>::deserialize(from)?.0;
        Ok(Self(fields.as_ref().and_then(Usage::new)))
    }
}

/// The same with what each advisor used, by its model.
pub(super) struct BilledUsage {
    pub own: Option<Usage>,
    pub advisors: Vec<(String, Usage)>,
}

impl<'de> Deserialize<'de> for BilledUsage {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let fields = UsageFields::deserialize(from)?;
        let own = Usage::new(&fields);
        // An advisor runs in the same region, and at its own usual speed.
        let premiums = own.unwrap_or_default().at_usual_speed().premiums;
        let advisors = fields.iterations("advisor_message").filter_map(|pass| {
            let usage = Usage {
                premiums,
                ..Usage::new(pass)?
            };
            Some((pass.model.as_str()?.to_owned(), usage))
        });
        Ok(Self {
            own,
            advisors: advisors.collect(),
        })
    }
}

/// A `usage` object as the API writes it, or one of its iterations. A figure may be of any type, so
/// that a wrong one is no error of the whole record.
#[derive(Default, Deserialize)]
#[serde(default)]
struct UsageFields {
    #[serde(rename = "type")]
    kind: Value,
    input_tokens: Value,
    cache_creation_input_tokens: Value,
    cache_creation: IfObject<CacheWrites>,
    cache_read_input_tokens: Value,
    output_tokens: Value,
    output_tokens_details: IfObject<OutputDetails>,
    speed: Value,
    inference_geo: Value,
    server_tool_use: IfObject<ServerTools>,
    model: Value,
    iterations: IfList<IfObject<UsageFields>>,
}

impl UsageFields {
    fn iterations(&self, kind: &str) -> impl DoubleEndedIterator<Item = &Self> {
        let all = self.iterations.0.iter().flatten();
        all.filter_map(|pass| pass.0.as_ref())
            .filter(move |pass| pass.kind == kind)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ServerTools {
    web_search_requests: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CacheWrites {
    ephemeral_5m_input_tokens: Value,
    ephemeral_1h_input_tokens: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OutputDetails {
    thinking_tokens: Value,
}

impl Usage {
    /// Reads a `usage` object, in which a missing figure is 0. None if a figure is one that no
    /// request could have.
    pub(crate) fn parse(usage: &Value) -> Option<Self> {
        LoggedUsage::deserialize(usage).ok()?.0
    }

    fn new(fields: &UsageFields) -> Option<Self> {
        let written = figure(&fields.cache_creation_input_tokens)?;
        let caches = fields.cache_creation.0.as_ref();
        let minutes = caches
            .and_then(|it| figure(&it.ephemeral_5m_input_tokens))
            .unwrap_or_default();
        let hour = caches
            .and_then(|it| figure(&it.ephemeral_1h_input_tokens))
            .unwrap_or_default();
        let details = fields.output_tokens_details.0.as_ref();
        let tools = fields.server_tool_use.0.as_ref();
        let geo = fields.inference_geo.as_str();
        Some(Self {
            input: figure(&fields.input_tokens)?,
            cache_write_5m: written - hour.min(written),
            cache_write_1h: hour.min(written),
            cache_read: figure(&fields.cache_read_input_tokens)?,
            output: figure(&fields.output_tokens)?,
            thinking: details.and_then(|it| plausible(it.thinking_tokens.as_f64()?)),
            passes: passes(fields),
            names_its_cache: minutes + hour > 0,
            premiums: Premiums {
                is_fast: fields.speed == "fast",
                is_in_geo: geo.is_some_and(|geo| TRANSCRIPT.dearer_geos.has(geo)),
                is_at_endpoint: false,
            },
            searches: tools
                .and_then(|it| u16::deserialize(&it.web_search_requests).ok())
                .unwrap_or_default(),
        })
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
        price.charge(self.request(), &parts) + f64::from(self.searches) * LIST.search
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

/// An `advisor_message` among the iterations is another model's, and no part of this window.
fn passes(fields: &UsageFields) -> Option<Passes> {
    let mut own = fields.iterations("message");
    let (first, last) = own.next().zip(own.next_back())?;
    let (first, last) = Usage::new(first).zip(Usage::new(last))?;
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

fn figure(logged: &Value) -> Option<Tokens> {
    if logged.is_null() {
        Some(0)
    } else {
        logged.as_f64().and_then(plausible)
    }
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
                let logged: LoggedUsage = serde_json::from_str(&line).unwrap();
                assert_eq!(logged.0, plain, "{line}");
            }
        }
        assert_eq!(Usage::parse(&json!([])), None);
    }

    #[test]
    fn an_impossible_figure_spoils_all() {
        assert_eq!(Usage::parse(&json!({"input_tokens": -1})), None);
    }
}
