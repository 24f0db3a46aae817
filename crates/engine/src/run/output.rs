//! Where the results of a run go.

use std::io;

use super::{FilePart, LineFormats, Piece, Verdict};

/// Writes out something that was prepared.
pub type Step<'o> = Box<dyn FnOnce() -> io::Result<()> + Send + 'o>;

/// Somewhere that results go.
///
/// Workers prepare pieces in parallel and in any order. The steps that they give, and the calls of
/// [`write`](Self::write), run one at a time, and those of one program in line order. Those of different programs
/// interleave in no fixed way.
///
/// Of several files, the steps and events come one file after another. Pieces of later files may be prepared
/// meanwhile, and a step may be dropped without being run, so [`prepare`](Self::prepare) must change nothing.
pub trait Output: Sync {
    /// Does the costly part of writing a piece, such as formatting it.
    fn prepare(&self, _piece: &Piece) -> Option<Step<'_>> {
        None
    }

    /// Takes all other results. An output that wraps another passes every event on, or says why not.
    fn write(&self, _event: OutputEvent) -> io::Result<()> {
        Ok(())
    }

    /// Whether [`prepare`](Self::prepare) reads the [`value`](super::Finding::value) of findings. If no output does,
    /// the run may spare looking them up.
    fn reads_values(&self) -> bool {
        true
    }

    /// The formats in which it wants lines. An output that wraps another passes this on.
    fn line_formats(&self) -> LineFormats {
        LineFormats::default()
    }
}

/// What a run gives besides its findings. A `unit` is a program's place in the rules file.
#[derive(Debug, Clone, Copy)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum OutputEvent<'a> {
    /// The next collected and unmatched lines of a program: as CSV, or the next bytes of their
    /// [formats](Output::line_formats).
    Lines { unit: usize, collected: &'a [u8], unmatched: &'a [u8] },
    /// The next accepted and rejected lines of all programs together, if the rules were compiled for a
    /// [quarantine](crate::CompileOptions::quarantine).
    Quarantine { accepted: &'a [u8], rejected: &'a [u8] },
    /// The next lines that a breadth-first group passes on, as CSV.
    PassedOn { lines: &'a [u8] },
    /// The next part of a file that a program makes.
    File { unit: usize, part: &'a FilePart },
    /// The end of a program's results for one input. It follows all steps, in the order of the rules file. If the
    /// program turns out not to have [run](Verdict::ran), its pieces are void. That never happens to the first.
    Verdict { unit: usize, verdict: &'a Verdict },
    /// The end of the results for one of several files, which could not be read. It takes the place of all verdicts.
    /// The steps for the lines before the fault may have run.
    Refusal { file: &'a str, reason: &'a str },
}

impl OutputEvent<'_> {
    /// Writes it to each of the outputs.
    pub fn send(self, outputs: &[&dyn Output]) -> io::Result<()> {
        outputs.iter().try_for_each(|output| output.write(self))
    }
}

/// Ends the results for one input.
pub fn conclude(verdicts: &[Verdict], outputs: &[&dyn Output]) -> io::Result<()> {
    verdicts.iter().enumerate().try_for_each(|(unit, verdict)| OutputEvent::Verdict { unit, verdict }.send(outputs))
}
