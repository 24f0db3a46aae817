//! Where a line stands in its file.

use crate::lift::{KernelCall, drive};
use crate::{Column, Context, Effect, EmptyRows, Kernel, Mask, Rows, Scan};

/// The number of the line, from 0, blank lines included.
pub static LINE_NUMBER: Kernel = Kernel::by_hand("line_number", Effect::Line, |call, out| {
    drive(call.rows, &Mask::NONE, out, |row, _| Ok(call.context.line_number(row) as i64));
})
.without_text();

/// `scan?`: how many lines so far are not blank, this one included.
pub static LINE_COUNT: Kernel = Kernel::by_hand("line_count", Effect::Line, |call, out| {
    let Context { lines, position, first, .. } = *call.context;
    let count = empty_rows(&call).line_counter(lines, position);
    drive(call.rows, &Mask::NONE, out, |row, _| Ok(count(first + row) as usize));
})
.without_text();

/// `scan?`: how many lines of the file are not blank.
pub static TOTAL_LINES: Kernel = Kernel::by_hand("total_lines", Effect::Line, |call, out| {
    let total = match empty_rows(&call) {
        EmptyRows::Scanned => call.context.position.total_lines,
        EmptyRows::Blank => call.context.position.total_filled_lines,
    };
    out.fill(call.rows, total.map(|total| total as i64).into());
})
.without_text();

/// `scan?`: the number of the file's last line that is not blank.
pub static LAST_LINE: Kernel = Kernel::by_hand("last_line", Effect::Line, |call, out| {
    out.fill(call.rows, empty_rows(&call).last_line(call.context.position).map(|last| last as i64).into());
})
.without_text();

/// The data's name.
pub static FILE_NAME: Kernel = Kernel::by_hand("file_name", Effect::Line, |call, out| {
    out.fill(call.rows, call.context.file.into());
});

/// `scan?`: whether the line is not blank.
pub static NOT_BLANK: Kernel = Kernel::by_hand("not_blank", Effect::Line, |call, out| {
    out.set_truths(call.rows, &call.context.non_blank_rows(empty_rows(&call)));
});

/// Whether the line had bytes that are not text.
pub static HAS_INVALID_UTF8: Kernel =
    Kernel::by_hand("has_invalid_utf8", Effect::Line, |KernelCall { rows, context, .. }, out| {
        let (lines, mut invalid_utf8) = (context.lines.invalid_utf8(), Mask::NONE);
        let ahead = lines[lines.partition_point(|&line| (line as usize) < context.first)..].iter();
        let in_batch = ahead.map(|&line| line as usize - context.first).take_while(|&row| row < crate::BATCH_ROWS);
        in_batch.for_each(|row| invalid_utf8.set(row, true));
        out.set_truths(rows, &invalid_utf8);
    });

/// `scan`: whether the line is in the scan and not blank.
pub static IN_SCAN: Kernel = Kernel::by_hand("in_scan", Effect::Line, |call, out| {
    out.set_truths(call.rows, &scan(&call).rows(call.context));
});

/// `scan`: whether the line is the scan's highest.
pub static ENDS_SCAN: Kernel = Kernel::by_hand("ends_scan", Effect::Line, |call, out| {
    mark_line(scan(&call).highest(None), call.rows, call.context, out);
});

/// `scan`: whether the line is the scan's highest that is not past the file's data.
pub static IS_LAST: Kernel = Kernel::by_hand("is_last", Effect::Line, |call, out| {
    mark_line(scan(&call).last(call.context.position), call.rows, call.context, out);
});

fn scan<'c>(call: &KernelCall<'c, '_>) -> &'c Scan {
    call.operands.get(0).object(0).expect("the operand is a constant scan")
}

/// Without a scan that says otherwise, an empty row is a line like any other.
fn empty_rows(call: &KernelCall) -> EmptyRows {
    if call.operands.len() == 0 { EmptyRows::Scanned } else { scan(call).1 }
}

fn mark_line(line: Option<u64>, rows: Rows, context: &Context, out: &mut Column) {
    let row = line.and_then(|line| usize::try_from(line.checked_sub(context.line_number(0))?).ok());
    out.set_truths(rows, &row.map_or(Mask::NONE, |row| Mask::of(row..row.saturating_add(1))));
}
