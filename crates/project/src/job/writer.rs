//! The output that streams each csvpath's results to its folder, and hashes them on the way.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::sync::Mutex;

use shardpath_compiler::csvpath::syntax::Modes;
use shardpath_engine::{Content, FilePart, Kind, Output, OutputEvent, Piece, Step, Verdict, conclude, lock, unlock};
use shardpath_report::Files;
use shardpath_storage::{Claims, StagedFile, WriteMode};

use super::errors::{ErrorFormatter, ErrorTime};
use crate::Location;
use crate::archive::printouts::{PrintoutBatch, Printouts};
use crate::archive::{DATA, ERRORS, UNMATCHED};
use crate::fingerprint::HashingWriter;
use crate::stored::StoredFile;

/// The stream that errors are printed to.
const DEFAULT_STREAM: &str = "default";

/// By file name.
pub(super) type Fingerprints = BTreeMap<String, String>;

type ResultFile = HashingWriter<BufWriter<Box<dyn StagedFile>>>;

/// The files of one result. Each is made when it is first written to.
pub(super) struct ResultFolder {
    pub(super) location: Location,
    open: BTreeMap<String, ResultFile>,
    pub(super) closed: Fingerprints,
}

impl ResultFolder {
    pub(super) fn file(&mut self, name: &str) -> io::Result<&mut ResultFile> {
        if !self.open.contains_key(name) {
            let file = self.location.join(name);
            let staged = file.stage(WriteMode::Unseen).map_err(|cause| file.unwritable(cause))?;
            self.open.insert(name.to_owned(), HashingWriter::new(BufWriter::new(staged)));
        }
        Ok(self.open.get_mut(name).expect("it is open"))
    }

    pub(super) fn append(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.file(name)?.write_all(bytes).map_err(|cause| self.location.join(name).unwritable(cause))
    }

    pub(super) fn close(&mut self) -> io::Result<()> {
        for (name, file) in std::mem::take(&mut self.open) {
            let closed =
                file.finish().and_then(|(fingerprint, file)| file.into_inner()?.commit().map(|()| fingerprint));
            let fingerprint = closed.map_err(|cause| self.location.join(&name).unwritable(cause))?;
            self.closed.insert(name, fingerprint);
        }
        Ok(())
    }
}

/// Writes the result of one csvpath.
pub(super) struct ResultWriter<'w> {
    modes: &'w Modes,
    wording: ErrorFormatter,
    /// Whether its collected lines are wanted.
    has_data: bool,
    tables: Files,
    written: Mutex<(ResultFolder, Printouts)>,
}

impl<'w> ResultWriter<'w> {
    pub(super) fn create(
        location: Location,
        modes: &'w Modes,
        wording: ErrorFormatter,
        has_data: bool,
    ) -> io::Result<Self> {
        location.create_folder().map_err(|cause| location.unwritable(cause))?;
        let tables = Files::new(&location, &[]);
        let folder = ResultFolder { location, open: BTreeMap::new(), closed: Fingerprints::new() };
        Ok(Self { modes, wording, has_data, tables, written: Mutex::new((folder, Printouts::default())) })
    }

    /// Ends the files that were streamed to.
    pub(super) fn finish(self, verdict: &Verdict) -> io::Result<ResultFolder> {
        self.tables.write(OutputEvent::Verdict { unit: 0, verdict })?;
        self.tables.commit(Vec::new())?;
        let (mut folder, printouts) = unlock(self.written);
        let has_errors = folder.open.contains_key(ERRORS);
        folder.append(ERRORS, if has_errors { b"\n]" } else { b"[]" })?;
        if self.has_data {
            folder.file(DATA)?;
        }
        printouts.write(self.modes.separate_printouts, |name, bytes| folder.append(name, bytes))?;
        folder.close().map(|()| folder)
    }
}

/// Writes the results of one pass.
pub(super) struct PassWriter<'w> {
    /// By unit of the pass.
    pub(super) results: Vec<ResultWriter<'w>>,
    /// Whether the run collects, and not just this pass for the next.
    pub(super) keeps_unmatched: bool,
}

impl PassWriter<'_> {
    fn write_file(&self, unit: usize, part: &FilePart) -> io::Result<()> {
        match part.content {
            Content::Table(_) => {
                // Outside a project, tables have a folder of their own.
                let path = part.path.rsplit('/').next().unwrap_or_default().to_owned();
                self.results[unit]
                    .tables
                    .write(OutputEvent::File { unit: 0, part: &FilePart { path, content: part.content.clone() } })
            }
            Content::Whole { .. } => Ok(()),
        }
    }
}

impl Output for PassWriter<'_> {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let ResultWriter { modes, wording, written, .. } = &self.results[piece.unit];
        let (mut errors, mut printed, mut line, clock) =
            (Vec::new(), PrintoutBatch::default(), String::new(), ErrorTime::now());
        for finding in piece.findings {
            if finding.kind == Kind::Printout {
                printed.push(finding.source, &piece.masked(finding.text));
                continue;
            }
            wording.print(finding, &clock, &mut line);
            if finding.kind == Kind::Error && finding.reported {
                wording.record(finding, &clock, &line, &mut errors);
            }
            // `no-default` spares the terminal, and not the record.
            if finding.shown || modes.no_default_printer && modes.on_error.print {
                printed.push(DEFAULT_STREAM, &line);
            }
        }
        Some(Box::new(move || {
            let (folder, printouts) = &mut *lock(written);
            if let [joint, ..] = &mut errors[..] {
                *joint = if folder.open.contains_key(ERRORS) { b',' } else { b'[' };
                folder.append(ERRORS, &errors)?;
            }
            printouts.add(&printed, &folder.location)
        }))
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::Lines { unit, collected, unmatched } => {
                let result = &self.results[unit];
                let (folder, _) = &mut *lock(&result.written);
                let files = [(DATA, collected, result.has_data), (UNMATCHED, unmatched, self.keeps_unmatched)];
                let mut due = files.into_iter().filter(|(_, lines, is_wanted)| *is_wanted && !lines.is_empty());
                due.try_for_each(|(name, lines, _)| folder.append(name, lines))
            }
            OutputEvent::File { unit, part } => self.write_file(unit, part),
            _ => Ok(()),
        }
    }
}

/// Writes what `jinja` renders, which goes where the rules say and is no part of the archive.
pub(super) struct TemplateOutput(Files);

impl TemplateOutput {
    pub(super) fn new(root: &Location, input: &Location) -> Self {
        let mut claims = Claims::default();
        claims.add_inputs([input]);
        Self(Files::with_claims(root, claims))
    }

    pub(super) fn commit(self, verdicts: &[Verdict]) -> io::Result<()> {
        conclude(verdicts, &[&self.0])?;
        self.0.commit(Vec::new())
    }
}

impl Output for TemplateOutput {
    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::File { unit, part } => {
                if matches!(part.content, Content::Whole { .. }) {
                    self.0.write(OutputEvent::File { unit, part })
                } else {
                    Ok(())
                }
            }
            _ => Ok(()),
        }
    }
}
