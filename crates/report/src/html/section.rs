//! What the page says of one file under one program.

use minijinja::{Value, context};

use super::{FileSection, LONGEST_NAME};
use crate::digest::{Printout, Problem};
use crate::excerpt::{Cell, ExampleRow, brief};
use crate::line_histogram::LineHistogram;
use crate::origin::ProblemOrigin;
use crate::status::Status;

const MAX_PROBLEMS: usize = 30;
/// So many of those have their rows shown.
const MAX_ILLUSTRATED: usize = 10;
const MAX_VARIABLES: usize = 40;
/// Of a stack or a table.
const MAX_ITEMS: usize = 12;
const LONGEST_VALUE: usize = 120;
const LONGEST_CAVEAT: usize = 500;
/// The top of a chart, so that a lone error does not fill it.
const LOWEST_PEAK: u64 = 3;

/// The verdict and the counts.
pub(super) fn heading(outcome: &FileSection) -> Value {
    let FileSection { id, verdict, status, caveat, digest, .. } = outcome;
    context! {
        file => brief(if outcome.file == "-" { "standard input" } else { outcome.file }, LONGEST_NAME),
        id => id.as_deref(),
        verdict => status.label(),
        tone => match status {
            Status::Valid | Status::Tolerated(_) => "good",
            Status::NotRun | Status::NotReached(_) => "idle",
            _ => "bad",
        },
        caveat => caveat.as_deref().map(|caveat| brief(caveat, LONGEST_CAVEAT)),
        ran => verdict.ran,
        lines => outcome.lines(),
        empty_rows => verdict.empty_row_count,
        sheet => verdict.chosen_sheet.as_deref().map(|sheet| brief(sheet, LONGEST_NAME)),
        errors => digest.errors,
        lines_with_errors => digest.lines_with_errors,
    }
}

pub(super) fn section(outcome: &FileSection, anchor: &str) -> Value {
    let FileSection { verdict, digest, .. } = *outcome;
    let problems = digest.problems.iter().take(MAX_PROBLEMS).enumerate();
    let printouts = |printouts: &[Printout]| -> Value {
        let named = |stream: &str| (stream != "default").then(|| brief(stream, LONGEST_NAME));
        printouts
            .iter()
            .map(|Printout { stream, text }| context! { stream => named(stream), text => text.as_str() })
            .collect()
    };
    let variables = verdict.variables.iter().take(MAX_VARIABLES).map(|(name, value)| variable(name, value));
    let (first, left_out, last) = digest.printouts();
    context! {
        anchor,
        length => verdict.line_count.max(1),
        chart => chart(&digest.spread),
        problems => Value::from_iter(problems.map(|(place, found)| problem(found, place < MAX_ILLUSTRATED))),
        more_problems => digest.problems.len().saturating_sub(MAX_PROBLEMS),
        variables => Value::from_iter(variables),
        more_variables => verdict.variables.len().saturating_sub(MAX_VARIABLES),
        printouts => context! { first => printouts(first), left_out, last => printouts(last) },
        ..heading(outcome)
    }
}

pub(super) fn origin(origin: &ProblemOrigin<String>) -> Value {
    context! {
        severity => if origin.is_warning { "warning" } else { "error" },
        title => origin.title(),
        rule => origin.name(),
        column => origin.header.as_deref().map(|header| brief(header, LONGEST_NAME)),
    }
}

fn problem(Problem { origin: of, count, spread, examples }: &Problem, is_illustrated: bool) -> Value {
    let shown = examples.iter().filter(|example| is_illustrated && example.text_line.is_some());
    let above = [None].into_iter().chain(shown.clone().map(Some));
    context! {
        count => *count,
        message => examples[0].message.as_str(),
        chart => chart(spread),
        examples => Value::from_iter(shown.zip(above).map(|(shown, above)| example(shown, above))),
        ..origin(of)
    }
}

fn example(example: &ExampleRow, above: Option<&ExampleRow>) -> Value {
    let ExampleRow { text_line, message, cells, width } = example;
    let is_alike = |above: &ExampleRow| {
        above.cells.len() == cells.len()
            && above
                .cells
                .iter()
                .zip(cells)
                .all(|(theirs, ours)| (theirs.index, &theirs.header) == (ours.index, &ours.header))
    };
    let cell = |(place, Cell { index, header, text, fails }): (usize, &Cell)| {
        let after_gap = place > 0 && cells[place - 1].index + 1 < *index;
        context! { header => header.as_str(), text => text.as_deref(), fails => *fails, after_gap }
    };
    context! {
        line => *text_line,
        message => message.as_str(),
        width => *width,
        needs_header => !above.is_some_and(is_alike),
        cells => Value::from_iter(cells.iter().enumerate().map(cell)),
    }
}

/// Each bar has the number of its stretch, and its count.
fn chart(spread: &LineHistogram) -> Option<Value> {
    let peak = spread.counts().iter().map(|&(_, count)| count).max()?.max(LOWEST_PEAK);
    let bars = spread.counts().iter().map(|&(stretch, count)| Value::from_iter([stretch, count]));
    Some(context! { peak, stretch => spread.length(), bars => Value::from_iter(bars) })
}

fn variable(name: &str, value: &shardpath_vm::Value) -> Value {
    let text = |value: &shardpath_vm::Value| brief(&value.to_string(), LONGEST_VALUE);
    let (items, count): (Vec<Value>, usize) = match value {
        shardpath_vm::Value::List(list) => {
            let items = list.items().iter().take(MAX_ITEMS);
            (items.map(|item| context! { key => (), text => text(item) }).collect(), list.items().len())
        }
        shardpath_vm::Value::Table(table) => {
            let items = table.iter().take(MAX_ITEMS);
            (items.map(|(key, item)| context! { key => text(&key), text => text(item) }).collect(), table.len())
        }
        _ => (Vec::new(), 0),
    };
    context! {
        name => brief(name, LONGEST_NAME),
        text => (count == 0).then(|| text(value)),
        more => count - items.len(),
        parts => Value::from_iter(items),
    }
}
