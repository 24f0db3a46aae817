//! Holds back the results of a file that runs ahead of its turn.

use std::io;
use std::sync::{Mutex, PoisonError};

use super::part::count_errors;
use super::{Content, FilePart, Finding, Output, Piece, Step};

/// The most bytes that are held for one file. One that gives more is run again when its turn comes.
pub(super) const MAX_HELD: usize = 8 << 20;
/// About what an output makes of a finding, beyond its texts.
const FINDING_SIZE: usize = 256;

/// An output that has other outputs prepare their steps, and keeps them.
pub(super) struct Recorder<'o> {
    outputs: &'o [&'o dyn Output],
    recording: Mutex<Recording<'o>>,
}

#[derive(Default)]
pub(super) struct Recording<'o> {
    pub(super) steps: Vec<Step<'o>>,
    /// About how many bytes they hold.
    pub(super) size: usize,
    pub(super) errors: u64,
}

impl<'o> Recorder<'o> {
    pub(super) fn new(outputs: &'o [&'o dyn Output]) -> Self {
        Self { outputs, recording: Mutex::default() }
    }

    pub(super) fn finish(self) -> Recording<'o> {
        self.recording.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep(&self, steps: impl IntoIterator<Item = Step<'o>>, size: usize, errors: u64) -> io::Result<()> {
        let mut recording = self.recording.lock().unwrap_or_else(PoisonError::into_inner);
        recording.steps.extend(steps);
        recording.size += size;
        recording.errors += errors;
        if recording.size > MAX_HELD { Err(io::ErrorKind::OutOfMemory.into()) } else { Ok(()) }
    }

    fn keep_call(&self, size: usize, call: impl Fn(&dyn Output) -> io::Result<()> + Send + 'o) -> io::Result<()> {
        let outputs = self.outputs;
        self.keep([Box::new(move || outputs.iter().try_for_each(|&output| call(output))) as Step], size, 0)
    }
}

impl<'o> Output for Recorder<'o> {
    fn reads_values(&self) -> bool {
        self.outputs.iter().any(|output| output.reads_values())
    }

    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let steps: Vec<Step<'o>> = self.outputs.iter().filter_map(|output| output.prepare(piece)).collect();
        let size_of = |finding: &Finding| FINDING_SIZE + finding.text.len() + finding.value.map_or(0, str::len);
        let size = if steps.is_empty() { 0 } else { piece.findings.iter().map(size_of).sum() };
        let errors = count_errors(piece.findings);
        Some(Box::new(move || self.keep(steps, size, errors)))
    }

    fn write_lines(&self, unit: usize, collected: &[u8], unmatched: &[u8]) -> io::Result<()> {
        let (collected, unmatched) = (collected.to_vec(), unmatched.to_vec());
        self.keep_call(collected.len() + unmatched.len(), move |output| {
            output.write_lines(unit, &collected, &unmatched)
        })
    }

    fn write_quarantine(&self, accepted: &[u8], rejected: &[u8]) -> io::Result<()> {
        let (accepted, rejected) = (accepted.to_vec(), rejected.to_vec());
        self.keep_call(accepted.len() + rejected.len(), move |output| output.write_quarantine(&accepted, &rejected))
    }

    fn write_file(&self, unit: usize, part: &FilePart) -> io::Result<()> {
        let (Content::Whole { text, .. } | Content::Rows { cells: text, .. }) = &part.content;
        let copy = part.clone();
        self.keep_call(FINDING_SIZE + text.len(), move |output| output.write_file(unit, &copy))
    }
}
