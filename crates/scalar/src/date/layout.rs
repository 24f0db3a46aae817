//! Formats such as `%Y-%m-%d %H:%M`, where a padded text has every digit in a known place.

use fearless_simd::Level;

use super::{DateTime, SECONDS_PER_DAY, date_of, days_of, time_of, year_of_two_digits};
use crate::window::BLOCK;

const MAX_WORDS: usize = 4;
const HIGH_BITS: u64 = u64::from_ne_bytes([0x80; 8]);

/// Checks a text's shape eight bytes at a time, then reads its fields without a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FixedWidth {
    len: usize,
    /// The text with `0` for each digit. XOR leaves a digit's value, and 0 for a literal that is right.
    template: [u64; MAX_WORDS],
    /// For each byte, what carries into its high bit if that result is too large.
    headroom: [u64; MAX_WORDS],
    long_year: bool,
    /// Where the year, month and day begin.
    date: [u8; 3],
    /// Where the hour, minute and second begin.
    time: [Option<u8>; 3],
}

impl FixedWidth {
    /// `None` unless the format is a whole date in numbers, perhaps with a time, of 8 to 32 ASCII bytes.
    pub const fn new(format: &str) -> Option<FixedWidth> {
        let (mut template, mut headroom) = ([0; 8 * MAX_WORDS], [0; 8 * MAX_WORDS]);
        let (mut places, mut long_year, mut len) = ([None; 6], false, 0);
        let mut rest = format.as_bytes();
        while let [first, after_first @ ..] = rest {
            let (mut width, mut byte, mut room) = (1, *first, 0x7f);
            rest = after_first;
            if let (b'%', [directive, after @ ..]) = (byte, rest) {
                let field = match directive {
                    b'Y' | b'y' => 0,
                    b'm' => 1,
                    b'd' => 2,
                    b'H' => 3,
                    b'M' => 4,
                    b'S' => 5,
                    _ => return None,
                };
                if places[field].replace(len as u8).is_some() {
                    return None;
                }
                long_year |= *directive == b'Y';
                (width, byte, room, rest) = (if *directive == b'Y' { 4 } else { 2 }, b'0', 0x7f - 9, after);
            }
            if len + width > template.len() || !byte.is_ascii() {
                return None;
            }
            while width > 0 {
                (template[len], headroom[len]) = (byte, room);
                (len, width) = (len + 1, width - 1);
            }
        }
        let ([Some(year), Some(month), Some(day), time @ ..], 8..) = (places, len) else { return None };
        let (template, headroom) = (words(&template, len), words(&headroom, len));
        Some(FixedWidth { len, template, headroom, long_year, date: [year, month, day], time })
    }

    /// `None` only says that the text is in no fixed form, or is no date when read that way.
    #[inline(always)]
    pub fn parse(&self, text: &[u8]) -> Option<DateTime> {
        match (text.len(), self.len, self.date) {
            (8 | 9, 10, [6, 0, 3] | [6, 3, 0]) if self.long_year => self.parse_padded(&padded(text)?),
            _ => self.parse_padded(text),
        }
    }

    #[inline(always)]
    fn parse_padded(&self, text: &[u8]) -> Option<DateTime> {
        if text.len() != self.len || text.len() < 8 {
            return None;
        }
        if !self.fits(|index| word(text, index)) {
            return None;
        }
        let pair = |at: u8| {
            let digits = &text[usize::from(at)..usize::from(at) + 2];
            u32::from(digits[0] & 0xf) * 10 + u32::from(digits[1] & 0xf)
        };
        let [year, month, day] = self.date_parts(pair);
        let date = date_of(year, month, day)?;
        let [hour, minute, second] = self.time;
        if hour.is_none() && minute.is_none() && second.is_none() {
            return Some(date.into());
        }
        let time = time_of(hour.map_or(0, pair), minute.map_or(0, pair), second.map_or(0, pair), 0)?;
        Some(DateTime { civil: date.to_datetime(time), offset: None })
    }

    /// Whether the words of a text of the right length have digits and literals where they belong.
    #[inline(always)]
    fn fits(&self, word: impl Fn(usize) -> u64) -> bool {
        let excess = |index: usize| {
            let values = word(index) ^ self.template[index];
            values | values.wrapping_add(self.headroom[index])
        };
        let later = if self.len > 16 { excess(2) | excess(3) } else { 0 };
        (excess(0) | excess(1) | later) & HIGH_BITS == 0
    }

    /// The year, the month and the day, given the value of the two digits at a place.
    #[inline(always)]
    fn date_parts(&self, pair: impl Fn(u8) -> u32) -> [u32; 3] {
        let [year, month, day] = self.date;
        let year = if self.long_year { pair(year) * 100 + pair(year + 2) } else { year_of_two_digits(pair(year)) };
        [year, pair(month), pair(day)]
    }
}

/// Reads a block of cells as their [instants](DateTime::instant), which floats hold exactly, and gives one bit for each
/// that it has read. It leaves out 29 February.
///
/// The same steps run on all cells, so the compiler makes vectors of them. They are shorter if it knows the layout.
#[inline(always)]
pub(super) fn instants(
    level: Level,
    layout: impl Fn() -> FixedWidth,
    cells: &[&str; BLOCK],
    instants: &mut [f64; BLOCK],
) -> u64 {
    let mut words = [[0; BLOCK]; MAX_WORDS];
    for (at, cell) in cells.iter().enumerate().filter(|(_, cell)| cell.len() == layout().len) {
        (0..cell.len().div_ceil(8)).for_each(|index| words[index][at] = word(cell.as_bytes(), index));
    }
    fearless_simd::dispatch!(level, _ => {
        let (layout, mut done) = (layout(), 0);
        let last = layout.len.div_ceil(8) - 1;
        for (at, instant) in instants.iter_mut().enumerate() {
            let digit = |place: usize| {
                let index = place / 8;
                (words[index][at] >> (8 * (place - (8 * index).min(layout.len - 8)))) as u32 & 0xf
            };
            let pair = |place: u8| digit(place.into()) * 10 + digit(usize::from(place) + 1);
            let [year, month, day] = layout.date_parts(pair);
            let clock = |part: usize| layout.time[part].map_or(0, pair);
            let (hour, minute, second) = (clock(0), clock(1), clock(2));
            let days_in_month = if month == 2 { 28 } else { 30 + (month + month / 8) % 2 };
            let is_date = (year >= 1) & (month.wrapping_sub(1) < 12) & (day.wrapping_sub(1) < days_in_month);
            let is_time = (hour < 24) & (minute < 60) & (second < 60);
            let days = f64::from(days_of(year.cast_signed(), month, day));
            let seconds = f64::from((hour * 3600 + minute * 60 + second).cast_signed());
            *instant = (days * f64::from(SECONDS_PER_DAY) + seconds) * 1e6;
            done |= u64::from(layout.fits(|index| words[index.min(last)][at]) & is_date & is_time) << at;
        }
        done
    })
}

/// `3/9/2024` as `03/09/2024`.
#[inline]
fn padded(text: &[u8]) -> Option<[u8; 10]> {
    let short_first = usize::from(!text[1].is_ascii_digit());
    let short_second = usize::from(!text[4 - short_first].is_ascii_digit());
    let (head, [y0, y1, y2, y3]) = text.split_last_chunk().map(|(head, year)| (head, *year))?;
    if head.len() + short_first + short_second != 6 {
        return None;
    }
    let number = |short: usize, end: usize| [[head[end.max(2) - 2], b'0'][short], head[end - 1], head[end]];
    let ([a0, a1, a2], [b0, b1, b2]) = (number(short_first, 2 - short_first), number(short_second, head.len() - 1));
    Some([a0, a1, a2, b0, b1, b2, y0, y1, y2, y3])
}

/// The eight bytes at `8 * index`, or the last eight if the text ends sooner.
#[inline(always)]
const fn word(text: &[u8], index: usize) -> u64 {
    let last = text.len() - 8;
    match text.split_at(if 8 * index < last { 8 * index } else { last }).1.first_chunk() {
        Some(bytes) => u64::from_le_bytes(*bytes),
        None => 0,
    }
}

const fn words(bytes: &[u8], len: usize) -> [u64; MAX_WORDS] {
    let text = bytes.split_at(len).0;
    [word(text, 0), word(text, 1), word(text, 2), word(text, 3)]
}
