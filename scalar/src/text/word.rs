//! Short texts as 64-bit words, with the first byte lowest, so that eight bytes are handled at once.

/// The high bit of each byte.
pub(crate) const HIGH_BITS: u64 = repeated(0x80);

/// A word with `byte` in each place.
pub(crate) const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Up to eight bytes, padded with zeros. Overlapping loads take the place of a loop over the bytes.
#[inline(always)]
pub(crate) fn load(bytes: &[u8]) -> u64 {
    let length = bytes.len();
    debug_assert!(length <= 8);
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (length - 4))
    } else if length > 0 {
        let placed = |index: usize| u64::from(bytes[index]) << (8 * index);
        placed(0) | placed(length / 2) | placed(length - 1)
    } else {
        0
    }
}

/// The first and the last eight bytes, if there are that many.
#[inline(always)]
pub(crate) fn ends(bytes: &[u8]) -> Option<(u64, u64)> {
    Some((u64::from_le_bytes(*bytes.first_chunk()?), u64::from_le_bytes(*bytes.last_chunk()?)))
}

/// Four to sixteen bytes as four overlapping pieces of four, so that no branch depends on the length in that range.
pub(super) struct Quarters {
    pub starts: [usize; 4],
    /// Two pieces to a word.
    pub words: [u64; 2],
}

impl Quarters {
    /// The pieces, if the length is in range and all the bytes are ASCII.
    #[inline(always)]
    pub fn of_ascii(bytes: &[u8]) -> Option<Self> {
        let last = bytes.len().checked_sub(4).filter(|&last| last <= 12)?;
        let starts = [0, last.min(4), last.min(8), last];
        let piece = |index: usize| Some(u64::from(u32::from_le_bytes(*bytes.get(starts[index]..)?.first_chunk()?)));
        let words = [piece(0)? | piece(1)? << 32, piece(2)? | piece(3)? << 32];
        ((words[0] | words[1]) & HIGH_BITS == 0).then_some(Self { starts, words })
    }
}
