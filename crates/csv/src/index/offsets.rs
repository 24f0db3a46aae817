//! Turns bit masks into lists of offsets.
//!
//! How many bits a block has is unpredictable, so nothing here branches on the usual counts. Each writer stores a fixed
//! number of entries, and the next block overwrites those that were too many.

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use fearless_simd::u16x8;

use super::masks::{BLOCK, Masks, STRETCH, positions, rank};

/// The most entries that a stretch has.
const MOST_OFFSETS: usize = STRETCH * BLOCK;

/// A list whose storage keeps its old entries, so that it can be written past its end without being zeroed first.
#[derive(Debug)]
pub(super) struct Offsets {
    storage: Vec<u32>,
    len: usize,
}

impl Offsets {
    pub fn starting_with(first: u32) -> Self {
        Self { storage: vec![first], len: 1 }
    }

    /// Drops all but the first entry.
    pub fn restart(&mut self) {
        self.len = 1;
    }

    #[inline]
    pub fn as_slice(&self) -> &[u32] {
        &self.storage[..self.len]
    }

    pub fn push(&mut self, entry: u32) {
        self.extend(1)[0] = entry;
    }

    /// Adds so many entries, which are no more than a stretch has, for the caller to fill.
    #[inline(always)]
    pub fn extend(&mut self, count: usize) -> &mut [u32] {
        self.room();
        self.len += count;
        &mut self.storage[self.len - count..self.len]
    }

    #[inline(always)]
    fn room(&mut self) -> SpareOffsets<'_> {
        let needed = self.len + MOST_OFFSETS + BLOCK;
        if self.storage.len() < needed {
            std::hint::cold_path();
            self.storage.resize(needed, 0);
        }
        let storage = self.storage[self.len..].first_chunk_mut().expect("it was just made long enough");
        SpareOffsets { storage, before: self.len as u32, written: 0 }
    }
}

/// Where the entries of one stretch go.
struct SpareOffsets<'a> {
    storage: &'a mut [u32; MOST_OFFSETS + BLOCK],
    /// How long the list was.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    before: u32,
    written: usize,
}

#[cfg(target_arch = "x86_64")]
struct Rooms<'a> {
    separators: SpareOffsets<'a>,
    record_ends: SpareOffsets<'a>,
}

impl SpareOffsets<'_> {
    /// The length of the list so far.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn len(&self) -> u32 {
        self.before + self.written as u32
    }

    #[inline(always)]
    fn free(&mut self) -> &mut [u32] {
        // The remainder spares a bounds check. The room is full only after the last write of its stretch.
        &mut self.storage[self.written % MOST_OFFSETS..][..BLOCK]
    }
}

/// Appends the separators and record ends of the stretch at `start` in `text`.
#[inline(always)]
pub(super) fn append<S: Simd>(simd: S, text: &[u8], start: usize, masks: &Masks, lists: [&mut Offsets; 2]) {
    let [separators, record_ends] = lists;
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx512(avx512) = simd.level() {
        let mut rooms = Rooms { separators: separators.room(), record_ends: record_ends.room() };
        compressed::write(avx512, masks, start as u32, &mut rooms);
        let written = (rooms.separators.written, rooms.record_ends.written);
        separators.len += written.0;
        record_ends.len += written.1;
        return;
    }
    let first = separators.len as u32;
    separators.len += write_separators(simd, masks, start as u32, separators.room());
    let count = masks.record_count();
    if !repeat_width(text, separators.as_slice(), count, record_ends) {
        write_record_ends(masks, first, record_ends.room());
    }
    record_ends.len += count;
}

/// Gives their number. They are put together at half their width, as narrow stores straddle fewer cache lines.
#[inline(always)]
fn write_separators<S: Simd>(simd: S, masks: &Masks, start: u32, room: SpareOffsets) -> usize {
    let (mut near, mut count, mut base) =
        ([MaybeUninit::<u16>::uninit(); MOST_OFFSETS + BLOCK], 0, u16x8::splat(simd, 0));
    for block in masks.blocks() {
        for &byte in bytemuck::bytes_of(&masks.separators[block]) {
            let positions = u16x8::load_array_ref(simd, &BIT_POSITIONS.0[usize::from(byte)]) + base;
            // SAFETY: a stretch has no more than `MOST_OFFSETS` bits, so `count` is at most that.
            unsafe { near.get_unchecked_mut(count..count + 8) }.write_copy_of_slice(positions.as_slice());
            count += byte.count_ones() as usize;
            base += 8;
        }
    }
    // SAFETY: each write began within or directly after those before it, and the last reached `count`.
    let near = unsafe { near[..count].assume_init_ref() };
    room.storage.iter_mut().zip(near).for_each(|(entry, &near)| *entry = start + u32::from(near));
    count
}

/// Writes `count` record ends as if each record were as wide as the last, and gives whether that is so.
#[inline(always)]
fn repeat_width(text: &[u8], separators: &[u32], count: usize, ends: &mut Offsets) -> bool {
    let &[.., before, end] = ends.as_slice() else { return false };
    let width = end - before;
    let Some(cells) = separators.get(end as usize + 1..).and_then(|rest| rest.get(..count * width as usize)) else {
        return false;
    };
    let (mut others, mut next) = (0, end);
    for (entry, line) in ends.room().storage[..count].iter_mut().zip(cells.chunks_exact(width as usize)) {
        others |= text[line[line.len() - 1] as usize] ^ b'\n';
        next += width;
        *entry = next;
    }
    others == 0
}

/// `first` is the place in its list of the stretch's first separator.
#[inline(always)]
fn write_record_ends(masks: &Masks, first: u32, mut ends: SpareOffsets) {
    let before = masks.separators_before(first);
    for block in positions(masks.blocks_with(&masks.record_ends, u64::MAX)) {
        let mut bits = masks.record_ends[block];
        for group in ends.free().chunks_mut(3) {
            for entry in group {
                *entry = before[block] + rank(masks.separators[block], bits);
                bits &= bits.wrapping_sub(1);
            }
            if bits == 0 {
                break;
            }
        }
        ends.written += masks.record_ends[block].count_ones() as usize;
    }
}

#[repr(align(16))]
struct BitPositions([[u16; 8]; 256]);

/// For each byte, the positions of its set bits.
static BIT_POSITIONS: BitPositions = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut bits, mut entry) = (byte, 0);
        while bits != 0 {
            table[byte][entry] = usize::trailing_zeros(bits) as u16;
            bits &= bits - 1;
            entry += 1;
        }
        byte += 1;
    }
    BitPositions(table)
};

/// With AVX-512 VBMI2, one instruction gathers the positions of all the bits.
#[cfg(target_arch = "x86_64")]
mod compressed {
    use std::arch::x86_64::*;

    use fearless_simd::prelude::*;
    use fearless_simd::x86::Avx512;
    use fearless_simd::{kernel, u8x64, u32x16};

    use super::{BLOCK, Masks, Rooms, STRETCH, SpareOffsets};

    /// With cells of four bytes or more, the separators of this many blocks fit in one mask.
    const GROUP: usize = 4;

    #[inline(always)]
    pub fn write(avx512: Avx512, masks: &Masks, start: u32, lists: &mut Rooms) {
        let mut base = u32x16::splat(avx512, start);
        let blocks = masks.blocks().end;
        for first in (0..STRETCH).step_by(GROUP).take_while(|&first| first < blocks) {
            let group = first..first + GROUP;
            let separators: u32 = group.clone().map(|block| masks.separators[block].count_ones()).sum();
            if separators <= u64::BITS && group.end <= blocks {
                write_group::<GROUP>(avx512, masks, first, &mut base, lists);
            } else {
                for block in first..group.end.min(blocks) {
                    write_group::<1>(avx512, masks, block, &mut base, lists);
                }
            }
        }
    }

    /// Writes `N` blocks that have at most 64 separators between them.
    #[inline(always)]
    fn write_group<const N: usize>(
        avx512: Avx512,
        masks: &Masks,
        first: usize,
        base: &mut u32x16<Avx512>,
        lists: &mut Rooms,
    ) {
        let before = u32x16::splat(avx512, lists.separators.len());
        // A bit for each separator, set if it ends a record.
        let (mut is_end, mut count) = (0, 0);
        for block in first..first + N {
            let separators = masks.separators[block];
            is_end |= extract_bits(avx512, masks.record_ends[block], separators).wrapping_shl(count);
            count += separators.count_ones();
            write_positions(avx512, separators, *base, &mut lists.separators);
            *base += BLOCK as u32;
        }
        write_positions(avx512, is_end, before, &mut lists.record_ends);
    }

    kernel!(
        #[inline(always)]
        fn extract_bits(_avx512: Avx512, bits: u64, mask: u64) -> u64 {
            _pext_u64(bits, mask)
        }
    );

    kernel!(
        /// Writes `base` plus the position of each of `bits`.
        #[inline(always)]
        fn write_positions(avx512: Avx512, bits: u64, base: u32x16<Avx512>, room: &mut SpareOffsets<'_>) {
            let lanes = u8x64::from_fn(avx512, |lane| lane as u8);
            let mut positions = _mm512_maskz_compress_epi8(bits, lanes.into());
            let count = bits.count_ones() as usize;
            let free = room.free();
            let mut store = |at: usize| {
                let widened: u32x16<_> = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(positions)).simd_into(avx512);
                (widened + base).store_slice(&mut free[at..][..16]);
                positions = _mm512_alignr_epi32::<4>(positions, positions);
            };
            store(0);
            if count > 16 {
                std::hint::cold_path();
                store(16);
                if count > 32 {
                    store(32);
                    store(48);
                }
            }
            room.written += count;
        }
    );
}
