//! The keys of a table, and those of them that must be unique.

use shardpath_vm::kernels::conditions::{first_sighting, is_same_count};
use shardpath_vm::kernels::duplicates::key_of_values;
use shardpath_vm::kernels::fields::quoted;
use shardpath_vm::kernels::position::LINE_COUNT;
use shardpath_vm::{SiteKind, Target};

use super::Table;
use super::lower::{FieldCells, TableLowering};
use super::schema::{Key, Schema};
use crate::diagnostic::Span;
use crate::ir::Id;
use crate::specialize::MessagePart::{self, Gist, Text, Value};

impl Schema {
    pub(super) fn key_spans(&self) -> impl Iterator<Item = Span> {
        self.unique_keys.iter().chain(self.foreign_keys.iter().map(|foreign| &foreign.key)).map(|key| key.span.clone())
    }
}

/// The cells of a key's fields.
pub(super) struct KeyCells<'t> {
    parts: Vec<FieldCells<'t>>,
    /// The rows on which each has a value. As in SQL, the others are not checked.
    pub(super) rows: Id,
    /// One text for all those values.
    pub(super) value: Id,
}

impl<'t> TableLowering<'t> {
    /// `cells` has those of each field that the file has.
    pub(super) fn keys(&mut self, tables: &[Table], cells: &[Option<FieldCells<'t>>]) {
        let Some(schema) = &self.table.schema else { return };
        for key in &schema.unique_keys {
            self.key_cells(key, cells).inspect(|cells| self.unique(cells));
        }
        schema.foreign_keys.iter().for_each(|key| self.foreign_key(key, tables, cells));
    }

    /// None if the file lacks a field of the key.
    pub(super) fn key_cells(&mut self, key: &Key, cells: &[Option<FieldCells<'t>>]) -> Option<KeyCells<'t>> {
        self.draft.ir.span = key.span.clone();
        let parts: Vec<FieldCells> = key.fields.iter().map(|&field| cells[field]).collect::<Option<_>>()?;
        let rows = parts.iter().fold(Id::YES, |rows, part| self.draft.ir.and(rows, part.valued));
        let values = Vec::from_iter(parts.iter().map(|&part| self.value(part)));
        let value =
            if let [only] = values[..] { only } else { self.draft.ir.call(&key_of_values::KERNEL, rows, &values) };
        Some(KeyCells { parts, rows, value })
    }

    fn unique(&mut self, key: &KeyCells) {
        let (seen, count) = (Target::Fixed(self.draft.tables.private()), self.draft.ir.call(&LINE_COUNT, Id::YES, &[]));
        let first = self.draft.ir.apply(&first_sighting::KERNEL, seen, key.rows, &[key.value, count], &[]);
        let new = self.draft.holding(&is_same_count::KERNEL, key.rows, &[first, count]);
        let repeated = self.draft.ir.and_not(key.rows, new);
        self.refuse_key(
            key,
            "duplicate",
            repeated,
            &[Gist("not unique"), Text(": record "), Value(first), Text(" has it too")],
        );
    }

    /// Says on these rows what the key is. The error is one of its first column.
    pub(super) fn refuse_key(
        &mut self,
        KeyCells { parts, .. }: &KeyCells,
        code: &'static str,
        rows: Id,
        failure: &[MessagePart],
    ) {
        let mut message = Vec::new();
        for (place, part) in parts.iter().enumerate() {
            message.extend(
                (place > 0).then_some([Text(" with "), Text(&part.field.name), Text(" ")]).into_iter().flatten(),
            );
            message.push(Value(self.draft.ir.call(&quoted::KERNEL, rows, &[part.text])));
        }
        let message = [&message[..], &[Text(" is ")], failure].concat();
        self.draft.complain(SiteKind::Fault, code, rows, Some((&parts[0].field.name, parts[0].text)), &message);
    }
}
