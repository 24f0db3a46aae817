//! Surviving a mapped file that shrinks.
//!
//! Reading a page that is gone from its file raises SIGBUS. For a guarded mapping, the handler puts a page of zeroes in
//! its place and raises a flag, so that the reader goes on and can refuse the file. Any other SIGBUS goes to the handler
//! that was there before.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, Once, OnceLock, PoisonError};
use std::{mem, ptr};

use memmap2::{Mmap, UncheckedAdvice};

use super::signals::die_of;

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// The addresses of a mapping, and the flag that says that it has lost a page.
type Guarded = (Range<usize>, Arc<AtomicBool>);

/// The handler may lock this, because a fault comes of reading a mapping, which no thread does while it has the lock.
static GUARDED: Mutex<Vec<Guarded>> = Mutex::new(Vec::new());

/// The action that SIGBUS had, and the size of a page.
static SYSTEM: OnceLock<(libc::sigaction, usize)> = OnceLock::new();

/// Until this is dropped, the pages that a mapped file loses read as zeroes.
pub struct MappingGuard(Guarded);

impl MappingGuard {
    /// Sets `lost` before any thread sees such zeroes.
    pub fn new(map: &Mmap, lost: Arc<AtomicBool>) -> Self {
        static INSTALL: Once = Once::new();
        INSTALL.call_once(install_handler);
        let Range { start, end } = map.as_ptr_range();
        let entry = (start.addr()..end.addr(), lost);
        guarded().push(entry.clone());
        Self(entry)
    }
}

impl Drop for MappingGuard {
    fn drop(&mut self) {
        let (mut all, (own, flag)) = (guarded(), &self.0);
        if let Some(place) = all.iter().position(|(addresses, lost)| addresses == own && Arc::ptr_eq(lost, flag)) {
            all.swap_remove(place);
        }
    }
}

/// Lets a part of a mapped file leave resident memory.
pub fn release_pages(map: &Mmap, range: Range<usize>) {
    // SAFETY: the map is a read-only view of a file, so a released page comes back with the same bytes.
    // If the advice is refused, the pages merely stay.
    let _ = unsafe { map.unchecked_advise_range(UncheckedAdvice::DontNeed, range.start, range.len()) };
}

fn guarded() -> MutexGuard<'static, Vec<Guarded>> {
    GUARDED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn install_handler() {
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
    let mut is_guarded = false;
    // A guard may outlast its mapping, so a second one may have the same addresses.
    for (_, lost) in guarded().iter().filter(|(addresses, _)| addresses.contains(&address.addr())) {
        lost.store(true, SeqCst);
        is_guarded = true;
    }
    let page = address.map_addr(|at| at - at % page_size);
    let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
    // SAFETY: this replaces only the page that has just failed to be read, which its mapping's owner will unmap.
    is_guarded && unsafe { libc::mmap(page, page_size, libc::PROT_READ, flags, -1, 0) } != libc::MAP_FAILED
}
