//! Where the text that is made for a shard is kept.
//!
//! A variable that gains a little text on every line has a version for each, and all live until the shard is done.
//! Versions that begin alike share their bytes here, so together they take about as much room as the last.

use std::alloc::Layout;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::ptr::NonNull;

use bumpalo::Bump;
use shardpath_scalar::text::ShortText;
use shardpath_scalar::window;

/// How many texts can grow side by side.
const REMEMBERED: usize = 8;

/// Memory in the arena, of which the first `filled` bytes are written and never change.
#[derive(Debug, Clone, Copy)]
struct ArenaBlock {
    start: NonNull<u8>,
    filled: usize,
    size: usize,
}

/// An arena for text.
#[derive(Debug, Default)]
pub(crate) struct Arena {
    bump: Bump,
    /// Those of the latest long texts, the last one used first.
    blocks: RefCell<Vec<ArenaBlock>>,
}

// SAFETY: the blocks point into `bump`, which moves with them.
unsafe impl Send for Arena {}

impl Arena {
    /// From this length on, a text is worth comparing with earlier ones.
    pub(crate) const LONG: usize = 512;

    pub(crate) fn reset(&mut self) {
        self.blocks.get_mut().clear();
        self.bump.reset();
    }

    pub(crate) fn held(&self) -> usize {
        self.bump.allocated_bytes().saturating_sub(self.bump.chunk_capacity())
    }

    #[inline]
    pub(crate) fn keep(&self, text: &str) -> &str {
        if text.len() > window::WIDTH {
            return if text.len() < Self::LONG { self.bump.alloc_str(text) } else { self.keep_long(text) };
        }
        let words = self.bump.alloc(window::words(text.as_bytes()).map(u64::to_le_bytes));
        // SAFETY: these are the bytes of `text`.
        unsafe { str::from_utf8_unchecked(&words.as_flattened()[..text.len()]) }
    }

    #[inline(always)]
    pub(crate) fn keep_short<const N: usize>(&self, text: ShortText<N>) -> &mut ShortText<N> {
        self.bump.alloc(text)
    }

    /// Room for a text of at most `length` bytes that is put together in place, unless that would be long.
    #[inline(always)]
    pub(crate) fn joiner(&self, length: usize) -> Option<Joiner<'_>> {
        let room = |_| ArenaBlock { size: length, ..self.block(length + window::WIDTH) };
        Some(Joiner { block: Some(length).filter(|&length| length < Self::LONG).map(room)?, arena: PhantomData })
    }

    /// Keeps the parts as one text, unless that would be long.
    #[inline(always)]
    pub(crate) fn join<'p>(&self, parts: impl Iterator<Item = &'p str> + Clone) -> Option<&str> {
        let mut joiner = self.joiner(parts.clone().map(str::len).sum())?;
        parts.for_each(|part| joiner.push(part));
        Some(joiner.finish())
    }

    #[cold]
    fn keep_long(&self, text: &str) -> &str {
        let (bytes, blocks) = (text.as_bytes(), &mut *self.blocks.borrow_mut());
        let begins_alike = |block: &ArenaBlock| {
            // SAFETY: these bytes are written, and the blocks are forgotten when the arena is reset.
            bytes
                .starts_with(unsafe { std::slice::from_raw_parts(block.start.as_ptr(), block.filled.min(bytes.len())) })
        };
        let mut block = match blocks.iter().position(begins_alike).map(|place| blocks.remove(place)) {
            Some(block) if bytes.len() <= block.size => block,
            earlier => {
                let size = bytes.len() * if earlier.is_some() { 2 } else { 1 };
                if size > self.bump.chunk_capacity() {
                    // Each chunk is larger than all before it together.
                    shardpath_memory::ask_if_large(size.max(self.bump.allocated_bytes()));
                }
                self.block(size)
            }
        };
        let further = bytes.get(block.filled..).unwrap_or_default();
        // SAFETY: the block has room for the text, and nothing refers to what lies past `filled`.
        unsafe { block.start.add(block.filled).copy_from_nonoverlapping(NonNull::from(further).cast(), further.len()) };
        block.filled += further.len();
        blocks.truncate(REMEMBERED - 1);
        blocks.insert(0, block);
        // SAFETY: the block now starts with the bytes of `text`, which stay as they are while `self` is borrowed.
        unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(block.start.as_ptr(), bytes.len())) }
    }

    #[inline]
    fn block(&self, size: usize) -> ArenaBlock {
        let layout = Layout::array::<u8>(size).expect("a text takes less than half of all memory");
        ArenaBlock { start: self.bump.alloc_layout(layout), filled: 0, size }
    }
}

/// A text that is being put together in an [`Arena`]. Its block has a window to spare.
pub(crate) struct Joiner<'a> {
    block: ArenaBlock,
    arena: PhantomData<&'a Arena>,
}

impl<'a> Joiner<'a> {
    #[inline(always)]
    pub(crate) fn push(&mut self, part: &str) {
        let (ArenaBlock { start, filled, size }, part) = (self.block, part.as_bytes());
        assert!(part.len() <= size - filled, "the text is longer than was said");
        // SAFETY: the block has room for the part, and for a window more.
        unsafe {
            match part.len() {
                ..=window::WIDTH => start.add(filled).cast().write_unaligned(window::words(part).map(u64::to_le)),
                _ => start.add(filled).copy_from_nonoverlapping(NonNull::from(part).cast(), part.len()),
            }
        }
        self.block.filled += part.len();
    }

    #[inline(always)]
    pub(crate) fn push_ascii(&mut self, byte: u8) {
        let ArenaBlock { start, filled, size } = self.block;
        assert!(filled < size && byte.is_ascii(), "the text is longer than was said, or no text");
        // SAFETY: the block has room for it.
        unsafe { start.add(filled).write(byte) };
        self.block.filled += 1;
    }

    #[inline(always)]
    pub(crate) fn finish(self) -> &'a str {
        // SAFETY: these are the bytes of whole texts, which stay as they are while the arena is borrowed.
        unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(self.block.start.as_ptr(), self.block.filled)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_of_growing_texts_share_their_bytes() {
        let mut arena = Arena::default();
        for letters in ["aé", "éb"] {
            let wholes: Vec<String> = letters.chars().map(|letter| format!("{letter}123456789").repeat(2000)).collect();
            let lengths = (1..2000).flat_map(|line| [line * 10, line * 10 - 10]);
            let versions =
                lengths.flat_map(|end| wholes.iter().map(move |text| &text[..text.floor_char_boundary(end)]));
            let kept: Vec<_> = versions.map(|version| (version, arena.keep(version))).collect();
            assert!(kept.iter().all(|(version, kept)| version == kept));
            assert!(arena.bump.allocated_bytes() < 1 << 20);
            arena.reset();
        }
    }

    #[test]
    fn texts_that_part_ways_keep_their_own_ends() {
        let arena = Arena::default();
        let texts = ["", "a", "ab", "ac", "a", "abd"].map(|end| "x".repeat(Arena::LONG) + end);
        assert_eq!(texts.each_ref().map(|text| arena.keep(text)), texts);
    }
}
