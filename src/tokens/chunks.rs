//! Cuts text into chunks that a token rarely crosses, so that their costs add up.
//!
//! The table is fitted to these cuts and keys: after any change here, run the fitter again.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use wide::u8x16;

/// The most characters in a run or in a chunk of punctuation. It keeps every look-ahead short.
pub const LONGEST_RUN: usize = 64;

/// This many equal punctuation marks are a ruler, which costs far less than as many mixed ones.
const SHORTEST_RULER: usize = 4;

/// What a chunk is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChunkKind {
    /// ASCII letters in lower case.
    Lower,
    /// One ASCII capital and the lower case after it.
    Title,
    /// Several ASCII capitals.
    Upper,
    /// A word with a letter beyond ASCII.
    Accented,
    /// Up to three digits.
    Digits,
    /// Mixed ASCII punctuation.
    Punctuation,
    /// One character repeated: white space, a ruler or a line of a box.
    Run,
    /// Any other single character, Han and Hangul included.
    Symbol,
}

/// A part of a text, with as much of its surroundings as changes its cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Chunk<'a> {
    pub kind: ChunkKind,
    pub text: &'a str,
    /// Letters: the word starts here. Punctuation and symbols: a space comes before.
    pub opens: bool,
    /// Letters: the word ends here. Punctuation and symbols: a lone space comes after.
    pub closes: bool,
}

impl Chunk<'_> {
    /// All that is known of the chunk but its text, as a number under 32.
    pub fn shape(&self) -> u8 {
        (self.kind as u8) << 2 | u8::from(self.opens) << 1 | u8::from(self.closes)
    }
}

/// The text without the differences that cost nothing: a byte order mark, `\r\n` for `\n`, and
/// no-break spaces.
pub fn normalize(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text.strip_prefix('\u{feff}').unwrap_or(text));
    for (written, plain) in [("\r\n", "\n"), ("\u{a0}", " ")] {
        if text.contains(written) {
            text = text.replace(written, plain).into();
        }
    }
    text
}

/// The chunks of a text from [`normalize`], in order. A lone space that its neighbours imply is
/// left out.
pub fn split(text: &str) -> impl Iterator<Item = Chunk<'_>> {
    Chunks {
        rest: text,
        after_space: false,
        inside_word: false,
    }
}

struct Chunks<'a> {
    rest: &'a str,
    after_space: bool,
    inside_word: bool,
}

impl<'a> Iterator for Chunks<'a> {
    type Item = Chunk<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Chunk<'a>> {
        let bytes = self.rest.as_bytes();
        Some(match *bytes.first()? {
            b'a'..=b'z' | b'A'..=b'Z' => self.word(),
            first if is_mark(&first) => self.punctuation(),
            b'0'..=b'9' => self.bare(ChunkKind::Digits, span_of(bytes, 3, b'0'..=b'9')),
            first @ (b' ' | b'\t' | b'\n') => {
                self.bare(ChunkKind::Run, span_of(bytes, LONGEST_RUN, first..=first))
            }
            _ => self.other(self.rest.chars().next()?),
        })
    }
}

impl<'a> Chunks<'a> {
    /// A word, or one hump of a camel-case name: `parseHTTPHeader` is `parse`, `HTTP` and `Header`.
    #[inline(always)]
    fn word(&mut self) -> Chunk<'a> {
        let bytes = self.rest.as_bytes();
        let capitals = span_of(bytes, usize::MAX, b'A'..=b'Z');
        let (mut kind, mut length) = if capitals < 2 {
            let kind = if capitals == 0 {
                ChunkKind::Lower
            } else {
                ChunkKind::Title
            };
            (
                kind,
                capitals + span_of(&bytes[capitals..], usize::MAX, b'a'..=b'z'),
            )
        } else {
            let length =
                capitals - usize::from(bytes.get(capitals).is_some_and(u8::is_ascii_lowercase));
            (
                if length == 1 {
                    ChunkKind::Title
                } else {
                    ChunkKind::Upper
                },
                length,
            )
        };
        if bytes.get(length).is_some_and(|byte| !byte.is_ascii())
            && self.rest[length..].starts_with(is_letter)
        {
            kind = ChunkKind::Accented;
            length = self.rest.find(|c| !is_letter(c)).unwrap_or(bytes.len());
        }
        let opens = !self.inside_word;
        self.inside_word = bytes.get(length).is_some_and(u8::is_ascii_alphabetic);
        let text = self.take(length);
        self.skip_implied_space();
        Chunk {
            kind,
            text,
            opens,
            closes: !self.inside_word,
        }
    }

    #[inline(always)]
    fn punctuation(&mut self) -> Chunk<'a> {
        let bytes = self.rest.as_bytes();
        let length = span(bytes, LONGEST_RUN, is_mark);
        match bytes[..length]
            .windows(SHORTEST_RULER)
            .position(|marks| marks.iter().all(|&mark| mark == marks[0]))
        {
            Some(0) => self.spaced(
                ChunkKind::Run,
                span(bytes, LONGEST_RUN, |&byte| byte == bytes[0]),
            ),
            ruler => self.spaced(ChunkKind::Punctuation, ruler.unwrap_or(length)),
        }
    }

    /// A chunk that starts beyond printable ASCII.
    #[inline(always)]
    fn other(&mut self, first: char) -> Chunk<'a> {
        if is_letter(first) {
            self.word()
        } else if forms_runs(first) {
            let count = self
                .rest
                .chars()
                .take(LONGEST_RUN)
                .take_while(|&c| c == first)
                .count();
            self.spaced(ChunkKind::Run, count * first.len_utf8())
        } else {
            self.spaced(ChunkKind::Symbol, first.len_utf8())
        }
    }

    /// A chunk that implies no space beside it.
    #[inline(always)]
    fn bare(&mut self, kind: ChunkKind, length: usize) -> Chunk<'a> {
        let text = self.take(length);
        self.after_space = text.starts_with(' ');
        Chunk {
            kind,
            text,
            opens: false,
            closes: false,
        }
    }

    /// A chunk whose cost depends on the spaces beside it.
    #[inline(always)]
    fn spaced(&mut self, kind: ChunkKind, length: usize) -> Chunk<'a> {
        let opens = self.after_space;
        let text = self.take(length);
        let closes =
            matches!(self.rest.as_bytes(), [b' ', next, ..] if !next.is_ascii_whitespace());
        self.skip_implied_space();
        let matters = kind != ChunkKind::Run;
        Chunk {
            kind,
            text,
            opens: opens && matters,
            closes: closes && matters,
        }
    }

    #[inline(always)]
    fn take(&mut self, length: usize) -> &'a str {
        let (text, rest) = self.rest.split_at(length);
        self.rest = rest;
        text
    }

    /// A lone space is free, except beside a number or other white space.
    #[inline(always)]
    fn skip_implied_space(&mut self) {
        self.after_space = match self.rest.as_bytes() {
            [b' ', next, ..] => *next > b' ' && !next.is_ascii_digit(),
            _ => false,
        };
        self.rest = &self.rest[usize::from(self.after_space)..];
    }
}

/// How many of the first bytes, `limit` at most, pass the test.
#[inline(always)]
fn span(bytes: &[u8], limit: usize, passes: impl Fn(&u8) -> bool) -> usize {
    bytes
        .iter()
        .take(limit)
        .take_while(|byte| passes(byte))
        .count()
}

/// The same for a range of values. Sixteen bytes are tested at once, so that the processor need not
/// guess where each word ends.
#[inline(always)]
fn span_of(bytes: &[u8], limit: usize, range: RangeInclusive<u8>) -> usize {
    if let Some(&block) = bytes.first_chunk::<16>() {
        let offsets = u8x16::from(block) - u8x16::splat(*range.start());
        let within = offsets
            .min(u8x16::splat(range.end() - range.start()))
            .simd_eq(offsets);
        let length = within.to_bitmask().trailing_ones() as usize;
        if length < block.len() {
            return length.min(limit);
        }
    }
    span(bytes, limit, |byte| range.contains(byte))
}

/// Whether the byte is punctuation, or the escape that starts a terminal's colour code.
fn is_mark(byte: &u8) -> bool {
    byte.is_ascii_punctuation() || *byte == 0x1b
}

/// Whether `c` is a letter or mark of an alphabet, or kana. Whole blocks are close enough, and much
/// faster than Unicode's own tables.
fn is_letter(c: char) -> bool {
    matches!(c, 'a'..='z' | 'A'..='Z' | '\u{c0}'..='\u{1fff}' | '\u{3041}'..='\u{30ff}')
        && !matches!(c, '×' | '÷' | '،' | '؛' | '؟' | '।' | '॥' | '・')
}

/// Whether `c` is one of the characters beyond ASCII that people repeat to draw lines.
pub fn forms_runs(c: char) -> bool {
    matches!(c, '·' | '─' | '━' | '═' | '█' | '░')
}
