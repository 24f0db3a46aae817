//! The whole text of an input at once.

use std::io::{self, Read};
use std::mem;

use shardpath_csv::Source;
use shardpath_csv::split::ReadError;
use shardpath_storage::{past_limit, refusal};

/// Reads a source of at most `limit` bytes. Afterwards it gives the same text again, or else `stand_in`.
pub(super) fn read(source: &mut Source, limit: usize, stand_in: Option<&[u8]>) -> io::Result<String> {
    let too_long =
        || past_limit(format!("the document is longer than {limit} bytes; --max-record-size raises this limit"));
    let mut bytes = Vec::new();
    match source {
        Source::File(text) if text.len() > limit => return Err(too_long()),
        Source::File(text) => {
            shardpath_memory::ask(text.len());
            bytes = vec![0; text.len()];
            text.clone().read_exact(&mut bytes)?;
        }
        Source::Memory(text) => bytes = mem::take(text),
        Source::Stream(stream) => _ = stream.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)?,
        Source::Batches(_) => {
            return Err(refusal("the rules read a whole document, and Parquet or a data frame is none"));
        }
    }
    if bytes.len() > limit {
        return Err(too_long());
    }
    if stand_in.is_some() || !matches!(source, Source::File(_)) {
        *source = Source::Memory(stand_in.unwrap_or(&bytes).into());
    }
    if let Err(error) = simdutf8::compat::from_utf8(&bytes) {
        let text_line = memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count() as u64 + 1;
        return Err(refusal(ReadError::InvalidUtf8 { text_line }.to_string()));
    }
    // SAFETY: they have just been found to be UTF-8.
    Ok(unsafe { String::from_utf8_unchecked(bytes) })
}
