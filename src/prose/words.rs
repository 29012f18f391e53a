//! Splits a sentence into words, folded so that "Don’t", "dont" and "DON'T" are one.

use std::borrow::Cow;

/// The punctuation before a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pause {
    None,
    /// A comma, semicolon, dash or bracket.
    Comma,
    Colon,
}

#[derive(Debug)]
pub(super) struct Word<'a> {
    pub text: Cow<'a, str>,
    pub pause: Pause,
    /// Inside quotation marks or backticks, where a word is mentioned rather than meant.
    pub quoted: bool,
}

/// Paths, identifiers and hyphenated words stay whole.
pub(super) fn words(sentence: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut closer = None;
    let mut pause = Pause::None;
    for chunk in sentence.split_inclusive([' ', '\t', '\n', '\u{a0}', ',', ';', '—', '…']) {
        let core = chunk.trim_matches(|c: char| !c.is_alphanumeric());
        let (before, after) = chunk.split_at(chunk.find(char::is_alphanumeric).unwrap_or(chunk.len()));
        for mark in before.chars() {
            closer = if closer == Some(mark) { None } else { closer.or(closing_quote(mark)) };
        }
        if closer.is_none() && !before.ends_with('-') {
            pause = pause.max(pause_in(before));
        }
        if !core.is_empty() {
            words.push(Word { text: fold(core), pause, quoted: closer.is_some() });
            let after = &after[core.len()..];
            closer = closer.filter(|&closer| !after.contains(closer));
            pause = if closer.is_none() { pause_in(after) } else { Pause::None };
        }
    }
    words
}

fn closing_quote(mark: char) -> Option<char> {
    match mark {
        '"' | '`' | '\'' => Some(mark),
        '“' => Some('”'),
        '‘' => Some('’'),
        '«' => Some('»'),
        _ => None,
    }
}

fn pause_in(marks: &str) -> Pause {
    if marks.contains(':') {
        Pause::Colon
    } else if marks.contains([',', ';', '(', '—', '–', '-', '…']) || marks.contains("..") {
        Pause::Comma
    } else {
        Pause::None
    }
}

/// Lower case, without accents or apostrophes.
pub(super) fn fold(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase() && byte != b'\'') {
        return Cow::Borrowed(word);
    }
    word.chars().filter(|c| !matches!(c, '\'' | '’' | '´' | '\u{300}'..='\u{36f}')).map(fold_letter).collect()
}

pub(super) fn fold_letter(letter: char) -> char {
    if letter.is_ascii() {
        return letter.to_ascii_lowercase();
    }
    match letter.to_lowercase().next().unwrap_or(letter) {
        'à'..='å' => 'a',
        'ç' => 'c',
        'è'..='ë' => 'e',
        'ì'..='ï' => 'i',
        'ñ' => 'n',
        'ò'..='ö' => 'o',
        'ù'..='ü' => 'u',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_case_accents_and_apostrophes() {
        let texts: Vec<_> = words("DON’T añadas **src/a.rs**!").into_iter().map(|word| word.text).collect();
        assert_eq!(texts, ["dont", "anadas", "src/a.rs"]);
    }

    #[test]
    fn marks_quotations_and_pauses() {
        let marks: Vec<_> = words("rule: say \"no, never\" - ok --force").iter().map(|w| (w.pause, w.quoted)).collect();
        let (plain, quoted) = ((Pause::None, false), (Pause::None, true));
        assert_eq!(marks, [plain, (Pause::Colon, false), quoted, quoted, (Pause::Comma, false), plain]);
    }
}
