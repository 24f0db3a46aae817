//! URLs, with the verdicts of Python's `validators.url`.

use std::net::{Ipv4Addr, Ipv6Addr};

use idna::uts46::{AsciiDenyList, DnsLength, Hyphens, Uts46};

use super::{ByteSet, has_label_ends, is_label, top_level};
use crate::text::is_space;

const SCHEMES: [&str; 12] =
    ["https", "http", "ftp", "ftps", "git", "irc", "rtmp", "rtmps", "rtsp", "sftp", "ssh", "telnet"];
/// Four times the longest name that DNS can hold; encoding a longer one would only waste time.
const MAX_INTERNATIONAL_NAME: usize = 1024;

static PATH: ByteSet = ByteSet::alphanumeric_or(b"/-._~!$&'()*+,;=:@%");
static FRAGMENT: ByteSet = ByteSet::alphanumeric_or(b"/-._~!$&'()*+,;=:@%?");
static TOP_LEVEL: ByteSet = ByteSet::alphanumeric_or(b"-_");

/// Whether the text is an absolute URL with a known scheme, and a dotted name or an IP address for its host.
pub fn is_url(text: &str) -> bool {
    let Some(rest) = SCHEMES.iter().find_map(|scheme| {
        let (found, rest) = text.split_at_checked(scheme.len())?;
        rest.strip_prefix("://").filter(|_| found.eq_ignore_ascii_case(scheme))
    }) else {
        return false;
    };
    let (authority, rest) = split_before(rest, |byte| matches!(byte, b'/' | b'?' | b'#'));
    let (path, rest) = split_before(rest, |byte| matches!(byte, b'?' | b'#'));
    let (query, fragment) = split_before(rest, |byte| byte == b'#');
    is_authority(authority)
        && PATH.covers(path, is_path_character)
        && is_query(query.get(1..).unwrap_or_default())
        && FRAGMENT.covers(fragment.get(1..).unwrap_or_default(), |_| false)
}

/// Splits in front of the first ASCII byte that `is_end` takes, or at the end.
fn split_before(text: &str, is_end: impl Fn(u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().position(is_end).unwrap_or(text.len()))
}

fn is_authority(authority: &str) -> bool {
    match split_before(authority, |byte| byte == b'@') {
        (host, "") => is_host_and_port(host),
        (user, host) => is_user_and_password(user) && is_host_and_port(&host[1..]),
    }
}

fn is_user_and_password(text: &str) -> bool {
    let user = text.rsplit_once(':').map_or(text, |(user, _password)| user);
    // A name that begins with an extended Latin letter is not looked at further.
    let is_name = user.starts_with(|c| matches!(c, '\u{ff}'..='\u{24f}'))
        || (user.is_ascii() && !user.contains(['\0', '"', '\\']));
    is_name && !text.contains(|c| is_space(c) || matches!(c, '[' | ']'))
}

fn is_host_and_port(text: &str) -> bool {
    let (is_host, port) = match text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((address, port)) => (is_ipv6(address), port),
        None => {
            let (host, port) = split_before(text, |byte| byte == b':');
            (is_name(host) || host.parse::<Ipv4Addr>().is_ok(), port)
        }
    };
    let is_port = |digits: &str| !digits.starts_with(['0', '+']) && digits.parse::<u16>().is_ok();
    is_host && (port.is_empty() || port.strip_prefix(':').is_some_and(is_port))
}

fn is_ipv6(text: &str) -> bool {
    let (address, zone) = text.split_once('%').map_or((text, None), |(address, zone)| (address, Some(zone)));
    let is_zone = |zone: &str| !zone.is_empty() && !zone.contains(|c| is_space(c) || matches!(c, '%' | '@' | '['));
    address.parse::<Ipv6Addr>().is_ok() && zone.is_none_or(is_zone)
}

fn is_name(host: &str) -> bool {
    if host.is_ascii() {
        return is_ascii_name(host);
    }
    if host.len() > MAX_INTERNATIONAL_NAME {
        return false;
    }
    // The names are those of IDNA 2003, which spells out `ß` and drops the joiners.
    let host = host.replace('ß', "ss").replace(['\u{200c}', '\u{200d}'], "");
    let ascii = Uts46::new().to_ascii(host.as_bytes(), AsciiDenyList::EMPTY, Hyphens::Allow, DnsLength::Ignore);
    ascii.is_ok_and(|ascii| is_ascii_name(&ascii))
}

fn is_ascii_name(host: &str) -> bool {
    top_level(host, is_label).is_some_and(|last| {
        let has_double_underscore = last.windows(2).any(|pair| pair == b"__");
        last.len() >= 2
            && has_label_ends(last)
            && last.iter().all(|&byte| TOP_LEVEL.has(byte))
            && !has_double_underscore
    })
}

fn is_path_character(c: char) -> bool {
    !is_space(c)
        && matches!(c, '\u{a0}'..='\u{d7ff}' | '\u{f900}'..='\u{fdcf}' | '\u{fdf0}'..='\u{ffef}' | '\u{1f300}'..='\u{1f64f}')
}

/// Every field needs a `=`, whether `&` or `;` is taken to part them.
fn is_query(query: &str) -> bool {
    let has_values = |separator| query.as_bytes().split(|&byte| byte == separator).all(|field| field.contains(&b'='));
    query.is_empty() || (has_values(b'&') && has_values(b';') && !query.contains(is_space))
}
