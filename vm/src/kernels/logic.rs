//! Constants, and tests for a value's presence.

use crate::kernels::plain::where_present;
use crate::line::EditedLine;
use crate::{Context, Headers, State, Value};

kernel! {
    /// Always true.
    pub fn yes() -> bool {
        true
    }

    /// Always false.
    pub fn no() -> bool {
        false
    }

    /// Whether there is a value: the opposite of `empty`.
    #[fast_path(where_present::<true>)]
    pub fn exists(value: &Value<'a>, context: &Context<'a>) -> bool {
        !is_empty(value, context)
    }

    /// Whether the value is none-like, a stack of nothing but empty values, or a table without keys.
    #[fast_path(where_present::<false>)]
    pub fn is_empty(value: &Value<'a>, context: &Context<'a>) -> bool {
        match value {
            Value::List(_) | Value::Table(_) => holds_nothing(value, context),
            other => context.is_missing(other),
        }
    }

    /// Whether the value is not blank.
    #[fast_path(where_present::<true>)]
    pub fn is_filled(value: &Value<'a>) -> bool {
        !value.is_blank()
    }

    /// Whether all the line's cells are empty.
    pub fn all_cells_empty(line: EditedLine<'_, 'a>, context: &Context<'a>) -> bool {
        line.values().all(|cell| is_empty(&cell, context))
    }

    /// Whether the line has a cell for each header and no more, and none is blank.
    pub fn all_cells_filled(line: EditedLine<'_, 'a>, headers: &Headers) -> bool {
        line.width() == headers.names().len() && line.values().all(|cell| !cell.is_blank())
    }

    /// Whether a cell is not blank.
    pub fn any_cell_filled(line: EditedLine<'_, 'a>) -> bool {
        line.values().any(|cell| !cell.is_blank())
    }

    /// Whether a cell, untrimmed, prints as this text.
    pub fn any_cell_reads(line: EditedLine<'_, 'a>, text: &'a str, context: &Context<'a>) -> bool {
        line.cells().any(|cell| reads(&cell, text, context))
    }

    /// Whether no variable is blank.
    pub fn all_variables_filled(state: &State) -> bool {
        state.variables().all(|(_, value)| !value.is_blank())
    }

    /// Whether a variable is not blank.
    pub fn any_variable_filled(state: &State) -> bool {
        state.variables().any(|(_, value)| !value.is_blank())
    }

    /// Whether a variable prints as this text.
    pub fn any_variable_reads(text: &'a str, context: &Context<'a>, state: &State) -> bool {
        state.variables().any(|(_, value)| reads(value, text, context))
    }
}

fn holds_nothing(collection: &Value, context: &Context) -> bool {
    /// How many of a stack's first items are known to be empty.
    #[derive(Default)]
    struct EmptyStart(usize);

    match collection {
        Value::List(list) => list.digests.with(|EmptyStart(known)| {
            *known += list.items()[*known..].iter().take_while(|item| is_empty(item, context)).count();
            *known == list.items().len()
        }),
        other => matches!(other, Value::Table(table) if table.is_empty()),
    }
}

#[inline]
fn reads<'a>(value: &Value<'a>, text: &str, context: &Context<'a>) -> bool {
    match value {
        Value::Text(own) => own == text,
        // Each item takes a character at least, so a long collection need not be printed.
        Value::List(list) if list.items().len() > text.len() => false,
        Value::Table(table) if table.len() > text.len() => false,
        other => context.text_of(other) == text,
    }
}
