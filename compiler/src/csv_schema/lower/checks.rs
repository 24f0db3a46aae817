//! The checks of one cell, and their arguments.

use shardpath_scalar::date::fixed;
use shardpath_scalar::number::DecimalRange;
use shardpath_scalar::pattern::{self, Pattern, Syntax};
use shardpath_vm::kernels::conditions::{self as is, Bounds, Choices};
use shardpath_vm::kernels::duplicates::key_of_values;
use shardpath_vm::kernels::position::LINE_COUNT;
use shardpath_vm::kernels::untrimmed::{join_texts, lower_case, percent_decoded, without_extension};
use shardpath_vm::{Kernel, SiteKind, Target};

use super::{Detail, SchemaLowering};
use crate::csv_schema::syntax::{ColumnCheck, ColumnRef, DateBounds, DateForm, Literal, TextArgument, TextKind};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::Id;

impl SchemaLowering<'_> {
    /// Those of the rows on which a column's cell passes.
    pub(super) fn check(&mut self, check: &ColumnCheck, column: usize, rows: Id, span: Span) -> (Id, Detail) {
        let cell = self.cell(column);
        let (kernel, operands): (&'static Kernel, Vec<Id>) = match check {
            ColumnCheck::Is(text) => (&is::is_text::KERNEL, self.compared(cell, text, rows)),
            ColumnCheck::Not(text) => (&is::is_other_text::KERNEL, self.compared(cell, text, rows)),
            ColumnCheck::In(text) => (&is::is_part_of::KERNEL, self.compared(cell, text, rows)),
            ColumnCheck::Starts(text) => (&is::has_prefix::KERNEL, self.compared(cell, text, rows)),
            ColumnCheck::Ends(text) => (&is::has_suffix::KERNEL, self.compared(cell, text, rows)),
            ColumnCheck::Empty => (&is::is_empty_text::KERNEL, vec![cell]),
            ColumnCheck::NotEmpty => (&is::has_text::KERNEL, vec![cell]),
            ColumnCheck::PositiveInteger => (&is::is_digits::KERNEL, vec![cell]),
            ColumnCheck::UpperCase => (&is::is_upper_case::KERNEL, vec![cell]),
            ColumnCheck::LowerCase => (&is::is_lower_case::KERNEL, vec![cell]),
            ColumnCheck::Uuid4 => (&is::is_uuid4::KERNEL, vec![cell]),
            ColumnCheck::Uri => (&is::is_uri::KERNEL, vec![cell]),
            ColumnCheck::PartUkDate => (&is::is_partial_uk_date::KERNEL, vec![cell]),
            ColumnCheck::Length(min, max) => {
                let bound = |bound: Option<u64>, open| bound.map_or(open, |bound| bound.try_into().unwrap_or(i64::MAX));
                (&is::has_length::KERNEL, vec![cell, self.draft.object(Bounds(bound(*min, 0), bound(*max, i64::MAX)))])
            }
            ColumnCheck::Range(min, max) => {
                let [min, max] = [min, max].map(|bound| bound.as_ref().map(|bound| bound.text.as_str()));
                (&is::is_in_range::KERNEL, vec![cell, self.draft.object(DecimalRange::new(min, max))])
            }
            ColumnCheck::Moment(form, bounds) => {
                (calendar(*form).kernel, vec![cell, self.date_bounds(*form, bounds.as_ref())])
            }
            ColumnCheck::Date(parts, bounds) => {
                let bounds = self.date_bounds(DateForm::XDate, bounds.as_ref());
                (&is::make_date::KERNEL, [self.texts(parts, rows), vec![bounds]].concat())
            }
            ColumnCheck::PartDate(parts) => (&is::make_partial_date::KERNEL, self.texts(parts, rows)),
            ColumnCheck::Any(texts) => return (self.any_of(cell, &Vec::from_iter(texts), rows), Detail::Nothing),
            ColumnCheck::Regex(pattern) => return (self.regex(pattern, column, rows, span), Detail::Nothing),
            ColumnCheck::Unique(others) => return self.unique(column, others, rows),
            ColumnCheck::Identical => {
                let filled = self.draft.holding(&is::has_text::KERNEL, rows, &[cell]);
                let repeats = self.remembering(&is::repeats_last::KERNEL, filled, &[cell]);
                return (self.draft.ir.and(filled, repeats), Detail::Nothing);
            }
            ColumnCheck::FileExists(_) | ColumnCheck::Checksum(..) | ColumnCheck::Integrity { .. }
                if self.parsed.options.schema.skip_file_checks =>
            {
                return (rows, Detail::Nothing);
            }
            ColumnCheck::FileExists(base) => return self.file_exists(base.as_ref(), cell, rows),
            ColumnCheck::Checksum(file, algorithm) => return self.checksum(file, *algorithm, cell, rows),
            ColumnCheck::FileCount(file) => return self.file_count(file, cell, rows),
            ColumnCheck::Integrity { base, top, include_folders } => {
                return self.integrity([base.as_ref(), top.as_ref()], *include_folders, cell, rows, span);
            }
        };
        (self.draft.holding(kernel, rows, &operands), Detail::Nothing)
    }

    pub(super) fn text(&mut self, text: &TextArgument, rows: Id) -> Id {
        let (kernel, operands): (&'static Kernel, Vec<Id>) = match &text.kind {
            TextKind::Literal(text) => return self.draft.ir.text(text),
            TextKind::Column(column) => return self.cell(*column),
            TextKind::Concat(parts) => (&join_texts::KERNEL, self.texts(parts, rows)),
            TextKind::NoExt(path) => (&without_extension::KERNEL, vec![self.text(path, rows)]),
            TextKind::UriDecode(text, charset) => {
                (&percent_decoded::KERNEL, vec![self.text(text, rows), self.text_or(charset.as_deref(), "UTF-8", rows)])
            }
        };
        self.draft.ir.call(kernel, rows, &operands)
    }

    pub(super) fn text_or(&mut self, text: Option<&TextArgument>, default: &str, rows: Id) -> Id {
        match text {
            Some(text) => self.text(text, rows),
            None => self.draft.ir.text(default),
        }
    }

    fn texts(&mut self, texts: &[TextArgument], rows: Id) -> Vec<Id> {
        texts.iter().map(|text| self.text(text, rows)).collect()
    }

    /// The text as this column's rule compares it.
    fn cased(&mut self, text: Id, rows: Id) -> Id {
        if self.column().ignore_case { self.draft.ir.call(&lower_case::KERNEL, rows, &[text]) } else { text }
    }

    fn compared(&mut self, cell: Id, text: &TextArgument, rows: Id) -> Vec<Id> {
        [cell, self.text(text, rows)].map(|text| self.cased(text, rows)).into()
    }

    pub(super) fn any_of(&mut self, cell: Id, texts: &[&TextArgument], rows: Id) -> Id {
        let (mut constants, mut holding) = (Vec::new(), Id::NO);
        for text in texts {
            let operands = self.compared(cell, text, rows);
            if let Some(constant) = self.draft.ir.known(operands[1]) {
                constants.extend(constant.as_text().map(str::to_owned));
            } else {
                let equal = self.draft.holding(&is::is_text::KERNEL, rows, &operands);
                holding = self.draft.ir.or(holding, equal);
            }
        }
        let operands =
            [self.cased(cell, rows), self.draft.object(constants.iter().map(String::as_str).collect::<Choices>())];
        let chosen = self.draft.holding(&is::is_one_of::KERNEL, rows, &operands);
        self.draft.ir.or(holding, chosen)
    }

    fn regex(&mut self, source: &Literal, column: usize, rows: Id, span: Span) -> Id {
        let (ignore_case, limits) = (self.column().ignore_case, self.parsed.options.settings.pattern_limits);
        let pattern = match Pattern::new(
            &source.text,
            pattern::PatternOptions { syntax: Syntax::Java, whole: true, ignore_case, limits },
        ) {
            Ok(pattern) => self.draft.object(pattern),
            Err(error) => {
                let place = error.offset.map_or(source.span.clone(), |at| source.span.start + at..source.span.end);
                self.mistakes.push(Diagnostic::error("pattern", error.message, place));
                return rows;
            }
        };
        let (rows, cell) = (self.with_cells([column], rows), self.cell(column));
        let matches = self.draft.ir.call(&is::fits_pattern::KERNEL, rows, &[cell, pattern]);
        // A search that gave up decides nothing, so it is an error even where a mismatch would be none.
        let faults = self.draft.ir.faults(matches);
        let undecided = self.draft.ir.and(rows, faults);
        let reason = Detail::Reason("the search passed the limit that --max-backtracking sets", Id::NONE);
        self.report_as(SiteKind::Fault, "limit", span, undecided, reason);
        self.draft.ir.and(rows, matches)
    }

    /// Those of the rows that have these columns.
    fn with_cells(&mut self, columns: impl IntoIterator<Item = usize>, rows: Id) -> Id {
        let last = columns.into_iter().map(|column| self.places[column]).max().unwrap_or_default();
        let whole = self.draft.having(last);
        self.draft.ir.and(rows, whole)
    }

    fn unique(&mut self, column: usize, others: &[ColumnRef], rows: Id) -> (Id, Detail) {
        let others = others.iter().map(|other| other.index).filter(|&other| other != column);
        let columns: Vec<usize> = std::iter::once(column).chain(others).collect();
        let whole = self.with_cells(columns.iter().copied(), rows);
        let cells: Vec<Id> = columns.into_iter().map(|column| self.cell(column)).collect();
        let cells: Vec<Id> = cells.into_iter().map(|cell| self.cased(cell, whole)).collect();
        let key = if let [only] = cells[..] { only } else { self.draft.ir.call(&key_of_values::KERNEL, whole, &cells) };
        let count = self.draft.ir.call(&LINE_COUNT, Id::YES, &[]);
        let first = self.remembering(&is::first_sighting::KERNEL, whole, &[key, count]);
        let holding = self.draft.holding(&is::is_same_count::KERNEL, whole, &[first, count]);
        let failing = self.draft.ir.and_not(rows, holding);
        (holding, Detail::Original(self.draft.ir.select(failing, whole, first, Id::NONE)))
    }

    /// Calls a kernel that has a memory of its own.
    pub(super) fn remembering(&mut self, kernel: &'static Kernel, rows: Id, operands: &[Id]) -> Id {
        let memory = Target::Fixed(self.draft.tables.private());
        self.draft.ir.apply(kernel, memory, rows, operands, &[])
    }

    fn date_bounds(&mut self, form: DateForm, bounds: Option<&DateBounds>) -> Id {
        let Some(DateBounds { from, to }) = bounds else { return self.draft.object(Bounds(i64::MIN, i64::MAX)) };
        let Calendar { instant, example, .. } = calendar(form);
        let [least, most] = [from, to].map(|bound| {
            let unreal = format!("`{}` is no real date or time of this check's form", bound.text);
            let unreal = Diagnostic::error("bad-argument", unreal, bound.span.clone())
                .help(format!("write it as in `{example}`"));
            instant(&bound.text).ok_or_else(|| self.mistakes.push(unreal)).ok()
        });
        if least.zip(most).is_some_and(|(least, most)| least > most) {
            self.mistakes.push(crate::csv_schema::syntax::reversed_bounds(from.span.start..to.span.end));
        }
        self.draft.object(Bounds(least.unwrap_or_default(), most.unwrap_or_default()))
    }
}

/// How dates of one form are checked and read.
struct Calendar {
    kernel: &'static Kernel,
    instant: fn(&str) -> Option<i64>,
    example: &'static str,
}

fn calendar(form: DateForm) -> Calendar {
    let new = |kernel, instant, example| Calendar { kernel, instant, example };
    match form {
        DateForm::XDate => new(&is::is_xsd_date::KERNEL, fixed::xsd_date, "2020-12-31"),
        DateForm::XTime => new(&is::is_xsd_time::KERNEL, fixed::xsd_time, "23:59:00"),
        DateForm::XDateTime => {
            new(&is::is_xsd_date_time::KERNEL, |text| fixed::xsd_date_time(text, false), "2020-12-31T23:59:00")
        }
        DateForm::XDateTimeTz => {
            new(&is::is_xsd_zoned_time::KERNEL, |text| fixed::xsd_date_time(text, true), "2020-12-31T23:59:00+01:00")
        }
        DateForm::UkDate => new(&is::is_uk_date::KERNEL, fixed::uk_date, "31/12/2020"),
    }
}
