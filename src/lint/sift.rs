//! Finds the edits that are harmless together, in few trials, since each lints the repository
//! again.

/// The places of the edits that passed. The last of the `batches` has the first claim.
///
/// `suspects` tries some edits together, and gives None if they do no harm. Else it gives those
/// that it blames, if any. A harmful batch is split into these and the others, or else in halves.
pub(super) fn harmless(
    mut batches: Vec<Vec<usize>>,
    trials_left: &mut usize,
    mut suspects: impl FnMut(&[usize]) -> Option<Vec<usize>>,
) -> Vec<usize> {
    let mut passed = Vec::new();
    batches.retain(|batch| !batch.is_empty());
    while *trials_left > 0
        && let Some(batch) = batches.pop()
    {
        *trials_left -= 1;
        // A batch is tried on top of all that passed, since edits can be harmless apart and not
        // together.
        let mut tried = [&passed[..], &batch].concat();
        tried.sort_unstable();
        let Some(blamed) = suspects(&tried) else {
            passed = tried;
            continue;
        };
        let (later, sooner): (Vec<_>, Vec<_>) =
            batch.iter().partition(|place| blamed.contains(place));
        if !later.is_empty() && !sooner.is_empty() {
            batches.extend([later, sooner]);
        } else if batch.len() > 1 {
            let (sooner, later) = batch.split_at(batch.len() / 2);
            batches.extend([later.to_vec(), sooner.to_vec()]);
        }
    }
    passed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_two_edits_that_clash_the_first_passes() {
        let clash = |tried: &[usize]| (tried.contains(&1) && tried.contains(&4)).then(Vec::new);
        assert_eq!(
            harmless(vec![(0..6).collect()], &mut 20, clash),
            [0, 1, 2, 3, 5]
        );
    }

    #[test]
    fn blame_saves_trials() {
        let mut trials_left = 20;
        let blame = |tried: &[usize]| tried.contains(&40).then(|| vec![40]);
        let passed = harmless(vec![(0..100).collect()], &mut trials_left, blame);
        assert_eq!((passed.len(), trials_left), (99, 17));
    }
}
