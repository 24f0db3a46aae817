//! Cuts a table's rows into groups, which any worker may encode, and joins those in order.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use shardpath_scalar::typed::{Field, RowBatch, TypedCell, TypedColumn};

use super::refusal;

/// Batches of fewer rows are joined, as each has a cost of its own.
const FEW_ROWS: usize = 256;

/// A format whose files are a start, groups of rows that are encoded apart, and an end.
pub(super) trait GroupFormat: Copy + Send + Sync + 'static {
    /// What it is called after "as".
    const NAME: &str;
    /// A group ends with so many rows, or with the row that brings its cells to so many bytes.
    const GROUP_ROWS: usize;
    const GROUP_SIZE: usize;

    /// What is kept of a file until its end.
    type File: Send;
    type Encoded: Send;

    fn start(self, fields: &[Field], out: &mut Vec<u8>) -> io::Result<Self::File>;

    fn encode(self, group: &RowGroup) -> io::Result<Self::Encoded>;

    fn append(file: &mut Self::File, group: Self::Encoded, out: &mut Vec<u8>) -> io::Result<()>;

    fn end(file: Self::File, out: &mut Vec<u8>) -> io::Result<()>;
}

/// Some neighbouring rows of a table.
#[derive(Default)]
pub(super) struct RowGroup {
    /// How many rows come before it.
    pub(super) first_row: usize,
    pub(super) rows: usize,
    size: usize,
    /// There is at least one.
    pub(super) batches: Vec<RowBatch>,
}

impl RowGroup {
    /// Shows each row's cells, with how many rows of the table come before it.
    pub(super) fn each_row(
        &self,
        mut visit: impl FnMut(usize, &[(&Field, TypedCell)]) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut rows, mut cells) = (self.first_row.., Vec::new());
        for batch in &self.batches {
            let mut columns = Vec::from_iter(batch.columns.iter().map(TypedColumn::iter));
            for row in rows.by_ref().take(batch.rows()) {
                cells.clear();
                cells.extend(batch.fields.iter().zip(columns.iter_mut().filter_map(Iterator::next)));
                visit(row, &cells)?;
            }
        }
        Ok(())
    }

    fn push(&mut self, batch: RowBatch) {
        (self.rows, self.size) = (self.rows + batch.rows(), self.size + batch.size());
        match self.batches.last_mut().filter(|last| last.rows() < FEW_ROWS) {
            Some(last) => last.extend(&batch),
            None => self.batches.push(batch),
        }
    }

    /// How many of a batch's rows complete it, if any do.
    fn completed_by<F: GroupFormat>(&self, batch: &RowBatch) -> Option<usize> {
        let is_full = |rows, size| self.rows + rows >= F::GROUP_ROWS || self.size + size >= F::GROUP_SIZE;
        let (sizes, mut size) = (is_full(batch.rows(), batch.size()).then(|| batch.row_sizes())?, 0);
        (1..=sizes.len()).find(|&rows| {
            size += sizes[rows - 1];
            is_full(rows, size)
        })
    }
}

/// A [`Pipeline`] of any format.
pub(super) trait GroupedFile: Send + Sync {
    fn append(&self, batches: Vec<RowBatch>, out: &mut Vec<u8>) -> io::Result<()>;

    fn encode_waiting(&self);

    fn finish(&self, fields: Arc<[Field]>, out: &mut Vec<u8>) -> io::Result<()>;
}

/// A full group. Whoever encodes it holds its lock meanwhile.
struct Job<F: GroupFormat> {
    group: Option<RowGroup>,
    encoded: Option<io::Result<F::Encoded>>,
}

impl<F: GroupFormat> Job<F> {
    fn run(&mut self, format: F) {
        if let Some(group) = self.group.take() {
            self.encoded = Some(format.encode(&group));
        }
    }
}

type SharedJob<F> = Arc<Mutex<Job<F>>>;

pub(super) struct Pipeline<F: GroupFormat> {
    format: F,
    subject: String,
    /// With more jobs than this, the writing waits for the oldest.
    max_jobs: usize,
    /// The jobs that no worker has claimed.
    waiting: Mutex<VecDeque<SharedJob<F>>>,
    /// None before the first row.
    open: Mutex<Option<OpenFile<F>>>,
}

struct OpenFile<F: GroupFormat> {
    fields: Arc<[Field]>,
    file: F::File,
    /// In the order of their rows.
    jobs: VecDeque<SharedJob<F>>,
    next: RowGroup,
}

impl<F: GroupFormat> Pipeline<F> {
    pub(super) fn boxed(format: F, subject: String, workers: usize) -> Box<dyn GroupedFile> {
        Box::new(Self { format, subject, max_jobs: workers + 1, waiting: Mutex::default(), open: Mutex::default() })
    }

    fn start(&self, fields: &Arc<[Field]>, out: &mut Vec<u8>) -> io::Result<OpenFile<F>> {
        let file = self.format.start(fields, out)?;
        Ok(OpenFile { fields: fields.clone(), file, jobs: VecDeque::new(), next: RowGroup::default() })
    }

    fn add(&self, open: &mut Option<OpenFile<F>>, mut batch: RowBatch, out: &mut Vec<u8>) -> io::Result<()> {
        let open = match open {
            Some(open) => open,
            None => open.insert(self.start(&batch.fields, out)?),
        };
        if !Arc::ptr_eq(&open.fields, &batch.fields) && open.fields != batch.fields {
            let rows = open.next.first_row + open.next.rows;
            return Err(refusal(format!("the headers change after row {rows}, and a table has one set of columns")));
        }
        while let Some(rows) = open.next.completed_by::<F>(&batch) {
            open.next.push(batch.filter(|row| row < rows));
            batch = batch.filter(|row| row >= rows);
            self.end_group(open);
        }
        open.next.push(batch);
        Ok(())
    }

    fn end_group(&self, open: &mut OpenFile<F>) {
        let next = RowGroup { first_row: open.next.first_row + open.next.rows, ..RowGroup::default() };
        let job = Arc::new(Mutex::new(Job { group: Some(std::mem::replace(&mut open.next, next)), encoded: None }));
        open.jobs.push_back(job.clone());
        lock(&self.waiting).push_back(job);
    }

    /// Writes the first groups as far as they are encoded, and then more until only so many are `left`.
    fn write_due(&self, open: &mut OpenFile<F>, left: usize, out: &mut Vec<u8>) -> io::Result<()> {
        let is_done = |job: &SharedJob<F>| job.try_lock().is_ok_and(|job| job.encoded.is_some());
        while open.jobs.len() > left || open.jobs.front().is_some_and(is_done) {
            let job = open.jobs.pop_front().expect("there is one");
            let mut job = lock(&job);
            job.run(self.format);
            let encoded = job.encoded.take().unwrap_or_else(|| Err(io::Error::other("a worker has failed")))?;
            F::append(&mut open.file, encoded, out)?;
        }
        Ok(())
    }

    fn worded(&self, cause: io::Error) -> io::Error {
        io::Error::new(cause.kind(), format!("cannot write {} as {}: {cause}", self.subject, F::NAME))
    }
}

impl<F: GroupFormat> GroupedFile for Pipeline<F> {
    fn append(&self, batches: Vec<RowBatch>, out: &mut Vec<u8>) -> io::Result<()> {
        let open = &mut *lock(&self.open);
        let added =
            batches.into_iter().filter(|batch| batch.rows() > 0).try_for_each(|batch| self.add(open, batch, out));
        let written =
            added.and_then(|()| open.as_mut().map_or(Ok(()), |open| self.write_due(open, self.max_jobs, out)));
        written.map_err(|cause| self.worded(cause))
    }

    fn encode_waiting(&self) {
        let claim = || lock(&self.waiting).pop_front();
        std::iter::from_fn(claim).for_each(|job| lock(&job).run(self.format));
    }

    fn finish(&self, fields: Arc<[Field]>, out: &mut Vec<u8>) -> io::Result<()> {
        let open = lock(&self.open).take().map_or_else(|| self.start(&fields, out), Ok);
        let ended = open.and_then(|mut open| {
            if open.next.rows > 0 {
                self.end_group(&mut open);
            }
            self.write_due(&mut open, 0, out)?;
            F::end(open.file, out)
        });
        ended.map_err(|cause| self.worded(cause))
    }
}

/// A worker that unwinds ends the run, so what it leaves is never written.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
