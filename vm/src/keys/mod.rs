//! Exact sets and maps of keys: the one hash table behind tallies, duplicate checks and lists of choices.

mod choices;
mod interner;
mod map;
mod numbering;
mod partitions;
mod set;
mod upcoming;

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::LazyLock;

use foldhash::fast::{FoldHasher, RandomState};

pub use choices::Choices;
pub use interner::Interner;
pub(crate) use interner::{IdSupply, KeyHandle, LocalInterner};
pub(crate) use map::{Key, KeyMap};
pub(crate) use numbering::{ByNumber, KeyNumber};
pub(crate) use partitions::{PARTITIONS, Partitions, find_among};
pub(crate) use shardpath_scalar::window::same;
pub(crate) use upcoming::{Ahead, Upcoming};

/// Seeded for each process, so that no file can be made to collide. Hashes never reach any output.
#[inline(always)]
fn hasher() -> FoldHasher<'static> {
    static SEEDED: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    SEEDED.build_hasher()
}

#[inline(always)]
pub(crate) fn hash(key: &[u8]) -> u32 {
    set::pack(key).map_or_else(|| hash_with(hasher(), key), |packed| hash_packed(&hasher(), packed))
}

/// A hash as an index below `size`, a power of two. Its lowest bit never counts.
#[inline(always)]
fn scaled(hash: u32, size: usize) -> usize {
    ((u64::from(hash) * size as u64) >> 32) as usize
}

#[inline(always)]
fn hash_packed(hasher: &FoldHasher, [low, high]: [u64; 2]) -> u32 {
    hash_with(hasher.clone(), u128::from(high) << 64 | u128::from(low))
}

#[inline(always)]
fn hash_with(mut hasher: FoldHasher, key: impl Hash) -> u32 {
    key.hash(&mut hasher);
    let wide = hasher.finish();
    (wide >> 32) as u32 ^ wide as u32
}
