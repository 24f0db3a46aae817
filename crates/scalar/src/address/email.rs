//! Email addresses, with the verdicts of Python's `email_validator`.

use idna::uts46::{AsciiDenyList, DnsLength, Hyphens, Uts46};
use unicode_general_category::{GeneralCategory, get_general_category};

use super::{ByteSet, is_label, top_level};

const MAX_ADDRESS: usize = 254;
/// Top-level names that are set aside for special use, and get no mail.
const RESERVED: [&str; 6] = ["arpa", "invalid", "local", "localhost", "onion", "test"];

static LOCAL_PART: ByteSet = ByteSet::alphanumeric_or(b".!#$%&'*+-/=?^_`{|}~");

/// Whether the text is a bare address: no quotes, display name or IP address, but in any script.
pub fn is_email(text: &str) -> bool {
    let Some(at) = text.bytes().take(MAX_ADDRESS).position(|byte| byte == b'@') else { return false };
    let (local, domain) = (&text[..at], &text[at + 1..]);
    text.len() <= MAX_ADDRESS
        && is_local_part(local)
        && (is_ascii_domain(domain, |label| !has_reserved_hyphens(label))
            || is_international_domain(domain, MAX_ADDRESS - 1 - at))
}

fn is_local_part(local: &str) -> bool {
    local.as_bytes().split(|&byte| byte == b'.').all(|atom| !atom.is_empty())
        && LOCAL_PART.covers(local, is_visible)
        && !local.starts_with(is_mark)
}

/// `ab--` is kept for encodings of other scripts, such as `xn--`.
fn has_reserved_hyphens(label: &[u8]) -> bool {
    matches!(label, [_, _, b'-', b'-', ..])
}

fn is_ascii_domain(domain: &str, is_allowed: impl Fn(&[u8]) -> bool) -> bool {
    let is_valid = |label: &[u8]| is_label(label) && is_allowed(label);
    top_level(domain, is_valid)
        .is_some_and(|last| is_valid(last) && !RESERVED.iter().any(|name| last.eq_ignore_ascii_case(name.as_bytes())))
}

/// Whether `domain` is valid under IDNA 2008, and fits in `room` bytes in both its spellings.
fn is_international_domain(domain: &str, room: usize) -> bool {
    let is_encoded = || domain.as_bytes().windows(4).any(|bytes| bytes.eq_ignore_ascii_case(b"xn--"));
    if (domain.is_ascii() && !is_encoded()) || !domain.chars().all(is_visible) {
        return false;
    }
    let (unicode, verdict) = Uts46::new().to_unicode(domain.as_bytes(), AsciiDenyList::STD3, Hyphens::Check);
    let ascii = Uts46::new().to_ascii(domain.as_bytes(), AsciiDenyList::STD3, Hyphens::Check, DnsLength::Verify);
    verdict.is_ok()
        && unicode.len() <= room
        && unicode.split('.').all(has_only_letters_and_digits)
        && ascii.is_ok_and(|ascii| ascii.len() <= room && is_ascii_domain(&ascii, |_| true))
}

/// UTS 46 lets symbols and punctuation into a label. IDNA 2008 takes a few, some only in context (RFC 5892).
fn has_only_letters_and_digits(label: &str) -> bool {
    use GeneralCategory::*;
    label.char_indices().all(|(at, c)| {
        let (before, after) = (&label[..at], &label[at + c.len_utf8()..]);
        match c {
            '-' | '\u{6fd}' | '\u{6fe}' | '\u{f0b}' | '\u{3007}' => true,
            '\u{640}' | '\u{7fa}' | '\u{302e}' | '\u{302f}' | '\u{3031}'..='\u{3035}' | '\u{303b}' => false,
            // Old Hangul jamo, and the marks for symbols and music.
            '\u{1100}'..='\u{11ff}' | '\u{a960}'..='\u{a97f}' | '\u{d7b0}'..='\u{d7ff}' => false,
            '\u{20d0}'..='\u{20ff}' | '\u{1d100}'..='\u{1d24f}' => false,
            // The Catalan middle dot, the Greek numeral sign, the Hebrew geresh and the katakana middle dot.
            '\u{b7}' => before.ends_with('l') && after.starts_with('l'),
            '\u{375}' => after.starts_with(|c| matches!(c, 'α'..='ω')),
            '\u{5f3}' | '\u{5f4}' => before.ends_with(|c| matches!(c, '\u{591}'..='\u{5f4}')),
            '\u{30fb}' => label.contains(|c| matches!(c, '\u{3041}'..='\u{30fa}' | '\u{3400}'..='\u{9fff}')),
            _ => matches!(
                get_general_category(c),
                LowercaseLetter
                    | UppercaseLetter
                    | OtherLetter
                    | ModifierLetter
                    | DecimalNumber
                    | NonspacingMark
                    | SpacingMark
            ),
        }
    })
}

fn is_mark(c: char) -> bool {
    !c.is_ascii() && get_general_category(c).abbreviation().starts_with('M')
}

/// Not a separator, a control or format character, or one that is private or unassigned.
fn is_visible(c: char) -> bool {
    !get_general_category(c).abbreviation().starts_with(['Z', 'C'])
}
