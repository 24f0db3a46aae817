//! Lines and values that came before.

use shardpath_vm::Target;
use shardpath_vm::kernels::counting::percentage;
use shardpath_vm::kernels::duplicates::{count_earlier, is_repeat, key_of_line, key_of_values, lines_of_key};
use shardpath_vm::kernels::values::as_bool;

use crate::csvpath::lower::{Call, Evaluation, Lowering};
use crate::csvpath::registry::{Example, Gives, Kinds, Takes};
use crate::csvpath::syntax::Expr;
use crate::ir::Id;

const HEADERS: &[Takes] = &[Takes::any("headers", Kinds::HEADER)];
const FAMILY: &[&str] = &["has_dups", "count_dups", "dup_lines", "percent_dups"];

functions! {
    #![family = "Duplicates"]

    /// Whether an earlier line had the same cells under these headers or, without any, the same cells throughout.
    /// Calls of one name, or with one name qualifier, share what they have seen.
    #[function(
        gives = Gives::Truth,
        takes = HEADERS, example = Example("$[1*][ has_dups(#id) ]", "id,v\n1,a\n2,b\n1,c", "1,c"),
    )]
    fn has_dups(cx, call) {
        let repeats = sight(cx, call).repeats;
        Evaluation::new(repeats, repeats)
    }

    /// How many lines so far, this one included, have these cells. They are compared as by `has_dups`.
    #[function(
        gives = Gives::Integer,
        takes = HEADERS, example = Example("$[1*][ count_dups(#a) == 3 ]", "a,b\nx,1\nx,2\nx,3", "x,3"),
    )]
    fn count_dups(cx, call) {
        let earlier = sight(cx, call).earlier;
        let count = cx.plus(earlier, Id::YES, call.rows);
        cx.abstain(count)
    }

    /// The numbers of the lines so far that have these cells, or an empty stack if this is the first.
    /// It votes as `has_dups` does.
    #[function(takes = HEADERS, example = Example("$[1*][ @at = dup_lines(#a) no() ]", "a\nx\ny\nx", "@at = [1, 3]"))]
    fn dup_lines(cx, call) {
        let sighting = sight(cx, call);
        Evaluation::new(sighting.lines, sighting.repeats)
    }

    /// The earlier lines that have these cells, as a percentage of `count_lines()`.
    #[function(
        gives = Gives::Float,
        takes = HEADERS, example = Example("$[1*][ @share = percent_dups() no() ]", "a\nx\ny\nx", "@share = 25.0"),
    )]
    fn percent_dups(cx, call) {
        let (earlier, lines) = (sight(cx, call).earlier, cx.line_count(call.rows));
        let share = cx.ir.call(&percentage::KERNEL, call.rows, &[earlier, lines]);
        cx.abstain(share)
    }
}

/// What is known of a line's key. A part that no call can read is None, and is not kept.
struct KeyHistory {
    repeats: Id,
    earlier: Id,
    lines: Id,
}

fn sight<'s>(cx: &mut Lowering<'s>, call: Call<'s>) -> KeyHistory {
    let (path, rows, group) = (cx.path, call.rows, call.label_or(&call.name.text));
    let in_group =
        |expr: &&Expr| expr.call_of(FAMILY).is_some_and(|(name, _)| name.label().unwrap_or(&name.text) == group);
    let members: Vec<&Expr> = path.expressions().filter(in_group).collect();
    let lists_lines = members.iter().any(|expr| expr.call_of(&["dup_lines"]).is_some() && !path.is_root(expr));
    let counts = members.len() > 1 || call.is("count_dups") || call.is("percent_dups");

    let (key, number) = (key(cx, call), cx.line_number(rows));
    let seen = Target::Fixed(cx.hidden(&format!("duplicates {group}")));
    let (repeats, earlier) = if counts {
        let earlier = cx.run_on(&count_earlier::KERNEL, seen, rows, &[key, number]);
        (cx.ir.call(&as_bool::KERNEL, rows, &[earlier]), earlier)
    } else {
        (cx.run_on(&is_repeat::KERNEL, seen, rows, &[key]), Id::NONE)
    };
    let mut lines = Id::NONE;
    if lists_lines {
        let listed = Target::Fixed(cx.hidden(&format!("duplicate lines {group}")));
        lines = cx.run_on(&lines_of_key::KERNEL, listed, rows, &[key, number, call.is("dup_lines").into()]);
    }
    KeyHistory { repeats, earlier, lines }
}

fn key<'s>(cx: &mut Lowering<'s>, call: Call<'s>) -> Id {
    match cx.values(call.args, call.rows)[..] {
        [] => cx.run(&key_of_line::KERNEL, call.rows, &[]),
        [only] => only,
        ref several => cx.run(&key_of_values::KERNEL, call.rows, several),
    }
}
