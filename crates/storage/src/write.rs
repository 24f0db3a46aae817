//! A file that is being written, and is not yet under its name.

use std::io::{self, Read, Write};
use std::path::Path;

use crate::{FileInfo, Location, Revision};

/// What a file is written for. A back end that has only regular files may treat all alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WriteMode {
    /// An output that a person has named. Links are followed, and a pipe or a device is written in place.
    Output,
    /// A file of the program's own. It takes the place of a file or a link, and of nothing else.
    Replace,
    /// A new file in a folder that no reader sees yet, so that it may be written in place. There may be more of these
    /// at once than a process can have open files.
    Unseen,
}

/// What must stand under a name for a commit to take place.
///
/// A back end without [locks](crate::Storage::lock) tests this and commits in one step. One with locks may test it just
/// before, so a writer holds the lock as well.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Precondition {
    /// Anything or nothing.
    None,
    /// Nothing.
    Absent,
    /// This revision.
    Unchanged(Revision),
}

impl Precondition {
    /// Whether it holds where this file stands, or none does.
    pub fn holds(&self, file: Option<&FileInfo>) -> bool {
        match self {
            Self::None => true,
            Self::Absent => file.is_none(),
            Self::Unchanged(revision) => file.is_some_and(|file| file.revision == *revision),
        }
    }
}

/// A file that appears whole when it is committed, and otherwise leaves nothing.
pub trait StagedFile: Write + Send {
    /// What is equal for files that would replace each other. None for what is written in place.
    fn target(&self) -> Option<&Path> {
        None
    }

    /// Has it appear at another path of its storage, for a name that depends on the content. What is written in place
    /// cannot.
    fn set_target(&mut self, _path: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Finishes it and puts it under its name. Gives false, and leaves nothing, if the precondition does not hold.
    /// What is written in place takes no precondition.
    fn commit_if(self: Box<Self>, precondition: &Precondition) -> io::Result<bool>;

    /// Finishes it and puts it under its name, whatever stands there.
    fn commit(self: Box<Self>) -> io::Result<()> {
        self.commit_if(&Precondition::None).map(drop)
    }

    /// Ends the writing, so that little is left for a commit to fail at.
    fn finish(&mut self) -> io::Result<()> {
        self.flush()
    }

    /// Finishes it, and makes its content outlast a loss of power.
    fn sync(&mut self) -> io::Result<()> {
        self.finish()
    }

    /// Adds a file, or so many bytes of its start. A back end may do that without reading them.
    fn copy_from(&mut self, source: &Location, limit: u64) -> io::Result<()> {
        io::copy(&mut source.read(0)?.take(limit), self).map(drop)
    }

    /// Whether what is written goes to a terminal.
    fn is_terminal(&self) -> bool {
        false
    }
}
