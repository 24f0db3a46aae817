//! What the file system tells of a file's changes.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use shardpath_platform as platform;

use super::{refusal, split_sheet};

/// The longest step of the clock that a kernel stamps files with.
const TICK: Duration = Duration::from_millis(10);
/// The same where a file system keeps only whole seconds, or even ones.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// The size, the times and the attributes of a file at one moment. Two of them tell whether it was written in between.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct FileStamp {
    size: u64,
    /// Of the last write, in nanoseconds from 1970 either way. A writer can set it back.
    modified: u128,
    /// Of the last change of any kind, which none can.
    changed: u128,
    attributes: [u64; 4],
}

impl FileStamp {
    /// The stamp of a file that is about to be read. A write in the same tick as the last would leave no trace, so this
    /// waits for that tick to end.
    pub fn before_reading(file: &Metadata) -> Self {
        let stamp = Self::of(file);
        let tick = if stamp.changed.is_multiple_of(1_000_000_000) { COARSE_TICK } else { TICK };
        if let Ok(age) = platform::change_time(file).elapsed() {
            thread::sleep(tick.saturating_sub(age));
        }
        stamp
    }

    fn of(file: &Metadata) -> Self {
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

    /// The file's size.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Fails if the file, which is `now` so, has been written since.
    ///
    /// A new name, link, owner or mode moves the time of change too. Where that time alone has moved, and none of these
    /// accounts for it, a writer is taken to have set its own time back, as `cp -p` and `rsync --inplace` do.
    pub fn check(&self, now: &Metadata, was_renamed: impl FnOnce() -> bool) -> io::Result<()> {
        let now = Self::of(now);
        let is_unexplained = now.changed != self.changed && now.attributes == self.attributes && !was_renamed();
        match now.size.cmp(&self.size) {
            std::cmp::Ordering::Less => Err(changed("shrank")),
            std::cmp::Ordering::Equal if now.modified == self.modified && !is_unexplained => Ok(()),
            _ => Err(changed("changed")),
        }
    }
}

/// The stamp of whatever file a path leads to.
pub struct PathStamp(PathBuf, FileStamp);

impl PathStamp {
    /// None unless it leads to a regular file.
    pub fn of(path: &Path) -> Option<Self> {
        let path = split_sheet(path).0;
        let file = path.metadata().ok().filter(Metadata::is_file)?;
        Some(Self(path.to_owned(), FileStamp::before_reading(&file)))
    }

    /// Fails if the path now leads to other content, or to none.
    pub fn check(self) -> io::Result<()> {
        self.1.check(&self.0.metadata().map_err(|_| changed("vanished"))?, || false)
    }
}

/// The cause for a file that another process has written meanwhile.
pub fn changed(how: &str) -> io::Error {
    refusal(format!("the file {how} while it was being read"))
}
