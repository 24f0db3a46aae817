//! The collected and the unmatched lines.

use std::io::{self, Write};
use std::sync::Mutex;

use super::{lock, unlock};
use crate::{Output, Verdict};

/// Writes each program's lines to writers of its own.
#[derive(Debug)]
pub struct Collected<W> {
    /// By program: where its collected lines go, and where its unmatched lines go.
    writers: Mutex<Vec<[Option<W>; 2]>>,
}

impl<W> Collected<W> {
    /// Takes, for each program, the writers of its collected and of its unmatched lines.
    pub fn new(writers: Vec<[Option<W>; 2]>) -> Self {
        Self { writers: Mutex::new(writers) }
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

    fn write_lines(&self, unit: usize, collected: &[u8], unmatched: &[u8]) -> io::Result<()> {
        let mut writers = lock(&self.writers);
        let pairs = writers[unit].iter_mut().zip([collected, unmatched]);
        pairs
            .filter_map(|(writer, lines)| Some((writer.as_mut()?, lines)))
            .try_for_each(|(out, lines)| out.write_all(lines))
    }

    fn conclude(&self, unit: usize, verdict: &Verdict) -> io::Result<()> {
        let mut writers = lock(&self.writers);
        if !verdict.ran && writers.len() > 1 {
            writers[unit] = [None, None];
        }
        Ok(())
    }
}
