//! Taking off what data is packed in: compression, and zip archives.

use std::io::{self, Read};

use shardpath_formats::{Archive, Compression, past_unpack_limit};
use shardpath_storage::{ByteStream, refusal};

use super::archives;
use super::content::{Container, SAMPLE_SIZE};
use super::text::Text;

/// A file can be made that unpacks to itself.
const MAX_LAYERS: usize = 3;

/// What was found on the way in.
#[derive(Default)]
pub struct Unpacked<'m> {
    /// Whether there was any layer.
    pub compressed: bool,
    /// The name that the data has in its archive.
    pub member: Option<String>,
    /// What no archive has taken of the mark.
    pub sheet: Option<&'m str>,
}

/// Takes off every layer. The `mark` may name a file of an archive. What must be stored on the way has a `size_limit`.
pub fn unpack<'m>(text: &mut Text, mark: Option<&'m str>, size_limit: u64, threads: usize) -> io::Result<Unpacked<'m>> {
    let mut found = Unpacked { sheet: mark, ..Unpacked::default() };
    for _ in 0..=MAX_LAYERS {
        if let Some(compression) = Compression::of(text.peek(Compression::SIGNATURE_SIZE)?) {
            match text.file_size() {
                Some(size) => *text = unpacked(compression.file_decoder(text.reopen()?, size, threads)?),
                None => text.filter(|packed| compression.decoder(packed, threads))?,
            }
        } else if let Container::Zip = Container::of(text.peek(SAMPLE_SIZE)?) {
            if found.compressed {
                limit(text, size_limit)?;
            }
            let mut archive = Archive::open(text.reopen()?)?;
            if archive.is_package() {
                // It is stored by now.
                return Ok(Unpacked { compressed: false, ..found });
            }
            let (member, rest) = archives::choose(&archive, found.sheet)?;
            *text = unpacked(archive.read(&member)?);
            (found.member, found.sheet) = (Some(member), rest);
        } else {
            return Ok(found);
        }
        found.compressed = true;
    }
    Err(refusal(format!("it is compressed more than {MAX_LAYERS} times over")))
}

fn unpacked(stream: ByteStream) -> Text {
    let mut text = Text::stream(stream);
    text.offset = None;
    text
}

/// Makes the text fail past the limit on unpacked data.
pub fn limit(text: &mut Text, limit: u64) -> io::Result<()> {
    text.filter(|stream| Ok(Box::new(LimitedReader { stream, read: 0, limit })))
}

struct LimitedReader {
    stream: ByteStream,
    read: u64,
    limit: u64,
}

impl Read for LimitedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        self.read += length as u64;
        if self.read > self.limit { Err(past_unpack_limit(self.limit)) } else { Ok(length) }
    }
}
