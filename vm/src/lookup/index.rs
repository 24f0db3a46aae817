//! The hash table of a lookup.
//!
//! Unlike the tables of tallies it is only read once it is built, and keeps no order. So a short key stands in its
//! slot, and finding it costs one miss of the cache. Where keys lead to no cells, [`Numerals`] has those that are digits.

use std::mem::take;
use std::sync::{Mutex, MutexGuard, PoisonError};

use shardpath_scalar::window::{prefetch, words_with_length};

use super::numerals::{Numerals, rank};
use crate::keys::hash;
use crate::{BATCH_ROWS, Mask, Notation};

const PARTITIONS: usize = 16;
/// How many keys ahead of its turn a key's slot is fetched.
const AHEAD: usize = 16;
const FEWEST_SLOTS: usize = 16;

/// A key of up to 15 bytes with its length. For a longer one, where it starts and its [`long_tag`].
type Slot = [u64; 2];
/// That of the empty key, which is never held.
const FREE: Slot = [0, 0];
const LONG: u64 = 0xFF << 56;
const LENGTH_BITS: u32 = 40;

/// The length of a long key, with enough of its hash to tell it from most others.
fn long_tag(hash: u32, key: &[u8]) -> u64 {
    LONG | u64::from(hash as u16) << LENGTH_BITS | key.len() as u64
}

#[inline(always)]
fn partition_of(hash: u32) -> usize {
    hash as usize % PARTITIONS
}

/// A row on its way into the index.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'e> {
    pub(crate) key: &'e [u8],
    pub(crate) line: u64,
    pub(crate) cell: Option<FoundCell<'e>>,
}

/// The cell that a key leads to.
#[derive(Clone, Copy)]
pub(crate) struct FoundCell<'c> {
    /// None if the row lacks it.
    pub(crate) text: Option<&'c str>,
    pub(crate) notation: Notation,
}

#[derive(Debug, Clone, Copy, Default)]
struct KeptCell {
    line: u64,
    start: usize,
    /// None if the row lacks it.
    length: Option<usize>,
    notation: Notation,
}

#[derive(Debug, Default)]
struct Partition {
    /// Their number is a power of two, and at least three in eight are free.
    slots: Vec<Slot>,
    count: usize,
    long_keys: Vec<u8>,
    /// If rows have cells: for each slot, the place among the `cells`.
    places: Vec<u32>,
    cells: Vec<KeptCell>,
    texts: String,
}

impl Partition {
    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn fetch(&self, hash: u32) {
        prefetch(self.slots.as_ptr().wrapping_add(self.home(hash)));
    }

    /// The slot that has the key, or the free one where it belongs.
    #[inline(always)]
    fn probe(&self, hash: u32, key: &[u8]) -> Result<usize, usize> {
        match words_with_length(key) {
            Some(packed) => self.probe_with(hash, |slot| (slot[0] ^ packed[0]) | (slot[1] ^ packed[1]) == 0),
            None => self.probe_with(hash, |slot| slot[1] == long_tag(hash, key) && self.long_key(slot) == key),
        }
    }

    #[inline(always)]
    fn probe_with(&self, hash: u32, is_it: impl Fn(Slot) -> bool) -> Result<usize, usize> {
        let mut at = self.home(hash);
        // A key's length is in its second word.
        while let Some(&slot) = self.slots.get(at).filter(|slot| slot[1] != FREE[1]) {
            if is_it(slot) {
                return Ok(at);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
        Err(at)
    }

    fn long_key(&self, [start, tag]: Slot) -> &[u8] {
        &self.long_keys[start as usize..][..(tag & ((1 << LENGTH_BITS) - 1)) as usize]
    }

    fn hash_of(&self, slot: Slot) -> u32 {
        match slot.map(u64::to_le_bytes) {
            [_, [.., 0xFF]] => hash(self.long_key(slot)),
            short @ [_, [.., length]] => hash(&short.as_flattened()[..length.into()]),
        }
    }

    /// Makes room for so many more keys.
    fn reserve(&mut self, more: usize, has_cells: bool) {
        let needed = (self.count + more) * 8 / 5 + 1;
        if needed <= self.slots.len() {
            return;
        }
        let size = needed.next_power_of_two().max(FEWEST_SLOTS);
        shardpath_memory::ask_if_large(size * size_of::<Slot>());
        let slots = std::mem::replace(&mut self.slots, vec![FREE; size]);
        let places = std::mem::replace(&mut self.places, vec![0; if has_cells { size } else { 0 }]);
        for (old, slot) in slots.into_iter().enumerate().filter(|(_, slot)| slot[1] != FREE[1]) {
            let (Ok(new) | Err(new)) = self.probe_with(self.hash_of(slot), |_| false);
            self.slots[new] = slot;
            if has_cells {
                self.places[new] = places[old];
            }
        }
    }

    #[inline(always)]
    fn insert(&mut self, hash: u32, Entry { key, line, cell }: Entry) {
        match (self.probe(hash, key), cell) {
            (Ok(at), Some(cell)) if line < self.cells[self.places[at] as usize].line => {
                self.cells[self.places[at] as usize] = self.keep(line, cell);
            }
            (Ok(_), _) => {}
            (Err(at), _) => {
                self.slots[at] = words_with_length(key).unwrap_or_else(|| self.keep_long(hash, key));
                self.count += 1;
                if let Some(cell) = cell.map(|cell| self.keep(line, cell)) {
                    self.places[at] = self.cells.len().try_into().expect("a partition has fewer keys than hashes");
                    shardpath_memory::ask_to_grow(&self.cells, 1);
                    self.cells.push(cell);
                }
            }
        }
    }

    fn keep_long(&mut self, hash: u32, key: &[u8]) -> Slot {
        let start = self.long_keys.len();
        shardpath_memory::ask_to_grow(&self.long_keys, key.len());
        self.long_keys.extend_from_slice(key);
        [start as u64, long_tag(hash, key)]
    }

    fn keep(&mut self, line: u64, FoundCell { text, notation }: FoundCell) -> KeptCell {
        let start = self.texts.len();
        self.texts.push_str(text.unwrap_or_default());
        KeptCell { line, start, length: text.map(str::len), notation }
    }
}

/// An index that is being built. Each partition has a lock.
#[derive(Debug, Default)]
pub(crate) struct SharedIndex {
    partitions: [Mutex<Partition>; PARTITIONS],
    numerals: Mutex<Numerals>,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SharedIndex {
    /// Adds rows, whose keys are not empty. Either all rows of an index have cells, or none.
    pub(crate) fn insert_all(&self, entries: &[Entry]) {
        let mut sorted = [(); PARTITIONS].map(|()| Vec::with_capacity(2 * entries.len() / PARTITIONS));
        let mut ranks = Vec::with_capacity(entries.len());
        for entry in entries {
            if let Some(rank) = rank(entry.key).filter(|_| entry.cell.is_none()) {
                ranks.push(rank);
            } else {
                let hash = hash(entry.key);
                sorted[partition_of(hash)].push((hash, entry));
            }
        }
        lock(&self.numerals).insert_all(&ranks);
        let mut left: Vec<usize> = (0..PARTITIONS).filter(|&partition| !sorted[partition].is_empty()).collect();
        while !left.is_empty() {
            // A partition that is busy is left for later.
            let free =
                left.iter().enumerate().find_map(|(at, &number)| Some((at, self.partitions[number].try_lock().ok()?)));
            let (at, mut partition) = free.unwrap_or_else(|| (0, lock(&self.partitions[left[0]])));
            let own = &sorted[left.swap_remove(at)];
            partition.reserve(own.len(), own[0].1.cell.is_some());
            own.iter().take(AHEAD).for_each(|&(hash, _)| partition.fetch(hash));
            for (place, &(hash, entry)) in own.iter().enumerate() {
                own.get(place + AHEAD).inspect(|&&(later, _)| partition.fetch(later));
                partition.insert(hash, *entry);
            }
        }
    }

    pub(crate) fn take(&self) -> KeyIndex {
        let partitions = self.partitions.each_ref().map(|shared| take(&mut *lock(shared)));
        let mut notations = partitions.iter().flat_map(|partition| &partition.cells).map(|cell| cell.notation);
        let shared_notation = notations.next().filter(|&first| notations.all(|other| other == first));
        KeyIndex { partitions, numerals: take(&mut *lock(&self.numerals)), shared_notation }
    }
}

/// An index that is complete, which any number of workers read without a lock.
#[derive(Debug, Default)]
pub(crate) struct KeyIndex {
    partitions: [Partition; PARTITIONS],
    numerals: Numerals,
    shared_notation: Option<Notation>,
}

/// The slot in which an index has a key, or None for one of its numerals.
#[derive(Clone, Copy)]
pub(crate) struct Hit<'i>(Option<(&'i Partition, usize)>);

impl<'i> Hit<'i> {
    /// The cell of the key's first row. The index must have cells.
    #[inline]
    pub(crate) fn cell(self) -> FoundCell<'i> {
        let (partition, slot) = self.0.expect("an index with cells has no numerals");
        let KeptCell { start, length, notation, .. } = partition.cells[partition.places[slot] as usize];
        FoundCell { text: length.map(|length| &partition.texts[start..start + length]), notation }
    }
}

impl KeyIndex {
    /// The notation that all its cells have, if they have one.
    pub(crate) fn shared_notation(&self) -> Option<Notation> {
        self.shared_notation
    }

    pub(crate) fn find(&self, key: &[u8]) -> Option<Hit<'_>> {
        match self.has_numeral(key) {
            Some(has) => has.then_some(Hit(None)),
            None => self.find_hashed(hash(key), key),
        }
    }

    /// None if the key is to be sought by its hash.
    #[inline(always)]
    fn has_numeral(&self, key: &[u8]) -> Option<bool> {
        if self.numerals.is_empty() { None } else { rank(key).map(|rank| self.numerals.contains(rank)) }
    }

    #[inline(always)]
    fn find_hashed(&self, hash: u32, key: &[u8]) -> Option<Hit<'_>> {
        let partition = &self.partitions[partition_of(hash)];
        partition.probe(hash, key).ok().map(|slot| Hit(Some((partition, slot))))
    }

    /// Shows `found` each of the rows whose key it has. The misses of the cache overlap.
    #[inline(always)]
    pub(crate) fn find_all<'i>(
        &'i self,
        keys: &[&str; BATCH_ROWS],
        rows: &Mask,
        mut found: impl FnMut(usize, Hit<'i>),
    ) {
        let (mut sought, mut count) = ([(0u32, 0u32); BATCH_ROWS + AHEAD], 0);
        rows.each(|row| {
            let key = keys[row % BATCH_ROWS].as_bytes();
            match self.has_numeral(key) {
                Some(true) => found(row, Hit(None)),
                Some(false) => {}
                None => {
                    sought[count % BATCH_ROWS] = (hash(key), row as u32);
                    count += 1;
                }
            }
        });
        let fetch = |&(hash, _): &(u32, u32)| self.partitions[partition_of(hash)].fetch(hash);
        sought[..AHEAD].iter().for_each(fetch);
        for (&(hash, row), later) in sought[..count].iter().zip(&sought[AHEAD..]) {
            fetch(later);
            let row = row as usize % BATCH_ROWS;
            if let Some(hit) = self.find_hashed(hash, keys[row].as_bytes()) {
                found(row, hit);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn each_key_keeps_its_first_row_in_whatever_order_rows_come() {
        let mut random = fastrand::Rng::with_seed(7);
        let key = |number: usize| format!("{number}{}", "\0".repeat(number % 40));
        let rows: Vec<(String, String)> =
            (0..30_000).map(|line| (key(random.usize(..9000)), line.to_string())).collect();
        let entries = rows.iter().zip(0..).map(|((key, text), line)| Entry {
            key: key.as_bytes(),
            line,
            cell: Some(FoundCell { text: Some(text), notation: Notation::LITERAL }),
        });
        let (mut entries, shared) = (Vec::from_iter(entries), SharedIndex::default());
        random.shuffle(&mut entries);
        std::thread::scope(|scope| {
            for part in entries.chunks(10_000) {
                scope.spawn(|| part.chunks(700).for_each(|batch| shared.insert_all(batch)));
            }
        });
        let first: HashMap<&str, &str> = rows.iter().rev().map(|(key, text)| (&**key, &**text)).collect();
        let (index, sought) = (shared.take(), Vec::from_iter((0..10 * BATCH_ROWS).map(key)));
        for batch in sought.as_chunks::<BATCH_ROWS>().0 {
            let (keys, mut found) = (batch.each_ref().map(String::as_str), [None; BATCH_ROWS]);
            index.find_all(&keys, &Mask::ALL, |row, hit| found[row] = hit.cell().text);
            assert_eq!(found, keys.map(|key| first.get(key).copied()));
        }
        assert!(index.find(b"").is_none() && KeyIndex::default().find(b"7").is_none());
    }

    #[test]
    fn keys_of_digits_are_told_apart_as_any_text_is() {
        let (held, others) =
            (["7", "007", "99999999", "123456789", "7a"], ["07", "8", "9999999", "12345678", "7.0", ""]);
        let shared = SharedIndex::default();
        shared.insert_all(&held.map(|key| Entry { key: key.as_bytes(), line: 0, cell: None }));
        let (index, all, mut found) = (shared.take(), [&held[..], &others].concat(), Mask::NONE);
        let keys = std::array::from_fn(|row| all[row % all.len()]);
        index.find_all(&keys, &Mask::ALL, |row, _| found.set(row, true));
        assert!(found.iter().eq((0..BATCH_ROWS).filter(|&row| held.contains(&keys[row]))));
        assert!(all.iter().all(|key| index.find(key.as_bytes()).is_some() == held.contains(key)));
    }
}
