//! Gives each distinct key a number, in parallel, so that a check for duplicates has next to nothing left for its turn.
//!
//! Numbers depend on the timing of threads. They only ever tell keys apart.

use super::{Partitions, hash};
use crate::state::Private;
use crate::{BATCH_ROWS, Mask};

/// The keys that one check has met.
#[derive(Debug, Default)]
pub(crate) struct Numbering(Partitions<()>);

impl Numbering {
    pub(crate) fn number(&self, hash: u32, key: &[u8]) -> i64 {
        self.0.update(hash, key, |number, ()| number as i64)
    }

    /// Writes the number of each of the rows' keys.
    pub(crate) fn number_all(&self, keys: &[&str; BATCH_ROWS], rows: &Mask, numbers: &mut [i64; BATCH_ROWS]) {
        let key = |row: usize| keys[row % BATCH_ROWS].as_bytes();
        self.0.update_all(rows, |row| hash(key(row)), key, |row, number, ()| numbers[row] = number as i64);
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
