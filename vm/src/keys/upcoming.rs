//! The keys that a batch is about to look up, for a large table to fetch their memory ahead.
//!
//! That must be spread among the lookups. Of many prefetches in a row, the CPU drops most.

use super::KeyHandle;
use crate::{BATCH_ROWS, Mask};

const AHEAD: usize = 48;

/// The handles of the next lookups, the soonest first.
pub(crate) type Ahead = [KeyHandle; AHEAD];

pub(crate) struct Upcoming {
    handles: Vec<KeyHandle>,
    next: usize,
}

impl Upcoming {
    /// `fetch` is given what comes before the first lookup.
    pub(crate) fn new(all: &[i64; BATCH_ROWS], rows: &Mask, fetch: impl Fn(&Ahead)) -> Self {
        let mut handles = vec![KeyHandle(0); rows.count() + 2 * AHEAD];
        let mut places = handles[AHEAD..].iter_mut();
        rows.each(|row| places.next().into_iter().for_each(|place| *place = KeyHandle(all[row % BATCH_ROWS])));
        handles.array_windows().take(AHEAD).for_each(fetch);
        Self { handles, next: AHEAD }
    }

    /// Moves on by one lookup.
    #[inline(always)]
    pub(crate) fn step(&mut self) -> Option<&Ahead> {
        self.next += 1;
        self.handles.get(self.next - 1..)?.first_chunk()
    }
}
