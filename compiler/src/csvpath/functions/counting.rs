//! Counting lines, matches, calls and values.

use shardpath_vm::Target;
use shardpath_vm::kernels::counting::{
    self, count_key, count_key_if, count_printed, count_up, cycles, is_not_empty_text, period, phase, plain_key,
};
use shardpath_vm::kernels::values::join;

use crate::csvpath::lower::{Call, Evaluation, Lowering};
use crate::csvpath::registry::{Example, Gives, Kinds, Takes, Vote};
use crate::csvpath::syntax::{ExprKind, Qualifier};
use crate::ir::Id;

functions! {
    #![family = "Counting"]

    /// The number of this line, from 0. Blank lines count.
    #[function(
        gives = Gives::Integer,
        vote = Vote::Always(false), example = Example("$[1*][ @at = line_number() ]", "a\n\nx", "x\n@at = 2"),
    )]
    fn line_number = counting::line_number;

    /// How many lines so far are not blank, this one and unscanned ones included.
    #[function(
        gives = Gives::Integer,
        vote = Vote::Always(false), example = Example("$[1*][ @n = count_lines() ]", "a\n\nx", "x\n@n = 2"),
    )]
    fn count_lines = counting::count_lines;

    /// How many lines have been scanned, this one included.
    #[function(
        gives = Gives::Integer,
        vote = Vote::Always(false), example = Example("$[2*][ @n = count_scans() ]", "a\nx\ny", "y\n@n = 1"),
    )]
    fn count_scans = counting::count_scans;

    /// How many lines of the file are not blank. This costs a counting pass before the run.
    #[function(
        gives = Gives::Integer,
        vote = Vote::Always(false), example = Example("$[1][ @n = total_lines() ]", "a\nx\n\ny", "x\n@n = 3"),
    )]
    fn total_lines = counting::total_lines;

    /// Whether a line before this one has matched.
    #[function(vote = Vote::Value, example = Example("~ logic-mode: OR ~ $[1*][ #a == 2 has_matches() ]", "a\n1\n2\n3", "2\n3"))]
    fn has_matches = counting::has_matches;

    /// The matches before this line, as a percentage of `count_lines()`.
    #[function(
        gives = Gives::Float,
        example = Example("$[1*][ @share = percent_matching() #a == 1 ]", "a\n1\n2\n3", "1\n@share = 25.0"),
    )]
    fn percent_matching = counting::percent_matching;

    /// In a project's group, the bytes that the lines returned before this one take in `data.csv`. Elsewhere it is 0.
    #[function(gives = Gives::Integer, example = Example("$[1][ @n = count_bytes() ]", "a\nx", "x\n@n = 0"))]
    fn count_bytes(cx, call) {
        Evaluation::new(cx.count("bytes", call.rows), Id::NO)
    }

    /// Without an argument, the number of matches before this line, plus one.
    /// With one, it counts that value in the table that the name qualifier names, and gives its count.
    /// `onmatch` then counts it only where it votes yes.
    #[function(
        gives = Gives::Integer,
        takes = &[Takes::optional("value", Kinds::ANY)],
        example = Example("$[1*][ count.seen(#a) == 2 ]", "a\nx\ny\nx", "x\n@seen = {'x': 2, 'y': 1}"),
    )]
    fn count(cx, call) {
        let Some(arg) = call.args.first() else {
            let before = cx.count("matches", call.rows);
            let count = cx.plus(before, Id::YES, call.rows);
            return cx.abstain(count);
        };
        let counted = if call.has(Qualifier::OnMatch) { cx.vote(arg, call.rows) } else { Id::YES };
        let count = count_value(cx, call, call.rows, counted);
        cx.abstain(count)
    }

    /// Counts the value as `count` does, and gives its count modulo `n`. It votes yes where that is 0.
    #[function(
        takes = &[Takes::one("value", Kinds::ANY), Takes::one("n", Kinds::LITERAL)],
        example = Example("$[1*][ every(yes(), 2) ]", "a\n1\n2\n3\n4", "2\n4"),
    )]
    fn every(cx, call) {
        let (length, rows) = period_of(cx, call, true);
        let count = count_value(cx, call, rows, Id::YES);
        let phase = cx.ir.call(&phase::KERNEL, call.rows, &[count, length]);
        let is_due = cx.equals(phase, 0, call.rows);
        contribute(cx, call, phase, is_due)
    }

    /// Counts the lines on which `test` votes yes in the variable `N`, which is the name qualifier or `increment`.
    /// At each multiple of `n` it votes yes and sets `N_increment` to the count over `n`. It gives that, or 0.
    #[function(
        takes = &[Takes::one("test", Kinds::ANY), Takes::one("n", Kinds::LITERAL)],
        example = Example("$[1*][ increment.i(#a, 2) ]", "a\n1\n2\n3", "2\n@i = 3\n@i_increment = 1.0"),
    )]
    fn increment(cx, call) {
        let (label, (length, rows)) = (call.label_or("increment"), period_of(cx, call, false));
        let (holds, one, zero) = (cx.vote(&call.args[0], rows), cx.ir.constant(1i64), cx.ir.constant(0i64));
        let (counted, variable) = (cx.ir.and(rows, holds), Target::Fixed(cx.tables.named(label)));
        let count = cx.run_on(&count_up::KERNEL, variable, counted, &[one]);
        let phase = cx.ir.call(&phase::KERNEL, counted, &[count, length]);
        let is_due = cx.equals(phase, 0, counted);
        let due = cx.ir.and(counted, is_due);
        let (cycles, kept) = (cx.ir.call(&cycles::KERNEL, due, &[count, length]), cx.tables.named(&format!("{label}_increment")));
        cx.ir.store(kept, due, cycles);
        let cycles = cx.ir.load(kept, rows, zero);
        let cycles = cx.ir.select(call.rows, rows, cycles, Id::NONE);
        contribute(cx, call, cycles, due)
    }

    /// Adds `step`, or 1, to the variable that the name qualifier names, and gives it. It starts at 0.
    #[function(
        gives = Gives::Integer,
        takes = &[Takes::optional("step", Kinds::ANY)],
        example = Example("$[1*][ #a -> counter.filled() ]", "a,b\nx,1\n,2", "x,1\n@filled = 1"),
    )]
    fn counter(cx, call) {
        let step = cx.values(call.args, call.rows).pop().unwrap_or_else(|| cx.ir.constant(1i64));
        let variable = cx.labelled(call);
        let count = cx.run_on(&count_up::KERNEL, variable, call.rows, &[step]);
        cx.abstain(count)
    }

    /// Counts each argument's values, as text, in the table `tally_NAME`. Empty text is left out.
    /// Several arguments are also counted together in `tally`. A name qualifier takes the place of `tally`.
    #[function(
        takes = &[Takes::one("value", Kinds::COMPUTED), Takes::any("more", Kinds::COMPUTED)],
        example = Example("$[1*][ tally(#state) no() ]", "state\nIL\nTX\nIL", "@tally_state = {'IL': 2, 'TX': 1}"),
    )]
    fn tally(cx, call) {
        let (label, values, rows) = (call.label_or("tally"), cx.values(call.args, call.rows), call.rows);
        for (arg, &value) in call.args.iter().zip(&values) {
            let table = cx.tables.named(&format!("{label}_{}", arg.name().map_or("", |name| &name.text)));
            let filled = cx.ir.call(&is_not_empty_text::KERNEL, rows, &[value]);
            let filled = cx.ir.and(rows, filled);
            cx.run_on(&count_printed::KERNEL, Target::Fixed(table), filled, &[value]);
        }
        if values.len() > 1 {
            let bar = cx.ir.text("|");
            let parts: Vec<Id> = values.iter().flat_map(|&value| [bar, value]).skip(1).collect();
            let (key, table) = (cx.ir.call(&join::KERNEL, rows, &parts), cx.tables.named(label));
            cx.run_on(&count_key::KERNEL, Target::Fixed(table), rows, &[key]);
        }
        cx.abstain(Id::NONE)
    }
}

/// Counts the first argument's value on those of the rows that are `counted`, and gives its count on all.
fn count_value<'s>(cx: &mut Lowering<'s>, call: Call<'s>, mut rows: Id, counted: Id) -> Id {
    let (key, table) = (cx.value(&call.args[0], call.rows), cx.labelled(call));
    if matches!(call.args[0].kind, ExprKind::Variable(_) | ExprKind::Call(..)) {
        let checked = cx.run(&plain_key::KERNEL, rows, &[key]);
        rows = cx.sound(rows, checked);
    }
    let count = cx.run_on(&count_key_if::KERNEL, table, rows, &[key, counted]);
    cx.ir.select(call.rows, rows, count, Id::NONE)
}

/// The second argument as a period, and the rows on which it is one.
fn period_of<'s>(cx: &mut Lowering<'s>, call: Call<'s>, backwards: bool) -> (Id, Id) {
    let length = cx.value(&call.args[1], call.rows);
    let length = cx.run(&period::KERNEL, call.rows, &[length, backwards.into()]);
    (length, cx.sound(call.rows, length))
}

fn contribute(cx: &Lowering, call: Call, value: Id, vote: Id) -> Evaluation {
    if call.has(Qualifier::NoContrib) { cx.abstain(value) } else { Evaluation::new(value, vote) }
}
