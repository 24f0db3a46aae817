//! The collected and the unmatched lines.

use std::io::{self, Write};
use std::sync::Mutex;

use shardpath_engine::{LineFormats, Output, OutputEvent, OutputFormat, lock, unlock};

/// Writes each program's lines to writers of its own.
#[derive(Debug)]
pub struct Collected<W> {
    /// By program: where its collected lines go, and where its unmatched lines go.
    writers: Mutex<Vec<[Option<W>; 2]>>,
    formats: LineFormats,
}

impl<W> Collected<W> {
    /// Takes, for each program, the writers of its collected and of its unmatched lines.
    pub fn new(writers: Vec<[Option<W>; 2]>) -> Self {
        Self { writers: Mutex::new(writers), formats: LineFormats::default() }
    }

    /// Has the collected and the unmatched lines written in these formats, and not as the input has them.
    #[must_use]
    pub fn with_formats(self, [collected, unmatched]: [Option<OutputFormat>; 2]) -> Self {
        Self { formats: LineFormats { collected, unmatched, ..LineFormats::default() }, ..self }
    }

    /// Gives the writers back, but for those of programs that did not run after all.
    pub fn into_writers(self) -> Vec<[Option<W>; 2]> {
        unlock(self.writers)
    }
}

impl<W: Write + Send> Output for Collected<W> {
    fn reads_values(&self) -> bool {
        false
    }

    fn line_formats(&self) -> LineFormats {
        self.formats
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::Lines { unit, collected, unmatched } => {
                let mut writers = lock(&self.writers);
                let pairs = writers[unit].iter_mut().zip([collected, unmatched]);
                pairs
                    .filter_map(|(writer, lines)| Some((writer.as_mut()?, lines)))
                    .try_for_each(|(out, lines)| out.write_all(lines))
            }
            OutputEvent::Verdict { unit, verdict } => {
                let mut writers = lock(&self.writers);
                if !verdict.ran && writers.len() > 1 {
                    writers[unit] = [None, None];
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
