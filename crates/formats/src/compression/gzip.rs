//! Reading gzip: on one thread, or on many where that is faster.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use rapidgzip_core::{Decoder, DecoderReader, ReadAt};
use sirocco::{Format, inflate};

use super::{BUFFER_SIZE, BoxedReader};
use crate::shared::SharedData;

const WINDOW_SIZE: usize = 256 << 10;

/// A thread that starts in mid-stream lacks the text before it, and takes five times as long as one that has it.
const LEAST_THREADS: usize = 8;
/// In a shorter file, the library does not start in mid-stream.
const LEAST_SIZE: u64 = 16 << 20;

/// Whether so many threads read a file of this size faster than one does.
pub fn gains_from(threads: usize, size: u64) -> bool {
    threads >= LEAST_THREADS && size >= LEAST_SIZE
}

/// The members of gzip data, without the zeros that tapes and block devices pad them with.
pub struct Members {
    packed: BufReader<BoxedReader>,
    /// One serves all members, since a log may have a member for each line.
    decoder: Box<inflate::Decoder>,
    /// The latest text, and the part of it that has not been read.
    window: Vec<u8>,
    unread: Range<usize>,
    is_window_full: bool,
    has_member_ended: bool,
}

impl Members {
    pub fn new(packed: impl Read + Send + 'static) -> Self {
        Self {
            packed: BufReader::with_capacity(BUFFER_SIZE, Box::new(packed)),
            decoder: inflate::Decoder::new(Format::Gzip).into(),
            window: vec![0; WINDOW_SIZE],
            unread: 0..0,
            is_window_full: false,
            has_member_ended: false,
        }
    }
}

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            let packed = self.packed.fill_buf()?;
            if self.has_member_ended && packed.is_empty() {
                return Ok(0);
            } else if self.has_member_ended && packed[0] == 0 {
                let zeros = packed.iter().take_while(|&&byte| byte == 0).count();
                self.packed.consume(zeros);
                continue;
            } else if self.is_window_full {
                self.decoder.make_room(&mut self.window);
            }
            let window_start = self.window.as_ptr().addr();
            let step = self.decoder.decompress(packed, &mut self.window, packed.is_empty())?;
            let start = step.output.as_ptr().addr() - window_start;
            self.unread = start..start + step.output.len();
            (self.is_window_full, self.has_member_ended) = (step.full, step.done);
            self.packed.consume(step.consumed);
        }
        let length = (&self.window[self.unread.clone()]).read(buffer)?;
        self.unread.start += length;
        Ok(length)
    }
}

/// Members and blocks that many threads decode at once.
///
/// They refuse padding, and word errors in their own way. So where they give up, one thread reads on, and what becomes
/// of a file does not depend on their number.
pub enum Parallel {
    Running { decoder: Box<DecoderReader>, packed: SharedData, given: u64 },
    GivenUp(Members),
}

impl Parallel {
    pub fn new(packed: SharedData, threads: usize) -> io::Result<Self> {
        let decoder = Decoder::builder().decoder_threads(threads).build().map_err(io::Error::other)?;
        Ok(match decoder.reader(packed.clone()) {
            Ok(decoder) => Self::Running { decoder: decoder.into(), packed, given: 0 },
            Err(_) => Self::GivenUp(Members::new(packed)),
        })
    }
}

impl Read for Parallel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (decoder, packed, given) = match self {
            Self::Running { decoder, packed, given } => (decoder, packed, given),
            Self::GivenUp(members) => return members.read(buffer),
        };
        if let Ok(length) = decoder.read(buffer) {
            *given += length as u64;
            return Ok(length);
        }
        let mut members = Members::new(packed.clone());
        io::copy(&mut members.by_ref().take(*given), &mut io::sink())?;
        *self = Self::GivenUp(members);
        self.read(buffer)
    }
}

impl ReadAt for SharedData {
    fn len(&self) -> io::Result<u64> {
        self.clone().seek(SeekFrom::End(0))
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.at(offset).read(buffer)
    }
}
