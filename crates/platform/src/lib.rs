//! Everything that differs between operating systems.
//!
//! `portable` stands in for `unix`, `signals` and `memory`, and `generic` for `linux`.

mod allocator;
#[cfg(not(target_os = "linux"))]
mod generic;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(unix)]
mod memory;
#[cfg(not(unix))]
mod portable;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod unix;

use std::fs;
use std::path::{Path, PathBuf};

pub use allocator::{ALLOCATOR, Allocator, HugePageAllocator};
#[cfg(not(target_os = "linux"))]
pub use generic::keep_freed_memory;
#[cfg(not(target_os = "linux"))]
pub use generic::*;
#[cfg(target_os = "linux")]
pub use linux::keep_freed_memory;
#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(unix)]
pub use memory::available_memory;
#[cfg(not(unix))]
pub use portable::*;
#[cfg(unix)]
pub use signals::install_signal_handlers;
#[cfg(unix)]
pub use signals::{SignalDuty, end_with};
#[cfg(unix)]
pub use unix::*;

/// Whether names that differ only in letter case usually name one file.
pub const NAMES_IGNORE_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// As many symbolic links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// Where a chain of symbolic links ends, whether or not a file is there.
pub fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(link) if !names_descriptor(&path) => path.set_file_name(link),
            _ => break,
        }
    }
    path
}
