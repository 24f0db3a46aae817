//! Email addresses, North American phone numbers and ZIP codes, as csv-sanity takes them.

use crate::number::is_digits;
use crate::text::AsciiSet;

/// Whether the text is dotted runs of ASCII, an `@`, and a domain of two labels or more.
#[inline]
pub fn is_plain_email(text: &str) -> bool {
    static LOCAL: AsciiSet = AsciiSet::ALPHANUMERIC.with(b"!#$%&'*+/=?^_`{|}~-.");
    static DOMAIN: AsciiSet = AsciiSet::ALPHANUMERIC.with(b"-.");
    let Some((local, domain)) = text.split_once('@') else { return false };
    let is_label = |label: &[u8]| !matches!(label, [] | [b'-', ..] | [.., b'-']);
    let labels = domain.as_bytes().split(is_dot).try_fold(0, |count, label| is_label(label).then_some(count + 1));
    LOCAL.has_all(local)
        && DOMAIN.has_all(domain)
        && labels > Some(1)
        && local.as_bytes().split(is_dot).all(|run| !run.is_empty())
}

fn is_dot(byte: &u8) -> bool {
    *byte == b'.'
}

/// The groups of 3, 3 and 4 digits, after an optional `1` or `+1`.
#[inline]
pub fn phone_number(text: &str) -> Option<[&str; 3]> {
    fn groups(text: &str) -> Option<[&str; 3]> {
        let (area, rest) = digits_after(text, 3, char::is_numeric)?;
        let (exchange, rest) = digits_after(rest, 3, char::is_numeric)?;
        let (line, rest) = digits_after(rest, 4, char::is_numeric)?;
        rest.is_empty().then_some([area, exchange, line])
    }
    text.strip_prefix("+1").or(text.strip_prefix('1')).and_then(groups).or_else(|| groups(text))
}

/// The five digits, and the four further ones if there are any.
#[inline]
pub fn zip_code(text: &str) -> Option<(&str, Option<&str>)> {
    let (zip, rest) = text.split_at_checked(5).filter(|(zip, _)| is_digits(zip))?;
    match digits_after(rest, 4, char::is_alphanumeric) {
        Some((more, "")) => Some((zip, Some(more))),
        _ => (!rest.contains(char::is_alphanumeric)).then_some((zip, None)),
    }
}

/// So many ASCII digits from the first character that `counts`, and the rest.
#[inline(always)]
fn digits_after(text: &str, count: usize, counts: impl Fn(char) -> bool) -> Option<(&str, &str)> {
    text[text.find(counts)?..].split_at_checked(count).filter(|(digits, _)| is_digits(digits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_of_other_scripts_are_never_dropped() {
        assert_eq!(phone_number("212–555–0134"), Some(["212", "555", "0134"]));
        assert_eq!(phone_number("212 ٣ 555 0134"), None);
        assert_eq!(zip_code("02134 ٣"), None);
        assert_eq!(zip_code("0213é"), None);
    }

    #[test]
    fn an_email_address_has_one_at_sign_and_no_empty_part() {
        assert!(is_plain_email("a.b@c-d.e"));
        for text in ["@a.b", "a@", "a@b@c.d", "a.@b.c", "a@b..c", "a@b-.c", "a@b.c."] {
            assert!(!is_plain_email(text), "{text}");
        }
    }
}
