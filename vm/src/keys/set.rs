//! A set of byte strings that numbers them in the order of insertion.

use shardpath_scalar::window;

/// A key of up to 15 bytes, padded with zeros and followed by its length; or where a longer one is.
type Packed = [[u8; 8]; 2];
const LONG: u8 = 0xFF;

/// A key that fits in two words, as those words.
#[inline(always)]
pub(super) fn pack(key: &[u8]) -> Option<[u64; 2]> {
    (key.len() < window::WIDTH).then(|| {
        let [low, high] = window::words(key);
        [low, high | (key.len() as u64) << 56]
    })
}

/// Keys stand in the order of insertion, behind a flat table of 8-byte slots.
///
/// A slot holds a key's hash above its number plus one. Its home is the hash scaled to the table, so growing
/// walks both tables in order and never touches a key.
#[derive(Debug, Clone, Default)]
pub(crate) struct KeySet {
    slots: Vec<u64>,
    keys: Vec<Packed>,
    /// The long keys, end to end.
    bytes: Vec<u8>,
    /// How many keys the slots take before they grow.
    capacity: usize,
}

impl KeySet {
    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub(crate) fn key(&self, number: usize) -> &[u8] {
        match &self.keys[number] {
            &[start, length @ [.., LONG]] => {
                &self.bytes[u64::from_le_bytes(start) as usize..][..(u64::from_le_bytes(length) << 8 >> 8) as usize]
            }
            short @ &[_, [.., length]] => &short.as_flattened()[..length.into()],
        }
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// The number of the key that `is_it` picks among those of this hash, or the free slot where it belongs.
    #[inline(always)]
    fn probe(&self, hash: u32, is_it: impl Fn(usize) -> bool) -> Result<usize, usize> {
        let mut at = self.home(hash);
        while let Some(&slot @ 1..) = self.slots.get(at) {
            let number = slot as u32 as usize - 1;
            if (slot >> 32) as u32 == hash && is_it(number) {
                return Ok(number);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
        Err(at)
    }

    #[inline(always)]
    fn probe_short(&self, hash: u32, packed: [u64; 2]) -> Result<usize, usize> {
        self.probe(hash, |number| self.keys[number].map(u64::from_le_bytes) == packed)
    }

    #[inline(never)]
    fn probe_long(&self, hash: u32, key: &[u8]) -> Result<usize, usize> {
        self.probe(hash, |number| self.key(number) == key)
    }

    #[inline(always)]
    pub(crate) fn find(&self, hash: u32, key: &[u8]) -> Option<usize> {
        match pack(key) {
            Some(packed) => self.probe_short(hash, packed).ok(),
            None => self.probe_long(hash, key).ok(),
        }
    }

    /// The key's number, and whether it is new.
    #[inline(always)]
    pub(crate) fn insert(&mut self, hash: u32, key: &[u8]) -> (usize, bool) {
        if self.len() >= self.capacity {
            self.grow();
        }
        let packed = pack(key);
        let free = match packed.map_or_else(|| self.probe_long(hash, key), |packed| self.probe_short(hash, packed)) {
            Ok(number) => return (number, false),
            Err(free) => free,
        };
        let packed = packed.unwrap_or_else(|| self.keep_long(key));
        self.keys.push(packed.map(u64::to_le_bytes));
        self.slots[free] = u64::from(hash) << 32 | self.len() as u64;
        (self.len() - 1, true)
    }

    #[inline(never)]
    fn keep_long(&mut self, key: &[u8]) -> [u64; 2] {
        self.bytes.extend_from_slice(key);
        [(self.bytes.len() - key.len()) as u64, key.len() as u64 | u64::from(LONG) << 56]
    }

    #[inline(always)]
    pub(crate) fn is_cached(&self) -> bool {
        self.slots.len() <= 1 << 16
    }

    #[cold]
    fn grow(&mut self) {
        // Growing is a pass over every slot, so it is done in big steps while the table is small beside any memory.
        let size = (self.slots.len() * if self.slots.len() <= 1 << 21 { 4 } else { 2 }).max(128);
        let mut old = std::mem::replace(&mut self.slots, vec![0; size]);
        // Whether a slot is taken cannot be predicted, so the taken ones are first gathered without a branch.
        let mut taken = 0;
        for at in 0..old.len() {
            let slot = old[at];
            old[taken] = slot;
            taken += usize::from(slot != 0);
        }
        for &slot in &old[..taken] {
            let mut at = self.home((slot >> 32) as u32);
            while self.slots[at] != 0 {
                at = (at + 1) & (size - 1);
            }
            self.slots[at] = slot;
        }
        // A small table stays sparse, because a second probe is a mispredicted branch. A large one saves memory.
        self.capacity = if self.is_cached() { size / 16 } else { size / 8 * 5 };
        assert!(self.len() < u32::MAX as usize / 2, "a table has at most two billion keys");
    }

    /// Brings a key's home slot into the cache. Doing so for a batch ahead of the lookups overlaps the cache misses.
    #[inline(always)]
    pub(crate) fn prefetch_slot(&self, hash: u32) {
        window::prefetch(self.slots.as_ptr().wrapping_add(self.home(hash)));
    }

    /// Brings the first key of this hash into the cache, and gives its number.
    #[inline(always)]
    pub(crate) fn prefetch_key(&self, hash: u32) -> Option<usize> {
        self.probe(hash, |_| true).ok().inspect(|&number| window::prefetch(&raw const self.keys[number]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keys_in_order_through_growth_and_collisions() {
        let mut set = KeySet::default();
        let weak_hash = |n: usize| (n as u32 % 97).wrapping_mul(0x9E37_79B9);
        let key = |n: usize| format!("{n}{}", "\0".repeat(n % 20));
        for round in [true, false] {
            for n in 0..1000 {
                assert_eq!(set.insert(weak_hash(n), key(n).as_bytes()), (n, round));
                assert_eq!(set.key(n), key(n).as_bytes());
            }
        }
        assert_eq!((set.len(), set.find(weak_hash(5), b"5")), (1000, None));
    }
}
