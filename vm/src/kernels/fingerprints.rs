//! SHA-256 digests of cells, of lines and of the file.

use std::io::{self, BufRead};

use sha2::{Digest, Sha256};

use crate::keys::Key;
use crate::lift::{Rest, Verbatim};
use crate::line::EditedLine;
use crate::state::Private;
use crate::{Context, Effect, Kernel, Table, Value};

/// The digest of the lines so far, once there is one.
#[derive(Default)]
pub(crate) struct RunningDigest(Option<Sha256>);

impl Private for RunningDigest {}

/// The digest of the file, which a program that calls this must be given.
pub static FILE_DIGEST: Kernel = Kernel::by_hand("file_digest", Effect::Line, |call, out| {
    out.fill(call.rows, call.context.position.file_digest.map(|digest| hex(&digest, call.context)).into());
});

kernel! {
    /// The digest of the values' printed forms, one after the other.
    pub fn digest_of_values(context: &Context<'a>, parts: Rest<'_, 'a>) -> &'a str {
        digest_of_parts(parts.iter(), context)
    }

    /// The digest of the line's cells, one after the other.
    pub fn digest_of_line(line: EditedLine<'_, 'a>, context: &Context<'a>) -> &'a str {
        digest_of_parts(line.texts().map(Value::from), context)
    }

    /// The line, written as a stack is.
    pub fn line_as_stack(line: EditedLine<'_, 'a>, context: &Context<'a>) -> Verbatim<&'a str> {
        Verbatim(context.write(|out| Value::write_stack(line.cells(), out)))
    }

    /// Adds text to a running digest.
    pub fn feed_digest(text: &Value<'a>, running: &mut RunningDigest) -> () {
        running.0.get_or_insert_default().update(text.as_text().unwrap_or_default());
    }

    /// Ends a running digest and gives it, or None if none is running.
    pub fn finish_digest(context: &Context<'a>, running: &mut RunningDigest) -> Option<&'a str> {
        running.0.take().map(|hasher| hex(&hasher.finalize(), context))
    }

    /// Sets a field of the metadata to a digest, and names the algorithm beside it.
    pub fn record_digest(field: Key<'_>, digest: &Value<'a>, metadata: &mut Table) -> () {
        let recorded = metadata.entry(field);
        if recorded != digest {
            *recorded = digest.to_static();
            metadata.insert(&"hash_algorithm".into(), "sha256".into());
        }
    }
}

/// The digest of all that the reader has left.
///
/// # Errors
/// Those of the reader.
pub fn digest_of_reader(mut reader: impl BufRead) -> io::Result<[u8; 32]> {
    let mut hasher = Sha256::new();
    while let bytes @ [_, ..] = reader.fill_buf()? {
        hasher.update(bytes);
        let length = bytes.len();
        reader.consume(length);
    }
    Ok(hasher.finalize().into())
}

fn digest_of_parts<'a>(parts: impl Iterator<Item = Value<'a>>, context: &Context<'a>) -> &'a str {
    let mut hasher = Sha256::new();
    parts.for_each(|part| hasher.update(context.text_of(&part)));
    hex(&hasher.finalize(), context)
}

fn hex<'a>(digest: &[u8], context: &Context<'a>) -> &'a str {
    let digits = digest.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    context.write(|out| out.extend(digits.filter_map(|digit| char::from_digit(digit.into(), 16))))
}
