//! What loads, when, and where it is cut. `rules/loading.yaml` explains each field.

use std::fmt::Write;

use serde::Deserialize;

use crate::tokens::Tokens;

/// How one client version loads files.
#[derive(Clone, Debug, Deserialize)]
pub struct Loading {
    pub largest_file_bytes: u64,
    pub home_folder_loads_beside_config_dir: bool,
    pub start_imports_load_again: bool,
    pub worktrees_are_bases: bool,
    pub agents_md: bool,
    pub agents_preview: Preview,
    pub on_demand_cuts: Vec<OnDemandCut>,
    pub imports: Imports,
    pub frontmatter: Frontmatter,
    pub memory: Memory,
    pub project_folder_chars: usize,
    pub read: Read,
    pub listing: Listing,
    pub wording: Wording,
}

impl Loading {
    /// The most characters of an on-demand file that load in a model's window of this size.
    pub fn on_demand_chars(&self, window: Tokens) -> Option<usize> {
        self.on_demand_cuts.iter().rfind(|cut| cut.window <= window).map(|cut| cut.chars)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Preview {
    pub over_chars: usize,
    pub chars: usize,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct OnDemandCut {
    pub window: Tokens,
    pub chars: usize,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Imports {
    pub hops: usize,
    pub trailing_punctuation: String,
    pub extensions: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Frontmatter {
    pub retried: Vec<String>,
    pub retries_crlf: bool,
    pub nested_braces: bool,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Memory {
    pub lines: usize,
    pub chars: usize,
    pub quotes_lost_chars: usize,
    pub line_prefix: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Read {
    pub largest_bytes: u64,
    pub page_tokens: Tokens,
    pub page_share: f64,
    pub repeat_is_a_note: bool,
    pub number_width: usize,
    pub number_separator: String,
}

impl Read {
    /// A file's text as the Read tool shows it.
    pub fn numbered(&self, text: &str) -> String {
        let mut shown = String::with_capacity(text.len() + text.len() / 4);
        for (index, line) in text.split('\n').enumerate() {
            let (line, width) = (line.trim_end_matches('\r'), self.number_width);
            _ = writeln!(shown, "{:>width$}{}{line}", index + 1, self.number_separator);
        }
        shown.pop();
        shown
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Listing {
    pub stand_in_chars: usize,
    pub description_chars: usize,
    pub budget_share: f64,
    pub shows_other_name: bool,
    pub usage_half_life_days: f64,
    pub usage_floor: f64,
    pub bundled: Vec<(String, usize)>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Wording {
    pub preamble: Tokens,
    pub heading: Tokens,
    pub on_demand: Tokens,
    pub cut: Tokens,
    pub memory_block: Tokens,
    pub memory_cut: Tokens,
    pub note: Tokens,
    pub skill_launch: Tokens,
    pub output_style: Tokens,
}
