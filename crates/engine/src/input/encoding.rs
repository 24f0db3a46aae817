//! Byte order marks, and text in other encodings than UTF-8.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::ops::Range;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use shardpath_documents::{declared_encoding, declaring_utf8};
use shardpath_scalar::text::encoding_named;
use shardpath_storage::{ByteStream, refusal};

use super::content::SAMPLE_SIZE;
use super::text::Text;

const BUFFER_SIZE: usize = 64 << 10;

pub fn by_name(name: &str) -> io::Result<&'static Encoding> {
    encoding_named(name)
        .ok_or_else(|| refusal(format!("--encoding {name:?} is not known; try utf-8, utf-16 or windows-1252")))
}

/// Drops a byte order mark, refuses binary data, and turns any other encoding into UTF-8.
pub fn decode(text: &mut Text, given: Option<&'static Encoding>) -> io::Result<()> {
    let sample = text.peek(SAMPLE_SIZE)?;
    if sample.starts_with(b"\xff\xfe\0\0") || sample.starts_with(b"\0\0\xfe\xff") {
        return Err(refusal("the text is in UTF-32, which cannot be read; save it as UTF-8"));
    }
    let (encoding, mark_length) = match (given, Encoding::for_bom(sample)) {
        (None, Some(marked)) => marked,
        (None, None) => {
            let declared = declared_encoding(sample).map_err(|error| refusal(format!("{error}; give --encoding")))?;
            (declared.unwrap_or(UTF_8), 0)
        }
        // `utf-16` is a label of the little-endian form, but means either.
        (Some(given), Some((marked, length))) if given == marked || (given, marked) == (UTF_16LE, UTF_16BE) => {
            (marked, length)
        }
        (Some(given), _) => (given, 0),
    };
    if is_binary(&sample[mark_length..], encoding) {
        return Err(refusal(
            "this is a binary file, not text, an xlsx workbook or Parquet (for UTF-16 without a byte order mark, give \
             --encoding)",
        ));
    }
    text.consume(mark_length);
    if encoding == UTF_8 {
        return Ok(());
    }
    text.filter(|encoded| Ok(Box::new(Decoded::new(encoded, encoding))))?;
    // Lines of XML that are collected must not claim their old encoding.
    let start = text.peek(SAMPLE_SIZE)?;
    let (length, Some(restated)) = (start.len(), declaring_utf8(start)) else { return Ok(()) };
    text.consume(length);
    text.filter(|rest| Ok(Box::new(Cursor::new(restated).chain(rest))))
}

/// Whether the start of some data holds both a NUL and bytes that are invalid in `encoding`.
pub fn is_binary(sample: &[u8], encoding: &'static Encoding) -> bool {
    if memchr::memchr(0, sample).is_none() {
        return false;
    }
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut decoded = String::with_capacity(decoder.max_utf8_buffer_length(sample.len()).unwrap_or_default());
    let (_, _, malformed) = decoder.decode_to_string(sample, &mut decoded, false);
    malformed && decoded.contains('\0')
}

/// A stream as UTF-8.
struct Decoded {
    encoded: BufReader<ByteStream>,
    decoder: Decoder,
    buffer: Box<[u8]>,
    /// The part of `buffer` that has not been read.
    ready: Range<usize>,
    /// Why the decoder stopped there; None at the end.
    stopped: Option<DecoderResult>,
    lines: LineCount,
}

impl Decoded {
    fn new(encoded: ByteStream, encoding: &'static Encoding) -> Self {
        Self {
            encoded: BufReader::with_capacity(BUFFER_SIZE, encoded),
            decoder: encoding.new_decoder_without_bom_handling(),
            buffer: vec![0; BUFFER_SIZE].into(),
            ready: 0..0,
            stopped: Some(DecoderResult::InputEmpty),
            lines: LineCount::default(),
        }
    }

    fn decode_more(&mut self) -> io::Result<()> {
        let encoded = self.encoded.fill_buf()?;
        let last = encoded.is_empty();
        let (result, read, written) = self.decoder.decode_to_utf8_without_replacement(encoded, &mut self.buffer, last);
        self.encoded.consume(read);
        self.ready = 0..written;
        self.lines.add(&self.buffer[..written]);
        self.stopped = Some(result).filter(|result| !(last && *result == DecoderResult::InputEmpty));
        Ok(())
    }
}

impl Read for Decoded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.is_empty() {
            match self.stopped {
                None => return Ok(0),
                Some(DecoderResult::Malformed(..)) => {
                    let (line, encoding) = (self.lines.ended + 1, self.decoder.encoding().name());
                    return Err(refusal(format!(
                        "line {line} is not valid {encoding}; name the file's encoding, as in --encoding windows-1252"
                    )));
                }
                Some(_) => self.decode_more()?,
            }
        }
        let length = (&self.buffer[self.ready.clone()]).read(buffer)?;
        self.ready.start += length;
        Ok(length)
    }
}

/// Counts line ends as an editor does, over text that comes in pieces.
#[derive(Default)]
struct LineCount {
    ended: u64,
    last: u8,
}

impl LineCount {
    fn add(&mut self, text: &[u8]) {
        let (Some(&first), Some(&last)) = (text.first(), text.last()) else { return };
        let ends_line = |(&before, &byte): (&u8, &u8)| u32::from((byte == b'\r') | (byte == b'\n') & (before != b'\r'));
        self.ended +=
            u64::from(ends_line((&self.last, &first)) + text.iter().zip(&text[1..]).map(ends_line).sum::<u32>());
        self.last = last;
    }
}
