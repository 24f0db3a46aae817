//! Work that is done on several threads, and taken in order.
//!
//! It comes in parts, which the lanes take turns to give. Each lane runs only so far ahead, so memory stays flat.

use std::io;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use crate::refusal;

enum Handover<T> {
    Item(T),
    EndOfPart,
    End(io::Result<()>),
}

/// The items of all lanes. Dropping it stops their threads.
pub struct Lanes<T> {
    format: &'static str,
    lanes: Vec<Receiver<Handover<T>>>,
    turn: usize,
}

/// Some of the input of lanes.
pub struct Piece<T> {
    pub content: T,
    /// Whether the next piece can be worked on without this one.
    pub ends_part: bool,
}

/// How many pieces may wait for a lane, and how many of its items may wait to be taken.
#[derive(Clone, Copy)]
pub struct Lead {
    pub pieces: usize,
    pub items: usize,
}

impl<T: Send + 'static> Lanes<T> {
    pub fn new(format: &'static str) -> Self {
        Self { format, lanes: Vec::new(), turn: 0 }
    }

    /// Has a thread deal the parts of an input out to one lane for each of the `workers`.
    pub fn dealing<I: Send + 'static>(
        format: &'static str,
        lead: Lead,
        mut pieces: impl Iterator<Item = io::Result<Piece<I>>> + Send + 'static,
        workers: impl IntoIterator<Item = impl FnMut(I, &Outlet<T>) -> io::Result<()> + Send + 'static>,
    ) -> io::Result<Self> {
        let (mut lanes, mut inlets) = (Self::new(format), Vec::new());
        for mut work in workers {
            let (inlet, dealt) = mpsc::sync_channel::<io::Result<Option<Piece<I>>>>(lead.pieces);
            inlets.push(inlet);
            lanes.add(lead.items, move |outlet| {
                while let Some(Piece { content, ends_part }) = dealt.recv().map_err(|_| undecodable(format))?? {
                    work(content, outlet)?;
                    if ends_part {
                        outlet.end_part()?;
                    }
                }
                Ok(())
            })?;
        }
        spawn(format, move || {
            let mut turn = 0;
            loop {
                let piece = pieces.next().transpose();
                let step = piece.as_ref().ok().and_then(Option::as_ref).map(|piece| usize::from(piece.ends_part));
                let (Ok(()), Some(step)) = (inlets[turn].send(piece), step) else { return };
                turn = (turn + step) % inlets.len();
            }
        })?;
        Ok(lanes)
    }

    /// Starts a thread that may run `lead` items ahead. All ends when it is the turn of one that has returned.
    pub fn add(
        &mut self,
        lead: usize,
        produce: impl FnOnce(&Outlet<T>) -> io::Result<()> + Send + 'static,
    ) -> io::Result<()> {
        let (sender, receiver) = mpsc::sync_channel(lead);
        self.lanes.push(receiver);
        spawn(self.format, move || {
            let outlet = Outlet(sender);
            let outcome = produce(&outlet);
            // If this fails, nobody is reading any more.
            let _ = outlet.hand_over(Handover::End(outcome));
        })
    }

    /// The next item, unless all have been taken.
    pub fn take(&mut self) -> io::Result<Option<T>> {
        while let Some(lane) = self.lanes.get(self.turn) {
            match lane.recv().map_err(|_| undecodable(self.format))? {
                Handover::Item(item) => return Ok(Some(item)),
                Handover::EndOfPart => self.turn = (self.turn + 1) % self.lanes.len(),
                Handover::End(outcome) => outcome.map(|()| self.lanes.clear())?,
            }
        }
        Ok(None)
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.into()).spawn(shardpath_memory::charged(work)).map(drop)
}

/// A decoder has panicked, as it may on corrupt data.
pub fn undecodable(format: &str) -> io::Error {
    refusal(format!("the {format} data could not be decoded"))
}

/// Where a lane hands its items over. That fails once nobody takes them.
#[derive(Clone)]
pub struct Outlet<T>(SyncSender<Handover<T>>);

impl<T> Outlet<T> {
    pub fn send(&self, item: T) -> io::Result<()> {
        self.hand_over(Handover::Item(item))
    }

    /// Passes the turn to the next lane.
    pub fn end_part(&self) -> io::Result<()> {
        self.hand_over(Handover::EndOfPart)
    }

    fn hand_over(&self, message: Handover<T>) -> io::Result<()> {
        self.0.send(message).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

/// Chunks of bytes as one stream.
pub struct Chunks {
    lanes: Lanes<Vec<u8>>,
    chunk: io::Cursor<Vec<u8>>,
}

impl From<Lanes<Vec<u8>>> for Chunks {
    fn from(lanes: Lanes<Vec<u8>>) -> Self {
        Self { lanes, chunk: io::Cursor::default() }
    }
}

impl io::Read for Chunks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.position() == self.chunk.get_ref().len() as u64 {
            let Some(chunk) = self.lanes.take()? else { return Ok(0) };
            self.chunk = io::Cursor::new(chunk);
        }
        self.chunk.read(buffer)
    }
}
