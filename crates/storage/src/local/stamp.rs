//! What the file system tells of a file's changes.

use std::fs::Metadata;
use std::io;
use std::thread;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use shardpath_platform as platform;

use crate::changed;

/// The longest step of the clock that a kernel stamps files with.
const TICK: Duration = Duration::from_millis(10);
/// The same where a file system keeps only whole seconds, or even ones.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// The size, the times and the attributes of a file at one moment. Two of them tell whether it was written in between.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStamp {
    size: u64,
    /// Of the last write, in nanoseconds from 1970 either way. A writer can set it back.
    modified: u128,
    /// Of the last change of any kind, which none can.
    changed: u128,
    attributes: [u64; 4],
}

impl FileStamp {
    /// A write in the same tick as the last would leave no trace, so a reader first waits for that tick to end.
    pub(crate) fn wait_out_tick(&self) {
        let tick = if self.changed.is_multiple_of(1_000_000_000) { COARSE_TICK } else { TICK };
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        if let Some(age) = now.checked_sub(Duration::from_nanos_u128(self.changed)) {
            thread::sleep(tick.saturating_sub(age));
        }
    }

    pub(super) fn of(file: &Metadata) -> Self {
        let nanoseconds = |time: SystemTime| {
            time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_else(|before| before.duration()).as_nanos()
        };
        Self {
            size: file.len(),
            modified: file.modified().map_or(0, nanoseconds),
            changed: nanoseconds(platform::change_time(file)),
            attributes: platform::attributes(file),
        }
    }

    /// Fails if the file, which is `now` so, has been written since.
    ///
    /// A new name, link, owner or mode moves the time of change too. Where that time alone has moved, and none of these
    /// accounts for it, a writer is taken to have set its own time back, as `cp -p` and `rsync --inplace` do.
    pub(crate) fn check(&self, now: &Self, was_renamed: impl FnOnce() -> bool) -> io::Result<()> {
        let is_unexplained = now.changed != self.changed && now.attributes == self.attributes && !was_renamed();
        match now.size.cmp(&self.size) {
            std::cmp::Ordering::Less => Err(changed("shrank")),
            std::cmp::Ordering::Equal if now.modified == self.modified && !is_unexplained => Ok(()),
            _ => Err(changed("changed")),
        }
    }
}
