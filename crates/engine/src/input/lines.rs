//! What is dropped before the first record and after the last: skipped lines, a `sep=` line, a final Ctrl-Z.

use std::io::{self, ErrorKind, Read};

use shardpath_storage::{ByteStream, refusal};

use super::text::Text;

pub const CTRL_Z: u8 = 0x1a;

/// How much is searched at once for the end of a skipped line.
const SEARCH_SIZE: usize = 4 << 10;

/// More than the longest `sep=` line.
const SEP_LINE_SIZE: usize = 16;

/// What stood before line 0.
pub struct Preamble {
    pub lines: u64,
    /// What a `sep=` line names. A bad one matters only if no delimiter is given.
    pub delimiter: Option<io::Result<u8>>,
}

/// Drops `count` lines and then a `sep=` line. A `sep=` line at the very start counts even if it is among the dropped.
pub fn skip_preamble(text: &mut Text, count: u64) -> io::Result<Preamble> {
    let first = sep_line(text.peek(SEP_LINE_SIZE)?);
    let lines = skip(text, count)?;
    Ok(match sep_line(text.peek(SEP_LINE_SIZE)?) {
        None => Preamble { lines, delimiter: first },
        delimiter => Preamble { lines: lines + skip(text, 1)?, delimiter },
    })
}

/// Drops `count` lines without regard to quotes, and says how many there were.
pub fn skip(text: &mut Text, count: u64) -> io::Result<u64> {
    let mut skipped = 0;
    while skipped < count {
        let start = text.peek(SEARCH_SIZE)?;
        let (length, line_end) = match memchr::memchr2(b'\n', b'\r', start) {
            Some(at) => (at + 1, Some(start[at])),
            None if start.is_empty() => break,
            None => (start.len(), None),
        };
        text.consume(length);
        if line_end == Some(b'\r') {
            text.consume_prefix(b"\n")?;
        }
        skipped += u64::from(line_end.is_some());
    }
    Ok(skipped)
}

/// The delimiter that the first line names, if it is `sep=` and one character, bare or in quotes.
fn sep_line(start: &[u8]) -> Option<io::Result<u8>> {
    let line = str::from_utf8(start.split(|byte| matches!(byte, b'\n' | b'\r')).next()?).ok()?;
    let line = line.strip_prefix('"').and_then(|line| line.strip_suffix('"')).unwrap_or(line);
    let (_, named) = line.split_once('=').filter(|(key, _)| key.eq_ignore_ascii_case("sep"))?;
    let named: char = named.parse().ok()?;
    Some(if named.is_ascii() {
        Ok(named as u8)
    } else {
        Err(refusal(format!("its sep= line names {named:?}, but the delimiter must be an ASCII character")))
    })
}

/// Drops the Ctrl-Z with which old programs end a file.
pub fn drop_final_ctrl_z(text: &mut Text) -> io::Result<()> {
    let Some(whole) = text.whole() else {
        return text.cut_short(|stream| Box::new(WithoutFinalCtrlZ { stream, next: None }));
    };
    let last = whole.len().saturating_sub(1);
    if *whole.read(last..whole.len())? == [CTRL_Z] {
        text.truncate(last);
    }
    Ok(())
}

struct WithoutFinalCtrlZ {
    stream: ByteStream,
    /// The byte that showed a Ctrl-Z not to be the last.
    next: Option<u8>,
}

impl Read for WithoutFinalCtrlZ {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(first) = buffer.first_mut() else { return Ok(0) };
        let length = match self.next.take() {
            Some(byte) => {
                *first = byte;
                1
            }
            None => self.stream.read(buffer)?,
        };
        if buffer[..length].last() == Some(&CTRL_Z) {
            let mut next = [0];
            match self.stream.read_exact(&mut next) {
                Ok(()) => self.next = Some(next[0]),
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(length - 1),
                Err(error) => return Err(error),
            }
        }
        Ok(length)
    }
}
