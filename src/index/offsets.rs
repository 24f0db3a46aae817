//! Turns bit masks into lists of offsets.
//!
//! How many bits a block has is unpredictable, so nothing here branches on the usual counts. Each writer stores a fixed
//! number of entries, and the next block overwrites those that were too many.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

/// The entries that a block may store to: its 64, and one vector too many.
const ROOM: usize = 64 + 8;

pub(super) type Room = [u32; ROOM];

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
        let mut appender = self.appender(1);
        appender.room()[0] = entry;
        self.len += 1;
    }

    /// Makes room for the entries of `bytes` more bytes. They count once [`set_len`](Self::set_len) is called.
    #[inline(always)]
    pub fn appender(&mut self, bytes: usize) -> Appender<'_> {
        let needed = self.len + bytes + ROOM;
        if self.storage.len() < needed {
            std::hint::cold_path();
            self.storage.resize(needed, 0);
        }
        Appender { storage: &mut self.storage, len: self.len }
    }

    #[inline(always)]
    pub fn set_len(&mut self, len: usize) {
        self.len = len;
    }
}

/// The end of a list, in a form that stays in registers.
pub(super) struct Appender<'a> {
    pub storage: &'a mut [u32],
    pub len: usize,
}

impl Appender<'_> {
    #[inline(always)]
    pub fn room(&mut self) -> &mut Room {
        self.storage[self.len..].first_chunk_mut().expect("room was made for every block")
    }
}

/// The bits of `mask` below the lowest bit of `bits`, counted.
#[inline(always)]
pub(super) fn rank(mask: u64, bits: u64) -> u32 {
    (mask & bits.wrapping_sub(1) & !bits).count_ones()
}

/// Writes `base` plus the position of each of `bits`.
#[inline(always)]
pub(super) fn write_positions<S: Simd>(simd: S, bits: u64, base: u32, room: &mut Room) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        return compressed::write_positions(avx512, bits, base, room);
    }
    let mut base = u32x8::splat(simd, base);
    let mut written = 0;
    for byte in bits.to_le_bytes() {
        let positions = u32x8::load_array_ref(simd, &BIT_POSITIONS.0[usize::from(byte)]);
        // The remainder changes nothing but spares a bounds check.
        (positions + base).store_slice(&mut room[written % 64..][..8]);
        written += byte.count_ones() as usize;
        base += 8;
    }
}

/// Writes `base` plus the rank within `mask` of each of `bits`, which are a subset of it.
#[inline(always)]
pub(super) fn write_ranks<S: Simd>(simd: S, mut bits: u64, mask: u64, base: u32, room: &mut Room) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        return compressed::write_ranks(avx512, bits, mask, base, room);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = simd;
    for group in room.as_chunks_mut::<3>().0 {
        for entry in group {
            *entry = base + rank(mask, bits);
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            break;
        }
    }
}

#[repr(align(32))]
struct BitPositions([[u32; 8]; 256]);

/// For each byte, the positions of its set bits.
static BIT_POSITIONS: BitPositions = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut bits, mut entry) = (byte, 0);
        while bits != 0 {
            table[byte][entry] = usize::trailing_zeros(bits);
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
    use fearless_simd::{kernel, u8x64, u32x16};

    use super::Room;

    kernel!(
        #[inline(always)]
        pub fn write_positions(avx512: Avx512, bits: u64, base: u32, room: &mut Room) {
            let lanes = u8x64::from_fn(avx512, |lane| lane as u8);
            let mut positions = _mm512_maskz_compress_epi8(bits, lanes.into());
            for (group, entries) in room.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                let widened: u32x16<_> = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(positions)).simd_into(avx512);
                (widened + base).store_array(entries);
                if bits.count_ones() as usize <= (group + 1) * 16 {
                    break;
                }
                positions = _mm512_alignr_epi32::<4>(positions, positions);
            }
        }
    );

    kernel!(
        #[inline(always)]
        pub fn write_ranks(avx512: Avx512, bits: u64, mask: u64, base: u32, room: &mut Room) {
            write_positions(avx512, _pext_u64(bits, mask), base, room);
        }
    );
}
