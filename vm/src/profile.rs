//! Charges the time of instructions to the places in the rules that they come from.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::interpreter::{BatchFrame, Machine, PhaseAccess};
use crate::{Instruction, Phase};

/// The time that all workers have spent on each place in the rules.
#[derive(Debug, Default)]
pub struct Profile(Mutex<BTreeMap<usize, Duration>>);

impl Profile {
    /// By the byte of the rules at which a place starts.
    pub fn times(&self) -> MutexGuard<'_, BTreeMap<usize, Duration>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs one phase of a batch. For a profile it does so an instruction at a time, with an eye on the clock.
#[inline]
pub(crate) fn run_phase<'a>(
    machine: &mut Machine<'a>,
    phase: Phase,
    frame: &mut BatchFrame<'a>,
    mut access: PhaseAccess<'_, 'a>,
    profile: Option<&Profile>,
) {
    let (code, origins) = (machine.plan().code(phase), &machine.plan().origins[phase as usize]);
    let Some(profile) = profile else { return machine.run((code, origins), frame, access) };
    let works = |at: &usize| !matches!(code[*at], Instruction::Push(_) | Instruction::Pop);
    let (mut next, mut charges) = (0, Vec::with_capacity(code.len()));
    while next < code.len() {
        let step = (next..code.len()).find(works).unwrap_or(code.len() - 1);
        let end = step + 1 + if let Instruction::Cycle(length) = code[step] { length as usize } else { 0 };
        let started = Instant::now();
        machine.run((&code[next..end], &origins[next..end]), frame, lend(&mut access));
        let time = started.elapsed();
        // Reading the clock costs more than an instruction on one row, so those of a cycle share its time evenly.
        let payers = (step..end).filter(works);
        let share = time / payers.clone().count().max(1) as u32;
        charges.extend(payers.map(|at| (origins[at].start, share)));
        next = end;
    }
    let mut times = profile.times();
    charges.into_iter().for_each(|(origin, time)| *times.entry(origin).or_default() += time);
}

fn lend<'l, 'a>(access: &'l mut PhaseAccess<'_, 'a>) -> PhaseAccess<'l, 'a> {
    match access {
        PhaseAccess::Nothing => PhaseAccess::Nothing,
        PhaseAccess::State(state) => PhaseAccess::State(state),
        PhaseAccess::Outcome(outcome, sites) => PhaseAccess::Outcome(outcome, sites),
    }
}
