//! Which rules run in parallel, which in order and which a row at a time, and why.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Formatter};

use shardpath_compiler::diagnostic::Span;
use shardpath_compiler::{Ordered, Unit};
use shardpath_engine::places::{Places, rule_at};
use shardpath_vm::{Instruction, Phase};

/// From the fastest to the slowest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pace {
    Parallel,
    InOrder,
    RowAtATime,
}

impl Pace {
    fn words(self) -> &'static str {
        match self {
            Self::Parallel => "in parallel",
            Self::InOrder => "in order",
            Self::RowAtATime => "a row at a time",
        }
    }
}

pub(super) fn write(unit: &Unit, places: &Places, out: &mut Formatter) -> fmt::Result {
    writeln!(out, "\nRules")?;
    let paces = paces(unit);
    for (rule, pace) in unit.rules.iter().zip(&paces) {
        writeln!(out, "  line {:<4} {:<16} {}", places.line(rule), pace.words(), places.excerpt(rule))?;
    }
    if unit.program.needs_totals {
        writeln!(out, "\nThe rules ask where the file ends, so its lines are counted in a pass of their own.")?;
    }
    if unit.ordered.is_empty() {
        return writeln!(out, "\nNo line depends on another, so all cores work at once.");
    }
    writeln!(out, "\nShards take turns for this work, and do all the rest in parallel")?;
    // Reading a variable and writing it are often separate steps, which a reader need not tell apart.
    let mut causes = BTreeMap::<_, Vec<_>>::new();
    unit.ordered.iter().for_each(|work| causes.entry(cause(work, unit)).or_default().extend(&work.spans));
    let mut causes: Vec<_> = causes.into_iter().collect();
    for (_, spans) in &mut causes {
        spans.sort_by_key(|span| (span.start, Reverse(span.end)));
        spans.dedup_by(|inner, outer| inner.end <= outer.end);
    }
    causes.sort_by_key(|(_, spans)| spans.first().map(|span| span.start));
    let spans = causes.iter().flat_map(|(_, spans)| spans);
    let cited: HashSet<usize> = spans.filter_map(|span| rule_at(unit, span.start)).collect();
    let drawn_in = (0..paces.len()).filter(|rule| paces[*rule] != Pace::Parallel && !cited.contains(rule));
    let drawn_in: Vec<&Span> = drawn_in.map(|rule| &unit.rules[rule]).collect();
    causes.push(("With that work, because it both uses its results and feeds it".into(), drawn_in));
    for (cause, spans) in causes.into_iter().filter(|(_, spans)| !spans.is_empty()) {
        writeln!(out, "  {cause}")?;
        spans
            .iter()
            .try_for_each(|span| writeln!(out, "    line {:<4} {}", places.line(span), places.excerpt(span)))?;
    }
    Ok(())
}

/// For each rule, the pace of its slowest part. Combining masks is too little work to count.
fn paces(unit: &Unit) -> Vec<Pace> {
    let mut paces = vec![Pace::Parallel; unit.rules.len()];
    for listed in unit.program.steady.disassemble(&unit.program, Phase::Sequential) {
        let counts =
            matches!(listed.instruction, Instruction::Call { .. } | Instruction::Exit(_) | Instruction::Settle);
        if let Some(rule) = rule_at(unit, listed.origin.start).filter(|_| counts) {
            paces[rule] = paces[rule].max(if listed.in_cycle { Pace::RowAtATime } else { Pace::InOrder });
        }
    }
    paces
}

fn cause(work: &Ordered, unit: &Unit) -> String {
    let names = || work.variables.iter().map(|variable| &unit.program.variables[usize::from(variable.0)]);
    let mut kept: Vec<String> = names().flatten().map(|name| format!("@{name}")).collect();
    kept.extend(names().any(Option::is_none).then(|| "what a function remembers".to_owned()));
    kept.extend(work.touches_all.then(|| "any other variable".to_owned()));
    let kept = kept.join(" and ");
    match (work.is_cycle, work.exits) {
        (true, true) => format!(
            "A row at a time, because where the run ends or the headers change depends on {kept}, and no write is undone"
        ),
        (true, false) => format!("A row at a time, because each line needs {kept} as the line before left it"),
        (false, true) => "In order, because it can end the run or change the headers for all later lines".to_owned(),
        (false, false) => format!("In order, a batch of lines at a time, because {kept} lasts from line to line"),
    }
}
