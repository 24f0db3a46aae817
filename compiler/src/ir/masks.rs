//! The logic of masks.

use shardpath_vm::kernels::values::IS_TRUE;

use super::{Builder, Id, Op};

/// How many nodes one question may visit. An answer of "not known" only costs an instruction.
const EFFORT: u32 = 48;

impl Builder {
    pub(crate) fn and(&mut self, a: Id, b: Id) -> Id {
        let (a, b) = (self.as_mask(a), self.as_mask(b));
        if self.implies(a, b) {
            a
        } else if self.implies(b, a) {
            b
        } else if self.excludes(a, b) {
            Id::NO
        } else {
            self.shared(Op::And, Id::YES, &[a, b])
        }
    }

    pub(crate) fn not(&mut self, a: Id) -> Id {
        match (self.as_mask(a), &self.node(a).op) {
            (Id::YES, _) => Id::NO,
            (Id::NO, _) => Id::YES,
            (_, Op::Not) => self.node(a).args[0],
            _ => self.shared(Op::Not, Id::YES, &[a]),
        }
    }

    pub(crate) fn or(&mut self, a: Id, b: Id) -> Id {
        let (a, b) = (self.as_mask(a), self.as_mask(b));
        if self.implies(a, b) {
            return b;
        } else if self.implies(b, a) {
            return a;
        }
        let neither = self.not(a);
        let neither = self.and_not(neither, b);
        self.not(neither)
    }

    pub(crate) fn and_not(&mut self, a: Id, b: Id) -> Id {
        let b = self.not(b);
        self.and(a, b)
    }

    /// `a` where `condition` holds, and `b` elsewhere.
    pub(crate) fn choose(&mut self, condition: Id, a: Id, b: Id) -> Id {
        if self.as_mask(a) == self.as_mask(b) {
            return self.as_mask(a);
        }
        let (a, b) = (self.and(condition, a), self.and_not(b, condition));
        self.or(a, b)
    }

    /// The rows on which a call failed. They are only meaningful within its mask.
    pub(crate) fn faults(&mut self, call: Id) -> Id {
        match self.node(call).op {
            Op::Call(kernel, _) if kernel.fallible => self.shared(Op::Faults, Id::YES, &[call]),
            _ => Id::NO,
        }
    }

    /// A mask as a value: `True` or `False` on every row of `rows`.
    pub(crate) fn truth(&mut self, rows: Id, mask: Id) -> Id {
        match self.node(mask).op {
            Op::Call(..) if self.node(mask).calls(&IS_TRUE) => mask,
            Op::Call(..) | Op::Edge => self.call(&IS_TRUE, rows, &[mask]),
            _ => self.as_mask(mask),
        }
    }

    /// Whether a node's value is never anything but `True`, `False` or None.
    pub(super) fn is_truth(&self, id: Id) -> bool {
        match self.node(id).op {
            Op::Call(kernel, _) => kernel.gives_truths || self.node(id).calls(&IS_TRUE),
            Op::And | Op::Not | Op::Faults => true,
            _ => false,
        }
    }

    fn as_mask(&self, id: Id) -> Id {
        if self.known(id).is_some() { Id::from(id == Id::YES) } else { id }
    }

    /// Whether every row of `a` is known to be in `b`.
    pub(crate) fn implies(&self, a: Id, b: Id) -> bool {
        self.entails((a, true), (b, true), &mut { EFFORT })
    }

    /// Whether no row of `a` can be in `b`.
    pub(crate) fn excludes(&self, a: Id, b: Id) -> bool {
        self.entails((a, true), (b, false), &mut { EFFORT })
    }

    /// Whether one mask having a truth means that another has one.
    fn entails(&self, given: (Id, bool), claim: (Id, bool), effort: &mut u32) -> bool {
        let (given, claim) = (self.without_not(given), self.without_not(claim));
        if given == claim || given == (Id::YES, false) || claim == (Id::YES, true) {
            return true;
        }
        let Some(left) = effort.checked_sub(1) else { return false };
        *effort = left;
        let sides = |(id, truth): (Id, bool)| {
            // The right side of a chain is the short one, so it is tried first.
            matches!(self.node(id).op, Op::And).then(|| [1, 0].map(|side| (self.node(id).args[side], truth)))
        };
        let by_given = |effort: &mut u32| {
            let mut holds = |side| self.entails(side, claim, effort);
            sides(given).is_some_and(|[a, b]| if given.1 { holds(a) || holds(b) } else { holds(a) && holds(b) })
        };
        let by_claim = |effort: &mut u32| {
            let mut holds = |side| self.entails(given, side, effort);
            sides(claim).is_some_and(|[a, b]| if claim.1 { holds(a) && holds(b) } else { holds(a) || holds(b) })
        };
        // The later node may be built on the earlier, and not the other way round.
        match given.0 > claim.0 {
            true => by_given(effort) || by_claim(effort),
            false => by_claim(effort) || by_given(effort),
        }
    }

    fn without_not(&self, (id, truth): (Id, bool)) -> (Id, bool) {
        match self.node(id).op {
            Op::Not => (self.node(id).args[0], !truth),
            Op::Const(_) => (Id::YES, truth == (id == Id::YES)),
            _ => (id, truth),
        }
    }
}
