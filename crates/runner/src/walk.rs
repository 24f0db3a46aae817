//! A run that the caller takes through the data line by line.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use shardpath_engine::input::Data;
use shardpath_engine::walk::PacedRun;
use shardpath_engine::{Error, Rules, RunContext};

use crate::PreparedRun;

/// One csvpath on one input, as a sequence of [events](shardpath_engine::walk::Event) in bounded memory.
///
/// Between two events, all that it tells is as of the line of the last one, and a change to a variable counts from the
/// next line on. The results equal those of [`run`](shardpath_engine::run). The rules run by batch, on a thread of their own.
/// Only once the caller has asked for the [`state`](PacedRun::state) of rules that use variables do they run by line.
///
/// The files that the rules make appear when the walk ends, and not if it is dropped before.
pub struct Walk(PacedRun);

impl Walk {
    /// Starts the one csvpath of the rules on the data or, without any, on the file that it names.
    ///
    /// It ends where the caller leaves off, so the options that end a run early do not apply.
    pub fn start(rules: Arc<Rules>, data: Option<Data>, context: impl Into<RunContext>) -> Result<Self, Error> {
        let started = PacedRun::start(rules, context.into(), |rules, context, caller| {
            PreparedRun::of_rules(rules, data, context).execute(&[caller]).map(drop)
        });
        started.map(Self)
    }
}

impl Deref for Walk {
    type Target = PacedRun;

    fn deref(&self) -> &PacedRun {
        &self.0
    }
}

impl DerefMut for Walk {
    fn deref_mut(&mut self) -> &mut PacedRun {
        &mut self.0
    }
}
