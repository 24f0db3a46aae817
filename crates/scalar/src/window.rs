//! Cells sixteen bytes at a time.
//!
//! Cells are short and their lengths vary at random, so a loop or a call to `memcpy` costs a mispredicted branch,
//! which is more than the work. Here a cell of up to sixteen bytes takes one path whatever its length.

use fearless_simd::prelude::*;
use fearless_simd::{i8x16, mask8x16, u8x16, u32x8, u64x2};

use crate::baseline::{BASELINE, Baseline};

/// How many bytes a window shows.
pub const WIDTH: usize = 16;
/// How many cells are handled together, where a word has a bit for each.
pub const BLOCK: usize = 64;

/// Sixteen bytes in a register.
pub(crate) type Window = u8x16<Baseline>;

/// Sixteen bytes from index `32 - n` keep the first `n` of a window, and those from index `n` the last `n`.
const KEEP: [[u8; WIDTH]; 3] = [[0; WIDTH], [0xFF; WIDTH], [0; WIDTH]];

#[inline(always)]
fn load(bytes: [u8; WIDTH]) -> Window {
    bytes.simd_into(BASELINE)
}

#[inline(always)]
fn keep_from(index: usize) -> Window {
    load(*KEEP.as_flattened()[index..].first_chunk().expect("the index is at most 32"))
}

/// All bits of the first `count` bytes.
#[inline(always)]
pub(crate) fn first(count: usize) -> Window {
    keep_from(2 * WIDTH - count.min(WIDTH))
}

/// All bits of the last `count` bytes.
#[inline(always)]
pub(crate) fn last(count: usize) -> Window {
    keep_from(count.min(WIDTH))
}

/// So many windows from `offset` bytes before the byte `inside`, if all are known to be readable.
/// The bytes outside the slice that holds `inside` mean nothing, and callers drop them.
#[cfg(all(target_arch = "x86_64", not(miri)))]
#[inline(always)]
pub(crate) fn windows_around<const N: usize>(inside: &u8, offset: usize) -> Option<[Window; N]> {
    const PAGE: usize = 4096;
    let start = std::ptr::from_ref(inside).wrapping_sub(offset);
    (start.addr() % PAGE <= PAGE - N * WIDTH && offset < N * WIDTH).then(|| {
        std::array::from_fn(|place| {
            let bytes: std::arch::x86_64::__m128i;
            // SAFETY: the sixteen bytes lie in the page of `inside`, and memory is mapped by the page. The load is in
            // assembly because Rust's own may not leave an object.
            unsafe {
                std::arch::asm!(
                    // In a build for AVX, the older encoding stalls.
                    cfg_select! { target_feature = "avx" => { "vmovdqu {bytes}, [{start}]" } _ => { "movdqu {bytes}, [{start}]" } },
                    bytes = out(xmm_reg) bytes,
                    start = in(reg) start.wrapping_add(place * WIDTH),
                    options(pure, readonly, nostack, preserves_flags),
                );
            }
            bytes.simd_into(BASELINE)
        })
    })
}

#[cfg(not(all(target_arch = "x86_64", not(miri))))]
#[inline(always)]
pub(crate) fn windows_around<const N: usize>(_: &u8, _: usize) -> Option<[Window; N]> {
    None
}

#[inline(always)]
fn around(inside: &u8, offset: usize) -> Option<Window> {
    windows_around(inside, offset).map(|[window]| window)
}

/// A text of up to 64 bytes in four windows. Searching them all costs less than one mispredicted end of a loop.
#[derive(Clone, Copy)]
struct Wide {
    windows: [Window; 4],
    /// One bit for each byte of the text.
    inside: u64,
}

impl Wide {
    /// None for a text that fits one window, or that cannot be loaded so.
    #[inline(always)]
    fn of(bytes: &[u8]) -> Option<Self> {
        let first = bytes.first().filter(|_| (WIDTH + 1..=4 * WIDTH).contains(&bytes.len()))?;
        Some(Self { windows: windows_around(first, 0)?, inside: u64::MAX >> (4 * WIDTH - bytes.len()) })
    }

    /// Joins the bits that `test` gives for each window, as far as they are inside.
    #[inline(always)]
    fn bits(self, test: impl Fn(Window) -> u32) -> u64 {
        let [a, b, c, d] = self.windows;
        (u64::from(test(a) | test(b) << WIDTH) | u64::from(test(c) | test(d) << WIDTH) << (2 * WIDTH)) & self.inside
    }
}

#[cfg_attr(target_arch = "x86_64", cold)]
fn padded(bytes: &[u8], at: usize) -> Window {
    let mut window = [0; WIDTH];
    window[at..at + bytes.len()].copy_from_slice(bytes);
    load(window)
}

/// Asks for the memory at any address to be brought into the cache.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch<T>(address: *const T) {
    // SAFETY: every x86-64 CPU has the instruction, and it faults on no address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}

/// Asks for the start of a slice to be brought into this core's cache, and out of the others'.
#[inline(always)]
#[cfg_attr(not(all(target_arch = "x86_64", not(miri))), expect(unused_variables))]
pub fn prefetch_to_write<T>(items: &[T]) {
    // SAFETY: the instruction changes no byte and faults on no address.
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) items.as_ptr(), options(readonly, nostack, preserves_flags));
    }
}

/// The first sixteen bytes, with zeros after a shorter text.
#[inline(always)]
pub(crate) fn head(bytes: &[u8]) -> Window {
    let window = around(bytes.first().unwrap_or(&0), 0);
    window.unwrap_or_else(|| padded(&bytes[..bytes.len().min(WIDTH)], 0)) & first(bytes.len())
}

#[inline(always)]
fn halves(window: Window) -> [u64; 2] {
    window.bitcast::<u64x2<_>>().to_array().map(u64::from_le)
}

/// The first eight bytes. Those after a shorter text mean nothing.
#[inline(always)]
pub(crate) fn first_word(bytes: &[u8]) -> u64 {
    let window = around(bytes.first().unwrap_or(&0), 0);
    halves(window.unwrap_or_else(|| head(bytes)))[0]
}

/// The first sixteen bytes, with 0xFF, which no UTF-8 has, after a shorter text.
#[inline(always)]
pub(crate) fn head_and_filler(bytes: &[u8]) -> [u8; WIDTH] {
    (head(bytes) | !first(bytes.len())).to_array()
}

/// The last sixteen bytes, with zeros before a shorter text.
#[inline(always)]
pub(crate) fn tail(bytes: &[u8]) -> Window {
    let start = bytes.len().saturating_sub(WIDTH);
    let window = around(bytes.last().unwrap_or(&0), WIDTH - 1);
    window.unwrap_or_else(|| padded(&bytes[start..], WIDTH + start - bytes.len())) & last(bytes.len())
}

/// One bit for each place of the window that holds `byte`.
#[inline(always)]
pub(crate) fn places(window: Window, byte: impl SimdInto<Window, Baseline>) -> u32 {
    window.simd_eq(byte).to_bitmask() as u32
}

/// The highest bit of each byte.
#[inline(always)]
pub(crate) fn high_bits(window: Window) -> u32 {
    window.bitcast::<i8x16<_>>().simd_lt(0).to_bitmask() as u32
}

/// One bit for each of the numbers that is `wanted`.
#[inline(always)]
pub fn places_among(numbers: &[u32; 8], wanted: u32) -> u32 {
    u32x8::load_array_ref(BASELINE, numbers).simd_eq(wanted).to_bitmask() as u32
}

/// A block of truths as bits.
#[inline(always)]
pub fn bits(truths: &[bool; BLOCK]) -> u64 {
    let windows = bytemuck::cast_slice::<_, u8>(truths).as_chunks().0.iter();
    windows.rev().fold(0, |bits, &window| bits << WIDTH | u64::from(places(load(window), 1)))
}

/// For each place, that bit of `set`. A place past `last`, which is below 32, stands for that one.
pub fn bits_at(set: u32, places: &[u32; BLOCK], last: u32) -> u64 {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _ => {
        let mut found = [false; BLOCK];
        for (found, place) in found.iter_mut().zip(places) {
            *found = set.wrapping_shr(last.min(*place)) & 1 != 0;
        }
        bits(&found)
    })
}

/// The first sixteen bytes as two words, with zeros after a shorter text.
#[inline(always)]
pub fn words(bytes: &[u8]) -> [u64; 2] {
    halves(head(bytes))
}

/// Fewer than sixteen bytes as two words, with zeros after them and their number in the last byte.
#[inline(always)]
pub fn words_with_length(bytes: &[u8]) -> Option<[u64; 2]> {
    const LENGTHS: [[u8; WIDTH]; WIDTH] = {
        let (mut table, mut length) = ([[0; WIDTH]; WIDTH], 0);
        while length < WIDTH {
            table[length][WIDTH - 1] = length as u8;
            length += 1;
        }
        table
    };
    let length = load(*LENGTHS.get(bytes.len())?);
    Some(halves(head(bytes) | length))
}

/// Whether two texts are the same.
#[inline(always)]
pub fn same(a: &[u8], b: &[u8]) -> bool {
    let start_alike = (a.len() == b.len()) & head(a).simd_eq(head(b)).all_true();
    if a.len() <= WIDTH { start_alike } else { start_alike && a == b }
}

/// Whether `text` begins with `prefix`.
#[inline(always)]
pub fn starts_with(text: &[u8], prefix: &[u8]) -> bool {
    same(&text[..prefix.len().min(text.len())], prefix)
}

/// Calls `visit` with each window of the text in turn, the last one padded with zeros, and its offset.
#[inline(always)]
fn each_window(bytes: &[u8], mut visit: impl FnMut(Window, usize)) {
    let mut at = 0;
    while let Some((&window, [_, ..])) = bytes[at..].split_first_chunk() {
        visit(load(window), at);
        at += WIDTH;
    }
    visit(head(&bytes[at..]), at);
}

/// Whether the text holds any of some bytes, none of which is zero.
#[inline(always)]
pub fn has_any<const N: usize>(bytes: &[u8], wanted: [u8; N]) -> bool {
    let mut found = mask8x16::splat(BASELINE, false);
    let among = |found, window: Window| wanted.iter().fold(found, |found, &byte| found | window.simd_eq(byte));
    if let Some(wide) = Wide::of(bytes) {
        return wide.bits(|window| among(found, window).to_bitmask() as u32) != 0;
    }
    each_window(bytes, |window, _| found = among(found, window));
    found.any_true()
}

/// One bit for each place that holds a byte other than zero, unless the text is too long for that to be quick.
#[inline(always)]
pub fn places_of(bytes: &[u8], byte: u8) -> Option<u64> {
    match bytes.len() {
        _ if byte == 0 => None,
        ..=WIDTH => Some(places(head(bytes), byte).into()),
        _ => Some(Wide::of(bytes)?.bits(|window| places(window, byte))),
    }
}

/// Whether the text is all printable ASCII, and holds none of some bytes.
#[inline(always)]
pub fn is_plain_ascii<const N: usize>(bytes: &[u8], unwanted: [u8; N]) -> bool {
    let mut found = mask8x16::splat(BASELINE, false);
    each_window(bytes, |window, at| {
        let odd = window.simd_ne(window.max(b' ').min(b'~'));
        let inside = mask8x16::from_vector(first(bytes.len() - at).bitcast());
        found |= unwanted.iter().fold(odd & inside, |odd, &byte| odd | window.simd_eq(byte));
    });
    found.all_false()
}

/// How many bytes continue a character, as `10xxxxxx`, and start none.
#[inline(always)]
pub(crate) fn continuation_bytes(bytes: &[u8]) -> usize {
    let continuing = |window: Window| window.bitcast::<i8x16<_>>().simd_lt(0xC0u8.cast_signed()).to_bitmask() as u32;
    if let Some(wide) = Wide::of(bytes) {
        return wide.bits(continuing).count_ones() as usize;
    }
    let mut count = 0;
    each_window(bytes, |window, _| {
        if let found @ 1.. = continuing(window) {
            count += found.count_ones() as usize;
        }
    });
    count
}

/// One bit for each cell whose length has its bit among `lengths`. The last of those stands for all longer ones too.
pub fn have_lengths(cells: &[&str; BLOCK], lengths: u64) -> u64 {
    // Only newer vectors can shift each lane by its own count.
    fearless_simd::dispatch!(fearless_simd::Level::new(), _ => {
        let mut found = 0;
        for (at, cell) in cells.iter().enumerate() {
            found |= (lengths >> cell.len().min(63) & 1) << at;
        }
        found
    })
}

/// A text to search for, with two of its bytes ready to be compared with a window.
#[derive(Clone, Copy)]
pub struct Needle<'n> {
    text: &'n str,
    /// An early byte and the last, and the distance between them. None unless it fits a window.
    probes: Option<(Window, Window, usize)>,
}

impl<'n> Needle<'n> {
    /// Takes the text apart.
    #[inline(always)]
    pub fn new(text: &'n str) -> Self {
        let bytes = text.as_bytes();
        let (Some(&first @ 1..), Some(&last @ 1..), ..=WIDTH) = (bytes.first(), bytes.last(), bytes.len()) else {
            return Self { text, probes: None };
        };
        // The letters of one script mostly share their first byte, so the second tells more.
        let skipped = usize::from(first >= 0xC0);
        let (early, last) = (Window::splat(BASELINE, bytes[skipped]), Window::splat(BASELINE, last));
        Self { text, probes: Some((early, last, bytes.len() - 1 - skipped)) }
    }

    /// Whether it occurs in `text`.
    #[inline(always)]
    pub fn is_in(self, text: &str) -> bool {
        let Some((early, last, gap)) = self.probes else { return text.contains(self.text) };
        let (bytes, wanted) = (text.as_bytes(), self.text.as_bytes());
        let is_all_probed = wanted.len() <= 2 && gap + 1 == wanted.len();
        let ends_at = |last: usize| same(&bytes[(last + 1).saturating_sub(wanted.len())..=last], wanted);
        if let Some(wide) = Wide::of(bytes) {
            let mut ends = wide.bits(|window| places(window, last)) & wide.bits(|window| places(window, early)) << gap;
            // Without a candidate the last place is tried, so that only a second candidate costs a branch.
            loop {
                let found = ends_at((ends.trailing_zeros() as usize).min(bytes.len() - 1));
                ends &= ends.wrapping_sub(1) & u64::from(found).wrapping_sub(1);
                if ends == 0 {
                    return found;
                }
            }
        }
        let (mut found, mut earlies) = (false, 0);
        each_window(
            bytes,
            #[inline(always)]
            |window, at| {
                earlies = earlies >> WIDTH | places(window, early) << WIDTH;
                let mut ends = places(window, last) & earlies >> (WIDTH - gap);
                if is_all_probed {
                    found |= ends != 0;
                    return;
                }
                while ends != 0 {
                    found |= ends_at(at + ends.trailing_zeros() as usize);
                    ends &= ends - 1;
                }
            },
        );
        found
    }
}

/// Appends the first `count` bytes of a window.
#[inline(always)]
pub(crate) fn push_window(window: Window, count: usize, out: &mut Vec<u8>) {
    let length = out.len() + count.min(WIDTH);
    out.extend_from_slice(window.as_array());
    out.truncate(length);
}

/// Appends bytes.
#[inline(always)]
pub fn push(bytes: &[u8], out: &mut Vec<u8>) {
    if bytes.len() <= WIDTH {
        push_window(head(bytes), bytes.len(), out);
    } else if let Some(wide) = Wide::of(bytes) {
        let length = out.len() + bytes.len();
        out.extend_from_slice(wide.windows.map(|window| window.to_array()).as_flattened());
        out.truncate(length);
    } else {
        out.extend_from_slice(bytes);
    }
}

/// Appends text.
#[inline(always)]
pub fn push_str(text: &str, out: &mut String) {
    // SAFETY: exactly the bytes of a `str` are appended.
    push(text.as_bytes(), unsafe { out.as_mut_vec() });
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_plain_code_on_both_sides_of_a_page(text in "[ab\"é©\0]{0,50}|b?a{10,70}b?", part in "[abé©\0]{0,4}|a{14,17}", shift in 0..160usize) {
            let mut pages = "b".repeat(3 * 4096);
            let start = 8192 - pages.as_ptr().addr() % 4096 - shift;
            pages.replace_range(start..start + text.len(), &text);
            let placed = &pages[start..start + text.len()];
            let (bytes, shown) = (placed.as_bytes(), text.len().min(WIDTH));
            prop_assert_eq!(*head(bytes), *padded(&bytes[..shown], 0));
            prop_assert_eq!(*tail(bytes), *padded(&bytes[text.len() - shown..], WIDTH - shown));
            prop_assert!(same(bytes, text.as_bytes()));
            prop_assert_eq!(same(bytes, part.as_bytes()), text == part);
            prop_assert_eq!(starts_with(bytes, part.as_bytes()), text.starts_with(&part));
            prop_assert_eq!(Needle::new(&part).is_in(placed), text.contains(&part));
            prop_assert_eq!(has_any(bytes, [b'"', b'b']), text.contains(['"', 'b']));
            prop_assert_eq!(is_plain_ascii(bytes, [b'"']), !text.contains(['"', 'é', '©', '\0']));
            prop_assert_eq!(text.len() - continuation_bytes(bytes), text.chars().count());
            let quotes = text.match_indices('"').fold(0u128, |bits, (at, _)| bits | 1 << at);
            prop_assert!(places_of(bytes, b'"').is_none_or(|places| u128::from(places) == quotes));
            let mut copy = part.clone();
            push_str(placed, &mut copy);
            prop_assert_eq!(copy, part + &text);
        }
    }
}
