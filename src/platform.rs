//! Everything that differs between operating systems.
//!
//! `unix` and `portable` offer the same functions. What only Linux has is in `linux`, and `generic` stands in for it.

mod allocator;
#[cfg(not(target_os = "linux"))]
mod generic;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(unix))]
mod portable;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod unix;

pub use allocator::HugePageAllocator;
#[cfg(not(target_os = "linux"))]
pub use generic::keep_freed_memory;
#[cfg(not(target_os = "linux"))]
pub(crate) use generic::*;
#[cfg(target_os = "linux")]
pub use linux::keep_freed_memory;
#[cfg(target_os = "linux")]
pub(crate) use linux::*;
#[cfg(not(unix))]
pub use portable::*;
#[cfg(unix)]
pub(crate) use signals::SignalDuty;
#[cfg(unix)]
pub use signals::install_signal_handlers;
#[cfg(unix)]
pub(crate) use unix::*;
