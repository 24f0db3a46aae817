//! One table, as all workers add to it.
//!
//! Each worker adds up in a table of its own, which stays in its cache, and hands that on to the shared partitions when
//! it is full. If it has filled up with few repeats, the worker goes straight to the partitions for a while.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use shardpath_scalar::number::{Decimal, Scaled};
use thread_local::ThreadLocal;

use super::partial::Partial;
use crate::keys::{Key, KeyHandle, KeyMap, PARTITIONS, Partitions, hash};
use crate::{BATCH_ROWS, Mask, Value};

/// The most keys in a worker's own table.
const LOCAL_KEYS: usize = 1 << 16;
/// For how many rows a worker does without a table that was not worth filling.
const BYPASSED_ROWS: usize = 64 * LOCAL_KEYS;

#[derive(Debug, Default)]
pub(crate) struct SharedTable {
    locals: ThreadLocal<Mutex<Local>>,
    partitions: Partitions<Partial>,
    other_keys: Mutex<OtherKeys>,
}

/// The keys that are not text, by the lines that may have been their first. Of `1` and `1.0`, a table shows the earlier.
type OtherKeys = HashMap<u64, Value<'static>>;

/// All that has been added to a table.
pub(super) struct Additions {
    pub(super) partitions: [KeyMap<Partial>; PARTITIONS],
    pub(super) other_keys: OtherKeys,
}

/// A worker meets its lines in order, so a key's first line is the one that brings it here.
#[derive(Debug, Default)]
struct Local {
    partials: KeyMap<Partial>,
    /// How many rows have been added to them.
    rows: usize,
    rows_to_bypass: usize,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SharedTable {
    /// Adds the amount of each of the rows under its text. Row 0 is `first_line`.
    #[inline(always)]
    pub(crate) fn add_rows(
        &self,
        rows: &Mask,
        first_line: u64,
        (keys, handles): (&[&str; BATCH_ROWS], &[i64; BATCH_ROWS]),
        amount: impl Fn(usize) -> Scaled,
    ) {
        let (key, handle) = (|row: usize| keys[row % BATCH_ROWS], |row: usize| KeyHandle(handles[row % BATCH_ROWS]));
        let add = |row: usize, partial: &mut Partial| partial.add_short(first_line + row as u64, amount(row));
        let local = &mut *lock(self.locals.get_or_default());
        if local.rows_to_bypass > 0 {
            local.rows_to_bypass = local.rows_to_bypass.saturating_sub(rows.count());
            let (hash, bytes) = (|row| handle(row).hash(), |row| key(row).as_bytes());
            return self.partitions.update_all(rows, hash, bytes, |row, _, partial| add(row, partial));
        }
        let left = local.partials.update_known(rows, handles, |row, partial| partial.add_later(amount(row)));
        left.each(|row| {
            let place = local.partials.place_of_text(handle(row), key(row));
            add(row, &mut local.partials.values_mut()[place]);
        });
        self.count_rows(local, rows.count());
    }

    /// Adds any amount under any key.
    pub(crate) fn add(&self, line: u64, key: Key, amount: &Decimal) {
        let add = |partial: &mut Partial| {
            partial.add(line, amount);
            partial.first_line() == Some(line)
        };
        let local = &mut *lock(self.locals.get_or_default());
        let is_first = if local.rows_to_bypass > 0 {
            local.rows_to_bypass -= 1;
            key.with_bytes(|hash, bytes| self.partitions.update(hash, bytes, |_, partial| add(partial)))
        } else {
            let (place, _) = local.partials.place(key);
            let is_first = add(&mut local.partials.values_mut()[place]);
            self.count_rows(local, 1);
            is_first
        };
        if is_first && key.value.as_text().is_none() {
            lock(&self.other_keys).insert(line, key.value.to_static());
        }
    }

    fn count_rows(&self, local: &mut Local, rows: usize) {
        local.rows += rows;
        if local.partials.len() >= LOCAL_KEYS {
            local.rows_to_bypass = if local.rows < 3 * LOCAL_KEYS { BYPASSED_ROWS } else { 0 };
            self.flush(local);
        }
    }

    fn flush(&self, local: &mut Local) {
        let partials = std::mem::take(&mut local.partials);
        for (first, batch) in (0..).step_by(BATCH_ROWS).zip(partials.values().chunks(BATCH_ROWS)) {
            let (rows, key) = (Mask::below(batch.len()), |row| partials.bytes(first + row));
            self.partitions.update_all(&rows, |row| hash(key(row)), key, |row, _, shared| shared.merge(&batch[row]));
        }
        local.rows = 0;
    }

    pub(super) fn flush_own(&self) {
        self.locals.get().inspect(|local| self.flush(&mut lock(local)));
    }

    /// Empties it. Nobody may be adding.
    pub(super) fn take(&self) -> Additions {
        self.locals.iter().for_each(|local| self.flush(&mut lock(local)));
        Additions { partitions: self.partitions.take(), other_keys: std::mem::take(&mut lock(&self.other_keys)) }
    }
}
