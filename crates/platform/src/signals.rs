//! Ending tidily on a signal, without a thread to wait for one.
//!
//! A handler may neither lock nor allocate, so the files to remove are kept ready in a list that only grows. Its slots
//! are reused.

use std::ffi::{CString, c_int};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::{io, iter, mem, ptr};

use super::unix::c_path;

#[derive(Debug)]
struct DutyEntry {
    duty: AtomicPtr<CString>,
    next: OnceLock<Box<DutyEntry>>,
}

impl DutyEntry {
    const fn new() -> Self {
        Self { duty: AtomicPtr::new(ptr::null_mut()), next: OnceLock::new() }
    }
}

static FIRST_SLOT: DutyEntry = DutyEntry::new();

/// Set by the first handler to run. From then on no duty is freed.
static ENDING: AtomicBool = AtomicBool::new(false);

/// Something for the signal handler to do, until this is dropped.
#[derive(Debug)]
pub struct SignalDuty(&'static DutyEntry);

impl SignalDuty {
    /// Has `path` removed if a signal ends the process.
    pub fn remove_file(path: &Path) -> io::Result<Self> {
        let duty = Box::into_raw(Box::new(c_path(path)?));
        let mut slot = &FIRST_SLOT;
        while slot.duty.compare_exchange(ptr::null_mut(), duty, SeqCst, SeqCst).is_err() {
            slot = slot.next.get_or_init(|| Box::new(DutyEntry::new()));
        }
        // A handler on another thread may be past this slot, and would leave the caller's file behind.
        if ENDING.load(SeqCst) {
            wait_for_the_end();
        }
        Ok(Self(slot))
    }
}

impl Drop for SignalDuty {
    fn drop(&mut self) {
        let duty = self.0.duty.swap(ptr::null_mut(), SeqCst);
        if !ENDING.load(SeqCst) {
            // SAFETY: `remove_file` boxed it. No handler has begun, and one that begins now cannot find it.
            drop(unsafe { Box::from_raw(duty) });
        }
    }
}

/// Makes signals end the process tidily. This is for a program's `main`: a library leaves these to its host.
///
/// SIGINT, SIGTERM and SIGHUP remove unfinished outputs and then act as usual; one that is being ignored stays ignored.
/// Passing the limit on file size becomes a failed write.
pub fn install_signal_handlers() {
    let handler: extern "C" fn(c_int) = end_process;
    // SAFETY: zeroes are a valid `sigaction`, the pointers are to locals, and the handler is async-signal-safe.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_flags = libc::SA_ONSTACK;
        libc::sigfillset(&mut action.sa_mask);
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            let mut before: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, &action, &mut before);
            if before.sa_sigaction == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

extern "C" fn end_process(signal: c_int) {
    remove_unfinished();
    die_of(signal)
}

/// Ends the process as tidily as a signal does, from where nothing may be locked or allocated.
pub fn end_with(status: u8, message: &str) -> ! {
    remove_unfinished();
    // SAFETY: each pointer is to so many bytes.
    unsafe {
        for part in ["error: ", message, "\n"] {
            libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len());
        }
        libc::_exit(status.into())
    }
}

fn remove_unfinished() {
    // Several signals may come at once; the first decides.
    if ENDING.swap(true, SeqCst) {
        wait_for_the_end();
    }
    for slot in iter::successors(Some(&FIRST_SLOT), |slot| slot.next.get().map(Box::as_ref)) {
        // SAFETY: a duty that is still in its slot after ENDING was set is never freed, and its path ends in NUL.
        unsafe { slot.duty.load(SeqCst).as_ref().map(|path| libc::unlink(path.as_ptr())) };
    }
}

fn die_of(signal: c_int) -> ! {
    // SAFETY: these calls are async-signal-safe, and the set is a local that `sigemptyset` initialises.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, signal);
        libc::signal(signal, libc::SIG_DFL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, ptr::null_mut());
        libc::raise(signal);
        // The first process of a container is immune to its own signals.
        libc::_exit(128 + signal)
    }
}

fn wait_for_the_end() -> ! {
    loop {
        // SAFETY: `pause` has no preconditions.
        unsafe { libc::pause() };
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Output};
    use std::{env, fs};

    use super::*;

    const FOLDER: &str = "SHARDPATH_SIGNAL_TEST_FOLDER";

    /// Runs the calling test again in a child process, where `end` is called while a temporary file exists.
    fn ended_by(end: impl Fn()) -> Output {
        if let Some(folder) = env::var_os(FOLDER) {
            // SAFETY: sets a default action, which a test runner in the background may not have left in place.
            unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
            install_signal_handlers();
            let folder = Path::new(&folder);
            let duty = |name| {
                fs::write(folder.join(name), "x").unwrap();
                SignalDuty::remove_file(&folder.join(name)).unwrap()
            };
            let (finished, _unfinished) = (duty("finished"), duty("unfinished"));
            drop(finished);
            end();
            panic!("the process outlived the signal");
        }
        let folder = tempfile::tempdir().unwrap();
        let output = Command::new(env::current_exe().unwrap())
            .args(["--exact", std::thread::current().name().unwrap()])
            .env(FOLDER, folder.path())
            .output()
            .unwrap();
        assert!(folder.path().join("finished").exists());
        assert!(!folder.path().join("unfinished").exists());
        output
    }

    fn assert_dies_of(signal: c_int) {
        let output = ended_by(|| {
            // SAFETY: `raise` has no preconditions.
            unsafe { libc::raise(signal) };
        });
        assert_eq!(output.status.signal(), Some(signal));
    }

    #[test]
    fn an_interrupt_removes_temporary_files() {
        assert_dies_of(libc::SIGINT);
    }

    #[test]
    fn termination_removes_temporary_files() {
        assert_dies_of(libc::SIGTERM);
    }
}
