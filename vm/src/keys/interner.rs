//! Looks keys up in parallel, so that the ordered turn has little left to do.
//!
//! A key that comes again and again gets an id, and a table finds the key's value from that without hashing, probing
//! or comparing. Workers read the ids without a lock, and take one to add a batch's new keys.

use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use shardpath_scalar::window::{self, BLOCK};

use super::set::pack;
use super::{KeySet, hash, hash_packed, hasher};
use crate::{BATCH_ROWS, Mask};

/// So many keys get an id at first sight. Later ones must be among keys that repeat.
pub(super) const FIRST_IDS: usize = 1 << 12;
/// One in so many keys without an id is remembered, to tell whether they repeat.
const SAMPLING: u32 = 32;
/// Up to this size, the directory is so sparse that nearly every key is the first in its bucket.
const SPARSE_BUCKETS: usize = 1 << 13;
/// That makes 128 MiB.
const MOST_BUCKETS: usize = 1 << 21;
const WAYS: usize = 3;
/// No key is packed like this, since its length would be 255.
const TOO_LONG: [u64; 2] = [0, u64::MAX];

/// What is known of a key ahead of its lookup: its hash and, if it is short and has come before, an id.
///
/// Ids depend on the timing of threads. They only ever choose a short cut.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ticket(pub(crate) i64);

impl Ticket {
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
struct Bucket {
    keys: [[AtomicU64; 2]; WAYS],
    ids: [AtomicU32; WAYS],
}

impl Bucket {
    /// The key's id, if it is among the first `ways`, or else zero.
    #[inline(always)]
    fn find(&self, [low, high]: [u64; 2], ways: usize) -> u32 {
        (0..ways).fold(0, |found, way| {
            let (id, [a, b]) = (self.ids[way].load(Acquire), &self.keys[way]);
            found | select_unpredictable((a.load(Relaxed) ^ low) | (b.load(Relaxed) ^ high) == 0, id, 0)
        })
    }

    fn free_way(&self) -> Option<usize> {
        self.ids.iter().position(|id| id.load(Relaxed) == 0)
    }

    /// Only the holder of the lock adds. A key that finds its bucket full goes without an id.
    fn add(&self, key: [u64; 2], id: u32) -> bool {
        let Some(way) = self.free_way() else { return false };
        self.keys[way].iter().zip(key).for_each(|(word, part)| word.store(part, Relaxed));
        self.ids[way].store(id, Release);
        true
    }
}

#[inline(always)]
fn bucket_of(buckets: &[Bucket], hash: u32) -> &Bucket {
    &buckets[hash as usize & (buckets.len() - 1)]
}

/// Its size is a power of two.
#[derive(Debug, Clone)]
struct Directory(Arc<[Bucket]>);

impl Directory {
    fn new(buckets: usize) -> Self {
        Self((0..buckets).map(|_| Bucket::default()).collect())
    }

    #[inline(always)]
    fn bucket(&self, hash: u32) -> &Bucket {
        bucket_of(&self.0, hash)
    }

    /// Grows, if `keys` are too many for it.
    fn make_room(&mut self, keys: usize) {
        let room = |buckets: usize| if buckets < SPARSE_BUCKETS { buckets / 16 } else { buckets + buckets / 4 };
        let mut buckets = self.0.len();
        while keys > room(buckets) && buckets < MOST_BUCKETS {
            buckets *= if buckets < SPARSE_BUCKETS { 4 } else { 2 };
        }
        if buckets > self.0.len() {
            let old = std::mem::replace(self, Self::new(buckets));
            for (key, id) in old.0.iter().flat_map(|bucket| bucket.keys.iter().zip(&bucket.ids)) {
                if let (key, id @ 1..) = (key.each_ref().map(|word| word.load(Relaxed)), id.load(Relaxed)) {
                    self.bucket(hash_packed(&hasher(), key)).add(key, id);
                }
            }
        }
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
    /// The hashes of a sample of the keys that had no id, and how often each has come.
    sample: KeySet,
    sightings: Vec<u8>,
    /// How many of those have come again.
    repeated: usize,
}

impl Ledger {
    /// Whether these keys come so often that ids will pay. An id costs as much as several lookups without one.
    fn repeat(&mut self, sampled: &[u32]) -> bool {
        let mut is_frequent = |hash: u32| {
            let (number, _) = self.sample.insert(hash.wrapping_mul(SAMPLING), &hash.to_le_bytes());
            self.sightings.resize(self.sample.len(), 0);
            self.sightings[number] = self.sightings[number].saturating_add(1);
            self.repeated += usize::from(self.sightings[number] == 2);
            self.sightings[number] > 3
        };
        sampled.iter().filter(|&&hash| is_frequent(hash)).count() * 2 >= sampled.len()
    }

    fn id(&mut self, key: [u64; 2], hash: u32) -> u32 {
        let bucket = self.directory.bucket(hash);
        match bucket.find(key, WAYS) {
            0 if bucket.add(key, self.ids as u32 + 1) => self.ids += 1,
            id => return id,
        }
        self.directory.make_room(self.ids);
        self.ids as u32
    }
}

#[derive(Debug, Default)]
struct Shared {
    ledger: Mutex<Ledger>,
    /// The size of the ledger's directory, which tells a worker that its own is out of date.
    buckets: AtomicUsize,
}

/// The ids of a run's keys. Every [`Scratch`](crate::Scratch) that serves one [`State`](crate::State) must share one.
#[derive(Debug, Clone, Default)]
pub struct Interner(Arc<Shared>);

impl Interner {
    fn lock(&self) -> MutexGuard<'_, Ledger> {
        self.0.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One worker's way to the ids.
#[derive(Debug, Default)]
pub(crate) struct TicketBook {
    /// None while constants are folded: no run has begun, so there are no ids to give.
    shared: Option<Interner>,
    directory: Directory,
}

impl TicketBook {
    pub(crate) fn new(shared: Interner) -> Self {
        Self { shared: Some(shared), ..Self::default() }
    }

    /// Gives each of the `rows` its ticket.
    pub(crate) fn issue(&mut self, keys: &[&str; BATCH_ROWS], rows: &Mask, tickets: &mut [i64; BATCH_ROWS]) {
        if let Some(shared) = &self.shared
            && shared.0.buckets.load(Relaxed) > self.directory.0.len()
        {
            self.directory = shared.lock().directory.clone();
        }
        let (mut unknown, mut any_known) = (*rows, true);
        let blocks = keys.as_chunks().0.iter().zip(tickets.as_chunks_mut().0).zip(&mut unknown.0);
        for ((keys, tickets), unknown) in blocks.filter(|(_, wanted)| **wanted != 0) {
            // Where one block has no known key, the next ones are not worth looking up.
            if any_known && unknown.count_ones() as usize > BLOCK / 4 {
                let known = *unknown & self.look_up(keys, tickets);
                (*unknown, any_known) = (*unknown & !known, known != 0);
            }
        }
        let (mut new, hasher) = (Mask::NONE, hasher());
        let mut sampled = smallvec::SmallVec::<[u32; BLOCK]>::new();
        unknown.each(|row| {
            let Some(key) = pack(keys[row].as_bytes()) else {
                return tickets[row] = Ticket::without_id(keys[row].as_bytes()).0;
            };
            let hash = hash_packed(&hasher, key);
            let bucket = any_known.then(|| self.directory.bucket(hash));
            let id = bucket.map_or(0, |bucket| bucket.find(key, WAYS));
            tickets[row] = Ticket::new(hash, id).0;
            if id == 0 && bucket.is_none_or(|bucket| bucket.free_way().is_some()) {
                new.set(row, true);
                if hash < u32::MAX / SAMPLING {
                    sampled.push(hash);
                }
            }
        });
        if let Some(shared) = self.shared.as_ref().filter(|_| !new.is_empty()) {
            let mut ledger = shared.lock();
            if ledger.ids < FIRST_IDS || ledger.repeat(&sampled) {
                // The sample tells how many keys are to come, which spares growing step by step.
                let expected = ledger.repeated * SAMPLING as usize;
                ledger.directory.make_room(expected);
                if ledger.directory.0.len() > SPARSE_BUCKETS {
                    new.each(|row| window::prefetch(ledger.directory.bucket(Ticket(tickets[row]).hash())));
                }
                new.each(|row| {
                    let (key, hash) = (pack(keys[row].as_bytes()).expect("it is short"), Ticket(tickets[row]).hash());
                    tickets[row] = Ticket::new(hash, ledger.id(key, hash)).0;
                });
                shared.0.buckets.store(ledger.directory.0.len(), Relaxed);
                self.directory.clone_from(&ledger.directory);
            }
        }
    }

    /// Gives the tickets of the keys that have an id, and a bit for each. It may miss a few. Short loops overlap
    /// more of their loads than a long one.
    #[inline(never)]
    fn look_up(&self, keys: &[&str; BLOCK], tickets: &mut [i64; BLOCK]) -> u64 {
        let mut packed = [[0; 2]; BLOCK];
        for (packed, key) in packed.iter_mut().zip(keys) {
            *packed = pack(key.as_bytes()).unwrap_or(TOO_LONG);
        }
        let (buckets, hasher) = (&*self.directory.0, hasher());
        if buckets.len() <= SPARSE_BUCKETS {
            return find_all::<1>(buckets, &packed, tickets, |key, _| hash_packed(&hasher, key));
        }
        for (&key, ticket) in packed.iter().zip(&mut *tickets) {
            *ticket = hash_packed(&hasher, key).into();
            window::prefetch(bucket_of(buckets, *ticket as u32));
        }
        find_all::<WAYS>(buckets, &packed, tickets, |_, hash| hash as u32)
    }
}

#[inline(always)]
fn find_all<const WAYS: usize>(
    buckets: &[Bucket],
    keys: &[[u64; 2]; BLOCK],
    tickets: &mut [i64; BLOCK],
    hash: impl Fn([u64; 2], i64) -> u32,
) -> u64 {
    let mut found = 0;
    for (&key, ticket) in keys.iter().zip(tickets).rev() {
        let hash = hash(key, *ticket);
        let id = bucket_of(buckets, hash).find(key, WAYS);
        *ticket = Ticket::new(hash, id).0;
        found = found * 2 + u64::from(id != 0);
    }
    found
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    /// The ids that two workers in turn give to the keys, a batch at a time.
    fn ids(keys: &[String]) -> Vec<usize> {
        let interner = Interner::default();
        let mut books = [TicketBook::new(interner.clone()), TicketBook::new(interner)];
        let batches = keys.as_chunks::<BATCH_ROWS>().0.iter().enumerate();
        let ids = batches.flat_map(|(number, batch)| {
            let mut tickets = [0; BATCH_ROWS];
            books[number % 2].issue(&batch.each_ref().map(String::as_str), &Mask::ALL, &mut tickets);
            assert!(batch.iter().zip(tickets).all(|(key, ticket)| Ticket(ticket).hash() == hash(key.as_bytes())));
            tickets.map(|ticket| Ticket(ticket).id())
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
        let ids = ids(&(0..30 * BATCH_ROWS).map(|n| n.to_string()).collect::<Vec<_>>());
        assert!(ids.iter().max() < Some(&(FIRST_IDS + BATCH_ROWS)));
    }
}
