//! Errors and printouts, kept for outputs that are elsewhere or come later.

use std::collections::HashMap;
use std::io::{BufRead, Read, Write};
use std::sync::{Mutex, PoisonError};

use super::wire::{damaged, decode, encode};
use crate::run::results::SentRecord;
use crate::{Error, Finding, Kind, Output, Piece, Step};

/// The errors of a piece are much alike, so even this level shrinks them many times.
const FASTEST: i32 = 1;

/// Writes the pieces of a run, for [`replay`] to read. Each is compressed, and has its length before it.
#[derive(Debug)]
pub struct Journal<W> {
    out: Mutex<W>,
    examples: usize,
}

impl<W> Journal<W> {
    /// A journal that goes to `out`.
    pub fn new(out: W) -> Self {
        Self { out: Mutex::new(out), examples: 0 }
    }

    /// Keeps the records too of the first so many findings that each rule has in a piece, for a page to show.
    #[must_use]
    pub fn with_examples(self, examples: usize) -> Self {
        Self { examples, ..self }
    }

    /// Gives the writer back.
    pub fn into_writer(self) -> W {
        self.out.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<W: Write + Send> Output for Journal<W> {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let (mut counts, mut records) = (HashMap::new(), Vec::new());
        for finding in piece.findings.iter().filter(|it| self.examples > 0 && it.reported && it.kind != Kind::Printout)
        {
            let count = counts.entry((finding.kind, finding.source, finding.header, finding.gist)).or_insert(0);
            *count += 1;
            records.extend((*count <= self.examples).then(|| piece.record_to_send(finding)));
        }
        let entry = encode(&(piece.unit, piece.file, piece.findings, records));
        let entry = zstd::bulk::compress(&entry, FASTEST);
        Some(Box::new(move || {
            let entry = entry?;
            let mut out = self.out.lock().unwrap_or_else(PoisonError::into_inner);
            out.write_all(&(entry.len() as u64).to_le_bytes())?;
            out.write_all(&entry)
        }))
    }
}

/// Gives a journal's pieces to the outputs, for those units that `counts`.
pub fn replay(mut journal: impl BufRead, counts: &[bool], outputs: &[&dyn Output]) -> Result<(), Error> {
    let mut entry = Vec::new();
    while !journal.fill_buf()?.is_empty() {
        let mut length = [0; size_of::<u64>()];
        journal.read_exact(&mut length).map_err(damaged)?;
        entry.clear();
        zstd::stream::copy_decode(journal.by_ref().take(u64::from_le_bytes(length)), &mut entry).map_err(damaged)?;
        let (unit, file, findings, records): (usize, &str, Vec<Finding>, Vec<SentRecord>) = decode(&entry)?;
        if counts.get(unit) == Some(&true) {
            let piece = Piece { unit, file, findings: &findings, cells: None, records: &records };
            outputs.iter().filter_map(|output| output.prepare(&piece)).try_for_each(|step| step())?;
        }
    }
    Ok(())
}
