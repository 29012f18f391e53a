//! A file as far as the model has seen it, with its later edits applied.

use std::borrow::Cow;
use std::ops::Range;

use super::details::{self, Detail};

#[derive(Default)]
pub(super) struct FileView<'e> {
    pub runs: Vec<Run<'e>>,
    /// The lines that were once in the file. Some of them may still be, in another place.
    pub removed: Vec<Detail>,
}

/// Lines that follow each other in the file.
pub(super) struct Run<'e> {
    /// The number of the first, if the model was shown it.
    pub first: Option<usize>,
    pub lines: Vec<Line<'e>>,
}

pub(super) struct Line<'e> {
    pub text: Cow<'e, str>,
    /// How many responses ago the model read it or wrote it.
    pub age: usize,
}

impl<'e> FileView<'e> {
    /// The lines take the place of those that had their numbers.
    pub(super) fn read(&mut self, first: Option<usize>, text: &'e str, age: usize) {
        let seen = Run::new(first, text, age);
        if let Some(numbers) = seen.numbers() {
            let mut tails = Vec::new();
            for run in &mut self.runs {
                let Some(own) = run
                    .numbers()
                    .filter(|own| own.start < numbers.end && numbers.start < own.end)
                else {
                    continue;
                };
                tails.push(Run {
                    first: Some(numbers.end),
                    lines: run.lines.split_off(numbers.end.min(own.end) - own.start),
                });
                let start = numbers.start.max(own.start);
                let covered = run.lines.drain(start - own.start..);
                let changed = covered
                    .zip(&seen.lines[start - numbers.start..])
                    .filter(|(old, new)| old.text != new.text);
                self.removed
                    .extend(changed.filter_map(|(old, _)| old.detail()));
            }
            self.runs.extend(tails);
            self.runs.retain(|run| !run.lines.is_empty());
        }
        self.runs.push(seen);
    }

    pub(super) fn write(&mut self, text: &'e str, age: usize) {
        let old = self.runs.drain(..).flat_map(|run| run.lines);
        self.removed.extend(old.filter_map(|line| line.detail()));
        self.runs.push(Run::new(Some(1), text, age));
    }

    pub(super) fn edit(&mut self, old: &str, new: &'e str, everywhere: bool, age: usize) {
        // An edit of nothing makes a new file.
        if old.is_empty() {
            return self.write(new, age);
        }
        let old_lines: Vec<_> = old
            .split('\n')
            .map(|line| line.trim_end_matches('\r'))
            .collect();
        self.removed.extend(details::lines(old));
        let mut is_placed = false;
        for index in 0..self.runs.len() {
            let mut from = 0;
            while let Some(at) = self.runs[index]
                .find(&old_lines, from)
                .filter(|_| everywhere || from == 0)
            {
                let count = self.replace(index, at, &old_lines, new, age);
                from = at + count;
                is_placed = true;
            }
            if from == 0 {
                self.runs[index].trim_ends(old);
            }
        }
        if !is_placed {
            // Another program has changed the place since, as a formatter does.
            let replaced: Vec<_> = details::lines(old).collect();
            let runs = std::mem::take(&mut self.runs).into_iter();
            self.runs = runs.flat_map(|run| run.without(&replaced)).collect();
            self.runs.push(Run::new(None, new, age));
        }
        self.runs.retain(|run| !run.lines.is_empty());
    }

    /// Puts `new` in the place of `old`, which starts in line `at` of a run. Gives the number of
    /// lines that come of it.
    fn replace(&mut self, index: usize, at: usize, old: &[&str], new: &str, age: usize) -> usize {
        let run = &mut self.runs[index];
        let place = at..at + old.len();
        let before: Vec<_> = run.lines[place.clone()]
            .iter()
            .map(|line| &*line.text)
            .collect();
        self.removed
            .extend(before.iter().filter_map(|line| Detail::of_line(line)));
        let after = before.join("\n").replace(&old.join("\n"), new);
        let lines = after.split('\n').map(|line| Line {
            text: Cow::Owned(line.trim_end_matches('\r').to_owned()),
            age,
        });
        let lines: Vec<_> = lines.collect();
        let count = lines.len();
        run.lines.splice(place, lines);

        if let Some(edited) = run.first {
            let later = self.runs.iter_mut().filter_map(|run| run.first.as_mut());
            for first in later.filter(|first| **first > edited) {
                *first = (*first + count).saturating_sub(old.len());
            }
        }
        count
    }
}

impl<'e> Run<'e> {
    fn new(first: Option<usize>, text: &'e str, age: usize) -> Self {
        let lines = text
            .trim_start_matches('\u{feff}')
            .lines()
            .map(|line| Line {
                text: Cow::Borrowed(line),
                age,
            });
        Self {
            first,
            lines: lines.collect(),
        }
    }

    fn numbers(&self) -> Option<Range<usize>> {
        self.first.map(|first| first..first + self.lines.len())
    }

    /// The line from `from` on in which `old` starts. It may start and end in mid-line.
    fn find(&self, old: &[&str], from: usize) -> Option<usize> {
        let found = self.lines[from..]
            .windows(old.len())
            .position(|lines| match (lines, old) {
                ([line], [part]) => line.text.contains(part),
                ([first, middle @ .., last], [start, inner @ .., end]) => {
                    first.text.ends_with(start)
                        && last.text.starts_with(end)
                        && middle
                            .iter()
                            .map(|line| &*line.text)
                            .eq(inner.iter().copied())
                }
                _ => false,
            });
        Some(from + found?)
    }

    fn without(self, unwanted: &[Detail]) -> Vec<Self> {
        let starting_at = |offset: usize| Self {
            first: self.first.map(|first| first + offset),
            lines: Vec::new(),
        };
        let mut runs = Vec::new();
        let mut run = starting_at(0);
        for (offset, line) in self.lines.into_iter().enumerate() {
            if line
                .detail()
                .is_some_and(|detail| unwanted.contains(&detail))
            {
                runs.push(std::mem::replace(&mut run, starting_at(offset + 1)));
            } else {
                run.lines.push(line);
            }
        }
        runs.push(run);
        runs
    }

    /// An edit that isn't within this run may still reach into it from either side.
    fn trim_ends(&mut self, old: &str) {
        let is_edited = |line: &&Line| old.contains(line.text.trim());
        let tail = self.lines.iter().rev().take_while(is_edited).count();
        self.lines.truncate(self.lines.len() - tail);
        let head = self.lines.iter().take_while(is_edited).count();
        self.lines.drain(..head);
        self.first = self.first.map(|first| first + head);
    }
}

impl Line<'_> {
    pub(super) fn detail(&self) -> Option<Detail> {
        Detail::of_line(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(view: &FileView) -> Vec<String> {
        let runs = view.runs.iter().map(|run| {
            let lines: Vec<_> = run.lines.iter().map(|line| &*line.text).collect();
            format!("{}: {}", run.first.unwrap_or(0), lines.join("|"))
        });
        runs.collect()
    }

    #[test]
    fn a_read_replaces_the_lines_that_it_covers() {
        let mut view = FileView::default();
        view.read(Some(1), "a\nb\nc\nd\n", 2);
        view.read(Some(2), "B\nc\n", 1);
        assert_eq!(shown(&view), ["1: a", "4: d", "2: B|c"]);
    }

    #[test]
    fn an_edit_may_start_in_mid_line_and_moves_what_follows() {
        let mut view = FileView::default();
        view.read(Some(1), "let a = 1;\nlet b = 1;\n", 2);
        view.read(Some(9), "end(a);\n", 2);
        view.edit("1;\nlet b", "2;\n// why\nlet c", false, 1);
        assert_eq!(
            shown(&view),
            ["1: let a = 2;|// why|let c = 1;", "10: end(a);"]
        );
        view.edit("let", "let mut", true, 0);
        assert_eq!(shown(&view)[0], "1: let mut a = 2;|// why|let mut c = 1;");
    }

    #[test]
    fn an_edit_that_reaches_past_what_was_read_takes_its_lines_along() {
        let mut view = FileView::default();
        view.read(Some(1), "keep();\nold();\n", 1);
        view.edit("old();\nunseen();", "new();", false, 0);
        assert_eq!(shown(&view), ["1: keep();", "0: new();"]);
    }
}
