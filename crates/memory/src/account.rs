//! What one run has allocated, and for which rules.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::PROCESS;
use crate::metered::has_last_resort;

/// How many of the rules that keep most are remembered.
const KEEPERS: usize = 16;
/// Where a failed allocation would abort, the system must have this to spare each time that a run has grown by a step.
const SPARE: usize = 128 << 20;
const TRIAL_STEP: usize = 16 << 20;

/// A place in the rules that allocates.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rule(usize);

impl Rule {
    /// No rule is running.
    pub const NONE: Self = Self(0);

    /// The one that starts at this byte of the rules. If it `keeps` what it allocates, that is its state.
    #[inline]
    pub fn new(start: usize, keeps: bool) -> Self {
        Self((start + 1) << 1 | usize::from(keeps))
    }

    fn start(self) -> Option<usize> {
        (self.0 >> 1).checked_sub(1)
    }

    fn keeps(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Why a run must end.
#[derive(Debug, Clone, Copy)]
pub struct Excess {
    /// The limit that it has passed, or None if the system has run out before that.
    pub limit: Option<usize>,
    /// The byte of the rules at which the one starts that is to blame, if one is.
    pub rule: Option<usize>,
}

/// The memory of one run.
pub struct Account {
    limit: usize,
    is_own: bool,
    describe: Box<dyn Fn(Excess) -> String + Send + Sync>,
    held: AtomicIsize,
    /// What it held when the system last had enough to spare.
    tried: AtomicIsize,
    kept: Mutex<[(isize, Rule); KEEPERS]>,
    excess: OnceLock<Excess>,
}

impl Account {
    /// If the `limit` is the run's own, other runs do not count against it. Otherwise it is that of the whole process.
    pub fn new(limit: usize, is_own: bool, describe: impl Fn(Excess) -> String + Send + Sync + 'static) -> Self {
        let (describe, kept) = (Box::new(describe), Mutex::new([(0, Rule::NONE); KEEPERS]));
        Self { limit, is_own, describe, held: 0.into(), tried: 0.into(), kept, excess: OnceLock::new() }
    }

    /// Why the run must end, if it must.
    pub fn failure(&self) -> Option<String> {
        self.excess.get().copied().map(&self.describe)
    }

    /// What counts against the limit. A run's results may be freed by threads that do not work for it, so its own
    /// count can only be too high.
    fn used(&self) -> usize {
        let process = PROCESS.load(Relaxed);
        (if self.is_own { process.min(self.held.load(Relaxed)) } else { process }).max(0).cast_unsigned()
    }

    /// Gives whether the run must end. It allocates nothing.
    pub(crate) fn charge(&self, bytes: isize, rule: Rule) -> bool {
        self.held.fetch_add(bytes, Relaxed);
        if rule.keeps() {
            let mut kept = self.kept();
            let least = || (0..KEEPERS).min_by_key(|&place| kept[place].0).unwrap_or(0);
            let place = kept.iter().position(|&(_, other)| other == rule).unwrap_or_else(least);
            kept[place] = (bytes + if kept[place].1 == rule { kept[place].0 } else { 0 }, rule);
        }
        bytes > 0 && self.refuses(0, rule) || self.excess.get().is_some()
    }

    /// Gives whether the run must end, or would have to with so many more bytes.
    pub(crate) fn refuses(&self, bytes: usize, rule: Rule) -> bool {
        if self.used().saturating_add(bytes) > self.limit {
            self.fail(true, bytes, rule);
        } else if !has_last_resort() && !self.system_has(bytes) {
            self.fail(false, bytes, rule);
        }
        self.excess.get().is_some()
    }

    /// Whether so many more bytes are further past the limit than a thread gets before it notices.
    pub(crate) fn is_far_past(&self, bytes: usize) -> bool {
        self.used().saturating_add(bytes) > self.limit.saturating_add(self.limit / 8).saturating_add(8 << 20)
    }

    /// Blames the rule that has kept most or, if state is the lesser part, the one that wants so many more bytes.
    pub(crate) fn fail(&self, is_past_limit: bool, bytes: usize, rule: Rule) {
        let kept = *self.kept();
        let state = kept.iter().map(|(bytes, _)| bytes).sum::<isize>().max(0).cast_unsigned();
        let keeper = kept.into_iter().max_by_key(|&(bytes, _)| bytes).filter(|_| state >= bytes.max(self.used() / 4));
        let rule = keeper.map_or(rule, |(_, keeper)| keeper).start();
        _ = self.excess.set(Excess { limit: is_past_limit.then_some(self.limit), rule });
    }

    /// The limit may be within the address space, and that be taken by stacks, libraries and the program around us.
    fn system_has(&self, bytes: usize) -> bool {
        let wanted = self.held.load(Relaxed).saturating_add_unsigned(bytes);
        if wanted < self.tried.load(Relaxed).saturating_add_unsigned(TRIAL_STEP) {
            return true;
        }
        self.tried.store(wanted, Relaxed);
        let Ok(trial) = Layout::array::<u8>(bytes.saturating_add(SPARE)) else { return false };
        // SAFETY: the layout is not empty, and the block is freed with it. Its pages are never touched.
        unsafe {
            let block = std::hint::black_box(System.alloc(trial));
            (!block.is_null()).then(|| System.dealloc(block, trial)).is_some()
        }
    }

    fn kept(&self) -> MutexGuard<'_, [(isize, Rule); KEEPERS]> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
