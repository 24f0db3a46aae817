//! The inside of quotes, where each quote is doubled.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x16, u8x16};

use crate::window::{self, WIDTH};

/// Appends the text with one `quote` for each two. If one stands alone, it appends nothing and gives false.
///
/// # Panics
/// Unless the quote is ASCII.
pub fn write_undoubled(text: &str, quote: u8, out: &mut String) -> bool {
    assert!(quote.is_ascii());
    let (whole, rest) = text.as_bytes().as_chunks::<WIDTH>();
    let last = window::head_and_filler(rest);
    out.reserve(text.len() + WIDTH);
    // SAFETY: the string changes only through `set_len` below.
    let bytes = unsafe { out.as_mut_vec() };
    let room = bytes.spare_capacity_mut();
    let (kept, unpaired) = dispatch!(Level::new(), simd => {
        let (mut kept, mut carried, mut unpaired) = (0, 0, 0);
        for window in whole.iter().chain([&last]) {
            let window = u8x16::load_array_ref(simd, window);
            let quotes = window.simd_eq(quote).to_bitmask();
            let firsts = quotes & [1, 2, 4, 8].iter().fold(quotes ^ carried, |parity, shift| parity ^ parity << shift);
            unpaired |= (firsts << 1 | carried) as u16 ^ (quotes ^ firsts) as u16;
            carried = firsts >> (WIDTH - 1);
            let others = window.compress(mask8x16::from_bitmask(simd, !firsts));
            room[kept..kept + WIDTH].write_copy_of_slice(others.as_slice());
            kept += WIDTH - firsts.count_ones() as usize;
        }
        (kept + rest.len() - WIDTH, unpaired)
    });
    if unpaired == 0 {
        // SAFETY: these bytes were just written. They are the text, less some ASCII characters.
        unsafe { bytes.set_len(bytes.len() + kept) };
    }
    unpaired == 0
}
