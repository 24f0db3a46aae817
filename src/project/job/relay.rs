//! Hands the results of one pass to the outputs of the whole run.

use std::io;

use crate::{FilePart, Output, Piece, Step};

/// A pass numbers its own csvpaths from 0, and must not conclude any: a later pass may yet fail them all.
pub(super) struct Relay<'r> {
    pub(super) output: &'r dyn Output,
    /// For each unit of the pass, its place in the run.
    pub(super) members: &'r [usize],
    /// The data, as the archive will name it.
    pub(super) file: &'r str,
}

impl Output for Relay<'_> {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        self.output.prepare(&Piece { unit: self.members[piece.unit], file: self.file, ..*piece })
    }

    fn accompany(&self) {
        self.output.accompany();
    }

    fn write_lines(&self, unit: usize, collected: &[u8], unmatched: &[u8]) -> io::Result<()> {
        self.output.write_lines(self.members[unit], collected, unmatched)
    }

    fn pass_on(&self, lines: &[u8]) -> io::Result<()> {
        self.output.pass_on(lines)
    }

    fn write_file(&self, unit: usize, part: &FilePart) -> io::Result<()> {
        self.output.write_file(self.members[unit], part)
    }
}
