//! Prepares keys in parallel, so that the ordered turn has little left to do.

use std::sync::{Arc, Mutex, PoisonError};

use super::set::pack;
use super::{KeySet, hash};

const PLACES: usize = 1 << 14;
/// Beyond this many, keys are too varied for ids to pay.
const MOST_IDS: usize = PLACES / 4;

/// What is known of a key ahead of its lookup: its hash and, if it is among a run's first short keys, a small id.
///
/// Ids depend on the timing of threads. They only ever choose a short cut.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ticket(pub(crate) i64);

impl Ticket {
    #[inline(always)]
    pub(crate) fn without_id(key: &[u8]) -> Self {
        Self(hash(key).into())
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

/// The ids of a run's keys. Every [`Scratch`](crate::Scratch) that serves one [`State`](crate::State) must share one.
#[derive(Debug, Clone, Default)]
pub struct Interner(Arc<Mutex<KeySet>>);

#[derive(Debug, Clone, Copy)]
#[repr(align(32))]
struct Entry {
    packed: [u64; 2],
    ticket: Ticket,
}

/// No key is packed like this, since its length would be 255.
const FREE: Entry = Entry { packed: [u64::MAX; 2], ticket: Ticket(0) };

/// One worker's cache of tickets. A key stands at its home or beside it, and gets no id if both places are taken.
#[derive(Debug, Default)]
pub(crate) struct TicketBook {
    /// None while constants are folded: no run has begun, so there are no ids to give.
    shared: Option<Interner>,
    entries: Vec<Entry>,
    known: usize,
}

impl TicketBook {
    pub(crate) fn new(shared: Interner) -> Self {
        Self { shared: Some(shared), ..Self::default() }
    }

    /// Whether keys like this one are too varied for the book to have many.
    pub(crate) fn has_given_up_on(&mut self, key: &[u8]) -> bool {
        self.known >= MOST_IDS && self.ticket(key).id() == 0
    }

    #[inline(always)]
    pub(crate) fn ticket(&mut self, key: &[u8]) -> Ticket {
        let Some(packed) = pack(key) else { return Ticket::without_id(key) };
        match self.entries.get(home_of(packed)) {
            Some(entry) if entry.packed == packed => entry.ticket,
            _ => self.away_from_home(key),
        }
    }

    #[cold]
    fn away_from_home(&mut self, key: &[u8]) -> Ticket {
        let mut ticket = Ticket::without_id(key);
        let (Some(shared), Some(packed)) = (&self.shared, pack(key)) else { return ticket };
        self.entries.resize(PLACES, FREE);
        for place in [home_of(packed), home_of(packed) ^ 1] {
            let entry = &mut self.entries[place];
            if entry.packed == FREE.packed && self.known < MOST_IDS {
                let (number, _) = shared.0.lock().unwrap_or_else(PoisonError::into_inner).insert(ticket.hash(), key);
                ticket.0 |= (number as i64 + 1) << 32;
                *entry = Entry { packed, ticket };
                self.known += 1;
            }
            if entry.packed == packed {
                return entry.ticket;
            }
        }
        ticket
    }
}

/// It needs no seed: keys that are made to collide only lose the short cut.
#[inline(always)]
fn home_of([low, high]: [u64; 2]) -> usize {
    let product = u128::from(low ^ 0x9E37_79B9_7F4A_7C15) * u128::from(high ^ 0xD6E8_FEB8_6659_FD93);
    ((product as u64 ^ (product >> 64) as u64).wrapping_mul(0x2545_F491) >> (64 - PLACES.ilog2())) as usize
}
