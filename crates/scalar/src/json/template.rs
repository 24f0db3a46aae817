//! Checking a line of JSON against an earlier one, of which only the values may differ.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x32, u8x64};

use super::scanner::escape_length;
use super::value_end;
use crate::window::{BLOCK, WIDTH};

/// How many bytes of a gap are compared at once.
const HEAD: usize = 32;

/// All of a line but its values.
pub struct Template {
    /// The text before each value.
    gaps: Vec<Gap>,
    /// The indexes of those that are longer than their heads.
    long_gaps: Vec<usize>,
    /// The text after the last.
    end: Box<[u8]>,
    /// Whether lines may take the [quick way](Self::fits_flat).
    is_flat: bool,
    level: Level,
}

struct Gap {
    text: Box<[u8]>,
    /// Its first bytes, and a mask that has all bits of those.
    head: [u8; HEAD],
    mask: [u8; HEAD],
    /// The offset of the colon after its key.
    colon: u32,
}

impl Template {
    /// Of a sound line that has its values at these places.
    pub fn new(line: &str, values: impl Iterator<Item = Range<usize>>) -> Self {
        let (line, mut gaps, mut at, mut is_flat) = (line.as_bytes(), Vec::new(), 0, true);
        for value in values {
            let text = &line[at..value.start];
            let colon = memchr::memmem::find(text, b"\":").map(|quote| quote as u32 + 1);
            is_flat &= colon.is_some()
                && !text.contains(&b'\\')
                && matches!(text[0], b'{' | b',')
                && !matches!(line[value.start], b'[' | b'{');
            gaps.push(Gap {
                text: text.into(),
                head: std::array::from_fn(|at| text.get(at).copied().unwrap_or(0)),
                mask: std::array::from_fn(|at| if at < text.len() { u8::MAX } else { 0 }),
                colon: colon.unwrap_or(0),
            });
            at = value.end;
        }
        is_flat &= !gaps.is_empty() && line.get(at) == Some(&b'}');
        let long_gaps = (0..gaps.len()).filter(|&index| gaps[index].text.len() > HEAD).collect();
        Self { gaps, long_gaps, end: line[at..].into(), is_flat, level: Level::new() }
    }

    /// How many values a line has.
    pub fn width(&self) -> usize {
        self.gaps.len()
    }

    /// Whether the `line` of `text` is sound, fits, and has values that nest at most `room` deep. If so, their places
    /// are added to `values`. `colons` is only room to work in.
    #[inline]
    pub fn fits(
        &self,
        text: &str,
        line: Range<usize>,
        room: usize,
        colons: &mut Vec<u32>,
        values: &mut Vec<Range<u32>>,
    ) -> bool {
        let before = values.len();
        values.resize(before + self.gaps.len(), 0..0);
        let places = &mut values[before..];
        let fits = self.is_flat
            && dispatch!(self.level, simd => self.fits_flat(simd, text, line.clone(), colons, places)).is_some()
            || self.fits_any(&text[..line.end], line.start, room, places);
        if !fits {
            values.truncate(before);
        }
        fits
    }

    /// Reads the line from `at` to the end of the text, value by value.
    fn fits_any(&self, text: &str, mut at: usize, room: usize, values: &mut [Range<u32>]) -> bool {
        for (gap, value) in self.gaps.iter().zip(values) {
            let start = at + gap.text.len();
            let has_gap = text.as_bytes().get(at..start).is_some_and(|found| same(found, &gap.text));
            let Some(end) = has_gap.then(|| value_end(text, start, room)).flatten() else { return false };
            (*value, at) = (start as u32..end as u32, end);
        }
        same(&text.as_bytes()[at..], &self.end)
    }

    /// The quick way for an object that holds no other, and no array. None leaves the question open.
    ///
    /// The colons after its keys show where each gap and each value must be. Strings need not be read: they are sound
    /// if the line has no quotes but those around its keys and its strings, and no control character.
    #[inline(always)]
    fn fits_flat<S: Simd>(
        &self,
        simd: S,
        text: &str,
        line: Range<usize>,
        colons: &mut Vec<u32>,
        values: &mut [Range<u32>],
    ) -> Option<()> {
        let (bytes, count) = (text.as_bytes(), self.gaps.len());
        bytes.get(line.end..)?.first_chunk::<HEAD>()?;
        colons.resize(count + BLOCK, 0);
        let stops = list_colons(simd, bytes, line.clone(), count, colons)?;
        let mut end = line.end.checked_sub(self.end.len()).filter(|&end| same(&bytes[end..line.end], &self.end))?;
        let (mut differing, mut quotes) = (u8x32::splat(simd, 0), 2 * count as u32);
        for ((gap, &colon), value) in self.gaps.iter().zip(&colons[..count]).zip(&mut *values).rev() {
            let gap_start = colon.wrapping_sub(gap.colon) as usize;
            let start = gap_start + gap.text.len();
            if !(gap_start..end).contains(&start) {
                return None;
            }
            // SAFETY: `gap_start <= start < end <= line.end`, and the text has `HEAD` more bytes than that.
            let (from_gap, from_value, last) = unsafe {
                let window = |at: usize| &*bytes.as_ptr().add(at).cast::<[u8; HEAD]>();
                (window(gap_start), window(start), *bytes.get_unchecked(end - 1))
            };
            let [found, head, mask] = [from_gap, &gap.head, &gap.mask];
            differing |= (u8x32::load_array_ref(simd, found) ^ u8x32::load_array_ref(simd, head))
                & u8x32::load_array_ref(simd, mask);
            if from_value[0] == b'"' && last == b'"' && end - start > 1 {
                quotes += 2;
            } else if !is_short_number(u8x16::load_array_ref(simd, from_value.first_chunk()?), end - start)
                && value_end(text, start, 0)? != end
            {
                return None;
            }
            (*value, end) = (start as u32..end as u32, gap_start);
        }
        let has_gap = |&index: &usize| {
            let (Gap { text, .. }, value): (_, &Range<u32>) = (&self.gaps[index], &values[index]);
            bytes[..value.start as usize].ends_with(text)
        };
        let has_gaps = differing.simd_eq(0).all_true() && self.long_gaps.iter().all(has_gap);
        (has_gaps && end == line.start && stops == quotes).then_some(())
    }
}

/// Lists the colons of a line that follow a quote, if there are `count`, and its escapes are sound. Gives the number of
/// its control characters and of its quotes that are not escaped.
#[inline(always)]
fn list_colons<S: Simd>(simd: S, text: &[u8], line: Range<usize>, count: usize, listed: &mut [u32]) -> Option<u32> {
    /// So many are written whether or not a block has them, which spares a branch on their number.
    const USUAL: usize = 6;
    let (mut start, mut found, mut stops, mut follows_quote, mut is_escaped) = (line.start, 0, 0, 0, 0);
    while start < line.end {
        let block = u8x64::load_array_ref(simd, text[start..].first_chunk()?);
        let inside = u64::MAX >> BLOCK.saturating_sub(line.end - start);
        let mut escaped = std::mem::take(&mut is_escaped);
        let mut backslashes = block.simd_eq(b'\\').to_bitmask() & inside & !escaped;
        while backslashes != 0 {
            let at = backslashes.trailing_zeros();
            let escape = &text[start + at as usize..line.end];
            // Such a quote could be taken for the end of its string.
            escape_length(escape).ok().filter(|_| !matches!(escape, [_, b'"', b',' | b'}', ..]))?;
            (escaped, is_escaped) = (escaped | 2 << at, u64::from(at == 63));
            backslashes &= !(3 << at);
        }
        let quotes = block.simd_eq(b'"').to_bitmask() & !escaped;
        stops += ((quotes | block.simd_lt(b' ').to_bitmask()) & inside).count_ones();
        let mut colons = block.simd_eq(b':').to_bitmask() & (quotes << 1 | follows_quote) & inside;
        let (room, more) = (listed[found..].first_chunk_mut::<BLOCK>()?, colons.count_ones() as usize);
        for group in room.as_chunks_mut::<USUAL>().0 {
            for place in group {
                (*place, colons) = (start as u32 + colons.trailing_zeros(), colons & colons.wrapping_sub(1));
            }
            if colons == 0 {
                break;
            }
        }
        (start, found, follows_quote) = (start + BLOCK, found + more, quotes >> (BLOCK - 1));
    }
    (found == count).then_some(stops)
}

/// Whether so many bytes of a window are a number without a sign or an exponent.
#[inline(always)]
fn is_short_number<S: Simd>(window: u8x16<S>, length: usize) -> bool {
    let inside = !(u32::MAX << (length & 31));
    let digits = (window - b'0').simd_lt(10).to_bitmask() as u32 & inside;
    let point = window.simd_eq(b'.').to_bitmask() as u32 & inside >> 1 & !1;
    let leading_zero = window.simd_eq(b'0').to_bitmask() as u32 & digits >> 1 & 1;
    (1..=WIDTH).contains(&length) && (digits | point) ^ inside | point & point.wrapping_sub(1) | leading_zero == 0
}

/// Equality without a call, for the lengths that most gaps have.
#[inline(always)]
fn same(a: &[u8], b: &[u8]) -> bool {
    fn by_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            1 => a[0] == b[0],
            4..8 => by_ends::<4>(a, b),
            8..16 => by_ends::<8>(a, b),
            16..32 => by_ends::<16>(a, b),
            _ => a == b,
        }
}
