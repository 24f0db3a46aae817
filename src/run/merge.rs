//! Writes the shards' results in order.
//!
//! There is no thread for it. A worker that finishes a shard writes whatever is due, unless another is doing so, which
//! spares the switches to a further thread and mostly finds the bytes still in the cache.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::AcqRel};
use std::sync::{Mutex, PoisonError};

use crossbeam_channel::{Receiver, Sender, bounded};

use super::Step;

type Steps<'o> = Vec<Step<'o>>;

/// A shard's place in the queue.
pub(super) struct Place<'o>(Sender<Steps<'o>>);

pub(super) struct Merge<'o> {
    /// Bounded, so that workers cannot run far ahead of a slow shard or a slow output.
    queue: Sender<Receiver<Steps<'o>>>,
    /// None once the run is abandoned, which releases a worker who waits for room.
    front: Mutex<Option<Front<'o>>>,
    /// How many deliveries the writing worker has yet to look at.
    deliveries: AtomicUsize,
}

struct Front<'o> {
    queue: Receiver<Receiver<Steps<'o>>>,
    next: Option<Receiver<Steps<'o>>>,
}

impl<'o> Merge<'o> {
    pub(super) fn new(workers: usize) -> Self {
        let (queue, front) = bounded(workers * 4);
        Self { queue, front: Mutex::new(Some(Front { queue: front, next: None })), deliveries: 0.into() }
    }

    /// Queues a shard. Shards must do so in order.
    pub(super) fn reserve(&self) -> Option<Place<'o>> {
        let (place, steps) = bounded(1);
        self.queue.send(steps).ok().map(|()| Place(place))
    }

    /// Hands in a shard's steps, and runs all that are due unless another worker is at it.
    pub(super) fn deliver(&self, place: Place<'o>, steps: Steps<'o>) -> io::Result<()> {
        _ = place.0.send(steps);
        if self.deliveries.fetch_add(1, AcqRel) > 0 {
            return Ok(());
        }
        let mut seen = 1;
        while seen > 0 {
            if let Some(front) = &mut *self.front.lock().unwrap_or_else(PoisonError::into_inner) {
                front.run_due()?;
            }
            seen = self.deliveries.fetch_sub(seen, AcqRel) - seen;
        }
        Ok(())
    }

    pub(super) fn abandon(&self) {
        self.front.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}

impl Front<'_> {
    fn run_due(&mut self) -> io::Result<()> {
        loop {
            self.next = self.next.take().or_else(|| self.queue.try_recv().ok());
            let Some(steps) = self.next.as_ref().and_then(|next| next.try_recv().ok()) else { return Ok(()) };
            self.next = None;
            steps.into_iter().try_for_each(|step| step())?;
        }
    }
}
