//! Keeps the passwords of URLs out of text that is shown.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

/// How far a password is looked for after a scheme, which keeps the search linear.
const LONGEST_URL: usize = 4096;

/// The text with `*` for each byte of a URL's password, so that places in it stay what they were.
///
/// A password follows the user's name, as in `scheme://user:password@host`, or a `password=` in the query.
#[inline]
pub fn redact(text: &str) -> Cow<'_, str> {
    if text.contains("://") { hide_passwords(text) } else { text.into() }
}

/// Whether the text has a URL whose password [`redact`] has hidden.
pub fn has_redaction(text: &str) -> bool {
    passwords(text).any(|password| !password.is_empty() && text[password].bytes().all(|byte| byte == b'*'))
}

fn hide_passwords(text: &str) -> Cow<'_, str> {
    let mut shown = Cow::Borrowed(text);
    passwords(text).for_each(|password| shown.to_mut().replace_range(password.clone(), &"*".repeat(password.len())));
    shown
}

fn passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
    memmem::find_iter(text.as_bytes(), "://").flat_map(|scheme_end| {
        let start = scheme_end + "://".len();
        let rest = &text[start..text.floor_char_boundary(start + LONGEST_URL)];
        let line = until(rest, |c| c == '\n');
        let is_web = ["http", "https"].iter().any(|scheme| text[..scheme_end].ends_with(scheme));
        let found = after_user(line, is_web).into_iter().chain(in_query(line));
        found.map(move |password| start + password.start..start + password.end)
    })
}

fn until(text: &str, is_end: impl Fn(char) -> bool) -> &str {
    &text[..text.find(is_end).unwrap_or(text.len())]
}

fn ends_url(character: char) -> bool {
    character.is_whitespace() || character == '"'
}

/// Outside the web, passwords are often written without escapes. So one may hold anything, unless it reads as a port.
fn after_user(url: &str, is_web: bool) -> Option<Range<usize>> {
    let user = until(url, |c| ends_url(c) || ":/[".contains(c));
    let rest = url[user.len()..].strip_prefix(':')?;
    let after_digits = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let may_be_port = after_digits.len() < rest.len() && !after_digits.starts_with(char::is_alphanumeric);
    let reach = match (is_web, may_be_port) {
        (true, _) => until(rest, |c| ends_url(c) || "/?#".contains(c)),
        (false, true) => until(rest, ends_url),
        (false, false) => rest,
    };
    let first = reach.find('@')?;
    let last = first + until(&reach[first..], ends_url).rfind('@')?;
    Some(user.len() + 1..user.len() + 1 + last)
}

fn in_query(url: &str) -> impl Iterator<Item = Range<usize>> {
    let url = until(url, |c| c == '"');
    let keys = url.match_indices('=').map(|(at, _)| at + 1).filter(move |&end| {
        let ends_in = |key: &str| {
            end.checked_sub(key.len())
                .and_then(|at| url.get(at..end))
                .is_some_and(|found| found.eq_ignore_ascii_case(key))
        };
        ends_in("password=") || ends_in("pwd=")
    });
    keys.map(move |start| start..start + until(&url[start..], |c| c.is_whitespace() || c == '&').len())
}

#[cfg(test)]
mod tests {
    use super::redact;

    #[test]
    fn passwords_are_hidden_and_nothing_else() {
        for (text, shown) in [
            (r#"f("pg://kit:é @/x@host:5432/db") @x"#, r#"f("pg://kit:******@host:5432/db") @x"#),
            ("pg://kit:12/34@host a://b:c@d", "pg://kit:*****@host a://b:*@d"),
            ("pg://host/db?user=kit&Password=abc&x=1", "pg://host/db?user=kit&Password=***&x=1"),
            ("https://kit:abc@example.com/a@b", "https://kit:***@example.com/a@b"),
        ] {
            assert_eq!(redact(text), shown);
        }
        for text in [
            r#"f("pg://kit@host:5432/db") @x"#,
            "https://example.com:80/a@b",
            "sqlite:///c:/a@b",
            "pg://[::1]/a @b",
            "://",
        ] {
            assert_eq!(redact(text), text);
        }
    }
}
