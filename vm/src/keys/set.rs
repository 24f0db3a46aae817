//! A set of byte strings that numbers them in the order of insertion.

use super::same;

/// Keys lie end to end in one buffer, behind a flat table of 8-byte slots.
///
/// A slot holds a key's hash above its number plus one. Its home is the hash scaled to the table, so growing
/// walks both tables in order and never touches a key.
#[derive(Debug, Clone, Default)]
pub(crate) struct KeySet {
    slots: Vec<u64>,
    /// Where each key starts in `bytes`, and where the last one ends.
    bounds: Vec<usize>,
    bytes: Vec<u8>,
}

impl KeySet {
    pub(crate) fn len(&self) -> usize {
        self.bounds.len().saturating_sub(1)
    }

    #[inline(always)]
    pub(crate) fn key(&self, number: usize) -> &[u8] {
        &self.bytes[self.bounds[number]..self.bounds[number + 1]]
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// The key's number, or the free slot where it belongs.
    #[inline(always)]
    fn probe(&self, hash: u32, key: &[u8]) -> Result<usize, usize> {
        let mut at = self.home(hash);
        while let Some(&slot @ 1..) = self.slots.get(at) {
            let number = slot as u32 as usize - 1;
            if (slot >> 32) as u32 == hash && same(self.key(number), key) {
                return Ok(number);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
        Err(at)
    }

    #[inline(always)]
    pub(crate) fn find(&self, hash: u32, key: &[u8]) -> Option<usize> {
        self.probe(hash, key).ok()
    }

    /// The key's number, and whether it is new.
    #[inline(always)]
    pub(crate) fn insert(&mut self, hash: u32, key: &[u8]) -> (usize, bool) {
        if self.len() >= self.capacity() {
            self.grow();
        }
        match self.probe(hash, key) {
            Ok(number) => (number, false),
            Err(free) => {
                let number = self.len();
                self.bytes.extend_from_slice(key);
                self.bounds.push(self.bytes.len());
                self.slots[free] = u64::from(hash) << 32 | (number as u64 + 1);
                (number, true)
            }
        }
    }

    /// Small tables stay sparse, because a second probe is a mispredicted branch. Large ones save memory.
    #[inline(always)]
    fn capacity(&self) -> usize {
        if self.is_cached() { self.slots.len() / 8 } else { self.slots.len() / 8 * 5 }
    }

    #[inline(always)]
    pub(crate) fn is_cached(&self) -> bool {
        self.slots.len() <= 1 << 15
    }

    #[cold]
    fn grow(&mut self) {
        if self.bounds.is_empty() {
            self.bounds.push(0);
        }
        let size = (self.slots.len() * 2).max(16);
        for slot in std::mem::replace(&mut self.slots, vec![0; size]).into_iter().filter(|&slot| slot != 0) {
            let mut at = self.home((slot >> 32) as u32);
            while self.slots[at] != 0 {
                at = (at + 1) & (size - 1);
            }
            self.slots[at] = slot;
        }
    }

    /// Reads a key's home slot. Doing so for a whole batch ahead of the lookups overlaps the cache misses.
    #[inline(always)]
    pub(crate) fn touch(&self, hash: u32) -> u64 {
        self.slots.get(self.home(hash)).copied().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keys_in_order_through_growth_and_collisions() {
        let mut set = KeySet::default();
        let weak_hash = |n: usize| (n as u32 % 97).wrapping_mul(0x9E37_79B9);
        for round in [true, false] {
            for n in 0..1000 {
                assert_eq!(set.insert(weak_hash(n), n.to_string().as_bytes()), (n, round));
            }
        }
        assert_eq!((set.len(), set.key(321), set.find(weak_hash(5), b"x")), (1000, &b"321"[..], None));
    }
}
