//! Gzip, zstd and bzip2, in and out.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::mem;

use bzip2::write::BzEncoder;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;

use crate::refusal;

type BoxedReader = Box<dyn Read + Send>;

const BUFFER_SIZE: usize = 128 << 10;

/// A way of compressing a whole file.
#[derive(Debug, Clone, Copy)]
pub enum Compression {
    /// `.gz`
    Gzip,
    /// `.zst`
    Zstd,
    /// `.bz2`
    Bzip2,
}

impl Compression {
    /// How many bytes tell it.
    pub const SIGNATURE_SIZE: usize = 10;

    /// That of an output with this extension, in any letter case.
    pub fn of_extension(extension: &OsStr) -> Option<Self> {
        let all = [("gz", Self::Gzip), ("zst", Self::Zstd), ("bz2", Self::Bzip2)];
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
            _ => None,
        }
    }

    /// Compresses what is written to `out`.
    pub fn encoder<W: Write>(self, out: W) -> io::Result<Compressor<W>> {
        Ok(Compressor(match self {
            Self::Gzip => AnyEncoder::Gzip(GzEncoder::new(out, flate2::Compression::default())),
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                AnyEncoder::Zstd(encoder)
            }
            Self::Bzip2 => AnyEncoder::Bzip2(BzEncoder::new(out, bzip2::Compression::default())),
        }))
    }

    /// Reads what was compressed.
    pub fn decoder(self, packed: BoxedReader) -> io::Result<BoxedReader> {
        let packed = BufReader::with_capacity(BUFFER_SIZE, packed);
        let (format, decoder): (_, BoxedReader) = match self {
            Self::Gzip => ("gzip", Box::new(GzipMembers(GzDecoder::new(Box::new(packed))))),
            Self::Zstd => ("zstd", Box::new(zstd::Decoder::with_buffer(packed)?)),
            Self::Bzip2 => ("bzip2", Box::new(bzip2::bufread::MultiBzDecoder::new(packed))),
        };
        Ok(Box::new(Unpacked { format, decoder }))
    }
}

/// A writer that compresses.
pub struct Compressor<W: Write>(AnyEncoder<W>);

enum AnyEncoder<W: Write> {
    Gzip(GzEncoder<W>),
    Zstd(zstd::Encoder<'static, W>),
    Bzip2(BzEncoder<W>),
}

impl<W: Write> Compressor<W> {
    /// Ends the compressed stream.
    pub fn finish(self) -> io::Result<W> {
        match self.0 {
            AnyEncoder::Gzip(encoder) => encoder.finish(),
            AnyEncoder::Zstd(encoder) => encoder.finish(),
            AnyEncoder::Bzip2(encoder) => encoder.finish(),
        }
    }

    /// Takes the bytes to compress.
    pub fn writer(&mut self) -> &mut dyn Write {
        match &mut self.0 {
            AnyEncoder::Gzip(encoder) => encoder,
            AnyEncoder::Zstd(encoder) => encoder,
            AnyEncoder::Bzip2(encoder) => encoder,
        }
    }
}

/// The members of gzip data, without the zeros that tapes and block devices pad them with.
struct GzipMembers(GzDecoder<Box<dyn BufRead + Send>>);

impl Read for GzipMembers {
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
                0 => {
                    let packed = mem::replace(packed, Box::new(io::empty()));
                    self.0.reset(packed);
                }
                zeros => packed.consume(zeros),
            }
        }
    }
}

/// A decoder whose errors name its format.
struct Unpacked {
    format: &'static str,
    decoder: BoxedReader,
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
