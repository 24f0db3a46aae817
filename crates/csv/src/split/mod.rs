//! Divides a source into shards of whole records, for workers to take in parallel.
//!
//! Where a shard of a file starts depends on all the quotes before it. A worker guesses from the nearby ones,
//! and no guess is trusted: each is confirmed against the end of the shard before, and redone if it was wrong.

mod batches;
mod boundary;
mod error;
mod long_record;
mod lookahead;
mod shard;
mod slices;
mod stream;
mod stretch;
#[cfg(test)]
mod tests;
mod width;

use self::batches::BatchShards;
pub use self::boundary::{ScanOrigin, record_starts, whole_records};
pub use self::error::ReadError;
pub use self::long_record::{RecordEnd, RecordExtent};
pub use self::lookahead::Lookahead;
pub use self::shard::{Position, Shard};
pub use self::slices::LOOK_BACK;
use self::slices::Slices;
use self::stream::Stream;
pub use self::stretch::{LineTotals, Stretch};
pub use self::width::{delimiters_of_record, is_too_wide};
use crate::index::RecordContent;
use crate::{Dialect, Source, Stored};

/// Smaller shards pay more for their start, and larger ones leave the caches.
pub const DEFAULT_SHARD_SIZE: usize = 512 << 10;
/// The usual limit on the bytes of a record, without its line end.
pub const DEFAULT_RECORD_LIMIT: usize = 256 << 20;
/// The usual limit on the cells of a record.
pub const DEFAULT_COLUMN_LIMIT: usize = 100_000;
/// The highest limit on a record. With the largest shard before it, its offsets still fit in 32 bits.
pub const MAX_RECORD_LIMIT: usize = 2 << 30;
const MAX_SHARD_SIZE: usize = 1 << 30;

#[derive(Clone, Copy)]
struct SplitSettings {
    dialect: Dialect,
    shard_size: usize,
    record_limit: usize,
    column_limit: usize,
    threads: usize,
    lossy: bool,
    seeks_empty_rows: bool,
    /// Whether a long text after a quote that is never closed is left unread.
    cuts_unclosed: bool,
    /// If the source is a stretch of a text that goes on, what the rest holds.
    follows: Option<RecordContent>,
}

impl SplitSettings {
    fn new(dialect: Dialect, shard_size: usize, record_limit: usize, threads: usize) -> Self {
        Self {
            dialect,
            shard_size,
            record_limit,
            column_limit: usize::MAX,
            threads,
            lossy: false,
            seeks_empty_rows: false,
            cuts_unclosed: false,
            follows: None,
        }
    }
}

/// Hands out the shards of one source. An empty source has none.
pub struct Splitter<'s> {
    supply: Supply<'s>,
}

enum Supply<'s> {
    Slices(Slices<'s>),
    Stream(Stream),
    Batches(BatchShards),
}

/// Where the confirmed shards end.
#[derive(Debug, Default)]
pub struct SplitCursor {
    position: Position,
    has_failed: bool,
}

impl SplitCursor {
    /// What the confirmed shards hold. After the last one, these are the totals of the input.
    pub fn position(&self) -> Position {
        self.position
    }

    /// Notes that so many of the confirmed records count as blank, although they have characters.
    pub fn add_blanks(&mut self, count: usize) {
        self.position.non_blank -= count as u64;
    }
}

impl<'s> Splitter<'s> {
    /// Prepares `source` for `threads` workers. `shard_size` is kept between 1 byte and 1 GiB.
    ///
    /// A stream is taken out of `source` and read by a detached thread, so a blocked read never holds up a drop.
    pub fn new(
        source: &'s mut Source,
        dialect: Dialect,
        shard_size: usize,
        record_limit: usize,
        threads: usize,
    ) -> Result<Self, ReadError> {
        Self::cutting(source, dialect, shard_size, record_limit, threads, false)
    }

    /// As [`new`](Self::new). If it `cuts_unclosed`, a cell whose quote is never closed is empty where it would be long.
    pub fn cutting(
        source: &'s mut Source,
        dialect: Dialect,
        shard_size: usize,
        record_limit: usize,
        threads: usize,
        cuts_unclosed: bool,
    ) -> Result<Self, ReadError> {
        if record_limit > MAX_RECORD_LIMIT {
            return Err(ReadError::LimitTooLarge(record_limit));
        }
        let shard_size = shard_size.clamp(1, MAX_SHARD_SIZE);
        let settings =
            SplitSettings { cuts_unclosed, ..SplitSettings::new(dialect, shard_size, record_limit, threads) };
        let supply = match source {
            Source::File(text) => Supply::Slices(Slices::new(Stored::File(text), settings)?),
            Source::Memory(text) => Supply::Slices(Slices::new(Stored::Memory(text), settings)?),
            Source::Stream(stream) => {
                Supply::Stream(Stream::spawn(std::mem::replace(stream, Box::new(std::io::empty())), settings)?)
            }
            Source::Batches(batches) => Supply::Batches(BatchShards::new(batches.for_one_pass(), settings)),
        };
        Ok(Self { supply })
    }

    /// Whether to go on past bytes that are not UTF-8, with U+FFFD in their place. Each shard's index then lists the
    /// records that had any.
    pub fn set_lossy(&mut self, lossy: bool) {
        self.settings().lossy = lossy;
    }

    /// Whether each shard's index lists its empty rows, and positions count them.
    pub fn seek_empty_rows(&mut self, seeks: bool) {
        self.settings().seeks_empty_rows = seeks;
    }

    /// Makes a record of more cells than this a fault. There is no such limit at first.
    pub fn set_column_limit(&mut self, limit: usize) {
        self.settings().column_limit = limit;
    }

    /// Takes the source for this stretch of a text, and gives the cursor to start with.
    pub fn place(&mut self, stretch: &Stretch) -> SplitCursor {
        self.settings().follows = stretch.follows();
        SplitCursor { position: Position { byte: 0, ..stretch.start }, has_failed: false }
    }

    fn settings(&mut self) -> &mut SplitSettings {
        let (Supply::Slices(Slices { settings, .. })
        | Supply::Stream(Stream { settings, .. })
        | Supply::Batches(BatchShards { settings, .. })) = &mut self.supply;
        settings
    }

    /// How many shards there are, unless the source is a stream.
    pub fn shard_count(&self) -> Option<usize> {
        match &self.supply {
            Supply::Slices(slices) => Some(slices.shard_count()),
            Supply::Stream(_) => None,
            Supply::Batches(batches) => batches.shard_count,
        }
    }

    /// All of the text, unless the source is a stream or a frame.
    pub fn whole_text(&self) -> Option<Stored<'s>> {
        if let Supply::Slices(slices) = &self.supply { Some(slices.text) } else { None }
    }

    /// Refills `shard` with the next one, indexed and checked on a guessed start. Returns false when none is left.
    ///
    /// Workers call this in parallel. The shards are numbered from 0 without gaps.
    pub fn claim(&self, shard: &mut Shard<'s>) -> bool {
        match &self.supply {
            Supply::Slices(slices) => slices.claim(shard),
            Supply::Stream(stream) => stream.claim(shard),
            Supply::Batches(batches) => batches.claim(shard),
        }
    }

    /// Confirms the guess or redoes the shard, and sets its position. Call it once for each claimed shard, in the order
    /// of their numbers and with the same `cursor`.
    ///
    /// # Errors
    /// The input's first fault. `shard` then holds the records before the faulty one, so that what is done with them
    /// need not depend on the shard size. The splitter closes, and shards that were already claimed confirm as empty.
    pub fn confirm(&self, shard: &mut Shard<'s>, cursor: &mut SplitCursor) -> Result<(), ReadError> {
        if cursor.has_failed {
            shard.empty();
        } else if let Supply::Slices(slices) = &self.supply {
            slices.confirm(shard, cursor.position.byte as usize);
        }
        shard.position = cursor.position;
        cursor.position = shard.position_after();
        let Some(fault) = shard.ending.fault.take() else { return Ok(()) };
        cursor.has_failed = true;
        self.close();
        let (Supply::Slices(Slices { settings, .. })
        | Supply::Stream(Stream { settings, .. })
        | Supply::Batches(BatchShards { settings, .. })) = &self.supply;
        Err(fault.on_line(cursor.position.text_line + 1, settings))
    }

    /// Ends the input early: every claim from now on returns false, and so do those that wait for a stream.
    pub fn close(&self) {
        match &self.supply {
            Supply::Slices(slices) => slices.close(),
            Supply::Stream(stream) => stream.close(),
            Supply::Batches(batches) => batches.close(),
        }
    }
}
