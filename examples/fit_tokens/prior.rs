//! What is believed of a feature's two weights before any sample is seen: that they are near a
//! mean, and alike.
//!
//! The search moves two independent coordinates for each feature. One is shared by the families,
//! and the other sets them apart.

use ctxplan::internals::tokens::table::PerFamily;

/// The correlation between the families' weights.
const SHARED: f64 = 0.6;

/// The root of `1 - SHARED²`, which gives both weights the same spread.
const APART: f64 = 0.8;

pub(crate) struct Prior {
    mean: f64,
    spread: f64,
    /// Standard deviations to a unit of a coordinate.
    stride: f64,
}

impl Prior {
    /// `exposure` says how much of the samples the feature touches. The search takes shorter
    /// strides along common features, which would otherwise hold back all the others.
    pub(crate) fn new(mean: f64, spread: f64, exposure: f64) -> Self {
        Self {
            mean,
            spread,
            stride: 1.0 / (1.0 + exposure * spread * spread).sqrt(),
        }
    }

    pub(crate) fn weight(&self, [shared, apart]: [f64; 2]) -> PerFamily {
        [shared, SHARED * shared + APART * apart]
            .map(|weight| self.mean + weight * self.stride * self.spread)
    }

    pub(crate) fn penalty(&self, [shared, apart]: [f64; 2]) -> f64 {
        (shared * shared + apart * apart) * self.stride * self.stride / 2.0
    }

    /// The gradient along the coordinates of the penalty plus a loss, given that loss's gradient
    /// along the weights.
    pub(crate) fn gradient(
        &self,
        [shared, apart]: [f64; 2],
        [first, second]: PerFamily,
    ) -> [f64; 2] {
        [(first + SHARED * second, shared), (APART * second, apart)]
            .map(|(slope, at)| (slope * self.spread + at * self.stride) * self.stride)
    }
}
