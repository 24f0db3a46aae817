//! Exact sets and maps of keys: the one hash table behind tallies, duplicate checks and lists of choices.

mod interner;
mod map;
mod set;

use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

pub use interner::Interner;
pub(crate) use interner::{Ticket, TicketBook};
pub(crate) use map::{Key, KeyMap};
pub(crate) use set::KeySet;

/// Seeded for each process, so that no file can be made to collide. Hashes never reach any output.
#[inline(always)]
pub(crate) fn hash(key: &[u8]) -> u32 {
    static SEEDED: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);
    let mut hasher = SEEDED.build_hasher();
    hasher.write(key);
    let wide = hasher.finish();
    (wide >> 32) as u32 ^ wide as u32
}

/// Compares bytes. Cells are mostly short, and a call to `memcmp` would cost more than the comparison.
#[inline(always)]
pub(crate) fn same(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk::<N>()) & (a.last_chunk::<N>() == b.last_chunk::<N>())
    }
    a.len() == b.len()
        && match a.len() {
            0 => true,
            1 => a[0] == b[0],
            2..4 => same_ends::<2>(a, b),
            4..8 => same_ends::<4>(a, b),
            8..=16 => same_ends::<8>(a, b),
            _ => a == b,
        }
}
