//! Reading gzip: on one thread, or on many where that is faster.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::mem;

use rapidgzip_core::{Decoder, DecoderReader, ReadAt};
use sirocco::Format;
use sirocco::inflate::Reader;

use super::BUFFER_SIZE;
use crate::shared::SharedData;

/// A thread that starts in mid-stream lacks the text before it, and takes five times as long as one that has it.
const LEAST_THREADS: usize = 8;
/// In a shorter file, the library does not start in mid-stream.
const LEAST_SIZE: u64 = 16 << 20;

/// Whether so many threads read a file of this size faster than one does.
pub fn gains_from(threads: usize, size: u64) -> bool {
    threads >= LEAST_THREADS && size >= LEAST_SIZE
}

/// The members of gzip data, without the zeros that tapes and block devices pad them with.
pub struct Members(Reader<Box<dyn BufRead + Send>>);

impl Members {
    pub fn new(packed: impl Read + Send + 'static) -> Self {
        Self(Reader::new(Format::Gzip, Box::new(BufReader::with_capacity(BUFFER_SIZE, packed))))
    }
}

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.0.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let packed = self.0.get_mut();
            let rest = packed.fill_buf()?;
            match rest.iter().take_while(|&&byte| byte == 0).count() {
                0 if rest.is_empty() => return Ok(0),
                0 => self.0 = Reader::new(Format::Gzip, mem::replace(packed, Box::new(io::empty()))),
                zeros => packed.consume(zeros),
            }
        }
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
