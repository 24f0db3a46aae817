//! Lines, headers and variables, laid out for people to read.

use shardpath_scalar::number::Integer;
use shardpath_scalar::table::{GridCell, simple_grid};

use crate::lift::{Optional, Rest, Verbatim};
use crate::line::EditedLine;
use crate::{Context, Fault, Headers, State, Value};

kernel! {
    /// The cells that `columns` lists, or else all, in the line's order. `quoting` is `quotes` or `single`.
    pub fn line_text(
        line: EditedLine<'_, 'a>,
        columns: &Value<'a>,
        context: &Context<'a>,
        delimiter: Optional<&'a str>,
        quoting: Optional<&'a str>,
    ) -> Verbatim<&'a str> {
        let quote = match quoting.0 {
            Some("quotes") => "\"",
            Some("single") => "'",
            _ => "",
        };
        let is_kept = |&index: &usize| match columns {
            Value::List(columns) => columns.position(&index.into()).is_some(),
            _ => true,
        };
        Verbatim(context.write(|out| {
            for (place, index) in (0..line.width()).filter(is_kept).enumerate() {
                out.extend([if place > 0 { delimiter.0.unwrap_or(",") } else { "" }, quote]);
                line.cell(index).write(out);
                out.push_str(quote);
            }
        }))
    }

    /// A table of the headers and their indexes.
    pub fn header_grid(headers: &Headers) -> Value<'a> {
        let names = headers.names().iter().enumerate();
        grid(["#N", "#Name"], names.map(|(index, name)| vec![cell(&index.into()), GridCell::Text(name.clone())]))
    }

    /// A table of the line's cells from one index to another, or of one cell, or of all.
    pub fn row_grid(
        line: EditedLine<'_, 'a>,
        headers: &Headers,
        from: Optional<i64>,
        to: Optional<i64>,
    ) -> Result<Value<'a>, Fault> {
        let (names, width) = (headers.names(), line.width() as i64);
        if let Some(only) = from.0.filter(|&from| to.0.is_none_or(|to| to == from)) {
            let index = if only < 0 { only + width } else { only };
            if !(0..width).contains(&index) {
                return Err(Fault::new("header", format_args!("the line has no cell {only}")));
            }
            let name = names.get(index as usize).map_or("", String::as_str);
            return Ok(grid([name], [vec![cell(&line.cell(index as usize))]]));
        }
        let shown = from.0.unwrap_or(0).max(0) as usize..to.0.unwrap_or(width).saturating_add(1).clamp(0, width) as usize;
        let title = |index: usize| names.get(index).map_or_else(String::new, |name| format!("#{name} (#{index})"));
        Ok(grid(shown.clone().map(title), [shown.map(|index| cell(&line.cell(index))).collect()]))
    }

    /// A table of the variables of these names, or of all. A single stack or table gets a row for each entry.
    pub fn variable_grid(names: Rest<'_, 'a>, state: &State) -> Result<Value<'a>, Fault> {
        let find = |name: Value| {
            let found = state.variables().find(|(other, _)| name.as_text() == Some(other));
            found.ok_or_else(|| Fault::new("variable", format_args!("there is no variable {}", name.brief())))
        };
        let named = names.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        let shown = match named[..] {
            [(name, Value::List(list))] => return Ok(grid([name], list.items().iter().map(|item| vec![cell(item)]))),
            [(name, Value::Table(table))] => {
                return Ok(grid([name, "Tracking"], table.iter().map(|(key, value)| vec![cell(&key), cell(value)])));
            }
            [] => state.variables().collect(),
            _ => named,
        };
        Ok(grid(shown.iter().map(|(name, _)| *name), [shown.iter().map(|(_, value)| cell(value)).collect()]))
    }

    /// A table of fields: first those whose keys and values alternate in `fields`, then those of the table `more`.
    pub fn field_grid(more: &Value<'a>, fields: Rest<'_, 'a>) -> Value<'a> {
        let fields: Vec<GridCell> = fields.iter().map(|field| cell(&field)).collect();
        let mut rows: Vec<Vec<GridCell>> = fields.chunks(2).map(<[GridCell]>::to_vec).collect();
        if let Value::Table(more) = more {
            rows.extend(more.iter().map(|(key, value)| vec![cell(&key), cell(value)]));
        }
        grid(["Key", "Value"], rows)
    }
}

fn grid<'a>(
    titles: impl IntoIterator<Item = impl Into<String>>,
    rows: impl IntoIterator<Item = Vec<GridCell>>,
) -> Value<'a> {
    let titles: Vec<String> = titles.into_iter().map(Into::into).collect();
    simple_grid(&titles, &Vec::from_iter(rows)).into()
}

fn cell(value: &Value) -> GridCell {
    match value {
        Value::None => GridCell::None,
        Value::Bool(truth) => GridCell::Bool(*truth),
        Value::Int(number) => GridCell::Int(Integer::Small(*number)),
        Value::Float(number) => GridCell::Float(*number),
        other => GridCell::Text(other.to_string()),
    }
}
