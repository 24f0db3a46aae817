//! Rows as CSV under a header row, for lines that came in another format.

use std::io;

use shardpath_scalar::typed::{ColumnType, Field, TypedCell};

use super::groups::{GroupFormat, RowGroup};
use super::spelling::push_value;

/// With this delimiter, double quotes and LF.
#[derive(Clone, Copy)]
pub(super) struct Delimited(pub(super) u8);

impl Delimited {
    fn push_row<'t>(self, cells: impl Iterator<Item = (ColumnType, TypedCell<'t>)>, out: &mut Vec<u8>) {
        let start = out.len();
        for (place, (kind, cell)) in cells.enumerate() {
            out.extend((place > 0).then_some(self.0));
            match cell {
                TypedCell::Null => {}
                TypedCell::Number(number, places) => push_value(kind, number, places, out),
                TypedCell::Text(text) if text.contains([self.0.into(), '"', '\n', '\r']) => {
                    out.extend_from_slice(["\"", &text.replace('"', "\"\""), "\""].concat().as_bytes())
                }
                TypedCell::Text(text) => out.extend_from_slice(text.as_bytes()),
            }
        }
        // One empty cell would be a blank line.
        out.extend_from_slice(if out.len() == start { b"\"\"\n" } else { b"\n" });
    }
}

impl GroupFormat for Delimited {
    const NAME: &str = "CSV";
    const GROUP_ROWS: usize = usize::MAX;
    const GROUP_SIZE: usize = 1 << 20;

    type File = ();
    type Encoded = Vec<u8>;

    fn start(self, fields: &[Field], out: &mut Vec<u8>) -> io::Result<()> {
        if !fields.is_empty() {
            self.push_row(fields.iter().map(|field| (ColumnType::Text, TypedCell::Text(&field.name))), out);
        }
        Ok(())
    }

    fn encode(self, group: &RowGroup) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        group.each_row(|_, cells| {
            self.push_row(cells.iter().map(|&(field, cell)| (field.kind, cell)), &mut text);
            Ok(())
        })?;
        Ok(text)
    }

    fn append((): &mut (), text: Vec<u8>, out: &mut Vec<u8>) -> io::Result<()> {
        out.extend_from_slice(&text);
        Ok(())
    }

    fn end((): (), _: &mut Vec<u8>) -> io::Result<()> {
        Ok(())
    }
}
