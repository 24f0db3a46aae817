//! A set of byte strings that numbers them in the order of insertion.

use std::sync::OnceLock;

use shardpath_scalar::window;
pub(super) use shardpath_scalar::window::words_with_length as pack;

use super::{hash, scaled};

/// A key of up to 15 bytes, padded with zeros and followed by its length; or where a longer one is. Its words are
/// little-endian.
type Packed = [u64; 2];
const LONG: u8 = 0xFF;
/// No key is packed like this, since its length would be 255.
pub(super) const NO_KEY: [u64; 2] = [0, u64::MAX];

const WAYS: usize = 8;

/// One cache line of slots, which fills from its start. All its hashes are compared at once, so finding a key or its
/// place takes no branch that depends on the hash.
#[derive(Debug, Clone, Default)]
#[repr(C, align(64))]
struct HashBucket {
    /// They are made odd, and zero marks a free slot.
    hashes: [u32; WAYS],
    numbers: [u32; WAYS],
}

/// Keys stand in the order of insertion, behind a flat table of their hashes and numbers.
///
/// A key's home is its hash scaled to the table, so growing walks both tables in order and never touches a key.
#[derive(Debug, Clone, Default)]
pub(crate) struct KeySet {
    /// Their number is a power of two. There are none once keys have been [appended](Self::append), until one is inserted.
    buckets: Vec<HashBucket>,
    keys: Vec<Packed>,
    /// The long keys, end to end.
    bytes: Vec<u8>,
    /// How many keys the buckets take before they grow.
    capacity: usize,
    /// A copy with buckets, for finding keys while this has none.
    indexed: OnceLock<Box<Self>>,
}

impl KeySet {
    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    /// How many keys it takes before it grows.
    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    pub(crate) fn key(&self, number: usize) -> &[u8] {
        match bytemuck::cast_ref::<_, [[u8; 8]; 2]>(&self.keys[number]) {
            &[start, length @ [.., LONG]] => {
                &self.bytes[u64::from_le_bytes(start) as usize..][..(u64::from_le_bytes(length) << 8 >> 8) as usize]
            }
            short @ &[_, [.., length]] => &short.as_flattened()[..length.into()],
        }
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        scaled(hash, self.buckets.len())
    }

    /// The number of the key that `is_it` picks among those of this hash, or the free slot where it belongs.
    #[inline(always)]
    fn probe(&self, hash: u32, is_it: impl Fn(usize) -> bool) -> Result<usize, usize> {
        let mut at = self.home(hash);
        while let Some(HashBucket { hashes, numbers }) = self.buckets.get(at) {
            let mut candidates = window::places_among(hashes, hash | 1);
            while candidates != 0 {
                let number = numbers[candidates.trailing_zeros() as usize % WAYS] as usize;
                if is_it(number) {
                    return Ok(number);
                }
                candidates &= candidates - 1;
            }
            if let free @ 1.. = window::places_among(hashes, 0) {
                return Err(at * WAYS + free.trailing_zeros() as usize % WAYS);
            }
            at = (at + 1) & (self.buckets.len() - 1);
        }
        Err(0)
    }

    #[inline(always)]
    fn fill(&mut self, slot: usize, hash: u32, number: u32) {
        let bucket = &mut self.buckets[slot / WAYS];
        (bucket.hashes[slot % WAYS], bucket.numbers[slot % WAYS]) = (hash | 1, number);
    }

    #[inline(always)]
    fn probe_short(&self, hash: u32, packed: [u64; 2]) -> Result<usize, usize> {
        self.probe(hash, |number| self.keys[number].map(u64::from_le) == packed)
    }

    #[inline(never)]
    fn probe_long(&self, hash: u32, key: &[u8]) -> Result<usize, usize> {
        self.probe(hash, |number| self.key(number) == key)
    }

    #[inline(always)]
    pub(crate) fn find(&self, hash: u32, key: &[u8]) -> Option<usize> {
        let set = if self.len() > self.capacity { self.indexed() } else { self };
        match pack(key) {
            Some(packed) => set.probe_short(hash, packed).ok(),
            None => set.probe_long(hash, key).ok(),
        }
    }

    #[cold]
    fn indexed(&self) -> &Self {
        self.indexed.get_or_init(|| {
            let mut copy = Self { keys: self.keys.clone(), bytes: self.bytes.clone(), ..Self::default() };
            copy.grow();
            Box::new(copy)
        })
    }

    /// Gets ready for [`append`](Self::append) to add so many keys.
    pub(crate) fn prepare_to_append(&mut self, keys: usize) {
        self.drop_index();
        shardpath_memory::ask_to_grow(&self.keys, keys);
        self.keys.reserve_exact(keys);
    }

    /// Frees what finds keys, until that is next asked for.
    pub(crate) fn drop_index(&mut self) {
        (self.buckets, self.capacity, self.indexed) = Default::default();
    }

    /// Adds a key of another set, which is known to be new here. Most tables that are filled so are only ever listed.
    #[inline(always)]
    pub(crate) fn append(&mut self, other: &Self, number: usize) {
        debug_assert!(self.buckets.is_empty() && self.indexed.get().is_none());
        let mut packed = other.keys[number].map(u64::from_le);
        if packed[1] >> 56 == u64::from(LONG) {
            packed = self.keep_long(other.key(number));
        }
        self.keys.push(packed.map(u64::to_le));
    }

    /// The key's number, and whether it is new.
    #[inline(always)]
    pub(crate) fn insert(&mut self, hash: u32, key: &[u8]) -> (usize, bool) {
        if self.len() >= self.capacity {
            self.grow();
        }
        let Some(packed) = pack(key) else { return self.insert_long(hash, key) };
        match self.probe_short(hash, packed) {
            Ok(number) => (number, false),
            Err(free) => (self.add(free, hash, packed), true),
        }
    }

    #[inline(never)]
    fn insert_long(&mut self, hash: u32, key: &[u8]) -> (usize, bool) {
        let free = match self.probe_long(hash, key) {
            Ok(number) => return (number, false),
            Err(free) => free,
        };
        let place = self.keep_long(key);
        (self.add(free, hash, place), true)
    }

    fn keep_long(&mut self, key: &[u8]) -> Packed {
        let place = [self.bytes.len() as u64, key.len() as u64 | u64::from(LONG) << 56];
        // Only large blocks grow without being copied, so small ones grow in big steps.
        if self.bytes.capacity() - self.bytes.len() < key.len() && self.bytes.len() < 4 << 20 {
            self.bytes.reserve(7 * self.bytes.len() + key.len());
        }
        shardpath_memory::ask_to_grow(&self.bytes, key.len());
        self.bytes.extend_from_slice(key);
        place
    }

    #[inline(always)]
    fn add(&mut self, slot: usize, hash: u32, packed: [u64; 2]) -> usize {
        let number = self.len();
        self.fill(slot, hash, number as u32);
        self.keys.push(packed.map(u64::to_le));
        number
    }

    #[inline(always)]
    pub(crate) fn is_cached(&self) -> bool {
        self.buckets.len() <= 1 << 12
    }

    #[cold]
    fn grow(&mut self) {
        assert!(self.len() < u32::MAX as usize / 2, "a table has at most two billion keys");
        // Growing is a pass over every slot, so it is done in big steps while the table is small beside any memory.
        let size = match self.buckets.len() {
            0 => (self.len() / (WAYS / 2) + 1).next_power_of_two(),
            few @ ..0x8000 => few * 8,
            many => many * 2,
        };
        shardpath_memory::ask_if_large(size * size_of::<HashBucket>());
        let old = std::mem::replace(&mut self.buckets, vec![HashBucket::default(); size]);
        // Looking into a bucket that has just been written to would have to wait for that.
        let mut taken = vec![0u8; size];
        let mut index = |set: &mut Self, hash: u32, number: u32| {
            let mut at = set.home(hash);
            while usize::from(taken[at]) == WAYS {
                at = (at + 1) & (size - 1);
            }
            set.fill(at * WAYS + usize::from(taken[at]), hash, number);
            taken[at] += 1;
        };
        for HashBucket { hashes, numbers } in &old {
            let slots = hashes.iter().zip(numbers).take_while(|(hash, _)| **hash != 0);
            slots.for_each(|(&hash, &number)| index(self, hash, number));
        }
        if old.is_empty() {
            self.indexed.take();
            for number in 0..self.len() {
                let hash = hash(self.key(number));
                index(self, hash, number as u32);
            }
        }
        // A small table stays sparse, because a full bucket is a mispredicted branch. A large one saves memory.
        self.capacity = if self.is_cached() { size * WAYS / 2 } else { size * WAYS / 16 * 13 };
        drop(old);
        shardpath_memory::ask_if_large((self.capacity - self.len()) * size_of::<Packed>());
        self.keys.reserve_exact(self.capacity - self.len());
    }

    /// Brings a key's home into the cache.
    #[inline(always)]
    pub(crate) fn prefetch_bucket(&self, hash: u32) {
        window::prefetch(self.buckets.as_ptr().wrapping_add(self.home(hash)));
    }

    /// Brings the next buckets into the cache, if a key's home is full.
    #[inline(always)]
    pub(crate) fn prefetch_overflow(&self, hash: u32) {
        let home = self.home(hash);
        let step = usize::from(self.buckets.get(home).is_some_and(|bucket| bucket.hashes[WAYS - 1] != 0));
        for further in [step, 2 * step] {
            window::prefetch(self.buckets.as_ptr().wrapping_add(home + further));
        }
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

    #[test]
    fn appended_keys_are_found_and_inserted_among() {
        let keys: Vec<Vec<u8>> = (0..3000).map(|n| format!("{n:0$}", n % 30).into_bytes()).collect();
        let (mut all, mut set) = (KeySet::default(), KeySet::default());
        keys.iter().for_each(|key| _ = all.insert(hash(key), key));
        for (start, appends) in [(0, false), (1000, true), (2000, false)] {
            if appends {
                set.prepare_to_append(1000);
            }
            for (number, key) in keys.iter().enumerate().skip(start).take(1000) {
                if appends { set.append(&all, number) } else { assert!(set.insert(hash(key), key).1) }
            }
            let found = keys.iter().map(|key| set.find(hash(key), key));
            assert!(found.enumerate().all(|(n, found)| found == (n < set.len()).then_some(n)));
        }
    }
}
