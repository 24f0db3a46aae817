//! Exact sets and maps of keys: the one hash table behind tallies, duplicate checks and lists of choices.

mod interner;
mod map;
mod set;

use std::hash::BuildHasher;
use std::sync::LazyLock;

pub use interner::Interner;
pub(crate) use interner::{Ticket, TicketBook};
pub(crate) use map::{Key, KeyMap};
pub(crate) use set::KeySet;
pub(crate) use shardpath_scalar::window::same;

/// Seeded for each process, so that no file can be made to collide. Hashes never reach any output.
#[inline(always)]
pub(crate) fn hash(key: &[u8]) -> u32 {
    static SEEDED: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);
    let wide = match set::pack(key) {
        Some([low, high]) => SEEDED.hash_one(u128::from(high) << 64 | u128::from(low)),
        None => SEEDED.hash_one(key),
    };
    (wide >> 32) as u32 ^ wide as u32
}
