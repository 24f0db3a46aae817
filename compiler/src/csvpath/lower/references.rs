//! References to the results of other runs, such as `$codes.variables.known`.

use shardpath_vm::kernels::values::{is_some, part_of};
use shardpath_vm::kernels::variables::value_under;
use shardpath_vm::{Table, Value};

use super::{Answer, Lowering};
use crate::csvpath::runs::Question;
use crate::csvpath::syntax::{Expr, Scope};
use crate::diagnostic::Diagnostic;
use crate::ir::Id;

const FORMS: &str = "write `$GROUP.variables.NAME` or `$GROUP.headers.NAME`, with a key or an identity after it if \
    need be; `$GROUP.metadata.NAME` works in the text of `print()`, and `$GROUP.csvpaths.ID` in `import()`";

impl Lowering<'_> {
    /// A reference as an operand or a component. What the project does not have is an error on each line.
    pub(super) fn reference(&mut self, expr: &Expr, words: &[String], rows: Id) -> Answer {
        let value = match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [group, "variables", name, key @ ..] if key.len() < 2 && !name.is_empty() => {
                let whole = self.variable_of(group, name, rows);
                key.first().map_or(whole, |key| {
                    let key = self.ir.text(key);
                    self.ir.call(&value_under::KERNEL, rows, &[whole, key])
                })
            }
            [group, "headers", name, id @ ..] if id.len() < 2 && !name.is_empty() => {
                self.column_of(group, name, id.first().copied(), rows).unwrap_or(Id::NONE)
            }
            _ => {
                let message = "this is not a reference to a variable or a header";
                self.mistakes.push(Diagnostic::error("reference", message, expr.span.clone()).help(FORMS));
                Id::NONE
            }
        };
        Answer::new(value, self.ir.call(&is_some::KERNEL, rows, &[value]))
    }

    /// A reference in the text of `print()`, or None if the text cannot be made. An unknown name prints as itself.
    pub(super) fn printed(&mut self, group: &str, scope: Scope, name: &str, key: Option<&str>, rows: Id) -> Option<Id> {
        let question = match scope {
            Scope::Variables => Question::Variables,
            Scope::Metadata => Question::Metadata,
            Scope::Headers => return self.column_of(group, name, key, rows),
            Scope::Runtime => {
                let message = format!(
                    "`${group}.csvpath` cannot be printed: of another run, only the variables, the headers and the metadata can"
                );
                self.refuse("reference", message, &self.ir.span.clone());
                return None;
            }
        };
        let Some(whole) = field(&self.results(group, question, rows)?, name) else { return Some(self.ir.text(name)) };
        let whole = self.ir.constant(whole);
        Some(key.map_or(whole, |key| {
            let key = self.ir.text(key);
            self.ir.call(&part_of::KERNEL, rows, &[whole, key])
        }))
    }

    /// For a template: a table with the variables and the metadata of each group, or None if one has no results.
    pub(crate) fn results_by_group(&mut self, groups: &[Expr], rows: Id) -> Option<Id> {
        let mut all = Table::default();
        for arg in groups {
            let Some(group) = arg.literal_text().filter(|&group| group != "local") else {
                self.refuse("arguments", "a run is named by its group, in quotes, which cannot be `local`", &arg.span);
                return None;
            };
            let mut results = Table::default();
            for (name, question) in [("variables", Question::Variables), ("metadata", Question::Metadata)] {
                results.insert(&name.into(), self.results(group, question, rows)?);
            }
            all.insert(&group.into(), results.into());
        }
        Some(self.ir.constant(all))
    }

    fn variable_of(&mut self, group: &str, name: &str, rows: Id) -> Id {
        let Some(variables) = self.results(group, Question::Variables, rows) else { return Id::NONE };
        match field(&variables, name) {
            Some(value) => self.ir.constant(value),
            None => {
                self.unknown(&format!("the results of `{group}` have no variable `{name}`"), rows);
                Id::NONE
            }
        }
    }

    fn column_of(&mut self, group: &str, header: &str, id: Option<&str>, rows: Id) -> Option<Id> {
        let question = Question::Column { header: header.to_owned(), id: id.map(str::to_owned) };
        self.results(group, question, rows).map(|cells| self.ir.constant(cells))
    }

    /// The project's answer. Where it has none, its reason is an error on the rows.
    fn results(&mut self, group: &str, question: Question, rows: Id) -> Option<Value<'static>> {
        let Some(runs) = &mut self.runs else {
            let span = self.ir.span.clone();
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

fn field(fields: &Value<'static>, name: &str) -> Option<Value<'static>> {
    if let Value::Table(fields) = fields { fields.get(&name.into()).cloned() } else { None }
}
