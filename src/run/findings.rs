//! Places a shard's events in the file, and adds what is wrong with the text itself.

use memchr::memchr2_iter;
use shardpath_compiler::Unit;
use shardpath_vm::{Event, Outcome, SiteKind};

use super::{Finding, Kind};
use crate::lines::{Flaw, Records};
use crate::split::Shard;

/// Gives the findings in line order, and whether the text itself makes the file invalid.
pub(super) fn findings<'a>(
    outcome: &Outcome<'a>,
    unit: &'a Unit,
    records: &Records,
    flaws: &'a [Flaw],
    first_text_line: u64,
) -> (Vec<Finding<'a>>, bool) {
    let mut findings: Vec<Finding> = (flaws.iter().filter(|flaw| flaw.line < outcome.lines_read))
        .map(|flaw| Finding {
            kind: flaw.kind,
            line: flaw.line as u64,
            ..Finding::of_file(&unit.reading, flaw.code, &flaw.text)
        })
        .map(|finding| Finding { whole_file: false, ..finding })
        .collect();
    let (has_flaws, broken) = (!findings.is_empty(), findings.iter().any(|finding| finding.kind == Kind::Error));
    findings.extend(outcome.events.iter().filter_map(|event| of_event(event, unit)));
    if has_flaws {
        findings.sort_by_key(|finding| finding.line);
    }
    let (shard, lines) = (&records.shard, records.lines());
    let mut text_lines = TextLines { shard, counted: 0, breaks: 0 };
    for finding in &mut findings {
        finding.text_line =
            first_text_line + shard.position().text_line + text_lines.breaks_before(finding.line as usize);
        let blanks = lines.blanks().partition_point(|&blank| u64::from(blank) <= finding.line);
        finding.record = shard.position().non_blank + finding.line + 1 - blanks as u64;
        finding.line += shard.position().line;
    }
    (findings, broken)
}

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
        header: event.cell.map(|[column, _]| column).or_else(|| site.headers.get(event.operand?)?.as_deref()),
        value: event.cell.map(|[_, value]| value),
        text: event.text,
        reported: site.reported,
        shown: site.shown,
    })
}

/// Counts line breaks up to one record after another.
struct TextLines<'s> {
    shard: &'s Shard<'s>,
    counted: usize,
    breaks: u64,
}

impl TextLines<'_> {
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
