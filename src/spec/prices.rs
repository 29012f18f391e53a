//! What tokens cost: the list prices of `rules/prices.yaml`, or the user's own.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Words;
use super::models::name_of;
use crate::text::json::{embedded, parse_table};
use crate::tokens::Tokens;

pub(crate) static LIST: LazyLock<PriceList> = LazyLock::new(|| parse_table(embedded!("prices")));

/// US dollars.
pub(crate) type Usd = f64;

/// `rules/prices.yaml` explains each field.
#[derive(Debug, Deserialize)]
pub(crate) struct PriceList {
    models: BTreeMap<String, ListedPrice>,
    fast: BTreeMap<String, f64>,
    regional: RegionalPrices,
    pub search: Usd,
    usual_cache_as: String,
}

#[derive(Debug, Deserialize)]
struct ListedPrice {
    #[serde(flatten)]
    price: Price,
    dated: String,
}

#[derive(Debug, Deserialize)]
struct RegionalPrices {
    times: f64,
    endpoints: Words,
    same_at_endpoints: Words,
}

/// USD per million tokens.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Price {
    pub input: f64,
    pub write_5m: f64,
    pub write_1h: f64,
    pub read: f64,
    pub output: f64,
    long: Option<Surcharge>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
struct Surcharge {
    over: Tokens,
    times: f64,
}

/// What makes one request dearer than its model's usual price.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Premiums {
    pub is_fast: bool,
    /// Whether the API kept it in one country.
    pub is_in_geo: bool,
    /// Whether it went to a regional endpoint of Bedrock. The client's own total leaves that out.
    pub is_at_endpoint: bool,
}

/// What you pay for a model, in USD per million tokens. A price for the cache that is left out
/// follows `input`, as the list price does.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct OwnPrice {
    input: Rate,
    output: Rate,
    read: Option<Rate>,
    write_5m: Option<Rate>,
    write_1h: Option<Rate>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
struct Rate(f64);

/// The prices that a bill is made with. The default is the list.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "BTreeMap<String, OwnPrice>")]
pub(crate) struct Prices {
    /// By a model's name, in lower case.
    own: BTreeMap<String, Price>,
}

/// Where a model's price is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum PriceSource {
    /// The list of this month.
    List(&'static str),
    Own,
}

impl PriceSource {
    pub(crate) fn month(self) -> Option<&'static str> {
        match self {
            Self::List(month) => Some(month),
            Self::Own => None,
        }
    }
}

impl Prices {
    /// The price of a request to the model with this id or name, if it has one.
    pub(crate) fn get(&self, model: &str, premiums: Premiums) -> Option<Price> {
        let name = name_of(model);
        let usual = self.own(name).or_else(|| LIST.get(name))?;
        let fast = LIST.fast.get(name).filter(|_| premiums.is_fast);
        let is_regional = premiums.is_in_geo
            || (premiums.is_at_endpoint && !LIST.regional.same_at_endpoints.has(name));
        let regional = if is_regional {
            LIST.regional.times
        } else {
            1.0
        };
        Some(usual.times(fast.unwrap_or(&1.0) * regional))
    }

    pub(crate) fn source(&self, model: &str) -> Option<PriceSource> {
        let name = name_of(model);
        let listed = || Some(PriceSource::List(&LIST.models.get(name)?.dated));
        self.own(name).map(|_| PriceSource::Own).or_else(listed)
    }

    pub(crate) fn own_models(&self) -> impl Iterator<Item = &str> {
        self.own.keys().map(String::as_str)
    }

    fn own(&self, name: &str) -> Option<Price> {
        let mut own = self.own.iter();
        own.find_map(|(known, price)| known.eq_ignore_ascii_case(name).then_some(*price))
    }
}

impl From<BTreeMap<String, OwnPrice>> for Prices {
    fn from(given: BTreeMap<String, OwnPrice>) -> Self {
        let own = given.into_iter().map(|(id, own)| {
            let name = name_of(&id.to_lowercase()).to_owned();
            let listed = LIST.get(&name);
            let listed = listed.unwrap_or(LIST.models[&LIST.usual_cache_as].price);
            let usual = listed.times(own.input.0 / listed.input);
            let price = Price {
                input: own.input.0,
                output: own.output.0,
                read: own.read.map_or(usual.read, |rate| rate.0),
                write_5m: own.write_5m.map_or(usual.write_5m, |rate| rate.0),
                write_1h: own.write_1h.map_or(usual.write_1h, |rate| rate.0),
                long: listed.long,
            };
            (name, price)
        });
        Self { own: own.collect() }
    }
}

impl TryFrom<f64> for Rate {
    type Error = String;

    fn try_from(rate: f64) -> Result<Self, String> {
        if (0.0..=1e6).contains(&rate) {
            Ok(Self(rate))
        } else {
            Err(format!("{rate} is no price in dollars per million tokens"))
        }
    }
}

impl PriceList {
    pub(crate) fn get(&self, name: &str) -> Option<Price> {
        self.models.get(name).map(|listed| listed.price)
    }

    /// Whether a model's id, which may end an ARN, is that of a regional endpoint.
    pub(crate) fn is_endpoint(&self, id: &str) -> bool {
        let profile = id.rsplit('/').next().unwrap_or(id);
        let region = profile.split_once(".anthropic.");
        region.is_some_and(|(region, _)| self.regional.endpoints.has(region))
    }
}

impl Price {
    /// What tokens cost at their rates, in a request of this size.
    pub(crate) fn charge(&self, request: Tokens, parts: &[(Tokens, f64)]) -> Usd {
        let surcharge = self.long.filter(|long| request > long.over);
        let plain: f64 = parts
            .iter()
            .map(|(tokens, rate)| *tokens as f64 * rate)
            .sum();
        plain * surcharge.map_or(1.0, |long| long.times) / 1e6
    }

    fn times(self, factor: f64) -> Self {
        Self {
            input: self.input * factor,
            write_5m: self.write_5m * factor,
            write_1h: self.write_1h * factor,
            read: self.read * factor,
            output: self.output * factor,
            long: self.long,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::models::family_of;

    #[test]
    fn only_known_models_have_prices() {
        for name in LIST.models.keys().chain(LIST.fast.keys()) {
            assert!(family_of(name).is_some(), "{name}");
        }
    }
}
