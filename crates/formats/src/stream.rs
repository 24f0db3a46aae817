//! Text that is made on another thread and read in order.

use std::io::{self, Read};
use std::mem;

use crate::lanes::{Chunks, Lanes, Outlet};

/// Text is handed over in chunks of about this size.
pub const CHUNK_SIZE: usize = 256 << 10;

/// A table as CSV text. Its errors name the format and the cause. Dropping it stops the thread that makes it.
pub struct CsvStream(Chunks);

impl CsvStream {
    /// Starts a thread that may run `lead` chunks ahead.
    pub(crate) fn new(
        format: &'static str,
        lead: usize,
        produce: impl FnOnce(&mut LaneWriter) -> io::Result<()> + Send + 'static,
    ) -> io::Result<Self> {
        let mut lanes = Lanes::new(format);
        lanes.add(lead, |outlet| {
            let mut sink = LaneWriter { text: Vec::new(), outlet: outlet.clone() };
            produce(&mut sink).and_then(|()| sink.flush())
        })?;
        Ok(Self(lanes.into()))
    }
}

impl Read for CsvStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

/// Where a lane writes.
pub struct LaneWriter {
    /// What has not been handed over yet.
    pub text: Vec<u8>,
    outlet: Outlet<Vec<u8>>,
}

impl LaneWriter {
    /// Hands the text over if there is enough of it. Fails if the stream has been dropped.
    pub fn flush_if_full(&mut self) -> io::Result<()> {
        if self.text.len() >= CHUNK_SIZE { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        let capacity = self.text.len().min(CHUNK_SIZE) * 9 / 8;
        self.outlet.send(mem::replace(&mut self.text, Vec::with_capacity(capacity)))
    }
}
