//! From a schema to the IR: the checks of a whole row, and the logic of each column's rule.

mod checks;
mod files;

use shardpath_vm::kernels::complaints::one_less;
use shardpath_vm::kernels::conditions::{has_ink, is_same_count};
use shardpath_vm::kernels::position::{HAS_INVALID_UTF8, IS_LAST, LINE_COUNT, NOT_BLANK};
use shardpath_vm::{End, Scan, SiteKind};

use super::ParsedSchema;
use super::header::{ColumnBinding, NO_ROWS};
use super::syntax::{ColumnCheck, ColumnDefinition, Expr, ExprKind, TextArgument, TextKind};
use crate::diagnostic::{Diagnostic, Span, unless_mistaken};
use crate::ir::{Id, Op};
use crate::specialize::{MessagePart, ProgramDraft};
use crate::{Reading, Unit};

/// Without a layout, the program checks nothing.
pub(super) fn lower(
    parsed: &ParsedSchema,
    layout: Option<ColumnBinding>,
    reading: Reading,
) -> Result<Unit, Vec<Diagnostic>> {
    let ParsedSchema { schema, options, .. } = parsed;
    let rules = schema.columns.iter().map(|column| column.span.clone()).collect();
    let mut draft = ProgramDraft::from_line(layout.as_ref().map_or(u64::MAX, |layout| layout.first_line), options);
    let Some(ColumnBinding { places, first_line }) = layout else {
        draft.ir.add(Op::Exit(End::Stop), Id::YES, &[]);
        return draft.finish(Id::NO, rules, reading, options);
    };
    draft.columns = super::columns::steps(schema, &places);
    let (disk, every_line) = (draft.object(options.schema.disk.clone()), draft.object(Scan::from_line(0)));
    let is_last = draft.ir.call(&IS_LAST, Id::YES, &[every_line]);
    let mut lowering = SchemaLowering {
        draft,
        parsed,
        places,
        has_header_line: first_line > 0,
        current: 0,
        disk,
        is_last,
        mistakes: Vec::new(),
    };
    let not_blank = lowering.draft.ir.call(&NOT_BLANK, Id::YES, &[]);
    let header = lowering.draft.ir.and_not(not_blank, lowering.draft.data);
    lowering.whole_row(header);
    (0..schema.columns.len()).for_each(|column| lowering.rule(column));

    let mut draft = unless_mistaken(lowering.draft, lowering.mistakes)?;
    draft.ir.span = 0..0;
    let (sound, broken) = (draft.ir.and_not(draft.data, draft.failed), draft.ir.and(draft.data, draft.failed));
    for (output, wanted, lines) in [(0, options.collect, sound), (1, options.unmatched, broken)] {
        let (lines, no_edits) = (draft.ir.or(header, lines), draft.ir.constant(0usize));
        draft.ir.add(Op::Write(output), if wanted { lines } else { Id::NO }, &[Id::NONE, no_edits]);
    }
    if options.schema.fail_fast {
        draft.ir.add(Op::Exit(End::Stop), draft.failed, &[]);
        draft.fatal = draft.failed;
    }
    draft.finish(sound, rules, reading, options)
}

struct SchemaLowering<'p> {
    draft: ProgramDraft,
    parsed: &'p ParsedSchema,
    places: Vec<usize>,
    has_header_line: bool,
    /// The column whose rule is being lowered.
    current: usize,
    disk: Id,
    /// The last line that is not blank.
    is_last: Id,
    mistakes: Vec<Diagnostic>,
}

/// What a failure says in brackets after its usual words.
#[derive(Clone, Copy)]
enum Detail {
    Nothing,
    /// The count of the line that first had the value.
    Original(Id),
    /// Some words, and a text after them.
    Reason(&'static str, Id),
}

impl<'p> SchemaLowering<'p> {
    fn column(&self) -> &'p ColumnDefinition {
        &self.parsed.schema.columns[self.current]
    }

    fn cell(&mut self, column: usize) -> Id {
        let name = &self.parsed.schema.columns[column].name.text;
        if column != self.current && !self.draft.columns_read.contains(name) {
            self.draft.columns_read.push(name.clone());
        }
        self.draft.cell(self.places[column])
    }

    /// The number among the data rows, from 1, of the line with this count.
    fn row_of(&mut self, rows: Id, count: Id) -> Id {
        if self.has_header_line { self.draft.ir.call(&one_less::KERNEL, rows, &[count]) } else { count }
    }

    fn row_number(&mut self) -> MessagePart<'static> {
        let count = self.draft.ir.call(&LINE_COUNT, Id::YES, &[]);
        MessagePart::Value(self.row_of(Id::YES, count))
    }

    fn whole_row(&mut self, header: Id) {
        let ParsedSchema { schema, options, .. } = self.parsed;
        if !schema.permit_empty && !schema.no_header {
            let alone = self.draft.ir.and(header, self.is_last);
            self.draft.complain(SiteKind::Fault, "no-data", alone, None, &[MessagePart::Text(NO_ROWS)]);
            self.draft.fatal = alone;
        }
        if !options.schema.allow_invalid_utf8 {
            let invalid_utf8 = self.draft.ir.call(&HAS_INVALID_UTF8, Id::YES, &[]);
            let parts = [MessagePart::Text("[UTF-8 Error] bytes that are not UTF-8 in row: "), self.row_number()];
            self.draft.complain(SiteKind::Fault, "encoding", invalid_utf8, None, &parts);
        }
        if let Some(span) = &schema.total_columns {
            self.draft.ir.span = span.clone();
            let (width, total) = (self.draft.width(), self.draft.ir.constant(schema.columns.len()));
            let right = self.draft.holding(&is_same_count::KERNEL, self.draft.data, &[width, total]);
            let wrong = self.draft.ir.and_not(self.draft.data, right);
            let expected = format!("Expected @totalColumns of {} and found ", schema.columns.len());
            let parts = [
                MessagePart::Text(&expected),
                MessagePart::Value(width),
                MessagePart::Text(" on line "),
                self.row_number(),
            ];
            self.draft.complain(SiteKind::Fault, "total-columns", wrong, None, &parts);
        }
    }

    fn rule(&mut self, index: usize) {
        self.current = index;
        self.draft.columns_read.clear();
        let column = self.column();
        self.draft.ir.span = column.span.clone();
        let mut rows = self.draft.having(self.places[index]);
        let (short, name) = (self.draft.ir.and_not(self.draft.data, rows), column.name.text.as_str());
        let parts = [
            MessagePart::Text("Missing value at line: "),
            self.row_number(),
            MessagePart::Text(", column: "),
            MessagePart::Text(name),
        ];
        self.draft.complain(SiteKind::Fault, "missing-value", short, Some((name, Id::NONE)), &parts);
        if column.optional {
            let cell = self.cell(index);
            rows = self.draft.holding(&has_ink::KERNEL, rows, &[cell]);
        }
        let holding = self.all(&column.rule, rows, !column.match_is_false);
        if column.match_is_false {
            let start = column.rule.first().map_or(column.span.start, |first| first.span.start);
            self.report(start..column.span.end, holding, Detail::Nothing);
        }
    }

    /// Evaluates each expression on all the rows, and gives those on which all hold.
    fn all(&mut self, list: &[Expr], rows: Id, reports: bool) -> Id {
        list.iter().fold(rows, |holding, expr| {
            let this = self.evaluate(expr, rows, reports);
            self.draft.ir.and(holding, this)
        })
    }

    /// Those of the rows on which the expression holds. If it `reports`, the others get a message.
    fn evaluate(&mut self, expr: &Expr, rows: Id, reports: bool) -> Id {
        self.draft.ir.span = expr.span.clone();
        let (holding, detail) = match &expr.kind {
            ExprKind::Group(list) => return self.all(list, rows, reports),
            ExprKind::Switch { arms, otherwise } => {
                let (mut left, mut holding) = (rows, Id::NO);
                for arm in arms {
                    let taken = self.evaluate(&arm.test, left, false);
                    let held = self.all(&arm.then, taken, reports);
                    (left, holding) = (self.draft.ir.and_not(left, taken), self.draft.ir.or(holding, held));
                }
                let held = self.all(otherwise, left, reports);
                return self.draft.ir.or(holding, held);
            }
            ExprKind::And(list) => {
                (list.iter().fold(rows, |left, expr| self.evaluate(expr, left, false)), Detail::Nothing)
            }
            ExprKind::Invalid => unreachable!("a schema with a mistake is not lowered"),
            ExprKind::Or(list) => (self.either(list, rows), Detail::Nothing),
            ExprKind::Check(other, check) => {
                let column = other.as_ref().map_or(self.current, |other| other.index);
                self.check(check, column, rows, expr.span.clone())
            }
        };
        if reports {
            let failing = self.draft.ir.and_not(rows, holding);
            self.report(expr.span.clone(), failing, detail);
        }
        holding
    }

    fn either(&mut self, list: &[Expr], rows: Id) -> Id {
        // `is("a") or is("b")` is how a list of choices is usually written, and takes one look-up.
        if let Some(choices) = list.iter().map(choice).collect::<Option<Vec<&TextArgument>>>() {
            let cell = self.cell(self.current);
            return self.any_of(cell, &choices, rows);
        }
        let failing = list.iter().fold(rows, |left, expr| {
            let holding = self.evaluate(expr, left, false);
            self.draft.ir.and_not(left, holding)
        });
        self.draft.ir.and_not(rows, failing)
    }

    /// Says that what stands at `quoted` in the schema fails on these rows.
    fn report(&mut self, quoted: Span, rows: Id, detail: Detail) {
        let kind = if self.column().warning { SiteKind::Warning } else { SiteKind::Fault };
        self.report_as(kind, "check", quoted, rows, detail);
    }

    fn report_as(&mut self, kind: SiteKind, code: &'static str, quoted: Span, rows: Id, detail: Detail) {
        use MessagePart::{Gist, Text, Value};
        self.draft.ir.span = quoted.clone();
        let (name, value) = (self.column().name.text.as_str(), self.cell(self.current));
        let mut parts = vec![Gist(&self.parsed.source[quoted]), Text(" fails for row: "), self.row_number()];
        parts.extend([Text(", column: "), Text(name), Text(", value: \""), Value(value), Text("\"")]);
        match detail {
            Detail::Nothing => {}
            Detail::Original(count) => {
                parts.extend([Text(" (original at row: "), Value(self.row_of(rows, count)), Text(")")])
            }
            Detail::Reason(words, text) => parts.extend([Text(" ("), Text(words), Value(text), Text(")")]),
        }
        self.draft.complain(kind, code, rows, Some((name, value)), &parts);
    }
}

/// The argument of `is("…")`, if that is the whole expression.
fn choice(expr: &Expr) -> Option<&TextArgument> {
    let ExprKind::Check(None, check) = &expr.kind else { return None };
    if let ColumnCheck::Is(text @ TextArgument { kind: TextKind::Literal(_), .. }) = &**check {
        Some(text)
    } else {
        None
    }
}
