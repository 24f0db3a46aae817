//! Places a shard's events in the file, and adds what is wrong with the text itself.

use std::collections::HashSet;
use std::ptr;

use memchr::memchr2_iter;
use shardpath_csv::split::Shard;
use shardpath_scalar::window::same;
use shardpath_vm::table::Misfit;
use shardpath_vm::{CallSite, Fault, LoggedEvent, Outcome, Site, SiteKind};

use super::cells::ShardCells;
use super::{Finding, Kind};
use crate::lines::{Flaw, Records};

/// Gives the findings in line order. Those about a cell do not have its value yet.
pub(super) fn findings<'a>(
    outcome: &Outcome<'a>,
    cells: ShardCells<'a>,
    records: &Records,
    flaws: &'a [Flaw],
    first_text_line: u64,
) -> Vec<Finding<'a>> {
    let unit = cells.rules;
    let mut findings: Vec<Finding> = (flaws.iter().filter(|flaw| flaw.line < outcome.lines_read))
        .map(|flaw| Finding {
            kind: flaw.kind,
            line: flaw.line as u64,
            ..Finding::of_file(&unit.reading, flaw.code, &flaw.text)
        })
        .map(|finding| Finding { whole_file: false, ..finding })
        .collect();
    let has_flaws = !findings.is_empty();
    let mut columns = ColumnLookup { cells, found: Vec::new() };
    findings.reserve(outcome.events.len());
    let mut told = Told::default();
    for event in &outcome.events {
        let site = &unit.program.sites[event.site];
        let Some(finding) = of_event(event, site) else { continue };
        let column = finding.header.and_then(|name| columns.find(event, name));
        if site.setting.as_ref().is_none_or(|setting| told.is_news(event.line, setting, finding.header, column)) {
            findings.push(Finding { column, ..finding });
        }
    }
    if !unit.secrets.is_empty() {
        // Standard output shows printouts as they are, so reports mask those themselves.
        let messages = findings.iter_mut().filter(|finding| finding.kind != Kind::Printout);
        messages.for_each(|finding| finding.text = cells.masked(finding.text));
    }
    if has_flaws {
        findings.sort_by_key(|finding| finding.line);
    }
    locate(findings, cells, records, first_text_line)
}

/// Gives the errors about cells that a table cannot hold, in line order. No mode hides them, as their lines are not
/// written.
pub(super) fn of_misfits<'a>(
    mut misfits: Vec<Misfit>,
    cells: ShardCells<'a>,
    records: &Records,
    first_text_line: u64,
) -> Vec<Finding<'a>> {
    misfits.sort_by_key(|misfit| misfit.line);
    // The table of the unmatched lines finds the same fault with a line that has been refused.
    let mut told = HashSet::new();
    misfits
        .retain(|Misfit { line, header, fault, .. }| told.insert((*line, header.clone(), fault.message().to_owned())));
    let findings = misfits.iter().map(|Misfit { line, header, index, fault }| Finding {
        line: *line as u64,
        whole_file: false,
        source: "output",
        gist: fault.gist().unwrap_or_else(|| gist_of(fault.code())),
        header: header.as_deref().map(|header| cells.scratch.keep(header)),
        column: *index,
        reported: true,
        shown: true,
        ..Finding::of_file(&cells.rules.reading, fault.code(), cells.masked(cells.scratch.keep(fault.message())))
    });
    locate(findings.collect(), cells, records, first_text_line)
}

/// Places findings in the file, which come in order and with the indexes of their lines in the shard.
fn locate<'a>(
    mut findings: Vec<Finding<'a>>,
    cells: ShardCells,
    records: &Records,
    first_text_line: u64,
) -> Vec<Finding<'a>> {
    let unit = cells.rules;
    let (shard, blanks, empty_rows) = (&records.shard, cells.lines.blanks(), cells.passed_over());
    let empty_rows_before = if unit.reading.scans_empty_rows { 0 } else { shard.position().empty_rows };
    let records_before = shard.position().non_blank - empty_rows_before;
    let mut text_lines = TextLines::new(records);
    for finding in &mut findings {
        finding.text_line = first_text_line + text_lines.before(finding.line as usize);
        let among = |lines: &[u32]| lines.partition_point(|&blank| u64::from(blank) <= finding.line) as u64;
        finding.record = records_before + finding.line + 1 - among(blanks) - among(empty_rows);
        finding.line += shard.position().line;
    }
    findings
}

#[inline(always)]
fn of_event<'a>(event: &LoggedEvent<'a>, site: &'a Site) -> Option<Finding<'a>> {
    Some(Finding {
        kind: match site.kind {
            SiteKind::Fault if event.code == Fault::OUTAGE => return None,
            SiteKind::Fault | SiteKind::Error => Kind::Error,
            SiteKind::Warning | SiteKind::Caution => Kind::Warning,
            SiteKind::Print => Kind::Printout,
            SiteKind::File | SiteKind::Table => return None,
        },
        line: event.line as u64,
        text_line: 0,
        record: 0,
        whole_file: false,
        builtin: matches!(site.kind, SiteKind::Fault | SiteKind::Warning),
        code: event.code,
        source: &site.source,
        gist: event.gist.or(site.gist.as_deref()).unwrap_or_else(|| gist_of(event.code)),
        header: event.cell.map(|[column, _]| column).or_else(|| header_of(site, event.operand)),
        column: None,
        site: Some(event.site as u16),
        value: event.cell.map(|[_, value]| value),
        text: event.text,
        reported: site.reported,
        shown: site.shown,
    })
}

/// What is wrong in short, where nothing but the code tells. Most codes say it themselves.
pub(super) fn gist_of(code: &'static str) -> &'static str {
    match code {
        "rule" => "",
        "required" => "a value is required",
        "type" => "of the wrong type",
        "range" => "out of range",
        "notation" => "in another notation",
        "mixed-notation" => "mixes notations",
        "guessed-notation" => "its notation is a guess",
        "duplicate" => "repeats an earlier line",
        "bounds" => "the maximum is below the minimum",
        "header" => "the headers do not fit",
        "missing-header" => "missing header",
        "repeated-header" => "repeated header",
        "no-data" => "no data",
        "unknown-key" => "a key has no column",
        "nothing-scanned" => "no line was scanned",
        "total-row" => "a row of totals",
        "header-scanned" => "the header row is scanned",
        "encoding" => "not UTF-8",
        "total-columns" => "wrong number of cells",
        "missing-value" | "missing-field" => "too few cells",
        "extra-field" => "too many cells",
        "format" => "bad format",
        "pattern" => "bad pattern",
        "template" => "bad template",
        "reference" => "bad reference",
        "limit" => "beyond a limit",
        other => other,
    }
}

/// The built-in errors that the current line has had, so that a rule tells of a bad cell once.
#[derive(Default)]
struct Told<'a> {
    line: usize,
    /// Each with the index of its column, or else the name.
    errors: Vec<(&'a CallSite, Option<Result<usize, &'a str>>)>,
}

impl<'a> Told<'a> {
    /// An error is no news if its rule has had one about that cell or, if it is about none, within that call.
    #[inline(always)]
    fn is_news(&mut self, line: usize, call: &'a CallSite, header: Option<&'a str>, column: Option<usize>) -> bool {
        if std::mem::replace(&mut self.line, line) != line {
            self.errors.clear();
        }
        let cell = header.map(|name| column.ok_or(name));
        let is_within = |inner: &CallSite| call.span.start < inner.span.start && inner.span.end <= call.span.end;
        let mut of_rule = self.errors.iter().filter(|(earlier, _)| earlier.rule == call.rule);
        let repeats =
            of_rule.any(|&(earlier, its_cell)| if cell.is_some() { its_cell == cell } else { is_within(earlier) });
        self.errors.push((call, cell));
        !repeats
    }
}

/// The column of the operand that is blamed, or else the only one that the call reads.
fn header_of(site: &Site, operand: Option<usize>) -> Option<&str> {
    let mut named = site.headers.iter().flatten();
    match operand {
        Some(operand) => site.headers.get(operand)?.as_deref(),
        None => named.next().filter(|&first| named.all(|other| other == first)).map(String::as_str),
    }
}

/// Finds the columns that findings are about.
struct ColumnLookup<'a> {
    cells: ShardCells<'a>,
    /// By site: the name that it last had, and the index of that column.
    found: Vec<Option<(&'a str, Option<usize>)>>,
}

impl<'a> ColumnLookup<'a> {
    #[inline(always)]
    fn find(&mut self, event: &LoggedEvent, name: &'a str) -> Option<usize> {
        if self.found.len() <= event.site {
            self.found.resize(event.site + 1, None);
        }
        match self.found[event.site] {
            Some((last, column)) if ptr::eq(last, name) || same(last.as_bytes(), name.as_bytes()) => column,
            _ => {
                let column =
                    self.cells.find(event.line, name).map(|first| self.own_place(event, first).unwrap_or(first));
                self.found[event.site] = self.cells.has_fixed_headers().then_some((name, column));
                column
            }
        }
    }

    /// The column of a schema's type, where the name may repeat after its `first` column.
    fn own_place(&self, event: &LoggedEvent, first: usize) -> Option<usize> {
        let setting = self.cells.rules.program.sites[event.site].setting.as_ref();
        let setting = setting.filter(|at| at.columns_before > first || at.namesakes_before > 0)?;
        self.cells.with_headers(event.line, |headers| {
            let name = headers.of_input().nth(first)?;
            let namesakes = headers.of_input().enumerate().filter(|&(_, other)| other == name);
            namesakes
                .map(|(index, _)| index)
                .skip(setting.namesakes_before)
                .find(|&index| index >= setting.columns_before)
        })
    }
}

/// Counts line breaks up to one record after another.
pub(super) struct TextLines<'s> {
    shard: &'s Shard<'s>,
    are_sheet_rows: bool,
    counted: usize,
    breaks: u64,
}

impl<'s> TextLines<'s> {
    pub(super) fn new(records: &'s Records<'s>) -> Self {
        Self { shard: &records.shard, are_sheet_rows: records.are_sheet_rows(), counted: 0, breaks: 0 }
    }

    /// The line breaks in the source before one of the shard's records.
    #[inline]
    pub(super) fn before(&mut self, record: usize) -> u64 {
        if self.are_sheet_rows {
            return self.shard.position().line + record as u64;
        }
        let has_others = self.shard.index().quoted_line_breaks() > 0;
        self.shard.position().text_line + if has_others { self.breaks_before(record) } else { record as u64 }
    }

    fn breaks_before(&mut self, record: usize) -> u64 {
        let (text, index) = (self.shard.text().as_bytes(), self.shard.index());
        let start = index.record_span(text, record).start;
        let stretch = &text[std::mem::replace(&mut self.counted, start)..start];
        self.breaks +=
            memchr2_iter(b'\n', b'\r', stretch).filter(|&at| !stretch[at..].starts_with(b"\r\n")).count() as u64;
        self.breaks
    }
}
