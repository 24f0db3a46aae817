//! Regular expressions.

use shardpath_vm::kernels::patterns::{all_names_match, compile_pattern, is_match, is_pattern, match_group};
use shardpath_vm::kernels::values::{is_some, same_form};

use crate::csvpath::lower::{Call, Evaluation, Lowering};
use crate::csvpath::registry::{Example, Kinds, Takes};
use crate::csvpath::syntax::ExprKind;
use crate::ir::Id;

const TAKES: &[Takes] =
    &[Takes::one("text", Kinds::VALUE), Takes::one("pattern", Kinds::VALUE), Takes::optional("group", Kinds::VALUE)];

functions! {
    #![family = "Patterns"]

    /// Searches the text, and gives the match or its numbered group. It votes yes if there is one.
    /// The pattern stands between slashes, in Python's dialect. It may be computed, and may be the first argument
    /// instead. With `headers()` for the text, the name of every header must match.
    #[function(takes = TAKES, example = Example(r"$[1*][ @n = regex(#note, /#(\d+)/, 1) ]", "note\nsee #12", "see #12\n@n = '12'"))]
    fn regex(cx, call) {
        let PatternSearch { text, pattern, rows } = PatternSearch::new(cx, call, false);
        let (value, found) = if let Some(all) = match_headers(cx, call, pattern, rows) {
            (cx.ir.select(rows, all, Id::YES, Id::NONE), all)
        } else if let Some(group) = call.args.get(2) {
            let group = cx.value(group, call.rows);
            let found = cx.run(&match_group::KERNEL, rows, &[text, pattern, group]);
            (found, cx.ir.call(&is_some::KERNEL, rows, &[found]))
        } else {
            let (found, whole) = (cx.run(&is_match::KERNEL, rows, &[text, pattern]), cx.ir.constant(0i64));
            (cx.ir.call(&match_group::KERNEL, rows, &[text, pattern, whole]), found)
        };
        answer_on(cx, call, rows, value, found)
    }

    /// Whether the pattern, or its numbered group, matches the whole text. The arguments are as for `regex`.
    #[function(takes = TAKES, example = Example(r"$[1*][ exact(#zip, /\d{5}/) ]", "zip\n12345\n123456", "12345"))]
    fn exact(cx, call) {
        let PatternSearch { text, pattern, rows } = PatternSearch::new(cx, call, true);
        let matches = if let Some(all) = match_headers(cx, call, pattern, rows) {
            all
        } else if let Some(group) = call.args.get(2) {
            let group = cx.value(group, call.rows);
            let found = cx.run(&match_group::KERNEL, rows, &[text, pattern, group]);
            let is_found = cx.ir.call(&is_some::KERNEL, rows, &[found]);
            let is_whole = cx.ir.call(&same_form::KERNEL, rows, &[found, text]);
            cx.ir.and(is_found, is_whole)
        } else {
            let matches = cx.run(&is_match::KERNEL, rows, &[text, pattern]);
            return answer_on(cx, call, rows, matches, matches);
        };
        let has_text = cx.ir.call(&is_some::KERNEL, rows, &[text]);
        let value = cx.ir.select(rows, has_text, matches, Id::NONE);
        answer_on(cx, call, rows, value, matches)
    }
}

/// What is searched, with what, and the rows on which the pattern is sound.
struct PatternSearch {
    text: Id,
    pattern: Id,
    rows: Id,
}

impl PatternSearch {
    fn new<'s>(cx: &mut Lowering<'s>, call: Call<'s>, whole: bool) -> Self {
        let (args, rows) = (&call.args[..2], call.rows);
        let values = cx.values(args, rows);
        let slashed = [0, 1].map(|place| cx.ir.call(&is_pattern::KERNEL, rows, &[values[place]]));
        if let Some(place) = slashed.iter().position(|&slashed| slashed == Id::YES) {
            let pattern = cx.prepare(&compile_pattern::KERNEL, rows, &[values[place], whole.into()], &args[place].span);
            return Self { text: values[1 - place], pattern, rows };
        }
        // A cell such as `/tmp/` is the pattern only if nothing else can be.
        let is_cell = matches!(args[0].kind, ExprKind::Header(_));
        let is_first = if is_cell { cx.ir.and_not(slashed[0], slashed[1]) } else { slashed[0] };
        let [source, text] = [0, 1].map(|place| cx.ir.select(rows, is_first, values[place], values[1 - place]));
        let pattern = cx.run(&compile_pattern::KERNEL, rows, &[source, whole.into()]);
        let broken = cx.ir.faults(pattern);
        Self { text, pattern, rows: cx.ir.and_not(rows, broken) }
    }
}

/// Whether all names match, if the call is about `headers()`.
fn match_headers(cx: &mut Lowering, call: Call, pattern: Id, rows: Id) -> Option<Id> {
    call.args[0].call_of(&["headers"])?;
    if let Some(group) = call.args.get(2) {
        cx.refuse("arguments", "a search of headers() has no group", &group.span);
    }
    let headers = cx.headers();
    Some(cx.run(&all_names_match::KERNEL, rows, &[headers, pattern]))
}

/// The answer of a search that ran on only these of the call's rows.
fn answer_on(cx: &mut Lowering, call: Call, rows: Id, value: Id, vote: Id) -> Evaluation {
    let vote = if rows == call.rows { vote } else { cx.ir.and(rows, vote) };
    Evaluation::new(cx.ir.select(call.rows, rows, value, Id::NONE), vote)
}
