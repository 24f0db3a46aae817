//! Places a shard's events in the file, and adds what is wrong with the text itself.

use memchr::memchr2_iter;
use shardpath_compiler::Unit;
use shardpath_scalar::window::same;
use shardpath_vm::{Event, Outcome, Site, SiteKind};

use super::cells::Cells;
use super::{Finding, Kind};
use crate::lines::{Flaw, Records};
use crate::split::Shard;

/// Gives the findings in line order.
pub(super) fn findings<'a>(
    outcome: &Outcome<'a>,
    cells: Cells<'a>,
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
    let mut columns = Columns { cells, found: Vec::new() };
    findings.reserve(outcome.events.len());
    findings.extend(outcome.events.iter().filter_map(|event| Some(columns.add_cell(event, of_event(event, unit)?))));
    if has_flaws {
        findings.sort_by_key(|finding| finding.line);
    }
    let (shard, blanks) = (&records.shard, cells.lines.blanks());
    let mut text_lines = TextLines::new(shard);
    for finding in &mut findings {
        finding.text_line = first_text_line + text_lines.before(finding.line as usize);
        let blanks = blanks.partition_point(|&blank| u64::from(blank) <= finding.line);
        finding.record = shard.position().non_blank + finding.line + 1 - blanks as u64;
        finding.line += shard.position().line;
    }
    findings
}

#[inline(always)]
fn of_event<'a>(event: &Event<'a>, unit: &'a Unit) -> Option<Finding<'a>> {
    let site = &unit.program.sites[event.site];
    Some(Finding {
        kind: match site.kind {
            SiteKind::Fault | SiteKind::Error => Kind::Error,
            SiteKind::Warning => Kind::Warning,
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
        header: event.cell.map(|[column, _]| column).or_else(|| header_of(site, event.operand)),
        column: None,
        value: event.cell.map(|[_, value]| value),
        text: event.text,
        reported: site.reported,
        shown: site.shown,
    })
}

/// The column of the operand that is blamed, or else the only one that the call reads.
fn header_of(site: &Site, operand: Option<usize>) -> Option<&str> {
    let mut named = site.headers.iter().flatten();
    match operand {
        Some(operand) => site.headers.get(operand)?.as_deref(),
        None => named.next().filter(|&first| named.all(|other| other == first)).map(String::as_str),
    }
}

/// Finds the cells that findings are about.
struct Columns<'a> {
    cells: Cells<'a>,
    /// By site: the name that it last had, and the index of that column.
    found: Vec<Option<(&'a str, Option<usize>)>>,
}

impl<'a> Columns<'a> {
    #[inline(always)]
    fn add_cell(&mut self, event: &Event, finding: Finding<'a>) -> Finding<'a> {
        let Some(name) = finding.header else { return finding };
        if self.found.len() <= event.site {
            self.found.resize(event.site + 1, None);
        }
        let column = match self.found[event.site] {
            Some((last, column)) if same(last.as_bytes(), name.as_bytes()) && self.cells.has_fixed_headers() => column,
            _ => self.found[event.site].insert((name, self.cells.find(event.line, name))).1,
        };
        Finding { column, value: finding.value.or_else(|| self.cells.get(event.line, column?)), ..finding }
    }
}

/// Counts line breaks up to one record after another.
pub(super) struct TextLines<'s> {
    shard: &'s Shard<'s>,
    counted: usize,
    breaks: u64,
}

impl<'s> TextLines<'s> {
    pub(super) fn new(shard: &'s Shard<'s>) -> Self {
        Self { shard, counted: 0, breaks: 0 }
    }

    /// The line breaks in the source before one of the shard's records.
    #[inline]
    pub(super) fn before(&mut self, record: usize) -> u64 {
        self.shard.position().text_line + self.breaks_before(record)
    }

    fn breaks_before(&mut self, record: usize) -> u64 {
        let (text, index) = (self.shard.text().as_bytes(), self.shard.index());
        if index.quoted_line_breaks() == 0 {
            return record as u64;
        }
        let start = index.record_span(text, record).start;
        let stretch = &text[std::mem::replace(&mut self.counted, start)..start];
        self.breaks +=
            memchr2_iter(b'\n', b'\r', stretch).filter(|&at| !stretch[at..].starts_with(b"\r\n")).count() as u64;
        self.breaks
    }
}
