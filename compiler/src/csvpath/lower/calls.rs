//! What all calls share: look-ahead, the evaluation of arguments, `notnone` and follow-ups.

use shardpath_vm::kernels::values::{require, same_value};
use shardpath_vm::kernels::variables::start;
use shardpath_vm::{Kernel, Role, Target};

use super::Lowering;
use super::expression::MemoStep;
use crate::csvpath::registry::{self, Function, Implementation, Naming, Timing, Vote};
use crate::csvpath::syntax::{Expr, ExprKind, Name, Qualifier};
use crate::diagnostic::Span;
use crate::ir::Id;

/// A call, as the code that lowers it sees it.
#[derive(Clone, Copy)]
pub(crate) struct Call<'s> {
    pub(crate) expr: &'s Expr,
    pub(crate) name: &'s Name,
    pub(crate) args: &'s [Expr],
    /// The rows on which it runs.
    pub(crate) rows: Id,
}

impl<'s> Call<'s> {
    pub(crate) fn has(&self, qualifier: Qualifier) -> bool {
        self.name.has(qualifier)
    }

    /// Whether it was called by this one of its names.
    pub(crate) fn is(&self, name: &str) -> bool {
        self.name.text == name
    }

    /// The name qualifier, or else `default`.
    pub(crate) fn label_or(&self, default: &'s str) -> &'s str {
        self.name.label().unwrap_or(default)
    }
}

/// What an expression comes to.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Evaluation {
    pub(crate) value: Id,
    pub(crate) vote: Id,
    /// The rows on which a follow-up argument runs.
    pub(crate) acted: Id,
}

impl Evaluation {
    pub(crate) fn new(value: Id, vote: Id) -> Self {
        Self { value, vote, acted: Id::NO }
    }

    pub(crate) fn acted_on(self, rows: Id) -> Self {
        Self { acted: rows, ..self }
    }
}

/// Functions to which `onmatch` means something of their own.
const OWN_ONMATCH: &[&str] = &["count"];

impl<'s> Lowering<'s> {
    pub(super) fn call(
        &mut self,
        expr: &'s Expr,
        name: &'s Name,
        args: &'s [Expr],
        rows: Id,
        for_vote: bool,
    ) -> Evaluation {
        let function = registry::find(&name.text).expect("calls are checked before they are lowered");
        let takes = function.takes();
        let timed = |timing| {
            let places = takes.iter().chain(takes.last().into_iter().cycle());
            args.iter().zip(places).filter(move |(_, takes)| takes.timing == timing).map(|(arg, _)| arg)
        };
        let looks_ahead = name.has(Qualifier::OnMatch) && (args.is_empty() || expr.call_of(OWN_ONMATCH).is_none());
        if function.acts_on_vote && !for_vote {
            let rows = if looks_ahead { self.look_ahead(rows) } else { rows };
            timed(Timing::Before).for_each(|arg| _ = self.value(arg, rows));
            return Evaluation::new(Id::NONE, Id::NO);
        }
        let answer = self.once(expr, MemoStep::Work, rows, |this, asked| {
            let hits = if looks_ahead { this.look_ahead(asked) } else { asked };
            let values: Vec<Id> = timed(Timing::Before).map(|arg| this.value(arg, hits)).collect();
            let spoilt = this.inherit_failures(timed(Timing::Before));
            let reached = this.running(hits);
            let mut rows = reached;
            for &value in values.iter().filter(|_| name.has(Qualifier::NotNone) && !function.own_notnone) {
                let present = this.run(&require::KERNEL, reached, &[value]);
                rows = this.ir.and(rows, present);
            }
            let call = Call { expr, name, args, rows };
            let mut answer = match function.implementation {
                Implementation::Kernel(kernel) => this.call_kernel(function, kernel, call),
                Implementation::Lowered(lower) => lower(this, call),
            };
            answer.value = this.ir.select(rows, spoilt, Id::NONE, answer.value);
            if rows != reached || looks_ahead {
                let missed = if for_vote { Id::NO } else { this.ir.and_not(asked, hits) };
                let standing = this.standing_value(call, missed);
                let otherwise = this.ir.select(asked, hits, Id::NONE, standing);
                answer.value = this.ir.select(asked, rows, answer.value, otherwise);
                let is_condition = this.line.within.len() == 1 && this.is_condition(expr);
                let abstains = !is_condition && (looks_ahead || function.acts_on_vote);
                let otherwise = if abstains { this.neutral() } else { Id::NO };
                answer.vote = this.ir.choose(rows, answer.vote, otherwise);
            }
            answer
        });
        for follow_up in timed(Timing::FollowUp).filter(|arg| !matches!(arg.kind, ExprKind::Term(_))) {
            let acted = self.ir.and(rows, answer.acted);
            self.vote(follow_up, acted);
        }
        answer
    }

    /// What a call with `onmatch` gives on lines that do not match: None, but for a few running counts.
    fn standing_value(&mut self, call: Call, rows: Id) -> Id {
        let (rows, zero) = (self.running(rows), self.ir.constant(0i64));
        match call.name.text.as_str() {
            _ if rows == Id::NO => Id::NONE,
            "sum" => {
                let total = self.tables.named(call.label_or("sum"));
                self.ir.apply(&start::KERNEL, Target::Fixed(total), rows, &[zero], &[]);
                self.ir.load(total, rows, zero)
            }
            "increment" => {
                let cycles = self.tables.named(&format!("{}_increment", call.label_or("increment")));
                self.ir.load(cycles, rows, zero)
            }
            "count" => {
                let before = self.count("matches", rows);
                self.plus(before, Id::YES, rows)
            }
            _ => Id::NONE,
        }
    }

    fn is_condition(&self, expr: &Expr) -> bool {
        let component = &self.path.components[self.line.flow.component];
        component.condition.as_ref().is_some_and(|condition| std::ptr::eq(condition, expr))
    }

    fn call_kernel(&mut self, function: &Function, kernel: &'static Kernel, call: Call<'s>) -> Evaluation {
        let params = (kernel.params)();
        let (mut values, mut rows) = (self.values(call.args, call.rows), call.rows);
        while let (Some(gather), &[_, .., a, b]) = (function.gathers, &values[..]) {
            let both = self.run(gather, rows, &[a, b]);
            values.splice(values.len() - 2.., [both]);
            rows = self.sound(rows, both);
        }
        let mut values = values.into_iter();
        let target = match function.variable {
            _ if params.iter().all(|param| param.role != Role::Variable) => Target::None,
            Naming::Private => Target::Fixed(self.private(call.expr, "")),
            Naming::LabelOr(default) => Target::Fixed(self.tables.named(call.label_or(default))),
        };
        let mut args = Vec::new();
        for param in params {
            match param.role {
                Role::Argument | Role::Optional => args.extend(values.next()),
                Role::Rest => args.extend(values.by_ref()),
                Role::Qualifier => {
                    let named = Qualifier::ALL.iter().find(|(spelling, _)| *spelling == param.name);
                    args.push(call.has(named.expect("the parameter is named after a qualifier").1).into());
                }
                Role::Supplied => args.push(self.supplied(param.name, call)),
                Role::Line | Role::Variable | Role::KeptNotation | Role::Context => {}
            }
        }
        let run = |this: &mut Self| this.run_on(kernel, target, rows, &args);
        let value = match function.compares {
            Some(kind) => self.comparing(kind, call, run),
            None => run(self),
        };
        if function.breaks_off {
            self.break_off(value, rows);
        }
        let value = self.ir.select(call.rows, rows, value, Id::NONE);
        let vote = match function.vote {
            Vote::Neutral => self.neutral(),
            Vote::Always(vote) => vote.into(),
            Vote::Value => value,
            Vote::Test(test) => self.ir.call(test, rows, &[value]),
        };
        Evaluation::new(value, vote)
    }

    /// Calls a kernel that has no variable, and reports its faults as errors of the current call.
    pub(crate) fn run(&mut self, kernel: &'static Kernel, rows: Id, args: &[Id]) -> Id {
        self.run_on(kernel, Target::None, rows, args)
    }

    /// As [`run`](Self::run), but a fault on constant arguments refuses the csvpath, at `span`.
    pub(crate) fn prepare(&mut self, kernel: &'static Kernel, rows: Id, args: &[Id], span: &Span) -> Id {
        match self.ir.try_fold(kernel, args) {
            Some(Ok(prepared)) => prepared,
            Some(Err(fault)) => {
                self.refuse(fault.code(), fault.message(), span);
                Id::NONE
            }
            None => self.run(kernel, rows, args),
        }
    }

    /// Calls any kernel, and reports its faults as errors of the current call. See [`Builder::apply`].
    ///
    /// [`Builder::apply`]: crate::ir::Builder::apply
    pub(crate) fn run_on(&mut self, kernel: &'static Kernel, target: Target, rows: Id, args: &[Id]) -> Id {
        let rows = self.running(rows);
        let reads_line = (kernel.params)().iter().any(|param| param.role == Role::Line);
        let line = if reads_line { self.line_operands() } else { Vec::new() };
        self.own_names(kernel, target, rows);
        let result = self.ir.apply(kernel, target, rows, args, &line);
        self.report_faults(result, rows);
        result
    }

    /// Those of the rows on which the kernel that gave `result` did not fail.
    pub(crate) fn sound(&mut self, rows: Id, result: Id) -> Id {
        let faults = self.ir.faults(result);
        self.ir.and_not(rows, faults)
    }

    /// The variable that the call's name qualifier names, or else one of its own.
    pub(crate) fn labelled(&mut self, call: Call) -> Target {
        Target::Fixed(match call.name.label() {
            Some(label) => self.tables.named(label),
            None => self.private(call.expr, ""),
        })
    }

    /// The variable that a value names, and the arguments that a kernel on it must start with.
    pub(crate) fn named_by(&mut self, name: Id) -> (Target, Vec<Id>) {
        match self.ir.known(name) {
            Some(name) => (Target::Fixed(self.tables.named(&name.to_string())), Vec::new()),
            None => (Target::Computed, vec![name]),
        }
    }

    /// The answer of a call whose value is its vote.
    pub(crate) fn verdict(&mut self, rows: Id, vote: Id) -> Evaluation {
        Evaluation::new(self.ir.truth(rows, vote), vote)
    }

    /// The answer of a call that has this value and decides nothing.
    pub(crate) fn abstain(&self, value: Id) -> Evaluation {
        Evaluation::new(value, self.neutral())
    }

    /// Those of the rows on which a call with `once` has not been reached before.
    pub(crate) fn if_once(&mut self, call: Call, rows: Id) -> Id {
        if !call.has(Qualifier::Once) {
            return rows;
        }
        let reached = self.private(call.expr, "once");
        let before = self.ir.load(reached, rows, Id::NO);
        self.ir.store(reached, rows, Id::YES);
        self.ir.and_not(rows, before)
    }

    /// Those of the rows on which a call with `onchange` has another value than the last time.
    pub(crate) fn if_changed(&mut self, call: Call, rows: Id, value: Id) -> Id {
        if !call.has(Qualifier::OnChange) {
            return rows;
        }
        let latest = self.private(call.expr, "onchange");
        let before = self.ir.load(latest, rows, Id::NONE);
        self.ir.store(latest, rows, value);
        let unchanged = self.ir.call(&same_value::KERNEL, rows, &[before, value]);
        self.ir.and_not(rows, unchanged)
    }
}
