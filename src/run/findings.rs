//! Places a shard's events in the file, and adds what is wrong with the text itself.

use std::ptr;

use memchr::memchr2_iter;
use shardpath_compiler::Unit;
use shardpath_scalar::window::same;
use shardpath_vm::{Event, Outcome, Site, SiteKind};

use super::cells::Cells;
use super::{Finding, Kind};
use crate::lines::{Flaw, Records};
use crate::split::Shard;

/// Gives the findings in line order. Those about a cell do not have its value yet.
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
    for event in &outcome.events {
        if let Some(finding) = of_event(event, unit) {
            findings.push(Finding { column: finding.header.and_then(|name| columns.find(event, name)), ..finding });
        }
    }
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

/// Finds the columns that findings are about.
struct Columns<'a> {
    cells: Cells<'a>,
    /// By site: the name that it last had, and the index of that column.
    found: Vec<Option<(&'a str, Option<usize>)>>,
}

impl<'a> Columns<'a> {
    #[inline(always)]
    fn find(&mut self, event: &Event, name: &'a str) -> Option<usize> {
        if self.found.len() <= event.site {
            self.found.resize(event.site + 1, None);
        }
        match self.found[event.site] {
            Some((last, column)) if ptr::eq(last, name) || same(last.as_bytes(), name.as_bytes()) => column,
            _ => {
                let column = self.cells.find(event.line, name);
                self.found[event.site] = self.cells.has_fixed_headers().then_some((name, column));
                column
            }
        }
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
