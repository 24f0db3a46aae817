//! Prepares keys in parallel, so that the ordered turn has little left to do.

use std::sync::{Arc, Mutex, PoisonError};

use shardpath_scalar::window::BLOCK;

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

// No key is packed like these, since its length would be 255.
const TOO_LONG: [u64; 2] = [0, u64::MAX];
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

    /// Finds the tickets of the keys that stand at home, and gives a bit for each. Two short loops overlap more of
    /// their loads than one long one.
    #[inline(never)]
    pub(crate) fn at_home(&self, keys: &[&str; BLOCK], tickets: &mut [i64; BLOCK]) -> u64 {
        let Some(entries) = self.entries.first_chunk::<PLACES>() else { return 0 };
        let mut packed = [[0; 2]; BLOCK];
        for (packed, key) in packed.iter_mut().zip(keys) {
            *packed = pack(key.as_bytes()).unwrap_or(TOO_LONG);
        }
        let mut found = 0;
        for (&[low, high], ticket) in packed.iter().zip(tickets).rev() {
            let entry = &entries[home_of([low, high])];
            *ticket = entry.ticket.0;
            found = found * 2 + u64::from((entry.packed[0] ^ low) | (entry.packed[1] ^ high) == 0);
        }
        found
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
    let mixed = low.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(high.wrapping_mul(0xD6E8_FEB8_6659_FD93));
    (mixed >> (64 - PLACES.ilog2())) as usize
}
