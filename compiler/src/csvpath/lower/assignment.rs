//! `@name = value`, with its qualifiers.

use shardpath_vm::Target;
use shardpath_vm::kernels::values::{as_bool, is_some, is_step, same_value};
use shardpath_vm::kernels::variables::store_key;

use super::expression::MemoStep;
use super::{Evaluation, Lowering};
use crate::csvpath::syntax::Qualifier::{AsBool, Decrease, Increase, Latch, NoContrib, NotNone, OnChange, OnMatch};
use crate::csvpath::syntax::{Expr, Name};
use crate::ir::Id;

impl<'s> Lowering<'s> {
    /// Gives the assignment's vote.
    pub(super) fn assign(&mut self, expr: &'s Expr, name: &Name, right: &'s Expr, rows: Id) -> Id {
        let new = self.value(right, rows);
        let rows = self.running(rows);
        let counts_matches = right.call_of(&["count", "has_matches"]).is_some_and(|(_, args)| args.is_empty());
        let on_match = name.has(OnMatch) || counts_matches;
        let compares = [Latch, OnChange, Increase, Decrease].into_iter().any(|qualifier| name.has(qualifier));
        // Reading a key creates its table, which shows where the assignment then sets nothing.
        let creates = name.label().is_some() && (on_match || name.has(NotNone));
        let old = if compares || creates { self.old_value(expr, name, rows) } else { Id::NONE };
        let rows = if on_match { self.look_ahead(rows) } else { rows };

        let (mut setting, mut blocked) = (rows, Id::NO);
        if name.has(OnChange) {
            let unchanged = self.ir.call(&same_value::KERNEL, rows, &[old, new]);
            setting = self.ir.and_not(setting, unchanged);
            blocked = unchanged;
        }
        if name.has(Latch) {
            // None does not set a variable that is unset.
            let given = self.ir.call(&is_some::KERNEL, rows, &[new]);
            setting = self.ir.and(setting, given);
            let latched = self.ir.call(&is_some::KERNEL, setting, &[old]);
            setting = self.ir.and_not(setting, latched);
        }
        let gates = [
            name.has(NotNone).then(|| self.ir.call(&is_some::KERNEL, rows, &[new])),
            name.has(Increase).then(|| self.ir.call(&is_step::KERNEL, rows, &[old, new, Id::YES])),
            name.has(Decrease).then(|| self.ir.call(&is_step::KERNEL, rows, &[old, new, Id::NO])),
        ];
        for passes in gates.into_iter().flatten() {
            let held_back = self.ir.and_not(setting, passes);
            (setting, blocked) = (self.ir.and(setting, passes), self.ir.or(blocked, held_back));
        }
        self.write_variable(name, setting, new);

        let neutral = self.neutral();
        if name.has(NoContrib) {
            return neutral;
        }
        let allowed = if name.has(AsBool) { self.ir.call(&as_bool::KERNEL, rows, &[new]) } else { neutral };
        let opposite = self.ir.not(neutral);
        let vote = self.ir.choose(blocked, opposite, allowed);
        if on_match { self.ir.and(rows, vote) } else { vote }
    }

    /// It is read ahead of any look-ahead.
    fn old_value(&mut self, expr: &Expr, name: &Name, rows: Id) -> Id {
        self.once(expr, MemoStep::OldValue, rows, |this, rows| Evaluation::new(this.read_variable(name, rows), Id::NO))
            .value
    }

    fn write_variable(&mut self, name: &Name, rows: Id, value: Id) {
        let variable = self.tables.named(&name.text);
        let Some(key) = name.label() else { return self.ir.store(variable, rows, value) };
        let key = self.ir.text(key);
        self.run_on(&store_key::KERNEL, Target::Fixed(variable), rows, &[key, value]);
    }
}
