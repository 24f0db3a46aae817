//! Values as text, written as Python writes them.

use std::fmt::{self, Write};

use shardpath_scalar::{date, number, text, window};

use crate::Value;

/// How much of a value an error message shows.
const BRIEF_CHARS: usize = 80;

impl Value<'_> {
    /// Appends the printed form: `None`, `True`, `4.0`, `['a', 1]`.
    #[inline(always)]
    pub fn write(&self, out: &mut String) {
        match self {
            Self::Text(cell) => window::push_str(cell, out),
            other => other.write_other(out),
        }
    }

    fn write_other(&self, out: &mut String) {
        match self {
            Self::None | Self::Object(_) => out.push_str("None"),
            Self::Bool(truth) => out.push_str(if *truth { "True" } else { "False" }),
            Self::Int(whole) => number::write_int(*whole, out),
            Self::Big(whole) => out.push_str(&whole.to_string()),
            Self::Float(float) => number::write_float(*float, out),
            Self::Text(cell) => out.push_str(cell),
            Self::Date(day) => date::write_date(*day, out),
            Self::DateTime(moment) => date::write_datetime(*moment, out),
            Self::List(list) => Value::write_stack(list.items(), out),
            Self::Table(table) => write_between('{', table.iter(), '}', out, |(key, value), out| {
                key.write_repr(out);
                out.push_str(": ");
                value.write_repr(out);
            }),
        }
    }

    /// Appends the printed form of a stack of these items.
    pub(crate) fn write_stack(items: impl IntoIterator<Item = impl std::borrow::Borrow<Self>>, out: &mut String) {
        write_between('[', items, ']', out, |item, out| item.borrow().write_repr(out));
    }

    /// Appends the form that a value has inside a collection, where text is quoted.
    pub fn write_repr(&self, out: &mut String) {
        match self {
            Self::Text(cell) => text::write_repr(cell, out),
            Self::Date(day) => _ = write!(out, "datetime.date({}, {}, {})", day.year(), day.month(), day.day()),
            Self::DateTime(moment) => write_datetime_repr(*moment, out),
            other => other.write_other(out),
        }
    }

    /// The value as an error message shows it: quoted if it is text, and cut if it is long.
    pub fn brief(&self) -> String {
        let (printed, quote) = match self {
            Self::None => return "a missing value".to_owned(),
            Self::Text(cell) => (cell.as_ref(), "\""),
            other => (&*other.to_string(), ""),
        };
        let printed = &*text::redact(printed);
        let shown = text::prefix(printed, BRIEF_CHARS);
        [quote, shown, if shown.len() < printed.len() { "…" } else { "" }, quote].concat()
    }
}

pub(super) fn write_between<T>(
    open: char,
    items: impl IntoIterator<Item = T>,
    close: char,
    out: &mut String,
    write: impl Fn(T, &mut String),
) {
    out.push(open);
    for (place, item) in items.into_iter().enumerate() {
        if place > 0 {
            out.push_str(", ");
        }
        write(item, out);
    }
    out.push(close);
}

fn write_datetime_repr(moment: date::DateTime, out: &mut String) {
    let at = moment.civil;
    let microsecond = at.subsec_nanosecond() / 1000;
    _ = write!(out, "datetime.datetime({}, {}, {}, {}, {}", at.year(), at.month(), at.day(), at.hour(), at.minute());
    _ = match (at.second(), microsecond) {
        (0, 0) => Ok(()),
        (second, 0) => write!(out, ", {second}"),
        (second, _) => write!(out, ", {second}, {microsecond}"),
    };
    _ = match moment.offset {
        None => write!(out, ")"),
        Some(0) => write!(out, ", tzinfo=datetime.timezone.utc)"),
        Some(seconds) => write!(out, ", tzinfo=datetime.timezone(datetime.timedelta(seconds={seconds})))"),
    };
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut printed = String::new();
        self.write(&mut printed);
        formatter.write_str(&printed)
    }
}
