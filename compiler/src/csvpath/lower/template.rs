//! The text of `print()` and `error()`, with its references filled in.

use shardpath_vm::kernels::cells::{CELL, has_cell};
use shardpath_vm::kernels::values::{join, part_of, same_value};
use shardpath_vm::{Value, VariableId};

use super::Lowering;
use crate::csvpath::syntax::{Scope, TemplatePiece, parse_template};
use crate::ir::Id;

/// What a variable reads as while it is unset, where that must be told from any value.
struct Unset;

impl Lowering<'_> {
    /// Gives the text, and the rows on which it could be made.
    pub(crate) fn template(&mut self, text: &str, mut rows: Id) -> (Id, Id) {
        let mut parts = Vec::new();
        for piece in parse_template(text) {
            match piece {
                TemplatePiece::Text(text) => parts.push(self.ir.text(&text)),
                TemplatePiece::Reference { root, scope, name, key } if root.is_empty() => {
                    parts.push(self.own_reference(scope, &name, key.as_deref(), rows));
                }
                TemplatePiece::Reference { root, scope, name, key } => {
                    match self.printed(&root, scope, &name, key.as_deref(), rows) {
                        Some(part) => parts.push(part),
                        None => rows = Id::NO,
                    }
                }
                TemplatePiece::Broken(reason) => {
                    let reason = self.ir.text(&reason);
                    self.complain(rows, "template", reason);
                    rows = Id::NO;
                }
            }
        }
        (self.ir.call(&join::KERNEL, rows, &parts), rows)
    }

    /// What is unknown prints as its name.
    fn own_reference(&mut self, scope: Scope, name: &str, key: Option<&str>, rows: Id) -> Id {
        let unknown = self.ir.text(name);
        let (whole, is_unknown) = match scope {
            Scope::Headers => {
                let (index, width) = (self.column(name), self.width(rows));
                let is_there = self.ir.call(&has_cell::KERNEL, rows, &[index, width]);
                let cell = self.cell_at(&CELL, index, rows);
                return self.ir.select(rows, is_there, cell, unknown);
            }
            Scope::Variables => {
                let variable = self.tables.named(name);
                return self.printed_variable(variable, unknown, key, rows);
            }
            Scope::Metadata => {
                let value = self.path.field(name).map(str::to_owned);
                let (value, is_unknown) = value.map_or((unknown, Id::YES), |value| (self.ir.constant(value), Id::NO));
                (self.recorded_field(unknown, value, rows), is_unknown)
            }
            Scope::Runtime => self.runtime(name, rows).map_or((unknown, Id::YES), |value| (value, Id::NO)),
        };
        let part = self.printed_part(whole, key, rows);
        if key.is_some() { self.ir.select(rows, is_unknown, unknown, part) } else { part }
    }

    pub(super) fn printed_variable(&mut self, variable: VariableId, unknown: Id, key: Option<&str>, rows: Id) -> Id {
        if key.is_none() {
            return self.ir.load(variable, rows, unknown);
        }
        let (whole, is_unset) = self.load_if_set(variable, rows);
        let part = self.printed_part(whole, key, rows);
        self.ir.select(rows, is_unset, unknown, part)
    }

    pub(super) fn printed_part(&mut self, whole: Id, key: Option<&str>, rows: Id) -> Id {
        let Some(key) = key else { return whole };
        let key = self.ir.text(key);
        self.ir.call(&part_of::KERNEL, rows, &[whole, key])
    }

    /// A variable's value, which means nothing on the rows where it is unset, and those rows.
    pub(super) fn load_if_set(&mut self, variable: VariableId, rows: Id) -> (Id, Id) {
        let unset = self.ir.constant(Value::object(Unset));
        let value = self.ir.load(variable, rows, unset);
        (value, self.ir.call(&same_value::KERNEL, rows, &[value, unset]))
    }
}
