//! Gives each distinct key a number, in parallel, so that a check for duplicates has next to nothing left for its turn.
//!
//! The keys are partitioned by hash, and each part has a lock. Numbers depend on the timing of threads. They only ever
//! tell keys apart.

use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use super::hash;
use super::set::KeySet;
use crate::state::Private;
use crate::{BATCH_ROWS, Mask};

/// More would let more workers in at once, but leave each too few keys of a batch to overlap their cache misses.
const PARTS: usize = 8;
/// How many keys ahead of its lookup a key's bucket is fetched.
const AHEAD: usize = 40;

/// The keys that one check has met.
#[derive(Debug, Default)]
pub(crate) struct Numbering([Partition; PARTS]);

#[derive(Debug, Default)]
#[repr(align(128))]
struct Partition(Mutex<KeySet>);

#[derive(Clone, Copy)]
struct Sought {
    hash: u32,
    row: u32,
}

/// A set finds a key by the high bits of its hash, and ignores the lowest.
#[inline(always)]
fn part_of(hash: u32) -> usize {
    (hash >> 1) as usize % PARTS
}

#[inline(always)]
fn number_in(part: usize, set: &mut KeySet, hash: u32, key: &[u8]) -> i64 {
    (set.insert(hash, key).0 * PARTS + part) as i64
}

impl Numbering {
    fn lock(&self, part: usize) -> MutexGuard<'_, KeySet> {
        self.0[part].0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn number(&self, hash: u32, key: &[u8]) -> i64 {
        number_in(part_of(hash), &mut self.lock(part_of(hash)), hash, key)
    }

    /// Writes the number of each of the rows' keys.
    pub(crate) fn number_all(&self, keys: &[&str; BATCH_ROWS], rows: &Mask, numbers: &mut [i64; BATCH_ROWS]) {
        let mut sorted: [Vec<Sought>; PARTS] = std::array::from_fn(|_| Vec::with_capacity(2 * BATCH_ROWS / PARTS));
        rows.each(|row| {
            let hash = hash(keys[row].as_bytes());
            sorted[part_of(hash)].push(Sought { hash, row: row as u32 });
        });
        let mut mostly_new = true;
        let mut look_up = |part: usize, set: &mut KeySet| {
            let (own, known) = (&sorted[part][..], set.len());
            let ahead = if set.is_cached() { 0 } else { AHEAD };
            // The lookups follow the fetches at a distance, so the first rounds only fetch.
            for at in 0..own.len() + ahead {
                let behind = |keys: usize| own.get(at.wrapping_sub(keys));
                if ahead > 0 {
                    behind(0).inspect(|key| set.prefetch_bucket(key.hash));
                    match behind(AHEAD * 2 / 3) {
                        Some(key) if mostly_new => set.prefetch_overflow(key.hash),
                        Some(key) => _ = set.prefetch_key(key.hash),
                        None => {}
                    }
                }
                if let Some(&Sought { hash, row }) = behind(ahead) {
                    let row = row as usize % BATCH_ROWS;
                    numbers[row] = number_in(part, set, hash, keys[row].as_bytes());
                }
            }
            mostly_new = 2 * (set.len() - known) > own.len();
        };
        // A part that is busy is left for later.
        let mut left: Vec<usize> = (0..PARTS).filter(|&part| !sorted[part].is_empty()).collect();
        while !left.is_empty() {
            let free = left.iter().enumerate().find_map(|(at, &part)| match self.0[part].0.try_lock() {
                Ok(set) => Some((at, set)),
                Err(TryLockError::Poisoned(set)) => Some((at, set.into_inner())),
                Err(TryLockError::WouldBlock) => None,
            });
            let (at, mut set) = free.unwrap_or_else(|| (0, self.lock(left[0])));
            look_up(left.swap_remove(at), &mut set);
        }
    }
}

/// A key's number, as a kernel's parameter.
#[derive(Clone, Copy)]
pub(crate) struct KeyNumber(pub(crate) i64);

/// What a check remembers of each key.
#[derive(Default)]
pub(crate) struct ByNumber<V>(Vec<V>);

impl<V: Default + Send + Sync + 'static> Private for ByNumber<V> {}

impl<V: Default> ByNumber<V> {
    #[inline(always)]
    pub(crate) fn entry(&mut self, KeyNumber(number): KeyNumber) -> &mut V {
        #[cold]
        #[inline(never)]
        fn lengthen<V: Default>(values: &mut Vec<V>, number: usize) {
            let length = (number + 1).next_multiple_of(BATCH_ROWS);
            shardpath_memory::ask_to_grow(values, length - values.len());
            values.resize_with(length, V::default);
        }
        if number as usize >= self.0.len() {
            lengthen(&mut self.0, number as usize);
        }
        &mut self.0[number as usize]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn workers_agree_on_a_number_for_each_key() {
        let keys: Vec<String> = (0..40 * BATCH_ROWS).map(|n| format!("{:1$}", n % 30_011, n % 30_011 % 20)).collect();
        let numbering = Numbering::default();
        let work = || {
            let batches = keys.as_chunks::<BATCH_ROWS>().0.iter().flat_map(|batch| {
                let mut numbers = [0; BATCH_ROWS];
                numbering.number_all(&batch.each_ref().map(String::as_str), &Mask::ALL, &mut numbers);
                numbers
            });
            batches.collect::<Vec<i64>>()
        };
        let found =
            std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(work)).map(|worker| worker.join().unwrap()));
        let one_by_one: Vec<i64> =
            keys.iter().map(|key| numbering.number(hash(key.as_bytes()), key.as_bytes())).collect();
        assert!(found.iter().all(|numbers| *numbers == one_by_one));
        assert_eq!(one_by_one.iter().collect::<HashSet<_>>().len(), 30_011);
    }
}
