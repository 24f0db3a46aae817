//! What a person sees of a run: its progress, printouts, the first errors of each rule, verdicts and a summary.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex};

use shardpath_engine::{Finding, Kind, Output, OutputEvent, Piece, Progress, Step, Verdict, lock, unlock};
use shardpath_scalar::text::printable;
use shardpath_storage::OutputError;

use super::Aliases;
use super::bar::Bar;
use super::origin::ProblemOrigin;
use super::spool::Spool;
use super::summary::{ErrorCount, Palette, ProblemKey, RunSummary, rules_of_file};

type TerminalWriter = Box<dyn Write + Send>;

/// How a [`Terminal`] uses the standard streams.
#[derive(Debug, Clone, Copy, Default)]
pub struct TerminalOptions {
    /// How many errors of each rule are shown.
    pub most_shown: u64,
    /// Whether it shows nothing but printouts, and why a file cannot be read.
    pub quiet: bool,
    /// Whether its own words are coloured.
    pub colour: bool,
    /// Whether lines or a report go to standard output. Printouts then go to standard error.
    pub output_is_taken: bool,
}

/// Shows results as they come. The programs of a group after the first are shown when they conclude.
///
/// Once a rule has had its share of errors shown, it shows only its first in each further file.
pub struct Terminal {
    most_shown: u64,
    is_quiet: bool,
    palette: Palette,
    /// Whether printouts go to a terminal, where control characters would act.
    guards_printouts: bool,
    bar: Option<Bar>,
    aliases: Aliases,
    screen: Mutex<TerminalState>,
}

struct TerminalState {
    printouts: TerminalWriter,
    messages: TerminalWriter,
    units: Vec<Shown>,
    summary: RunSummary,
}

/// What one program has had to say of the current file.
#[derive(Default)]
struct Shown {
    pass: Option<u64>,
    printouts: Spool,
    messages: Spool,
    counts: BTreeMap<ProblemKey, ErrorCount>,
}

impl Terminal {
    /// A terminal for rules of so many programs, which shows at most `most_shown` errors of each rule.
    pub fn new(
        units: usize,
        printouts: TerminalWriter,
        guards_printouts: bool,
        messages: TerminalWriter,
        most_shown: u64,
    ) -> Self {
        let (summary, units) = (RunSummary::new(units), (0..units).map(|_| Shown::default()).collect());
        let screen = Mutex::new(TerminalState { printouts, messages, units, summary });
        Self {
            most_shown,
            is_quiet: false,
            palette: Palette(false),
            guards_printouts,
            bar: None,
            aliases: Aliases::default(),
            screen,
        }
    }

    /// The same on the standard streams. If standard error is a terminal it has a progress bar, for which `size` is
    /// asked for the bytes of the data.
    pub fn standard(units: usize, options: TerminalOptions, size: impl FnOnce() -> Option<u64>) -> io::Result<Self> {
        let TerminalOptions { most_shown, quiet, colour, output_is_taken } = options;
        let (out_is_seen, err_is_seen) = (io::stdout().is_terminal(), io::stderr().is_terminal());
        let bar =
            (err_is_seen && !quiet && !(output_is_taken && out_is_seen)).then(|| Bar::start(size())).transpose()?;
        let writer = |stream: TerminalWriter, is_seen: bool| match bar.as_ref().filter(|_| is_seen) {
            Some(bar) => Box::new(bar.above(stream)),
            None => stream,
        };
        let (printouts, is_seen): (TerminalWriter, bool) =
            if output_is_taken { (Box::new(io::stderr()), err_is_seen) } else { (Box::new(io::stdout()), out_is_seen) };
        let (printouts, messages) = (writer(printouts, is_seen), writer(Box::new(io::stderr()), err_is_seen));
        let plain = Self::new(units, printouts, is_seen, messages, most_shown);
        Ok(Self { is_quiet: quiet, palette: Palette(colour), bar, ..plain })
    }

    /// The same, with these names for the paths of data.
    #[must_use]
    pub fn with_aliases(self, aliases: Aliases) -> Self {
        Self { aliases, ..self }
    }

    /// What its progress bar shows, for the [options](shardpath_engine::RunOptions::progress) of the run.
    pub fn progress(&self) -> Option<Arc<Progress>> {
        self.bar.as_ref().map(|bar| bar.progress.clone())
    }

    /// Forgets what is held of a run that gave no verdict.
    pub fn reset(&self) {
        lock(&self.screen).units.fill_with(Shown::default);
    }

    /// Sums up several files, and tells how to see the errors that were not shown. `report` names a file that has them.
    pub fn finish(self, report: Option<&str>) -> io::Result<()> {
        drop(self.bar);
        let TerminalState { mut messages, summary, .. } = unlock(self.screen);
        if self.is_quiet { Ok(()) } else { messages.write_all(summary.closing(self.palette, report).as_bytes()) }
    }

    /// At least so many errors of a rule have been shown before this piece of their file. The rest need no words.
    fn already_shown(&self, piece: &Piece, rule: &ProblemKey) -> u64 {
        let Ok(screen) = self.screen.try_lock() else { return 0 };
        let shown = Some(&screen.units[piece.unit]).filter(|shown| shown.pass.is_some() && shown.pass == piece.pass());
        shown.and_then(|shown| shown.counts.get(rule)).map_or(0, |count| count.shown)
    }

    /// Takes the next of a program's printouts, and what its rules have found on the same lines.
    fn show(
        &self,
        unit: usize,
        pass: Option<u64>,
        printouts: &str,
        rules: Vec<(ProblemKey, ErrorCount)>,
        messages: Vec<ShownError>,
    ) -> io::Result<()> {
        let screen = &mut *lock(&self.screen);
        let shown = &mut screen.units[unit];
        shown.pass = pass;
        for (rule, ErrorCount { found, first_line, .. }) in &rules {
            let first = ErrorCount { first_line: *first_line, ..ErrorCount::default() };
            shown.counts.entry(rule.clone()).or_insert(first).found += found;
        }
        let (to_print, to_tell): (&mut dyn Write, &mut dyn Write) = match unit {
            0 => (&mut screen.printouts, &mut screen.messages),
            _ => (&mut shown.printouts, &mut shown.messages),
        };
        let mut printed = 0;
        for ShownError { rule, after, words } in messages {
            let rule = &rules[rule].0;
            let count = shown.counts.get_mut(rule).expect("it was just counted");
            if count.shown == 0 || screen.summary.shown(unit, rule) + count.shown < self.most_shown {
                count.shown += 1;
                to_print.write_all(&printouts.as_bytes()[printed..after]).map_err(lost_printouts)?;
                to_tell.write_all(words.as_bytes())?;
                printed = after;
            }
        }
        to_print.write_all(&printouts.as_bytes()[printed..]).map_err(lost_printouts)
    }
}

/// An error that may be shown.
struct ShownError {
    /// Its place among the rules of its piece.
    rule: usize,
    /// How many bytes of the piece's printouts come before it. The two may share a stream.
    after: usize,
    words: String,
}

impl Terminal {
    fn conclude(&self, unit: usize, verdict: &Verdict) -> io::Result<()> {
        let screen = &mut *lock(&self.screen);
        let shown = std::mem::take(&mut screen.units[unit]);
        let mut shown = if verdict.ran { shown } else { Shown::default() };
        shown.printouts.drain_into(&mut screen.printouts).map_err(lost_printouts)?;
        shown.messages.drain_into(&mut screen.messages)?;
        screen.printouts.flush().map_err(lost_printouts)?;
        if self.is_quiet {
            return Ok(());
        }
        let verdict = &Verdict { file: self.aliases.of(&verdict.file).to_owned(), ..verdict.clone() };
        if verdict.ran || verdict.ended_early.is_none() {
            let words = self.palette.verdict(verdict, screen.units.len() > 1) + &rules_of_file(&shown.counts);
            screen.messages.write_all(words.as_bytes())?;
        }
        screen.summary.add(unit, verdict, shown.counts);
        Ok(())
    }
}

impl Output for Terminal {
    fn reads_values(&self) -> bool {
        false
    }

    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let (mut printouts, mut messages) = (String::new(), Vec::new());
        let (mut places, mut rules, mut place) = (BTreeMap::new(), Vec::<(ProblemKey, ErrorCount)>::new(), 0);
        let mut last: Option<ProblemOrigin<&str>> = None;
        for finding in piece.findings {
            if finding.kind == Kind::Printout && finding.shown {
                printouts.push_str(&if self.guards_printouts { printable(finding.text) } else { finding.text.into() });
                printouts.push('\n');
            } else if finding.kind != Kind::Printout && !self.is_quiet && (finding.shown || finding.reported) {
                let origin = ProblemOrigin::of(finding);
                if !last.is_some_and(|last| last.is(&origin)) {
                    last = Some(origin);
                    place = *places.entry(origin).or_insert_with(|| {
                        let first_line = (!finding.whole_file).then_some(finding.text_line);
                        let rule = origin.owned();
                        let shown = self.already_shown(piece, &rule);
                        rules.push((rule, ErrorCount { first_line, shown, ..ErrorCount::default() }));
                        rules.len() - 1
                    });
                }
                let count = &mut rules[place].1;
                count.found += 1;
                if finding.shown && count.shown < self.most_shown {
                    count.shown += 1;
                    let finding = Finding { value: piece.value(finding), ..*finding };
                    let words = self.palette.finding(&finding, self.aliases.of(piece.file));
                    messages.push(ShownError { rule: place, after: printouts.len(), words });
                }
            }
        }
        let (unit, pass) = (piece.unit, piece.pass());
        (!printouts.is_empty() || !rules.is_empty())
            .then(|| -> Step { Box::new(move || self.show(unit, pass, &printouts, rules, messages)) })
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::Verdict { unit, verdict } => self.conclude(unit, verdict),
            OutputEvent::Refusal { file, reason } => {
                self.reset();
                let (screen, file) = (&mut *lock(&self.screen), self.aliases.of(file));
                screen.summary.add_refusal(file, reason);
                screen.messages.write_all(self.palette.refusal(file, reason).as_bytes())
            }
            _ => Ok(()),
        }
    }
}

fn lost_printouts(cause: io::Error) -> io::Error {
    OutputError { name: "the printouts".into(), cause }.into()
}
