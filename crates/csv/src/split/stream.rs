//! Shards of a stream. A thread reads it into recycled buffers and cuts them at exact record boundaries.

use std::borrow::Cow;
use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use crossbeam_channel::{Receiver, Sender, bounded, select_biased, unbounded};

use super::SplitSettings;
use super::boundary::whole_records;
use super::error::RecordFault;
use super::long_record::{LONG_RECORD, RecordEnd, RecordExtent};
use super::lookahead::Lookahead;
use super::shard::{Ending, Shard};
use crate::index::Probe;

struct StreamPiece {
    number: u64,
    bytes: Vec<u8>,
    ending: Ending,
}

pub(super) struct Stream {
    pieces: Receiver<StreamPiece>,
    spare_buffers: Sender<Vec<u8>>,
    /// Never sent on: dropping it wakes the workers that wait for a piece.
    open: Mutex<Option<Sender<()>>>,
    closed: Receiver<()>,
    pub settings: SplitSettings,
}

impl Stream {
    /// The thread is detached, because a read can block for ever. It ends when it has a piece that nobody can take.
    pub fn spawn(stream: Box<dyn Read + Send>, settings: SplitSettings) -> io::Result<Self> {
        let (filled, pieces) = bounded(settings.threads + 1);
        let (spare_buffers, spares) = unbounded();
        let (open, closed) = bounded(0);
        let cutter = Cutter { stream: Lookahead::new(stream), carried: Vec::new(), settings };
        std::thread::Builder::new()
            .name("reader".into())
            .spawn(shardpath_memory::charged(move || cutter.run(&spares, &filled)))?;
        Ok(Self { pieces, spare_buffers, open: Mutex::new(Some(open)), closed, settings })
    }

    pub fn close(&self) {
        self.open.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    pub fn claim(&self, shard: &mut Shard<'_>) -> bool {
        // A buffer that grew for a long record is freed.
        if let Cow::Owned(buffer) = shard.empty()
            && buffer.capacity() / 4 <= self.settings.shard_size
        {
            // This fails only when the reader needs no more.
            let _ = self.spare_buffers.send(buffer);
        }
        let piece = select_biased! {
            recv(self.closed) -> _ => None,
            recv(self.pieces) -> piece => piece.ok(),
        };
        let Some(StreamPiece { number, bytes, ending }) = piece else { return false };
        shard.number = number;
        let all = 0..bytes.len();
        shard.load(Cow::Owned(bytes), all, ending, &self.settings);
        true
    }
}

struct Cutter {
    stream: Lookahead,
    /// The start of the record that the last piece stopped before.
    carried: Vec<u8>,
    settings: SplitSettings,
}

impl Cutter {
    fn run(mut self, spares: &Receiver<Vec<u8>>, pieces: &Sender<StreamPiece>) {
        for number in 0.. {
            let mut bytes = spares.try_recv().unwrap_or_default();
            // If a decoder's panic just ended this thread, the workers would take it for the end of the input.
            let ending = catch_unwind(AssertUnwindSafe(|| self.cut(&mut bytes))).unwrap_or_else(|_| {
                bytes.clear();
                Err(RecordFault::Io(io::Error::other("the reader of the input failed")))
            });
            let ending = ending.unwrap_or_else(Ending::from);
            let is_empty_input = bytes.is_empty() && ending.fault.is_none();
            let is_last = ending.is_final || ending.fault.is_some();
            if is_empty_input || pieces.send(StreamPiece { number, bytes, ending }).is_err() || is_last {
                return;
            }
        }
    }

    /// Fills `bytes` with the next whole records, also when a fault follows them.
    fn cut(&mut self, bytes: &mut Vec<u8>) -> Result<Ending, RecordFault> {
        self.fill(bytes)?;
        let is_final = self.carried.is_empty() && self.stream.ends_before(|_| true).map_err(RecordFault::Io)?;
        let own = self.settings.dialect.content(bytes);
        let mut probe = Probe::new(self.settings.dialect, own);
        let ends = !probe.read(&self.carried)
            && self.stream.ends_before(|piece| probe.read(piece)).map_err(RecordFault::Io)?;
        Ok(Ending { contents: (own, if ends { probe.finish(&[]) } else { own }), is_final, fault: None })
    }

    fn fill(&mut self, bytes: &mut Vec<u8>) -> Result<(), RecordFault> {
        let SplitSettings { dialect, shard_size, record_limit, .. } = self.settings;
        // The longest record allowed, its line end, and the byte after a CR.
        let longest = record_limit + 2;
        bytes.clear();
        bytes.extend_from_slice(&std::mem::take(&mut self.carried));
        let mut wanted = shard_size;
        loop {
            let read = (&mut self.stream).take(wanted as u64).read_to_end(bytes);
            if read.as_ref().is_ok_and(|&len| len < wanted) && bytes.len() <= LONG_RECORD {
                return Ok(());
            }
            let whole = whole_records(bytes, dialect);
            if whole > 0 || read.is_err() {
                self.carried = bytes[whole..].to_vec();
                bytes.truncate(whole);
                return read.map(drop).map_err(RecordFault::Io);
            }
            if bytes.len() >= longest {
                bytes.clear();
                return Err(RecordFault::RecordTooLong);
            }
            if bytes.len() > LONG_RECORD {
                return self.finish_long_record(bytes).inspect_err(|_| bytes.clear());
            }
            // Doubling keeps the searches of a long record linear.
            wanted = bytes.len().min(longest - bytes.len());
        }
    }

    /// Reads the rest of the record that `bytes` start, once it is known how much of it is to be kept.
    fn finish_long_record(&mut self, bytes: &mut Vec<u8>) -> Result<(), RecordFault> {
        let mut end = RecordEnd::new(self.settings.dialect, self.settings.record_limit);
        end.read(bytes);
        self.stream.show(|piece| end.read(piece)).map_err(RecordFault::Io)?;
        let (kept, length) = match end.finish(self.settings.cuts_unclosed) {
            RecordExtent::Whole(length) => (length, length),
            RecordExtent::Unclosed { kept, length } => (kept, length),
            RecordExtent::TooLong => return Err(RecordFault::RecordTooLong),
        };
        let (mut rest, wanted) =
            ((&mut self.stream).take((length - bytes.len()) as u64), kept.saturating_sub(bytes.len()));
        shardpath_memory::ask(wanted);
        bytes.reserve_exact(wanted);
        rest.by_ref().take(wanted as u64).read_to_end(bytes).map_err(RecordFault::Io)?;
        bytes.truncate(kept);
        io::copy(&mut rest, &mut io::sink()).map(drop).map_err(RecordFault::Io)
    }
}
