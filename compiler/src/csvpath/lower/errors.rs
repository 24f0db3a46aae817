//! Errors and printouts, and what the validation mode makes of an error.

use shardpath_vm::kernels::values::{FaultCode, OUT_OF_RANGE, fail_with};
use shardpath_vm::{End, Mark, Site, SiteKind, Value};

use super::Lowering;
use crate::csvpath::syntax::{Expr, ExprKind};
use crate::ir::{Id, Op};

/// How many earlier rules are searched for what sets a variable. All would make long csvpaths compile in quadratic time.
pub(super) const NEARBY: usize = 32;

/// An error on some rows, which has had no effect yet.
pub(crate) struct PendingError {
    site: Site,
    pub(crate) rows: Id,
    column: Id,
    /// Whether it is that of a comparison of a number or a date with other text, which a filter excuses.
    pub(super) is_mismatch: bool,
}

impl Lowering<'_> {
    /// Makes the faults of a kernel's call errors of the current call.
    pub(crate) fn report_faults(&mut self, result: Id, rows: Id) {
        let faults = self.ir.faults(result);
        let rows = self.ir.and(rows, faults);
        if rows != Id::NO {
            let mut headers = self.ir.operand_headers(result);
            // A schema's own faults are about the whole line, however few columns it has.
            let call = self.line.within.last().copied().filter(|call| call.call_of(&["line", "parquet"]).is_none());
            if headers.iter().all(Option::is_none) {
                headers.fill(self.only_header(call.into_iter()));
            }
            let site =
                Site { headers, columns_read: self.columns_read(call.into_iter()), ..self.error_site(SiteKind::Fault) };
            self.note_failure(rows);
            self.signal(PendingError { site, rows, column: result, is_mismatch: false });
        }
    }

    /// Ends the component where the call that gave `result` was out of range, so that nothing is assigned or pushed.
    /// An error that is held back may come to nothing, and so ends nothing.
    pub(crate) fn break_off(&mut self, result: Id, rows: Id) {
        if self.line.held.is_none() {
            let out_of_range = self.ir.call(&OUT_OF_RANGE, rows, &[result]);
            let rows = self.running(rows);
            let broken = self.ir.and(rows, out_of_range);
            self.line.flow.broken = self.ir.or(self.line.flow.broken, broken);
        }
    }

    /// Those of the rows on which a kernel's call did not fail.
    pub(crate) fn without_faults(&mut self, result: Id, rows: Id) -> Id {
        let faults = self.ir.faults(result);
        self.ir.and_not(rows, faults)
    }

    /// The rows on which any of these arguments has failed. The current call then fails too, without an error.
    pub(super) fn inherit_failures<'e>(&mut self, args: impl Iterator<Item = &'e Expr>) -> Id {
        let failed = args.filter_map(|arg| self.line.failures.get(&std::ptr::from_ref(arg)));
        let rows = failed.fold(Id::NO, |all, &rows| self.ir.or(all, rows));
        self.note_failure(rows);
        rows
    }

    /// Notes that the current call has failed on these rows, for the calls around it.
    pub(crate) fn note_failure(&mut self, rows: Id) {
        if let Some(&expr) = self.line.within.last() {
            let failed = self.line.failures.entry(expr).or_insert(Id::NO);
            *failed = self.ir.or(*failed, rows);
        }
    }

    /// A built-in error of the current call, whatever the values are.
    pub(crate) fn complain(&mut self, rows: Id, code: &'static str, message: Id) {
        let code = self.ir.constant(Value::object(FaultCode(code)));
        self.run(&fail_with::KERNEL, rows, &[message, code]);
    }

    /// An error about the current component as a whole. `words` gives its faults or, if the rules word it, its text.
    pub(crate) fn rule_error(&mut self, kind: SiteKind, rows: Id, words: Id, gist: String, header: Option<String>) {
        let site = self.rule_site(kind, gist, header);
        self.signal(PendingError { site, rows, column: words, is_mismatch: false });
    }

    /// A warning that the rules word, which has no effect but to be told.
    pub(crate) fn warn(&mut self, rows: Id, text: Id, gist: String) {
        let rows = self.ir.and_not(rows, self.line.flow.raised);
        self.log(self.rule_site(SiteKind::Caution, gist, None), rows, text);
    }

    fn rule_site(&self, kind: SiteKind, gist: String, header: Option<String>) -> Site {
        let component = &self.path.components[self.line.flow.component];
        let (headers, columns_read) =
            (vec![header.or_else(|| self.only_header(component.roots()))], self.columns_read(component.roots()));
        let mut site = Site { headers, columns_read, gist: Some(gist), setting: None, ..self.error_site(kind) };
        if site.source.is_empty() {
            site.source = format!("component[{}]", self.line.flow.component);
        }
        site
    }

    /// The header that these expressions read, if they read no other, and no variable but one that a nearby earlier
    /// rule sets from that header on every line.
    fn only_header<'e>(&self, roots: impl Iterator<Item = &'e Expr>) -> Option<String> {
        let earlier = &self.path.components[..self.line.flow.component];
        let value_of = |variable: &str| {
            let (rule, value) = earlier.iter().rev().take(NEARBY).find_map(|rule| match &rule.action.kind {
                ExprKind::Assignment(name, value) if name.text == variable => Some((rule, &**value)),
                _ => None,
            })?;
            let reads_a_header = value.descendants().any(|expr| matches!(expr.kind, ExprKind::Header(_)));
            (rule.condition.is_none() && reads_a_header).then_some(value)
        };
        let mut only = None;
        for expr in roots.flat_map(Expr::descendants) {
            let behind = if let ExprKind::Variable(name) = &expr.kind { Some(value_of(&name.text)?) } else { None };
            for read in behind.into_iter().flat_map(Expr::descendants).chain(behind.is_none().then_some(expr)) {
                match &read.kind {
                    ExprKind::Header(name) if *only.get_or_insert_with(|| name.text.clone()) == name.text => {}
                    ExprKind::Header(_) | ExprKind::Variable(_) => return None,
                    _ => {}
                }
            }
        }
        only
    }

    pub(crate) fn print(&mut self, rows: Id, stream: &str, text: Id) {
        let shown = !self.path.modes.no_default_printer;
        self.log(Site { shown, ..Site::new(SiteKind::Print, stream.to_owned()) }, rows, text);
        let printouts = self.hidden("printouts");
        self.ir.tick(printouts, rows);
    }

    /// Makes the file invalid.
    fn fail(&mut self, rows: Id) {
        self.ir.add(Op::Mark(Mark::Failed), rows, &[]);
        self.note_invalid(rows);
    }

    /// Lets `failed()` know.
    fn note_invalid(&mut self, rows: Id) {
        let failed = self.hidden("failed");
        self.ir.store(failed, rows, Id::YES);
    }

    /// Makes the file invalid without an error. A quarantine learns of it by one without words, which nobody else sees.
    pub(crate) fn reject(&mut self, rows: Id) {
        self.fail(rows);
        if self.options.quarantine {
            let no_words = self.ir.text("");
            self.log(Site { reported: false, shown: false, ..self.error_site(SiteKind::Error) }, rows, no_words);
        }
    }

    /// Does `work`, and gives its errors instead of signalling them.
    pub(crate) fn holding_errors<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<PendingError>) {
        let outer = self.line.held.replace(Vec::new());
        let result = work(self);
        (result, std::mem::replace(&mut self.line.held, outer).unwrap_or_default())
    }

    /// Lets an error take effect, unless an enclosing call holds it back.
    pub(crate) fn signal(&mut self, mut error: PendingError) {
        if let Some(held) = &mut self.line.held {
            return held.push(error);
        }
        if error.is_mismatch {
            error.rows = self.ir.and_not(error.rows, self.line.flow.filtered);
            if self.may_be_excused() {
                self.spoil_vote(error.rows);
                return self.line.mismatches.push((self.line.flow.component, error));
            }
        }
        let on_error = self.path.modes.on_error;
        let raises = on_error.raise && error.site.kind == SiteKind::Fault;
        let rows = self.ir.and_not(error.rows, self.line.flow.raised);
        self.log(error.site, rows, error.column);
        self.spoil_vote(rows);
        if on_error.collect {
            let errors = self.hidden("errors");
            self.ir.tick(errors, rows);
        }
        if on_error.fail && !raises && self.may_be_tolerated() {
            self.note_invalid(rows);
        } else if on_error.fail {
            self.fail(rows);
        }
        if raises {
            self.end(End::Raise, rows);
            self.line.flow.raised = self.ir.or(self.line.flow.raised, rows);
        } else if on_error.stop {
            self.stop(rows);
        }
    }

    fn spoil_vote(&mut self, rows: Id) {
        let errors = &mut self.line.flow.errors[self.line.flow.component];
        *errors = self.ir.or(*errors, rows);
    }

    fn log(&mut self, site: Site, rows: Id, column: Id) {
        let is_counted = self.options.quarantine || self.path.modes.tolerance.is_some();
        if rows != Id::NO && (site.reported || site.shown || is_counted) {
            let site = self.tables.site(site);
            self.ir.add(Op::Log(site), rows, &[column]);
        }
    }

    fn error_site(&self, kind: SiteKind) -> Site {
        let on_error = self.path.modes.on_error;
        let setting = (kind == SiteKind::Fault).then(|| self.setting());
        Site { setting, reported: on_error.collect, shown: on_error.print, ..Site::new(kind, self.chain()) }
    }

    /// The calls from the top of the component to the current expression, such as `and[1].error[0]`.
    pub(crate) fn chain(&self) -> String {
        let index = self.line.flow.component;
        let component = &self.path.components[index];
        let place_of = |expr: &Expr| match self.line.within[..] {
            [.., parent, _] if matches!(parent.kind, ExprKind::Assignment(..)) => 1,
            [.., parent, _] => parent.children().position(|child| std::ptr::eq(child, expr)).unwrap_or(0),
            _ if component.condition.is_some() => usize::from(std::ptr::eq(&component.action, expr)),
            _ => index,
        };
        let links = self.line.within.iter().enumerate().filter_map(|(depth, expr)| {
            let is_innermost = depth + 1 == self.line.within.len();
            match &expr.kind {
                ExprKind::Call(name, _) => Some(name.label().map_or_else(
                    || format!("{}[{}]", name.text, if is_innermost { place_of(expr) } else { index }),
                    str::to_owned,
                )),
                _ => expr.name().filter(|_| is_innermost).map(|name| name.text.clone()),
            }
        });
        links.collect::<Vec<_>>().join(".")
    }
}
