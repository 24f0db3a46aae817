//! Checks UTF-8 on the blocks that need it.
//!
//! A validator that skips ASCII mispredicts on every change between ASCII and other text. Leaving out blocks of ASCII
//! that follow an ASCII byte does not change the verdict, so it is given only the others, side by side.

use super::masks::{BLOCK, Masks, positions};

/// How much is gathered for one call of the validator.
const BATCH: usize = 8 << 10;

#[derive(Debug, Default)]
pub(super) struct Utf8Check {
    excerpt: Vec<u8>,
    has_failed: bool,
}

impl Utf8Check {
    /// Whether the last block given may end within a character, so that the next one is needed whatever it holds.
    #[inline(always)]
    pub fn is_within_character(&self) -> bool {
        self.excerpt.last().is_some_and(|byte| !byte.is_ascii())
    }

    /// Takes what it needs of the stretch that `rest` starts with.
    #[inline(always)]
    pub fn add(&mut self, rest: &[u8], masks: &Masks) {
        let after_non_ascii = masks.blocks_with(&masks.non_ascii, 1 << 63) << 1 | u64::from(self.is_within_character());
        for block in positions(masks.blocks_with(&masks.non_ascii, u64::MAX) | after_non_ascii) {
            let from_block = rest.get(block * BLOCK..).unwrap_or_default();
            match from_block.first_chunk::<BLOCK>() {
                Some(whole) => self.excerpt.extend_from_slice(whole),
                None => self.excerpt.extend_from_slice(from_block),
            }
        }
        if self.excerpt.len() >= BATCH {
            // The last character may be incomplete, so it waits.
            let is_continuation = |byte: &&u8| **byte & 0xc0 == 0x80;
            let last_character = 1 + self.excerpt.iter().rev().take(3).take_while(is_continuation).count();
            self.validate(self.excerpt.len() - last_character);
        }
    }

    /// Whether the text was valid. The check is then ready for another.
    pub fn finish(&mut self) -> bool {
        self.validate(self.excerpt.len());
        !std::mem::take(&mut self.has_failed)
    }

    fn validate(&mut self, len: usize) {
        self.has_failed |= simdutf8::basic::from_utf8(self.excerpt.drain(..len).as_slice()).is_err();
    }
}
