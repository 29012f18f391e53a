//! Takes the lines of a file out of the numbered form in which the client shows them.

use std::path::Path;

use super::entry::{Origin, Texts};
use crate::spec::transcript::TRANSCRIPT;

/// Each run of consecutive numbered lines. The client's own words around them have no number.
pub(super) fn runs(path: &Path, shown: &str) -> Texts {
    let mut runs = Texts::new();
    let mut next = None;
    for (number, line) in shown.lines().filter_map(split_number) {
        match runs.last_mut() {
            Some((_, text)) if next == Some(number) => text.extend([line, "\n"]),
            _ => {
                let origin = Origin::Lines {
                    path: path.to_owned(),
                    first: Some(number),
                };
                runs.push((origin, format!("{line}\n")));
            }
        }
        next = number.checked_add(1);
    }
    runs
}

fn split_number(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start_matches(' ');
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let text = line[digits..].strip_prefix(TRANSCRIPT.number_separators.as_slice())?;
    Some((line[..digits].parse::<u32>().ok()? as usize, text))
}
