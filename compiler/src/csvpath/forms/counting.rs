//! Counting matches, calls and values.

use shardpath_vm::Target;
use shardpath_vm::functions::counting::{count_key, count_up, is_not_empty_text};
use shardpath_vm::functions::{Example, Kinds};
use shardpath_vm::kernels::values::{join, text_of};

use crate::csvpath::registry::Takes;
use crate::ir::Id;

forms! {
    /// Without an argument, the number of matches before this line, plus one.
    /// With one, it counts that value in the table that the name qualifier names, and gives its count.
    #[form(
        takes = &[Takes::optional("value", Kinds::ANY)],
        example = Example("$[1*][ count.seen(#a) == 2 ]", "a\nx\ny\nx", "x\n@seen = {'x': 2, 'y': 1}"),
    )]
    fn count(cx, call) {
        let Some(arg) = call.args.first() else {
            let before = cx.count("matches", call.rows);
            let count = cx.plus(before, Id::YES, call.rows);
            return cx.abstain(count);
        };
        let (key, table) = (cx.value(arg, call.rows), cx.labelled(call));
        let count = cx.run_on(&count_key::KERNEL, table, call.rows, &[key]);
        cx.abstain(count)
    }

    /// Adds `step`, or 1, to the variable that the name qualifier names, and gives it. It starts at 0.
    #[form(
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
    #[form(
        takes = &[Takes::one("value", Kinds::COMPUTED), Takes::any("more", Kinds::COMPUTED)],
        example = Example("$[1*][ tally(#state) no() ]", "state\nIL\nTX\nIL", "@tally_state = {'IL': 2, 'TX': 1}"),
    )]
    fn tally(cx, call) {
        let (label, values, rows) = (call.label_or("tally"), cx.values(call.args, call.rows), call.rows);
        for (arg, &value) in call.args.iter().zip(&values) {
            let table = cx.tables.named(&format!("{label}_{}", arg.name().map_or("", |name| &name.text)));
            let key = cx.ir.call(&text_of::KERNEL, rows, &[value]);
            let filled = cx.ir.call(&is_not_empty_text::KERNEL, rows, &[key]);
            let filled = cx.ir.and(rows, filled);
            cx.run_on(&count_key::KERNEL, Target::Fixed(table), filled, &[key]);
        }
        if values.len() > 1 {
            let bar = cx.ir.text("|");
            let parts: Vec<Id> = values.iter().flat_map(|&value| [bar, value]).skip(1).collect();
            let (key, table) = (cx.ir.call(&join::KERNEL, rows, &parts), cx.tables.named(label));
            cx.run_on(&count_key::KERNEL, Target::Fixed(table), rows, &[key]);
        }
        cx.abstain(Id::YES)
    }
}
