//! References to the results of other runs, such as `$codes.variables.known`.

use shardpath_vm::host::Withheld;
use shardpath_vm::kernels::values::is_some;
use shardpath_vm::kernels::variables::{first_seen, value_under};
use shardpath_vm::{Table, Target, Value};

use super::{Evaluation, Lowering};
use crate::csvpath::runs::ResultQuery;
use crate::csvpath::syntax::{Expr, ExprKind, Scope};
use crate::diagnostic::Diagnostic;
use crate::ir::Id;

const FORMS: &str = "write `$GROUP.variables.NAME` or `$GROUP.headers.NAME`, with a key or an identity after it if \
    need be; `$GROUP.metadata.NAME` works in the text of `print()`, and `$GROUP.csvpaths.ID` in `import()`";

impl Lowering<'_> {
    /// A reference as an operand or a component. What the project does not have is an error on each line.
    pub(super) fn reference(&mut self, expr: &Expr, words: &[String], rows: Id) -> Evaluation {
        let value = match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [group, "variables", name, key @ ..] if key.len() < 2 && !name.is_empty() => match self.is_running(group) {
                true => self.running_variable(expr, name, key.first().copied(), rows),
                false => {
                    let whole = self.variable_of(group, name, rows);
                    let value = self.under(whole, key.first().copied(), rows);
                    self.unless_masked(value, group, name, rows).unwrap_or(Id::NONE)
                }
            },
            [group, "headers", name, id @ ..] if id.len() < 2 && !name.is_empty() => {
                self.column_of(group, name, id.first().copied(), rows).unwrap_or(Id::NONE)
            }
            _ => {
                let message = "this is not a reference to a variable or a header";
                self.mistakes.push(Diagnostic::error("reference", message, expr.span.clone()).help(FORMS));
                Id::NONE
            }
        };
        Evaluation::new(value, self.ir.call(&is_some::KERNEL, rows, &[value]))
    }

    /// A reference in the text of `print()`, or None if the text cannot be made. An unknown name prints as itself.
    pub(super) fn printed(&mut self, group: &str, scope: Scope, name: &str, key: Option<&str>, rows: Id) -> Option<Id> {
        let question = match scope {
            Scope::Variables | Scope::Metadata if self.is_running(group) => {
                return Some(self.printed_of_running(scope, name, key, rows));
            }
            Scope::Variables => ResultQuery::Variables,
            Scope::Metadata => ResultQuery::Metadata,
            Scope::Headers => return self.column_of(group, name, key, rows),
            Scope::Runtime => {
                let message = format!(
                    "`${group}.csvpath` cannot be printed: of another run, only the variables, the headers and the metadata can"
                );
                self.refuse("reference", message, &self.ir.span.clone());
                return None;
            }
        };
        if self.awaits(group) {
            return Some(self.ir.unbound());
        }
        let Some(whole) = field(&self.results(group, question, rows)?, name) else { return Some(self.ir.text(name)) };
        let whole = self.ir.constant(whole);
        let part = self.printed_part(whole, key, rows);
        self.unless_masked(part, group, name, rows)
    }

    /// For a template: a table with the variables and the metadata of each group, or None if one has no results.
    pub(crate) fn results_by_group(&mut self, groups: &[Expr], rows: Id) -> Option<Id> {
        let mut all = Table::default();
        for arg in groups {
            let Some(group) = arg.literal_text().filter(|&group| group != "local") else {
                self.refuse("arguments", "a run is named by its group, in quotes, which cannot be `local`", &arg.span);
                return None;
            };
            if self.awaits(group) {
                continue;
            }
            let mut results = Table::default();
            for (name, question) in [("variables", ResultQuery::Variables), ("metadata", ResultQuery::Metadata)] {
                results.insert(&name.into(), withholding_masked(group, &self.results(group, question, rows)?));
            }
            all.insert(&group.into(), results.into());
        }
        Some(self.ir.constant(all))
    }

    /// A value of a group's results. The archive has no secrets, and to go on with a mask would give wrong results.
    fn unless_masked(&mut self, value: Id, group: &str, name: &str, rows: Id) -> Option<Id> {
        let is_masked = self.ir.known(value).is_some_and(Value::is_masked);
        if is_masked {
            self.unknown(&masked(group, name), rows);
        }
        (!is_masked).then_some(value)
    }

    /// Whether the group is the one whose csvpaths are passing the line on.
    fn is_running(&self, group: &str) -> bool {
        self.options.group.breadth_first && self.options.group.name.as_deref() == Some(group)
    }

    /// An earlier member's variable. Stacks and tables are seen as they grow, but a plain value stays the first seen.
    fn running_variable(&mut self, expr: &Expr, name: &str, key: Option<&str>, rows: Id) -> Id {
        let reason = format!("no earlier csvpath of this run has set the variable `{name}`");
        let Some((member, variable)) = self.earlier_variable(name) else {
            self.unknown(&reason, rows);
            return Id::NONE;
        };
        let (_, is_unset) = self.load_if_set(variable, rows);
        let unset = self.ir.and(rows, is_unset);
        self.unknown(&reason, unset);
        let whole = self.ir.load(variable, rows, Id::NONE);
        let value = self.under(whole, key, rows);
        if key.is_none() && !self.paths[member].expressions().any(|setter| sets_plain_value(setter, name)) {
            return value;
        }
        let first = Target::Fixed(self.private(expr, "first seen"));
        self.run_on(&first_seen::KERNEL, first, rows, &[value])
    }

    fn printed_of_running(&mut self, scope: Scope, name: &str, key: Option<&str>, rows: Id) -> Id {
        let unknown = self.ir.text(name);
        match (scope, self.earlier_variable(name), self.paths.iter().find_map(|path| path.field(name))) {
            (Scope::Variables, Some((_, variable)), _) => self.printed_variable(variable, unknown, key, rows),
            (Scope::Metadata, _, Some(field)) => self.ir.text(field),
            _ => unknown,
        }
    }

    fn under(&mut self, whole: Id, key: Option<&str>, rows: Id) -> Id {
        let Some(key) = key else { return whole };
        let key = self.ir.text(key);
        self.ir.call(&value_under::KERNEL, rows, &[whole, key])
    }

    fn variable_of(&mut self, group: &str, name: &str, rows: Id) -> Id {
        if self.awaits(group) {
            return self.ir.unbound();
        }
        let Some(variables) = self.results(group, ResultQuery::Variables, rows) else { return Id::NONE };
        match field(&variables, name) {
            Some(value) => self.ir.constant(value),
            None => {
                self.unknown(&format!("the results of `{group}` have no variable `{name}`"), rows);
                Id::NONE
            }
        }
    }

    fn column_of(&mut self, group: &str, header: &str, id: Option<&str>, rows: Id) -> Option<Id> {
        if self.awaits(group) {
            return Some(self.ir.unbound());
        }
        let question = ResultQuery::Column { header: header.to_owned(), id: id.map(str::to_owned) };
        self.results(group, question, rows).map(|cells| self.ir.constant(cells))
    }

    /// Whether the group's results can be asked for, but only once a run starts.
    fn awaits(&mut self, group: &str) -> bool {
        self.runs.is_some() && !self.is_running(group) && self.ir.bindings().is_none()
    }

    /// The project's answer. Where it has none, its reason is an error on the rows.
    fn results(&mut self, group: &str, question: ResultQuery, rows: Id) -> Option<Value<'static>> {
        let span = self.ir.span.clone();
        if self.is_running(group) {
            let message =
                format!("`{group}` has no results while it runs breadth-first; only its variables can be read");
            self.refuse("reference", message, &span);
            return None;
        }
        let Some(runs) = &mut self.runs else {
            self.refuse("reference", format!("`{group}` refers to another run, which needs a project"), &span);
            return None;
        };
        runs.ask(group, question).map_err(|reason| self.unknown(&reason, rows)).ok()
    }

    fn unknown(&mut self, reason: &str, rows: Id) {
        let reason = self.ir.text(reason);
        self.complain(rows, "reference", reason);
    }
}

fn masked(group: &str, name: &str) -> String {
    format!("`{name}` holds a secret, which is masked in the results of `{group}`; read it with env()")
}

fn withholding_masked(group: &str, fields: &Value<'static>) -> Value<'static> {
    let Value::Table(fields) = fields else { return fields.clone() };
    let mut shown = Table::clone(fields);
    for (name, _) in fields.iter().filter(|(_, value)| value.is_masked()) {
        shown.insert(&name, Value::object(Withheld(masked(group, &name.to_string()))));
    }
    shown.into()
}

fn sets_plain_value(expr: &Expr, variable: &str) -> bool {
    match &expr.kind {
        ExprKind::Assignment(name, _) => name.text == variable && name.label().is_none(),
        _ => expr.call_of(&["counter", "sum"]).is_some_and(|(name, _)| name.label().unwrap_or(&name.text) == variable),
    }
}

fn field(fields: &Value<'static>, name: &str) -> Option<Value<'static>> {
    if let Value::Table(fields) = fields { fields.get(&name.into()).cloned() } else { None }
}
