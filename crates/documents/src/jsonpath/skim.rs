//! Following the first steps of a path through the text itself, so that only what they lead to is built.

use std::cell::Cell;

use super::{FIRST_BUDGET, JsonPath, Segment, Slice, StepBudget, Traversal, Visit};
use shardpath_scalar::json::{self, Json, ScanError, Scanned, Scanner};

const BUDGET_PER_BYTE: usize = 16;

impl JsonPath {
    /// As [`Self::select`], in plain JSON text. False if that cannot be done or fails: what `visit` was shown is then
    /// void, and only parsing the whole will tell the result or the error.
    pub fn skim(&self, text: &str, nesting_limit: usize, visit: &mut dyn FnMut(&Json)) -> bool {
        let steps = if let [Segment::Root, rest @ ..] = &self.0[..] { rest } else { &self.0 };
        let left = Cell::new(FIRST_BUDGET + text.len() * BUDGET_PER_BYTE);
        let budget = StepBudget { document: &Json::Null, left, is_raised: Cell::new(true) };
        let visit: Visit = &mut |hit| {
            visit(hit);
            Ok(())
        };
        let read = |scanner: &mut Scanner| skim(scanner, nesting_limit, steps, &budget, visit);
        !returns_to_root(steps) && Scanner::whole(text, nesting_limit, read).is_ok()
    }
}

fn returns_to_root(steps: &[Segment]) -> bool {
    steps.iter().any(|step| match step {
        Segment::Root => true,
        Segment::Union(paths) => paths.iter().any(|path| returns_to_root(path)),
        Segment::Where(path, _) => returns_to_root(path),
        _ => false,
    })
}

/// Passes one value, and visits what the steps select from it.
fn skim(scanner: &mut Scanner, room: usize, steps: &[Segment], budget: &StepBudget, visit: Visit) -> Scanned {
    match (steps, scanner.peek()) {
        ([Segment::Slice(Slice { start: None, end: None, stride: 1 }), rest @ ..], Some(b'[')) => {
            scanner.container(room, |scanner, _, room| skim(scanner, room, rest, budget, visit))
        }
        ([Segment::Field(name), rest @ ..], Some(b'{')) => {
            // Of a key that is repeated, the last value counts.
            let mut last = None;
            scanner.container(room, |scanner, key, room| {
                if key.is_some_and(|key| spells(key, name)) {
                    last = Some(scanner.at);
                }
                scanner.skip_value(room)
            })?;
            last.map_or(Ok(()), |at| skim(&mut Scanner { text: scanner.text, at }, room - 1, rest, budget, visit))
        }
        _ => {
            let value = json::build(scanner, room)?;
            Traversal { root: &value, budget }.follow(steps, &value, visit).map_err(|_| ScanError::TooDeep)
        }
    }
}

/// Whether a key in its quotes is this name. The first byte tells most keys apart.
#[inline(always)]
fn spells(key: &str, name: &str) -> bool {
    let first = key.as_bytes()[1];
    (first == b'\\' || first == name.bytes().next().unwrap_or(b'"')) && json::string(key) == name
}
