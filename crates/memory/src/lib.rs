//! Holds a run to a limit of memory.
//!
//! A program that chooses the [`Metered`] allocator has each thread count what it allocates and frees, and charge that
//! now and then to the [`Account`] that it works for. The interpreter says which [`Rule`] it is [`at`], and what is
//! about to grow by much [`ask`]s first. Past the limit, both unwind the thread, and the account tells why.
//!
//! An allocator cannot unwind, so what asks nothing is only stopped by a program's [`last_resort`].

mod account;
mod metered;

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

pub use account::{Account, Excess, Rule};
pub use metered::{Metered, is_metered, last_resort};

/// A thread charges its account once so many bytes have come or gone, and less than this need not be asked for.
const STEP: usize = 256 << 10;

/// What all threads have allocated and not freed.
static PROCESS: AtomicIsize = AtomicIsize::new(0);

/// The allocator reads it, so it has no destructor.
struct Thread {
    uncharged: Cell<isize>,
    /// Null, or that of the innermost call of [`within`].
    account: Cell<*const Arc<Account>>,
    rule: Cell<Rule>,
    is_over: Cell<bool>,
}

thread_local! {
    static THREAD: Thread = const {
        Thread { uncharged: Cell::new(0), account: Cell::new(std::ptr::null()), rule: Cell::new(Rule::NONE), is_over: Cell::new(false) }
    };
}

impl Thread {
    fn with_account<T>(&self, work: impl FnOnce(&Arc<Account>) -> T) -> Option<T> {
        // SAFETY: `within` borrows the account for as long as it is set, and `work` runs inside that call.
        unsafe { self.account.get().as_ref() }.map(work)
    }

    #[cold]
    fn charge(&self) {
        let bytes = self.uncharged.take();
        PROCESS.fetch_add(bytes, Relaxed);
        self.with_account(|account| self.is_over.set(account.charge(bytes, self.rule.get())));
    }
}

/// The account that this thread works for, to hand to a thread that helps it.
pub fn account() -> Option<Arc<Account>> {
    THREAD.with(|thread| thread.with_account(Arc::clone))
}

/// Charges what this thread allocates during `work` to an account.
pub fn within<T>(account: Option<&Arc<Account>>, work: impl FnOnce() -> T) -> T {
    struct Entered(*const Arc<Account>);

    fn switch(account: *const Arc<Account>) -> *const Arc<Account> {
        THREAD.with(|thread| {
            thread.charge();
            thread.is_over.set(false);
            thread.rule.set(Rule::NONE);
            thread.account.replace(account)
        })
    }

    impl Drop for Entered {
        fn drop(&mut self) {
            switch(self.0);
        }
    }

    let _entered = Entered(switch(account.map_or(std::ptr::null(), std::ptr::from_ref)));
    work()
}

/// The same work, which is charged to this thread's account on whichever thread it runs.
pub fn charged<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let account = account();
    move || within(account.as_ref(), work)
}

/// Says which rule runs next. Unwinds if the thread has passed its limit.
#[inline]
pub fn at(rule: Rule) {
    if THREAD.with(|thread| {
        thread.rule.set(rule);
        thread.is_over.get()
    }) {
        unwind();
    }
}

/// Unwinds unless the account is within its limit, also with so many more bytes.
#[cold]
pub fn ask(bytes: usize) {
    if THREAD.with(|thread| thread.with_account(|account| account.refuses(bytes, thread.rule.get()))) == Some(true) {
        unwind();
    }
}

/// As [`ask`], for what is not always worth asking for.
#[inline]
pub fn ask_if_large(bytes: usize) {
    if bytes >= STEP {
        ask(bytes);
    }
}

/// [`Asks`](ask) for the room that a list will grow by, if it is to take so many more items.
#[inline(always)]
pub fn ask_to_grow<T>(list: &Vec<T>, more: usize) {
    if list.capacity() - list.len() < more {
        ask_if_large(list.capacity().max(more) * size_of::<T>());
    }
}

/// No panic hook runs for this.
#[cold]
fn unwind() -> ! {
    std::panic::resume_unwind(Box::new("the memory limit was reached"))
}
