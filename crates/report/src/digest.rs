//! What a report for people keeps of the results: counts and a few examples, however many errors there are.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use shardpath_engine::{Finding, Kind, Piece, Step, Verdict, lock};
use shardpath_vm::Secrets;

use super::excerpt::{ExampleRow, Excerpts, brief};
use super::line_histogram::LineHistogram;
use super::origin::ProblemOrigin;

/// The most example rows that a report has for one problem.
pub const EXAMPLES: usize = 5;
/// Problems that first show after so many others keep only their first message.
const MAX_ILLUSTRATED: usize = 200;
/// The last printouts are kept as well as the first, because totals are printed at the end.
const FIRST_PRINTOUTS: usize = 30;
const LAST_PRINTOUTS: usize = 20;
const LONGEST_PRINTOUT: usize = 2000;

/// What one program found in one file, or in a stretch of it.
#[derive(Debug, Default)]
pub(super) struct Digest {
    /// In the order in which they first show, until the digest is taken. Then errors come first, and the most first.
    pub(super) problems: Vec<Problem>,
    places: HashMap<ProblemOrigin<String>, usize>,
    pub(super) errors: u64,
    pub(super) warnings: u64,
    pub(super) lines_with_errors: u64,
    pub(super) spread: LineHistogram,
    /// The first and the last.
    printouts: Vec<Printout>,
    printout_count: usize,
    /// The [pass](Piece::pass) that its latest findings came from.
    pass: Option<u64>,
}

#[derive(Debug)]
pub(super) struct Printout {
    pub(super) stream: String,
    pub(super) text: String,
}

/// The findings of one kind that one rule has in one column.
#[derive(Debug)]
pub(super) struct Problem {
    pub(super) origin: ProblemOrigin<String>,
    pub(super) count: u64,
    pub(super) spread: LineHistogram,
    /// There is at least one.
    pub(super) examples: Vec<ExampleRow>,
}

impl Digest {
    fn of(
        piece: &Piece,
        shown: Option<&[String]>,
        secrets: &Secrets,
        room_for: impl Fn(&ProblemOrigin<String>) -> usize,
    ) -> Self {
        let (mut digest, mut excerpts) = (Self { pass: piece.pass(), ..Self::default() }, Excerpts::new(piece, shown));
        let (mut places, mut printouts, mut last_line) = (BTreeMap::new(), Vec::new(), None);
        for finding in piece.findings.iter().filter(|finding| finding.reported) {
            if finding.kind == Kind::Printout {
                printouts.push(finding);
                continue;
            }
            let (place, room) = *places.entry(ProblemOrigin::of(finding)).or_insert_with_key(|origin| {
                let origin = origin.owned();
                let room = room_for(&origin);
                digest.problems.push(Problem {
                    origin,
                    count: 0,
                    spread: LineHistogram::default(),
                    examples: Vec::new(),
                });
                (digest.problems.len() - 1, room)
            });
            let (problem, is_error) = (&mut digest.problems[place], finding.kind == Kind::Error);
            *(if is_error { &mut digest.errors } else { &mut digest.warnings }) += 1;
            problem.count += 1;
            if problem.examples.len() < room {
                problem.examples.push(excerpts.of(finding));
            }
            if !finding.whole_file {
                problem.spread.add(finding.line, 1);
            }
            if is_error && !finding.whole_file {
                digest.spread.add(finding.line, 1);
                digest.lines_with_errors += u64::from(last_line.replace(finding.line) != Some(finding.line));
            }
        }
        digest.printout_count = printouts.len();
        keep_ends(&mut printouts);
        let printout = |finding: &Finding| Printout {
            stream: finding.source.into(),
            text: brief(&secrets.mask(finding.text), LONGEST_PRINTOUT),
        };
        Self { printouts: printouts.into_iter().map(printout).collect(), ..digest }
    }

    fn append(&mut self, later: Self) {
        for Problem { origin, count, spread, examples } in later.problems {
            let place = *self.places.entry(origin).or_insert_with_key(|origin| {
                let origin = origin.clone();
                self.problems.push(Problem {
                    origin,
                    count: 0,
                    spread: LineHistogram::default(),
                    examples: Vec::new(),
                });
                self.problems.len() - 1
            });
            let (room, problem) = (self.room_at(place), &mut self.problems[place]);
            problem.count += count;
            problem.spread.append(&spread);
            problem.examples.extend(examples.into_iter().take(room));
        }
        self.pass = later.pass;
        self.errors += later.errors;
        self.warnings += later.warnings;
        self.lines_with_errors += later.lines_with_errors;
        self.spread.append(&later.spread);
        self.printout_count += later.printout_count;
        self.printouts.extend(later.printouts);
        keep_ends(&mut self.printouts);
    }

    /// How many more examples a problem takes.
    fn room_at(&self, place: usize) -> usize {
        (if place < MAX_ILLUSTRATED { EXAMPLES } else { 1 }) - self.problems[place].examples.len()
    }

    /// The first printouts, how many are left out after them, and the last.
    pub(super) fn printouts(&self) -> (&[Printout], u64, &[Printout]) {
        let (first, last) = self.printouts.split_at(self.printouts.len().min(FIRST_PRINTOUTS));
        (first, (self.printout_count - self.printouts.len()) as u64, last)
    }
}

fn keep_ends<T>(printouts: &mut Vec<T>) {
    if printouts.len() > FIRST_PRINTOUTS + LAST_PRINTOUTS {
        printouts.drain(FIRST_PRINTOUTS..printouts.len() - LAST_PRINTOUTS);
    }
}

/// The digests of the file that is being read, one for each program.
#[derive(Debug)]
pub(super) struct ProblemDigests {
    /// The columns that examples have besides those that their rules read. With None they have no cells at all.
    shown: Option<Vec<String>>,
    open: Mutex<BTreeMap<usize, Digest>>,
}

impl ProblemDigests {
    pub(super) fn new(shown: Option<Vec<String>>) -> Self {
        Self { shown, open: Mutex::default() }
    }

    pub(super) fn prepare(&self, piece: &Piece, secrets: &Secrets) -> Option<Step<'_>> {
        // Examples are dear, so none are made that earlier lines have left no room for.
        let room_for = |origin: &ProblemOrigin<String>| {
            let open = lock(&self.open);
            let earlier =
                open.get(&piece.unit).filter(|earlier| earlier.pass.is_some() && earlier.pass == piece.pass());
            earlier.and_then(|earlier| Some(earlier.room_at(*earlier.places.get(origin)?))).unwrap_or(EXAMPLES)
        };
        let (unit, digest) =
            (piece.unit, Digest::of(piece, self.shown.as_deref(), piece.secrets().unwrap_or(secrets), room_for));
        Some(Box::new(move || {
            lock(&self.open).entry(unit).or_default().append(digest);
            Ok(())
        }))
    }

    pub(super) fn take(&self, unit: usize, verdict: &Verdict) -> Digest {
        let mut digest = lock(&self.open).remove(&unit).filter(|_| verdict.ran).unwrap_or_default();
        digest.problems.sort_by_key(|problem| (problem.origin.is_warning, Reverse(problem.count)));
        let spreads = digest.problems.iter_mut().map(|problem| &mut problem.spread).chain([&mut digest.spread]);
        spreads.for_each(|spread| spread.reach(verdict.line_count.saturating_sub(1)));
        digest
    }

    /// Forgets a file that gave no verdict.
    pub(super) fn clear(&self) {
        lock(&self.open).clear();
    }
}
