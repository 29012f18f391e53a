//! A file as far as the model has seen it, with its later edits applied.

use std::ops::Range;

use memchr::memmem::Finder;

use super::passage::{self, Detail};

/// Each edit is applied to every run, so only the latest of those that have no place are kept.
const MAX_UNPLACED_RUNS: usize = 40;

#[derive(Default)]
pub(super) struct FileView {
    pub runs: Vec<Run>,
    /// The lines that the model's edits took out, and those that a later read showed changed. Some
    /// of them may still be in the file.
    pub removed: Vec<Detail>,
    pub changed: Vec<Detail>,
}

/// Lines that follow each other in the file.
pub(super) struct Run {
    /// The number of the first, if the model was shown it.
    pub first: Option<usize>,
    /// Each line ends in `\n`.
    pub text: String,
    /// For each line, how many responses ago the model read it or wrote it.
    pub ages: Vec<usize>,
}

impl FileView {
    /// The lines take the place of those that had their numbers.
    pub(super) fn read(&mut self, first: Option<usize>, text: &str, age: usize) {
        let seen = Run::new(first, text, age);
        let mut tails = Vec::new();
        for run in &mut self.runs {
            let Some((own, new)) = run.numbers().zip(seen.numbers()) else {
                continue;
            };
            let covered = own.start.max(new.start)..own.end.min(new.end);
            if !covered.is_empty() {
                // The run keeps its head, and what lies past the new lines becomes a run of its
                // own.
                tails.push(run.split_off(covered.end - own.start));
                let old = run.split_off(covered.start - own.start).text;
                let now = seen.text.lines().skip(covered.start - new.start);
                for (old, _) in old.lines().zip(now).filter(|(old, now)| old != now) {
                    self.changed.extend(Detail::of_line(old));
                }
            }
        }
        self.runs.extend(tails);
        self.add(seen);
    }

    pub(super) fn write(&mut self, text: &str, age: usize) {
        for run in std::mem::take(&mut self.runs) {
            self.removed.extend(passage::lines(&run.text));
        }
        self.add(Run::new(Some(1), text, age));
    }

    pub(super) fn edit(&mut self, old: &str, new: &str, everywhere: bool, age: usize) {
        // An edit of nothing makes a new file.
        if old.is_empty() {
            return self.write(new, age);
        }
        let [old, new] = [old, new].map(|text| text.replace("\r\n", "\n"));
        self.removed.extend(passage::lines(&old));
        let finder = Finder::new(&old);
        let mut is_placed = false;
        for index in 0..self.runs.len() {
            let mut starts = finder.find_iter(self.runs[index].text.as_bytes());
            let Some(first) = starts.next() else {
                self.runs[index].trim_ends(&old);
                continue;
            };
            let last = if everywhere { starts.last() } else { None };
            // All places are replaced in one go, since each replacement would move the later ones.
            let part = first..last.unwrap_or(first) + old.len();
            let replaced = self.runs[index].text[part.clone()].replace(&old, &new);
            self.replace(index, part, &replaced, age);
            is_placed = true;
        }
        if !is_placed {
            // Another program may have changed the place since, as a formatter does.
            let runs = std::mem::take(&mut self.runs).into_iter();
            self.runs = runs.flat_map(|run| run.without_lines_of(&old)).collect();
            self.add(Run::new(None, &new, age));
        }
    }

    /// Puts `new` in the place of a part of a run, which may start and end in mid-line.
    fn replace(&mut self, index: usize, part: Range<usize>, new: &str, age: usize) {
        let run = &mut self.runs[index];
        let start = run.text[..part.start].rfind('\n').map_or(0, |end| end + 1);
        let line_end = run.text[part.end..].find('\n');
        let end = line_end.map_or(run.text.len(), |end| part.end + end + 1);
        let before = &run.text[start..end];
        let mut after = [&run.text[start..part.start], new, &run.text[part.end..end]].concat();
        if !after.is_empty() && !after.ends_with('\n') {
            after.push('\n');
        }
        self.removed.extend(passage::lines(before));
        let [at, gone, added] = [&run.text[..start], before, &after].map(count_lines);
        // Between the first and the last place of a name that is replaced, most lines stay.
        let mut ages = vec![age; added];
        if gone == added {
            for (line, (old, new)) in before.lines().zip(after.lines()).enumerate() {
                if old == new {
                    ages[line] = run.ages[at + line];
                }
            }
        }
        run.ages.splice(at..at + gone, ages);
        run.text.replace_range(start..end, &after);

        // The runs further down move by the lines that were added or taken out.
        if let Some(edited) = run.first {
            let later = self.runs.iter_mut().filter_map(|run| run.first.as_mut());
            for first in later.filter(|first| **first > edited) {
                *first = (*first + added).saturating_sub(gone);
            }
        }
    }

    fn add(&mut self, run: Run) {
        self.runs.push(run);
        let unplaced = self.runs.iter().filter(|run| run.first.is_none()).count();
        let mut excess = unplaced.saturating_sub(MAX_UNPLACED_RUNS);
        self.runs.retain(|run| {
            let is_dropped = run.first.is_none() && excess > 0;
            excess -= usize::from(is_dropped);
            !is_dropped && !run.text.is_empty()
        });
    }
}

impl Run {
    fn new(first: Option<usize>, text: &str, age: usize) -> Self {
        let lines = text.trim_start_matches('\u{feff}').lines();
        let text: String = lines.flat_map(|line| [line, "\n"]).collect();
        Self {
            first,
            ages: vec![age; count_lines(&text)],
            text,
        }
    }

    fn numbers(&self) -> Option<Range<usize>> {
        self.first.map(|first| first..first + self.ages.len())
    }

    /// Keeps so many `lines`, and gives the rest.
    fn split_off(&mut self, lines: usize) -> Self {
        let kept = self.text.split_inclusive('\n').take(lines);
        Self {
            first: self.first.map(|first| first + lines),
            text: self.text.split_off(kept.map(str::len).sum()),
            ages: self.ages.split_off(lines),
        }
    }

    fn without_lines_of(mut self, text: &str) -> Vec<Self> {
        let unwanted: Vec<_> = passage::lines(text).collect();
        let is_unwanted =
            |line: &str| Detail::of_line(line).is_some_and(|it| unwanted.contains(&it));
        let mut runs = Vec::new();
        while let Some(place) = self.text.lines().position(is_unwanted) {
            let rest = self.split_off(place + 1);
            self.split_off(place);
            runs.push(std::mem::replace(&mut self, rest));
        }
        runs.push(self);
        runs
    }

    /// An edit that isn't within this run may still reach into it from either side.
    fn trim_ends(&mut self, old: &str) {
        let is_edited = |line: &&str| old.contains(line.trim());
        let tail = self.text.lines().rev().take_while(is_edited).count();
        if tail > 0 {
            self.split_off(self.ages.len() - tail);
        }
        let head = self.text.lines().take_while(is_edited).count();
        if head > 0 {
            *self = self.split_off(head);
        }
    }
}

pub(super) fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(view: &FileView) -> Vec<String> {
        let runs = view.runs.iter().map(|run| {
            let lines: Vec<_> = run.text.lines().collect();
            assert_eq!(lines.len(), run.ages.len());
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
    fn an_edit_may_take_out_whole_lines_with_their_ends() {
        let mut view = FileView::default();
        view.read(Some(1), "a\r\nb\r\nc\r\n", 1);
        view.edit("a\r\n", "", false, 0);
        view.edit("c\n", "", false, 0);
        assert_eq!(shown(&view), ["1: b"]);
    }

    #[test]
    fn an_edit_that_reaches_past_what_was_read_takes_its_lines_along() {
        let mut view = FileView::default();
        view.read(Some(1), "keep();\nold();\n", 1);
        view.edit("old();\nunseen();", "new();", false, 0);
        assert_eq!(shown(&view), ["1: keep();", "0: new();"]);
    }
}
