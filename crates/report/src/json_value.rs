//! Values as JSON.

use std::collections::HashMap;
use std::io::{self, Write};

use shardpath_scalar::text::redact;
use shardpath_scalar::window::is_plain_ascii;
use shardpath_vm::{Table, Value};

pub(super) fn write_text(text: &str, out: &mut impl Write) -> io::Result<()> {
    if is_plain_ascii(text.as_bytes(), *b"\"\\/") {
        return [b"\"", text.as_bytes(), b"\""].into_iter().try_for_each(|part| out.write_all(part));
    }
    Ok(serde_json::to_writer(out, &redact(text))?)
}

/// Writes `items` between brackets, with commas.
pub(super) fn write_each<T, W: Write>(
    [open, close]: &[u8; 2],
    items: impl IntoIterator<Item = T>,
    out: &mut W,
    mut write: impl FnMut(T, &mut W) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(&[*open])?;
    for (place, item) in items.into_iter().enumerate() {
        out.write_all(if place > 0 { b", " } else { b"" })?;
        write(item, out)?;
    }
    out.write_all(&[*close])
}

/// Writes a variable as a member of a JSON object.
pub fn write_member<W: Write>(key: &str, value: &Value, out: &mut W) -> io::Result<()> {
    write_text(key, out)?;
    out.write_all(b": ")?;
    write_value(value, out)
}

/// What JSON has no form for is written as its text.
pub(super) fn write_value<W: Write>(value: &Value, out: &mut W) -> io::Result<()> {
    match value {
        Value::None | Value::Object(_) => out.write_all(b"null"),
        Value::Bool(truth) => write!(out, "{truth}"),
        Value::Int(number) => out.write_all(itoa::Buffer::new().format(*number).as_bytes()),
        Value::Big(number) => write!(out, "{number}"),
        Value::Float(number) if number.is_finite() => Ok(serde_json::to_writer(out, number)?),
        Value::Text(text) => write_text(text, out),
        Value::Float(_) | Value::Date(_) | Value::DateTime(_) => write_text(&value.to_string(), out),
        Value::List(list) => write_each(b"[]", list.items(), out, write_value),
        Value::Table(table) => write_table(table, out),
    }
}

fn write_table<W: Write>(table: &Table, out: &mut W) -> io::Result<()> {
    if table.has_only_text_keys() {
        return write_each(b"{}", table.iter(), out, |(key, value), out| {
            write_member(key.as_text().unwrap_or_default(), value, out)
        });
    }
    // Of two keys with one spelling, such as `1` and `"1"`, the later stands.
    let spelt = |key: Value| match key {
        Value::None => "null".to_owned(),
        Value::Bool(truth) => truth.to_string(),
        other => other.to_string(),
    };
    let mut latest: HashMap<String, &Value> = table.iter().map(|(key, value)| (spelt(key), value)).collect();
    let members = table.iter().filter_map(|(key, _)| latest.remove_entry(&spelt(key)));
    write_each(b"{}", members, out, |(key, value), out| write_member(&key, value, out))
}
