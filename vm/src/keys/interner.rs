//! Looks keys up in parallel, so that the ordered turn has little left to do.
//!
//! A key that comes again and again gets an id, and a table finds the key's value from that without hashing, probing
//! or comparing. Workers read the ids without a lock, and take one to add a batch's new keys.

use std::collections::BTreeMap;
use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use shardpath_scalar::window::{self, BLOCK};

use super::numbering::Numbering;
use super::set::{NO_KEY, pack};
use super::{hash, hash_packed, hasher, scaled};
use crate::mask::{WORDS, each_bit};
use crate::{BATCH_ROWS, Mask};

/// So many keys get an id at first sight. Later ones do while keys come again.
const FIRST_IDS: usize = 1 << 15;
/// That is, while there are at most so many ids for each time that one was found. Keys that are drawn at random from
/// as many as the directory can hold stay within it.
const IDS_PER_HIT: usize = 256;
/// So many ids fit into a directory of 2 MiB.
const CACHED_IDS: usize = (1 << 15) * WAYS / 2;
/// How many keys of a batch are tried, to tell whether looking up all is worth it.
const SAMPLE: usize = 16;
/// Up to this size, the directory is so sparse that nearly every key is the first in its bucket.
const SPARSE_BUCKETS: usize = 1 << 13;
/// That makes 128 MiB.
const MAX_BUCKETS: usize = 1 << 21;
/// How many rows ahead of its lookup a key's bucket is fetched.
const AHEAD: usize = 48;
const WAYS: usize = 3;

/// Which keys get an id.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum IdSupply {
    /// All that come again, to spare the ordered turn as much as can be.
    Ample,
    /// Only as many as stay in the cache. Where a table is updated in parallel, a further id would save nothing.
    Cached,
}

/// What is known of a key ahead of its lookup: its hash and, if it is short and has come before, an id.
///
/// Ids depend on the timing of threads. They only ever choose a short cut.
#[derive(Debug, Clone, Copy)]
pub(crate) struct KeyHandle(pub(crate) i64);

impl KeyHandle {
    #[inline(always)]
    fn new(hash: u32, id: u32) -> Self {
        Self(i64::from(id) << 32 | i64::from(hash))
    }

    #[inline(always)]
    pub(crate) fn without_id(key: &[u8]) -> Self {
        Self::new(hash(key), 0)
    }

    #[inline(always)]
    pub(crate) fn hash(self) -> u32 {
        self.0 as u32
    }

    /// Zero if it has none.
    #[inline(always)]
    pub(crate) fn id(self) -> usize {
        (self.0.cast_unsigned() >> 32) as usize
    }
}

/// One cache line of keys. A key is written before its id, and neither changes afterwards.
#[derive(Debug, Default)]
#[repr(C, align(64))]
struct IdBucket {
    keys: [[AtomicU64; 2]; WAYS],
    ids: [AtomicU32; WAYS],
}

impl IdBucket {
    /// The key's id, if it is among the first `ways`, or else zero.
    #[inline(always)]
    fn find(&self, [low, high]: [u64; 2], ways: usize) -> u32 {
        (0..ways).fold(0, |found, way| {
            let (id, [a, b]) = (self.ids[way].load(Acquire), &self.keys[way]);
            found | select_unpredictable((a.load(Relaxed) ^ low) | (b.load(Relaxed) ^ high) == 0, id, 0)
        })
    }

    #[inline(always)]
    fn taken(&self) -> usize {
        self.ids.iter().map(|id| usize::from(id.load(Relaxed) != 0)).sum()
    }
}

/// Its size is a power of two. A key whose bucket is full is in the next that has room.
#[derive(Debug, Clone)]
struct Directory(Arc<[IdBucket]>);

impl Directory {
    fn new(buckets: usize) -> Self {
        Self((0..buckets).map(|_| IdBucket::default()).collect())
    }

    /// How many keys it takes.
    fn capacity(&self) -> usize {
        if self.0.len() < SPARSE_BUCKETS { self.0.len() / 16 } else { self.0.len() * WAYS / 2 }
    }

    #[inline(always)]
    fn prefetch(&self, hash: u32, further: usize) {
        window::prefetch(self.0.as_ptr().wrapping_add(scaled(hash, self.0.len()) + further));
    }

    /// The key's id, or the bucket where it belongs.
    #[inline(always)]
    fn find(&self, key: [u64; 2], hash: u32) -> Result<u32, &IdBucket> {
        let mut at = scaled(hash, self.0.len());
        loop {
            match self.0[at].find(key, WAYS) {
                0 if self.0[at].ids[WAYS - 1].load(Relaxed) == 0 => return Err(&self.0[at]),
                0 => at = (at + 1) & (self.0.len() - 1),
                id => return Ok(id),
            }
        }
    }

    /// The id that the key has, or else gets. Only the holder of the lock adds.
    #[inline(always)]
    fn add(&self, key: [u64; 2], hash: u32, id: u32) -> u32 {
        self.find(key, hash).unwrap_or_else(|bucket| {
            let way = bucket.taken();
            bucket.keys[way].iter().zip(key).for_each(|(word, part)| word.store(part, Relaxed));
            bucket.ids[way].store(id, Release);
            id
        })
    }

    #[cold]
    fn grow(&mut self) {
        let step = if self.0.len() < MAX_BUCKETS / 16 { 4 } else { 2 };
        shardpath_memory::ask_if_large(size_of_val(&*self.0) * step);
        let (larger, hasher) = (Self::new(self.0.len() * step), hasher());
        for bucket in &*self.0 {
            for (key, id) in bucket.keys.iter().zip(&bucket.ids).take(bucket.taken()) {
                let key = key.each_ref().map(|word| word.load(Relaxed));
                larger.add(key, hash_packed(&hasher, key), id.load(Relaxed));
            }
        }
        *self = larger;
    }
}

impl Default for Directory {
    fn default() -> Self {
        Self::new(8)
    }
}

#[derive(Debug, Default)]
struct Ledger {
    directory: Directory,
    ids: usize,
    /// How often a key was found to have one.
    hits: usize,
}

impl Ledger {
    fn gives_ids(&self, supply: IdSupply) -> bool {
        if supply == IdSupply::Cached {
            return self.ids + BATCH_ROWS < CACHED_IDS;
        }
        let has_room = self.ids + BATCH_ROWS < MAX_BUCKETS * WAYS / 2;
        has_room && self.ids < FIRST_IDS.max(self.hits.saturating_mul(IDS_PER_HIT))
    }

    #[inline(always)]
    fn id(&mut self, key: [u64; 2], hash: u32) -> u32 {
        if self.ids >= self.directory.capacity() {
            self.directory.grow();
        }
        let id = self.directory.add(key, hash, self.ids as u32 + 1);
        self.ids = self.ids.max(id as usize);
        id
    }
}

#[derive(Debug, Default)]
struct Shared {
    ledger: Mutex<Ledger>,
    /// The size of the ledger's directory, which tells a worker that its own is out of date.
    buckets: AtomicUsize,
    /// By program and variable.
    numberings: Mutex<BTreeMap<[usize; 2], Arc<Numbering>>>,
}

/// The ids and the numbers of a run's keys. Every [`Scratch`](crate::Scratch) that serves one [`State`](crate::State) must share one.
#[derive(Debug, Clone, Default)]
pub struct Interner(Arc<Shared>);

impl Interner {
    fn lock(&self) -> MutexGuard<'_, Ledger> {
        self.0.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One worker's way to the ids.
#[derive(Debug, Default)]
pub(crate) struct LocalInterner {
    /// None while constants are folded: no run has begun, so there are no ids to give.
    shared: Option<Interner>,
    directory: Directory,
    /// Those that the ledger has not been told of.
    hits: usize,
    /// Whether the ledger has refused ids.
    is_exhausted: bool,
    /// The keys of the batch.
    packed: Vec<[u64; 2]>,
}

impl LocalInterner {
    pub(crate) fn new(shared: Interner) -> Self {
        Self { shared: Some(shared), ..Self::default() }
    }

    /// The numbers of the keys that a variable of a program remembers.
    pub(crate) fn numbering(&mut self, owner: [usize; 2]) -> Arc<Numbering> {
        let numberings = &self.shared.get_or_insert_default().0.numberings;
        numberings.lock().unwrap_or_else(PoisonError::into_inner).entry(owner).or_default().clone()
    }

    /// Gives each of the `rows` its handle.
    pub(crate) fn issue(
        &mut self,
        keys: &[&str; BATCH_ROWS],
        rows: &Mask,
        supply: IdSupply,
        handles: &mut [i64; BATCH_ROWS],
    ) {
        let has_id = |key: &[u8]| pack(key).is_some_and(|packed| self.directory.find(packed, hash(key)).is_ok());
        let hits = || rows.iter().take(SAMPLE).filter(|&row| has_id(keys[row].as_bytes())).count();
        if supply == IdSupply::Cached && self.is_exhausted && 2 * hits() < rows.count().min(SAMPLE) {
            return rows.each(|row| handles[row] = KeyHandle::without_id(keys[row].as_bytes()).0);
        }
        if let Some(shared) = &self.shared
            && shared.0.buckets.load(Relaxed) > self.directory.0.len()
        {
            self.directory = shared.lock().directory.clone();
        }
        self.packed.resize(BATCH_ROWS, NO_KEY);
        let packed = self.packed.first_chunk_mut().expect("it has a batch of keys");
        let unknown = *rows & !look_up(&self.directory, keys, rows, packed, handles);

        let (mut new, hasher) = (Mask::NONE, hasher());
        unknown.each(|row| {
            let hash = match packed[row] {
                NO_KEY => hash(keys[row].as_bytes()),
                key => hash_packed(&hasher, key),
            };
            handles[row] = KeyHandle::new(hash, 0).0;
            self.directory.prefetch(hash, 1);
        });
        unknown.each(|row| {
            let hash = KeyHandle(handles[row]).hash();
            match (packed[row] != NO_KEY).then(|| self.directory.find(packed[row], hash)) {
                Some(Ok(id)) => handles[row] = KeyHandle::new(hash, id).0,
                Some(Err(_)) => new.set(row, true),
                None => {}
            }
        });
        self.hits += (*rows & !unknown).count();
        let Some(shared) = self.shared.as_ref().filter(|_| !new.is_empty()) else { return };
        let mut ledger = shared.lock();
        ledger.hits += std::mem::take(&mut self.hits);
        self.is_exhausted = !ledger.gives_ids(supply);
        if !self.is_exhausted {
            new.each(|row| {
                let hash = KeyHandle(handles[row]).hash();
                handles[row] = KeyHandle::new(hash, ledger.id(packed[row], hash)).0;
            });
            shared.0.buckets.store(ledger.directory.0.len(), Relaxed);
            self.directory.clone_from(&ledger.directory);
        }
    }
}

/// Packs the keys of the rows, gives handles to most of those that have an id, and gives those rows.
///
/// Short loops overlap more of their loads than a long one.
#[inline(never)]
fn look_up(
    directory: &Directory,
    keys: &[&str; BATCH_ROWS],
    rows: &Mask,
    packed: &mut [[u64; 2]; BATCH_ROWS],
    handles: &mut [i64; BATCH_ROWS],
) -> Mask {
    let pack = |key: &str| pack(key.as_bytes()).unwrap_or(NO_KEY);
    let (buckets, hasher, mut known) = (&*directory.0, hasher(), Mask::NONE);
    let is_sparse = buckets.len() <= SPARSE_BUCKETS;
    let is_dense = |&word: &usize| rows.0[word].count_ones() as usize > BLOCK / 4;
    for word in 0..WORDS {
        if !is_dense(&word) {
            each_bit(word, rows.0[word], |row| packed[row] = pack(keys[row]));
            continue;
        }
        let block = word * BLOCK..(word + 1) * BLOCK;
        packed[block.clone()].iter_mut().zip(&keys[block.clone()]).for_each(|(packed, key)| *packed = pack(key));
        if is_sparse {
            known.0[word] = find_block::<1>(buckets, word, packed, handles, |key, _| hash_packed(&hasher, key));
        } else {
            block.for_each(|row| handles[row] = hash_packed(&hasher, packed[row]).into());
        }
    }
    for word in (0..WORDS).filter(|word| !is_sparse && is_dense(word)) {
        known.0[word] = find_block::<WAYS>(buckets, word, packed, handles, |_, [own, later]| {
            directory.prefetch(later as u32, 0);
            own as u32
        });
    }
    known
}

/// Looks among the first `WAYS` keys of each key's own bucket. `hash` is given the key, its handle and a later one.
#[inline(always)]
fn find_block<const WAYS: usize>(
    buckets: &[IdBucket],
    word: usize,
    keys: &[[u64; 2]; BATCH_ROWS],
    handles: &mut [i64; BATCH_ROWS],
    hash: impl Fn([u64; 2], [i64; 2]) -> u32,
) -> u64 {
    assert!(!buckets.is_empty());
    let first = word % WORDS * BLOCK;
    for row in first..first + BLOCK {
        let hash = hash(keys[row], [handles[row], handles[(row + AHEAD) % BATCH_ROWS]]);
        // SAFETY: a scaled hash is below the size.
        let bucket = unsafe { buckets.get_unchecked(scaled(hash, buckets.len())) };
        handles[row] = KeyHandle::new(hash, bucket.find(keys[row], WAYS)).0;
    }
    window::bits(&std::array::from_fn(|at| KeyHandle(handles[first + at]).id() != 0))
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    /// The ids that two workers in turn give to the keys, a batch at a time.
    fn ids(keys: &[String]) -> Vec<usize> {
        let interner = Interner::default();
        let mut books = [LocalInterner::new(interner.clone()), LocalInterner::new(interner)];
        let batches = keys.as_chunks::<BATCH_ROWS>().0.iter().enumerate();
        let ids = batches.flat_map(|(number, batch)| {
            let mut handles = [0; BATCH_ROWS];
            books[number % 2].issue(&batch.each_ref().map(String::as_str), &Mask::ALL, IdSupply::Ample, &mut handles);
            assert!(batch.iter().zip(handles).all(|(key, handle)| KeyHandle(handle).hash() == hash(key.as_bytes())));
            handles.map(|handle| KeyHandle(handle).id())
        });
        ids.collect()
    }

    #[test]
    fn keys_that_repeat_get_ids_and_no_two_keys_share_one() {
        let key = |n: usize| if n.is_multiple_of(1000) { "\0".repeat(n / 1000) } else { n.to_string() };
        let keys: Vec<String> = (0..120 * BATCH_ROWS).map(|n| key(n * 7919 % 20_011)).collect();
        let (ids, mut owners) = (ids(&keys), HashMap::new());
        for (id, key) in ids.iter().zip(&keys).filter(|(id, _)| **id > 0) {
            assert_eq!(*owners.entry(id).or_insert(key), key);
        }
        assert!(owners.len() > 19_000, "{}", owners.len());
    }

    #[test]
    fn keys_that_never_repeat_stop_getting_ids() {
        let ids = ids(&(0..FIRST_IDS + 30 * BATCH_ROWS).map(|n| n.to_string()).collect::<Vec<_>>());
        assert!(ids.iter().max() < Some(&(FIRST_IDS + BATCH_ROWS)));
    }
}
