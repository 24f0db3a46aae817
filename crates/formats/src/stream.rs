//! Text that is made on other threads and read in order.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::{mem, thread};

use crate::refusal;

/// Text is handed over in chunks of about this size.
pub const CHUNK_SIZE: usize = 256 << 10;

enum Handover {
    Text(Vec<u8>),
    EndOfPart,
    End(io::Result<()>),
}

/// A table as CSV text. Its errors name the format and the cause. Dropping it stops the threads that make it.
// The text comes in parts, which the lanes take turns to give.
pub struct CsvStream {
    format: &'static str,
    lanes: Vec<Receiver<Handover>>,
    turn: usize,
    chunk: Cursor<Vec<u8>>,
}

impl CsvStream {
    pub(crate) fn new(format: &'static str) -> Self {
        Self { format, lanes: Vec::new(), turn: 0, chunk: Cursor::default() }
    }

    /// Starts a thread that may run `lead` chunks ahead. The text ends when it is the turn of one that has returned.
    pub(crate) fn add_lane(
        &mut self,
        lead: usize,
        produce: impl FnOnce(&mut LaneWriter) -> io::Result<()> + Send + 'static,
    ) -> io::Result<()> {
        let (sender, receiver) = mpsc::sync_channel(lead);
        self.lanes.push(receiver);
        let run = move || {
            let mut sink = LaneWriter { text: Vec::new(), sender };
            let outcome = produce(&mut sink).and_then(|()| sink.flush());
            // If this fails, nobody is reading any more.
            let _ = sink.send(Handover::End(outcome));
        };
        thread::Builder::new().name(self.format.into()).spawn(shardpath_memory::charged(run)).map(drop)
    }
}

impl Read for CsvStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.position() == self.chunk.get_ref().len() as u64 {
            let Some(lane) = self.lanes.get(self.turn) else { return Ok(0) };
            match lane.recv() {
                Ok(Handover::Text(text)) => self.chunk = Cursor::new(text),
                Ok(Handover::EndOfPart) => self.turn = (self.turn + 1) % self.lanes.len(),
                Ok(Handover::End(outcome)) => {
                    outcome?;
                    self.lanes.clear();
                }
                // The decoder panicked, as it may on corrupt data.
                Err(mpsc::RecvError) => return Err(refusal(format!("the {} data could not be decoded", self.format))),
            }
        }
        self.chunk.read(buffer)
    }
}

/// Where a lane writes.
pub struct LaneWriter {
    /// What has not been handed over yet.
    pub text: Vec<u8>,
    sender: SyncSender<Handover>,
}

impl LaneWriter {
    /// Hands the text over if there is enough of it. Fails if the stream has been dropped.
    pub fn flush_if_full(&mut self) -> io::Result<()> {
        if self.text.len() >= CHUNK_SIZE { self.flush() } else { Ok(()) }
    }

    /// Passes the turn to the next lane.
    pub fn end_part(&mut self) -> io::Result<()> {
        self.flush()?;
        self.send(Handover::EndOfPart)
    }

    fn flush(&mut self) -> io::Result<()> {
        let capacity = self.text.len().min(CHUNK_SIZE) * 9 / 8;
        let text = mem::replace(&mut self.text, Vec::with_capacity(capacity));
        self.send(Handover::Text(text))
    }

    fn send(&self, message: Handover) -> io::Result<()> {
        self.sender.send(message).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}
