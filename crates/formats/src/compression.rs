//! Gzip, zstd, bzip2 and xz, in and out.

mod gzip;
#[cfg(test)]
mod tests;
mod zstd;

use std::ffi::OsStr;
use std::io::{self, BufReader, ErrorKind, Read, Write};

use bzip2::bufread::MultiBzDecoder;
use bzip2::write::BzEncoder;
use flate2::write::GzEncoder;
use lzma_rust2::{XzOptions, XzReader, XzWriter};

use crate::shared::SharedData;
use crate::{Seekable, refusal};

pub type BoxedReader = Box<dyn Read + Send>;

pub const BUFFER_SIZE: usize = 128 << 10;

/// A way of compressing a whole file.
#[derive(Debug, Clone, Copy)]
pub enum Compression {
    /// `.gz`
    Gzip,
    /// `.zst`
    Zstd,
    /// `.bz2`
    Bzip2,
    /// `.xz`
    Xz,
}

impl Compression {
    /// How many bytes tell it.
    pub const SIGNATURE_SIZE: usize = 10;

    /// That of an output with this extension, in any letter case.
    pub fn of_extension(extension: &OsStr) -> Option<Self> {
        let all = [("gz", Self::Gzip), ("zst", Self::Zstd), ("bz2", Self::Bzip2), ("xz", Self::Xz)];
        all.into_iter().find_map(|(own, compression)| extension.eq_ignore_ascii_case(own).then_some(compression))
    }

    /// That of data which starts so.
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // A frame, or one of the skippable frames that parallel compressors begin with.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            // `BZh` could be text; the mark of a block, or of the end, must follow.
            [b'B', b'Z', b'h', b'1'..=b'9', mark @ ..] if mark == b"1AY&SY" || mark == b"\x17rE8P\x90" => {
                Some(Self::Bzip2)
            }
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            _ => None,
        }
    }

    /// Compresses what is written to `out`.
    pub fn encoder<W: Write>(self, out: W) -> io::Result<Compressor<W>> {
        Ok(Compressor(match self {
            Self::Gzip => AnyEncoder::Gzip(GzEncoder::new(out, flate2::Compression::default())),
            Self::Zstd => {
                let mut encoder = ::zstd::Encoder::new(out, ::zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                AnyEncoder::Zstd(encoder)
            }
            Self::Bzip2 => AnyEncoder::Bzip2(BzEncoder::new(out, bzip2::Compression::default())),
            Self::Xz => AnyEncoder::Xz(XzWriter::new(out, XzOptions::default())?.into()),
        }))
    }

    /// Reads what was compressed, on at most so many threads.
    pub fn decoder(self, packed: BoxedReader, threads: usize) -> io::Result<BoxedReader> {
        Ok(self.unpacked(self.bare_decoder(packed, threads)?))
    }

    /// As [`decoder`](Self::decoder), for a file of `size` bytes that can be read in any order.
    pub fn file_decoder(self, packed: Box<dyn Seekable>, size: u64, threads: usize) -> io::Result<BoxedReader> {
        match self {
            Self::Gzip if gzip::gains_from(threads, size) => {
                Ok(self.unpacked(Box::new(gzip::Parallel::new(SharedData::new(packed)?, threads)?)))
            }
            _ => self.decoder(packed, threads),
        }
    }

    /// Its errors do not name the format.
    pub(crate) fn bare_decoder(self, packed: BoxedReader, threads: usize) -> io::Result<BoxedReader> {
        let buffered = |packed| BufReader::with_capacity(BUFFER_SIZE, packed);
        Ok(match self {
            Self::Gzip => Box::new(gzip::Members::new(packed)),
            Self::Zstd => Box::new(zstd::Frames::new(packed, threads)?),
            Self::Bzip2 => Box::new(MultiBzDecoder::new(buffered(packed))),
            Self::Xz => Box::new(XzReader::new(buffered(packed), true)),
        })
    }

    fn unpacked(self, decoder: BoxedReader) -> BoxedReader {
        let format = match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
            Self::Bzip2 => "bzip2",
            Self::Xz => "xz",
        };
        Box::new(Unpacked { format, decoder })
    }
}

/// A writer that compresses.
pub struct Compressor<W: Write>(AnyEncoder<W>);

enum AnyEncoder<W: Write> {
    Gzip(GzEncoder<W>),
    Zstd(::zstd::Encoder<'static, W>),
    Bzip2(BzEncoder<W>),
    Xz(Box<XzWriter<W>>),
}

impl<W: Write> Compressor<W> {
    /// Ends the compressed stream.
    pub fn finish(self) -> io::Result<W> {
        match self.0 {
            AnyEncoder::Gzip(encoder) => encoder.finish(),
            AnyEncoder::Zstd(encoder) => encoder.finish(),
            AnyEncoder::Bzip2(encoder) => encoder.finish(),
            AnyEncoder::Xz(encoder) => encoder.finish(),
        }
    }

    /// Takes the bytes to compress.
    pub fn writer(&mut self) -> &mut dyn Write {
        match &mut self.0 {
            AnyEncoder::Gzip(encoder) => encoder,
            AnyEncoder::Zstd(encoder) => encoder,
            AnyEncoder::Bzip2(encoder) => encoder,
            AnyEncoder::Xz(encoder) => encoder,
        }
    }
}

/// A decoder whose errors name its format.
pub struct Unpacked {
    pub format: &'static str,
    pub decoder: BoxedReader,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|error| match error.kind() {
            ErrorKind::Interrupted | ErrorKind::ResourceBusy => error,
            _ if error.raw_os_error().is_some() => error,
            ErrorKind::UnexpectedEof => refusal(format!("the {} data is cut short", self.format)),
            _ => refusal(format!("the {} data is corrupt: {error}", self.format)),
        })
    }
}
