//! Finds the minimum of a smooth function by L-BFGS, in a fixed order of operations so that a fit
//! can be repeated.

use std::collections::VecDeque;

const MEMORY: usize = 8;

/// A past step, and how the gradient changed over it.
struct Step {
    moved: Vec<f64>,
    turned: Vec<f64>,
    curvature: f64,
}

/// Takes up to `steps` steps from `point`. `function` gives the value and the gradient.
pub(crate) fn minimize(
    mut point: Vec<f64>,
    steps: usize,
    function: impl Fn(&[f64]) -> (f64, Vec<f64>),
) -> Vec<f64> {
    let (mut value, mut gradient) = function(&point);
    let mut history = VecDeque::new();
    for _ in 0..steps {
        let uphill = uphill(&gradient, &history);
        let slope = dot(&uphill, &gradient);
        let accepted = (0..40)
            .map(|halvings| 1.0 / (1_u64 << halvings) as f64)
            .find_map(|length| {
                let next = plus(point.clone(), -length, &uphill);
                let (next_value, next_gradient) = function(&next);
                (next_value < value - 1e-4 * length * slope).then_some((
                    next,
                    next_value,
                    next_gradient,
                ))
            });
        let Some((next, next_value, next_gradient)) = accepted else {
            break;
        };
        let moved = plus(next.clone(), -1.0, &point);
        let turned = plus(next_gradient.clone(), -1.0, &gradient);
        let curvature = dot(&moved, &turned);
        if curvature > 0.0 {
            history.truncate(MEMORY - 1);
            history.push_front(Step {
                moved,
                turned,
                curvature,
            });
        }
        point = next;
        value = next_value;
        gradient = next_gradient;
    }
    point
}

/// The gradient, corrected for the curvature that the latest steps met.
fn uphill(gradient: &[f64], history: &VecDeque<Step>) -> Vec<f64> {
    let mut direction = gradient.to_vec();
    let mut shares = Vec::new();
    for step in history {
        let share = dot(&step.moved, &direction) / step.curvature;
        direction = plus(direction, -share, &step.turned);
        shares.push(share);
    }
    let scale = match history.front() {
        Some(step) => step.curvature / dot(&step.turned, &step.turned),
        None => 1.0 / dot(gradient, gradient).sqrt(),
    };
    direction.iter_mut().for_each(|part| *part *= scale);
    for (step, share) in history.iter().zip(shares).rev() {
        let back = dot(&step.turned, &direction) / step.curvature;
        direction = plus(direction, share - back, &step.moved);
    }
    direction
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter()
        .zip(right)
        .map(|(left, right)| left * right)
        .sum()
}

fn plus(mut base: Vec<f64>, factor: f64, other: &[f64]) -> Vec<f64> {
    base.iter_mut()
        .zip(other)
        .for_each(|(base, other)| *base += factor * other);
    base
}
