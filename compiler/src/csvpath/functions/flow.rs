//! Deciding which lines are evaluated, and noticing the first and the last.

use shardpath_vm::kernels::convert::whole_number;

use crate::csvpath::lower::{Call, Evaluation, Lowering};
use crate::csvpath::registry::{Example, Kinds, Takes};
use crate::ir::Id;

const WHEN: &[Takes] = &[Takes::optional("when", Kinds::CONDITION)];
const THEN: &[Takes] = &[Takes::follow_up(Kinds::FUNCTION)];

functions! {
    #![family = "Flow"]

    /// Ends the run, always or `when` something holds. The line does not match if any component follows.
    /// `stop_all` also keeps the later csvpaths of a group from running or, breadth-first, stops them all.
    #[function(
        takes = WHEN,
        acts_on_vote = true,
        example = Example(r#"$[1*][ stop(#a == "END") yes() ]"#, "a\nx\nEND\ny", "x"),
    )]
    fn stop | fn stop_all(cx, call) {
        let rows = when(cx, call);
        if call.is("stop_all") {
            cx.stop_later(rows);
        }
        cx.stop(rows);
        cx.abstain(Id::NONE)
    }

    /// Makes the file invalid and ends the run, as `fail` and `stop` do.
    #[function(takes = WHEN, acts_on_vote = true, example = Example("$[1*][ fail_and_stop(#a == 2) ]", "a\n1\n2\n3", "1\n2"))]
    fn fail_and_stop(cx, call) {
        let rows = when(cx, call);
        cx.reject(rows);
        cx.stop(rows);
        cx.abstain(Id::NONE)
    }

    /// Ends the line unmatched, always or `when` something holds. Later components do not run, and a quarantine
    /// rejects the line as not checked.
    /// In a breadth-first run, `skip_all` also keeps the line from the later csvpaths.
    #[function(
        takes = WHEN,
        acts_on_vote = true,
        example = Example(r##"$[1*][ skip(starts_with(#a, "#")) sum(#a) ]"##, "a\n# note\n2", "2\n@sum = 2.0"),
    )]
    fn skip | fn skip_all(cx, call) {
        end_line(cx, call, false)
    }

    /// Ends the line as a match, always or `when` something holds, whatever the votes so far.
    #[function(takes = WHEN, acts_on_vote = true, example = Example("$[*][ take(firstline()) #a == 2 ]", "a\n1\n2", "a\n2"))]
    fn take(cx, call) {
        end_line(cx, call, true)
    }

    /// Finishes this line, and then passes over the next `count` scanned lines.
    /// In a breadth-first run, `advance_all` also has the later csvpaths pass over as many, starting with this one.
    #[function(
        takes = &[Takes::one("count", Kinds::VALUE.but(Kinds::HEADER))],
        acts_on_vote = true,
        example = Example("$[1*][ advance(1) ]", "a\n1\n2\n3", "1\n3"),
    )]
    fn advance | fn advance_all(cx, call) {
        let count = cx.value(&call.args[0], call.rows);
        let (count, pending) = (cx.run(&whole_number::KERNEL, call.rows, &[count]), cx.hidden("advance"));
        let rows = cx.running(call.rows);
        cx.ir.store(pending, rows, count);
        if call.is("advance_all") {
            cx.advance_later(rows, count);
        }
        cx.abstain(Id::NONE)
    }

    /// Whether this is line 0.
    #[function(takes = THEN, example = Example("$[*][ firstline() ]", "a\n1", "a"))]
    fn firstline | fn first_line(cx, call) {
        let number = cx.line_number(call.rows);
        let is_first = cx.equals(number, 0, call.rows);
        let is_first = cx.on_edge(is_first);
        notice(cx, call, is_first)
    }

    /// Whether this is the first scanned line.
    #[function(takes = THEN, example = Example("$[2*][ firstscan() ]", "a\n1\n2\n3", "2"))]
    fn firstscan | fn first_scan(cx, call) {
        let is_first = cx.first_scanned();
        notice(cx, call, is_first)
    }

    /// Whether this is the first line that matches by its other components.
    #[function(
        takes = THEN,
        example = Example("$[1*][ firstmatch() gt(#a, 1) ]", "a\n1\n2\n3", "2"),
    )]
    fn firstmatch | fn first_match(cx, call) {
        let hits = cx.look_ahead(call.rows);
        let before = cx.count("matches", hits);
        let is_first = cx.equals(before, 0, hits);
        let is_first = cx.ir.and(hits, is_first);
        notice(cx, call, is_first)
    }

    /// Whether the line matches by its other components.
    #[function(example = Example(r#"$[1*][ matches() -> print("$.headers.a") #a == 2 ]"#, "a\n1\n2", "2\n> 2"))]
    fn matches(cx, call) {
        let hits = cx.look_ahead(call.rows);
        cx.verdict(call.rows, hits)
    }

    /// Whether this is the last scanned line. If the file ends in a line that is blank or not scanned before that
    /// has happened, `last() -> action` and `last(action)` run on that line, and nothing else does. If no line was
    /// scanned, so do the components with `last()` deeper in their condition, and counters are 0.
    #[function(
        takes = &[Takes::follow_up(Kinds::CONDITION.or(Kinds::VARIABLE))],
        example = Example(r#"$[1*][ sum(#a) last() -> print("$.variables.sum") ]"#, "a\n1\n2", "2\n> 3.0\n@sum = 3.0"),
    )]
    fn last(cx, call) {
        let is_last = cx.is_last();
        let (fired, rows) = (cx.hidden("last fired"), cx.ir.and(call.rows, is_last));
        cx.ir.store(fired, rows, Id::YES);
        notice(cx, call, is_last)
    }
}

/// The rows on which the call's condition holds, or all if it has none.
fn when<'s>(cx: &mut Lowering<'s>, call: Call<'s>) -> Id {
    let holds = call.args.first().map_or(Id::YES, |condition| cx.vote(condition, call.rows));
    let rows = cx.running(call.rows);
    cx.ir.and(rows, holds)
}

fn end_line<'s>(cx: &mut Lowering<'s>, call: Call<'s>, taken: bool) -> Evaluation {
    let rows = when(cx, call);
    let rows = cx.if_once(call, rows);
    cx.skip(rows, taken);
    if call.is("skip_all") {
        cx.skip_later(rows);
    }
    cx.abstain(Id::NONE)
}

fn notice(cx: &mut Lowering, call: Call, holds: Id) -> Evaluation {
    cx.verdict(call.rows, holds).acted_on(holds)
}
