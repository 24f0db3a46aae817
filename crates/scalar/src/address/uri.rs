//! URIs and relative references, as `java.net.URI` takes them.

use std::net::Ipv6Addr;

use crate::text::AsciiSet;

const UNRESERVED: AsciiSet = AsciiSet::ALPHANUMERIC.with(b"_-!.~'()*");
const AUTHORITY: AsciiSet = UNRESERVED.with(b"$,;:@&=+");
const PATH: AsciiSet = AUTHORITY.with(b"/");
const ANYWHERE: AsciiSet = PATH.with(b"?[]");
const SCHEME: AsciiSet = AsciiSet::ALPHANUMERIC.with(b"+-.");

/// Whether the text is a URI or a relative reference.
pub fn is_uri(text: &str) -> bool {
    let (main, fragment) = text.split_once('#').map_or((text, None), |(main, fragment)| (main, Some(fragment)));
    let is_sound = match main.bytes().position(|byte| matches!(byte, b':' | b'/' | b'?')).map(|at| main.split_at(at)) {
        Some((scheme, rest)) if rest.starts_with(':') => {
            let rest = &rest[1..];
            scheme.starts_with(|first: char| first.is_ascii_alphabetic())
                && SCHEME.has_all(scheme)
                && match rest.starts_with('/') {
                    true => is_hierarchical(rest, fragment.is_some()),
                    false => !rest.is_empty() && consists_of(rest, &ANYWHERE),
                }
        }
        _ => is_hierarchical(main, fragment.is_some()),
    };
    is_sound && fragment.is_none_or(|fragment| consists_of(fragment, &ANYWHERE))
}

fn is_hierarchical(text: &str, has_fragment: bool) -> bool {
    let (located, query) = text.split_once('?').unwrap_or((text, ""));
    let (authority, path) = match located.strip_prefix("//") {
        Some(rest) => rest.split_once('/').unwrap_or((rest, "")),
        None => ("", located),
    };
    (text != "//" || has_fragment)
        && (consists_of(authority, &AUTHORITY) || is_ipv6_authority(authority))
        && consists_of(path, &PATH)
        && consists_of(query, &ANYWHERE)
}

fn is_ipv6_authority(authority: &str) -> bool {
    let (user, server) = authority.split_once('@').unwrap_or(("", authority));
    let Some((host, port)) = server.strip_prefix('[').and_then(|rest| rest.split_once(']')) else { return false };
    let (address, scope) = host.split_once('%').unwrap_or((host, "0"));
    consists_of(user, &AUTHORITY)
        && address.parse::<Ipv6Addr>().is_ok()
        && !scope.is_empty()
        && AsciiSet::ALPHANUMERIC.with(b"_.").has_all(scope)
        && (matches!(port, "" | ":") || port.strip_prefix(':').is_some_and(crate::number::is_digits))
}

/// Escapes, and visible characters beyond ASCII, may stand wherever `allowed` ones may.
#[inline]
fn consists_of(text: &str, allowed: &AsciiSet) -> bool {
    allowed.has_all(text)
        || text.char_indices().all(|(at, character)| match character {
            '%' => text.as_bytes().get(at + 1..at + 3).is_some_and(|pair| pair.iter().all(u8::is_ascii_hexdigit)),
            '\0'..='\x7f' => allowed.has(character as u8),
            _ => !character.is_control() && !character.is_whitespace(),
        })
}

#[cfg(test)]
mod tests {
    use super::is_uri;

    #[test]
    fn each_part_has_its_own_characters() {
        for uri in ["file:///", "//#f", "//?q", "a:[b]", "?[q]#[f]", "//u:p@[fe80::1%eth0]:8/", "a/b:c", "x:é%2f"] {
            assert!(is_uri(uri), "{uri}");
        }
        for text in ["//", "a:#f", "//[host]/", "//[::1]x", "a_b:c", "%4", "a\u{a0}b", "/{x}"] {
            assert!(!is_uri(text), "{text}");
        }
    }
}
