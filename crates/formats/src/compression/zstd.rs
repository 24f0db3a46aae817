//! Reading zstd. Its frames stand alone, and the headers of their blocks show where they end, so several are decoded at
//! once. The layout is that of RFC 8878.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::iter;

use zstd::stream::raw::{DParameter, Decoder, InBuffer, Operation, OutBuffer};

use super::BoxedReader;
use crate::lanes::{Chunks, Lanes, Lead, Outlet, Piece, undecodable};

/// The size of a piece of compressed data, and of a chunk of what it unpacks to.
const PIECE_SIZE: usize = 256 << 10;
/// Enough for a lane to finish a usual frame before its turn.
const LEAD: Lead = Lead { pieces: 16, items: 64 };
/// More would only wait for the thread that cuts the text into shards.
const MAX_LANES: usize = 6;

/// That of `--long=31`, where addresses have 64 bits.
const MAX_WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };
/// Frames with a longer window are decoded in turn, so that only one such window is held.
const MAX_PARALLEL_WINDOW: u64 = 32 << 20;

/// Decodes the first piece on the caller's thread, which for a short file is all. Lanes take the rest, if there are any.
pub enum Frames {
    /// None if the lanes could not be started.
    InTurn(Option<InTurn>),
    InLanes(Chunks),
}

pub struct InTurn {
    pieces: Pieces,
    /// The current one, and how much of it has been decoded.
    piece: Vec<u8>,
    used: usize,
    decoder: Decoder<'static>,
    lanes: usize,
}

impl Frames {
    pub fn new(packed: BoxedReader, threads: usize) -> io::Result<Self> {
        let pieces = Pieces { packed: BufReader::new(packed), frame: None, failure: None };
        let lanes = threads.min(MAX_LANES);
        Ok(Self::InTurn(Some(InTurn { pieces, piece: Vec::new(), used: 0, decoder: decoder()?, lanes })))
    }
}

impl Read for Frames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let slot = match self {
                Self::InTurn(slot) => slot,
                Self::InLanes(chunks) => return chunks.read(buffer),
            };
            let own = slot.as_mut().ok_or_else(|| undecodable("zstd"))?;
            let step = own.decoder.run_on_buffers(&own.piece[own.used..], buffer)?;
            own.used += step.bytes_read;
            if step.bytes_written > 0 || buffer.is_empty() {
                return Ok(step.bytes_written);
            } else if own.used < own.piece.len() {
                continue;
            }
            let Some(next) = own.pieces.next().transpose()? else { return Ok(0) };
            if own.piece.is_empty() || own.lanes <= 1 {
                (own.piece, own.used) = (next.content, 0);
            } else if let Some(InTurn { pieces, decoder: first, lanes, .. }) = slot.take() {
                let decoders = iter::once(Ok(first)).chain(iter::repeat_with(decoder)).take(lanes);
                let workers = decoders.map(|decoder| decoder.map(worker)).collect::<io::Result<Vec<_>>>()?;
                *self =
                    Self::InLanes(Lanes::dealing("zstd", LEAD, iter::once(Ok(next)).chain(pieces), workers)?.into());
            }
        }
    }
}

fn decoder() -> io::Result<Decoder<'static>> {
    let mut decoder = Decoder::new()?;
    decoder.set_parameter(DParameter::WindowLogMax(MAX_WINDOW_LOG))?;
    Ok(decoder)
}

fn worker(mut decoder: Decoder<'static>) -> impl FnMut(Vec<u8>, &Outlet<Vec<u8>>) -> io::Result<()> {
    move |piece: Vec<u8>, outlet: &Outlet<Vec<u8>>| {
        let mut packed = InBuffer::around(&piece);
        loop {
            let mut chunk = Vec::with_capacity(PIECE_SIZE);
            decoder.run(&mut packed, &mut OutBuffer::around(&mut chunk))?;
            let is_drained = chunk.len() < chunk.capacity() && packed.pos() == piece.len();
            outlet.send(chunk)?;
            if is_drained {
                return Ok(());
            }
        }
    }
}

/// Compressed data, cut between blocks. A part is whole frames.
pub struct Pieces {
    packed: BufReader<BoxedReader>,
    /// That of the next block, unless a frame comes next.
    frame: Option<FrameHeader>,
    /// It waits for the piece before it.
    failure: Option<io::Error>,
}

#[derive(Clone, Copy)]
struct FrameHeader {
    window: u64,
    has_checksum: bool,
}

impl Iterator for Pieces {
    type Item = io::Result<Piece<Vec<u8>>>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(failure) = self.failure.take() {
            return Some(Err(failure));
        }
        let mut content = Vec::with_capacity(PIECE_SIZE * 3 / 2);
        let ends_part = self.fill(&mut content).map_err(|error| self.failure = Some(error)) == Ok(true);
        (!content.is_empty() || self.failure.is_some()).then_some(Ok(Piece { content, ends_part }))
    }
}

impl Pieces {
    /// Gives whether the piece ends a part.
    fn fill(&mut self, piece: &mut Vec<u8>) -> io::Result<bool> {
        let mut has_begun_frame = false;
        while piece.len() < PIECE_SIZE {
            let Some(frame) = self.frame else {
                if self.packed.fill_buf()?.is_empty() {
                    break;
                }
                (self.frame, has_begun_frame) = (self.copy_frame_header(piece)?, true);
                continue;
            };
            let header = self.copy_number(3, piece)?;
            let (is_last, is_one_byte_repeated) = (header & 1 == 1, header >> 1 & 3 == 1);
            self.copy(if is_one_byte_repeated { 1 } else { header >> 3 }, piece)?;
            if is_last {
                self.copy(if frame.has_checksum { 4 } else { 0 }, piece)?;
                self.frame = None;
                // Short frames share a part.
                let is_enough = !has_begun_frame || piece.len() >= PIECE_SIZE / 2;
                if is_enough && frame.window <= MAX_PARALLEL_WINDOW {
                    return Ok(!self.packed.fill_buf()?.is_empty());
                }
            }
        }
        Ok(false)
    }

    /// None for a skippable frame, which is dropped.
    fn copy_frame_header(&mut self, piece: &mut Vec<u8>) -> io::Result<Option<FrameHeader>> {
        match self.copy_number(4, &mut Vec::new())? {
            magic @ 0xFD2F_B528 => piece.extend(&magic.to_le_bytes()[..4]),
            0x184D_2A50..=0x184D_2A5F => {
                let length = self.copy_number(4, &mut Vec::new())?;
                let skipped = io::copy(&mut self.packed.by_ref().take(length), &mut io::sink())?;
                return if skipped < length { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(None) };
            }
            _ => return Err(io::Error::other("what follows a frame is no frame")),
        }
        let descriptor = self.copy_number(1, piece)? as usize;
        let is_one_segment = descriptor & 0x20 != 0;
        let mut window = u64::MAX;
        if !is_one_segment {
            let size = self.copy_number(1, piece)?;
            window = (8 + (size & 7)) << (7 + (size >> 3));
        }
        self.copy([0, 1, 2, 4][descriptor & 3], piece)?;
        if let length @ 1.. = [u64::from(is_one_segment), 2, 4, 8][descriptor >> 6] {
            window = window.min(self.copy_number(length, piece)?);
        }
        // The library allocates it, where nothing counts.
        shardpath_memory::ask_if_large(window.min(1 << MAX_WINDOW_LOG) as usize);
        Ok(Some(FrameHeader { window, has_checksum: descriptor & 4 != 0 }))
    }

    fn copy(&mut self, length: u64, piece: &mut Vec<u8>) -> io::Result<()> {
        let copied = self.packed.by_ref().take(length).read_to_end(piece)?;
        if (copied as u64) < length { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
    }

    /// Its lowest byte comes first.
    fn copy_number(&mut self, length: u64, piece: &mut Vec<u8>) -> io::Result<u64> {
        self.copy(length, piece)?;
        Ok(piece.iter().rev().take(length as usize).fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}
