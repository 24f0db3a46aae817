//! The drafts that a task of a run on a cluster writes its results to.

use std::io::{self, BufWriter, Write};
use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use shardpath::ranges::Journal;
use shardpath::report::Collected;
use shardpath::{Error, Output, OutputFormat};
use shardpath_engine::lock;
use shardpath_report::EXAMPLES;
use shardpath_runner::cluster::{KeptDraft, TaskDraft};
use shardpath_storage::Location;

use crate::caller::Caller;
use crate::cluster_files::SharedPaths;
use crate::fsspec::{DaskLocation, reached_if_given};
use crate::settings::FormatName;
use crate::streams::CHUNK;

/// A smaller journal travels with its task's result.
pub(crate) const SMALL_JOURNAL: usize = 64 << 10;

/// A draft as Python gets it: its bytes, or the name of its file.
#[derive(IntoPyObject)]
pub(crate) enum DraftValue {
    Held(Vec<u8>),
    Stored(String),
}

/// What a task has written: its journal, and for each program its matched and its unmatched lines.
pub(crate) type TaskFiles = (DraftValue, Vec<[Option<DraftValue>; 2]>);

/// A draft that can be closed after its writer is gone. Clones share it.
#[derive(Clone)]
pub(crate) struct SharedDraft(Arc<Mutex<TaskDraft>>);

impl SharedDraft {
    pub(crate) fn new(folder: Option<&Location>, max_held: usize) -> Self {
        Self(Arc::new(TaskDraft::new(folder, max_held).into()))
    }

    /// Each write to a file may cost a switch of threads, or opening it.
    pub(crate) fn writer(&self) -> BufWriter<Self> {
        BufWriter::with_capacity(CHUNK, self.clone())
    }

    pub(crate) fn close(self) -> Result<DraftValue, Error> {
        let draft = std::mem::replace(&mut *lock(&self.0), TaskDraft::new(None, 0));
        Ok(match draft.close()? {
            KeptDraft::Held(bytes) => DraftValue::Held(bytes),
            KeptDraft::Stored(name) => DraftValue::Stored(name),
        })
    }
}

impl Write for SharedDraft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Where the tasks of a run keep their drafts.
pub(crate) struct DraftFolders {
    pub(crate) journals: Option<Location>,
    lines: [Option<Location>; 2],
    formats: [Option<OutputFormat>; 2],
    /// How many records of each problem the journals keep for a page.
    examples: usize,
}

impl DraftFolders {
    /// Those of a `Job` of `shardpath.dask`.
    pub(crate) fn of(job: &Bound<PyAny>, caller: &Caller) -> PyResult<Self> {
        let journals = reached_if_given(&job.getattr("journals")?.extract()?, caller)?;
        let [matched, unmatched]: [Option<DaskLocation>; 2] = job.getattr("lines")?.extract()?;
        let formats = job.getattr("formats")?.extract::<[FormatName; 2]>()?.map(|format| format.0);
        let lines = [reached_if_given(&matched, caller)?, reached_if_given(&unmatched, caller)?];
        Ok(Self { journals, lines, formats, examples: SharedPaths::of(job)?.reports.html.map_or(0, |_| EXAMPLES) })
    }

    /// Lends `work` outputs that write new drafts for so many programs. What it has written counts even if it fails.
    pub(crate) fn fill<T>(
        &self,
        programs: usize,
        work: impl FnOnce(&[&dyn Output]) -> T,
    ) -> Result<(T, TaskFiles), Error> {
        let journal =
            Journal::new(SharedDraft::new(self.journals.as_ref(), SMALL_JOURNAL).writer()).with_examples(self.examples);
        let writer =
            |folder: &Option<Location>| folder.is_some().then(|| SharedDraft::new(folder.as_ref(), 0).writer());
        let lines = Collected::new((0..programs).map(|_| self.lines.each_ref().map(writer)).collect())
            .with_formats(self.formats);
        let result = work(&[&journal, &lines]);

        let close = |writer: BufWriter<SharedDraft>| writer.into_inner().map_err(io::Error::from)?.close();
        let lines = lines.into_writers().into_iter().map(|pair| {
            let [matched, unmatched] = pair.map(|writer| writer.map(close).transpose());
            Ok([matched?, unmatched?])
        });
        Ok((result, (close(journal.into_writer())?, lines.collect::<Result<_, Error>>()?)))
    }
}
