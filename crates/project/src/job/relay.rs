//! Hands the results of one pass to the outputs of the whole run.

use std::io;

use shardpath_engine::{LineFormats, Output, OutputEvent, Piece, Step};

/// A pass numbers its own csvpaths from 0, and must not conclude any: a later pass may yet fail them all.
pub(super) struct PassRelay<'r> {
    pub(super) output: &'r dyn Output,
    /// For each unit of the pass, its place in the run.
    pub(super) members: &'r [usize],
    /// The data, as the archive will name it.
    pub(super) file: &'r str,
}

impl Output for PassRelay<'_> {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        self.output.prepare(&piece.renamed(self.members[piece.unit], self.file))
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        self.output.write(match event {
            OutputEvent::Lines { unit, collected, unmatched } => {
                OutputEvent::Lines { unit: self.members[unit], collected, unmatched }
            }
            OutputEvent::File { unit, part } => OutputEvent::File { unit: self.members[unit], part },
            OutputEvent::Quarantine { .. } | OutputEvent::PassedOn { .. } | OutputEvent::Refusal { .. } => event,
            OutputEvent::Verdict { .. } => return Ok(()),
        })
    }

    fn line_formats(&self) -> LineFormats {
        self.output.line_formats()
    }

    fn reads_values(&self) -> bool {
        self.output.reads_values()
    }
}
