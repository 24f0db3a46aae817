//! The keys that a batch is about to look up, for a large table to fetch their memory ahead.
//!
//! That must be spread among the lookups. Of many prefetches in a row, the CPU drops most.

use super::Ticket;
use crate::{BATCH_ROWS, Mask};

const AHEAD: usize = 48;

/// The tickets of the next lookups, the soonest first.
pub(crate) type Ahead = [Ticket; AHEAD];

pub(crate) struct Upcoming {
    tickets: Vec<Ticket>,
    next: usize,
}

impl Upcoming {
    /// `fetch` is given what comes before the first lookup.
    pub(crate) fn new(all: &[i64; BATCH_ROWS], rows: &Mask, fetch: impl Fn(&Ahead)) -> Self {
        let mut tickets = vec![Ticket(0); rows.count() + 2 * AHEAD];
        let mut places = tickets[AHEAD..].iter_mut();
        rows.each(|row| places.next().into_iter().for_each(|place| *place = Ticket(all[row % BATCH_ROWS])));
        tickets.array_windows().take(AHEAD).for_each(fetch);
        Self { tickets, next: AHEAD }
    }

    /// Moves on by one lookup.
    #[inline(always)]
    pub(crate) fn step(&mut self) -> Option<&Ahead> {
        self.next += 1;
        self.tickets.get(self.next - 1..)?.first_chunk()
    }
}
