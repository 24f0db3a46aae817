//! The verdicts of a run, kept for its caller.

use std::sync::Mutex;
use std::{io, mem};

use shardpath_engine::{Output, OutputEvent, Verdict, lock};

/// Keeps every verdict, in order.
#[derive(Debug, Default)]
pub struct VerdictList(Mutex<Vec<Verdict>>);

impl VerdictList {
    /// Those that have come since the last call.
    pub fn take(&self) -> Vec<Verdict> {
        mem::take(&mut lock(&self.0))
    }
}

impl Output for VerdictList {
    fn write(&self, event: OutputEvent) -> io::Result<()> {
        if let OutputEvent::Verdict { verdict, .. } = event {
            lock(&self.0).push(verdict.clone());
        }
        Ok(())
    }

    fn reads_values(&self) -> bool {
        false
    }
}
