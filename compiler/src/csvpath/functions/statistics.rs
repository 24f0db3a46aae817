//! Averages, deviations, shares, and shuffling.

use shardpath_vm::kernels::position::{LAST_LINE, TOTAL_LINES};
use shardpath_vm::kernels::randomness::deal;
use shardpath_vm::kernels::statistics::{self, deviation, fraction, named_deviation, running_mean, running_median};
use shardpath_vm::kernels::text::is_text;
use shardpath_vm::kernels::values::{join, same_value};
use shardpath_vm::{Kernel, Target};

use crate::csvpath::lower::{Call, Evaluation, Lowering};
use crate::csvpath::registry::{Example, Gives, Kinds, Naming, Takes, Vote};
use crate::ir::Id;

const AVERAGED: &[Takes] = &[Takes::one("value", Kinds::VALUE), Takes::optional("by", Kinds::VALUE)];
const STACK: &[Takes] = &[Takes::one("stack", Kinds::VALUE.but(Kinds::HEADER))];

functions! {
    #![family = "Statistics"]

    /// Counts the cell's values in the table `percent_unique`, or in the one that the name qualifier names, and gives
    /// the percentage of the different values that have come only once.
    #[function(
        gives = Gives::Float,
        accepts = &[Kinds::HEADER],
        variable = Naming::LabelOr("percent_unique"),
        vote = Vote::Always(true),
        example = Example(
            "$[1*][ @share = percent_unique.seen(#a) no() ]",
            "a\nx\ny\nx",
            "@seen = {'x': 2, 'y': 1}\n@share = 50.0",
        ),
    )]
    fn percent_unique = statistics::percent_unique;

    /// The mean of the values so far, empty text left out. Each counts under its line number or, if `by` is `"scan"` or
    /// `"match"`, under that count, and replaces any earlier one there. If the rules read the variable `average`, or the
    /// one that the name qualifier names, it is a table of those values.
    #[function(
        gives = Gives::Float,
        takes = AVERAGED, example = Example("$[1*][ @mean = average(#a) no() ]", "a\n1\n2", "@mean = 1.5"),
    )]
    fn average(cx, call) {
        record(cx, call, &running_mean::KERNEL)
    }

    /// The median of the values so far. They count as for `average`, and their table is by default `median`.
    #[function(
        gives = Gives::Float,
        takes = AVERAGED, example = Example("$[1*][ median(#a) == 5 ]", "a\n1\n9\n2", "9"),
    )]
    fn median(cx, call) {
        record(cx, call, &running_median::KERNEL)
    }

    /// The sample standard deviation of a stack, or of the stack of this name, to two places. Blanks are left out,
    /// and it is None for fewer than two numbers.
    #[function(
        gives = Gives::Float,
        takes = STACK,
        example = Example(r#"$[1*][ push("s", #a) @d = stdev("s") no() ]"#, "a\n2\n4", "@s = ['2', '4']\n@d = 1.41"),
    )]
    fn stdev(cx, call) {
        deviate(cx, call, false)
    }

    /// The population standard deviation. It is otherwise as `stdev`.
    #[function(
        gives = Gives::Float,
        takes = STACK,
        example = Example(r#"$[1*][ push("s", #a) @d = pstdev(@s) no() ]"#, "a\n2\n4", "@s = ['2', '4']\n@d = 1.0"),
    )]
    fn pstdev(cx, call) {
        deviate(cx, call, true)
    }

    /// The count of `"line"`, `"scan"` or `"match"` so far, as a fraction of the file's lines that are not blank, to
    /// two places. This costs a counting pass before the run.
    #[function(
        gives = Gives::Float,
        takes = &[Takes::one("of", Kinds::LITERAL)],
        example = Example(r#"$[1*][ gt(percent("line"), 0.5) ]"#, "a\nx\ny\nz", "y\nz"),
    )]
    fn percent(cx, call) {
        let count = match call.args[0].literal_text() {
            Some("line") => cx.line_count(call.rows),
            Some("scan") => cx.count("scans", call.rows),
            Some("match") => cx.matches_so_far(call.rows),
            _ => {
                let message = cx.ir.text(r#"the argument must be "line", "scan" or "match""#);
                cx.complain(call.rows, "type", message);
                return cx.abstain(Id::NONE);
            }
        };
        let total = cx.by_scan(&TOTAL_LINES, Id::YES);
        let share = cx.ir.call(&fraction::KERNEL, call.rows, &[count, total]);
        cx.abstain(share)
    }

    /// Each of the whole numbers from `low` to just below `high` once, in random order, and then None. Those that are
    /// left are kept in the stack `shuffle`, or in the one that the name qualifier names. Without bounds, they run
    /// from 0 to just below the number of the last line. There can be at most ten million.
    #[function(
        takes = &[Takes::optional("low", Kinds::VALUE), Takes::optional("high", Kinds::VALUE)],
        example = Example("$[1*][ sum(shuffle(1, 4)) no() ]", "a\nx\ny\nz", "@shuffle = []\n@sum = 6.0"),
    )]
    fn shuffle(cx, call) {
        let [low, high] = match cx.values(call.args, call.rows)[..] {
            [low, high] => [low, high],
            [] => [cx.ir.constant(0i64), cx.by_scan(&LAST_LINE, Id::YES)],
            _ => {
                cx.refuse("arguments", "`shuffle` takes both bounds or neither", &call.expr.span);
                [Id::NONE; 2]
            }
        };
        let (site, line) = (cx.ir.constant(call.expr.span.start), cx.line_number(call.rows));
        let deck = Target::Fixed(cx.tables.named(call.label_or("shuffle")));
        let number = cx.run_on(&deal::KERNEL, deck, call.rows, &[low, high, site, line]);
        cx.break_off(number, call.rows);
        cx.abstain(number)
    }
}

fn record<'s>(cx: &mut Lowering<'s>, call: Call<'s>, kernel: &'static Kernel) -> Evaluation {
    let (values, rows) = (cx.values(call.args, call.rows), call.rows);
    let mut key = cx.line_number(rows);
    if let Some(&by) = values.get(1) {
        let matches = cx.count("matches", rows);
        for (word, count) in [("scan", cx.count("scans", rows)), ("match", cx.plus(matches, Id::YES, rows))] {
            let word = cx.ir.text(word);
            let is_chosen = cx.ir.call(&same_value::KERNEL, rows, &[by, word]);
            key = cx.ir.select(rows, is_chosen, count, key);
        }
    }
    let key = cx.ir.call(&join::KERNEL, rows, &[key]);
    let records = Target::Fixed(cx.tables.named(call.label_or(&call.name.text)));
    Evaluation::new(cx.run_on(kernel, records, rows, &[values[0], values[0], key]), Id::YES)
}

fn deviate<'s>(cx: &mut Lowering<'s>, call: Call<'s>, population: bool) -> Evaluation {
    let given = cx.value(&call.args[0], call.rows);
    let is_name = cx.ir.call(&is_text::KERNEL, call.rows, &[given]);
    let (by_name, by_value) = (cx.ir.and(call.rows, is_name), cx.ir.and_not(call.rows, is_name));
    let (stack, name) = cx.named_by(given);
    let population = Id::from(population);
    let named = cx.run_on(&named_deviation::KERNEL, stack, by_name, &[&name[..], &[population]].concat());
    let direct = cx.run(&deviation::KERNEL, by_value, &[given, population]);
    let deviation = cx.ir.select(call.rows, is_name, named, direct);
    cx.abstain(deviation)
}
