//! Prepares keys in parallel, so that the ordered turn has little left to do.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, PoisonError};

use super::{KeySet, hash};

/// Beyond this many, keys are too varied for ids to pay.
const MOST_IDS: usize = 1 << 12;

/// What is known of a key ahead of its lookup: its hash and, if it is among a run's first keys, a small id.
///
/// Ids depend on the timing of threads. They only ever choose a short cut.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ticket(pub(crate) i64);

impl Ticket {
    #[inline(always)]
    pub(crate) fn new(hash: u32, id: u32) -> Self {
        Self(i64::from(id) << 32 | i64::from(hash))
    }

    #[inline(always)]
    pub(crate) fn hash(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub(crate) fn id(self) -> Option<NonZeroU32> {
        NonZeroU32::new((self.0 >> 32) as u32)
    }
}

/// The ids of a run's keys. Every [`Scratch`](crate::Scratch) that serves one [`State`](crate::State) must share one.
#[derive(Debug, Clone, Default)]
pub struct Interner(Arc<Mutex<KeySet>>);

/// One worker's copy of the ids that it has met, which it reads without a lock.
#[derive(Debug, Default)]
pub(crate) struct TicketBook {
    /// None while constants are folded: no run has begun, so there are no ids to give.
    shared: Option<Interner>,
    keys: KeySet,
    ids: Vec<u32>,
}

impl TicketBook {
    pub(crate) fn new(shared: Interner) -> Self {
        Self { shared: Some(shared), ..Self::default() }
    }

    /// Whether keys like this one are too varied for a lookup to find many.
    pub(crate) fn has_given_up_on(&self, key: &[u8]) -> bool {
        self.ids.len() >= MOST_IDS && self.keys.find(hash(key), key).is_none()
    }

    #[inline(always)]
    pub(crate) fn ticket(&mut self, key: &[u8]) -> Ticket {
        let hash = hash(key);
        let id = match self.keys.find(hash, key) {
            Some(number) => self.ids[number],
            None if self.ids.len() < MOST_IDS => self.learn(hash, key),
            None => 0,
        };
        Ticket::new(hash, id)
    }

    #[cold]
    fn learn(&mut self, hash: u32, key: &[u8]) -> u32 {
        const LONGEST: usize = 256;
        let Some(shared) = self.shared.as_ref().filter(|_| key.len() <= LONGEST) else { return 0 };
        let id = shared.0.lock().unwrap_or_else(PoisonError::into_inner).insert(hash, key).0 as u32 + 1;
        self.keys.insert(hash, key);
        self.ids.push(id);
        id
    }
}
