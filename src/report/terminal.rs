//! What a person sees of a run: printouts, the first errors of each rule, and the verdict.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write};
use std::sync::Mutex;

use shardpath_scalar::text::redact;

use super::spool::Spool;
use super::{counted, lock};
use crate::output::{OutputError, printable};
use crate::{Finding, Kind, Output, Piece, Step, Verdict};

type Writer = Box<dyn Write + Send>;

/// Shows results as they come. The programs of a group after the first are shown when they conclude.
pub struct Terminal {
    /// How many errors of each rule are shown.
    most_shown: u64,
    /// Whether printouts go to a terminal, where control characters would act.
    guards_printouts: bool,
    screen: Mutex<Screen>,
}

struct Screen {
    printouts: Writer,
    messages: Writer,
    units: Vec<Shown>,
}

#[derive(Default)]
struct Shown {
    printouts: Spool,
    messages: Spool,
    /// How many errors and warnings each rule has had.
    counts: BTreeMap<String, u64>,
}

impl Terminal {
    /// A terminal for rules of so many programs, which shows at most `most_shown` errors of each rule.
    pub fn new(units: usize, printouts: Writer, guards_printouts: bool, messages: Writer, most_shown: u64) -> Self {
        let units = (0..units).map(|_| Shown::default()).collect();
        Self { most_shown, guards_printouts, screen: Mutex::new(Screen { printouts, messages, units }) }
    }

    /// Forgets what is held of a run that gave no verdict.
    pub fn reset(&self) {
        lock(&self.screen).units.fill_with(Shown::default);
    }
}

impl Output for Terminal {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let (mut printouts, mut messages, mut counts) = (String::new(), Vec::new(), BTreeMap::<&str, u64>::new());
        for finding in piece.findings.iter().filter(|finding| finding.shown) {
            if finding.kind == Kind::Printout {
                printouts.push_str(&if self.guards_printouts { printable(finding.text) } else { finding.text.into() });
                printouts.push('\n');
                continue;
            }
            let earlier = counts.entry(finding.source).or_default();
            messages.extend(
                (*earlier < self.most_shown).then(|| (finding.source.to_owned(), *earlier, word(finding, piece.file))),
            );
            *earlier += 1;
        }
        let counts: Vec<(String, u64)> = counts.into_iter().map(|(rule, count)| (rule.to_owned(), count)).collect();
        let unit = piece.unit;
        (!printouts.is_empty() || !counts.is_empty()).then(|| -> Step {
            Box::new(move || {
                let screen = &mut *lock(&self.screen);
                let shown = &mut screen.units[unit];
                let is_due = |(rule, earlier, _): &&(String, u64, String)| {
                    shown.counts.get(rule).unwrap_or(&0) + earlier < self.most_shown
                };
                let messages: String = messages.iter().filter(is_due).map(|(.., message)| message.as_str()).collect();
                counts.into_iter().for_each(|(rule, count)| *shown.counts.entry(rule).or_default() += count);
                let (to_print, to_tell): (&mut dyn Write, &mut dyn Write) = match unit {
                    0 => (&mut screen.printouts, &mut screen.messages),
                    _ => (&mut shown.printouts, &mut shown.messages),
                };
                to_print.write_all(printouts.as_bytes()).map_err(lost_printouts)?;
                to_tell.write_all(messages.as_bytes())
            })
        })
    }

    fn conclude(&self, unit: usize, verdict: &Verdict) -> io::Result<()> {
        let screen = &mut *lock(&self.screen);
        let mut shown = std::mem::take(&mut screen.units[unit]);
        if verdict.ran {
            shown.printouts.drain_into(&mut screen.printouts).map_err(lost_printouts)?;
            shown.messages.drain_into(&mut screen.messages)?;
        }
        screen.printouts.flush().map_err(lost_printouts)?;
        let mut summary = String::new();
        for (rule, count) in shown.counts.iter().filter(|&(_, &count)| verdict.ran && count > self.most_shown) {
            let more = count - self.most_shown;
            _ = writeln!(summary, "{}: {more} more from [{rule}]; --report FILE has them all", verdict.file);
        }
        summary += &summarise(verdict, screen.units.len() > 1);
        screen.messages.write_all(printable(&summary).as_bytes())
    }

    fn refuse(&self, file: &str, reason: &str) -> io::Result<()> {
        self.reset();
        lock(&self.screen).messages.write_all(printable(&format!("error: {file}: {reason}\n")).as_bytes())
    }
}

fn lost_printouts(cause: io::Error) -> io::Error {
    OutputError { name: "the printouts".into(), cause }.into()
}

fn word(finding: &Finding, file: &str) -> String {
    let severity = if finding.kind == Kind::Error { "error" } else { "warning" };
    let line = if finding.whole_file { String::new() } else { format!(":{}", finding.text_line) };
    let column = finding
        .header
        .filter(|&header| !finding.whole_file && header != finding.source)
        .map(|header| format!("{header}: "))
        .unwrap_or_default();
    printable(&format!("{file}{line}: {severity} [{}] {column}{}\n", finding.source, redact(finding.text))).into_owned()
}

fn summarise(verdict: &Verdict, in_group: bool) -> String {
    let subject = if in_group { format!("{} ({})", verdict.file, verdict.id) } else { verdict.file.clone() };
    if !verdict.ran {
        return format!("{subject}: not run\n");
    }
    let word = match (verdict.raised, verdict.valid) {
        (true, _) => "ENDED BY AN ERROR",
        (_, true) => "valid",
        (_, false) => "INVALID",
    };
    let delimiter = verdict.detected_delimiter.filter(|&delimiter| delimiter != ',');
    let delimiter = delimiter.map(|delimiter| format!("; delimiter {delimiter:?} detected")).unwrap_or_default();
    let (scanned, errors) = (counted(verdict.scan_count, "line"), counted(verdict.error_count, "error"));
    format!("{subject}: {word} ({scanned} scanned, {} matched, {errors}{delimiter})\n", verdict.match_count)
}
