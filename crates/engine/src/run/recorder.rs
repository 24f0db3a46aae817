//! Holds back the results of a file that runs ahead of its turn.

use std::io;
use std::sync::{Mutex, PoisonError};

use super::part::count_errors;
use super::{Content, Finding, LineFormats, Output, OutputEvent, Piece, Step};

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

    /// Keeps the step that sends an event, of which `data` is a copy.
    fn keep_event<T: Send + 'o>(
        &self,
        size: usize,
        data: T,
        event: impl Fn(&T) -> OutputEvent + Send + 'o,
    ) -> io::Result<()> {
        let outputs = self.outputs;
        self.keep([Box::new(move || event(&data).send(outputs)) as Step], size, 0)
    }
}

impl<'o> Output for Recorder<'o> {
    fn reads_values(&self) -> bool {
        self.outputs.iter().any(|output| output.reads_values())
    }

    fn line_formats(&self) -> LineFormats {
        LineFormats::of(self.outputs)
    }

    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let steps: Vec<Step<'o>> = self.outputs.iter().filter_map(|output| output.prepare(piece)).collect();
        let size_of = |finding: &Finding| FINDING_SIZE + finding.text.len() + finding.value.map_or(0, str::len);
        let size = if steps.is_empty() { 0 } else { piece.findings.iter().map(size_of).sum() };
        let errors = count_errors(piece.findings);
        Some(Box::new(move || self.keep(steps, size, errors)))
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        let copy = |texts: [&[u8]; 2]| (texts[0].len() + texts[1].len(), texts.map(<[u8]>::to_vec));
        match event {
            OutputEvent::Lines { unit, collected, unmatched } => {
                let (size, lines) = copy([collected, unmatched]);
                self.keep_event(size, lines, move |[collected, unmatched]| OutputEvent::Lines {
                    unit,
                    collected,
                    unmatched,
                })
            }
            OutputEvent::Quarantine { accepted, rejected } => {
                let (size, lines) = copy([accepted, rejected]);
                self.keep_event(size, lines, |[accepted, rejected]| OutputEvent::Quarantine { accepted, rejected })
            }
            OutputEvent::PassedOn { lines } => {
                self.keep_event(lines.len(), lines.to_vec(), |lines| OutputEvent::PassedOn { lines })
            }
            OutputEvent::File { unit, part } => {
                let size = match &part.content {
                    Content::Whole { text, .. } => text.len(),
                    Content::Table(bytes) => bytes.len(),
                };
                self.keep_event(FINDING_SIZE + size, part.clone(), move |part| OutputEvent::File { unit, part })
            }
            // How a file ends is told in its turn, from what its run returns.
            OutputEvent::Verdict { .. } | OutputEvent::Refusal { .. } => Ok(()),
        }
    }
}
