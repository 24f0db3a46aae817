//! Asking about the headers, and how a line fits them.

use shardpath_vm::List;
use shardpath_vm::kernels::cells::CELL;
use shardpath_vm::kernels::headers::{
    self, chosen_items, compare_names, from_end, has_empty_cell, has_header, names_of_empty_cells,
};
use shardpath_vm::kernels::logic::is_empty;
use shardpath_vm::kernels::stacks::{item_at, unset};
use shardpath_vm::kernels::types::layout::is_unique_name;
use shardpath_vm::kernels::values::as_bool;
use shardpath_vm::kernels::values::is_some;
use shardpath_vm::{Target, VariableId};

use crate::csvpath::lower::{Call, Evaluation, Lowering};
use crate::csvpath::reading::unique_headers;
use crate::csvpath::registry::{Example, Gives, Kinds, Takes, Vote};
use crate::csvpath::syntax::Name;
use crate::ir::Id;

const NAME_CHECKS: &[&str] = &["header_names_match", "header_names_mismatch"];

functions! {
    #![family = "Headers and lines"]

    /// The name of the header at an index, or the index of the header of exactly this name, or else None.
    /// Index -1 is the second last header. With `expected`, whether the answer is that.
    #[function(
        accepts = &[Kinds::LITERAL.or(Kinds::VARIABLE).or(Kinds::FUNCTION), Kinds::LITERAL],
        vote = Vote::Test(&headers::is_answer::KERNEL),
        example = Example(r#"$[1][ @name = header_name(1) header_index("a", 0) ]"#, "a,b\n1,2", "1,2\n@name = 'b'"),
    )]
    fn header_name | fn header_index = headers::header_name;

    /// The names of the headers, as a stack.
    #[function(example = Example("$[1][ @names = headers_stack() ]", "a,b\n1,2", "1,2\n@names = ['a', 'b']"))]
    fn headers_stack = headers::headers_stack;

    /// How many headers there are.
    #[function(
        gives = Gives::Integer,
        vote = Vote::Always(false), example = Example("$[1][ @n = count_headers() ]", "a,b\n1", "1\n@n = 2"),
    )]
    fn count_headers = headers::count_headers;

    /// How many cells the line has.
    #[function(
        gives = Gives::Integer,
        vote = Vote::Always(false), example = Example("$[1][ @n = count_headers_in_line() ]", "a,b\n1", "1\n@n = 1"),
    )]
    fn count_headers_in_line = headers::count_headers_in_line;

    /// How many cells the line has too many or too few. With `"signed"` or `"false"`, too few is below zero.
    /// A line of nothing but spaces is off by the number of headers.
    #[function(
        gives = Gives::Integer,
        accepts = &[Kinds::LITERAL],
        vote = Vote::Test(&as_bool::KERNEL),
        example = Example("$[1*][ mismatch() ]", "a,b\n1,2\n3\n4,5,6", "3\n4,5,6"),
    )]
    fn mismatch = headers::mismatch;

    /// The line's last cell, or the one that is `distance` before it. It votes yes if there is one.
    #[function(
        takes = &[Takes::optional("distance", Kinds::ANY)],
        example = Example(r#"$[1*][ end() == "z" ]"#, "a,b\nx,y\nx,y,z", "x,y,z"),
    )]
    fn end(cx, call) {
        let distance = cx.values(call.args, call.rows).pop().unwrap_or_else(|| cx.ir.constant(0i64));
        let index = cx.run(&from_end::KERNEL, call.rows, &[distance]);
        let cell = cx.cell_at(&CELL, index, call.rows);
        Evaluation::new(cell, cx.ir.call(&is_some::KERNEL, call.rows, &[cell]))
    }

    /// Whether there is a header of this name or index. Without an argument it stands for all cells, as the argument
    /// of `all`, `any`, `missing`, `empty` or `regex`.
    #[function(
        takes = &[Takes::optional("header", Kinds::LITERAL.or(Kinds::VARIABLE).or(Kinds::FUNCTION))],
        example = Example(r#"$[1*][ headers("b") not(headers(2)) ]"#, "a,b\n1,2", "1,2"),
    )]
    fn headers(cx, call) {
        let Some(header) = cx.values(call.args, call.rows).pop() else { return cx.abstain(Id::YES) };
        let headers = cx.headers();
        let exists = cx.run(&has_header::KERNEL, call.rows, &[headers, header]);
        Evaluation::new(exists, exists)
    }

    /// Whether the headers are exactly these names, which `|` separates. `header_names_mismatch` is the opposite.
    /// Both set `N_present`, `N_unmatched`, `N_misordered` and `N_duplicated`, where `N` is the name qualifier or
    /// else the function's name.
    #[function(
        names = NAME_CHECKS,
        takes = &[Takes::one("names", Kinds::LITERAL)],
        example = Example(
            r#"$[1][ header_names_match.h("a|c") ]"#,
            "a,b\n1,2",
            "@h_present = ['a']\n@h_unmatched = ['c', 'b']\n@h_misordered = []\n@h_duplicated = []",
        ),
    )]
    fn header_names_match(cx, call) {
        let (names, headers) = (cx.value(&call.args[0], call.rows), cx.headers());
        let findings = cx.run(&compare_names::KERNEL, call.rows, &[headers, names]);
        let rows = cx.sound(call.rows, findings);
        let [stacks @ .., fits]: [Id; 5] = std::array::from_fn(|place| {
            let place = cx.ir.constant(place);
            cx.ir.call(&item_at::KERNEL, call.rows, &[findings, place])
        });
        for (variable, stack) in findings_of(cx, call.name).into_iter().zip(stacks) {
            cx.ir.store(variable, rows, stack);
        }
        let vote = if call.is("header_names_match") { fits } else { cx.ir.not(fits) };
        cx.verdict(call.rows, vote)
    }

    /// The names of those of these headers and variables, or of all headers, that are none-like.
    /// It votes yes if there is one.
    #[function(
        takes = &[Takes::any("values", Kinds::HEADER.or(Kinds::VARIABLE))],
        example = Example("$[1][ @gaps = empty_stack() ]", "a,b,c\n1,", "1,\n@gaps = ['b', 'c']"),
    )]
    fn empty_stack(cx, call) {
        if call.args.is_empty() {
            let headers = cx.line_headers();
            let names = cx.run(&names_of_empty_cells::KERNEL, call.rows, &[headers]);
            return Evaluation::new(names, cx.run(&has_empty_cell::KERNEL, call.rows, &[headers]));
        }
        let names: List = call.args.iter().filter_map(|arg| arg.name()).map(|name| name.text.clone()).collect();
        let (mut operands, mut any) = (vec![cx.ir.constant(names)], Id::NO);
        for value in cx.values(call.args, call.rows) {
            let is_empty = cx.ir.call(&is_empty::KERNEL, call.rows, &[value]);
            any = cx.ir.or(any, is_empty);
            operands.push(is_empty);
        }
        Evaluation::new(cx.ir.call(&chosen_items::KERNEL, call.rows, &operands), any)
    }
}

/// The variables that a check of the names sets.
fn findings_of(cx: &mut Lowering, check: &Name) -> [VariableId; 4] {
    let label = check.label().unwrap_or(&check.text);
    ["present", "unmatched", "misordered", "duplicated"].map(|finding| cx.tables.named(&format!("{label}_{finding}")))
}

/// Holds the headers that the call has read anew to what a run asks of a file's first: no name that is read repeats.
pub(super) fn check_repeats(cx: &mut Lowering, call: Call) {
    for (name, _) in unique_headers(cx.path).into_iter().filter(|&(_, is_read)| is_read) {
        let operands = [cx.headers(), cx.ir.text(&name)];
        cx.run(&is_unique_name::KERNEL, call.rows, &operands);
    }
}

/// Drops what checks of the names have found, as the call makes it stale.
pub(super) fn forget_findings(cx: &mut Lowering, call: Call) {
    for (check, _) in cx.path.expressions().filter_map(|expr| expr.call_of(NAME_CHECKS)) {
        for variable in findings_of(cx, check) {
            cx.run_on(&unset::KERNEL, Target::Fixed(variable), call.rows, &[]);
        }
    }
}
