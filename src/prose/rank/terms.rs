//! Splits text into the pieces that a search matches: words, and the parts of paths and
//! identifiers.

/// `getHTTPServer`, `get_http_server` and `get-http/server` all give three pieces.
pub(crate) fn terms(text: &str) -> impl Iterator<Item = &str> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let bytes = text.as_bytes();
        while !is_word_at(text, at)? {
            at = text.ceil_char_boundary(at + 1);
        }
        let start = at;
        if is_sign_at(text, at) {
            at = text.ceil_char_boundary(at + 1);
            return Some(&text[start..at]);
        }
        at += bytes[at..]
            .iter()
            .take_while(|byte| byte.is_ascii_uppercase())
            .count();
        if at > start + 1
            && bytes.get(at).is_some_and(u8::is_ascii_lowercase)
            && !is_plural_at(bytes, at)
        {
            // The last capital of `HTTPServer` belongs to the next piece.
            at -= 1;
            return Some(&text[start..at]);
        }
        loop {
            at += bytes[at..]
                .iter()
                .take_while(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
                .count();
            if bytes.get(at).is_none_or(u8::is_ascii)
                || is_word_at(text, at) != Some(true)
                || is_sign_at(text, at)
            {
                return Some(&text[start..at]);
            }
            at = text.ceil_char_boundary(at + 1);
        }
    })
}

/// Whether a letter or digit is at `at`, or nothing at the end of the text.
fn is_word_at(text: &str, at: usize) -> Option<bool> {
    let byte = text.as_bytes().get(at)?;
    Some(if byte.is_ascii() {
        byte.is_ascii_alphanumeric()
    } else {
        text[at..].starts_with(char::is_alphanumeric)
    })
}

/// Chinese and Japanese put no space between words, so each of their signs is a piece.
fn is_sign_at(text: &str, at: usize) -> bool {
    text[at..].starts_with(|ch| ('\u{3040}'..='\u{9fff}').contains(&ch))
}

/// The `s` of `URLs`.
fn is_plural_at(bytes: &[u8], at: usize) -> bool {
    bytes[at] == b's' && !bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_paths_and_identifiers() {
        let found: Vec<_> = terms("src/getHTTPServer_v2—MAX-URLs Índice añadir").collect();
        assert_eq!(
            found,
            [
                "src", "get", "HTTP", "Server", "v2", "MAX", "URLs", "Índice", "añadir"
            ]
        );
        assert_eq!(
            Vec::from_iter(terms("用redis缓存")),
            ["用", "redis", "缓", "存"]
        );
    }
}
