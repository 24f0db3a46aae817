//! Unicode's full case mapping. The standard library defines it; this appends the same result, faster.

use std::mem::MaybeUninit;
use std::sync::LazyLock;

use fearless_simd::prelude::*;

use crate::window::{self, Window};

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
    match short_cased::<UPPER>(text) {
        Some(cased) => append(out, window::WIDTH, |room| room.push(&cased.bytes, text.len())),
        None => write_any::<UPPER>(text, out),
    }
}

/// A text of up to `N` bytes, in place.
#[derive(Debug, Clone, Copy)]
pub struct ShortText<const N: usize = { window::WIDTH }> {
    bytes: [u8; N],
    length: u8,
}

impl<const N: usize> ShortText<N> {
    /// The text.
    #[inline(always)]
    pub fn as_str(&self) -> &str {
        // SAFETY: only this file makes one, of so many bytes of a text in which whole characters were swapped.
        unsafe { str::from_utf8_unchecked(self.bytes.get_unchecked(..self.length.into())) }
    }
}

/// The text in upper case or else in lower case, if it is short and all ASCII.
#[inline(always)]
pub fn short_cased<const UPPER: bool>(text: &str) -> Option<ShortText> {
    let window = window::head(text.as_bytes());
    (text.len() <= window::WIDTH && window::high_bits(window) == 0)
        .then(|| ShortText { bytes: map_ascii::<UPPER>(window).to_array(), length: text.len() as u8 })
}

/// Maps a text of up to 64 bytes into `out`, with no loop but over the letters beyond ASCII that may change. Gives false,
/// and leaves `out` empty, unless each of those keeps its two bytes.
#[inline(always)]
pub fn map_wide<const UPPER: bool>(text: &str, out: &mut ShortText<{ window::BLOCK }>) -> bool {
    out.length = 0;
    let Some(first) = text.as_bytes().first().filter(|_| text.len() <= window::BLOCK) else { return false };
    let Some((windows, earlier)) = window::windows_around::<4>(first, 0).zip(window::windows_around::<4>(first, 1))
    else {
        return false;
    };
    let within = |bytes: Window, low: u8, high: u8| (bytes - low).simd_eq((bytes - low).min(high - low));
    let mut seconds = 0;
    for (place, (window, before)) in windows.into_iter().zip(earlier).enumerate() {
        out.bytes[place * window::WIDTH..][..window::WIDTH].copy_from_slice(map_ascii::<UPPER>(window).as_array());
        // Kana and Han have no case, and most letters of Latin-1 and Cyrillic are in lower case already.
        let mut stays = within(before, 0xE3, 0xE9);
        if !UPPER {
            stays = stays
                | before.simd_eq(0xC3) & within(window, 0x9F, 0xBF)
                | before.simd_eq(0xD0) & within(window, 0xB0, 0xBF)
                | before.simd_eq(0xD1) & within(window, 0x80, 0x9F);
        }
        seconds |= (within(before, 0xC0, 0xFF) & !stays).to_bitmask() << (place * window::WIDTH);
    }
    seconds &= u64::MAX >> (window::BLOCK - text.len()) & !1;
    let is_mapped = seconds == 0
        || map_pairs::<UPPER>(text, 0, seconds, |at, pair| out.bytes[at..at + 2].copy_from_slice(&pair)).is_some();
    out.length = if is_mapped { text.len() as u8 } else { 0 };
    is_mapped
}

impl Default for ShortText<{ window::BLOCK }> {
    #[inline(always)]
    fn default() -> Self {
        Self { bytes: [0; _], length: 0 }
    }
}

/// Maps the ASCII letters of a window.
#[inline(always)]
fn map_ascii<const UPPER: bool>(window: Window) -> Window {
    let places = window - if UPPER { b'a' } else { b'A' };
    window ^ places.simd_eq(places.min(25)).to_vector().to_bytes() & 0x20
}

fn write_any<const UPPER: bool>(text: &str, out: &mut String) {
    let start = out.len();
    // No character grows more than threefold, and the widest store is a window.
    let map =
        |room: &mut SpareCapacity| map_in_place::<UPPER>(text, room).or_else(|| map_characters::<UPPER>(text, room));
    if append(out, 3 * text.len() + window::WIDTH, map).is_none() {
        out.truncate(start);
        out.push_str(&text.to_lowercase());
    }
}

/// Copies the text, and maps each letter where it stands, so that no branch tells ASCII from the rest. It gives up,
/// and keeps nothing, unless all other characters have no case or take two bytes in either.
#[inline(always)]
fn map_in_place<const UPPER: bool>(text: &str, room: &mut SpareCapacity) -> Option<()> {
    let (bytes, mut carried) = (text.as_bytes(), 0);
    for (start, block) in (0..).step_by(window::BLOCK).zip(bytes.chunks(window::BLOCK)) {
        let mut firsts = 0;
        for at in (0..block.len()).step_by(window::WIDTH) {
            let window = window::head(&block[at..]);
            room.spare[start + at..][..window::WIDTH].write_copy_of_slice(map_ascii::<UPPER>(window).as_array());
            // U+3000 to U+9FFF, which are kana and Han, have no case.
            let caseless = window::places((window - 0xE3).max(6), 6);
            firsts |= u64::from(window::high_bits(window & (window + window)) & !caseless) << at;
        }
        // A character is mapped once its second byte has been copied.
        let seconds = firsts << 1 | std::mem::replace(&mut carried, firsts >> 63);
        if seconds != 0 {
            map_pairs::<UPPER>(text, start, seconds, |at, pair| _ = room.spare[at..at + 2].write_copy_of_slice(&pair))?;
        }
    }
    room.filled = bytes.len();
    Some(())
}

/// Hands `put` the place and the mapping of each character whose second byte has a bit, counted from `start`. It gives up
/// on one that has case and does not take two bytes in either.
#[inline(always)]
fn map_pairs<const UPPER: bool>(
    text: &str,
    start: usize,
    mut seconds: u64,
    mut put: impl FnMut(usize, [u8; 2]),
) -> Option<()> {
    let (bytes, table): (_, &CaseTable) = (text.as_bytes(), if UPPER { &UPPER_TABLE } else { &LOWER_TABLE });
    while seconds != 0 {
        let at = start + seconds.trailing_zeros() as usize - 1;
        let (second, first) = (bytes[at + 1], bytes[at]);
        let entry = u32::from_le_bytes(table[usize::from(first & 0x1F) << 6 | usize::from(second & 0x3F)]);
        if (first < 0xE0) & (entry >> 24 == 2) {
            put(at, (entry as u16).to_le_bytes());
        } else if !starts_caseless(text, at) {
            return None;
        }
        seconds &= seconds - 1;
    }
    Some(())
}

#[cold]
#[inline(never)]
fn starts_caseless(text: &str, at: usize) -> bool {
    text[at..].starts_with(is_caseless)
}

/// Gives up on a capital sigma whose lower case cannot be told from its two neighbours.
#[inline(always)]
fn map_characters<const UPPER: bool>(text: &str, room: &mut SpareCapacity) -> Option<()> {
    let table: &CaseTable = if UPPER { &UPPER_TABLE } else { &LOWER_TABLE };
    let mut rest = text.chars();
    loop {
        let here = rest.as_str();
        let Some(character) = rest.next() else { return Some(()) };
        if character.is_ascii() {
            let window = window::head(here.as_bytes());
            let run = (window::high_bits(window).trailing_zeros() as usize).min(here.len()).min(window::WIDTH);
            room.push(map_ascii::<UPPER>(window).as_array(), run);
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
type CaseTable = [[u8; 4]; 0x2000];

static UPPER_TABLE: LazyLock<CaseTable> = LazyLock::new(|| build_table(|character| character.to_uppercase().collect()));
static LOWER_TABLE: LazyLock<CaseTable> = LazyLock::new(|| {
    let mut table = build_table(|character| character.to_lowercase().collect());
    table['Σ' as usize] = [0; 4];
    table
});

fn build_table(map: fn(char) -> String) -> CaseTable {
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
struct SpareCapacity<'a> {
    spare: &'a mut [MaybeUninit<u8>],
    filled: usize,
}

impl SpareCapacity<'_> {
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
fn append<T>(out: &mut String, capacity: usize, fill: impl FnOnce(&mut SpareCapacity) -> T) -> T {
    out.reserve(capacity);
    // SAFETY: the string's contents change only through `set_len` below.
    let bytes = unsafe { out.as_mut_vec() };
    let start = bytes.len();
    let mut room = SpareCapacity { spare: bytes.spare_capacity_mut(), filled: 0 };
    let result = fill(&mut room);
    let end = start + room.filled;
    // SAFETY: each `push` in this file keeps whole characters that it has just stored within the capacity,
    // and none leaves a gap after the one before. `map_in_place` has swapped whole characters in a copy of a text.
    unsafe { bytes.set_len(end) };
    result
}
