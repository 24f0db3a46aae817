//! The value and the vote of an expression. Its work is emitted once for each row, however often it is asked.

use std::collections::HashMap;

use shardpath_scalar::number::Integer;
use shardpath_vm::Target;
use shardpath_vm::kernels::values::{as_bool, is_present, is_some, same_form};
use shardpath_vm::kernels::variables::load_key;

use super::{Evaluation, Lowering};
use crate::csvpath::syntax::{Expr, ExprKind, Name, Qualifier, Term};
use crate::ir::Id;

/// A part of an expression's work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum MemoStep {
    Work,
    OldValue,
}

/// For each step, the rows that have had it, and what it gave.
pub(super) type Memo = HashMap<(*const Expr, MemoStep), (Id, Evaluation)>;

impl<'s> Lowering<'s> {
    pub(crate) fn value(&mut self, expr: &'s Expr, rows: Id) -> Id {
        self.ask(expr, rows, false).value
    }

    pub(crate) fn values(&mut self, exprs: &'s [Expr], rows: Id) -> Vec<Id> {
        exprs.iter().map(|expr| self.value(expr, rows)).collect()
    }

    /// The vote, which is only meaningful on `rows`.
    pub(crate) fn vote(&mut self, expr: &'s Expr, rows: Id) -> Id {
        self.ask(expr, rows, true).vote
    }

    fn ask(&mut self, expr: &'s Expr, rows: Id, for_vote: bool) -> Evaluation {
        self.inside(expr, |this| {
            let rows = this.running(rows);
            match &expr.kind {
                ExprKind::Call(name, args) => this.call(expr, name, args, rows, for_vote),
                _ => this.once(expr, MemoStep::Work, rows, |this, rows| this.evaluate(expr, rows)),
            }
        })
    }

    /// Does something as a part of `expr`, so that errors and nodes are traced to it.
    pub(crate) fn inside<T>(&mut self, expr: &'s Expr, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.ir.span, expr.span.clone());
        self.line.within.push(expr);
        let result = work(self);
        self.line.within.pop();
        self.ir.span = outer;
        result
    }

    /// The expression that the current one stands directly within.
    pub(crate) fn parent(&self) -> Option<&'s Expr> {
        self.line.within.iter().rev().nth(1).copied()
    }

    /// Does `work` for those of the rows that have not had it.
    pub(super) fn once(
        &mut self,
        expr: &Expr,
        step: MemoStep,
        rows: Id,
        work: impl FnOnce(&mut Self, Id) -> Evaluation,
    ) -> Evaluation {
        let key = (std::ptr::from_ref(expr), step);
        let earlier = self.line.memo.get(&key).copied();
        let to_do = self.ir.and_not(rows, earlier.map_or(Id::NO, |(done, _)| done));
        if let (Some((_, answer)), Id::NO) = (earlier, to_do) {
            return answer;
        }
        let mut answer = work(self, to_do);
        let mut done = self.running(to_do);
        if let Some((old_rows, old)) = earlier.filter(|&(old_rows, _)| old_rows != Id::NO) {
            done = self.ir.or(done, old_rows);
            answer = Evaluation {
                value: self.ir.select(done, old_rows, old.value, answer.value),
                vote: self.ir.choose(old_rows, old.vote, answer.vote),
                acted: self.ir.choose(old_rows, old.acted, answer.acted),
            };
        }
        self.line.memo.insert(key, (done, answer));
        answer
    }

    fn evaluate(&mut self, expr: &'s Expr, rows: Id) -> Evaluation {
        match &expr.kind {
            ExprKind::Term(term) => {
                let value = self.literal(term);
                Evaluation::new(value, self.ir.call(&is_some::KERNEL, rows, &[value]))
            }
            ExprKind::Header(name) => {
                let cell = self.cell_named_by(expr, &name.text, rows);
                if name.has(Qualifier::AsBool) {
                    let truth = self.ir.call(&as_bool::KERNEL, rows, &[cell]);
                    return Evaluation::new(truth, truth);
                }
                Evaluation::new(cell, self.ir.call(&is_present::KERNEL, rows, &[cell]))
            }
            ExprKind::Variable(name) => {
                let value = self.read_variable(name, rows);
                let test = if name.has(Qualifier::AsBool) { &as_bool::KERNEL } else { &is_some::KERNEL };
                Evaluation::new(value, self.ir.call(test, rows, &[value]))
            }
            ExprKind::Equality(left, right) => {
                let sides = [self.value(left, rows), self.value(right, rows)];
                self.inherit_failures(expr.children());
                let rows = self.running(rows);
                let equal = self.ir.call(&same_form::KERNEL, rows, &sides);
                Evaluation::new(equal, equal)
            }
            ExprKind::Assignment(name, right) => Evaluation::new(Id::NONE, self.assign(expr, name, right, rows)),
            ExprKind::Reference(words) => self.reference(expr, words, rows),
            ExprKind::Call(..) => unreachable!("calls are asked for their value and their vote separately"),
            ExprKind::Invalid => unreachable!("rules with a mistake of syntax are not lowered"),
        }
    }

    fn literal(&mut self, term: &Term) -> Id {
        match term {
            Term::Text(text) | Term::Regex(text) => self.ir.text(text),
            Term::Int(number) => self.ir.constant(Integer::from(number.clone())),
            Term::Float(number) => self.ir.constant(*number),
        }
    }

    /// The value of `@name` or `@name.key`.
    pub(crate) fn read_variable(&mut self, name: &Name, rows: Id) -> Id {
        let variable = self.tables.named(&name.text);
        let Some(key) = name.label() else { return self.ir.load(variable, rows, Id::NONE) };
        let key = self.ir.text(key);
        self.ir.apply(&load_key::KERNEL, Target::Fixed(variable), rows, &[key], &[])
    }
}
