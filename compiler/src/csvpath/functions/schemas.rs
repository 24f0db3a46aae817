//! Schemas: a type for each column of a line.

use shardpath_scalar::number::{self, Integer};
use shardpath_scalar::typed::ColumnType;
use shardpath_vm::kernels::duplicates::{is_repeat, key_of_values};
use shardpath_vm::kernels::types::layout::{SchemaLayout, SchemaPart, fills_layout, has_other_width, layout_width};
use shardpath_vm::kernels::values::require;
use shardpath_vm::{Target, Value};

use super::types::{repeats, value_or_cell};
use crate::csvpath::lower::{Call, Lowering};
use crate::csvpath::registry::{Example, Kinds, Takes};
use crate::csvpath::syntax::{Expr, ExprKind, Qualifier, Term};
use crate::ir::Id;

pub(crate) const SCHEMAS: &[&str] = &["line", "parquet"];
pub(super) const TYPES: &[&str] =
    &["string", "integer", "decimal", "boolean", "date", "datetime", "email", "url", "uuid"];
const BLANKS: &[&str] = &["blank", "nonspecific", "unspecified"];

pub(super) const COLUMNS: &[Takes] = &[Takes::any("types", Kinds::FUNCTION).on_demand()];

functions! {
    #![family = "Types and schemas"]

    /// Whether the line fits a schema, which has a type for each column. Every misfit is an error.
    ///
    /// The headers must be those that the types name, in order, as the components before it have left them. Nameless
    /// ones may follow. A line needs a cell for each type, and its further cells must be blank unless the schema ends
    /// in `wildcard()`. With `distinct`, no two lines may agree in all typed columns.
    #[function(
        takes = COLUMNS,
        own_notnone = true,
        example = Example(
            "$[1*][ line(string.notnone(#sku), integer(#qty)) ]",
            "sku,qty\nA1,3\n,4\nC3,x",
            "A1,3\n! line 2\n! line 3",
        ),
    )]
    fn line(cx, call) {
        let fits = fits_schema(cx, call);
        cx.verdict(call.rows, fits)
    }

    /// In `line()`, one column of any content. It takes `notnone` and `distinct`, as a type does.
    #[function(
        names = BLANKS,
        takes = &[Takes::optional("header", Kinds::HEADER)],
        own_notnone = true,
        example = Example("$[1*][ line(blank(), integer(#qty)) ]", "sku,qty\n?,3\n?,x", "?,3\n! line 2"),
    )]
    fn blank(cx, call) {
        expect_parent(cx, call, &["line"]);
        let cell = match call.args.first() {
            Some(header) => cx.value(header, call.rows),
            None => cx.cell_in_place(call.expr, call.rows),
        };
        let present = if call.has(Qualifier::NotNone) { cx.run(&require::KERNEL, call.rows, &[cell]) } else { Id::YES };
        let rows = cx.ir.and(call.rows, present);
        let repeats = repeats(cx, call, cell, rows);
        let fits = cx.ir.and_not(present, repeats);
        cx.verdict(call.rows, fits)
    }

    /// In `line()`, `count` columns of any content. Without a count, or with `"*"`, it reaches to the header of the
    /// next type or to the end.
    #[function(
        takes = &[Takes::optional("count", Kinds::LITERAL)],
        example = Example("$[1*][ line(wildcard(), integer(#c)) ]", "a,b,c\nx,y,1\nx,y,z", "x,y,1\n! line 2"),
    )]
    fn wildcard(cx, call) {
        expect_parent(cx, call, SCHEMAS);
        cx.verdict(call.rows, Id::YES)
    }
}

/// The type of the column that a call describes, if it is one of the types.
pub(crate) fn type_of(call: &Expr) -> Option<ColumnType> {
    Some(match call.call_of(TYPES)?.0.text.as_str() {
        "integer" => ColumnType::INTEGER,
        "decimal" => ColumnType::DECIMAL,
        "boolean" => ColumnType::Boolean,
        "date" => ColumnType::Date,
        "datetime" => ColumnType::TIMESTAMP,
        _ => ColumnType::Text,
    })
}

/// The columns of the schema that the current call is one of.
pub(super) fn enclosing_schema<'s>(cx: &Lowering<'s>) -> Option<&'s [Expr]> {
    Some(cx.parent()?.call_of(SCHEMAS)?.1)
}

fn expect_parent(cx: &mut Lowering, call: Call, parents: &[&str]) {
    if cx.parent().is_none_or(|parent| parent.call_of(parents).is_none()) {
        let message = format!("`{}` can only be an argument of `{}`", call.name.text, parents.join("` or `"));
        cx.refuse("arguments", message, &call.expr.span);
    }
}

/// The rows that fit the schema which the call's arguments make. The others have errors.
pub(super) fn fits_schema<'s>(cx: &mut Lowering<'s>, call: Call<'s>) -> Id {
    let in_shape = has_shape(cx, call);
    let typed = call.args.iter().fold(call.rows, |so_far, column| {
        if [TYPES, BLANKS, &["none", "wildcard"]].iter().all(|names| column.call_of(names).is_none()) {
            let message = format!("`{}` takes only types, such as `string(#name)` or `blank()`", call.name.text);
            cx.refuse("arguments", message, &column.span);
        }
        let fits = cx.vote(column, call.rows);
        cx.ir.and(so_far, fits)
    });
    let (fits, repeats) = (cx.ir.and(typed, in_shape), repeated_lines(cx, call, typed));
    cx.ir.and_not(fits, repeats)
}

/// Places the types, and gives the rows whose headers and width fit. Cells are only read where the width is another.
fn has_shape(cx: &mut Lowering, call: Call) -> Id {
    let layout = match layout(call.args) {
        Ok(layout) => layout,
        Err(problem) => {
            let problem = cx.ir.text(problem);
            cx.complain(call.rows, "header", problem);
            return Id::NO;
        }
    };
    let (headers, is_open) = (cx.headers_for(call.expr), layout.0.last() == Some(&SchemaPart::Open));
    cx.assign_places(headers, call.args, &layout.0);
    let layout = cx.ir.constant(Value::object(layout));
    let needed = cx.run(&layout_width::KERNEL, call.rows, &[headers, layout]);
    let (rows, width) = (cx.without_faults(needed, call.rows), cx.width(call.rows));
    let differs = cx.ir.call(&has_other_width::KERNEL, rows, &[width, needed, is_open.into()]);
    let odd = cx.ir.and(rows, differs);
    let harmless = cx.run(&fills_layout::KERNEL, odd, &[headers, needed]);
    let misfits = cx.ir.and_not(odd, harmless);
    cx.ir.and_not(rows, misfits)
}

/// Those of the rows whose typed columns repeat an earlier line's, if the schema is `distinct`.
fn repeated_lines<'s>(cx: &mut Lowering<'s>, call: Call<'s>, rows: Id) -> Id {
    if !call.has(Qualifier::Distinct) {
        return Id::NO;
    }
    let parts: Vec<Id> = call.args.iter().filter_map(|column| content(cx, column, call.rows)).collect();
    let key = cx.ir.call(&key_of_values::KERNEL, rows, &parts);
    let seen = Target::Fixed(cx.private(call.expr, "distinct"));
    let is_repeat = cx.run_on(&is_repeat::KERNEL, seen, rows, &[key]);
    let (repeats, message) = (cx.ir.and(rows, is_repeat), cx.ir.text("an earlier line has the same values"));
    cx.complain(repeats, "duplicate", message);
    repeats
}

/// What a typed column holds: its cell or, for a date, the parsed value.
pub(super) fn content<'s>(cx: &mut Lowering<'s>, column: &'s Expr, rows: Id) -> Option<Id> {
    let subject = column.call_of(TYPES)?.1.first()?;
    Some(match column.call_of(&["date", "datetime"]) {
        Some(_) => cx.value(column, rows),
        None => value_or_cell(cx, subject, rows),
    })
}

fn layout(columns: &[Expr]) -> Result<SchemaLayout, &'static str> {
    let parts: Vec<SchemaPart> = columns.iter().map(part).collect::<Result<_, _>>()?;
    match parts.windows(2).any(|pair| matches!(pair, [SchemaPart::Open, SchemaPart::Open | SchemaPart::Any(_)])) {
        true => Err("a wildcard without a count must be last, or be followed by a type that names a header"),
        false => Ok(SchemaLayout(parts)),
    }
}

/// The columns that an argument of a schema stands for.
pub(super) fn part(column: &Expr) -> Result<SchemaPart, &'static str> {
    let subject = column.children().next();
    if column.call_of(&["wildcard"]).is_some() {
        let count = match subject.map(|subject| &subject.kind) {
            None => return Ok(SchemaPart::Open),
            Some(ExprKind::Term(Term::Text(text))) if text == "*" => return Ok(SchemaPart::Open),
            Some(ExprKind::Term(Term::Text(text))) => number::plain_int(text),
            Some(ExprKind::Term(Term::Int(count))) => Some(count.clone().into()),
            Some(_) => None,
        };
        return match count {
            Some(Integer::Small(count @ 0..)) => Ok(SchemaPart::Any(count as usize)),
            _ => Err("a wildcard takes a number of columns, or \"*\""),
        };
    }
    match subject.map(|subject| (&subject.kind, subject.literal_text())) {
        None if column.call_of(TYPES).is_none() => Ok(SchemaPart::Any(1)),
        Some((ExprKind::Header(name), _)) => Ok(SchemaPart::Named(name.text.clone())),
        Some((_, Some(name))) if column.call_of(&["boolean", "none"]).is_some() => {
            Ok(SchemaPart::Named(name.to_owned()))
        }
        _ => Err("each type of a schema must name a header"),
    }
}
