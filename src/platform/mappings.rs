//! Copying out of a mapped file, which another process may write or truncate at any time.
//!
//! No reference to its bytes is ever made. Reading a page that is gone from the file raises SIGBUS, so files are only
//! mapped in a program that has asked for our signal handlers. The handler puts a page of zeroes in its place and
//! raises a flag, so that the copy ends and is void. Any other SIGBUS goes to the handler that was there before.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{mem, ptr};

use memmap2::{MmapOptions, MmapRaw, UncheckedAdvice};

use super::signals::die_of;

/// What one page table maps, and so the most that one fault brings in.
const PAGE_TABLE: usize = 2 << 20;
/// Every release interrupts the other cores, so it covers many shards.
const RELEASE_STEP: usize = 4 * PAGE_TABLE;

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// The addresses of a mapping, and the flag that says that it has lost a page.
type Guarded = (Range<usize>, Arc<AtomicBool>);

/// The handler may lock this, because a fault comes of reading a mapping, which no thread does while it has the lock.
static GUARDED: Mutex<Vec<Guarded>> = Mutex::new(Vec::new());

/// The action that SIGBUS had, and the size of a page.
static SYSTEM: OnceLock<(libc::sigaction, usize)> = OnceLock::new();

/// A file in the address space. Its pages are released behind the copies, so resident memory does not grow with it.
pub struct Mapping {
    map: MmapRaw,
    /// It is set before any thread sees zeroes in place of a page.
    lost: Arc<AtomicBool>,
    /// It spans all that was copied since the last release.
    resident: Mutex<Option<Range<usize>>>,
}

impl Mapping {
    /// Maps the first `length` bytes, unless there is no handler, or the address space is limited and so is better
    /// left to the rules.
    pub fn new(file: &File, length: usize) -> Option<Self> {
        SYSTEM.get().filter(|_| super::address_space_limit().is_none())?;
        let map = MmapOptions::new().len(length).map_raw_read_only(file).ok()?;
        let (start, lost) = (map.as_ptr().addr(), Arc::<AtomicBool>::default());
        guarded().push((start..start + length, lost.clone()));
        Some(Self { map, lost, resident: Mutex::default() })
    }

    /// Fills `buffer` from `start` on. Gives false if the file has shrunk.
    pub fn copy(&self, start: usize, buffer: &mut [u8]) -> bool {
        assert!(start <= self.map.len() && buffer.len() <= self.map.len() - start);
        for (piece, start) in buffer.chunks_mut(RELEASE_STEP).zip((start..).step_by(RELEASE_STEP)) {
            // SAFETY: the bytes are within the mapping, and the handler replaces those that are gone. Each is read once,
            // by a plain copy, so a write by another process only decides which bytes the buffer gets.
            unsafe { piece.as_mut_ptr().copy_from_nonoverlapping(self.map.as_ptr().add(start), piece.len()) };
            self.release_later(start..start + piece.len());
        }
        !self.lost.load(SeqCst)
    }

    fn release_later(&self, copied: Range<usize>) {
        let mut resident = self.resident.lock().unwrap_or_else(PoisonError::into_inner);
        let all = resident.take().unwrap_or(copied.clone());
        let all = all.start.min(copied.start)..all.end.max(copied.end);
        if all.len() < RELEASE_STEP {
            *resident = Some(all);
            return;
        }
        drop(resident);
        let (start, end) =
            (all.start - all.start % PAGE_TABLE, all.end.next_multiple_of(PAGE_TABLE).min(self.map.len()));
        // SAFETY: nothing refers to these pages, and they come back from the file. If this is refused, they merely stay.
        _ = unsafe { self.map.unchecked_advise_range(UncheckedAdvice::DontNeed, start, end - start) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        guarded().retain(|(_, lost)| !Arc::ptr_eq(lost, &self.lost));
    }
}

fn guarded() -> MutexGuard<'static, Vec<Guarded>> {
    GUARDED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn install_handler() {
    // SAFETY: zeroes are a valid `sigaction`, and the pointers are null or to locals.
    unsafe {
        let (mut earlier, mut action): (libc::sigaction, libc::sigaction) = mem::zeroed();
        libc::sigaction(libc::SIGBUS, ptr::null(), &mut earlier);
        SYSTEM.get_or_init(|| (earlier, libc::sysconf(libc::_SC_PAGESIZE) as usize));
        action.sa_sigaction = on_bus_error as Handler as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &action, ptr::null_mut());
    }
}

extern "C" fn on_bus_error(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let Some((earlier, page_size)) = SYSTEM.get() else { die_of(signal) };
    // SAFETY: under SA_SIGINFO the kernel passes a valid record, which has an address under these codes.
    let fault = unsafe { matches!((*info).si_code, libc::BUS_ADRERR | libc::BUS_OBJERR).then(|| (*info).si_addr()) };
    if fault.is_some_and(|address| replace_page(address, *page_size)) {
        return;
    }
    match earlier.sa_sigaction {
        libc::SIG_IGN if fault.is_none() => {}
        libc::SIG_DFL | libc::SIG_IGN => die_of(signal),
        // SAFETY: any other value is a handler, and the flag tells its signature.
        handler => unsafe {
            match earlier.sa_flags & libc::SA_SIGINFO {
                0 => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
                _ => mem::transmute::<usize, Handler>(handler)(signal, info, context),
            }
        },
    }
}

/// Gives whether `address` is guarded, and can now be read.
fn replace_page(address: *mut c_void, page_size: usize) -> bool {
    let guarded = guarded();
    let Some((_, lost)) = guarded.iter().find(|(addresses, _)| addresses.contains(&address.addr())) else {
        return false;
    };
    lost.store(true, SeqCst);
    let page = address.map_addr(|at| at - at % page_size);
    let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
    // SAFETY: this replaces only the page that has just failed to be read, which its mapping's owner will unmap.
    unsafe { libc::mmap(page, page_size, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED }
}
