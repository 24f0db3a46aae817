//! Regular expressions.

use shardpath_vm::functions::patterns::{compile_pattern, is_match, match_group};
use shardpath_vm::functions::{Example, Kinds};
use shardpath_vm::kernels::values::is_some;

use crate::csvpath::lower::{Answer, Call, Lowering};
use crate::csvpath::registry::Takes;
use crate::ir::Id;

const TAKES: &[Takes] =
    &[Takes::one("text", Kinds::VALUE), Takes::one("pattern", Kinds::VALUE), Takes::optional("group", Kinds::VALUE)];

forms! {
    /// Searches the text, and gives the match or its numbered group. It votes yes if there is one.
    /// The pattern stands between slashes, in Python's dialect, and may be the first argument instead.
    #[form(takes = TAKES, example = Example(r"$[1*][ @n = regex(#note, /#(\d+)/, 1) ]", "note\nsee #12", "see #12\n@n = '12'"))]
    fn regex(cx, call) {
        let (text, pattern) = text_and_pattern(cx, call, false);
        let Some(group) = call.args.get(2) else {
            let (found, whole) = (cx.run(&is_match::KERNEL, call.rows, &[text, pattern]), cx.ir.constant(0i64));
            return Answer::new(cx.ir.call(&match_group::KERNEL, call.rows, &[text, pattern, whole]), found);
        };
        let group = cx.value(group, call.rows);
        let found = cx.run(&match_group::KERNEL, call.rows, &[text, pattern, group]);
        Answer::new(found, cx.ir.call(&is_some::KERNEL, call.rows, &[found]))
    }

    /// Whether the pattern matches the whole text. The arguments are as for `regex`.
    #[form(takes = TAKES, example = Example(r"$[1*][ exact(#zip, /\d{5}/) ]", "zip\n12345\n123456", "12345"))]
    fn exact(cx, call) {
        let (text, pattern) = text_and_pattern(cx, call, true);
        let matches = cx.run(&is_match::KERNEL, call.rows, &[text, pattern]);
        Answer::new(matches, matches)
    }
}

fn text_and_pattern<'s>(cx: &mut Lowering<'s>, call: Call<'s>, whole: bool) -> (Id, Id) {
    let pattern_place = usize::from(!call.args[0].literal_text().is_some_and(|text| text.starts_with('/')));
    let (text, source) = (cx.value(&call.args[1 - pattern_place], call.rows), &call.args[pattern_place]);
    let operands = [cx.value(source, call.rows), whole.into()];
    let pattern = match cx.ir.try_fold(&compile_pattern::KERNEL, &operands) {
        Some(Ok(pattern)) => pattern,
        Some(Err(fault)) => {
            cx.refuse(fault.code(), fault.message(), &source.span);
            Id::NONE
        }
        None => cx.run(&compile_pattern::KERNEL, call.rows, &operands),
    };
    (text, pattern)
}
