//! A table that comes in batches of rows. What they hold is their owner's matter.

use std::any::Any;
use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::Arc;

/// Some neighbouring rows of a batch.
#[derive(Debug, Clone)]
pub struct BatchRows {
    /// The batch.
    pub batch: Arc<dyn Any + Send + Sync>,
    /// Their places in it.
    pub rows: Range<usize>,
    /// What each counts as against the shard size.
    pub weight: usize,
}

type Unread = Box<dyn Iterator<Item = io::Result<BatchRows>> + Send>;

/// The batches of a table, in order. The first are held, and any others can be read once.
#[derive(Default)]
pub struct Batches {
    /// None is empty.
    held: VecDeque<BatchRows>,
    held_rows: usize,
    unread: Option<Unread>,
}

impl Batches {
    /// The batches that are at hand, and then those that are still to come.
    pub fn new(held: impl IntoIterator<Item = BatchRows>, unread: Option<Unread>) -> Self {
        let held: VecDeque<_> = held.into_iter().filter(|batch| !batch.rows.is_empty()).collect();
        Self { held_rows: held.iter().map(|batch| batch.rows.len()).fold(0, usize::saturating_add), held, unread }
    }

    /// Holds at least so many rows, unless the table ends or fails before. Gives all that are held.
    pub fn hold(&mut self, rows: usize) -> &VecDeque<BatchRows> {
        while self.held_rows < rows {
            match self.unread.as_mut().and_then(Iterator::next) {
                Some(Ok(batch)) if batch.rows.is_empty() => {}
                Some(Ok(batch)) => {
                    self.held_rows += batch.rows.len();
                    self.held.push_back(batch);
                }
                ending => {
                    // The error is for whoever comes that far.
                    self.unread = ending.map(|error| Box::new(std::iter::once(error)) as _);
                    break;
                }
            }
        }
        &self.held
    }

    /// Holds all batches, so that they can be read again and again, and gives a copy that shares them.
    pub fn share(&mut self) -> io::Result<Self> {
        self.hold(usize::MAX);
        self.unread.take().into_iter().flatten().try_for_each(|ending| ending.map(drop))?;
        Ok(Self::new(self.held.clone(), None))
    }

    /// The same without so many of the last rows.
    #[must_use]
    pub fn without_last(mut self, count: usize) -> Self {
        let is_whole = self.unread.is_none();
        let mut kept = std::iter::from_fn(move || {
            // Whatever is not among the last rows so far is not among those of the table.
            self.hold(count.saturating_add(1));
            let Some(spare @ 1..) = self.held_rows.checked_sub(count) else { return self.take_error().map(Err) };
            self.take_first(spare).map(Ok)
        });
        if is_whole { Self::new(kept.by_ref().flatten(), None) } else { Self::new([], Some(Box::new(kept))) }
    }

    /// Has `first` come before all others.
    pub fn prepend(&mut self, first: BatchRows) {
        self.held_rows = self.held_rows.saturating_add(first.rows.len());
        self.held.push_front(first);
    }

    /// All batches. Those that are held stay here too.
    pub(crate) fn for_one_pass(&mut self) -> Self {
        Self::new(self.held.clone(), self.unread.take())
    }

    /// All batches, if none is still to come.
    pub(crate) fn whole(&self) -> Option<&VecDeque<BatchRows>> {
        self.unread.is_none().then_some(&self.held)
    }

    /// The first batch, which is read if need be.
    pub(crate) fn first(&mut self) -> Option<&BatchRows> {
        self.hold(1).front()
    }

    /// Takes at most so many rows off the first batch that is held.
    pub(crate) fn take_first(&mut self, rows: usize) -> Option<BatchRows> {
        let first = self.held.front_mut()?;
        self.held_rows = self.held_rows.saturating_sub(rows.min(first.rows.len()));
        if first.rows.len() <= rows {
            return self.held.pop_front();
        }
        first.rows.start += rows;
        Some(BatchRows { rows: first.rows.start - rows..first.rows.start, ..first.clone() })
    }

    /// The error that follows the batches, once none is left.
    pub(crate) fn take_error(&mut self) -> Option<io::Error> {
        self.unread.take()?.next()?.err()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_rows_are_dropped_wherever_batches_end() {
        let batches = || [0..3, 3..3, 3..4, 4..9].map(|rows| BatchRows { batch: Arc::new(()), rows, weight: 1 });
        for count in 0..12 {
            let lazy = Batches::new([], Some(Box::new(batches().into_iter().map(Ok))));
            for table in [Batches::new(batches(), None), lazy] {
                let rows = table.without_last(count).share().unwrap().held.into_iter().flat_map(|batch| batch.rows);
                assert!(rows.eq(0..9usize.saturating_sub(count)), "{count}");
            }
        }
    }
}
