//! The results as JUnit XML, which CI systems show as tests.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::sync::Mutex;

use shardpath_engine::{Compiled, Output, OutputEvent, Piece, Rules, Step, lock, unlock};
use shardpath_scalar::text::{counted, printable};

use super::Aliases;
use super::digest::{Digest, Printout, Problem, ProblemDigests};
use super::excerpt::brief;
use super::spool::Spool;
use super::status::Status;

const MAX_PROBLEMS: usize = 20;
/// Once a report has so many bytes of details on failures, or on other cases, further ones have only their message.
const MAX_DETAILS: usize = 1 << 20;
const LONGEST_NAME: usize = 1000;

/// Writes one test case for each file and program, so that a test keeps its name from run to run.
///
/// A case that fails lists its errors by rule, with the first few of each.
#[derive(Debug)]
pub struct JunitReport<'r, W> {
    rules: &'r Rules,
    aliases: Aliases,
    digests: ProblemDigests,
    suite: Mutex<Suite<W>>,
}

#[derive(Debug)]
struct Suite<W> {
    out: W,
    /// They follow their counts.
    cases: Spool,
    tests: u64,
    failures: u64,
    errors: u64,
    skipped: u64,
    /// The bytes of details so far, on cases that pass and on those that fail.
    details: [usize; 2],
}

impl<'r, W: Write + Send> JunitReport<'r, W> {
    /// Begins a report on runs of these rules.
    pub fn new(rules: &'r Rules, out: W) -> Self {
        let suite =
            Suite { out, cases: Spool::default(), tests: 0, failures: 0, errors: 0, skipped: 0, details: [0; 2] };
        Self { rules, aliases: Aliases::default(), digests: ProblemDigests::new(None), suite: Mutex::new(suite) }
    }

    /// Shows these names in place of paths.
    pub fn with_aliases(self, aliases: Aliases) -> Self {
        Self { aliases, ..self }
    }

    /// Writes the report.
    pub fn finish(self) -> io::Result<W> {
        let Suite { mut out, mut cases, tests, failures, errors, skipped, .. } = unlock(self.suite);
        let (name, counts) = (
            xml(self.aliases.of(self.rules.name())),
            format!(r#"tests="{tests}" failures="{failures}" errors="{errors}""#),
        );
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(out, r#"<testsuites name="shardpath" {counts}>"#)?;
        writeln!(out, r#"  <testsuite name="{name}" {counts} skipped="{skipped}">"#)?;
        cases.drain_into(&mut out)?;
        writeln!(out, "  </testsuite>\n</testsuites>")?;
        Ok(out)
    }

    fn add_case(&self, unit: usize, file: &str, status: Status, message: &str, digest: &Digest) -> io::Result<()> {
        let suite = &mut *lock(&self.suite);
        let spent = &mut suite.details[usize::from(status.is_failure())];
        let (problems, printouts) =
            if *spent < MAX_DETAILS { (problems(digest), printouts(digest)) } else { <_>::default() };
        *spent += problems.len() + printouts.len();
        let (element, count) = match status {
            Status::Valid | Status::Tolerated(_) => (None, &mut 0),
            Status::Refused => (Some("error"), &mut suite.errors),
            Status::NotRun | Status::NotReached(_) => (Some("skipped"), &mut suite.skipped),
            _ => (Some("failure"), &mut suite.failures),
        };
        *count += 1;
        suite.tests += 1;

        let (rules, id, file) =
            (xml(self.aliases.of(self.rules.name())), xml(&self.rules.units()[unit].id), xml(self.aliases.of(file)));
        let class = if self.rules.units().len() > 1 { format!("{rules}#{id}") } else { rules };
        let mut case = format!("    <testcase classname=\"{class}\" name=\"{file}\">\n");
        let output = match element {
            None => status.caveat().map_or(String::new(), |caveat| caveat + "\n") + &problems + &printouts,
            Some(element) => {
                let message = xml(&brief(&format!("{}{message}", status.label()), LONGEST_NAME));
                _ = writeln!(case, "      <{element} message=\"{message}\">{}</{element}>", xml(&problems));
                printouts
            }
        };
        if !output.is_empty() {
            _ = writeln!(case, "      <system-out>{}</system-out>", xml(&output));
        }
        suite.cases.write_all((case + "    </testcase>\n").as_bytes())
    }
}

impl<W: Write + Send> Output for JunitReport<'_, W> {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        self.digests.prepare(piece, self.rules.secrets())
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::Verdict { unit, verdict } => {
                let (status, digest) = (Status::of(verdict), self.digests.take(unit, verdict));
                let counts = format!("{} in {}", counted(digest.errors, "error"), counted(verdict.scan_count, "line"));
                let parts: Vec<String> = verdict.ran.then_some(counts).into_iter().chain(status.caveat()).collect();
                let message = if parts.is_empty() { String::new() } else { format!(": {}", parts.join("; ")) };
                self.add_case(unit, &verdict.file, status, &message, &digest)
            }
            OutputEvent::Refusal { file, reason } => {
                self.digests.clear();
                let (mut units, message) = (0..self.rules.units().len(), format!(": {reason}"));
                units.try_for_each(|unit| self.add_case(unit, file, Status::Refused, &message, &Digest::default()))
            }
            _ => Ok(()),
        }
    }
}

fn problems(digest: &Digest) -> String {
    let mut text = String::new();
    for Problem { origin, count, examples, .. } in digest.problems.iter().take(MAX_PROBLEMS) {
        let count = counted(*count, if origin.is_warning { "warning" } else { "error" });
        _ = writeln!(text, "{origin}, {count}");
        for example in examples {
            let line = example.text_line.map(|line| format!("line {line}: ")).unwrap_or_default();
            _ = writeln!(text, "  {line}{}", example.message);
        }
    }
    if let Some(more @ 1..) = digest.problems.len().checked_sub(MAX_PROBLEMS) {
        _ = writeln!(text, "and {}", counted(more as u64, "more rule"));
    }
    text
}

fn printouts(digest: &Digest) -> String {
    let lines =
        |printouts: &[Printout]| printouts.iter().map(|Printout { text, .. }| format!("{text}\n")).collect::<String>();
    let (first, left_out, last) = digest.printouts();
    let gap = if left_out > 0 { format!("({} left out)\n", counted(left_out, "printout")) } else { String::new() };
    lines(first) + &gap + &lines(last)
}

/// XML cannot hold most control characters, or two others, even as references. They are spelled out.
fn xml(text: &str) -> String {
    quick_xml::escape::escape(printable(text)).replace('\u{fffe}', r"\u{fffe}").replace('\u{ffff}', r"\u{ffff}")
}
