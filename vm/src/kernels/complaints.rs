//! Wording what is wrong with a row or a cell. These kernels run on failing rows alone, and give only faults.

use crate::lift::{Object, Rest};
use crate::{Effect, Fault, Kernel, Value};

/// A message with holes, and what it is about.
#[derive(Debug, Clone)]
pub struct Complaint {
    /// The kind of error.
    pub code: &'static str,
    /// The column, if it is about one.
    pub column: Option<String>,
    /// The text before each operand of [`complain`], and then that after the last.
    pub pieces: Vec<String>,
}

impl Object for Complaint {}

kernel! {
    /// A fault that has the `fillings` between the complaint's pieces. `value` is the cell that it is about.
    pub fn complain(complaint: &Complaint, value: &Value<'a>, fillings: Rest<'_, 'a>) -> Result<(), Fault> {
        let (mut message, mut pieces) = (String::with_capacity(128), complaint.pieces.iter());
        fillings.each(|filling| {
            message.extend(pieces.next().map(String::as_str));
            if !filling.is_none() {
                filling.write(&mut message);
            }
        });
        message.extend(pieces.map(String::as_str));
        let fault = Fault::worded(complaint.code, message);
        Err(match &complaint.column {
            Some(column) => fault.about(column.clone(), value.as_text().unwrap_or_default()),
            None => fault,
        })
    }

    /// The fault of a line on which a `rule` has voted no. In `cells`, names alternate with the values that it read.
    pub fn refuse_mismatch(rule: &'a str, cells: Rest<'_, 'a>) -> Result<(), Fault> {
        let cells: Vec<Value> = cells.iter().collect();
        let message = match cells.as_chunks().0 {
            [] => format!("the line does not match {rule}"),
            [[_, Value::None]] => format!("the line has no cell to match {rule}"),
            [[_, value]] => format!("{} does not match {rule}", value.brief()),
            several => {
                let cells: Vec<String> = several.iter().map(|[name, value]| format!("{name} is {}", value.brief())).collect();
                format!("the line does not match {rule}: {}", cells.join(", "))
            }
        };
        Err(Fault::worded("no-match", message))
    }

    /// Whether a count is 1.
    pub fn is_first(count: i64) -> bool {
        count == 1
    }

    /// One less than a count.
    pub fn one_less(count: i64) -> i64 {
        count.saturating_sub(1)
    }
}

/// `width`: a fault for each cell past that many, whose column is named by its index.
pub static EXTRA_CELLS: Kernel = Kernel {
    fallible: true,
    ..Kernel::by_hand("extra_cells", Effect::Line, |call, out| {
        let (lines, width) = (call.context.lines, call.operands.get(0).index(0).unwrap_or_default());
        call.rows.each(|row| {
            let line = call.context.first + row;
            for index in width..lines.width(line) {
                let message = format!("found {width} header fields but record had extra field at position {index}");
                let cell = call.context.text_of(&lines.cell(line, index, call.context.scratch));
                out.add_fault(row, Fault::worded("extra-field", message).about(index.to_string(), cell));
            }
        });
    })
};
