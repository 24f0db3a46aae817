//! Rows of typed cells as compact text, on their way from the rules to a table's writer.
//!
//! A cell is a whole number, which a null lacks, and then a letter for its kind. Text follows its length and letter.

use crate::number::write_int;

/// The type of a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum ValueType {
    /// Text. Its number is its length in bytes.
    Text = b't',
    /// A whole number.
    Int = b'i',
    /// The bits of a float.
    Float = b'f',
    /// 1 or 0.
    Bool = b'b',
    /// Days since 1970.
    Date = b'd',
    /// Microseconds since 1970.
    Moment = b'm',
}

const KINDS: [ValueType; 6] =
    [ValueType::Text, ValueType::Int, ValueType::Float, ValueType::Bool, ValueType::Date, ValueType::Moment];

/// One value of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RowValue<'t> {
    /// Its type.
    pub kind: ValueType,
    /// What its kind says, or None for a null.
    pub number: Option<i64>,
    /// Its text, which is empty for other kinds.
    pub text: &'t str,
}

impl RowValue<'_> {
    /// Appends it to a row.
    #[inline]
    pub fn write(self, out: &mut String) {
        if let Some(number) = self.number {
            write_int(number, out);
        }
        out.push(char::from(self.kind as u8));
        out.push_str(self.text);
    }
}

/// The cells that were written into `rows`, one after the other.
pub fn cells(mut rows: &str) -> impl Iterator<Item = RowValue<'_>> {
    std::iter::from_fn(move || {
        let (digits, rest) = rows.split_at(rows.bytes().position(|byte| byte.is_ascii_lowercase())?);
        let kind = KINDS.into_iter().find(|&kind| kind as u8 == rest.as_bytes()[0])?;
        let number = digits.parse().ok();
        let length = number.filter(|_| kind == ValueType::Text).unwrap_or(0);
        let text;
        (text, rows) = rest[1..].split_at_checked(length as usize)?;
        Some(RowValue { kind, number, text })
    })
}
