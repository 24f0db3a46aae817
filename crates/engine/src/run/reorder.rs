//! Writes the shards' results in order.
//!
//! There is no thread for it. A worker that finishes a shard writes whatever is due, unless another is doing so, which
//! spares the switches to a further thread and mostly finds the bytes still in the cache.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::AcqRel};
use std::sync::{Mutex, PoisonError};

use crossbeam_channel::{Receiver, Sender, TryRecvError, bounded, select_biased};

use super::Step;

type Steps<'o> = Vec<Step<'o>>;

/// A shard's place in the queue. It holds the steps of one piece of the shard.
pub(super) struct Reservation<'o>(Sender<Steps<'o>>);

pub(super) struct ReorderBuffer<'o> {
    /// Bounded, so that workers cannot run far ahead of a slow shard or a slow output.
    queue: Sender<Receiver<Steps<'o>>>,
    /// None once the run is abandoned, which releases a worker who waits for room.
    front: Mutex<Option<Front<'o>>>,
    /// How many deliveries the writing worker has yet to look at.
    deliveries: AtomicUsize,
    /// It is disconnected once the run is abandoned.
    abandoned: Receiver<()>,
}

struct Front<'o> {
    queue: Receiver<Receiver<Steps<'o>>>,
    next: Option<Receiver<Steps<'o>>>,
    _running: Sender<()>,
}

impl<'o> ReorderBuffer<'o> {
    pub(super) fn new(workers: usize) -> Self {
        let (queue, front) = bounded(workers * 4);
        let (_running, abandoned) = bounded(0);
        let front = Mutex::new(Some(Front { queue: front, next: None, _running }));
        Self { queue, front, deliveries: 0.into(), abandoned }
    }

    /// Queues a shard. Shards must do so in order.
    pub(super) fn reserve(&self) -> Option<Reservation<'o>> {
        let (place, steps) = bounded(1);
        self.queue.send(steps).ok().map(|()| Reservation(place))
    }

    /// Hands in the steps of a piece that is not the shard's last. It waits until the piece before has been written.
    pub(super) fn deliver_piece(&self, place: &Reservation<'o>, steps: Steps<'o>) -> io::Result<()> {
        self.send(place, steps);
        self.run_due()
    }

    /// Hands in a shard's last steps.
    pub(super) fn deliver(&self, place: Reservation<'o>, steps: Steps<'o>) -> io::Result<()> {
        self.send(&place, steps);
        drop(place);
        self.run_due()
    }

    fn send(&self, place: &Reservation<'o>, steps: Steps<'o>) {
        select_biased! {
            send(place.0, steps) -> _ => {}
            recv(self.abandoned) -> _ => {}
        }
    }

    /// Runs all steps that are due, unless another worker is at it.
    fn run_due(&self) -> io::Result<()> {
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
            match self.next.as_ref().map(Receiver::try_recv) {
                Some(Ok(steps)) => steps.into_iter().try_for_each(|step| step())?,
                Some(Err(TryRecvError::Disconnected)) => self.next = None,
                Some(Err(TryRecvError::Empty)) | None => return Ok(()),
            }
        }
    }
}
