//! Splits a sentence into words, folded so that "Don’t", "dont" and "DON'T" are one.

use std::borrow::Cow;

/// The punctuation before a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Separator {
    None,
    /// A comma, semicolon, dash or bracket.
    Comma,
    Colon,
}

#[derive(Debug)]
pub(crate) struct Word<'a> {
    pub text: Cow<'a, str>,
    pub separator: Separator,
    /// Inside quotation marks or backticks, where a word is mentioned rather than meant.
    pub quoted: bool,
}

/// Paths, identifiers and hyphenated words stay whole.
pub(crate) fn words(sentence: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut closer = None;
    let mut separator = Separator::None;
    for chunk in sentence.split_inclusive([' ', '\t', '\n', '\u{a0}', ',', ';', '—', '…']) {
        let core = chunk.trim_matches(|c: char| !c.is_alphanumeric());
        let (before, after) =
            chunk.split_at(chunk.find(char::is_alphanumeric).unwrap_or(chunk.len()));
        for mark in before.chars() {
            closer = if closer == Some(mark) {
                None
            } else {
                closer.or(closing_quote(mark))
            };
        }
        if closer.is_none() && !before.ends_with('-') {
            separator = separator.max(separator_in(before));
        }
        if !core.is_empty() {
            words.push(Word {
                text: fold(core),
                separator,
                quoted: closer.is_some(),
            });
            let after = &after[core.len()..];
            closer = closer.filter(|&closer| !after.contains(closer));
            separator = if closer.is_none() {
                separator_in(after)
            } else {
                Separator::None
            };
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

fn separator_in(marks: &str) -> Separator {
    if marks.contains(':') {
        Separator::Colon
    } else if marks.contains([',', ';', '(', '—', '–', '-', '…']) || marks.contains("..") {
        Separator::Comma
    } else {
        Separator::None
    }
}

/// Lower case, without accents or apostrophes.
pub(crate) fn fold(word: &str) -> Cow<'_, str> {
    if word
        .bytes()
        .all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase() && byte != b'\'')
    {
        return Cow::Borrowed(word);
    }
    word.chars()
        .filter(|c| !matches!(c, '\'' | '’' | '´' | '\u{300}'..='\u{36f}'))
        .map(fold_char)
        .collect()
}

pub(crate) fn fold_char(ch: char) -> char {
    if ch.is_ascii() {
        return ch.to_ascii_lowercase();
    }
    match ch.to_lowercase().next().unwrap_or(ch) {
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
        let texts: Vec<_> = words("DON’T añadas **src/a.rs**!")
            .into_iter()
            .map(|word| word.text)
            .collect();
        assert_eq!(texts, ["dont", "anadas", "src/a.rs"]);
    }

    #[test]
    fn marks_quotations_and_pauses() {
        let marks: Vec<_> = words("rule: say \"no, never\" - ok --force")
            .iter()
            .map(|w| (w.separator, w.quoted))
            .collect();
        let plain = (Separator::None, false);
        let quoted = (Separator::None, true);
        assert_eq!(
            marks,
            [
                plain,
                (Separator::Colon, false),
                quoted,
                quoted,
                (Separator::Comma, false),
                plain
            ]
        );
    }
}
