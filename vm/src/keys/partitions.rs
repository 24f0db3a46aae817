//! A map that all workers update at once. Its keys are partitioned by hash, and each partition has a lock.

use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use super::KeyMap;
use crate::{BATCH_ROWS, Mask};

/// More would let more workers in at once, but leave each too few keys of a batch to overlap their cache misses.
pub(crate) const PARTITIONS: usize = 8;
/// How many keys ahead of its lookup a key's bucket is fetched.
const AHEAD: usize = 40;

/// Each key has a number, which tells its partition and its place there. Numbers depend on the timing of threads.
#[derive(Debug, Default)]
pub(crate) struct Partitions<V>([Partition<V>; PARTITIONS]);

#[derive(Debug, Default)]
#[repr(align(128))]
struct Partition<V>(Mutex<KeyMap<V>>);

#[derive(Clone, Copy)]
struct Sought {
    hash: u32,
    row: u32,
}

/// A set finds a key by the high bits of its hash, and ignores the lowest.
#[inline(always)]
fn partition_of(hash: u32) -> usize {
    (hash >> 1) as usize % PARTITIONS
}

impl<V: Default> Partitions<V> {
    fn lock(&self, partition: usize) -> MutexGuard<'_, KeyMap<V>> {
        self.0[partition].0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lends `update` the number and the value of a key.
    pub(crate) fn update<R>(&self, hash: u32, key: &[u8], update: impl FnOnce(usize, &mut V) -> R) -> R {
        let partition = partition_of(hash);
        let mut map = self.lock(partition);
        let (place, _) = map.insert(hash, key);
        update(place * PARTITIONS + partition, &mut map.values_mut()[place])
    }

    /// As [`update`](Self::update) for each of the rows, which `update` is also told. They come in any order.
    #[inline(always)]
    pub(crate) fn update_all<'k>(
        &self,
        rows: &Mask,
        hash: impl Fn(usize) -> u32,
        key: impl Fn(usize) -> &'k [u8],
        mut update: impl FnMut(usize, usize, &mut V),
    ) {
        let mut sorted = [(); PARTITIONS].map(|()| Vec::with_capacity(2 * BATCH_ROWS / PARTITIONS));
        rows.each(|row| {
            let hash = hash(row);
            sorted[partition_of(hash)].push(Sought { hash, row: row as u32 });
        });
        let mut nearly_all_new = false;
        let mut look_up = |partition: usize, map: &mut KeyMap<V>| {
            let (own, known) = (&sorted[partition][..], map.len());
            let ahead = if map.keys.is_cached() { 0 } else { AHEAD };
            // The lookups follow the fetches at a distance, so the first rounds only fetch.
            for at in 0..own.len() + ahead {
                let behind = |keys: usize| own.get(at.wrapping_sub(keys));
                if ahead > 0 {
                    behind(0).inspect(|key| map.keys.prefetch_bucket(key.hash));
                    match behind(AHEAD * 3 / 5) {
                        Some(key) if nearly_all_new => map.keys.prefetch_overflow(key.hash),
                        Some(key) => map.prefetch_entry(key.hash),
                        None => {}
                    }
                }
                if let Some(&Sought { hash, row }) = behind(ahead) {
                    let row = row as usize % BATCH_ROWS;
                    let (place, _) = map.insert(hash, key(row));
                    update(row, place * PARTITIONS + partition, &mut map.values_mut()[place]);
                }
            }
            nearly_all_new = 8 * (map.len() - known) > 7 * own.len();
        };
        // A partition that is busy is left for later.
        let mut left: Vec<usize> = (0..PARTITIONS).filter(|&partition| !sorted[partition].is_empty()).collect();
        while !left.is_empty() {
            let free = left.iter().enumerate().find_map(|(at, &partition)| match self.0[partition].0.try_lock() {
                Ok(map) => Some((at, map)),
                Err(TryLockError::Poisoned(map)) => Some((at, map.into_inner())),
                Err(TryLockError::WouldBlock) => None,
            });
            let (at, mut map) = free.unwrap_or_else(|| (0, self.lock(left[0])));
            look_up(left.swap_remove(at), &mut map);
        }
    }

    /// Empties it, and gives each partition.
    pub(crate) fn take(&self) -> [KeyMap<V>; PARTITIONS] {
        std::array::from_fn(|partition| std::mem::take(&mut *self.lock(partition)))
    }
}

/// The value of a key among the partitions that have been [taken](Partitions::take).
pub(crate) fn find_among<'m, V: Default>(partitions: &'m mut [KeyMap<V>; PARTITIONS], key: &[u8]) -> Option<&'m mut V> {
    let hash = super::hash(key);
    let map = &mut partitions[partition_of(hash)];
    map.keys.find(hash, key).map(|place| &mut map.values_mut()[place])
}
