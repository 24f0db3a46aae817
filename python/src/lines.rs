//! Collected lines on their way to Python: into file objects, into spools, and from there into lists.

use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::PyList;
use shardpath::{LineFormats, Output, OutputEvent, Verdict};
use shardpath_csv::Dialect;
use shardpath_csv::index::Index;
use shardpath_engine::lock;

use crate::streams::{FileObject, Spool};

/// The file objects for the collected, the unmatched, the accepted and the rejected lines, and their formats.
pub(crate) struct Streams(pub(crate) Mutex<[Option<BufWriter<FileObject>>; 4]>, pub(crate) LineFormats);

impl Streams {
    fn write(&self, first: usize, lines: [&[u8]; 2]) -> io::Result<()> {
        let mut writers = lock(&self.0);
        let mut pairs = writers[first..].iter_mut().zip(lines);
        pairs.try_for_each(|(writer, lines)| writer.as_mut().map_or(Ok(()), |writer| writer.write_all(lines)))
    }
}

impl Output for Streams {
    fn line_formats(&self) -> LineFormats {
        self.1
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::Lines { collected, unmatched, .. } => self.write(0, [collected, unmatched]),
            OutputEvent::Quarantine { accepted, rejected } => self.write(2, [accepted, rejected]),
            OutputEvent::Verdict { .. } => lock(&self.0).iter_mut().flatten().try_for_each(Write::flush),
            _ => Ok(()),
        }
    }
}

/// Where the collected or the unmatched lines of one result are: the fields of `_collection.Stretch`.
pub(crate) type Stretch = (String, bool, Spool, u64, u64, u8, u8, Option<Vec<String>>, bool);

/// A spool, and the bytes of it that have no verdict yet.
type Open = (Spool, Range<u64>);

/// Keeps the collected or the unmatched lines, or both, in spools.
pub(crate) struct Kept {
    /// By program and output.
    spools: Mutex<Vec<[Option<Open>; 2]>>,
    stretches: Mutex<Vec<Stretch>>,
}

impl Kept {
    pub(crate) fn new(units: usize, wanted: [bool; 2]) -> Self {
        let spools = (0..units).map(|_| wanted.map(|is_wanted| is_wanted.then(|| (Spool::new(), 0..0))));
        Self { spools: Mutex::new(spools.collect()), stretches: Mutex::default() }
    }

    pub(crate) fn take_stretches(&self) -> Vec<Stretch> {
        std::mem::take(&mut lock(&self.stretches))
    }
}

impl Kept {
    fn conclude(&self, unit: usize, verdict: &Verdict) -> io::Result<()> {
        let Dialect { delimiter, quote } = verdict.dialect;
        for (kept, is_unmatched) in lock(&self.spools)[unit].iter_mut().zip([false, true]) {
            if let Some((spool, open)) = kept {
                let (id, names, has_header) =
                    (verdict.id.clone(), verdict.line_headers.clone(), !verdict.headers.is_empty());
                let stretch =
                    (id, is_unmatched, spool.clone(), open.start, open.end, delimiter, quote, names, has_header);
                lock(&self.stretches).extend(verdict.ran.then_some(stretch));
                open.start = open.end;
            }
        }
        Ok(())
    }
}

impl Output for Kept {
    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::Lines { unit, collected, unmatched } => {
                for (kept, lines) in lock(&self.spools)[unit].iter_mut().zip([collected, unmatched]) {
                    if let Some((spool, open)) = kept {
                        spool.write_all(lines)?;
                        open.end += lines.len() as u64;
                    }
                }
                Ok(())
            }
            OutputEvent::Verdict { unit, verdict } => self.conclude(unit, verdict),
            OutputEvent::Refusal { .. } => {
                lock(&self.spools).iter_mut().flatten().flatten().for_each(|(_, open)| open.start = open.end);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// Appends a list of cells to `rows` for each record of `text`. Unless the text is `whole`, its last record may be cut
/// off, and is left. Gives how many bytes were taken.
#[pyfunction]
pub(crate) fn add_rows(rows: &Bound<PyList>, text: &[u8], delimiter: u8, quote: u8, whole: bool) -> PyResult<usize> {
    let mut index = Index::default();
    index.build(text, Dialect { delimiter, quote });
    let records = index.records().saturating_sub(usize::from(!whole));
    let taken = if records < index.records() { index.record_span(text, records).start } else { text.len() };
    let text = str::from_utf8(&text[..taken]).map_err(io::Error::other)?;
    for record in 0..records {
        rows.append(PyList::new(rows.py(), index.cells(text, record, quote))?)?;
    }
    Ok(taken)
}
