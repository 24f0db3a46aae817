//! Unicode's full case mapping. The standard library defines it; this appends the same result, faster.

use std::mem::MaybeUninit;
use std::sync::LazyLock;

use super::word::{self, HIGH_BITS, repeated};
use crate::window;

/// Appends the text in upper case, as Python's `upper()` gives it.
#[inline]
pub fn write_upper(text: &str, out: &mut String) {
    write_cased::<true>(text, out);
}

/// Appends the text in lower case, as Python's `lower()` gives it.
#[inline]
pub fn write_lower(text: &str, out: &mut String) {
    write_cased::<false>(text, out);
}

#[inline(always)]
fn write_cased<const UPPER: bool>(text: &str, out: &mut String) {
    let bytes = text.as_bytes();
    let window = window::head(bytes);
    if bytes.len() > window::WIDTH || window.to_bitmask() != 0 {
        return write_any::<UPPER>(text, out);
    }
    let mapped = bytemuck::cast::<_, [u64; 2]>(window).map(map_ascii::<UPPER>);
    append(out, window::WIDTH, |room| room.push(bytemuck::bytes_of(&mapped), bytes.len()));
}

/// Maps the ASCII letters of a word, and clears the high bits.
#[inline(always)]
fn map_ascii<const UPPER: bool>(word: u64) -> u64 {
    let word = word & !HIGH_BITS;
    let first = if UPPER { b'a' } else { b'A' };
    let letters = (word + repeated(0x80 - first)) & !(word + repeated(0x80 - first - 26)) & HIGH_BITS;
    word ^ (letters >> 2)
}

fn write_any<const UPPER: bool>(text: &str, out: &mut String) {
    let start = out.len();
    if text.is_ascii() {
        out.push_str(text);
        return if UPPER { out[start..].make_ascii_uppercase() } else { out[start..].make_ascii_lowercase() };
    }
    // No character grows more than threefold, and the widest store is a word.
    if append(out, 3 * text.len() + 8, |room| map_characters::<UPPER>(text, room)).is_none() {
        out.truncate(start);
        out.push_str(&text.to_lowercase());
    }
}

/// Gives up on a capital sigma whose lower case cannot be told from its two neighbours.
#[inline(always)]
fn map_characters<const UPPER: bool>(text: &str, room: &mut Room) -> Option<()> {
    let table: &Table = if UPPER { &UPPER_TABLE } else { &LOWER_TABLE };
    let mut rest = text.chars();
    loop {
        let here = rest.as_str();
        let Some(character) = rest.next() else { return Some(()) };
        if character.is_ascii() {
            let bytes = here.as_bytes();
            let word = bytes.first_chunk().map_or_else(|| word::load(bytes), |&chunk| u64::from_le_bytes(chunk));
            let run = ((word & HIGH_BITS).trailing_zeros() as usize / 8).min(bytes.len());
            room.push(&map_ascii::<UPPER>(word).to_le_bytes(), run);
            rest = here[run..].chars();
        } else if let Some(entry @ &[.., length @ 1..=3]) = table.get(character as usize) {
            room.push(entry, length.into());
        } else if is_caseless(character) {
            room.push(&here.as_bytes()[..3], 3);
        } else if UPPER {
            character.to_uppercase().for_each(|mapped| room.push_char(mapped));
        } else if character == 'Σ' {
            let before = text[..text.len() - here.len()].chars().next_back();
            let is_final = is_cased(before)? && !is_cased(rest.clone().next())?;
            room.push_char(if is_final { 'ς' } else { 'σ' });
        } else {
            character.to_lowercase().for_each(|mapped| room.push_char(mapped));
        }
    }
}

/// Ranges of three-byte characters without case: punctuation and currency signs, CJK and Hangul.
fn is_caseless(character: char) -> bool {
    matches!(character, '\u{2e00}'..='\u{a63f}' | '\u{ac00}'..='\u{faff}' | '\u{2000}'..='\u{20ff}')
}

/// Whether a sigma's neighbour is a cased letter, for the usual neighbours; Unicode looks past some of the others.
fn is_cased(neighbour: Option<char>) -> Option<bool> {
    match neighbour {
        None | Some(' ' | ',' | '-' | '0'..='9') => Some(false),
        Some('Ά' | 'Έ'..='Ί' | 'Ό' | 'Ύ'..='Ρ' | 'Σ'..='ώ') => Some(true),
        _ => None,
    }
}

/// For each code point up to Greek Extended, its mapping in up to three bytes and their number; or zeros.
type Table = [[u8; 4]; 0x2000];

static UPPER_TABLE: LazyLock<Table> = LazyLock::new(|| build_table(|character| character.to_uppercase().collect()));
static LOWER_TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = build_table(|character| character.to_lowercase().collect());
    table['Σ' as usize] = [0; 4];
    table
});

fn build_table(map: fn(char) -> String) -> Table {
    let mut table = [[0; 4]; _];
    for (entry, mapped) in table.iter_mut().zip(('\0'..).map(map)) {
        if mapped.len() <= 3 {
            entry[..mapped.len()].copy_from_slice(mapped.as_bytes());
            entry[3] = mapped.len() as u8;
        }
    }
    table
}

/// The spare capacity of a string. A store of fixed size, of which only a part counts, saves a call to `memcpy`.
struct Room<'a> {
    spare: &'a mut [MaybeUninit<u8>],
    filled: usize,
}

impl Room<'_> {
    /// Stores `bytes` and keeps the first `length` of them, which must be whole characters.
    #[inline(always)]
    fn push(&mut self, bytes: &[u8], length: usize) {
        debug_assert!(str::from_utf8(&bytes[..length]).is_ok());
        self.spare[self.filled..][..bytes.len()].write_copy_of_slice(bytes);
        self.filled += length;
    }

    #[inline(always)]
    fn push_char(&mut self, character: char) {
        let mut bytes = [0; 4];
        let length = character.encode_utf8(&mut bytes).len();
        self.push(&bytes, length);
    }
}

#[inline(always)]
fn append<T>(out: &mut String, capacity: usize, fill: impl FnOnce(&mut Room) -> T) -> T {
    out.reserve(capacity);
    // SAFETY: the string's contents change only through `set_len` below.
    let bytes = unsafe { out.as_mut_vec() };
    let start = bytes.len();
    let mut room = Room { spare: bytes.spare_capacity_mut(), filled: 0 };
    let result = fill(&mut room);
    let end = start + room.filled;
    // SAFETY: each `push` in this file keeps whole characters that it has just stored within the capacity,
    // and none leaves a gap after the one before.
    unsafe { bytes.set_len(end) };
    result
}
