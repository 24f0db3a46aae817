//! Runs the engine on a thread of its own, while the calling thread waits without the interpreter lock.
//!
//! Python sees a signal only on its main thread, and a file object or a printer may be tied to the thread that made it.
//! So the calling thread looks for signals, and makes every call into Python that the engine needs.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use crossbeam_channel::{Receiver, Sender, bounded, select};
use pyo3::prelude::*;
use shardpath::{Error, Progress, RunContext, RunOptions};
use shardpath_engine::STACK_SIZE;

use crate::faults::exception;

/// How long a signal may go unnoticed.
pub(crate) const PATIENCE: Duration = Duration::from_millis(50);
/// How long cancelled work is waited for. One that is stuck in a read is left to end by itself.
const GRACE: Duration = Duration::from_secs(2);

type Errand = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// The thread that waits for a [`Task`].
#[derive(Clone)]
pub(crate) struct Caller(Sender<Errand>);

impl Caller {
    /// Has the calling thread do `work`. An exception ends the task, and is raised in place of its result.
    pub(crate) fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> io::Result<T> {
        let (answer, answered) = bounded(1);
        _ = self.0.send(Box::new(move |py| work(py).map(|value| _ = answer.send(value))));
        answered.recv().map_err(|_| io::Error::other(Error::Cancelled))
    }
}

/// One call of the engine.
pub(crate) struct Task {
    pub(crate) caller: Caller,
    progress: Arc<Progress>,
    errands: Receiver<Errand>,
}

impl Task {
    pub(crate) fn new() -> Self {
        let (caller, errands) = bounded(0);
        Self { caller: Caller(caller), progress: Arc::default(), errands }
    }

    /// What a run with these options needs for an exception to cancel it.
    pub(crate) fn context(&self, options: &RunOptions) -> RunContext {
        let mut context = RunContext::from(options);
        context.progress = Some(self.progress.clone());
        context
    }

    /// Does `work`, and gives its errors and panics as exceptions.
    pub(crate) fn run<T: Send + 'static>(
        self,
        py: Python,
        work: impl FnOnce() -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let (finish, finished) = bounded(1);
        thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
            let result = panic::catch_unwind(AssertUnwindSafe(work));
            _ = finish.send(result.unwrap_or_else(|cause| Err(Error::from_panic(&*cause))));
        })?;
        self.serve(py, &finished).map_or_else(
            |raised| {
                self.progress.cancel();
                drop(self.errands);
                py.detach(|| _ = finished.recv_timeout(GRACE));
                Err(raised)
            },
            |result| result.map_err(exception),
        )
    }

    fn serve<T: Send>(&self, py: Python, finished: &Receiver<T>) -> PyResult<T> {
        loop {
            let (result, errand) = py.detach(|| {
                select! {
                    recv(finished) -> result => (result.ok(), None),
                    recv(self.errands) -> errand => (None, errand.ok()),
                    default(PATIENCE) => (None, None),
                }
            });
            if let Some(result) = result {
                return Ok(result);
            }
            errand.map(|errand| errand(py)).transpose()?;
            py.check_signals()?;
        }
    }
}
