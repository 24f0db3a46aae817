//! The progress bar.

use std::io::{self, LineWriter, Write};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, Sender, bounded};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use shardpath_engine::Progress;

/// A shorter run shows no bar, which would only flicker.
const DELAY: Duration = Duration::from_millis(300);
const INTERVAL: Duration = Duration::from_millis(100);

const WITH_SIZE: &str = "{wide_bar} {percent:>3}% of {decimal_total_bytes}, {decimal_bytes_per_sec:>12}, {eta:>3} left";
const WITHOUT_SIZE: &str = "{spinner} {decimal_bytes}, {decimal_bytes_per_sec}, {elapsed}";

/// Shows a [`Progress`] on standard error, from a thread of its own, until it is dropped.
pub(super) struct Bar {
    pub(super) progress: Arc<Progress>,
    bar: ProgressBar,
    /// Dropping the sender ends the thread.
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Bar {
    /// For data of this size, if that is known.
    pub(super) fn start(size: Option<u64>) -> io::Result<Self> {
        let style = ProgressStyle::with_template(if size.is_some() { WITH_SIZE } else { WITHOUT_SIZE });
        let bar = ProgressBar::with_draw_target(size, ProgressDrawTarget::hidden());
        bar.set_style(style.expect("the templates are sound"));
        let (progress, (running, ended)) = (Arc::new(Progress::default()), bounded(0));
        let (watched, shown) = (progress.clone(), bar.clone());
        let painter = thread::Builder::new().spawn(move || {
            let goes_on = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if goes_on(DELAY) {
                shown.set_draw_target(ProgressDrawTarget::stderr());
            }
            while goes_on(INTERVAL) {
                shown.set_position(watched.bytes_done().min(size.unwrap_or(u64::MAX)));
            }
        })?;
        Ok(Self { progress, bar, painter: Some((running, painter)) })
    }

    /// A writer to the same terminal, whose lines appear above the bar.
    pub(super) fn above<W: Write>(&self, terminal: W) -> LineWriter<Above<W>> {
        LineWriter::new(Above { bar: self.bar.clone(), terminal })
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if let Some((running, painter)) = self.painter.take() {
            drop(running);
            _ = painter.join();
        }
        self.bar.finish_and_clear();
    }
}

pub(super) struct Above<W> {
    bar: ProgressBar,
    terminal: W,
}

impl<W: Write> Write for Above<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bar.suspend(|| self.terminal.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.terminal.flush()
    }
}
