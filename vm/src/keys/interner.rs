//! Prepares keys in parallel, so that the ordered turn has little left to do.

use std::sync::{Arc, Mutex, PoisonError};

use super::set::pack;
use super::{KeySet, hash};

const BUCKETS: usize = 1 << 12;
/// Beyond this many, keys are too varied for ids to pay.
const MOST_IDS: usize = BUCKETS;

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

/// Two packed keys, each followed by its ticket or, while its place is free, by zero.
type Bucket = [[u64; 3]; 2];

/// One worker's cache of tickets. A hit is one load and no branch, and a key whose bucket is full gets no id.
#[derive(Debug, Default)]
pub(crate) struct TicketBook {
    /// None while constants are folded: no run has begun, so there are no ids to give.
    shared: Option<Interner>,
    buckets: Vec<Bucket>,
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
        let found = self.buckets.get(bucket_of(packed)).map_or(0, |bucket| {
            let [a, b] = bucket.map(|[low, high, ticket]| {
                std::hint::select_unpredictable((low ^ packed[0]) | (high ^ packed[1]) == 0, ticket, 0)
            });
            a | b
        });
        if found != 0 { Ticket(found.cast_signed()) } else { self.learn(key) }
    }

    #[cold]
    fn learn(&mut self, key: &[u8]) -> Ticket {
        let mut ticket = Ticket::without_id(key);
        let (Some(shared), Some(packed), ..MOST_IDS) = (&self.shared, pack(key), self.known) else { return ticket };
        if self.buckets.is_empty() {
            self.buckets = vec![Bucket::default(); BUCKETS];
        }
        if let Some(free) = self.buckets[bucket_of(packed)].iter_mut().find(|[.., ticket]| *ticket == 0) {
            let (number, _) = shared.0.lock().unwrap_or_else(PoisonError::into_inner).insert(ticket.hash(), key);
            ticket.0 |= (number as i64 + 1) << 32;
            *free = [packed[0], packed[1], ticket.0.cast_unsigned()];
            self.known += 1;
        }
        ticket
    }
}

/// It needs no seed: keys that are made to collide only lose the short cut.
#[inline(always)]
fn bucket_of([low, high]: [u64; 2]) -> usize {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    (low.wrapping_mul(ODD).rotate_left(29).wrapping_add(high).wrapping_mul(ODD) >> (64 - BUCKETS.ilog2())) as usize
}
