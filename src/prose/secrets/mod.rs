//! Masks what looks like a secret in text that is about to be shown or shared.
//!
//! A secret is known by its own form (`shape`) or by what it is called (`named`).

mod named;
mod shape;

use std::borrow::Cow;

/// What stands in for a secret.
pub const MASK: &str = "[masked]";

/// `text` with each likely secret replaced by [`MASK`]. Paths, git hashes, UUIDs and prose are left alone.
///
/// Mask before cutting or splitting a text: half a secret may no longer look like one.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut spans: Vec<_> = shape::find(text).chain(named::find(text)).collect();
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_by_key(|span| span.start);
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        if span.start >= done {
            masked.push_str(&text[done..span.start]);
            masked.push_str(MASK);
        }
        done = done.max(span.end);
    }
    masked.push_str(&text[done..]);
    Cow::Owned(masked)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Letters and digits that look random, made here so that no scanner finds a key in this file.
    fn noise(length: usize) -> String {
        let alphabet: Vec<char> = ('a'..='z').chain('A'..='Z').chain('0'..='9').collect();
        (0..length).map(|at| alphabet[(at * at * 7 + at * 29 + 3) % alphabet.len()]).collect()
    }

    fn assert_masked(template: &str, secret: &str) {
        let masked = template.replace('§', MASK);
        assert_eq!(mask(&template.replace('§', secret)), masked);
        assert_eq!(mask(&masked), masked);
    }

    #[test]
    fn masks_by_shape() {
        let block = |edge: &str| format!("-----{edge} RSA PRIVATE {}-----", "KEY");
        for secret in [
            format!("sk-{}-{}", "ant", noise(30)),
            format!("gh{}_{}", "p", noise(36)),
            format!("AK{}{}", "IA", noise(16).to_uppercase()),
            format!("ey{0}{1}.ey{0}{1}.{1}", "J", noise(12)),
            format!("{}\r\n{}\r\n{}", block("BEGIN"), noise(20), block("END")),
            format!("{}/{}", noise(25), noise(14)),
        ] {
            assert_masked("try (§) now", &secret);
        }
    }

    #[test]
    fn masks_by_name() {
        for template in [
            "DB_PASSWORD=§ make",
            "{\"api_key\": \"§\", \"n\": 1}",
            "clientSecret: '§'",
            "The password is §.",
            "the password for staging is §, thanks",
            "la contraseña es §",
            "Authorization: Bearer §",
            "postgres://admin:§@db/app",
            "login --password § -v",
            "curl -u admin:§ host",
            "/cb?access_token=§&x=1",
        ] {
            assert_masked(template, &["hunter", "2222"].concat());
        }
        assert_masked("password = \"§\"", "two words");
        assert_masked("PASSWORD=§", "plain");
        assert_masked("my password is §", "swordfish");
        assert_masked("redis://:§@cache", "p@ss");
    }

    #[test]
    fn leaves_the_rest_alone() {
        for text in [
            "commit 3f786850e387550fdab836ed7e6dc881de23001b",
            "123e4567-e89b-12d3-a456-426614174000",
            "src/components/UserProfile2/AccountSettingsPanelV2.test.tsx",
            "/var/folders/Xk/9QzT4mW7bLp2RvN8cY5dH0000gn/T",
            "convertUtf8ToBase64StringWithPadding2",
            "The password is wrong and the token is expired.",
            "max_tokens=4096, token: String, password = input.password",
            "API_KEY=$API_KEY or api_key=<your-key>",
            "a bearer token, see https://example.com:8080/a@b",
            "task-management-system-overview-page",
        ] {
            assert!(matches!(mask(text), Cow::Borrowed(_)), "{}", mask(text));
        }
    }
}
