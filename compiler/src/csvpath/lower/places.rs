//! Where the types of a schema find their cells.

use std::collections::HashMap;
use std::ptr;

use shardpath_vm::kernels::cells::{CELL, find_header};
use shardpath_vm::kernels::editing::{Sites, before_edits};
use shardpath_vm::kernels::types::layout::{SchemaPart, column_after, column_from};
use shardpath_vm::{CallSite, Value};

use super::Lowering;
use crate::csvpath::syntax::Expr;
use crate::csvpath::walk::header_index;
use crate::ir::Id;

/// One column of a schema. The counts are those of a [`CallSite`].
#[derive(Clone, Copy)]
pub(super) struct SchemaColumn {
    index: Id,
    columns_before: usize,
    namesakes_before: usize,
}

impl Lowering<'_> {
    /// The headers that a schema judges. Edits of headers last from line to line, so those after it are undone.
    pub(crate) fn headers_for(&mut self, schema: &Expr) -> Id {
        let later = self.path.expressions().skip_while(|&expr| !ptr::eq(expr, schema));
        let edits = later.filter(|expr| expr.call_of(&["append", "rename"]).is_some());
        let (headers, sites) = (self.line_headers(), Vec::from_iter(edits.map(|edit| edit.span.start as i64)));
        if sites.is_empty() {
            return headers;
        }
        let sites = self.ir.constant(Value::object(Sites(sites)));
        self.ir.call(&before_edits::KERNEL, self.line.flow.evaluated, &[headers, sites])
    }

    /// Gives each of a schema's `columns`, which stand for these `parts`, its place among the headers.
    pub(crate) fn assign_places(&mut self, headers: Id, columns: &[Expr], parts: &[SchemaPart]) {
        let rows = self.line.flow.evaluated;
        let (mut anchor, mut distance, mut columns_before) = (self.ir.constant(0i64), 0usize, 0usize);
        let (mut namesakes, mut all_are_named) = (HashMap::<String, usize>::new(), true);
        let mut follows_open = false;
        for (column, part) in columns.iter().zip(parts) {
            let operands = [anchor, self.ir.constant(distance.min(i64::MAX as usize))];
            let mut index = self.ir.call(&column_after::KERNEL, rows, &operands);
            let mut namesakes_before = 0;
            if let SchemaPart::Named(name) = part {
                let seen = namesakes.entry(name.to_lowercase()).or_default();
                namesakes_before = std::mem::replace(seen, *seen + 1);
                let text = self.ir.text(name);
                index = match header_index(name) {
                    Some(index) if follows_open || index as usize == columns_before => self.ir.constant(index),
                    // Digits that are not its index are its name, as a year is.
                    Some(_) => index,
                    // No earlier column can have the name, so other rules that read it share the work.
                    None if all_are_named && namesakes_before == 0 => {
                        self.ir.call(&find_header::KERNEL, rows, &[headers, text])
                    }
                    None => self.ir.call(&column_from::KERNEL, rows, &[headers, text, index]),
                };
                (anchor, distance) = (index, 0);
            }
            let place = SchemaColumn { index, columns_before, namesakes_before };
            self.line.places.extend(column.descendants().take(2).map(|expr| (ptr::from_ref(expr), place)));
            all_are_named &= matches!(part, SchemaPart::Named(name) if header_index(name).is_none());
            follows_open = *part == SchemaPart::Open;
            distance = distance.saturating_add(part.least_width());
            columns_before = columns_before.saturating_add(part.least_width());
        }
    }

    /// The trimmed cell under the header that `expr` names. In a schema it is that at its own place.
    pub(crate) fn cell_named_by(&mut self, expr: &Expr, header: &str, rows: Id) -> Id {
        match self.place_of(expr) {
            Some(place) => self.cell_under(header, place.index, rows),
            None => self.cell(header, rows),
        }
    }

    /// The cell of a type that names no header, or None outside a schema.
    pub(crate) fn cell_in_place(&mut self, column: &Expr, rows: Id) -> Id {
        self.place_of(column).map_or(Id::NONE, |place| self.cell_at(&CELL, place.index, rows))
    }

    /// Where the current call stands.
    pub(super) fn setting(&self) -> CallSite {
        let place = self.line.within.last().and_then(|call| self.place_of(call));
        let (columns_before, namesakes_before) = place.map_or((0, 0), |at| (at.columns_before, at.namesakes_before));
        CallSite { rule: self.line.flow.component, span: self.ir.span.clone(), columns_before, namesakes_before }
    }

    fn place_of(&self, expr: &Expr) -> Option<SchemaColumn> {
        self.line.places.get(&ptr::from_ref(expr)).copied()
    }
}
