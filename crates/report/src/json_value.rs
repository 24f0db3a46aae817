//! Values as JSON.

use std::collections::HashMap;
use std::io::{self, Write};

use shardpath_scalar::text::redact;
use shardpath_scalar::window;
use shardpath_vm::{Table, Value};

pub(super) fn write_text(text: &str, out: &mut impl Write) -> io::Result<()> {
    Ok(serde_json::to_writer(out, &redact(text))?)
}

/// As [`write_text`], and quicker for the usual text.
#[inline(always)]
pub(super) fn push_text(text: &str, out: &mut Vec<u8>) {
    if !window::is_plain_ascii(text.as_bytes(), *b"\"\\/") {
        return write_text(text, out).expect("writing to memory succeeds");
    }
    out.push(b'"');
    window::push(text.as_bytes(), out);
    out.push(b'"');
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
        Value::List(list) => write_many(b"[]", list.items().iter().map(|item| (None, item)), out),
        Value::Table(table) => write_table(table, out),
    }
}

/// Writes items, or members whose keys are text. There may be millions, so the usual ones are put together in a buffer.
fn write_many<'v, W: Write>(
    [open, close]: &[u8; 2],
    items: impl Iterator<Item = (Option<Value<'v>>, &'v Value<'v>)>,
    out: &mut W,
) -> io::Result<()> {
    const BUFFER: usize = 64 << 10;
    let mut buffer = vec![*open];
    for (place, (key, value)) in items.enumerate() {
        if place > 0 {
            buffer.extend_from_slice(b", ");
        }
        if let Some(Value::Text(key)) = &key {
            push_text(key, &mut buffer);
            buffer.extend_from_slice(b": ");
        }
        match value {
            Value::Int(number) => window::push(itoa::Buffer::new().format(*number).as_bytes(), &mut buffer),
            Value::Text(text) => push_text(text, &mut buffer),
            Value::List(_) | Value::Table(_) => {
                out.write_all(&std::mem::take(&mut buffer))?;
                write_value(value, out)?;
            }
            other => write_value(other, &mut buffer)?,
        }
        if buffer.len() >= BUFFER {
            out.write_all(&buffer)?;
            buffer.clear();
        }
    }
    buffer.push(*close);
    out.write_all(&buffer)
}

fn write_table<W: Write>(table: &Table, out: &mut W) -> io::Result<()> {
    if table.has_only_text_keys() {
        return write_many(b"{}", table.iter().map(|(key, value)| (Some(key), value)), out);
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
