//! Stand-ins for what only Linux offers.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

/// Pipes have a fixed capacity here.
pub fn enlarge_pipe(_: &File) {}

/// Every file that can be kept has a name here.
pub fn create_unnamed(_folder: &Path, _private: bool) -> Option<File> {
    None
}

/// Blocks are found as they are written here.
pub fn reserve_blocks(_: &File, _part: Range<u64>) {}

/// Fails, since [`create_unnamed`] makes no files.
pub fn give_name(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Access control lists are not copied here.
#[cfg(unix)]
pub(super) fn copy_acl(_: &File, _model: &Path, _same_group: bool) -> io::Result<bool> {
    Ok(false)
}

/// There is no peak to reset here.
pub fn reset_peak_memory() {}

/// The peak of one part of a process's life is not known here.
pub fn peak_memory() -> Option<u64> {
    None
}

/// The system chooses the size of pages here.
pub fn advise_huge_pages(_: *mut u8, _: usize) {}

/// The allocator is left as it is here.
pub fn keep_freed_memory() {}
