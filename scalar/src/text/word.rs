//! Short texts as 64-bit words, with the first byte lowest, so that eight bytes are handled at once.

/// The high bit of each byte.
pub(crate) const HIGH_BITS: u64 = repeated(0x80);

/// A word with `byte` in each place.
pub(crate) const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The first eight bytes, with zeros after a shorter text.
#[inline(always)]
pub(crate) fn load(bytes: &[u8]) -> u64 {
    crate::window::words(bytes)[0]
}
