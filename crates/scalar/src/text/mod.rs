//! Text as Python trims, measures, cases and quotes it.

mod capitalize;
mod case;
mod classes;
mod encoding;
mod printable;
mod redact;
mod repr;
mod sound;
mod undouble;

use std::fmt::{self, Write};

pub use capitalize::write_capitalized;
pub use case::{ShortText, map_wide, short_cased, write_lower, write_upper};
pub use classes::{AsciiSet, is_lower_case, is_upper_case, is_uuid4};
pub use encoding::encoding_named;
pub use printable::printable;
pub use redact::{has_redaction, redact};
pub use repr::{write_ascii, write_repr};
pub use sound::metaphone;
pub use undouble::write_undoubled;

macro_rules! byte_table {
    (|$byte:ident| $entry:expr) => {{
        let (mut table, mut at) = ([0; 256], 0);
        while at < table.len() {
            let $byte = at as u8;
            table[at] = $entry;
            at += 1;
        }
        table
    }};
}

/// Whether Python's `strip()` removes the character: Unicode white space, and U+001C to U+001F.
pub(crate) fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\x1c'..='\x1f')
}

/// The text without white space at either end, as Python's `strip()` leaves it.
#[inline]
pub fn strip(text: &str) -> &str {
    if has_plain_ends(text) { text } else { strip_characters(text) }
}

/// As [`strip`], and quicker for texts that often end beyond ASCII.
#[inline(always)]
pub fn strip_any_script(text: &str) -> &str {
    if is_surely_stripped(text.as_bytes()) { text } else { strip_characters(text) }
}

/// As [`str::trim`], and faster where there is nothing to cut.
#[inline]
pub fn trim(text: &str) -> &str {
    if has_plain_ends(text) { text } else { text.trim() }
}

#[inline(always)]
fn has_plain_ends(text: &str) -> bool {
    // Read as signed, the bytes above the space are exactly the ASCII ones that are never stripped.
    let is_kept = |byte: Option<&u8>| byte.is_none_or(|byte| byte.cast_signed() > b' '.cast_signed());
    is_kept(text.as_bytes().first()) & is_kept(text.as_bytes().last())
}

#[inline(never)]
fn strip_characters(text: &str) -> &str {
    if is_surely_stripped(text.as_bytes()) { text } else { text.trim_matches(is_space) }
}

/// Whether two bytes at either end tell that a text has nothing to strip. It takes no branch on what they are.
#[inline(always)]
pub fn is_surely_stripped(text: &[u8]) -> bool {
    // The two bytes with which white space starts have a bit in common here, and so do the two with which it ends.
    static SPACE_BITS: [[u8; 256]; 4] = [
        byte_table!(|byte| match byte {
            0..=b' ' => 1,
            0xC2 => 2,
            0xE1 => 4,
            0xE2 => 8,
            0xE3 => 16,
            _ => 0,
        }),
        byte_table!(|byte| 1 | match byte {
            0x85 | 0xA0 => 2,
            0x9A => 4,
            0x81 => 8,
            0x80 => 8 | 16,
            _ => 0,
        }),
        byte_table!(|byte| 1 | match byte {
            0xC2 => 2,
            0x9A => 4,
            0x81 => 8,
            0x80 => 16,
            _ => 0,
        }),
        byte_table!(|byte| match byte {
            0..=b' ' => 1,
            0xA0 => 2,
            0x85 => 2 | 16,
            0x80 => 4 | 16,
            0x9F => 8,
            0x81..=0x8A | 0xA8 | 0xA9 | 0xAF => 16,
            _ => 0,
        }),
    ];
    let Some(last) = text.len().checked_sub(1) else { return true };
    let bits = |table: usize, at: usize| SPACE_BITS[table][usize::from(text[at])];
    bits(0, 0) & bits(1, last.min(1)) | bits(2, last.saturating_sub(1)) & bits(3, last) == 0
}

const fn may_start_space(byte: u8) -> bool {
    matches!(byte, 0..=b' ' | 0xC2 | 0xE1..=0xE3)
}

/// Whether the stripped text is empty, `none` in any letter case, or `nan` in lower case.
#[inline]
pub fn is_none_like(text: &str) -> bool {
    #[inline(never)]
    fn is_spelt_so(text: &str) -> bool {
        let text = strip(text);
        text.is_empty() || text == "nan" || text.eq_ignore_ascii_case("none")
    }
    let bytes = text.as_bytes();
    let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) else { return true };
    // One branch settles it, because first letters and lengths vary too much from cell to cell to be predicted.
    AS_FIRST[usize::from(first)] & AS_LAST[usize::from(last)] != 0 && is_spelt_so(text)
}

/// Whether the text is one of the words, in any letter case.
#[inline]
pub fn is_among(text: &str, words: &[String]) -> bool {
    let lower = |text: &str| text.to_lowercase();
    words.iter().any(|word| {
        word.eq_ignore_ascii_case(text) || !word.is_ascii() && !text.is_ascii() && lower(word) == lower(text)
    })
}

/// A bit for each length that a none-like text can have once it is stripped.
pub const NONE_LIKE_LENGTHS: u64 = 1 | 1 << "nan".len() | 1 << "none".len();

/// The first and the last byte of a none-like text have a bit in common here: 2 after white space, and else 1.
static AS_FIRST: [u8; 256] = byte_table!(|byte| if may_start_space(byte) { 2 } else { (byte | 0x20 == b'n') as u8 });
static AS_LAST: [u8; 256] = byte_table!(|byte| 2 | matches!(byte, b'n' | b'e' | b'E' | 0..=b' ' | 0x80..) as u8);

/// The number of code points.
#[inline]
pub fn char_count(text: &str) -> usize {
    text.len() - crate::window::continuation_bytes(text.as_bytes())
}

/// The first `chars` code points, or the whole text if it has fewer.
#[inline]
pub fn prefix(text: &str, chars: usize) -> &str {
    match text.get(..chars) {
        Some(head) if head.is_ascii() => head,
        _ if chars >= text.len() => text,
        _ => text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end]),
    }
}

/// The candidate that `wanted` is most likely a misspelling of, letter case aside. The first of equals wins.
///
/// A candidate is close if it takes one edit for every three characters, or one for a shorter name.
pub fn nearest<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance takes quadratic time, and nobody types a name this long.
    const LONGEST_NAME: usize = 200;

    let wanted = wanted.to_lowercase();
    let length = char_count(&wanted);
    if length > LONGEST_NAME {
        return None;
    }
    let allowed = if length > 1 { (length / 3).max(1) } else { 0 };
    candidates
        .into_iter()
        .filter(|candidate| char_count(candidate).abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&wanted, &candidate.to_lowercase()), candidate))
        .filter(|&(edits, _)| edits <= allowed)
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, candidate)| candidate)
}

/// As `write!`, which cannot fail on a string.
pub(crate) fn write_arguments(arguments: fmt::Arguments, out: &mut String) {
    out.write_fmt(arguments).expect("a string takes any text");
}

#[cfg(test)]
mod tests;

/// Such as `1 error` and `2 errors`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
