//! Recognising and undoing gzip, zstd and bzip2.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::mem;

use flate2::bufread::GzDecoder;

use super::refusal;
use super::text::{Stream, Text};

/// A file can be made that unpacks to itself.
const MAX_LAYERS: usize = 3;

const SIGNATURE_SIZE: usize = 10;
const BUFFER_SIZE: usize = 128 << 10;

#[derive(Clone, Copy)]
enum Compression {
    Gzip,
    Zstd,
    Bzip2,
}

impl Compression {
    fn of(start: &[u8]) -> Option<Self> {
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

    fn decoder(self, packed: Stream) -> io::Result<Stream> {
        let packed = BufReader::with_capacity(BUFFER_SIZE, packed);
        let (format, decoder): (_, Stream) = match self {
            Self::Gzip => ("gzip", Box::new(GzipMembers(GzDecoder::new(Box::new(packed))))),
            Self::Zstd => ("zstd", Box::new(zstd::Decoder::with_buffer(packed)?)),
            Self::Bzip2 => ("bzip2", Box::new(bzip2::bufread::MultiBzDecoder::new(packed))),
        };
        Ok(Box::new(Unpacked { format, decoder }))
    }
}

/// Takes off every layer of compression, and says whether there was any.
pub fn unwrap(text: &mut Text) -> io::Result<bool> {
    let mut layers = 0;
    while let Some(compression) = Compression::of(text.peek(SIGNATURE_SIZE)?) {
        if layers == MAX_LAYERS {
            return Err(refusal(format!("it is compressed more than {MAX_LAYERS} times over")));
        }
        text.filter(|packed| compression.decoder(packed))?;
        layers += 1;
    }
    Ok(layers > 0)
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
    decoder: Stream,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|error| match error.kind() {
            kind if kind == ErrorKind::Interrupted || error.raw_os_error().is_some() => error,
            ErrorKind::UnexpectedEof => refusal(format!("the {} data is cut short", self.format)),
            _ => refusal(format!("the {} data is corrupt: {error}", self.format)),
        })
    }
}
