//! A worker's memory of the patterns and formats that rules compute, so that each is not compiled once a row.

use std::cell::RefCell;

use foldhash::HashMap;

use crate::{Fault, Value};

/// How many sources of one kind are remembered.
const CAPACITY: usize = 64;

type BySource = HashMap<Box<str>, Result<Value<'static>, Fault>>;

#[derive(Debug, Default)]
pub(crate) struct Prepared(RefCell<HashMap<&'static str, BySource>>);

impl Prepared {
    /// What `prepare` makes of the source. `kind` tells apart the ways of preparing.
    pub(crate) fn get(
        &self,
        kind: &'static str,
        source: &str,
        prepare: impl FnOnce() -> Result<Value<'static>, Fault>,
    ) -> Result<Value<'static>, Fault> {
        let mut kinds = self.0.borrow_mut();
        let known = kinds.entry(kind).or_default();
        if let Some(prepared) = known.get(source) {
            return prepared.clone();
        }
        if known.len() == CAPACITY {
            known.clear();
        }
        known.entry(source.into()).or_insert(prepare()).clone()
    }
}
