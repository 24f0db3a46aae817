//! The side of a walk that runs the rules, and waits for the caller after each batch.
//!
//! Counts and findings can be told line by line after a batch has run. Variables cannot, and nothing is ever undone.
//! So while the rules keep variables that the caller has not asked for, a *scout* with a state of its own runs a batch
//! ahead and gives the lines, and the real run follows once the caller is past them. At the first look it goes just as
//! far as the caller is, the scout is dropped, and from then on each line is a batch.

use std::sync::{Mutex, MutexGuard};
use std::{io, mem};

use crossbeam_channel::{Receiver, Sender};
use shardpath_compiler::Unit;
use shardpath_vm::{Context, Headers, State, Stepped, Stepper, VariableId};

use super::batch::WalkBatch;
use super::{Notice, WalkStatus};
use crate::lines::Flaw;
use crate::{Error, Kind, Output, OutputEvent, Piece, Step, Verdict, lock};

pub(super) enum PacerMessage {
    Batch(Box<WalkBatch>),
    /// The real run has gone as far as the caller.
    CaughtUp,
    End(Box<Result<Verdict, Error>>),
}

pub(super) enum Reply {
    GoOn,
    /// Asks for the state as of this place in a scout's batch.
    Look(usize, WalkStatus),
}

/// Makes a run keep pace with a [`PacedRun`](super::PacedRun), which alone can make one.
#[derive(Debug)]
pub(in crate::run) struct Pacer {
    messages: Sender<PacerMessage>,
    replies: Receiver<Reply>,
    /// The real run's state while the run waits, and else a stand-in.
    lent: Mutex<State>,
    /// The findings about the whole file, until the caller takes them.
    file_notices: Mutex<Vec<Notice>>,
    verdict: Mutex<Option<Verdict>>,
    /// None before the first shard.
    kept: Mutex<Option<PacerState>>,
}

#[derive(Debug)]
struct PacerState {
    scout: Option<State>,
    has_looked: bool,
    status: WalkStatus,
}

/// One shard, with what the pass does to the results of its batches.
pub(in crate::run) struct Paced<'a, 'p> {
    pub(in crate::run) unit: &'a Unit,
    pub(in crate::run) context: Context<'a>,
    pub(in crate::run) batch_rows: usize,
    pub(in crate::run) flaws: &'p [Flaw],
    pub(in crate::run) notices: &'p dyn Fn(&Stepped<'a>) -> Vec<Notice>,
    pub(in crate::run) finish: &'p mut dyn FnMut(Stepped<'a>) -> Result<(), Error>,
}

impl Pacer {
    pub(super) fn new(unit: &Unit, messages: Sender<PacerMessage>, replies: Receiver<Reply>) -> Self {
        let lent = Mutex::new(State::new(&unit.program, Headers::default()));
        Self {
            messages,
            replies,
            lent,
            file_notices: Mutex::default(),
            verdict: Mutex::default(),
            kept: Mutex::default(),
        }
    }

    pub(super) fn lent(&self) -> MutexGuard<'_, State> {
        lock(&self.lent)
    }

    pub(super) fn take_file_notices(&self) -> Vec<Notice> {
        mem::take(&mut lock(&self.file_notices))
    }

    /// Runs one shard, in its turn.
    pub(in crate::run) fn run_shard(&self, shard: Paced, state: &mut State) -> Result<(), Error> {
        let mut kept = lock(&self.kept);
        let kept = kept.get_or_insert_with(|| self.begin(shard.unit, state));
        let stepper = |state: &mut State| Stepper::new(&shard.unit.program, shard.context, shard.batch_rows, state);
        let mut real = stepper(state);
        if let Some(mut ahead) = kept.scout.take() {
            let mut scout = stepper(&mut ahead);
            while !kept.has_looked
                && let Some(mut stepped) = scout.step(&mut ahead, usize::MAX)
            {
                let batch = WalkBatch::new(&shard, &mut stepped, scout.done(), kept.status, true);
                let mut place = scout.done();
                if let Reply::Look(at, status) = self.hand_over(batch, kept, state)? {
                    (place, kept.status, kept.has_looked) = (at, status, true);
                }
                while let Some(stepped) = real.step(state, place) {
                    (shard.finish)(stepped)?;
                }
                if kept.has_looked {
                    self.wait(PacerMessage::CaughtUp, state)?;
                }
            }
            kept.scout = Some(ahead).filter(|_| !kept.has_looked);
        }
        while let Some(mut stepped) = real.step(state, if kept.has_looked { real.done() + 1 } else { usize::MAX }) {
            let batch = WalkBatch::new(&shard, &mut stepped, real.done(), kept.status, false);
            self.hand_over(batch, kept, state)?;
            (shard.finish)(stepped)?;
        }
        Ok(())
    }

    fn begin(&self, unit: &Unit, state: &State) -> PacerState {
        let misses_header = lock(&self.file_notices).iter().any(|notice| notice.kind == Kind::Error);
        let valid = !(misses_header && unit.reading.file_errors.missing_header_fails);
        let scout = shows_state(unit).then(|| state.fork());
        PacerState { scout, has_looked: false, status: WalkStatus { valid, ..WalkStatus::default() } }
    }

    /// A batch with nothing for the caller is not worth a switch of threads.
    fn hand_over(&self, batch: WalkBatch, kept: &mut PacerState, state: &mut State) -> Result<Reply, Error> {
        kept.status = batch.standing_at_end();
        if batch.items.is_empty() && lock(&self.file_notices).is_empty() {
            return Ok(Reply::GoOn);
        }
        self.wait(PacerMessage::Batch(Box::new(batch)), state)
    }

    fn wait(&self, message: PacerMessage, state: &mut State) -> Result<Reply, Error> {
        mem::swap(state, &mut self.lent());
        _ = self.messages.send(message);
        let reply = self.replies.recv();
        mem::swap(state, &mut self.lent());
        reply.map_err(|_| Error::Cancelled)
    }

    pub(super) fn end(&self, result: Result<(), Error>) {
        let result = result.map(|()| lock(&self.verdict).take().expect("a run that ends well has concluded"));
        _ = self.messages.send(PacerMessage::End(Box::new(result)));
    }
}

impl Output for Pacer {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let notices: Vec<Notice> = piece.findings.iter().take_while(|it| it.whole_file).map(Notice::from).collect();
        Some(Box::new(move || {
            lock(&self.file_notices).extend(notices);
            Ok(())
        }))
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::Verdict { verdict, .. } => {
                *lock(&self.verdict) = Some(verdict.clone());
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// Whether lines that run by batch touch what the caller can see. The first and the last line are batches of their own
/// if the rules treat them specially.
fn shows_state(unit: &Unit) -> bool {
    let program = &unit.program;
    let is_shown = |&id: &VariableId| program.variables[usize::from(id.0)].is_some() || program.metadata == Some(id);
    unit.ordered.iter().any(|work| work.touches_all || work.variables.iter().any(is_shown))
        || program.aggregates.iter().any(|aggregate| is_shown(&aggregate.variable))
}
